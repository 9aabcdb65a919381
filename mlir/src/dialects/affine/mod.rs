//! The `affine` dialect.

mod control;

use super::arith::divide;
use super::builtin::nothing;
use super::prelude::*;
use crate::syntax::{AffineExpr, AffineMap, AffineOp};
use std::sync::Arc;

const APPLY: &str = "$map ( $operands ) { [ $operands ] }? result:index";

pub static OPS: &[OpDef] = &[
    op("affine.apply", "operands*", APPLY, |cx, op| extreme(cx, op, None)),
    op("affine.min", "operands*", APPLY, |cx, op| extreme(cx, op, Some(Binary::MinS))),
    op("affine.max", "operands*", APPLY, |cx, op| extreme(cx, op, Some(Binary::MaxS))),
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
        |p, d| parse_access(p, d, ": type($memref) result:element($memref)"),
        load,
    ),
    custom("affine.vector_load", "memref indices*", |p, d| parse_access(p, d, ": type($memref) , type(result)"), load),
    custom("affine.store", "value memref indices*", |p, d| parse_access(p, d, ": type($memref)"), store),
    custom(
        "affine.vector_store",
        "value memref indices*",
        |p, d| parse_access(p, d, ": type($memref) , type($value)"),
        store,
    ),
    custom(
        "affine.prefetch",
        "memref indices*",
        |p, d| parse_access(p, d, ", $access , clauses , $cache : type"),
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

/// The results of `map`, for its dimensions and then its symbols.
pub fn apply(cx: &mut Lowering, map: &AffineMap, operands: &[Value]) -> Result<Values> {
    if operands.len() != map.dims + map.symbols {
        let wanted = map.dims + map.symbols;
        return Err(Error::invalid(format!("this affine map takes {wanted} operands, and gets {}", operands.len())));
    }
    let (dims, symbols) = operands.split_at(map.dims);
    Ok(map.results.iter().map(|expr| evaluate(&mut cx.b, expr, dims, symbols)).collect())
}

fn evaluate(b: &mut Builder, expr: &AffineExpr, dims: &[Value], symbols: &[Value]) -> Value {
    match expr {
        AffineExpr::Dim(position) => dims[*position],
        AffineExpr::Symbol(position) => symbols[*position],
        AffineExpr::Constant(value) => b.index(*value),
        AffineExpr::Binary(op, sides) => {
            let [x, y] = sides.each_ref().map(|side| evaluate(b, side, dims, symbols));
            match op {
                AffineOp::Add => b.add(x, y),
                AffineOp::Mul => b.mul(x, y),
                AffineOp::FloorDiv => divide::floor(b, [x, y]),
                AffineOp::CeilDiv => divide::ceil_signed(b, [x, y]),
                AffineOp::Mod => divide::modulo(b, [x, y]),
            }
        }
    }
}

/// The least or the greatest of `values`.
fn fold(cx: &mut Lowering, pick: Binary, values: &[Value]) -> Result<Value> {
    let picked = values.iter().copied().reduce(|x, y| cx.b.binary(pick, x, y));
    picked.ok_or_else(|| Error::invalid("this affine map needs a result"))
}

fn extreme(cx: &mut Lowering, op: &Operation, pick: Option<Binary>) -> Result<()> {
    let results = apply(cx, op.map("map")?, &cx.indices(op, "operands")?)?;
    op.require(pick.is_some() || results.len() == 1, "needs a map with one result")?;
    let value = fold(cx, pick.unwrap_or(Binary::MinS), &results)?;
    cx.give(op, value)
}

fn parse_delinearize(p: &mut Parser, draft: &mut Draft) -> Result<()> {
    p.format(draft, "$index into mixed($basis,static_basis) :")?;
    draft.result_types.extend(p.types()?);
    Ok(())
}

/// The stride of each of `count` indices. The basis may leave out the outermost size, which no stride depends on.
fn strides(cx: &mut Lowering, op: &Operation, count: usize) -> Result<Values> {
    let mut basis = match op.attr("static_basis") {
        Some(_) => cx.mixed(op, "basis", "static_basis")?,
        None => cx.indices(op, "basis")?,
    };
    if basis.len() + 1 == count {
        basis.insert(0, cx.b.index(1));
    }
    op.require(basis.len() == count, "needs a size for each index, or for each but the first")?;
    Ok(cx.row_major(&basis))
}

fn delinearize(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let strides = strides(cx, op, op.results.len())?;
    op.require(*cx.type_of(op, 0)?.element() == Type::index(), "needs an index")?;
    cx.elementwise_on(op, &op.operands[..1], &mut |b, linear| {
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
        op.require(*cx.type_of(op, index)?.element() == Type::index(), "needs indices")?;
    }
    cx.elementwise_on(op, indices, &mut |b, indices| {
        let terms: Values = indices.iter().zip(&strides).map(|(&index, &stride)| b.mul(index, stride)).collect();
        Ok(Values::from_elem(terms.into_iter().fold(b.index(0), |sum, term| b.add(sum, term)), 1))
    })
}

/// `%value, %memref[%i + 1]`, and then what `rest` describes.
fn parse_access(p: &mut Parser, draft: &mut Draft, rest: &'static str) -> Result<()> {
    let stores = draft.def.is_some_and(|def| def.group("value").is_some());
    p.format(draft, if stores { "$value , $memref" } else { "$memref" })?;
    let (map, operands, _) = p.affine_subscripts("[]")?;
    draft.set("map", Attr::Map(Arc::new(map)));
    draft.add("indices", operands);
    p.format(draft, rest)
}

/// Checks an access of `count` scalars along the last dimension, and gives its position.
fn position(cx: &mut Lowering, op: &Operation, memref: &MemRef, count: usize) -> Result<Value> {
    let indices = apply(cx, op.map("map")?, &cx.indices(op, "indices")?)?;
    let position = cx.checked_position(memref, &indices, None)?;
    if let (Some(&first), more @ 1..) = (indices.last(), (count / memref.scalars()?.1).saturating_sub(1)) {
        let last = cx.b.with_constant(Binary::Add, first, more as i64);
        cx.check_index(memref, indices.len() - 1, last, None);
    }
    Ok(position)
}

fn require_one_row(op: &Operation, ty: &Type, memref: &MemRef) -> Result<()> {
    let is_row = ty.shape().iter().rev().skip(1).all(|&size| size == 1) || *ty == memref.element;
    if is_row { Ok(()) } else { Err(op.unsupported("on a vector of several rows")) }
}

fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (memref, ty) = (cx.memref(op, "memref")?, op.result_type()?);
    require_one_row(op, ty, &memref)?;
    let count = cx.scalar_count(ty)?;
    let position = position(cx, op, &memref, count)?;
    let values = cx.load_at(&memref, position, count, None)?;
    cx.give(op, values)
}

fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (memref, values) = (cx.memref(op, "memref")?, cx.elements(op, "value")?);
    require_one_row(op, cx.type_of(op, "value")?, &memref)?;
    let position = position(cx, op, &memref, values.len())?;
    cx.once(|cx| cx.store_at(&memref, position, &values, None))
}
