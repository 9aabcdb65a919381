//! The `math` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
