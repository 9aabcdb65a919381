//! Source text, places in it, and the findings and errors that point at those places.

mod error;
mod finding;
mod location;
mod source;
mod text;

pub use error::{Error, Result};
pub use finding::Finding;
pub(crate) use finding::serialize_kind;
pub use location::Location;
pub use source::Source;
pub(crate) use text::{count_lines, counted, line_start, next_line_start, show_id};
