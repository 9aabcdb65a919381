//! Makes a kernel's arguments from what the user gave, and fills in the rest.
//!
//! `uses` says which random integers are valid, `plan` makes the arrays, and `guess` finds sizes and scalars that fit.

mod fields;
mod guess;
mod plan;
mod uses;

pub use fields::parse_input;
pub(crate) use guess::{Candidate, Fit, Guess, SizeStyle, Unknowns};
pub(crate) use plan::InputPlan;
pub use plan::{Inputs, describe_inputs};
