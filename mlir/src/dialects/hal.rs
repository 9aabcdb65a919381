//! The `hal` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
