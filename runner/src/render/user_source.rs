//! Finds the line of the user's own program that an op came from.

use crate::diagnostic::{Location, Source};
use std::path::{Path, PathBuf};
use warpcheck_ir::Span;
use warpcheck_mlir::Origin;

/// A larger file is no program text.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// The same places in the user's program, for those of `locations` whose file is there.
pub fn in_user_source(locations: &[Location]) -> Vec<Location> {
    let mut files: Vec<Source> = Vec::new();
    let mut found = Vec::new();
    for location in locations {
        // The outermost frame is in the user's file. Frames in others are in headers and libraries.
        let Some(outermost) = location.origins.last() else { continue };
        let origin = location.origins.iter().find(|origin| origin.file == outermost.file).unwrap_or(outermost);
        let known = files.iter().find(|file| file.name() == origin.file).cloned();
        let Some(file) = known.or_else(|| read(origin, Path::new(&location.file))) else { continue };
        found.extend(span_of(&file, origin).map(|span| file.locate(span, &*location.label)));
        files.push(file);
    }
    found
}

/// Looks where the file was compiled, here, and beside the IR.
fn read(origin: &Origin, ir_file: &Path) -> Option<Source> {
    let folders = [origin.directory.as_deref().map(Path::new), Some(Path::new("")), ir_file.parent()];
    let is_plain = |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES);
    let path = folders.into_iter().flatten().map(|folder| folder.join(&origin.file)).find(is_plain)?;
    Some(Source::new(&origin.file, String::from_utf8_lossy(&std::fs::read(path).ok()?)))
}

/// The token at the origin's column, or its whole line.
fn span_of(file: &Source, origin: &Origin) -> Option<Span> {
    let mut lines = file.text().split_inclusive('\n');
    let line_start: usize = lines.by_ref().take(origin.line as usize - 1).map(str::len).sum();
    let line = lines.next()?.trim_end();
    let indent = line.len() - line.trim_start().len();
    let Some(column) = origin.column.map(|column| column as usize).filter(|column| (1..=line.len()).contains(column))
    else {
        return Some(Span::new((line_start + indent) as u32, (line_start + line.len()) as u32));
    };
    let start = line.floor_char_boundary(column - 1).max(indent);
    let word = line[start..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(line.len() - start);
    Some(Span::new((line_start + start) as u32, (line_start + start + word.max(1)) as u32))
}
