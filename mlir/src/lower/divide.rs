//! Integer division that rounds up or down.

use warpcheck_ir::{Binary, Builder, Compare, Value};

/// The exponent of a divisor that is a positive power of two.
fn exponent(b: &Builder, divisor: Value) -> Option<i64> {
    let divisor = b.as_int(divisor)?;
    (divisor > 0 && divisor.count_ones() == 1).then(|| divisor.ilog2().into())
}

enum Rounding {
    Down,
    Up,
}

/// Whether a truncating division by `divisor` that left `remainder` must be corrected to round this way.
fn needs_correction(b: &mut Builder, remainder: Value, divisor: Value, rounding: Rounding) -> Value {
    let zero = b.int(b.type_of(remainder), 0);
    let negative = b.compare(Compare::LtS, remainder, zero);
    let positive = b.compare(Compare::LtS, zero, remainder);
    let negative_divisor = b.compare(Compare::LtS, divisor, zero);
    match rounding {
        Rounding::Down => b.select(negative_divisor, positive, negative),
        Rounding::Up => b.select(negative_divisor, negative, positive),
    }
}

fn add_if(b: &mut Builder, condition: Value, quotient: Value, correction: i64) -> Value {
    let corrected = b.with_constant(Binary::Add, quotient, correction);
    b.select(condition, corrected, quotient)
}

pub fn floor(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    if let Some(exponent) = exponent(b, y) {
        return b.with_constant(Binary::ShrS, x, exponent);
    }
    let quotient = b.checked_binary(Binary::DivS, x, y);
    let remainder = b.binary(Binary::RemS, x, y);
    let too_high = needs_correction(b, remainder, y, Rounding::Down);
    add_if(b, too_high, quotient, -1)
}

/// The remainder of [`floor`]. It has the divisor's sign.
pub fn modulo(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    if let Some(exponent) = exponent(b, y) {
        return b.with_constant(Binary::And, x, (1 << exponent) - 1);
    }
    b.check_division(x, y, false);
    let remainder = b.binary(Binary::RemS, x, y);
    let has_wrong_sign = needs_correction(b, remainder, y, Rounding::Down);
    let wrapped = b.add(remainder, y);
    b.select(has_wrong_sign, wrapped, remainder)
}

pub fn ceil_signed(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let quotient = b.checked_binary(Binary::DivS, x, y);
    let remainder = b.binary(Binary::RemS, x, y);
    let too_low = needs_correction(b, remainder, y, Rounding::Up);
    add_if(b, too_low, quotient, 1)
}

pub fn ceil_unsigned(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let quotient = b.checked_binary(Binary::DivU, x, y);
    let remainder = b.binary(Binary::RemU, x, y);
    let inexact = b.is_nonzero(remainder);
    add_if(b, inexact, quotient, 1)
}
