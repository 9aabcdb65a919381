//! The `iree_codegen` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
