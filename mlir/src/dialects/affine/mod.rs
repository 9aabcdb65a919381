//! The `affine` dialect.

mod control;

use super::builtin::nothing;
use super::prelude::*;
use crate::lower::divide;

use crate::syntax::AffineSubscripts;
use std::sync::Arc;

const APPLY: &str = "$map ( $operands ) { [ $operands ] }? result:index";

pub static OPS: &[OpDef] = &[
    op("affine.apply", "operands*", APPLY, |cx, op| apply(cx, op, None)),
    op("affine.min", "operands*", APPLY, |cx, op| apply(cx, op, Some(Binary::MinS))),
    op("affine.max", "operands*", APPLY, |cx, op| apply(cx, op, Some(Binary::MaxS))),
    custom("affine.delinearize_index", "index basis*", parse_delinearize, delinearize),
    op(
        "affine.linearize_index",
        "indices* basis*",
        "?disjoint [ $indices ] by mixed($basis,static_basis) : type(result)",
        linearize,
    ),
    custom(
        "affine.load",
        "memref indices*",
        |p, state| parse_access(p, state, ": type($memref) result:element($memref)"),
        load,
    ),
    custom(
        "affine.vector_load",
        "memref indices*",
        |p, state| parse_access(p, state, ": type($memref) , type(result)"),
        load,
    ),
    custom("affine.store", "value memref indices*", |p, state| parse_access(p, state, ": type($memref)"), store),
    custom(
        "affine.vector_store",
        "value memref indices*",
        |p, state| parse_access(p, state, ": type($memref) , type($value)"),
        store,
    ),
    custom(
        "affine.prefetch",
        "memref indices*",
        |p, state| parse_access(p, state, ", $access , clauses , $cache : type"),
        nothing,
    ),
    custom("affine.for", "operands*", control::parse_for, control::lower_for),
    custom("affine.parallel", "operands*", control::parse_parallel, control::lower_parallel),
    op(
        "affine.if",
        "operands*",
        "$condition ( $operands ) { [ $operands ] }? { -> types(result) }? region { else region }?",
        control::lower_if,
    ),
    terminator("affine.yield"),
];

/// The results of the op's `map` for its operands `group`.
fn apply_own_map(cx: &mut Lowering, op: &Operation, group: &str) -> Result<Values> {
    let map = op.map("map")?;
    let operands = cx.operands(op).indices(group)?;
    indexing::apply_map_in(&mut cx.b, cx.execution.index_type, map, &operands)
}

/// The least or the greatest of `values`.
fn min_or_max(cx: &mut Lowering, pick: Binary, values: &[Value]) -> Result<Value> {
    let picked = values.iter().copied().reduce(|x, y| cx.b.binary(pick, x, y));
    picked.ok_or_else(|| Error::invalid("this affine map needs a result"))
}

/// With `pick`, the map may have several results, of which that takes the least or the greatest.
fn apply(cx: &mut Lowering, op: &Operation, pick: Option<Binary>) -> Result<()> {
    let results = apply_own_map(cx, op, "operands")?;
    op.require(pick.is_some() || results.len() == 1, "needs a map with one result")?;
    let value = min_or_max(cx, pick.unwrap_or(Binary::MinS), &results)?;
    cx.set_result(op, value)
}

fn parse_delinearize(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$index into mixed($basis,static_basis) :")?;
    state.result_types.extend(p.types()?);
    Ok(())
}

/// The stride of each of `count` indices. The basis may leave out the outermost size, which no stride depends on.
fn strides(cx: &mut Lowering, op: &Operation, count: usize) -> Result<Values> {
    let mut basis = match op.attr("static_basis") {
        Some(_) => mixed_indices(cx, op, "basis", "static_basis")?,
        None => cx.operands(op).indices("basis")?,
    };
    if basis.len() + 1 == count {
        basis.insert(0, cx.b.index(1));
    }
    op.require(basis.len() == count, "needs a size for each index, or for each but the first")?;
    Ok(indexing::row_major_strides(&mut cx.b, &basis))
}

fn delinearize(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let strides = strides(cx, op, op.results.len())?;
    op.require(*cx.operands(op).type_of(0)?.element() == Type::index(), "needs an index")?;
    lower_elementwise_on(cx, op, &op.operands[..1], &mut |b, linear| {
        let index = |dim: usize| match dim.checked_sub(1) {
            None => divide::floor(b, [linear[0], strides[0]]),
            Some(outer) => {
                let rest = divide::modulo(b, [linear[0], strides[outer]]);
                b.binary(Binary::DivU, rest, strides[dim])
            }
        };
        Ok((0..strides.len()).map(index).collect())
    })
}

fn linearize(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let indices = op.group("indices");
    let strides = strides(cx, op, indices.len())?;
    for &index in indices {
        op.require(*cx.operands(op).type_of(index)?.element() == Type::index(), "needs indices")?;
    }
    lower_elementwise_on(cx, op, indices, &mut |b, indices| {
        Ok(Values::from_elem(indexing::dot(b, indices, &strides), 1))
    })
}

/// `%value, %memref[%i + 1]`, and then what `rest` describes.
fn parse_access(p: &mut Parser, state: &mut OperationState, rest: &'static str) -> Result<()> {
    let stores = state.syntax.is_some_and(|syntax| syntax.group("value").is_some());
    p.format(state, if stores { "$value , $memref" } else { "$memref" })?;
    let AffineSubscripts { map, operands, .. } = p.affine_subscripts("[]")?;
    state.set("map", Attr::Map(Arc::new(map)));
    state.add("indices", operands);
    p.format(state, rest)
}

/// Checks an access of `count` scalars along the last dimension, and gives its position.
fn position(cx: &mut Lowering, op: &Operation, memref: &MemRef, count: usize) -> Result<Value> {
    let indices = apply_own_map(cx, op, "indices")?;
    let position = memref.checked_position(&mut cx.b, &indices, None)?;
    if let Some(bytes) = alignment::stated(op)? {
        memref.address(&mut cx.b, position)?.check_alignment(&mut cx.b, bytes, None);
    }
    let elements = count / memref.element_scalars()?;
    if elements > 1
        && let Some(&first) = indices.last()
    {
        let last = cx.b.with_constant(Binary::Add, first, elements as i64 - 1);
        memref.check_index(&mut cx.b, indices.len() - 1, last, None);
    }
    Ok(position)
}

fn require_one_row(op: &Operation, ty: &Type, memref: &MemRef) -> Result<()> {
    let is_row = ty.shape().iter().rev().skip(1).all(|&size| size == 1) || *ty == memref.element;
    if is_row { Ok(()) } else { Err(op.unsupported("on a vector of several rows")) }
}

fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let memref = cx.operands(op).memref("memref")?;
    let ty = op.result_type()?;
    require_one_row(op, ty, &memref)?;
    let count = cx.budget.scalar_count(ty)?;
    let position = position(cx, op, &memref, count)?;
    let values = memref.load_at(&mut cx.b, position, count, None)?;
    cx.set_result(op, values)
}

fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let memref = cx.operands(op).memref("memref")?;
    let values = cx.operands(op).elements("value")?;
    require_one_row(op, cx.operands(op).type_of("value")?, &memref)?;
    let position = position(cx, op, &memref, values.len())?;
    parallel::once(cx, |cx| memref.store_at(&mut cx.b, position, &values, None))
}
