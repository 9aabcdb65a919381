//! Turns a span of a source into a file, a line and a column.

use super::source::Source;
use serde::Serialize;
use warpcheck_ir::{Label, Span};

/// The most characters of an op that a location quotes.
const MAX_CODE_LENGTH: usize = 200;

/// A place in a file, with what happened there.
#[derive(Clone, Debug, Serialize)]
pub struct Location {
    pub file: String,
    /// Counted from 1, as is the column.
    pub line: usize,
    pub column: usize,
    /// The start of the text there.
    pub code: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// Where the op came from, if the IR carries its location.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(skip)]
    pub(crate) source: Source,
    #[serde(skip)]
    pub(crate) span: Span,
}

impl Source {
    pub(crate) fn locate(&self, span: Span, label: impl Into<String>) -> Location {
        if let Some((original, span)) = self.original_of(span) {
            return original.locate(span, label);
        }
        let text = self.text();
        // The end of the text is shown on its last line.
        let start = text.floor_char_boundary((span.start as usize).min(text.trim_end().len()));
        let end = text.ceil_char_boundary(span.end as usize).max(start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        Location {
            file: self.name().to_owned(),
            line: self.line_at(start),
            column: text[line_start..start].chars().count() + 1,
            code: text[start..end].chars().take_while(|&c| c != '\n' && c != '\r').take(MAX_CODE_LENGTH).collect(),
            label: label.into(),
            origin: warpcheck_mlir::Origin::of_op(text, start).map(|origin| origin.to_string()),
            source: self.clone(),
            span: Span::new(start as u32, end as u32),
        }
    }
}

pub(super) fn locate_labels(labels: Vec<Label>, source: &Source) -> Vec<Location> {
    labels.into_iter().map(|label| source.locate(label.span, label.text)).collect()
}
