//! The text of a kernel or a log, and places in it.

mod parts;
mod read;

use crate::Location;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use warpcheck_ir::Span;

/// A file's text, or a part of it. Clones share the text.
#[derive(Clone)]
pub struct Source {
    name: Arc<str>,
    file: Arc<String>,
    range: Range<usize>,
    first_line: usize,
    /// Where each piece of a joined text came from.
    pieces: Arc<[Piece]>,
}

struct Piece {
    /// In the joined text.
    start: usize,
    origin: Source,
    range: Range<usize>,
}

impl Source {
    /// Text that reports will call `name`.
    pub fn new(name: &str, text: impl Into<String>) -> Source {
        let text = text.into();
        Source { name: name.into(), range: 0..text.len(), file: Arc::new(text), first_line: 1, pieces: Arc::new([]) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.file[self.range.clone()]
    }

    /// The line of the file on which this text starts.
    pub fn first_line(&self) -> usize {
        self.first_line
    }

    /// These bytes of the text, which start on line `first_line` of the file.
    pub(crate) fn slice(&self, bytes: Range<usize>, first_line: usize) -> Source {
        Source { range: self.range.start + bytes.start..self.range.start + bytes.end, first_line, ..self.clone() }
    }

    /// The text of some pieces of one file, each of whole lines. Places in it are told as places in that file.
    pub(crate) fn joined<'a>(ranges: impl IntoIterator<Item = (&'a Source, Range<usize>)>) -> Source {
        let (mut text, mut pieces) = (String::new(), Vec::new());
        for (origin, range) in ranges {
            pieces.push(Piece { start: text.len(), origin: origin.clone(), range: range.clone() });
            text += &origin.text()[range];
            text.extend((!text.ends_with('\n')).then_some('\n'));
        }
        let joined = Source::new(pieces.first().map_or("", |piece| piece.origin.name()), text);
        Source { pieces: pieces.into(), ..joined }
    }

    /// The lines of a joined text, with their numbers in the file.
    pub(crate) fn numbered_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.pieces.iter().flat_map(|Piece { origin, range, .. }| {
            (origin.first_line + count_lines(&origin.text()[..range.start])..).zip(origin.text()[range.clone()].lines())
        })
    }

    pub(crate) fn is(&self, other: &Source) -> bool {
        Arc::ptr_eq(&self.file, &other.file) && self.range == other.range
    }

    pub(crate) fn locate(&self, span: Span, label: impl Into<String>) -> Location {
        if let Some(piece) = self.pieces.iter().rfind(|piece| piece.start <= span.start as usize) {
            let moved =
                |at: u32| ((at as usize).saturating_sub(piece.start) + piece.range.start).min(piece.range.end) as u32;
            return piece.origin.locate(Span { start: moved(span.start), end: moved(span.end) }, label);
        }
        let text = self.text();
        // The end of the text is shown on its last line.
        let start = text.floor_char_boundary((span.start as usize).min(text.trim_end().len()));
        let end = text.ceil_char_boundary(span.end as usize).max(start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        Location {
            file: self.name.to_string(),
            line: self.first_line + count_lines(&text[..start]),
            column: text[line_start..start].chars().count() + 1,
            label: label.into(),
            origin: warpcheck_mlir::Origin::of_op(text, start).map(|origin| origin.to_string()),
            source: self.clone(),
            span: Span { start: start as u32, end: end as u32 },
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.first_line)
    }
}

fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}
