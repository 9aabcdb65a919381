//! Makes tensors, takes parts of them, and converts them.

use super::elementwise::{Operand, cast};
use super::{builtin, outside_subset, signless};
use crate::dialects::prelude::*;
use ir::{FindingKind, Message};

/// The type that the operand at `position` names by PyTorch's number, unless it is `None`.
fn dtype(cx: &Lowering, op: &Operation, position: usize) -> Result<Option<ir::Type>> {
    use ir::Type;
    if matches!(cx.operands(op).get(position)?, Val::Token) {
        return Ok(None);
    }
    Ok(Some(match cx.b.as_int(cx.operands(op).index(position)?) {
        Some(1) => Type::I8,
        Some(2) => Type::I16,
        Some(3) => Type::I32,
        Some(4) => Type::I64,
        Some(5) => Type::F16,
        Some(6) => Type::F32,
        Some(7) => Type::F64,
        Some(11) => Type::BOOL,
        Some(15) => Type::BF16,
        _ => return Err(outside_subset(op, "with this dtype")),
    }))
}

/// The type that a tensor of Python's `number` has.
fn default_type(cx: &Lowering, number: Value) -> ir::Type {
    let ty = cx.b.type_of(number);
    if ty.is_float() { ir::Type::F32 } else { ty }
}

pub fn literal(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = op.required_attr("value", Some)?;
    let ty = value.ty().filter(|ty| ty.is_tensor()).ok_or_else(|| op.invalid("needs a constant tensor"))?;
    let element = signless(ty.element()).ok_or_else(|| outside_subset(op, "with this dtype"))?;
    let tensor = constant::value(cx, value, &ty.with_element(element))?;
    cx.set_result(op, tensor)
}

/// A tensor that holds `number`, or else the second operand. The first is its sizes, or a tensor whose sizes and dtype it takes.
pub fn filled(cx: &mut Lowering, op: &Operation, number: Option<f64>) -> Result<()> {
    let value = match number {
        Some(number) => cx.b.number(ir::Type::F64, number),
        None => cx.operands(op).scalar(1)?,
    };
    let (sizes, usual) = match cx.operands(op).get(0)? {
        Val::Tensor(like) => (like.sizes.to_vec(), like.element.scalar()?),
        list => (list.ir_values(), default_type(cx, value)),
    };
    let ty = dtype(cx, op, if number.is_some() { 1 } else { 2 })?.unwrap_or(usual);
    let value = cast(&mut cx.b, value, ty);
    cx.set_result(op, Tensor::splat(&ty.into(), &sizes, &[value]))
}

/// `arange`, of which `given` operands are its start, its end and its step.
pub fn range(cx: &mut Lowering, op: &Operation, given: usize) -> Result<()> {
    let mut bounds = [0, 0, 1].map(|usual| cx.b.index(usual));
    for position in 0..given {
        bounds[if given == 1 { 1 } else { position }] = cx.operands(op).scalar(position)?;
    }
    let float = bounds.iter().find(|&&bound| cx.b.type_of(bound).is_float());
    let ty = dtype(cx, op, given)?.unwrap_or(default_type(cx, *float.unwrap_or(&bounds[0])));
    let [start, end, step] = bounds.map(|bound| cast(&mut cx.b, bound, ir::Type::F64));
    let length = cx.b.binary(Binary::FSub, end, start);
    let steps = cx.b.binary(Binary::FDiv, length, step);
    let count = cx.b.unary(Unary::Ceil, steps);
    let count = cx.b.resize(count, ir::Type::I64, false);
    let tensor = Tensor::generate(cx, &ty.into(), &[count], |cx, index| {
        let index = cast(&mut cx.b, index[0], ir::Type::F64);
        let distance = cx.b.binary(Binary::FMul, index, step);
        let value = cx.b.binary(Binary::FAdd, start, distance);
        Ok(Values::from_elem(cast(&mut cx.b, value, ty), 1))
    })?;
    cx.set_result(op, tensor)
}

pub fn from_number(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let number = cx.operands(op).scalar(0)?;
    let ty = builtin(op.result_type()?).map_or(Ok(cx.b.type_of(number)), |ty| ty.scalar())?;
    let number = cast(&mut cx.b, number, ty);
    cx.set_result(op, Tensor::splat(&ty.into(), &[], &[number]))
}

/// The tensor and its dimension that the first two operands name. A negative one counts from the end.
fn dimension(cx: &Lowering, op: &Operation) -> Result<(Tensor, usize)> {
    let tensor = cx.operands(op).tensor(0)?;
    let dim = cx.b.as_int(cx.operands(op).index(1)?);
    let dim = dim.ok_or_else(|| outside_subset(op, "with a dimension that is not a constant"))?;
    let rank = tensor.rank() as i64;
    op.require((-rank..rank).contains(&dim), "names a dimension that its tensor lacks")?;
    Ok((tensor, dim.rem_euclid(rank) as usize))
}

pub fn size(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (tensor, dim) = dimension(cx, op)?;
    cx.set_result(op, tensor.sizes[dim])
}

pub fn select(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (tensor, dim) = dimension(cx, op)?;
    let given = cx.operands(op).index(2)?;
    let zero = cx.b.index(0);
    let mut sizes = tensor.sizes.clone();
    let size = sizes.remove(dim);
    let is_negative = cx.b.compare(Compare::LtS, given, zero);
    let from_end = cx.b.add(given, size);
    let index = cx.b.select(is_negative, from_end, given);
    let outside = cx.b.compare(Compare::LeU, size, index);
    cx.b.check(outside, FindingKind::OutOfBounds, || {
        Message::new("index %d is out of bounds for size %d", &[given, size])
    });
    cx.set_result(op, tensor.remapped(&sizes, move |_, rest| [&rest[..dim], &[index], &rest[dim..]].concat().into()))
}

pub fn convert(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let tensor = cx.operands(op).tensor(0)?;
    let ty = dtype(cx, op, 1)?.ok_or_else(|| op.invalid("needs a dtype"))?;
    let converted = Tensor::lazy(&ty.into(), &tensor.sizes.clone(), vec![tensor], move |cx, sources, index| {
        Ok(sources[0].get(cx, index)?.iter().map(|&value| cast(&mut cx.b, value, ty)).collect())
    });
    cx.set_result(op, converted)
}

/// A number, or the one element of a tensor, as the result's kind of number.
pub fn item(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let Operand { tensor, .. } = Operand::of(cx, op, 0)?;
    let count = indexing::product(&mut cx.b, &tensor.sizes);
    let one = cx.b.index(1);
    let first = vec![cx.b.index(0); tensor.rank()];
    arrays::check_sizes(cx, op, &[count], &[one])?;
    let value = tensor.get(cx, &first)?[0];
    let widest = if cx.b.type_of(value).is_float() { ir::Type::F64 } else { ir::Type::I64 };
    let value = cast(&mut cx.b, value, builtin(op.result_type()?).map_or(Ok(widest), |ty| ty.scalar())?);
    cx.set_result(op, value)
}
