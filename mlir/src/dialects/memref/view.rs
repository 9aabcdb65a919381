//! Ops that describe the same memory in another way.

use super::result_shape;
use crate::dialects::prelude::*;
use crate::lower::StridedLayout;
use ir::{FindingKind, Message};
use std::ops::Range;
use std::sync::Arc;

/// It has a result from LLVM 21 on.
pub fn parse_assume_alignment(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$memref , $alignment : type($memref)")?;
    if state.named_results > 0 { p.format(state, "result:$memref") } else { Ok(()) }
}

pub fn assume_alignment(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let memref = cx.operands(op).memref("memref")?;
    let bytes = op.required_attr("alignment", alignment::of_attr)?;
    memref.address(&mut cx.b, memref.offset)?.check_alignment(&mut cx.b, bytes, None);
    if op.results.is_empty() { Ok(()) } else { cx.set_result(op, Val::MemRef(memref)) }
}

pub fn cast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).memref("source")?;
    let sizes = cast_sizes(cx, &source.sizes, &result_shape(op)?.shape);
    cx.set_result(op, MemRef { sizes, ..MemRef::clone(&source) })
}

/// `sizes` with those that a cast states in their places, each of which is checked.
pub fn cast_sizes(cx: &mut Lowering, sizes: &[Value], shape: &[i64]) -> Values {
    let mut sizes = Values::from(sizes);
    for (dim, (size, &stated)) in sizes.iter_mut().zip(shape).enumerate() {
        if stated == DYNAMIC {
            continue;
        }
        let actual = *size;
        *size = cx.b.index(stated);
        let differs = cx.b.compare(Compare::Ne, actual, *size);
        cx.b.check(differs, FindingKind::UndefinedBehavior, || {
            Message::new(format!("dimension {dim} has the size %d, and is cast to the size {stated}"), &[actual])
        });
    }
    sizes
}

/// The slice that the op's offsets, sizes and strides take of `source`, without the unit dimensions that `ty` lacks.
fn subview(cx: &mut Lowering, op: &Operation, source: &MemRef, ty: &Type) -> Result<MemRef> {
    let offsets = mixed_indices(cx, op, "offsets", "static_offsets")?;
    let static_sizes = op.ints("static_sizes")?;
    let sizes = mixed_indices(cx, op, "sizes", "static_sizes")?;
    let steps = mixed_indices(cx, op, "strides", "static_strides")?;
    let rank = source.rank();
    op.require(
        [offsets.len(), sizes.len(), steps.len()] == [rank; 3],
        "needs an offset, a size and a stride for each dimension",
    )?;
    let stated = ty.shaped().map(StridedLayout::of).transpose()?.flatten();
    let offset = source.position(&mut cx.b, &offsets)?;
    let mut slice = MemRef { offset, sizes: Values::new(), strides: Values::new(), ..source.clone() };
    for dim in 0..rank {
        let stride = cx.b.mul(source.strides[dim], steps[dim]);
        let next = slice.rank();
        let wanted_stride =
            stated.as_ref().and_then(|layout| layout.strides.get(next)).filter(|&&stride| stride != DYNAMIC);
        let has_other_stride = wanted_stride.zip(cx.b.as_int(stride)).is_some_and(|(&wanted, actual)| wanted != actual);
        // Of several unit dimensions in a row, the stride tells which one is kept.
        let may_be_dropped = static_sizes[dim] == 1 && rank - dim > ty.shape().len().saturating_sub(next);
        let is_kept = ty.shape().get(next) == Some(&1) && !(has_other_stride && static_sizes.get(dim + 1) == Some(&1));
        if !may_be_dropped || is_kept {
            slice.sizes.push(sizes[dim]);
            slice.strides.push(stride);
        }
    }
    op.require(slice.rank() == ty.shape().len(), "has sizes that do not fit its type")?;
    Ok(slice)
}

pub fn lower_subview(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let slice = subview(cx, op, &*cx.operands(op).memref("source")?, op.result_type()?)?;
    cx.set_result(op, slice)
}

pub fn reinterpret(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).memref("source")?;
    let sizes = mixed_indices(cx, op, "sizes", "static_sizes")?;
    let strides = mixed_indices(cx, op, "strides", "static_strides")?;
    let [offset] = mixed_indices(cx, op, "offsets", "static_offsets")?[..] else {
        return Err(op.invalid("needs one offset"));
    };
    op.require(sizes.len() == strides.len(), "needs a stride for each size")?;
    cx.set_result(op, MemRef { offset, sizes, strides, ..MemRef::clone(&source) })
}

/// The dimensions of the shape of this `rank` that each dimension of the op's other shape stands for.
pub fn reassociation(op: &Operation, rank: usize) -> Result<Vec<Range<usize>>> {
    let groups: Vec<Vec<i64>> =
        op.required_attr("reassociation", |groups| groups.array()?.iter().map(Attr::ints).collect())?;
    let in_order = groups.is_empty() || groups.concat().into_iter().eq(0..rank as i64);
    op.require(in_order && !groups.iter().any(Vec::is_empty), "needs groups that list each dimension once, in order")?;
    Ok(groups.iter().map(|group| group[0] as usize..group[0] as usize + group.len()).collect())
}

