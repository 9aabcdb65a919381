//! The `util` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
