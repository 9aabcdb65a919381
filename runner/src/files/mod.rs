//! Reads source files, splits them into parts, and writes files atomically.

mod parts;
mod read;
mod write;

pub(crate) use read::cannot_read;
pub(crate) use write::{require_vacant, write_file, write_folder, write_json};
