//! Conversions of packed floats, and the arithmetic that has no op in LLVM.

use crate::dialects::arith::RoundingMode;
use crate::dialects::hardware::{self, amd_type, check_target, dot, full_name, immediate, mnemonic, packed};
use crate::dialects::prelude::*;
use ir::{Chips, Generation, Type};

pub const SCALED: &str = "$args { [ $select ] , $args }? { -> $old [ $select ] }? : type(result)";

/// What each version calls the number of the byte, or of the pair, that a conversion reads or writes.
const SELECTORS: [&str; 7] = ["select", "byteSel", "wordSel", "srcSelIndex", "srcLoHiSel", "dstSelIndex", "dstLoHiSel"];

/// Lowers a `cvt` whose name ends in its result's type and then its source's.
pub fn convert(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = mnemonic(op);
    let [.., to, from] = name.split('.').collect::<Vec<_>>()[..] else { return Err(unknown_op(full_name(op))) };
    let to = amd_type(cx, op, to)?;
    let from = amd_type(cx, op, from)?;
    let is_scaled = name.contains("scalef32");
    let converts_all = name.contains("pk32");
    let mut operands = &op.operands[..];
    let index = match SELECTORS.into_iter().find(|&name| op.attr(name).is_some()) {
        Some(name) => op.int(name)?,
        None if converts_all => 0,
        None => {
            operands = &operands[..operands.len().saturating_sub(1)];
            immediate(cx, op, operands.len(), "select")?
        }
    };
    let mut scale = None;
    if is_scaled && let Some((&last, rest)) = operands.split_last() {
        check_target(cx, op, Chips::only(Generation::Cdna4));
        scale = Some(cx.operands(op).typed(last, Type::F32)?);
        operands = rest;
    }
    if to.bits() > from.bits() {
        let small = packed::unpack(cx, op, 0, from)?;
        return packed::extend(cx, op, &small, index, scale);
    }
    let (small, sources) = match operands {
        _ if converts_all => (vec![cx.b.constant(to, 0); 32], operands),
        [old, sources @ ..] if is_scaled => (packed::unpack(cx, op, *old, to)?, sources),
        [sources @ .., old] => (packed::unpack(cx, op, *old, to)?, sources),
        [] => return Err(op.invalid("has too few operands")),
    };
    packed::truncate(cx, op, &Val::flatten(&cx.values.get_all(sources)?), small, index, scale)
}

/// A dot product, whose name says how many numbers a register holds and how to read them.
pub fn dot(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let parts: Vec<_> = mnemonic(op).split('.').collect();
    let (kind, count) = parts[0].split_once("dot").ok_or_else(|| unknown_op(full_name(op)))?;
    if op.operands.len() != 3 || cx.operands(op).type_of(2)?.scalar()? == Type::I16 {
        return Err(op.unsupported("in the form of its intrinsic"));
    }
    let names = match (kind, count, &parts[1..]) {
        ("f", _, rest) => [rest.last().copied().unwrap_or("f16"); 2],
        (_, _, &[_, a, b]) => [a, b],
        (_, "2", _) => ["i16"; 2],
        (_, "4", _) => ["i8"; 2],
        _ => ["i4"; 2],
    };
    let mut operand = |position: usize| packed::unpack(cx, op, position, amd_type(cx, op, names[position])?);
    let signed = if kind == "su" { [op.flag("signA"), op.flag("signB")] } else { [kind != "u"; 2] };
    let operands = [operand(0)?, operand(1)?];
    if kind == "su" {
        check_target(cx, op, dot::MIXED_SIGNS);
    }
    dot::lower(cx, op, operands, signed)
}

/// `cvt.pkrtz`: two `f32`, each rounded toward zero to an `f16`.
pub fn truncate_to_halves(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, Chips::AMD);
    let wide = [cx.operands(op).typed(0, Type::F32)?, cx.operands(op).typed(1, Type::F32)?];
    let halves = wide.map(|exact| RoundingMode::TowardZero.narrow(&mut cx.b, exact, Type::F16));
    packed::set_packed_result(cx, op, &halves)
}

pub fn median(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, Chips::AMD);
    lower_elementwise(cx, op, median_of)
}

/// The middle one of three floats, or the least if one is a NaN.
fn median_of(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let low = b.binary(Binary::MinNum, x, y);
    let high = b.binary(Binary::Maximum, x, y);
    let capped = b.binary(Binary::Minimum, high, z);
    let middle = b.binary(Binary::Maximum, low, capped);
    let least = b.binary(Binary::MinNum, low, z);
    let is_number = b.compare(Compare::FEq, middle, middle);
    b.select(is_number, middle, least)
}

pub fn unary(cx: &mut Lowering, op: &Operation, function: Unary) -> Result<()> {
    check_transcendental(cx, op, function == Unary::Tanh)?;
    lower_elementwise(cx, op, |b, [x]| b.unary(function, x))
}

pub fn reciprocal(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_transcendental(cx, op, false)?;
    lower_elementwise(cx, op, |b, [x]| hardware::reciprocal(b, x, false))
}

/// Only gfx1250 has `tanh`, and any of these functions in `bf16`.
fn check_transcendental(cx: &mut Lowering, op: &Operation, is_tanh: bool) -> Result<()> {
    let is_new = is_tanh || op.result_type()?.scalar()? == Type::BF16;
    check_target(cx, op, if is_new { Chips::only(Generation::Gfx125) } else { Chips::AMD });
    Ok(())
}
