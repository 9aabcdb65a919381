//! Transformations of a whole function.

mod dead_code;
mod rewrite;

pub use dead_code::remove_dead_code;
pub use rewrite::{Copier, Rewrite};
