//! The `nvvm` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
