//! The `complex` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
