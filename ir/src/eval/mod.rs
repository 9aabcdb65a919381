//! What each expression computes, on bits.
//!
//! Constant folding and the simulator both call these functions. They inline, so with the op and the type fixed they
//! reduce to a few instructions that vectorise. Nothing depends on the machine's own math library.

mod elementary;

pub use elementary::{INTEGER_SHIFTER, MAX_ANGLE, cos_in_range, sin_in_range};

use crate::{Binary, Compare, Convert, Expr, Float, Type, Unary, Value};
// A branch in its place would keep a loop over lanes from vectorising.
use std::hint::select_unpredictable as select;

/// Evaluates `expr`, if its value follows from those of its operands.
#[inline(always)]
pub fn expr(expr: Expr, result: Type, operand: impl Fn(Value) -> Option<(Type, u64)>) -> Option<u64> {
    let bits = |value| operand(value).map(|(_, bits)| bits);
    Some(match expr {
        Expr::Unary(op, a) => unary(op, result, bits(a)?),
        Expr::Binary(op, a, b) => binary(op, result, bits(a)?, bits(b)?),
        Expr::Compare(op, a, b) => u64::from(compare(op, operand(a)?.0, bits(a)?, bits(b)?)),
        Expr::Fma(a, b, c) => fma(result, bits(a)?, bits(b)?, bits(c)?),
        Expr::Select(condition, a, b) => bits(if bits(condition)? != 0 { a } else { b })?,
        Expr::Convert(op, a) => convert(op, operand(a)?.0, result, bits(a)?),
        Expr::Bits(a, position) => (bits(a)? >> position) & result.mask(),
        Expr::Concat(low, high) => bits(low)? | (bits(high)? << operand(low)?.0.bits()),
        Expr::Freeze(a) => bits(a)?,
        Expr::Id(_) | Expr::SizeOf(_) | Expr::Taint { .. } => return None,
    })
}

/// The float ops, once for `f32` and once for `f64`. `$common` is the module that has `exp`, `log` and the like.
macro_rules! float_ops {
    ($unary:ident, $binary:ident, $float:ty, $common:ident) => {
        #[inline(always)]
        fn $unary(op: Unary, x: $float) -> $float {
            type Math = libm::Libm<$float>;
            match op {
                Unary::Neg => -x,
                Unary::Abs => x.abs(),
                Unary::Floor => x.floor(),
                Unary::Ceil => x.ceil(),
                Unary::Trunc => x.trunc(),
                Unary::Round => x.round(),
                Unary::RoundEven => x.round_ties_even(),
                Unary::Sqrt => x.sqrt(),
                Unary::Rsqrt => 1.0 / x.sqrt(),
                Unary::Cbrt => Math::cbrt(x),
                Unary::Exp => $common::exp(x),
                Unary::Exp2 => $common::exp2(x),
                Unary::Expm1 => Math::expm1(x),
                Unary::Log => $common::log(x),
                Unary::Log2 => $common::log2(x),
                Unary::Log10 => Math::log10(x),
                Unary::Log1p => Math::log1p(x),
                Unary::Sin => $common::sin(x),
                Unary::Cos => $common::cos(x),
                Unary::Tan => Math::tan(x),
                Unary::Asin => Math::asin(x),
                Unary::Acos => Math::acos(x),
                Unary::Atan => Math::atan(x),
                Unary::Sinh => Math::sinh(x),
                Unary::Cosh => Math::cosh(x),
                Unary::Tanh => $common::tanh(x),
                Unary::Asinh => Math::asinh(x),
                // For some negative arguments, libm gives a number and not NaN.
                Unary::Acosh if x < 1.0 => <$float>::NAN,
                Unary::Acosh => Math::acosh(x),
                Unary::Atanh => Math::atanh(x),
                Unary::Erf => $common::erf(x),
                Unary::Erfc => Math::erfc(x),
                Unary::LeadingZeros | Unary::TrailingZeros | Unary::CountOnes | Unary::ReverseBits => {
                    unreachable!("an integer op")
                }
            }
        }

        #[inline(always)]
        fn $binary(op: Binary, x: $float, y: $float) -> $float {
            type Math = libm::Libm<$float>;
            // Comparing both ways round orders the zeros without a branch: +0 and -0 each come out once, and the sign
            // bit is set in their OR and clear in their AND.
            let min_bits = |x: $float, y: $float| if x < y { x } else { y }.to_bits();
            let max_bits = |x: $float, y: $float| if x > y { x } else { y }.to_bits();
            let least = <$float>::from_bits(min_bits(x, y) | min_bits(y, x));
            let greatest = <$float>::from_bits(max_bits(x, y) & max_bits(y, x));
            match op {
                Binary::FAdd => x + y,
                Binary::FSub => x - y,
                Binary::FMul => x * y,
                Binary::FDiv => x / y,
                Binary::FRem => Math::fmod(x, y),
                Binary::Minimum => select(x.is_nan() | y.is_nan(), <$float>::NAN, least),
                Binary::Maximum => select(x.is_nan() | y.is_nan(), <$float>::NAN, greatest),
                Binary::MinNum => select(x.is_nan(), y, select(y.is_nan(), x, least)),
                Binary::MaxNum => select(x.is_nan(), y, select(y.is_nan(), x, greatest)),
                Binary::Pow => Math::pow(x, y),
                Binary::Atan2 => Math::atan2(x, y),
                Binary::CopySign => x.copysign(y),
                _ => unreachable!("an integer op"),
            }
        }
    };
}

