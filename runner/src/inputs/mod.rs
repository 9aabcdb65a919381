//! Makes a kernel's arguments from what the user gave, and fills in the rest.
//!
//! `uses` says which random integers are valid, `plan` makes the arrays, and `guess` finds sizes and scalars that fit.

mod guess;
mod plan;
mod uses;

pub(crate) use guess::{Candidate, Fit, Guess, SizeStyle, Unknowns};
pub(crate) use plan::InputPlan;
pub use plan::{Inputs, describe_inputs};
