//! Finds and reads source files and weights, splits sources into parts, and writes files atomically.

mod compiled;
mod find;
mod parameters;
mod parts;
mod read;
mod tree;
mod write;

pub(crate) use find::{CASE_MANIFEST, Input, InputList, is_ir_file};
pub use parameters::ParameterFile;
pub(crate) use parameters::save_parameters;
pub(crate) use parts::is_llvm_banner;
pub(crate) use read::cannot_read;
pub use write::discard_drafts;
pub(crate) use write::{require_vacant, to_json, write_file, write_folder, write_json};
