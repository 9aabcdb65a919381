//! Moves, conversions, comparisons and selections.

use super::float::{clamped, flushed, rounding};
use super::instruction::Instruction;
use super::rounding::Rounding;
use crate::dialects::arith;
use crate::dialects::arith::saturate::{clamped_integer, saturated_integer};
use crate::dialects::hardware::ptx_type::PtxType;
use crate::dialects::hardware::{packed, with_constants};
use crate::dialects::prelude::*;
use crate::dialects::scalars::{BOOL, F32, I32};

/// Several results are the parts of the source, and several sources the parts of the result.
pub fn mov(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let ty = it.ty()?;
    let whole = it.read(&mut cx.b, 0, ty.value_type())?;
    let part = ty.register().bits() as usize / it.result_count.max(1);
    if part == 0 {
        return Err(it.malformed());
    }
    Ok(packed::reinterpret_bits(&mut cx.b, &[whole], ir::Type::Int(part as u8)))
}

pub fn convert(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let [to, from] = it.types()?;
    if it.has("rs") || it.has("pack") {
        return Err(it.unsupported());
    }
    let b = &mut cx.b;
    // Of two sources, the first goes to the upper half.
    let sources = match (to.lanes, from.lanes) {
        (2, 1) => vec![it.read(b, 1, from.scalar)?, it.read(b, 0, from.scalar)?],
        _ => it.read_lanes(b, 0, from)?,
    };
    let lanes = sources.into_iter().map(|x| convert_one(b, it, x, from, to)).collect::<Result<Vec<_>>>()?;
    Ok(vec![to.pack(b, &lanes)])
}

fn convert_one(b: &mut Builder, it: &Instruction, x: Value, from: PtxType, to: PtxType) -> Result<Value> {
    let mut x = if from.scalar == F32 { flushed(b, it, x) } else { x };
    if let Some(mode) = it.which(&["rni", "rzi", "rmi", "rpi"]).filter(|_| from.scalar.is_float()) {
        let function = match mode {
            "rni" => Unary::RoundEven,
            "rzi" => Unary::Trunc,
            "rmi" => Unary::Floor,
            _ => Unary::Ceil,
        };
        x = b.unary(function, x);
    }
    let ir::Type::Float(format) = to.scalar else {
        return Ok(match from.scalar.is_float() {
            true => saturated_integer(b, x, to.scalar, to.signed),
            false if it.has("sat") => clamped_integer(b, x, from.signed, to.scalar, to.signed),
            false => b.resize(x, to.scalar, from.signed),
        });
    };
    if it.has("satfinite") && from.scalar.is_float() {
        let largest = if it.has("tf32") { f32::from_bits(0x7F7F_E000).into() } else { format.to_f64(format.largest()) };
        x = b.widen(x, true);
        x = arith::float_math::limit_magnitude(b, x, largest);
    }
    if it.has("relu") && from.scalar.is_float() {
        x = clamped(b, it, x);
    }
    if it.has("tf32") {
        return Ok(round_to_tf32(b, it, x));
    }
    if format.infinity().is_none() && rounding(it) != Rounding::Nearest {
        return Err(it.unsupported());
    }
    let converted = rounding(it).convert(b, x, from.signed, to.scalar);
    let converted = if to.scalar == F32 { flushed(b, it, converted) } else { converted };
    Ok(if it.has("sat") { clamped(b, it, converted) } else { converted })
}

/// Keeps 10 bits of an `f32`'s fraction.
fn round_to_tf32(b: &mut Builder, it: &Instruction, x: Value) -> Value {
    let bits = b.bits(x, 0, I32);
    let increment = match it.which(&["rna", "rz"]) {
        Some("rna") => b.int(I32, 0x1000),
        Some(_) => b.int(I32, 0),
        None => with_constants(b, bits, &[(Binary::ShrU, 13), (Binary::And, 1), (Binary::Add, 0xFFF)]),
    };
    let raised = b.add(bits, increment);
    let rounded = b.with_constant(Binary::And, raised, !0x1FFF);
    let is_number = arith::compare_floats(b, "ord", x, x);
    let nan = b.int(I32, 0x7FFF_E000);
    b.select(is_number, rounded, nan)
}

