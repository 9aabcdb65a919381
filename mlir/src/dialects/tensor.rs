//! The `tensor` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
