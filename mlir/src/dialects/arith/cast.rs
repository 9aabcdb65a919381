//! Conversions between types of numbers.

use super::common_element;
use super::flags::Flags;
use super::rounding::{RoundingMode, require_default_rounding};
use crate::dialects::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Int,
    Float,
}

const E8M0: ir::Type = ir::Type::Float(ir::Float::F8E8M0FNU);

/// The types of the elements that a cast goes from and to, which must be of these classes.
fn element_types(cx: &Lowering, op: &Operation, [from, to]: [Class; 2]) -> Result<[ir::Type; 2]> {
    let result = op.result_type()?.scalar()?;
    op.require(result.is_float() == (to == Class::Float), "cannot give this type")?;
    Ok([common_element(cx, op, from == Class::Float)?, result])
}

/// `signed` says how to read the integers.
pub fn convert(cx: &mut Lowering, op: &Operation, classes: [Class; 2], signed: bool) -> Result<()> {
    let [_, to] = element_types(cx, op, classes)?;
    let flags = Flags::of(op);
    lower_integer_elementwise(cx, op, |b, [x]| flags.convert(b, x, to, signed))
}

pub fn bitcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let to = op.result_type()?;
    op.require(cx.operands(op).type_of(0)?.scalar()?.bits() == to.scalar()?.bits(), "needs types of one width")?;
    if to.is_memref() {
        let source = cx.operands(op).memref(0)?;
        return cx.set_result(op, MemRef { element: to.element().clone(), ..MemRef::clone(&source) });
    }
    let to = to.scalar()?;
    lower_elementwise(cx, op, |b, [x]| b.bits(x, 0, to))
}

/// `arith.truncf` and `arith.convertf`.
pub fn round(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let [from, to] = element_types(cx, op, [Class::Float; 2])?;
    let mode = RoundingMode::stated(op)?;
    if from.bits() <= to.bits() {
        require_default_rounding(op)?;
    }
    if to == E8M0 && mode.is_none() {
        return lower_elementwise(cx, op, |b, [x]| exponent(b, x));
    }
    round_as(cx, op, mode.unwrap_or(RoundingMode::NearestEven))
}

/// The exponent field of `x` as an `f32`. This is how MLIR expands a conversion to E8M0: it does not round.
fn exponent(b: &mut Builder, x: Value) -> Value {
    if b.type_of(x) == E8M0 {
        return x;
    }
    let wide = b.resize(x, ir::Type::F32, true);
    b.bits(wide, f32::MANTISSA_DIGITS - 1, E8M0)
}

/// Converts between floats with this rounding mode. A format with no infinities takes only the default one.
pub fn round_as(cx: &mut Lowering, op: &Operation, mode: RoundingMode) -> Result<()> {
    let [_, to] = element_types(cx, op, [Class::Float; 2])?;
    if !matches!(to, ir::Type::Float(format) if format.infinity().is_some()) {
        mode.require_nearest_even(op)?;
    }
    lower_elementwise(cx, op, |b, [x]| mode.narrow(b, x, to))
}

/// Lowers an op of a float and a scale, of which only the exponent counts.
fn scaled(cx: &mut Lowering, op: &Operation, apply: fn(&mut Builder, Value, Value, ir::Type) -> Value) -> Result<()> {
    let to = op.result_type()?.scalar()?;
    let types = [cx.operands(op).type_of(0)?.scalar()?, cx.operands(op).type_of(1)?.scalar()?, to];
    op.require(types.iter().all(|ty| ty.is_float()), "needs floats")?;
    require_default_rounding(op)?;
    lower_elementwise(cx, op, |b, [x, scale]| {
        let scale = exponent(b, scale);
        apply(b, x, scale, to)
    })
}

pub fn scale_up(cx: &mut Lowering, op: &Operation) -> Result<()> {
    scaled(cx, op, |b, x, scale, to| {
        let [x, scale] = [x, scale].map(|value| b.resize(value, to, true));
        b.binary(Binary::FMul, x, scale)
    })
}

pub fn scale_down(cx: &mut Lowering, op: &Operation) -> Result<()> {
    scaled(cx, op, |b, x, scale, to| {
        let scale = b.resize(scale, b.type_of(x), true);
        let quotient = b.binary(Binary::FDiv, x, scale);
        b.resize(quotient, to, true)
    })
}
