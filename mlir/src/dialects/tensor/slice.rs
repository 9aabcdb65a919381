//! Ops that read or write a strided part of a tensor.

use crate::dialects::prelude::*;
use crate::lower::Slice;

fn slice_of(cx: &mut Lowering, op: &Operation) -> Result<Slice> {
    Ok(Slice {
        offsets: mixed_indices(cx, op, "offsets", "static_offsets")?,
        sizes: mixed_indices(cx, op, "sizes", "static_sizes")?,
        strides: mixed_indices(cx, op, "strides", "static_strides")?,
    })
}

/// The part of `whole` that the op's offsets, sizes and strides name, without the unit dimensions that `ty` lacks.
pub fn read_slice(cx: &mut Lowering, op: &Operation, whole: &Tensor, ty: &Type) -> Result<Tensor> {
    let slice = slice_of(cx, op)?;
    let part = whole.slice(&mut cx.b, &slice)?;
    check_bounds(cx, whole, &slice);
    let static_sizes = op.ints("static_sizes")?;
    let shape = ty.shape();
    let mut kept = Vec::new();
    for (dim, &size) in static_sizes.iter().enumerate() {
        let may_be_dropped = size == 1 && static_sizes.len() - dim > shape.len().saturating_sub(kept.len());
        if !may_be_dropped || shape.get(kept.len()) == Some(&1) {
            kept.push(dim);
        }
    }
    op.require(kept.len() == shape.len(), "has sizes that do not fit its type")?;
    Ok(if kept.len() == part.rank() { part } else { part.permuted(&mut cx.b, &kept) })
}

/// Checks the first and the last element of a slice that has any.
pub fn check_bounds(cx: &mut Lowering, whole: &Tensor, slice: &Slice) {
    let zero = cx.b.index(0);
    let mut has_elements = cx.b.bool(true);
    for &size in &slice.sizes {
        let is_positive = cx.b.compare(Compare::LtS, zero, size);
        has_elements = cx.b.and(has_elements, is_positive);
    }
    let last = |dim: usize| {
        let steps = cx.b.with_constant(Binary::Add, slice.sizes[dim], -1);
        let distance = cx.b.mul(steps, slice.strides[dim]);
        cx.b.add(slice.offsets[dim], distance)
    };
    let last: Values = (0..whole.rank()).map(last).collect();
    whole.check_index(&mut cx.b, &slice.offsets, Some(has_elements));
    whole.check_index(&mut cx.b, &last, Some(has_elements));
}

/// Copies `source`, of type `ty`, to the part of the writable `whole` that the op names.
pub fn write_slice(cx: &mut Lowering, op: &Operation, whole: &Tensor, source: &Tensor, ty: &Type) -> Result<()> {
    let part = read_slice(cx, op, whole, ty)?;
    arrays::check_sizes(cx, op, &source.sizes, &part.sizes)?;
    part.copy_from(cx, source)
}

pub fn extract(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let part = read_slice(cx, op, &cx.operands(op).tensor("source")?, op.result_type()?)?;
    cx.set_result(op, part)
}

pub fn insert(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    let dest = cx.operands(op).tensor("dest")?;
    arrays::consume_operands(cx, op, &op.operands)?;
    let whole = dest.writable(cx)?;
    write_slice(cx, op, &whole, &source, cx.operands(op).type_of("source")?)?;
    cx.set_result(op, whole)
}
