//! The `builtin` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[declaration("builtin.module", "", "{ symbol }? region")];
