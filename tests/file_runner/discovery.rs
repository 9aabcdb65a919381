//! Finds the test files.

use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// The tests under `root`, in order of name. A folder named `inputs` holds files for tests to use.
///
/// Whatever would leave tests silently unrun is an error: a folder that cannot be read, a file of another kind, or
/// finding no test at all.
pub fn test_files(root: &Path) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    let is_skipped = |name: &str| name == "inputs" || name.starts_with('.');
    let entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| !is_skipped(&entry.file_name().to_string_lossy())) {
        let path = entry.map_err(|error| error.to_string())?.into_path();
        if path.extension().is_some_and(|extension| extension == "mlir" || extension == "ll") {
            files.push(path);
        } else if !path.is_dir() {
            return Err(format!("{} is not a .mlir or .ll file, and is not in an `inputs` folder", path.display()));
        }
    }
    if files.is_empty() {
        return Err(format!("{} holds no test", root.display()));
    }
    Ok(files)
}
