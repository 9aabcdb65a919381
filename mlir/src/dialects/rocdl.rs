//! The `rocdl` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
