//! The `arith` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