float_ops!(unary_f32, binary_f32, f32, elementary);
float_ops!(unary_f64, binary_f64, f64, libm);

#[inline(always)]
pub fn unary(op: Unary, ty: Type, a: u64) -> u64 {
    match (ty, op) {
        (Type::F64, _) => unary_f64(op, f64::from_bits(a)).to_bits(),
        (Type::Float(format), _) => u64::from(format.round_f32(unary_f32(op, format.to_f32(a as u32)))),
        (_, Unary::LeadingZeros) => u64::from(a.leading_zeros() - (64 - ty.bits())),
        (_, Unary::TrailingZeros) => u64::from(a.trailing_zeros().min(ty.bits())),
        (_, Unary::CountOnes) => u64::from(a.count_ones()),
        (_, _) => a.reverse_bits() >> (64 - ty.bits()),
    }
}

/// The integer ops, once for types of up to 32 bits and once for the rest.
macro_rules! integer_ops {
    ($name:ident, $unsigned:ty, $signed:ty, $double:ty) => {
        #[inline(always)]
        fn $name(op: Binary, ty: Type, a: $unsigned, b: $unsigned) -> $unsigned {
            let x = ty.signed(a.into()) as $signed;
            let y = ty.signed(b.into()) as $signed;
            let amount = b % ty.bits() as $unsigned;
            let result = match op {
                Binary::Add => a.wrapping_add(b),
                Binary::Sub => a.wrapping_sub(b),
                Binary::Mul => a.wrapping_mul(b),
                Binary::MulHighS => ((x as $double).wrapping_mul(y as $double) >> ty.bits()) as $unsigned,
                Binary::MulHighU => ((a as $double * b as $double) >> ty.bits()) as $unsigned,
                Binary::DivS | Binary::DivU | Binary::RemS | Binary::RemU if b == 0 => 0,
                Binary::DivS => x.wrapping_div(y) as $unsigned,
                Binary::DivU => a / b,
                Binary::RemS => x.wrapping_rem(y) as $unsigned,
                Binary::RemU => a % b,
                Binary::And => a & b,
                Binary::Or => a | b,
                Binary::Xor => a ^ b,
                Binary::Shl => a << amount,
                Binary::ShrS => (x >> amount) as $unsigned,
                Binary::ShrU => a >> amount,
                Binary::MinS => x.min(y) as $unsigned,
                Binary::MaxS => x.max(y) as $unsigned,
                Binary::MinU => a.min(b),
                Binary::MaxU => a.max(b),
                _ => unreachable!("a float op"),
            };
            result & ty.mask() as $unsigned
        }
    };
}

integer_ops!(binary_u32, u32, i32, u64);
integer_ops!(binary_u64, u64, i64, u128);

