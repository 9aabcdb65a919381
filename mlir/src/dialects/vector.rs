//! The `vector` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
