//! The `linalg` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