/// Compares each lane of the first two sources.
fn compare_lanes(b: &mut Builder, it: &Instruction, ty: PtxType) -> Result<Vec<Value>> {
    let predicate = predicate(it.parts[1], ty).ok_or_else(|| it.unsupported())?;
    let compare = if ty.scalar.is_float() { arith::compare_floats } else { arith::compare_ints };
    let mut tests = Vec::new();
    for (x, y) in it.read_lanes(b, 0, ty)?.into_iter().zip(it.read_lanes(b, 1, ty)?) {
        let [x, y] = [x, y].map(|value| flushed(b, it, value));
        tests.push(compare(b, &predicate, x, y));
    }
    Ok(tests)
}

/// Combines each test with the third source, if the instruction names a boolean op.
fn combine_tests(b: &mut Builder, it: &Instruction, tests: Vec<Value>) -> Result<Vec<Value>> {
    let op = match it.which(&["and", "or", "xor"]) {
        None => return Ok(tests),
        Some("and") => Binary::And,
        Some("or") => Binary::Or,
        Some(_) => Binary::Xor,
    };
    let other = it.read(b, 2, BOOL)?;
    Ok(tests.into_iter().map(|test| b.binary(op, test, other)).collect())
}

/// `setp`, whose second result is for the opposite test or the upper lane.
pub fn set_predicate(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let b = &mut cx.b;
    let mut tests = compare_lanes(b, it, it.ty()?)?;
    if let [only] = tests[..] {
        tests.push(b.not(only));
    }
    combine_tests(b, it, tests)
}

/// `set`, for which true is 1 as a float, and all ones as an integer.
pub fn set(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let b = &mut cx.b;
    let [to, from] = it.types()?;
    let tests = compare_lanes(b, it, from)?;
    let tests = combine_tests(b, it, tests)?;
    let lane_bits = to.scalar.bits() as usize / from.lanes;
    let lane_type = if to.scalar.is_float() { to.scalar } else { ir::Type::Int(lane_bits as u8) };
    let if_true = b.number(lane_type, if lane_type.is_float() { 1.0 } else { -1.0 });
    let if_false = b.number(lane_type, 0.0);
    let lanes: Vec<Value> = tests.into_iter().map(|test| b.select(test, if_true, if_false)).collect();
    Ok(vec![b.concat(&lanes, to.register())])
}

/// What `arith` calls one of PTX's comparisons.
fn predicate(name: &str, ty: PtxType) -> Option<String> {
    const RELATIONS: [&str; 6] = ["eq", "ne", "lt", "le", "gt", "ge"];
    Some(match name {
        "num" if ty.scalar.is_float() => "ord".into(),
        "nan" if ty.scalar.is_float() => "uno".into(),
        _ if ty.scalar.is_float() => match name.strip_suffix('u') {
            Some(relation) if RELATIONS.contains(&relation) => format!("u{relation}"),
            _ => RELATIONS.contains(&name).then(|| format!("o{name}"))?,
        },
        "eq" | "ne" => name.into(),
        "lo" => "ult".into(),
        "ls" => "ule".into(),
        "hi" => "ugt".into(),
        "hs" => "uge".into(),
        _ => RELATIONS.contains(&name).then(|| format!("{}{name}", if ty.signed { 's' } else { 'u' }))?,
    })
}

/// `selp`, which tests a predicate.
pub fn select_by_predicate(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let b = &mut cx.b;
    let [x, y] = it.read_all(b, it.ty()?.scalar)?;
    let condition = it.read(b, 2, BOOL)?;
    Ok(vec![b.select(condition, x, y)])
}

/// `slct`, which tests whether a number is not negative.
pub fn select_by_sign(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let b = &mut cx.b;
    let [ty, tested] = it.types()?;
    let [x, y] = it.read_all(b, ty.scalar)?;
    let number = it.read(b, 2, tested.scalar)?;
    let number = flushed(b, it, number);
    let zero = b.constant(tested.scalar, 0);
    let condition = b.compare(if tested.scalar.is_float() { Compare::FLe } else { Compare::LeS }, zero, number);
    Ok(vec![b.select(condition, x, y)])
}
