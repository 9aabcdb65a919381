//! Operations on bits that both vendors' chips have.

use crate::dialects::prelude::*;
use crate::dialects::scalars::{I8, I32, I64};
use Binary::*;

/// The magnitude of `x - y`.
pub fn distance(b: &mut Builder, x: Value, y: Value, signed: bool) -> Value {
    let high = b.binary(if signed { MaxS } else { MaxU }, x, y);
    let low = b.binary(if signed { MinS } else { MinU }, x, y);
    b.sub(high, low)
}

/// The product of the low 24 bits of each, as an `i64`.
pub fn product_24(b: &mut Builder, x: Value, y: Value, signed: bool) -> Value {
    let [x, y] = [x, y].map(|factor| {
        let low = b.bits(factor, 0, ir::Type::Int(24));
        b.resize(low, I64, signed)
    });
    b.mul(x, y)
}

/// How far from the top the first set bit is, or if `signed` the first that differs from the sign. It is an `i32`, and -1
/// if there is none.
pub fn first_significant_bit(b: &mut Builder, x: Value, signed: bool) -> Value {
    let ty = b.type_of(x);
    let sign = if signed { b.with_constant(ShrS, x, (ty.bits() - 1).into()) } else { b.int(ty, 0) };
    let significant = b.binary(Xor, x, sign);
    let count = b.unary(Unary::LeadingZeros, significant);
    let count = b.bits(count, 0, I32);
    let has_none = b.equals(significant, 0);
    let none = b.int(I32, -1);
    b.select(has_none, none, count)
}

/// The bits of `x` under `mask`, which is some low bits. If `signed`, the highest of those is extended.
pub fn extended_field(b: &mut Builder, x: Value, mask: Value, signed: bool) -> Value {
    let field = b.and(x, mask);
    if !signed {
        return field;
    }
    let lower = b.with_constant(ShrU, mask, 1);
    let sign_bit = b.binary(Xor, mask, lower);
    let flipped = b.binary(Xor, field, sign_bit);
    b.sub(flipped, sign_bit)
}

/// Any bitwise function of three inputs. Bit `4 x + 2 y + z` of `table` is its value for those bits.
pub fn truth_table(b: &mut Builder, inputs: [Value; 3], table: i64) -> Value {
    let mut result = b.int(b.type_of(inputs[0]), 0);
    for row in (0..8).filter(|row| table >> row & 1 != 0) {
        let [x, y, z] = [0, 1, 2].map(|i| if row >> (2 - i) & 1 != 0 { inputs[i] } else { b.not(inputs[i]) });
        let term = b.and(x, y);
        let term = b.and(term, z);
        result = b.or(result, term);
    }
    result
}

/// One of the eight bytes of two words, the lower first. `number` has three bits.
pub fn byte_of(b: &mut Builder, words: [Value; 2], number: Value) -> Value {
    if let Some(number) = b.as_constant(number) {
        return b.bits(words[number as usize / 4], number as u32 % 4 * 8, I8);
    }
    let is_upper = b.bits(number, 2, ir::Type::BOOL);
    let word = b.select(is_upper, words[1], words[0]);
    let number = b.bits(number, 0, I32);
    let position = super::with_constants(b, number, &[(And, 3), (Mul, 8)]);
    let shifted = b.binary(ShrU, word, position);
    b.bits(shifted, 0, I8)
}
