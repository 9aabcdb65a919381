//! Turns a span of a source into a file, a line and a column.

use super::source::Source;
use super::text::line_start;
use serde::Serialize;
use warpcheck_ir::{Label, Span};
use warpcheck_mlir::Origin;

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
    /// Where the op came from, if the IR carries its location: each place of its inline or call chain, innermost first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(skip)]
    pub(crate) origins: Vec<Origin>,
    /// The lines of the calls that led here, innermost first.
    #[serde(skip)]
    pub(crate) caller_lines: Vec<usize>,
    #[serde(skip)]
    pub(crate) source: Source,
    #[serde(skip)]
    pub(crate) span: Span,
}

impl Source {
    pub(crate) fn locate(&self, span: Span, label: impl Into<String>) -> Location {
        let mut location = self.locate_alone(span, label);
        for caller in self.callers(span) {
            let caller = self.locate_alone(caller, "");
            location.caller_lines.push(caller.line);
            location.origins.extend(caller.origins);
        }
        let origins: Vec<String> = location.origins.iter().map(Origin::to_string).collect();
        Location { origin: (!origins.is_empty()).then(|| origins.join(" ")), ..location }
    }

    /// The place of `span`, without its callers.
    fn locate_alone(&self, span: Span, label: impl Into<String>) -> Location {
        if let Some((original, span)) = self.original_of(span) {
            return original.locate_alone(span, label);
        }
        let text = self.text();
        // The end of the text is shown on its last line.
        let start = text.floor_char_boundary((span.start as usize).min(text.trim_end().len()));
        let end = text.ceil_char_boundary(span.end as usize).max(start);
        Location {
            file: self.name().to_owned(),
            line: self.line_at(start),
            column: text[line_start(text, start)..start].chars().count() + 1,
            code: text[start..end].chars().take_while(|&c| c != '\n' && c != '\r').take(MAX_CODE_LENGTH).collect(),
            label: label.into(),
            origin: None,
            origins: Origin::chain(text, start),
            caller_lines: Vec::new(),
            source: self.clone(),
            span: Span::new(start as u32, end as u32),
        }
    }
}

pub(super) fn locate_labels(labels: Vec<Label>, source: &Source) -> Vec<Location> {
    labels.into_iter().map(|label| source.locate(label.span, label.text)).collect()
}
