//! The vector ops that read and write memrefs and tensors.

use super::access::{Placement, Transfer};
use super::reduce::LoopVector;
use crate::dialects::prelude::*;
use crate::lower::vector::Shape;
use crate::syntax::{AffineExpr, OperandRef};

/// An op's memory and its indices. Where the elements are vectors, their dimensions become the last ones of the memory.
fn base(cx: &mut Lowering, op: &Operation) -> Result<(Val, Values)> {
    let base = cx.operands(op).get("base")?;
    let mut indices = cx.operands(op).indices("indices")?;
    let Val::MemRef(memref) = &base else { return Ok((base, indices)) };
    if !memref.element.is_vector() {
        return Ok((base, indices));
    }
    let count = memref.element_scalars()? as i64;
    let inner = indexing::static_sizes(&mut cx.b, memref.element.shape())?;
    let mut flat = MemRef { element: memref.element.element().clone(), ..MemRef::clone(memref) };
    for distance in flat.strides.iter_mut().chain([&mut flat.offset]) {
        *distance = cx.b.with_constant(Binary::Mul, *distance, count);
    }
    flat.strides.extend(indexing::row_major_strides(&mut cx.b, &inner));
    indices.extend(inner.iter().map(|_| cx.b.index(0)));
    flat.sizes.extend(inner);
    Ok((flat.into(), indices))
}

/// Reads the permutation map, the bounds and the masks of a transfer op.
pub fn transfer(
    cx: &mut Lowering,
    op: &Operation,
    starts: &[Value],
    shape: &[i64],
    mask: Option<Vector>,
) -> Result<Transfer> {
    let indexed = op.group("indices").len();
    let rank = shape.len().checked_sub(starts.len() - indexed).ok_or_else(|| op.invalid("has too small a vector"))?;
    let mut transfer = Transfer::minor(op, &starts[indexed..], &shape[rank..])?;
    for placement in &mut transfer.placements {
        placement.along = placement.along.map(|dim| dim + rank);
    }
    let mut placements: Vec<_> = starts[..indexed].iter().map(|&start| Placement::at(start)).collect();
    let results = match op.optional_attr("permutation_map", Attr::map)? {
        Some(map) => map.results.clone(),
        None if indexed == 0 => vec![AffineExpr::Constant(0); rank],
        None => (indexed.saturating_sub(rank)..indexed).map(AffineExpr::Dim).collect(),
    };
    let in_bounds = op.optional_attr("in_bounds", Attr::ints)?.unwrap_or_else(|| vec![0; rank]);
    op.require(results.len() == rank && in_bounds.len() == rank, "has a map or bounds of the wrong rank")?;
    for (dim, result) in results.iter().enumerate().filter(|(_, result)| **result != AffineExpr::Constant(0)) {
        let placement = result.as_dim().and_then(|at| placements.get_mut(at)).filter(|found| found.along.is_none());
        let placement = placement.ok_or_else(|| op.invalid("needs a permutation of its memory's dimensions"))?;
        placement.along = Some(dim);
        placement.clipped = in_bounds[dim] == 0;
    }
    // A mask has the dimensions that are not broadcast, in the memory's order.
    let dims: Vec<_> = placements.iter().filter_map(|placement| placement.along).collect();
    let mask_shape: Shape = dims.iter().map(|&dim| shape[dim]).collect();
    let own = op.optional("mask").map(|mask| Vector::of(cx, op, mask)).transpose()?;
    let mut masks = Vec::new();
    for mask in [own, mask].into_iter().flatten() {
        masks.push(LoopVector { vector: mask.into_mask(op, &mask_shape)?, loops: dims.clone() });
    }
    placements.extend(transfer.placements);
    let size = |dim| if dim < rank && !dims.contains(&dim) { 1 } else { shape[dim] };
    let unbroadcast: Shape = (0..shape.len()).map(size).collect();
    Ok(Transfer { masks, ..Transfer::new(&unbroadcast, placements) })
}

pub fn transfer_read(cx: &mut Lowering, op: &Operation, mask: Option<Vector>) -> Result<()> {
    let (base, starts) = base(cx, op)?;
    let shape = vector_result_type(cx, op)?.shape();
    let transfer = transfer(cx, op, &starts, shape, mask)?;
    let mut padding = Vector::of(cx, op, "padding")?;
    if !padding.shape.is_empty() {
        padding = padding.broadcast(cx, &transfer.shape)?;
    }
    let mut result = transfer.read(cx, op, &base, Some(&padding))?;
    if transfer.shape[..] != *shape {
        result = result.broadcast(cx, shape)?;
    }
    set_vector_results(cx, op, [result])
}

pub fn transfer_write(cx: &mut Lowering, op: &Operation, mask: Option<Vector>) -> Result<()> {
    let (base, starts) = base(cx, op)?;
    let value = Vector::of(cx, op, "value")?;
    let transfer = transfer(cx, op, &starts, &value.shape, mask)?;
    op.require(transfer.shape == value.shape, "cannot broadcast")?;
    transfer.write(cx, op, base, &value)
}

