//! The masked accesses that Triton 3.3 leaves as calls in the LLVM dialect for AMD's chips.

use crate::dialects::llvm::memory;
use crate::dialects::prelude::*;

/// `__predicated_load*(pointer, mask, other)`.
pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pointer = cx.operands(op).pointer(0)?;
    let mask = cx.operands(op).typed(1, ir::Type::BOOL)?;
    let other = cx.operands(op).get(2)?;
    let ty = cx.operands(op).type_of(2)?;
    let loaded = control::branch(cx, mask, |cx, is_enabled| {
        Ok(vec![if is_enabled { memory::load_plain(cx, pointer, ty)? } else { other.clone() }])
    })?;
    cx.set_results(op, &loaded)
}

/// `__predicated_store*(pointer, value, mask)`.
pub fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pointer = cx.operands(op).pointer(0)?;
    let value = cx.operands(op).get(1)?;
    let ty = cx.operands(op).type_of(1)?;
    let mask = cx.operands(op).typed(2, ir::Type::BOOL)?;
    control::when(cx, mask, |cx| memory::store_value(cx, pointer, &value, ty, None))
}
