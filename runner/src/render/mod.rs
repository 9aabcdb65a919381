//! Turns findings and outcomes into the text that a person reads. Nothing else in the library depends on it.
//!
//! It belongs to the library so that every front end words things alike.

mod bisect;
mod coverage;
mod diagnostics;
mod outcomes;
mod profile;
mod table;
mod tally;
mod user_source;
mod watch;

pub use diagnostics::printable;
pub use profile::profile_summary;
pub use table::table;
