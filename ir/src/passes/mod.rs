//! Transformations of a whole function.

mod dead_code;
mod promote;
mod proven;
mod rewrite;

pub use dead_code::remove_dead_code;
pub use promote::promote_private_memory;
pub use proven::remove_proven_taints;
pub use rewrite::{Copier, Rewrite};
