//! Arithmetic and conversions that saturate: a result that is out of range becomes the nearest limit.

use crate::dialects::prelude::*;

/// Raises `x` to `least` with the op `max`, and then lowers it to `most` with the op `min`.
pub fn clamp(b: &mut Builder, [max, min]: [Binary; 2], [x, least, most]: [Value; 3]) -> Value {
    let raised = b.binary(max, x, least);
    b.binary(min, raised, most)
}

/// A sum, a difference or a left shift that stops at the limits of its type.
pub fn saturated(b: &mut Builder, binary: Binary, signed: bool, x: Value, y: Value) -> Value {
    let ty = b.type_of(x);
    let result = b.checked_binary(binary, x, y);
    let overflows = b.overflows(binary, signed, x, y);
    // A signed result can only overflow on the side of its first operand.
    let sign = b.with_constant(Binary::ShrS, x, (ty.bits() - 1).into());
    let limit = if signed {
        b.with_constant(Binary::Xor, sign, (ty.mask() >> 1) as i64)
    } else {
        b.int(ty, if binary == Binary::Sub { 0 } else { -1 })
    };
    b.select(overflows, limit, result)
}

/// Truncates a float to an integer of type `to`, and saturates. A NaN gives 0.
pub fn saturated_integer(b: &mut Builder, x: Value, to: ir::Type, signed: bool) -> Value {
    let whole = b.resize(x, to.arithmetic(), signed);
    clamped_integer(b, whole, signed, to, signed)
}

/// Converts an integer to the type `to`, and saturates. `is_signed` says how to read `x`, and `to_signed` the result.
pub fn clamped_integer(b: &mut Builder, x: Value, is_signed: bool, to: ir::Type, to_signed: bool) -> Value {
    let from = b.type_of(x);
    let largest = |ty: ir::Type, signed: bool| ty.mask() >> u32::from(signed);
    let mut x = x;
    if is_signed && (!to_signed || to.bits() < from.bits()) {
        x = b.with_constant(Binary::MaxS, x, if to_signed { !largest(to, true) as i64 } else { 0 });
    }
    if largest(to, to_signed) < largest(from, is_signed) {
        x = b.with_constant(if is_signed { Binary::MinS } else { Binary::MinU }, x, largest(to, to_signed) as i64);
    }
    b.resize(x, to, is_signed)
}
