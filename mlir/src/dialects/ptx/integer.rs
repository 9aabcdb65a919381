//! Instructions on integers and bits.

use super::instruction::Instruction;
use crate::dialects::arith::saturate::saturated;
use crate::dialects::hardware::ptx_type::PtxType;
use crate::dialects::hardware::{bit_ops, packed, with_constants};
use crate::dialects::math;
use crate::dialects::prelude::*;
use crate::dialects::scalars::{BOOL, I32, I64};
use Binary::*;

fn integer_type(it: &Instruction) -> Result<PtxType> {
    it.ty().ok().filter(|ty| !ty.scalar.is_float()).ok_or_else(|| it.unsupported())
}

pub fn arithmetic(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let ty = integer_type(it)?;
    let b = &mut cx.b;
    let pick = |signed, unsigned| if ty.signed { signed } else { unsigned };
    match it.name() {
        "add" | "sub" if ty.lanes > 1 => {
            it.map_lanes(b, ty, |b, [x, y]| b.binary(if it.name() == "add" { Add } else { Sub }, x, y))
        }
        "add" | "addc" | "sub" | "subc" => {
            let [x, y] = it.read_all(b, ty.scalar)?;
            sum(b, it, if it.name().starts_with("add") { Add } else { Sub }, x, y)
        }
        "mul" | "mul24" => Ok(vec![product(b, it, ty)?]),
        "mad" | "madc" | "mad24" => {
            let product = product(b, it, ty)?;
            let addend = it.read(b, 2, b.type_of(product))?;
            sum(b, it, Add, product, addend)
        }
        "div" => it.map_lanes(b, ty, |b, [x, y]| b.binary(pick(DivS, DivU), x, y)),
        "rem" => it.map_lanes(b, ty, |b, [x, y]| b.binary(pick(RemS, RemU), x, y)),
        "min" | "max" => it.map_lanes(b, ty, |b, [x, y]| {
            let chosen = b.binary(if it.name() == "min" { pick(MinS, MinU) } else { pick(MaxS, MaxU) }, x, y);
            if it.has("relu") { b.with_constant(MaxS, chosen, 0) } else { chosen }
        }),
        "abs" => it.map_lanes(b, ty, math::absolute),
        "neg" => it.map_lanes(b, ty, |b, [x]| b.with_constant(Mul, x, -1)),
        // `sad`.
        _ => it.map_lanes(b, ty, |b, [x, y, z]| {
            let distance = bit_ops::distance(b, x, y, ty.signed);
            b.add(distance, z)
        }),
    }
}

/// A sum or a difference, and its carry. One whose name ends in `c` also takes the carry flag.
fn sum(b: &mut Builder, it: &Instruction, op: Binary, x: Value, y: Value) -> Result<Vec<Value>> {
    if it.has("sat") {
        return Ok(vec![saturated(b, op, true, x, y)]);
    }
    let unset = || it.op.unsupported("with a carry that comes from other control flow");
    let carry = if it.name().ends_with('c') { it.carry.ok_or_else(unset)? } else { b.bool(false) };
    let carry = b.bits(carry, 0, b.type_of(x));
    let partial = b.binary(op, x, y);
    let first = b.overflows(op, false, x, y);
    let second = b.overflows(op, false, partial, carry);
    Ok(vec![b.binary(op, partial, carry), b.or(first, second)])
}

fn product(b: &mut Builder, it: &Instruction, ty: PtxType) -> Result<Value> {
    let [x, y] = it.read_all(b, ty.scalar)?;
    if it.name().ends_with("24") {
        let product = bit_ops::product_24(b, x, y, ty.signed);
        return Ok(b.bits(product, if it.has("hi") { 16 } else { 0 }, I32));
    }
    match it.which(&["lo", "hi", "wide"]) {
        Some("lo") => Ok(b.mul(x, y)),
        Some("hi") => Ok(b.binary(if ty.signed { MulHighS } else { MulHighU }, x, y)),
        Some(_) if ty.scalar.bits() <= 32 => {
            let [x, y] = [x, y].map(|factor| b.resize(factor, ir::Type::Int(2 * ty.scalar.bits() as u8), ty.signed));
            Ok(b.mul(x, y))
        }
        _ => Err(it.unsupported()),
    }
}

pub fn bitwise(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let ty = integer_type(it)?;
    let b = &mut cx.b;
    let x = it.read(b, 0, ty.scalar)?;
    let binary = |b: &mut Builder, op| it.read(b, 1, ty.scalar).map(|y| b.binary(op, x, y));
    let result = match it.name() {
        "and" => binary(b, And)?,
        "or" => binary(b, Or)?,
        "xor" => binary(b, Xor)?,
        "not" => b.not(x),
        "cnot" => b.equals(x, 0),
        "shl" | "shr" => {
            let amount = it.read(b, 1, I32)?;
            let right_shift = if ty.signed { ShrS } else { ShrU };
            clamped_shift(b, if it.name() == "shl" { Shl } else { right_shift }, x, amount)
        }
        "popc" => b.unary(Unary::CountOnes, x),
        "clz" => b.unary(Unary::LeadingZeros, x),
        "brev" => b.unary(Unary::ReverseBits, x),
        // `bfind`.
        _ => {
            let from_top = bit_ops::first_significant_bit(b, x, ty.signed);
            let top = b.int(I32, (ty.scalar.bits() - 1).into());
            let from_bottom = b.sub(top, from_top);
            let is_missing = b.equals(from_top, -1);
            if it.has("shiftamt") { from_top } else { b.select(is_missing, from_top, from_bottom) }
        }
    };
    Ok(vec![result])
}

