//! The `iree_linalg_ext` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
