//! The `bufferization` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