/// A shift by an unsigned `i32`, which may be the width or more.
fn clamped_shift(b: &mut Builder, op: Binary, x: Value, amount: Value) -> Value {
    let ty = b.type_of(x);
    let kept = b.with_constant(MinU, amount, (ty.bits() - 1).into());
    let is_within = b.compare(Compare::Eq, kept, amount);
    let kept = b.bits(kept, 0, ty);
    let shifted = b.binary(op, x, kept);
    let zero = b.int(ty, 0);
    if op == ShrS { shifted } else { b.select(is_within, shifted, zero) }
}

/// `length` ones from bit `position` up, as far as they fit `ty`.
fn ones(b: &mut Builder, ty: ir::Type, position: Value, length: Value) -> Value {
    let all = b.int(ty, -1);
    let above = clamped_shift(b, Shl, all, length);
    let low = b.not(above);
    clamped_shift(b, Shl, low, position)
}

pub fn bit_field(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let PtxType { scalar: ty, signed, .. } = integer_type(it)?;
    let b = &mut cx.b;
    let count = |b: &mut Builder, position| {
        let amount = it.read(b, position, I32)?;
        Result::Ok(match it.which(&["wrap", "clamp"]) {
            Some("wrap") => b.with_constant(And, amount, 31),
            Some(_) => b.with_constant(MinU, amount, 32),
            None => b.with_constant(And, amount, 0xFF),
        })
    };
    let result = match it.name() {
        "bfe" | "szext" => {
            let x = it.read(b, 0, ty)?;
            let zero = b.int(I32, 0);
            let has_position = it.name() == "bfe";
            let position = if has_position { count(b, 1)? } else { zero };
            let length = count(b, if has_position { 2 } else { 1 })?;
            let shifted = clamped_shift(b, if signed { ShrS } else { ShrU }, x, position);
            let mask = ones(b, ty, zero, length);
            bit_ops::extended_field(b, shifted, mask, signed)
        }
        "bfi" => {
            let [field, base] = it.read_all(b, ty)?;
            let position = count(b, 2)?;
            let length = count(b, 3)?;
            let mask = ones(b, ty, position, length);
            let moved = clamped_shift(b, Shl, field, position);
            let changes = b.binary(Xor, moved, base);
            let changes = b.and(changes, mask);
            b.binary(Xor, base, changes)
        }
        "bmsk" => {
            let position = count(b, 0)?;
            let length = count(b, 1)?;
            ones(b, ty, position, length)
        }
        // `shf`.
        _ => {
            let halves: [Value; 2] = it.read_all(b, I32)?;
            let both = b.concat(&halves, I64);
            let amount = count(b, 2)?;
            let amount = b.bits(amount, 0, I64);
            let shifted = b.binary(if it.has("l") { Shl } else { ShrU }, both, amount);
            b.bits(shifted, if it.has("l") { 32 } else { 0 }, I32)
        }
    };
    Ok(vec![result])
}

pub fn truth_table(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let inputs = it.read_all(&mut cx.b, I32)?;
    let table = it.constant(&cx.b, 3)?;
    Ok(vec![bit_ops::truth_table(&mut cx.b, inputs, table)])
}

/// Each nibble of the selector picks one of the eight bytes, and with its top bit asks for that byte's sign.
pub fn permute(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    /// For each mode, the four selectors of which the low two bits of the third source pick one.
    const MODES: [(&str, u64); 6] = [
        ("f4e", 0x6543_5432_4321_3210),
        ("b4e", 0x0123_7012_6701_5670),
        ("rc8", 0x3333_2222_1111_0000),
        ("ecl", 0x3333_3222_3211_3210),
        ("ecr", 0x3210_2210_1110_0000),
        ("rc16", 0x3232_1010_3232_1010),
    ];
    let b = &mut cx.b;
    let [low, high, mut selector] = it.read_all(b, I32)?;
    if let Some(&(_, selectors)) = MODES.iter().find(|(mode, _)| it.has(mode)) {
        let selectors = b.constant(I64, selectors);
        let which = b.bits(selector, 0, I64);
        let position = with_constants(b, which, &[(And, 3), (Mul, 16)]);
        selector = b.binary(ShrU, selectors, position);
    }
    let bytes = [0, 4, 8, 12].map(|position| {
        let number = b.bits(selector, position, ir::Type::Int(3));
        let byte = bit_ops::byte_of(b, [low, high], number);
        let sign = b.with_constant(ShrS, byte, 7);
        let wants_sign = b.bits(selector, position + 3, BOOL);
        b.select(wants_sign, sign, byte)
    });
    Ok(vec![b.concat(&bytes, I32)])
}

/// `dp4a` multiplies four pairs of bytes, and `dp2a` two halves by the low or the high two bytes.
pub fn dot(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let [left, right] = it.types()?;
    let b = &mut cx.b;
    let [x, y, mut total] = it.read_all(b, I32)?;
    let xs = packed::reinterpret_bits(b, &[x], if it.name() == "dp4a" { ir::Type::I8 } else { ir::Type::I16 });
    let ys = packed::reinterpret_bits(b, &[y], ir::Type::I8);
    for (x, &y) in xs.into_iter().zip(&ys[if it.has("hi") { 2 } else { 0 }..]) {
        let x = b.widen(x, left.signed);
        let y = b.widen(y, right.signed);
        let product = b.mul(x, y);
        total = b.add(total, product);
    }
    Ok(vec![total])
}
