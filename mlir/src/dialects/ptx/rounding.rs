//! Rounds toward zero or an infinity. Each op rounds to nearest, and the sign of its error says whether to step one ULP.

use crate::dialects::arith::float_math::is_finite;
use crate::dialects::prelude::*;
use crate::dialects::scalars::F64;
use Binary::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Nearest,
    TowardZero,
    Down,
    Up,
}

/// `x + y` rounded to nearest, and its exact error. This is Knuth's TwoSum.
fn two_sum(b: &mut Builder, x: Value, y: Value) -> [Value; 2] {
    let sum = b.binary(FAdd, x, y);
    let y_part = b.binary(FSub, sum, x);
    let x_part = b.binary(FSub, sum, y_part);
    let x_error = b.binary(FSub, x, x_part);
    let y_error = b.binary(FSub, y, y_part);
    [sum, b.binary(FAdd, x_error, y_error)]
}

/// `x * y - z`, rounded once.
fn residual(b: &mut Builder, x: Value, y: Value, z: Value) -> Value {
    let negated = b.unary(Unary::Neg, z);
    b.fma(x, y, negated)
}

impl Rounding {
    /// `nearest`, or its neighbour on the side of the exact result. `error` is an `f64` with the sign of the exact result
    /// less `nearest`. An infinity is an overflow if the `inputs` are finite.
    fn correct(self, b: &mut Builder, nearest: Value, error: Value, inputs: &[Value]) -> Value {
        let ty = b.type_of(nearest);
        let mut is_number = b.compare(Compare::FEq, nearest, nearest);
        for &input in inputs {
            let is_finite = is_finite(b, input);
            is_number = b.and(is_number, is_finite);
        }
        let is_negative = b.bits(nearest, ty.bits() - 1, ir::Type::BOOL);
        let opposite = b.unary(Unary::Neg, error);
        let outward_error = b.select(is_negative, opposite, error);
        let zero = b.number(F64, 0.0);
        let is_in_range = is_finite(b, nearest);
        let overflowed = b.not(is_in_range);
        let is_too_large = b.compare(Compare::FLt, outward_error, zero);
        let is_too_large = b.or(is_too_large, overflowed);
        let is_too_small = b.compare(Compare::FLt, zero, outward_error);
        let is_too_small = b.and(is_too_small, is_in_range);

        let rounds_outward = match self {
            Rounding::Down => is_negative,
            Rounding::Up => b.not(is_negative),
            _ => b.bool(false),
        };
        let bits = b.bits(nearest, 0, ir::Type::Int(ty.bits() as u8));
        let steps = b.select(rounds_outward, is_too_small, is_too_large);
        let steps = b.and(steps, is_number);
        let [larger, smaller] = [1, -1].map(|step| b.with_constant(Add, bits, step));
        let neighbour = b.select(rounds_outward, larger, smaller);
        let corrected = b.select(steps, neighbour, bits);
        b.bits(corrected, 0, ty)
    }

    /// `x * y + z`.
    pub fn fma(self, b: &mut Builder, x: Value, y: Value, z: Value) -> Value {
        match self {
            Rounding::Nearest => b.fma(x, y, z),
            // By symmetry. This also makes an exact zero negative.
            Rounding::Down => {
                let [x, z] = [x, z].map(|value| b.unary(Unary::Neg, value));
                let opposite = Rounding::Up.fma(b, x, y, z);
                b.unary(Unary::Neg, opposite)
            }
            _ => {
                // The error of a fused multiply-add, after Boldo and Muller.
                let nearest = b.fma(x, y, z);
                let [x, y, z, wide] = [x, y, z, nearest].map(|value| b.resize(value, F64, true));
                let product = b.binary(FMul, x, y);
                let product_error = residual(b, x, y, product);
                let [low_sum, low_error] = two_sum(b, z, product_error);
                let [sum, sum_error] = two_sum(b, product, low_sum);
                let difference = b.binary(FSub, sum, wide);
                let error = b.binary(FAdd, difference, sum_error);
                let error = b.binary(FAdd, error, low_error);
                self.correct(b, nearest, error, &[x, y, z])
            }
        }
    }

    /// A sum, a product or a quotient.
    pub fn binary(self, b: &mut Builder, op: Binary, x: Value, y: Value) -> Value {
        let nearest = b.binary(op, x, y);
        if self == Rounding::Nearest {
            return nearest;
        }
        if op == FAdd {
            let one = b.number(b.type_of(x), 1.0);
            return self.fma(b, x, one, y);
        }
        let [x, y, wide] = [x, y, nearest].map(|value| b.resize(value, F64, true));
        if op == FMul {
            let error = residual(b, x, y, wide);
            return self.correct(b, nearest, error, &[x, y]);
        }
        let excess = residual(b, wide, y, x);
        let minus_one = b.number(F64, -1.0);
        let opposite_sign = b.binary(FMul, y, minus_one);
        let opposite_sign = b.binary(CopySign, minus_one, opposite_sign);
        let error = b.binary(FMul, excess, opposite_sign);
        // A division by zero is exact, and this ratio is then a NaN.
        let ratio = b.binary(FDiv, y, y);
        self.correct(b, nearest, error, &[x, ratio])
    }

    pub fn sqrt(self, b: &mut Builder, x: Value) -> Value {
        let nearest = b.unary(Unary::Sqrt, x);
        if self == Rounding::Nearest {
            return nearest;
        }
        let [x, wide] = [x, nearest].map(|value| b.resize(value, F64, true));
        let excess = residual(b, wide, wide, x);
        let error = b.unary(Unary::Neg, excess);
        self.correct(b, nearest, error, &[x])
    }

    /// An integer or a float, as a float of type `to`.
    pub fn convert(self, b: &mut Builder, x: Value, signed: bool, to: ir::Type) -> Value {
        let nearest = b.resize(x, to, signed);
        if self == Rounding::Nearest {
            return nearest;
        }
        // Each half of a 64-bit integer is exact as an `f64`.
        let parts = match b.type_of(x) {
            ir::Type::I64 => [!0xFFFF_FFFF, 0xFFFF_FFFF].map(|mask| b.with_constant(And, x, mask)),
            _ => [x, b.number(F64, 0.0)],
        };
        let [high, low] = parts.map(|part| b.resize(part, F64, signed));
        let wide = b.resize(nearest, F64, true);
        let difference = b.binary(FSub, high, wide);
        let error = b.binary(FAdd, difference, low);
        self.correct(b, nearest, error, &[high])
    }
}
