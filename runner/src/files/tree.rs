//! Reads the folder that `--mlir-print-ir-tree-dir` writes: a file for each dump, in folders that mirror the IR's nesting.

use super::read::cannot_read;
use crate::diagnostic::{Error, Result, Source};
use std::io;
use std::path::Path;
use walkdir::WalkDir;

impl Source {
    /// The dumps below `folder`, in an order in which they could have been printed. Together they may hold `size_limit`
    /// bytes.
    pub fn read_tree(folder: &Path, size_limit: u64) -> Result<Vec<Source>> {
        let mut files = Vec::new();
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry.map_err(|error| cannot_read(folder, io::Error::from(error)))?;
            if let Some(counters) = counters(&entry.file_name().to_string_lossy())
                && !entry.file_type().is_dir()
            {
                files.push((counters, entry.into_path()));
            }
        }
        if files.is_empty() {
            let hint = "pass the folder of `--mlir-print-ir-tree-dir`, or check other files with `warpcheck run`";
            return Err(Error::invalid(format!("`{}` holds no IR dumps", folder.display())).hint(hint));
        }
        files.sort();

        let mut size = 0;
        let mut dumps = Vec::new();
        for (_, path) in files {
            let dump = Source::read(path, size_limit)?;
            size += dump.text().len() as u64;
            if size > size_limit {
                return Err(cannot_read(folder, super::read::too_large(size_limit)));
            }
            dumps.push(dump);
        }
        Ok(dumps)
    }
}

/// The leading numbers of a name such as `6_0_canonicalize.mlir`. MLIR keeps a counter of dumps for each level of
/// nesting, and prints them outermost first. So sorting by them puts the dumps of each op in order of time.
fn counters(name: &str) -> Option<Vec<u64>> {
    let counters: Vec<u64> = name.split('_').map_while(|word| word.parse().ok()).collect();
    (!counters.is_empty() && super::is_ir_file(Path::new(name))).then_some(counters)
}
