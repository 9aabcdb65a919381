//! Makes a kernel's arguments from what the user gave, and fills in the rest.

mod plan;
mod uses;

pub(crate) use plan::InputPlan;
pub use plan::Inputs;
