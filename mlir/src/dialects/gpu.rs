//! The `gpu` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