#[inline(always)]
pub fn binary(op: Binary, ty: Type, a: u64, b: u64) -> u64 {
    match ty {
        Type::F64 => binary_f64(op, f64::from_bits(a), f64::from_bits(b)).to_bits(),
        Type::Float(format) => {
            u64::from(format.round_f32(binary_f32(op, format.to_f32(a as u32), format.to_f32(b as u32))))
        }
        _ if ty.bits() <= 32 => u64::from(binary_u32(op, ty, a as u32, b as u32)),
        _ => binary_u64(op, ty, a, b),
    }
}

#[inline(always)]
pub fn compare(op: Compare, ty: Type, a: u64, b: u64) -> bool {
    let float = |bits| if let Type::Float(format) = ty { format.to_f64(bits) } else { 0.0 };
    match op {
        Compare::Eq => a == b,
        Compare::Ne => a != b,
        Compare::LtS => ty.signed(a) < ty.signed(b),
        Compare::LeS => ty.signed(a) <= ty.signed(b),
        Compare::LtU => a < b,
        Compare::LeU => a <= b,
        Compare::FEq => float(a) == float(b),
        Compare::FLt => float(a) < float(b),
        Compare::FLe => float(a) <= float(b),
    }
}

/// `ty` is `f32` or `f64`.
#[inline(always)]
pub fn fma(ty: Type, a: u64, b: u64, c: u64) -> u64 {
    let single = |bits| f32::from_bits(bits as u32);
    match ty {
        Type::F64 => f64::from_bits(a).mul_add(f64::from_bits(b), f64::from_bits(c)).to_bits(),
        _ => u64::from(single(a).mul_add(single(b), single(c)).to_bits()),
    }
}

/// Conversions from an integer give `f32` or `f64`.
#[inline(always)]
pub fn convert(op: Convert, from: Type, to: Type, a: u64) -> u64 {
    let signed_max = (to.mask() >> 1) as i64;
    let signed_min = !signed_max;
    match (op, from, to) {
        (Convert::FloatToFloat, Type::F64, Type::Float(to)) => to.round_f64(f64::from_bits(a)),
        (Convert::FloatToFloat, Type::Float(from), Type::F64) => from.to_f64(a).to_bits(),
        (Convert::FloatToFloat, Type::Float(from), Type::Float(to)) => u64::from(to.round_f32(from.to_f32(a as u32))),
        (Convert::SignedToFloat, _, Type::Float(Float::F64)) => (from.signed(a) as f64).to_bits(),
        (Convert::SignedToFloat, ..) => u64::from((from.signed(a) as f32).to_bits()),
        (Convert::UnsignedToFloat, _, Type::Float(Float::F64)) => (a as f64).to_bits(),
        (Convert::UnsignedToFloat, ..) => u64::from((a as f32).to_bits()),
        (Convert::FloatToSigned, Type::Float(from), _) => {
            (from.to_f64(a) as i64).clamp(signed_min, signed_max) as u64 & to.mask()
        }
        (Convert::FloatToUnsigned, Type::Float(from), _) => (from.to_f64(a) as u64).min(to.mask()),
        // What is left is `Convert::SignExtend`.
        _ => from.signed(a) as u64 & to.mask(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn minimum_and_maximum_order_zeros_and_treat_nan_as_named() {
        for (a, b) in [(0.0, -0.0), (-0.0, 0.0)] {
            assert!(binary_f32(Binary::Minimum, a, b).is_sign_negative());
            assert!(binary_f32(Binary::Maximum, a, b).is_sign_positive());
        }
        assert!(binary_f32(Binary::Maximum, 1.0, f32::NAN).is_nan());
        assert_eq!(binary_f32(Binary::MaxNum, f32::NAN, 1.0), 1.0);
    }

    #[test]
    fn integers_keep_to_their_width() {
        assert_eq!(binary(Binary::ShrS, Type::Int(4), 0b1000, 2), 0b1110);
        assert_eq!(binary(Binary::MulHighS, Type::I32, 0xFFFF_FFFF, 2), 0xFFFF_FFFF);
        assert_eq!(binary(Binary::MulHighU, Type::I64, u64::MAX, u64::MAX), u64::MAX - 1);
        assert_eq!(convert(Convert::FloatToSigned, Type::F64, Type::I8, (-1e9f64).to_bits()), 0x80);
    }
}
