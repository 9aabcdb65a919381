//! The `torch` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
