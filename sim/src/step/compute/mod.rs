//! The steps that only compute, in SIMD. They touch nothing but registers, so no observer hears of them.

mod compact;
mod guard;
mod hopper;
pub mod lanes;
mod matrix;
mod permutation;
pub mod rows;
pub mod subgroup;
mod tiles;

pub use compact::{Compaction, LaneLists};
pub use guard::Guard;
pub use hopper::HopperProduct;
pub use matrix::{Arithmetic, PlainProduct};
pub use permutation::Permutation;
pub use subgroup::Reduction;
pub use tiles::{Tiles, Tiling};
