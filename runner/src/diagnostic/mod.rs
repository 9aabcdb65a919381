//! Source text, places in it, and the findings and errors that point at those places.

mod error;
mod finding;
mod location;
mod source;

pub use error::{Error, Result};
pub use finding::Finding;
pub(crate) use finding::serialize_kind;
pub use location::Location;
pub use source::Source;
pub(crate) use source::count_lines;

/// A count and its noun, which takes an `s` unless the count is one.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
