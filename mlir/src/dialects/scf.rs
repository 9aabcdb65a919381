//! The `scf` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
