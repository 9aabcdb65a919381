//! The `memref` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
