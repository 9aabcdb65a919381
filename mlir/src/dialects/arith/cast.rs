//! Conversions between types of numbers.

use super::common_element;
use super::flags::Flags;
use crate::dialects::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Int,
    Float,
}

const E8M0: ir::Type = ir::Type::Float(ir::Float::F8E8M0FNU);

/// In the order of the enumeration's values.
const ROUNDINGS: &[&str] = &["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"];

fn rounding(op: &Operation) -> Result<&'static str> {
    match op.attr("roundingmode") {
        Some(_) => op.enum_case("roundingmode", ROUNDINGS),
        None => Ok(ROUNDINGS.iter().find(|mode| op.flag(mode)).unwrap_or(&ROUNDINGS[0])),
    }
}

pub fn require_nearest(op: &Operation) -> Result<()> {
    match rounding(op)? {
        "to_nearest_even" => Ok(()),
        mode => Err(op.unsupported(format!("with the rounding mode `{mode}`"))),
    }
}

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

pub fn round(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let [from, to] = element_types(cx, op, [Class::Float; 2])?;
    let mode = rounding(op)?;
    if from.bits() <= to.bits() || !matches!(to, ir::Type::Float(format) if format.infinity().is_some()) {
        require_nearest(op)?;
    }
    if to == E8M0 && op.attr("roundingmode").is_none() && !op.flag(mode) {
        return lower_elementwise(cx, op, |b, [x]| exponent(b, x));
    }
    lower_elementwise(cx, op, |b, [x]| narrow(b, x, to, mode))
}

/// The exponent field of `x` as an `f32`. This is how MLIR expands a conversion to E8M0: it does not round.
fn exponent(b: &mut Builder, x: Value) -> Value {
    if b.type_of(x) == E8M0 {
        return x;
    }
    let wide = b.resize(x, ir::Type::F32, true);
    b.bits(wide, f32::MANTISSA_DIGITS - 1, E8M0)
}

/// Converts between floats that have infinities, with the rounding mode `mode`.
pub fn round_as(cx: &mut Lowering, op: &Operation, mode: &str) -> Result<()> {
    let [_, to] = element_types(cx, op, [Class::Float; 2])?;
    if !matches!(to, ir::Type::Float(format) if format.infinity().is_some()) && mode != ROUNDINGS[0] {
        return Err(op.unsupported(format!("with the rounding mode `{mode}`")));
    }
    lower_elementwise(cx, op, |b, [x]| narrow(b, x, to, mode))
}

/// Rounds `x` to a narrower format that has infinities. A directed mode corrects the nearest value by one ULP.
fn narrow(b: &mut Builder, x: Value, to: ir::Type, mode: &str) -> Value {
    let nearest = b.resize(x, to, true);
    if mode == "to_nearest_even" {
        return nearest;
    }
    let from = b.type_of(x);
    let magnitude = b.unary(Unary::Abs, x);
    let magnitude_of = |b: &mut Builder, narrow| {
        let wide = b.resize(narrow, from, true);
        b.unary(Unary::Abs, wide)
    };
    let neighbour = |b: &mut Builder, step| {
        let bits = b.bits(nearest, 0, ir::Type::Int(to.bits() as u8));
        let bits = b.with_constant(Binary::Add, bits, step);
        b.bits(bits, 0, to)
    };
    let rounded = magnitude_of(b, nearest);
    let smaller = neighbour(b, -1);
    let larger = neighbour(b, 1);
    let grew = b.compare(Compare::FLt, magnitude, rounded);
    let shrank = b.compare(Compare::FLt, rounded, magnitude);
    let toward_zero = b.select(grew, smaller, nearest);
    let away = b.select(shrank, larger, nearest);
    let zero = b.number(from, 0.0);
    let negative = b.compare(Compare::FLt, x, zero);
    match mode {
        "toward_zero" => toward_zero,
        "downward" => b.select(negative, away, toward_zero),
        "upward" => b.select(negative, toward_zero, away),
        _ => {
            let next = magnitude_of(b, larger);
            let below = b.binary(Binary::FSub, magnitude, rounded);
            let above = b.binary(Binary::FSub, next, magnitude);
            let is_tie = b.compare(Compare::FEq, below, above);
            b.select(is_tie, away, nearest)
        }
    }
}

/// Lowers an op of a float and a scale, of which only the exponent counts.
fn scaled(cx: &mut Lowering, op: &Operation, apply: fn(&mut Builder, Value, Value, ir::Type) -> Value) -> Result<()> {
    let to = op.result_type()?.scalar()?;
    let types = [cx.operands(op).type_of(0)?.scalar()?, cx.operands(op).type_of(1)?.scalar()?, to];
    op.require(types.iter().all(|ty| ty.is_float()), "needs floats")?;
    require_nearest(op)?;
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
