//! `memcpy`, `memmove` and `memset`, a byte at a time.

use super::atomic::{self, MemoryOrder};
use super::memory::{argument_alignment, size};
use crate::dialects::prelude::*;
use warpcheck_ir::Update;

pub fn memcpy(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let to = cx.operands(op).pointer(0)?;
    let from = cx.operands(op).pointer(1)?;
    let length = length(cx, op)?;
    from.check_copy_overlap(&mut cx.b, to, length);
    memmove(cx, op)
}

/// A copy to a higher address runs backwards.
pub fn memmove(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let length = length(cx, op)?;
    let to = aligned_pointer(cx, op, 0, length)?;
    let from = aligned_pointer(cx, op, 1, length)?;
    let last = cx.b.with_constant(Binary::Add, length, -1);
    let backwards = cx.b.compare(Compare::LtS, from.offset, to.offset);
    control::for_each_index(cx, &[length], &mut |cx, index| {
        let from_end = cx.b.sub(last, index[0]);
        let at = cx.b.select(backwards, from_end, index[0]);
        let source = from.advanced(&mut cx.b, at);
        let byte = if op.flag("isVolatile") {
            let zero = cx.b.int(ir::Type::I8, 0);
            atomic::for_each_scalar(&mut cx.b, source, Update::Load, &[zero], MemoryOrder::VOLATILE)[0]
        } else {
            cx.b.load(source.access(None), ir::Type::I8, 1)[0]
        };
        store(&mut cx.b, op, to, at, byte);
        Ok(())
    })
}

pub fn memset(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let length = length(cx, op)?;
    let to = aligned_pointer(cx, op, 0, length)?;
    let byte = cx.operands(op).typed(1, ir::Type::I8)?;
    control::for_each_index(cx, &[length], &mut |cx, index| {
        store(&mut cx.b, op, to, index[0], byte);
        Ok(())
    })
}

fn length(cx: &mut Lowering, op: &Operation) -> Result<Value> {
    match op.optional_attr("len", Attr::int)? {
        Some(length) => Ok(cx.b.index(length)),
        None => size(cx, op, 2),
    }
}

/// The pointer at `position`, whose stated alignment is checked unless no bytes are accessed.
fn aligned_pointer(cx: &mut Lowering, op: &Operation, position: usize, length: Value) -> Result<Pointer> {
    let pointer = cx.operands(op).pointer(position)?;
    if let Some(bytes) = argument_alignment(op, position) {
        let is_accessed = cx.b.is_nonzero(length);
        pointer.check_alignment(&mut cx.b, bytes, Some(is_accessed));
    }
    Ok(pointer)
}

fn store(b: &mut Builder, op: &Operation, start: Pointer, at: Value, byte: Value) {
    let target = start.advanced(b, at);
    if op.flag("isVolatile") {
        atomic::for_each_scalar(b, target, Update::Store, &[byte], MemoryOrder::VOLATILE);
    } else {
        b.store(target.access(None), &[byte]);
    }
}
