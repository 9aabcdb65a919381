//! Compares what two runs computed.

mod mismatch;
mod picture;
mod tolerance;

pub(crate) use mismatch::Difference;
pub use tolerance::Tolerance;
