//! The `amdgpu` dialect.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
