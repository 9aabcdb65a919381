//! The `affine` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
