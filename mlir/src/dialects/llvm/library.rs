//! Finds the lowering of a call of one of LLVM's own intrinsics, or of C's allocator.

use super::{calls, memory};
use crate::dialects::prelude::*;

/// What lowers a call of `llvm.{name}`. The name may have a suffix of types, as in `fma.v4f32`.
pub fn intrinsic(name: &str) -> Option<LowerFn> {
    let mut stem = name;
    loop {
        if let Some(lower) = calls::find(stem).or_else(|| registry().lowering_of(&format!("llvm.intr.{stem}"))) {
            return Some(lower);
        }
        (stem, _) = stem.rsplit_once('.')?;
    }
}

pub fn allocator(name: &str) -> Option<LowerFn> {
    match name {
        "malloc" | "aligned_alloc" => Some(|cx, op| {
            let bytes = memory::size(cx, op, op.operands.len().saturating_sub(1))?;
            memory::new_buffer(cx, op, bytes, ir::Type::I8)
        }),
        "free" => Some(memory::free),
        _ => None,
    }
}
