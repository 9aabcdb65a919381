//! The `index` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
