//! Finds and reads source files, splits them into parts, and writes files atomically.

mod compiled;
mod find;
mod parts;
mod read;
mod write;

pub(crate) use find::{CASE_MANIFEST, Input, InputList, is_mlir_file};
pub(crate) use read::cannot_read;
pub use write::discard_drafts;
pub(crate) use write::{require_vacant, to_json, write_file, write_folder, write_json};
