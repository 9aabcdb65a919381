//! The `llvm` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
