//! Finds the files and the cases that some paths stand for.

use super::compiled::is_compiled_file;
use super::read::cannot_read;
use crate::diagnostic::{Error, Result};
use std::io;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The file that makes a folder a case.
pub(crate) const CASE_MANIFEST: &str = "case.json";

pub(crate) enum Input {
    File(PathBuf),
    Case(PathBuf),
}

#[derive(Default)]
pub(crate) struct InputList {
    pub inputs: Vec<Input>,
    /// Files of compiled code that were found beside the MLIR.
    pub compiled: Vec<PathBuf>,
}

/// Whether it is named as MLIR or LLVM IR, compressed or not.
pub(crate) fn is_ir_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let plain = [".gz", ".xz", ".zst"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
    [".mlir", ".ll", ".llir", ".ttir", ".ttgir"].iter().any(|ending| plain.ends_with(ending))
}

impl InputList {
    /// A folder that is no case stands for the files of IR and the cases below it, in order of name.
    pub fn of(paths: &[PathBuf]) -> Result<InputList> {
        let mut list = InputList::default();
        for path in paths {
            if path.is_dir() {
                list.add_folder(path)?;
            } else if paths.len() > 1 && is_compiled_file(path) {
                list.compiled.push(path.clone());
            } else {
                list.inputs.push(Input::File(path.clone()));
            }
        }
        if list.inputs.is_empty() {
            // Only compiled code was found. The error from reading one such file says what to pass instead.
            let first = list.compiled.first().ok_or_else(|| no_mlir(paths))?;
            list.inputs.push(Input::File(first.clone()));
            list.compiled.clear();
        }
        Ok(list)
    }

    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        let mut entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_visible);
        while let Some(entry) = entries.next() {
            let entry = entry.map_err(|error| cannot_read(folder, io::Error::from(error)))?;
            let path = entry.path();
            if path.join(CASE_MANIFEST).exists() {
                self.inputs.push(Input::Case(path.to_owned()));
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
            } else if is_ir_file(path) && !path.is_dir() {
                self.inputs.push(Input::File(path.to_owned()));
            } else if is_compiled_file(path) {
                self.compiled.push(path.to_owned());
            }
        }
        Ok(())
    }
}

fn no_mlir(folders: &[PathBuf]) -> Error {
    let names: Vec<String> = folders.iter().map(|folder| format!("`{}`", folder.display())).collect();
    Error::invalid(format!("there is no .mlir or .ll file and no {CASE_MANIFEST} in {}", names.join(" or ")))
}
