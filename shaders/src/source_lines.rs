//! The comments that lead back to the source.

use crate::code::quoted;
use warpcheck_ir::Span;

pub struct SourceLines<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> SourceLines<'a> {
    pub fn new(text: &'a str) -> SourceLines<'a> {
        let mut line_starts = vec![0];
        line_starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
        SourceLines { text, line_starts }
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
