//! The intrinsics that compute on numbers and bits.

use crate::dialects::arith::{self, float_math, on_floats, on_ints};
use crate::dialects::hardware::{amd_mode, bit_ops, immediate, respelled, with_constants};
use crate::dialects::llvm::intrinsics;
use crate::dialects::prelude::*;
use crate::dialects::rocdl;
use crate::dialects::scalars::{I8, I16, I32, I64};
use Binary::*;

/// Lowers a call of the intrinsic whose name has these `parts`, if it is one of this module's.
pub fn call(cx: &mut Lowering, op: &Operation, parts: &[&str]) -> Option<Result<()>> {
    let is_signed = parts.get(1).is_some_and(|ty| ty.starts_with('i'));
    Some(match *parts {
        ["s", "setreg"] => amd_mode::set_register(cx, op),
        ["perm"] => on_words(cx, op, permute_bytes),
        [name @ ("alignbyte" | "alignbit")] => on_words(cx, op, |b, [high, low, amount]| {
            let both = b.concat(&[low, high], I64);
            let amount = b.bits(amount, 0, I64);
            let amount = with_constants(b, amount, &[(Mul, if name == "alignbyte" { 8 } else { 1 }), (And, 31)]);
            let shifted = b.binary(ShrU, both, amount);
            b.bits(shifted, 0, I32)
        }),
        [name @ ("ubfe" | "sbfe"), "i32"] => on_words(cx, op, |b, [x, offset, width]| {
            let [offset, width] = [offset, width].map(|count| b.with_constant(And, count, 31));
            let shifted = b.binary(if name == "sbfe" { ShrS } else { ShrU }, x, offset);
            let all = b.int(I32, -1);
            let above = b.binary(Shl, all, width);
            let mask = b.not(above);
            bit_ops::extended_field(b, shifted, mask, name == "sbfe")
        }),
        [name @ ("mul" | "mulhi"), "i24" | "u24", ..] => op.result_type().and_then(Type::scalar).and_then(|ty| {
            on_words(cx, op, |b, [x, y]| {
                let product = bit_ops::product_24(b, x, y, is_signed);
                b.bits(product, if name == "mul" { 0 } else { 32 }, ty)
            })
        }),
        ["sad", "u8"] => on_words(cx, op, |b, operands| sum_of_distances(b, operands, I8)),
        ["sad", "u16"] => on_words(cx, op, |b, operands| sum_of_distances(b, operands, I16)),
        ["sffbh", ..] => on_words(cx, op, |b, [x]| bit_ops::first_significant_bit(b, x, true)),
        ["bitop3", ..] if op.operands.len() == 4 => immediate(cx, op, 3, "table").and_then(|table| {
            let op = respelled(op, "llvm.call", &[&op.operands[..3]], Vec::new());
            on_ints(cx, &op, |b, inputs| bit_ops::truth_table(b, inputs, table))
        }),
        ["class", ..] => intrinsics::find("is.fpclass")?(cx, op),
        ["ldexp", ..] => intrinsics::find("ldexp")?(cx, op),
        ["fmad", "ftz", ..] => intrinsics::find("fma")?(cx, op),
        ["fdiv", "fast"] => arith::float(cx, op, FDiv),
        ["frexp", "mant", ..] => on_floats(cx, op, |b, [x]| float_math::frexp(b, x)[0]),
        ["frexp", "exp", width, ..] => on_floats(cx, op, |b, [x]| {
            let exponent = float_math::frexp(b, x)[1];
            b.bits(exponent, 0, if width == "i16" { I16 } else { I32 })
        }),
        ["fract", ..] => on_floats(cx, op, fraction),
        // These take their angle in turns.
        [name @ ("sin" | "cos"), ..] => on_floats(cx, op, |b, [turns]| {
            let wide = b.resize(turns, ir::Type::F64, true);
            let angle = float_math::times(b, wide, std::f64::consts::TAU);
            let result = b.unary(if name == "sin" { Unary::Sin } else { Unary::Cos }, angle);
            b.resize(result, b.type_of(turns), true)
        }),
        [name, ..] if name.contains("dot") && op.operands.len() > 3 => return rocdl::dot_intrinsic(cx, op, name),
        _ => return None,
    })
}

/// An op on `N` operands of type `i32`.
fn on_words<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    f: impl FnMut(&mut Builder, [Value; N]) -> Value,
) -> Result<()> {
    cx.operands(op).typed(0, I32)?;
    on_ints(cx, op, f)
}

/// Each byte of the selector picks one of eight bytes, the sign of one of four halves, 0 or 255.
fn permute_bytes(b: &mut Builder, [high, low, selectors]: [Value; 3]) -> Value {
    let bytes = [0, 8, 16, 24].map(|position| {
        let selector = b.bits(selectors, position, I8);
        let is_below = |b: &mut Builder, limit| {
            let limit = b.int(I8, limit);
            b.compare(Compare::LtU, selector, limit)
        };
        let is_byte = is_below(b, 8);
        let upper_of_half = with_constants(b, selector, &[(Mul, 2), (Or, 1)]);
        let number = b.select(is_byte, selector, upper_of_half);
        let number = b.bits(number, 0, ir::Type::Int(3));
        let byte = bit_ops::byte_of(b, [low, high], number);
        let sign = b.with_constant(ShrS, byte, 7);
        let [zero, ones] = [0, -1].map(|constant| b.int(I8, constant));
        let is_sign = is_below(b, 12);
        let is_zero = is_below(b, 13);
        let constant = b.select(is_zero, zero, ones);
        let other = b.select(is_sign, sign, constant);
        b.select(is_byte, byte, other)
    });
    b.concat(&bytes, I32)
}

fn sum_of_distances(b: &mut Builder, [x, y, mut total]: [Value; 3], part: ir::Type) -> Value {
    for position in (0..32).step_by(part.bits() as usize) {
        let [x, y] = [x, y].map(|word| b.bits(word, position, part));
        let distance = bit_ops::distance(b, x, y, false);
        let distance = b.bits(distance, 0, I32);
        total = b.add(total, distance);
    }
    total
}

/// `x - floor(x)`, kept below 1.
fn fraction(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let ty = b.type_of(x);
    let rest = float_math::fraction(b, [x]);
    let one = b.number(ty, 1.0);
    let below_one = b.constant(ty, b.as_constant(one).unwrap_or(1) - 1);
    b.binary(Minimum, rest, below_one)
}
