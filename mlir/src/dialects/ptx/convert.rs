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

/// `setp`, whose second result is for the opposite test or the upper lane, and `set`.
pub fn compare(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let (to, ty) = if it.name() == "set" { it.types().map(|[to, ty]| (Some(to), ty))? } else { (None, it.ty()?) };
    let predicate = predicate(it.parts[1], ty).ok_or_else(|| it.unsupported())?;
    let b = &mut cx.b;
    let mut tests = Vec::new();
    for (x, y) in it.read_lanes(b, 0, ty)?.into_iter().zip(it.read_lanes(b, 1, ty)?) {
        let [x, y] = [x, y].map(|value| flushed(b, it, value));
        let compare = if ty.scalar.is_float() { arith::compare_floats } else { arith::compare_ints };
        tests.push(compare(b, &predicate, x, y));
    }
    if to.is_none() && ty.lanes == 1 {
        tests.push(b.not(tests[0]));
    }
    if let Some(&(_, op)) =
        [("and", Binary::And), ("or", Binary::Or), ("xor", Binary::Xor)].iter().find(|(name, _)| it.has(name))
    {
        let other = it.read(b, 2, BOOL)?;
        tests = tests.into_iter().map(|test| b.binary(op, test, other)).collect();
    }
    let Some(to) = to else { return Ok(tests) };
    let lane_type =
        if to.scalar.is_float() { to.scalar } else { ir::Type::Int((to.scalar.bits() as usize / ty.lanes) as u8) };
    let [yes, no] = [if lane_type.is_float() { 1.0 } else { -1.0 }, 0.0].map(|number| b.number(lane_type, number));
    let lanes: Vec<Value> = tests.into_iter().map(|test| b.select(test, yes, no)).collect();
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

/// `selp` tests a predicate, and `slct` whether a number is not negative.
pub fn select(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let b = &mut cx.b;
    let (ty, condition) = if it.name() == "selp" {
        (it.ty()?, it.read(b, 2, BOOL)?)
    } else {
        let [ty, tested] = it.types()?;
        let number = it.read(b, 2, tested.scalar)?;
        let number = flushed(b, it, number);
        let zero = b.constant(tested.scalar, 0);
        (ty, b.compare(if tested.scalar.is_float() { Compare::FLe } else { Compare::LeS }, zero, number))
    };
    let [x, y] = it.read_all(b, ty.scalar)?;
    Ok(vec![b.select(condition, x, y)])
}
