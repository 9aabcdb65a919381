//! Computes the addresses that instructions take.

use crate::dialects::prelude::*;

/// The address of the element of the operand `memref` at the checked `indices`.
pub fn element(
    cx: &mut Lowering,
    op: &Operation,
    [memref, indices]: [&str; 2],
    mask: Option<Value>,
) -> Result<Pointer> {
    let memref = cx.operands(op).memref(memref)?;
    let indices = cx.operands(op).indices(indices)?;
    let position = memref.checked_position(&mut cx.b, &indices, mask)?;
    memref.address(&mut cx.b, position)
}

/// `pointer` moved by an unsigned integer of any width.
pub fn advance(b: &mut Builder, pointer: Pointer, bytes: Value) -> Pointer {
    let bytes = b.resize(bytes, ir::Type::I64, false);
    pointer.advanced(b, bytes)
}

/// Reads `pointer`, which is to workgroup memory, from `lane`.
pub fn pointer_from_lane(b: &mut Builder, pointer: Pointer, lane: Value) -> Pointer {
    let narrow = b.bits(pointer.offset, 0, ir::Type::I32);
    let (offset, _) = b.shuffle(narrow, lane);
    Pointer { offset: b.resize(offset, ir::Type::I64, true), ..pointer }
}
