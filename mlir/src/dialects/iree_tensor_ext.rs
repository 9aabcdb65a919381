//! The `iree_tensor_ext` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
