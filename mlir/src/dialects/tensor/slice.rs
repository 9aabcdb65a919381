//! Ops that read or write a strided part of a tensor.

use crate::dialects::prelude::*;
use crate::lower::{Slice, Tensor};

fn slice_of(cx: &mut Lowering, op: &Operation) -> Result<Slice> {
    Ok(Slice {
        offsets: cx.mixed(op, "offsets", "static_offsets")?,
        sizes: cx.mixed(op, "sizes", "static_sizes")?,
        strides: cx.mixed(op, "strides", "static_strides")?,
    })
}

/// The part of `whole` that the op's offsets, sizes and strides name, without the unit dimensions that `ty` lacks.
pub fn read_slice(cx: &mut Lowering, op: &Operation, whole: &Tensor, ty: &Type) -> Result<Tensor> {
    let slice = slice_of(cx, op)?;
    let part = whole.slice(cx, &slice)?;
    check_bounds(cx, whole, &slice);
    let (written, shape, mut kept) = (op.ints("static_sizes")?, ty.shape(), Vec::new());
    for (dim, &size) in written.iter().enumerate() {
        let is_spare = size == 1 && written.len() - dim > shape.len().saturating_sub(kept.len());
        if !is_spare || shape.get(kept.len()) == Some(&1) {
            kept.push(dim);
        }
    }
    op.require(kept.len() == shape.len(), "has sizes that do not fit its type")?;
    Ok(if kept.len() == part.rank() { part } else { part.permuted(cx, &kept) })
}

/// Checks the first and the last element of a slice that has any.
fn check_bounds(cx: &mut Lowering, whole: &Tensor, slice: &Slice) {
    let (zero, mut has_elements) = (cx.b.index(0), cx.b.bool(true));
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
    whole.check_index(cx, &slice.offsets, Some(has_elements));
    whole.check_index(cx, &last, Some(has_elements));
}

/// Copies `source`, of type `ty`, to the part of the writable `whole` that the op names.
pub fn write_slice(cx: &mut Lowering, op: &Operation, whole: &Tensor, source: &Tensor, ty: &Type) -> Result<()> {
    let part = read_slice(cx, op, whole, ty)?;
    cx.check_sizes(op, &source.sizes, &part.sizes)?;
    cx.write(&part, source)
}

pub fn extract(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let part = read_slice(cx, op, &cx.tensor(op, "source")?, op.result_type()?)?;
    cx.give(op, part)
}

pub fn insert(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (source, dest) = (cx.tensor(op, "source")?, cx.tensor(op, "dest")?);
    cx.take_all(op, &op.operands)?;
    let whole = cx.writable(&dest)?;
    write_slice(cx, op, &whole, &source, cx.type_of(op, "source")?)?;
    cx.give(op, whole)
}
