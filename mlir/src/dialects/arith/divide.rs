//! Integer division that rounds up or down.

use warpcheck_ir::{Binary, Builder, Compare, Value};

/// The exponent of a divisor that is a positive power of two.
fn exponent(b: &Builder, divisor: Value) -> Option<i64> {
    b.as_int(divisor).filter(|&divisor| divisor > 0 && divisor.count_ones() == 1).map(|divisor| divisor.ilog2().into())
}

/// The remainder of a signed division, and whether the exact quotient is below the truncated one, or else above it.
fn is_inexact(b: &mut Builder, x: Value, y: Value, below: bool) -> (Value, Value) {
    let (rest, zero) = (b.binary(Binary::RemS, x, y), b.int(b.type_of(x), 0));
    let (negative, positive) = (b.compare(Compare::LtS, rest, zero), b.compare(Compare::LtS, zero, rest));
    let by_negative = b.compare(Compare::LtS, y, zero);
    (rest, if below { b.select(by_negative, positive, negative) } else { b.select(by_negative, negative, positive) })
}

fn adjusted(b: &mut Builder, quotient: Value, when: Value, by: i64) -> Value {
    let moved = b.with_constant(Binary::Add, quotient, by);
    b.select(when, moved, quotient)
}

pub fn floor(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    if let Some(exponent) = exponent(b, y) {
        return b.with_constant(Binary::ShrS, x, exponent);
    }
    let (quotient, (_, below)) = (b.checked_binary(Binary::DivS, x, y), is_inexact(b, x, y, true));
    adjusted(b, quotient, below, -1)
}

/// What [`floor`] leaves. It has the divisor's sign.
pub fn modulo(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    if let Some(exponent) = exponent(b, y) {
        return b.with_constant(Binary::And, x, (1 << exponent) - 1);
    }
    b.check_division(x, y, false);
    let (rest, below) = is_inexact(b, x, y, true);
    let wrapped = b.add(rest, y);
    b.select(below, wrapped, rest)
}

pub fn ceil_signed(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let (quotient, (_, above)) = (b.checked_binary(Binary::DivS, x, y), is_inexact(b, x, y, false));
    adjusted(b, quotient, above, 1)
}

pub fn ceil_unsigned(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let (quotient, rest) = (b.checked_binary(Binary::DivU, x, y), b.binary(Binary::RemU, x, y));
    let exact = b.equals(rest, 0);
    let inexact = b.not(exact);
    adjusted(b, quotient, inexact, 1)
}
