//! The `cf` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
