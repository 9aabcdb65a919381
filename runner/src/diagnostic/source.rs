//! The text of a kernel or a log.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use warpcheck_ir::Span;

/// A file's text, or a part of it. Clones share the text.
#[derive(Clone)]
pub struct Source {
    name: Arc<str>,
    file: Arc<String>,
    /// The offset of each line feed in `file`, found when a line number is first needed.
    line_feeds: Arc<OnceLock<Vec<usize>>>,
    range: Range<usize>,
    first_line: usize,
    /// Where each piece of a joined text came from.
    pieces: Arc<[Piece]>,
    /// The calls of the program that was lowered from it. See [`Span::call`].
    calls: Arc<[Span]>,
}

struct Piece {
    /// Its offset in the joined text.
    start: usize,
    origin: Source,
    /// Its bytes in `origin`.
    range: Range<usize>,
}

impl Source {
    /// Text that reports will call `name`.
    pub fn new(name: &str, text: impl Into<String>) -> Source {
        let text = text.into();
        Source {
            name: name.into(),
            range: 0..text.len(),
            file: Arc::new(text),
            line_feeds: Arc::default(),
            first_line: 1,
            pieces: Arc::new([]),
            calls: Arc::new([]),
        }
    }

    pub(crate) fn with_calls(&self, calls: &[Span]) -> Source {
        Source { calls: calls.into(), ..self.clone() }
    }

    /// The calls that led to `span`, innermost first.
    pub(super) fn callers(&self, span: Span) -> impl Iterator<Item = Span> {
        let caller = |span: &Span| self.calls.get(span.call.checked_sub(1)? as usize).copied();
        std::iter::successors(caller(&span), caller)
    }

    /// The extension for a file of this text: `mlir` or `ll`.
    pub(crate) fn extension(&self) -> &'static str {
        if warpcheck_mlir::is_llvm_ir(self.text()) { "ll" } else { "mlir" }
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

    /// The line of the file that has this byte of the text.
    pub(super) fn line_at(&self, byte: usize) -> usize {
        let line_feeds = self.line_feeds.get_or_init(|| memchr::memchr_iter(b'\n', self.file.as_bytes()).collect());
        let count_before = |offset| line_feeds.partition_point(|&line_feed| line_feed < offset);
        self.first_line + count_before(self.range.start + byte) - count_before(self.range.start)
    }

    /// The part of the text that is this line of the file.
    pub(crate) fn line_span(&self, wanted: usize) -> Option<Span> {
        let mut start = 0;
        for line in self.text().split_inclusive('\n') {
            let span = Span::new(start, start + line.len() as u32);
            let (file, original) = self.original_of(span).unwrap_or((self, span));
            if file.line_at(original.start as usize) == wanted {
                return Some(span);
            }
            start = span.end;
        }
        None
    }

    /// These bytes of the text, which start on line `first_line` of the file.
    pub(crate) fn slice(&self, bytes: Range<usize>, first_line: usize) -> Source {
        Source { range: self.range.start + bytes.start..self.range.start + bytes.end, first_line, ..self.clone() }
    }

    /// Concatenates ranges of whole lines of one file. Locations in the result refer to that file.
    pub(crate) fn joined<'a>(ranges: impl IntoIterator<Item = (&'a Source, Range<usize>)>) -> Source {
        let mut text = String::new();
        let mut pieces = Vec::new();
        for (origin, range) in ranges {
            pieces.push(Piece { start: text.len(), origin: origin.clone(), range: range.clone() });
            text += &origin.text()[range];
            if !text.ends_with('\n') {
                text.push('\n');
            }
        }
        let joined = Source::new(pieces.first().map_or("", |piece| piece.origin.name()), text);
        Source { pieces: pieces.into(), ..joined }
    }

    /// The lines of a joined text, with their numbers in the file.
    pub(crate) fn numbered_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.pieces.iter().flat_map(|Piece { origin, range, .. }| {
            let first_line = origin.line_at(range.start);
            (first_line..).zip(origin.text()[range.clone()].lines())
        })
    }

    /// Whether both are the same range of the same loaded file.
    pub(crate) fn is_same(&self, other: &Source) -> bool {
        Arc::ptr_eq(&self.file, &other.file) && self.range == other.range
    }

    /// For a joined text, the source and the span that `span` was copied from.
    pub(super) fn original_of(&self, span: Span) -> Option<(&Source, Span)> {
        let piece = self.pieces.iter().rfind(|piece| piece.start <= span.start as usize)?;
        let original = |at: u32| {
            let offset = (at as usize).saturating_sub(piece.start);
            (piece.range.start + offset).min(piece.range.end) as u32
        };
        Some((&piece.origin, Span::new(original(span.start), original(span.end))))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.first_line)
    }
}
