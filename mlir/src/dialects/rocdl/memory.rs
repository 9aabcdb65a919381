//! Buffer resources made from pointers, and the subgroup's transfers to and from workgroup memory.

use crate::dialects::hardware::{address, amd_lds, buffer_resource, immediate, mnemonic};
use crate::dialects::prelude::*;

/// Only in newer versions does the op have the old value as a result.
pub fn parse_atomic(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(
        state,
        if state.named_results > 0 { "$args { , $aux }? : type(result)" } else { "$args { , $aux }? : type" },
    )
}

pub fn make_resource(cx: &mut Lowering, op: &Operation) -> Result<()> {
    const SWIZZLES_THE_CACHE: u64 = 1 << 14;
    /// The value of the field OOB_SELECT, in bits 28 and 29 of the flags, that turns the range check off.
    const UNCHECKED: u64 = 2;
    let start = cx.operands(op).pointer(0)?;
    let stride = cx.operands(op).scalar(1)?;
    let bytes = cx.operands(op).scalar(2)?;
    let flags = cx.operands(op).scalar(3)?;
    if cx.b.as_constant(stride).is_some_and(|stride| stride != 0 && stride & SWIZZLES_THE_CACHE == 0) {
        return Err(op.unsupported("with a stride"));
    }
    let checked = cx.b.as_constant(flags).is_none_or(|flags| flags >> 28 & 3 != UNCHECKED);
    let resource = buffer_resource::new(cx, op, start, bytes, checked);
    cx.set_result(op, resource)
}

/// The pointer at `position`, advanced by each of the operands at `offsets`.
fn address(cx: &mut Lowering, op: &Operation, position: usize, offsets: std::ops::Range<usize>) -> Result<Pointer> {
    let mut pointer = cx.operands(op).pointer(position)?;
    for offset in offsets {
        let bytes = cx.operands(op).typed(offset, ir::Type::I32)?;
        pointer = address::advance(&mut cx.b, pointer, bytes);
    }
    Ok(pointer)
}

/// Lowers an access through the resource at `position`, whose next two operands are the lane's and the subgroup's offset.
pub fn access(cx: &mut Lowering, op: &Operation, position: usize) -> Result<()> {
    let address = address(cx, op, position, position + 1..position + 3)?;
    buffer_resource::access(cx, op, address)
}

pub fn gather(cx: &mut Lowering, op: &Operation) -> Result<()> {
    gather_at(cx, op, cx.operands(op).pointer(0)?, 3)
}

pub fn gather_from_resource(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = address(cx, op, 0, 3..5)?;
    gather_at(cx, op, source, 5)
}

/// The immediate at the position `offset` is added to both the source and the target.
fn gather_at(cx: &mut Lowering, op: &Operation, source: Pointer, offset: usize) -> Result<()> {
    let bytes = immediate(cx, op, 2, "size")?;
    let offset = immediate(cx, op, offset, "offset")?;
    let offset = cx.b.index((offset as i32).into());
    let ends = [source, cx.operands(op).pointer(1)?].map(|pointer| address::advance(&mut cx.b, pointer, offset));
    amd_lds::gather(cx, op, ends, bytes, mnemonic(op).contains("async"))
}

pub fn transposed(cx: &mut Lowering, op: &Operation, bits: u32) -> Result<()> {
    amd_lds::load_columns(cx, op, cx.operands(op).pointer(0)?, bits)
}
