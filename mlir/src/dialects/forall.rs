//! `scf.forall`, a parallel loop over threads or workgroups.

use super::prelude::*;

pub static OPS: &[OpDef] = &[];
