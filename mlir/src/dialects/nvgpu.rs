//! The `nvgpu` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
