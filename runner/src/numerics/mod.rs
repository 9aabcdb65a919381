//! Decides whether a computed array agrees with the one that it should equal.
//!
//! No fixed tolerance suits every kernel, so one is measured by Monte Carlo arithmetic:
//!
//! - `rounding` finds where a program rounds, and `jitter` makes a copy of it that rounds at random.
//! - `sampler` runs that copy. How far the output moves is the *noise*, which `errors` keeps as a histogram.
//! - `comparator` passes a difference that is not much larger than the noise. `accumulation` finds a kernel that
//!   accumulates in too narrow a format, whose noise must not count.
//! - `mismatch` and `picture` describe a difference that does not pass, and `printed` compares printed text.

mod accumulation;
mod comparator;
mod errors;
mod jitter;
mod mismatch;
mod picture;
mod printed;
mod rounding;
mod sampler;
mod tolerance;

pub(crate) use accumulation::has_long_product;
pub(crate) use comparator::{Agreement, Comparator};
pub(crate) use errors::median_magnitude;
pub(crate) use mismatch::Mismatch;
pub(crate) use printed::printed_mismatch;
pub(crate) use rounding::{Roundings, is_sum};
pub(crate) use sampler::{NoiseSampler, NoisyOutput};
pub use tolerance::Tolerance;
pub(crate) use tolerance::{distance, epsilon};
