//! Stack and heap allocations, and their lifetimes.

use super::layout::{self, TypeLayout};
use super::memory::size;
use super::pointer::{self, space_of};
use crate::dialects::prelude::*;
use ir::{Alloc, Space};
use std::ops::Range;

/// The largest allocation whose padding is cleared.
const LARGEST_PADDED: u64 = 4096;

pub fn alloca(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = pointer::pointee(op, op.result_type()?)?;
    let space = space_of(op.result_type()?).ok_or_else(|| op.invalid("gives a pointer"))?;
    let count = size(cx, op, 0)?;
    let element_size = TypeLayout::of(ty)?.size;
    let bytes = cx.b.with_constant(Binary::Mul, count, element_size as i64);
    let pointer = stack_buffer(cx, cx.values.name(op.results[0].id), bytes, ty);
    // A struct is copied with its padding, so that must not count as uninitialised.
    if element_size <= LARGEST_PADDED && cx.b.as_constant(count) == Some(1) {
        let mut gaps = Vec::new();
        if layout::find_padding(cx, ty, 0, &mut gaps).is_ok() {
            gaps.into_iter().for_each(|gap| clear(&mut cx.b, pointer.buffer, gap));
        }
    }
    cx.set_result(op, Pointer { space, ..pointer })
}

/// New memory for values of type `ty`, which lives until its function returns.
pub fn stack_buffer(cx: &mut Lowering, name: &str, bytes: Value, ty: &Type) -> Pointer {
    let pointer = private_buffer(cx, name, bytes, layout::counted_as(ty));
    stack::record(cx, pointer.buffer);
    pointer
}

fn private_buffer(cx: &mut Lowering, name: &str, bytes: Value, element: ir::Type) -> Pointer {
    let space = cx.execution.allocation_space(MemorySpace::Private);
    let buffer = cx.b.alloc(Alloc { space, bytes, name: name.into(), element, temporary: false });
    Pointer::new(buffer, cx.b.index(0), MemorySpace::Private)
}

/// Stores zeros in some bytes of a buffer.
pub fn clear(b: &mut Builder, buffer: Value, bytes: Range<u64>) {
    if !bytes.is_empty() {
        let zeros = vec![b.constant(ir::Type::I8, 0); (bytes.end - bytes.start) as usize];
        let start = b.index(bytes.start as i64);
        b.store(ir::Access::new(buffer, start), &zeros);
    }
}

/// `lifetime.start` and `lifetime.end`: after either, a thread's stack allocation holds nothing that was written before.
pub fn mark_lifetime(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let buffer = cx.operands(op).pointer(op.operands.len().saturating_sub(1))?.buffer;
    if cx.b.space_of(buffer) == Some(Space::Private) {
        cx.b.effect(ir::Op::Renew { buffer });
    }
    Ok(())
}

/// Sets the op's result to a pointer to new memory, which in a kernel is private.
pub fn new_buffer(cx: &mut Lowering, op: &Operation, bytes: Value, element: ir::Type) -> Result<()> {
    let stated = space_of(op.result_type()?).ok_or_else(|| op.invalid("gives a pointer"))?;
    let pointer = private_buffer(cx, cx.values.name(op.results[0].id), bytes, element);
    cx.set_result(op, Pointer { space: stated, ..pointer })
}

/// Frees the buffer that the op's first operand points into.
pub fn free(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let buffer = cx.operands(op).pointer(0)?.buffer;
    cx.b.effect(ir::Op::Free { buffer });
    Ok(())
}

/// What lowers a call of the function `name`, if that is one of C's allocator.
pub fn allocator(name: &str) -> Option<LowerFn> {
    match name {
        "malloc" | "aligned_alloc" => Some(|cx, op| {
            let bytes = size(cx, op, op.operands.len().saturating_sub(1))?;
            new_buffer(cx, op, bytes, ir::Type::I8)
        }),
        "free" => Some(free),
        _ => None,
    }
}
