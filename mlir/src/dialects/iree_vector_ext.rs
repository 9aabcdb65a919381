//! The `iree_vector_ext` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