fn read(cx: &mut Lowering, op: &Operation, base: &Val, transfer: Transfer) -> Result<()> {
    let transfer = transfer.masked(op, Vector::of(cx, op, "mask")?)?;
    let other = Vector::of(cx, op, "other")?;
    let result = transfer.read(cx, op, base, Some(&other))?;
    set_vector_results(cx, op, [result])
}

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (base, starts) = base(cx, op)?;
    let result = Transfer::minor(op, &starts, vector_result_type(cx, op)?.shape())?.read(cx, op, &base, None)?;
    set_vector_results(cx, op, [result])
}

pub fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (base, starts) = base(cx, op)?;
    let value = Vector::of(cx, op, "value")?;
    Transfer::minor(op, &starts, &value.shape)?.write(cx, op, base, &value)
}

pub fn masked_load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (base, starts) = base(cx, op)?;
    read(cx, op, &base, Transfer::minor(op, &starts, vector_result_type(cx, op)?.shape())?)
}

pub fn masked_store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (base, starts) = base(cx, op)?;
    let value = Vector::of(cx, op, "value")?;
    let transfer = Transfer::minor(op, &starts, &value.shape)?.masked(op, Vector::of(cx, op, "mask")?)?;
    transfer.write(cx, op, base, &value)
}

/// Elements that lie as far past `starts`, in row-major order, as `lookup` says.
fn scattered(op: &Operation, starts: &[Value], lookup: Vector, shape: &[i64]) -> Result<Transfer> {
    op.require(lookup.shape[..] == *shape && !lookup.element.scalar()?.is_float(), "needs an index for each element")?;
    let mut placements: Vec<_> = starts.iter().map(|&start| Placement::at(start)).collect();
    let last = placements.last_mut().ok_or_else(|| op.invalid("needs memory with a dimension"))?;
    last.lookup = Some(LoopVector::identity(lookup));
    Ok(Transfer { wraps: true, ..Transfer::new(shape, placements) })
}

pub fn gather(cx: &mut Lowering, op: &Operation, mask: Option<Vector>) -> Result<()> {
    let (base, starts) = base(cx, op)?;
    let mut transfer = scattered(op, &starts, Vector::of(cx, op, "lookup")?, vector_result_type(cx, op)?.shape())?;
    if let Some(mask) = mask {
        transfer = transfer.masked(op, mask)?;
    }
    read(cx, op, &base, transfer)
}

pub fn scatter(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let lookup = Vector::of(cx, op, "lookup")?;
    scatter_by(cx, op, lookup)
}

fn scatter_by(cx: &mut Lowering, op: &Operation, lookup: Vector) -> Result<()> {
    let (base, starts) = base(cx, op)?;
    let value = Vector::of(cx, op, "value")?;
    let transfer = scattered(op, &starts, lookup, &value.shape)?.masked(op, Vector::of(cx, op, "mask")?)?;
    transfer.write(cx, op, base, &value)
}

/// For each element of a mask, how many before it hold.
pub fn prefix_counts(cx: &mut Lowering, op: &Operation, mask: impl OperandRef) -> Result<Vector> {
    let mask = Vector::of(cx, op, mask)?;
    let shape = mask.shape.clone();
    let mut count = cx.b.index(0);
    let mut counts = Vec::new();
    for &holds in mask.into_mask(op, &shape)?.scalars(cx)?.iter() {
        counts.push(count);
        let increment = cx.b.bits(holds, 0, ir::Type::I64);
        count = cx.b.add(count, increment);
    }
    Ok(Vector::new(&shape, &Type::index(), counts))
}

pub fn expand_load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (base, starts) = base(cx, op)?;
    let lookup = prefix_counts(cx, op, "mask")?;
    read(cx, op, &base, scattered(op, &starts, lookup, vector_result_type(cx, op)?.shape())?)
}

pub fn compress_store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let lookup = prefix_counts(cx, op, "mask")?;
    scatter_by(cx, op, lookup)
}

/// Makes the whole of a row-major memref its one element.
pub fn type_cast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).memref("source")?;
    let ty = op.result_type()?;
    let whole = [cx.operands(op).type_of("source")?.shape(), source.element.shape()].concat();
    let same_scalars = ty.element().element() == source.element.element();
    op.require(same_scalars && whole == [ty.shape(), ty.element().shape()].concat(), "must keep the sizes and type")?;
    op.require(source.strides == indexing::row_major_strides(&mut cx.b, &source.sizes), "needs a row-major memref")?;
    let base = source.address(&mut cx.b, source.offset)?;
    let sizes = indexing::static_sizes(&mut cx.b, ty.shape())?;
    let result = MemRef::contiguous(&mut cx.b, base.buffer, base.space, ty.element(), &sizes);
    cx.set_result(op, MemRef { base, packed: source.packed, ..result })
}
