//! The comments that lead back to the source.

use crate::code::quoted;
use warpcheck_ir::Span;

pub struct Source<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Source<'a> {
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        Source { text, line_starts: std::iter::once(0).chain(later).collect() }
    }

    /// The number and the text of the line on which `span` starts.
    pub fn line_at(&self, span: Span) -> Option<String> {
        if span == Span::default() || span.start as usize >= self.text.len() {
            return None;
        }
        let number = self.line_starts.partition_point(|&start| start <= span.start as usize);
        let end = self.line_starts.get(number).copied().unwrap_or(self.text.len());
        Some(format!("line {number}: {}", quoted(&self.text[self.line_starts[number - 1]..end])))
    }
}
