//! Integer range analysis: the interval that each value stays in.

mod analysis;
mod condition;
mod induction;
mod interval;

pub use analysis::Ranges;
pub use condition::{Comparison, Definitions, Implications, Relation};
pub use induction::{InductionRanges, Inductions, OuterRanges, Trips};
pub use interval::Range;
