//! IREE's `iree_tensor_ext` dialect, whose ops were in `flow` before 3.4.

use super::bufferization::contents;
use super::builtin::forward;
use super::iree_host::encoding::Layout;
use super::prelude::*;
use super::tensor::{read_slice, result_shape, write_slice};

const LOAD: &str = "$source , offsets = mixed($offsets,static_offsets) , sizes = mixed($sizes,static_sizes) , \
                    strides = mixed($strides,static_strides) : type($source) { '{' $dims '}' }? -> type(result)";
const LOAD_OPERANDS: &str = "source dims* offsets* sizes* strides*";
const STORE: &str = "$value , $target , offsets = mixed($offsets,static_offsets) , sizes = mixed($sizes,static_sizes) , \
                     strides = mixed($strides,static_strides) : type($value) -> type($target) { '{' $dims '}' }?";
const STORE_OPERANDS: &str = "value target dims* offsets* sizes* strides*";
const ORDINAL: &str = "$value , $ordinal : type($value,result)";
const BITCAST: &str = "$source : type($source) { '{' $dims '}' }? -> type(result) { '{' $sizes '}' }?";
const BARRIER: &str = "$source : type($source) { '{' $dims '}' }? -> type(result)";

pub static OPS: &[OpDef] = &[
    op("iree_tensor_ext.dispatch.tensor.load", LOAD_OPERANDS, LOAD, load),
    op("iree_tensor_ext.dispatch.tensor.store", STORE_OPERANDS, STORE, store),
    op("iree_tensor_ext.dispatch.workload.ordinal", "value", ORDINAL, forward),
    op("iree_tensor_ext.bitcast", "source dims* sizes*", BITCAST, bitcast),
    op("iree_tensor_ext.compute_barrier.start", "source dims*", BARRIER, |cx, op| {
        cx.set_result(op, cx.operands(op).get(0)?)
    }),
    op("iree_tensor_ext.compute_barrier.end", "source dims*", BARRIER, |cx, op| {
        cx.set_result(op, cx.operands(op).get(0)?)
    }),
    op("flow.dispatch.tensor.load", LOAD_OPERANDS, LOAD, load),
    op("flow.dispatch.tensor.store", STORE_OPERANDS, STORE, store),
    op("flow.dispatch.workload.ordinal", "value", ORDINAL, forward),
    op("flow.tensor.bitcast", "source dims* sizes*", BITCAST, bitcast),
];

/// The tensor type in a `!iree_tensor_ext.dispatch.tensor<readonly:tensor<…>>`, and whether it is read-only.
pub fn bound_type(ty: &Type) -> Option<(&Type, bool)> {
    let (access, bound) = ty.other().filter(|other| other.name.ends_with(".dispatch.tensor"))?.fields.0.first()?;
    Some((bound.ty()?, &**access == "readonly"))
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

/// The layout of the dispatch tensor `which`, if it has one.
fn layout(cx: &Lowering, op: &Operation, which: &str) -> Result<Option<Layout>> {
    bound_type(cx.operands(op).type_of(which)?).map_or(Ok(None), |(ty, _)| Layout::of(ty))
}

fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut whole = match bound_type(cx.operands(op).type_of("source")?) {
        Some((_, true)) => cx.buffers.read_only(MemRef::clone(&*cx.operands(op).memref("source")?)),
        _ => contents(cx, op)?,
    };
    if let Some(layout) = layout(cx, op, "source")? {
        whole = layout.read(&mut cx.b, &whole);
    }
    let part = read_slice(cx, op, &whole, op.result_type()?)?;
    let tensor = part.snapshot(cx)?;
    cx.set_result(op, tensor)
}

fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = cx.operands(op).tensor("value")?;
    let ty = cx.operands(op).type_of("value")?;
    let target = arrays::operand(cx, op, "target")?;
    let memref = cx.operands(op).memref("target").map_err(|_| op.invalid("needs a binding to store to"))?;
    let Some(layout) = layout(cx, op, "target")? else { return write_slice(cx, op, &target, &value, ty) };
    if op.ints("static_offsets")?.iter().any(|&offset| offset != 0) || value.rank() != target.rank() {
        return Err(op.unsupported("to a part of a tensor with an encoding"));
    }
    arrays::check_sizes(cx, op, &value.sizes, &target.sizes)?;
    layout.write(cx, &memref, &value)
}

pub fn bitcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).tensor("source")?;
    let (element, sizes) = result_shape(cx, op, "sizes")?;
    let cast = reinterpret(cx, op, source, element, &sizes)?;
    cx.set_result(op, cast)
}

/// The same bits in row-major order, with an element's lowest first.
pub fn reinterpret(
    cx: &mut Lowering,
    op: &Operation,
    source: Tensor,
    element: &Type,
    sizes: &[Value],
) -> Result<Tensor> {
    if source.element == *element {
        arrays::check_element_counts(cx, op, &source.sizes, sizes)?;
        return Ok(if source.sizes[..] == *sizes { source } else { source.reshaped(&mut cx.b, sizes) });
    }
    let from = source.element.scalar()?;
    let to = element.scalar()?;
    let from_parts = cx.budget.scalar_count(&source.element)? as i64;
    let to_parts = cx.budget.scalar_count(element)? as i64;
    // The bits are moved in units of the narrower scalar.
    let unit = from.bits().min(to.bits());
    if from.bits() % unit != 0 || to.bits() % unit != 0 {
        return Err(op.unsupported("between elements whose widths do not divide each other"));
    }
    let from_units = i64::from(from.bits() / unit);
    let to_units = i64::from(to.bits() / unit);
    let mut count_units = |sizes: &[Value], per_element| {
        let elements = indexing::product(&mut cx.b, sizes);
        cx.b.with_constant(Binary::Mul, elements, per_element)
    };
    let source_units = count_units(&source.sizes, from_parts * from_units);
    let result_units = count_units(sizes, to_parts * to_units);
    arrays::check_sizes(cx, op, &[source_units], &[result_units])?;
    let shape = Values::from(sizes);
    Ok(Tensor::lazy(element, sizes, vec![source], move |cx, sources, index| {
        let number = indexing::linearize(&mut cx.b, index, &shape);
        let first = cx.b.with_constant(Binary::Mul, number, to_parts * to_units);
        let mut units = Values::new();
        for offset in 0..to_parts * to_units {
            let number = cx.b.with_constant(Binary::Add, first, offset);
            units.push(unit_at(cx, &sources[0], number, ir::Type::Int(unit as u8))?);
        }
        Ok(units.chunks(to_units as usize).map(|units| cx.b.concat(units, to)).collect())
    }))
}

/// Piece `number` of `source`, whose bits are cut into pieces of the type `unit`.
fn unit_at(cx: &mut Lowering, source: &Tensor, number: Value, unit: ir::Type) -> Result<Value> {
    let width = source.element.scalar()?.bits();
    let per_element = i64::from(width / unit.bits()) * cx.budget.scalar_count(&source.element)? as i64;
    let element = cx.b.with_constant(Binary::DivU, number, per_element);
    let within = cx.b.with_constant(Binary::RemU, number, per_element);
    let index = indexing::delinearize(&mut cx.b, element, &source.sizes);
    let scalars = source.get(cx, &index)?;
    let positions =
        scalars.iter().flat_map(|&scalar| (0..width).step_by(unit.bits() as usize).map(move |at| (scalar, at)));
    let mut chosen = cx.b.constant(unit, 0);
    for (candidate, (scalar, position)) in (0..).zip(positions) {
        let is_it = cx.b.equals(within, candidate);
        let bits = cx.b.bits(scalar, position, unit);
        chosen = if candidate == 0 { bits } else { cx.b.select(is_it, bits, chosen) };
    }
    Ok(chosen)
}
