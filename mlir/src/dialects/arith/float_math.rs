//! Small functions of floats that several dialects and device libraries share.

use super::saturate::clamp;
use crate::dialects::prelude::*;
use Binary::*;

/// False for an FNUZ format, where the bits of a negative zero are the NaN.
pub fn has_negative_zero(format: ir::Float) -> bool {
    format.round_f64(-0.0) != 0
}

/// Whether a float is zero or subnormal.
pub fn is_tiny(b: &mut Builder, x: Value) -> Value {
    let ty = b.type_of(x);
    let ir::Type::Float(format) = ty else { return b.bool(false) };
    let size = b.unary(Unary::Abs, x);
    let least_normal = b.number(ty, 2f64.powi(1 - format.bias()));
    b.compare(Compare::FLt, size, least_normal)
}

/// Whether the magnitude of `x` is below infinity.
pub fn is_finite(b: &mut Builder, x: Value) -> Value {
    let magnitude = b.unary(Unary::Abs, x);
    let infinity = b.number(b.type_of(x), f64::INFINITY);
    b.compare(Compare::FLt, magnitude, infinity)
}

pub fn times(b: &mut Builder, x: Value, constant: f64) -> Value {
    let constant = b.number(b.type_of(x), constant);
    b.binary(FMul, x, constant)
}

/// Clamps `x` to the range from `-largest` to `largest`. A NaN stays one.
pub fn limit_magnitude(b: &mut Builder, x: Value, largest: f64) -> Value {
    let [least, most] = [-largest, largest].map(|bound| b.number(b.type_of(x), bound));
    clamp(b, [Maximum, Minimum], [x, least, most])
}

/// `x - floor(x)`.
pub fn fraction(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let whole = b.unary(Unary::Floor, x);
    b.binary(FSub, x, whole)
}

/// 0 if `x` is below `edge`, and 1 otherwise.
pub fn step(b: &mut Builder, [edge, x]: [Value; 2]) -> Value {
    let [zero, one] = [0.0, 1.0].map(|number| b.number(b.type_of(x), number));
    let is_below = b.compare(Compare::FLt, x, edge);
    b.select(is_below, zero, one)
}

/// C's `fdim`.
pub fn positive_difference(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let zero = b.number(b.type_of(x), 0.0);
    let difference = b.binary(FSub, x, y);
    let is_not_above = b.compare(Compare::FLe, x, y);
    b.select(is_not_above, zero, difference)
}

/// The fraction, in [0.5, 1), and the `i32` exponent. A zero, an infinity and a NaN are their own fractions.
pub fn frexp(b: &mut Builder, x: Value) -> [Value; 2] {
    b.keeping_denormals(|b| {
        let wide = b.widen(x, true);
        let ty = b.type_of(wide);
        let ir::Type::Float(format) = ty else { return [x, x] };
        let fraction_bits = i64::from(format.mantissa_bits());
        let largest_field = i64::from(2 * format.bias() + 1);
        let half_field = i64::from(format.bias() - 1);
        // Scaling makes a denormal normal.
        let is_tiny = is_tiny(b, wide);
        let scale = b.number(ty, 2f64.powi(64));
        let scaled = b.binary(FMul, wide, scale);
        let normal = b.select(is_tiny, scaled, wide);
        let bits = b.bits(normal, 0, ir::Type::Int(ty.bits() as u8));
        let shifted = b.with_constant(ShrU, bits, fraction_bits);
        let field = b.with_constant(And, shifted, largest_field);
        let is_zero = b.equals(field, 0);
        let is_not_finite = b.equals(field, largest_field);
        let is_special = b.or(is_zero, is_not_finite);

        let sign_and_fraction = b.with_constant(And, bits, !(largest_field << fraction_bits));
        let fraction = b.with_constant(Or, sign_and_fraction, half_field << fraction_bits);
        let fraction = b.bits(fraction, 0, ty);
        let fraction = b.resize(fraction, b.type_of(x), true);
        let field = b.bits(field, 0, ir::Type::I32);
        let [none, scaling] = [0, 64].map(|amount| b.int(ir::Type::I32, amount));
        let scaling = b.select(is_tiny, scaling, none);
        let exponent = b.with_constant(Sub, field, half_field);
        let exponent = b.sub(exponent, scaling);
        [b.select(is_special, x, fraction), b.select(is_special, none, exponent)]
    })
}

/// The fraction and the whole part.
pub fn modf(b: &mut Builder, x: Value) -> [Value; 2] {
    let whole = b.unary(Unary::Trunc, x);
    let rest = b.binary(FSub, x, whole);
    let is_whole = b.compare(Compare::FEq, x, whole);
    let zero = b.number(b.type_of(x), 0.0);
    let fraction = b.select(is_whole, zero, rest);
    [b.binary(CopySign, fraction, x), whole]
}

/// The cross product of the first three components of `x` and of `y`.
pub fn cross(b: &mut Builder, [x, y]: [&[Value]; 2]) -> Vec<Value> {
    let component = |axis: usize| {
        let next = (axis + 1) % 3;
        let last = (axis + 2) % 3;
        let forward = b.binary(FMul, x[next], y[last]);
        let backward = b.binary(FMul, y[next], x[last]);
        b.binary(FSub, forward, backward)
    };
    (0..3).map(component).collect()
}

/// `x - y`, for vectors.
pub fn difference(b: &mut Builder, x: &[Value], y: &[Value]) -> Vec<Value> {
    x.iter().zip(y).map(|(&x, &y)| b.binary(FSub, x, y)).collect()
}
