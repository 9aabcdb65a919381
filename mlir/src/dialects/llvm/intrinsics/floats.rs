//! The intrinsics on floats that no op of the `math` dialect stands for.

use super::operands::{lower_on_first, operand_type};
use crate::dialects::prelude::*;

pub fn round_to_integer(cx: &mut Lowering, op: &Operation, round: Unary) -> Result<()> {
    operand_type(cx, op, 1, true)?;
    let ty = op.result_type()?.scalar()?;
    lower_elementwise(cx, op, |b, [x]| {
        let whole = b.unary(round, x);
        b.resize(whole, ty, true)
    })
}

pub fn exp10(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = operand_type(cx, op, 1, true)?;
    let ten = cx.b.number(ty, 10.0);
    lower_elementwise(cx, op, |b, [x]| b.binary(Binary::Pow, ten, x))
}

/// `ldexp`, in three exact steps, as the whole power of two may lie beyond the type's range.
pub fn ldexp(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = operand_type(cx, op, 1, true)?;
    op.require(!cx.operands(op).type_of(1)?.scalar()?.is_float(), "needs an integer exponent")?;
    let wide = ty.arithmetic();
    let bits = ir::Type::Int(ty.arithmetic().bits() as u8);
    let format = if wide == ir::Type::F64 { ir::Float::F64 } else { ir::Float::F32 };
    let bias = i64::from(format.bias());
    let fraction = i64::from(format.mantissa_bits());
    lower_elementwise(cx, op, |b, [x, exponent]| {
        let mut rest = b.resize(exponent, ir::Type::I64, true);
        let mut steps = [rest; 3];
        for step in &mut steps {
            let low = b.with_constant(Binary::MaxS, rest, 1 - bias);
            *step = b.with_constant(Binary::MinS, low, bias);
            rest = b.sub(rest, *step);
        }
        // The largest step comes last, so that a result below the normal range rounds once.
        let mut scaled = b.widen(x, false);
        for step in steps.into_iter().rev() {
            let biased = b.with_constant(Binary::Add, step, bias);
            let power = b.with_constant(Binary::Shl, biased, fraction);
            let power = b.bits(power, 0, bits);
            let power = b.bits(power, 0, wide);
            scaled = b.binary(Binary::FMul, scaled, power);
        }
        b.resize(scaled, ty, false)
    })
}

/// A class of `llvm.is.fpclass`: where its magnitudes start, as bits, and its bit in the mask for each sign.
struct FloatClass {
    least_magnitude: u64,
    positive_bit: u32,
    negative_bit: u32,
}

/// Lowers `llvm.is.fpclass` with the mask `classes`.
pub fn is_of_class(cx: &mut Lowering, op: &Operation, classes: i64) -> Result<()> {
    let ty = operand_type(cx, op, 1, true)?;
    let result = op.result_type()?.scalar()?;
    let fraction = match ty {
        ir::Type::F64 => 52,
        ir::Type::F32 => 23,
        ir::Type::F16 => 10,
        ir::Type::BF16 => 7,
        _ => return Err(op.unsupported(format!("on `{ty}`"))),
    };
    let infinity = (ty.mask() >> 1) >> fraction << fraction;
    let infinity_class = FloatClass { least_magnitude: infinity, positive_bit: 9, negative_bit: 2 };
    let zero = FloatClass { least_magnitude: 0, positive_bit: 6, negative_bit: 5 };
    let subnormal = FloatClass { least_magnitude: 1, positive_bit: 7, negative_bit: 4 };
    let normal = FloatClass { least_magnitude: 1 << fraction, positive_bit: 8, negative_bit: 3 };
    let signalling_nan = FloatClass { least_magnitude: infinity + 1, positive_bit: 0, negative_bit: 0 };
    let quiet_nan = FloatClass { least_magnitude: infinity | 1 << (fraction - 1), positive_bit: 1, negative_bit: 1 };
    lower_on_first(cx, op, |b, x| {
        let negative = b.bits(x, ty.bits() - 1, ir::Type::BOOL);
        let magnitude = b.bits(x, 0, ir::Type::Int(ty.bits() as u8 - 1));
        let is_selected = |b: &mut Builder, class: &FloatClass| {
            let if_positive = b.bool(classes >> class.positive_bit & 1 != 0);
            let if_negative = b.bool(classes >> class.negative_bit & 1 != 0);
            b.select(negative, if_negative, if_positive)
        };
        let mut holds = is_selected(b, &zero);
        for class in [&subnormal, &normal, &infinity_class, &signalling_nan, &quiet_nan] {
            let least = b.constant(b.type_of(magnitude), class.least_magnitude);
            let selected = is_selected(b, class);
            let is_reached = b.compare(Compare::LeU, least, magnitude);
            holds = b.select(is_reached, selected, holds);
        }
        b.bits(holds, 0, result)
    })
}
