//! The intrinsics on integers.

use super::operands::{lower_to_pair, on_integer, operand_type};
use crate::dialects::arith::saturate::saturated;
use crate::dialects::math;
use crate::dialects::prelude::*;

pub fn absolute(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let least = 1 << (operand_type(cx, op, 1, false)?.bits() - 1);
    on_integer_except(cx, op, "is_int_min_poison", least, |b, x| math::absolute(b, [x]))
}

pub fn count_zeros(cx: &mut Lowering, op: &Operation, count: Unary) -> Result<()> {
    on_integer_except(cx, op, "is_zero_poison", 0, |b, x| b.unary(count, x))
}

/// [`on_integer`], where the input `excluded` gives poison if the op has `flag`. A call has that as its second operand.
fn on_integer_except(
    cx: &mut Lowering,
    op: &Operation,
    flag: &str,
    excluded: i64,
    f: impl Fn(&mut Builder, Value) -> Value,
) -> Result<()> {
    let is_set = if op.operands.len() > 1 { cx.operands(op).condition(1)? } else { cx.b.bool(op.flag(flag)) };
    on_integer(cx, op, |b, x| {
        let result = f(b, x);
        let is_excluded = b.equals(x, excluded);
        let is_poison = b.and(is_excluded, is_set);
        b.taint(result, is_poison, ir::Cause::ExcludedOperand)
    })
}

pub fn swap_bytes(b: &mut Builder, x: Value) -> Value {
    let ty = b.type_of(x);
    let bytes: Values = (0..ty.bits().div_ceil(8)).rev().map(|byte| b.bits(x, byte * 8, ir::Type::I8)).collect();
    b.concat(&bytes, ty)
}

/// Shifts the concatenation of two integers, and keeps its high or its low half.
pub fn funnel_shift(cx: &mut Lowering, op: &Operation, left: bool) -> Result<()> {
    let ty = operand_type(cx, op, 3, false)?;
    lower_elementwise(cx, op, |b, [high, low, amount]| {
        let width = b.constant(ty, ty.bits().into());
        let amount = b.binary(Binary::RemU, amount, width);
        let rest = b.sub(width, amount);
        let is_unshifted = b.equals(amount, 0);
        let upper_part = b.binary(Binary::Shl, high, if left { amount } else { rest });
        let lower_part = b.binary(Binary::ShrU, low, if left { rest } else { amount });
        let joined = b.or(upper_part, lower_part);
        b.select(is_unshifted, if left { high } else { low }, joined)
    })
}

pub fn three_way(cx: &mut Lowering, op: &Operation, less: Compare) -> Result<()> {
    operand_type(cx, op, 2, false)?;
    let ty = op.result_type()?.scalar()?;
    op.require(!ty.is_float(), "gives an integer")?;
    lower_elementwise(cx, op, |b, [x, y]| {
        let [above, below] = [b.compare(less, y, x), b.compare(less, x, y)].map(|holds| b.bits(holds, 0, ty));
        b.sub(above, below)
    })
}

pub fn with_overflow(cx: &mut Lowering, op: &Operation, binary: Binary, signed: bool) -> Result<()> {
    lower_to_pair(cx, op, false, |b, [x, y]| [b.binary(binary, x, y), b.overflows(binary, signed, x, y)])
}

pub fn saturating(cx: &mut Lowering, op: &Operation, binary: Binary, signed: bool) -> Result<()> {
    operand_type(cx, op, 2, false)?;
    lower_elementwise(cx, op, |b, [x, y]| saturated(b, binary, signed, x, y))
}