/// The sizes of the result of an op that expands a shape, and the dimensions that each of `source` becomes.
pub fn expanded_sizes(cx: &mut Lowering, op: &Operation, source: &[Value]) -> Result<(Values, Vec<Range<usize>>)> {
    let shape = op.result_type()?.shape();
    let groups = reassociation(op, shape.len())?;
    op.require(groups.len() == source.len(), "needs a group for each dimension of its source")?;
    let mut sizes: Values = shape.iter().map(|&size| cx.b.index(if size == DYNAMIC { 1 } else { size })).collect();
    if op.attr("static_output_shape").is_some() {
        sizes = mixed_indices(cx, op, "sizes", "static_output_shape")?;
        op.require(sizes.len() == shape.len(), "needs a size for each dimension of its result")?;
    } else {
        for (group, &total) in groups.iter().zip(source) {
            if let Some(dim) = group.clone().find(|&dim| shape[dim] == DYNAMIC) {
                let others = indexing::product(&mut cx.b, &sizes[group.clone()]);
                sizes[dim] = cx.b.binary(Binary::DivU, total, others);
            }
        }
    }
    Ok((sizes, groups))
}

/// `source` in the shape of the op's result, by the op's `reassociation` and output shape.
fn expand(cx: &mut Lowering, op: &Operation, source: &MemRef) -> Result<MemRef> {
    let (sizes, groups) = expanded_sizes(cx, op, &source.sizes)?;
    let mut strides = Values::from_elem(cx.b.index(1), sizes.len());
    for (group, mut stride) in groups.into_iter().zip(source.strides.iter().copied()) {
        for dim in group.rev() {
            strides[dim] = stride;
            stride = cx.b.mul(stride, sizes[dim]);
        }
    }
    Ok(MemRef { sizes, strides, ..source.clone() })
}

pub fn lower_expand(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let expanded = expand(cx, op, &*cx.operands(op).memref("source")?)?;
    cx.set_result(op, expanded)
}

/// `source` with each of the op's groups of dimensions as one. The groups must be contiguous.
fn collapse(cx: &mut Lowering, op: &Operation, source: &MemRef) -> Result<MemRef> {
    let mut collapsed = MemRef { sizes: Values::new(), strides: Values::new(), ..source.clone() };
    for group in reassociation(op, source.rank())? {
        let innermost = group.clone().rev().find(|&dim| cx.b.as_int(source.sizes[dim]) != Some(1));
        collapsed.strides.push(source.strides[innermost.unwrap_or(group.end - 1)]);
        collapsed.sizes.push(indexing::product(&mut cx.b, &source.sizes[group]));
    }
    Ok(collapsed)
}

pub fn lower_collapse(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let collapsed = collapse(cx, op, &*cx.operands(op).memref("source")?)?;
    cx.set_result(op, collapsed)
}

/// The sizes that the op's operand `shape` lists.
pub fn listed_sizes(cx: &mut Lowering, op: &Operation) -> Result<Values> {
    let shape = arrays::operand(cx, op, "shape")?;
    op.require(shape.rank() == 1 && !shape.element.scalar()?.is_float(), "needs a list of sizes")?;
    let rank =
        cx.b.as_constant(shape.sizes[0]).ok_or_else(|| op.unsupported("to a rank that is known only as it runs"))?;
    cx.budget.check_depth(rank.min(u32::MAX.into()) as usize)?;
    let mut sizes = Values::new();
    for dim in 0..rank as i64 {
        let dim = cx.b.index(dim);
        sizes.push(shape.get_index(cx, &[dim])?);
    }
    Ok(sizes)
}

pub fn reshape(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).memref("source")?;
    let sizes = listed_sizes(cx, op)?;
    let strides = indexing::row_major_strides(&mut cx.b, &sizes);
    cx.set_result(op, MemRef { sizes, strides, ..MemRef::clone(&source) })
}

pub fn parse_transpose(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$source")?;
    state.set("permutation", Attr::Map(Arc::new(p.affine_map()?)));
    p.format(state, ": type($source) to type(result)")
}

pub fn transpose(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).memref("source")?;
    let is_permutation =
        |dims: &Vec<usize>| dims.len() == source.rank() && (0..dims.len()).all(|dim| dims.contains(&dim));
    let dims = op.required_attr("permutation", |attr| attr.map()?.as_dims().filter(is_permutation))?;
    let [sizes, strides] = [&source.sizes, &source.strides].map(|list| dims.iter().map(|&dim| list[dim]).collect());
    cx.set_result(op, MemRef { sizes, strides, ..MemRef::clone(&source) })
}

pub fn view(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).memref("source")?;
    let shaped = result_shape(op)?;
    op.require(source.element_bits()? == 8, "needs a memref of bytes")?;
    let start = cx.b.add(source.offset, cx.operands(op).index("shift")?);
    let base = source.address(&mut cx.b, start)?;
    let dynamic_sizes = cx.operands(op).indices("sizes")?;
    let memref = MemRef::of_type(&mut cx.b, source.base.buffer, shaped, &dynamic_sizes)?;
    cx.set_result(op, MemRef { base, packed: MemRef::is_packable(&shaped.element), ..memref })
}
