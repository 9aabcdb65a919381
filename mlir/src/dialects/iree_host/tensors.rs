//! What the tensor ops of IREE's dialects have in common.

use crate::dialects::prelude::*;
use crate::dialects::tensor::check_bounds;
use crate::lower::Slice;

/// The part of `whole` that has these `sizes` and starts at the op's operands `offsets`.
pub fn part(cx: &mut Lowering, op: &Operation, whole: &Tensor, sizes: &[Value]) -> Result<Tensor> {
    let offsets = cx.operands(op).indices("offsets")?;
    let slice = Slice::dense(&mut cx.b, &offsets, sizes);
    let part = whole.slice(&mut cx.b, &slice)?;
    check_bounds(cx, whole, &slice);
    Ok(part)
}

fn checked_index(cx: &mut Lowering, op: &Operation, tensor: &Tensor) -> Result<Values> {
    let index = cx.operands(op).indices("indices")?;
    op.require(index.len() == tensor.rank(), "needs an index for each dimension")?;
    tensor.check_index(&mut cx.b, &index, None);
    Ok(index)
}

/// Sets the op's result to the element of `source` at the operands `indices`.
pub fn load(cx: &mut Lowering, op: &Operation, source: &Tensor) -> Result<()> {
    let index = checked_index(cx, op, source)?;
    let value = source.get(cx, &index)?;
    cx.set_result(op, value)
}

/// Stores the operand `value` to the writable `target`, at the operands `indices`.
pub fn store(cx: &mut Lowering, op: &Operation, target: &Tensor) -> Result<()> {
    let index = checked_index(cx, op, target)?;
    let value = cx.operands(op).scalars_of_type("value", &target.element)?;
    target.set(&mut cx.b, &index, &value, None)
}

/// Checks `sizes` against those of `ty`, whose dynamic ones are the operands `dims`. An op may leave those out.
pub fn check_stated_sizes(cx: &mut Lowering, op: &Operation, sizes: &[Value], ty: &Type, dims: &str) -> Result<()> {
    let dims = cx.operands(op).indices(dims)?;
    if dims.is_empty() {
        return Ok(());
    }
    let stated = indexing::mixed_list(&mut cx.b, ty.shape(), &dims)?;
    arrays::check_sizes(cx, op, sizes, &stated)
}
