//! Instructions on floats. An approximate one gives the correctly rounded result.

use super::instruction::Instruction;
use super::rounding::Rounding;
use crate::dialects::arith;
use crate::dialects::prelude::*;
use Binary::*;
use ir::Denormal;

pub fn rounding(it: &Instruction) -> Rounding {
    match it.which(&["rz", "rm", "rp"]) {
        Some("rz") => Rounding::TowardZero,
        Some("rm") => Rounding::Down,
        Some(_) => Rounding::Up,
        None => Rounding::Nearest,
    }
}

pub fn flushed(b: &mut Builder, it: &Instruction, x: Value) -> Value {
    if it.has("ftz") { b.flush(x, Denormal::SignedZero) } else { x }
}

/// Applies `.sat`, which clamps to [0, 1] and makes a NaN 0, and `.relu`, which keeps a NaN.
pub fn clamped(b: &mut Builder, it: &Instruction, x: Value) -> Value {
    let [zero, one] = [0.0, 1.0].map(|bound| b.number(b.type_of(x), bound));
    if it.has("sat") {
        let is_positive = b.compare(Compare::FLt, zero, x);
        let capped = b.binary(MinNum, x, one);
        b.select(is_positive, capped, zero)
    } else if it.has("relu") {
        b.binary(Maximum, x, zero)
    } else {
        x
    }
}

fn compute<const N: usize>(
    b: &mut Builder,
    it: &Instruction,
    f: impl Fn(&mut Builder, [Value; N]) -> Value,
) -> Result<Vec<Value>> {
    let ty =
        it.ty().ok().filter(|ty| ty.scalar.is_float() && ty.scalar.bits() >= 16).ok_or_else(|| it.unsupported())?;
    it.map_lanes(b, ty, |b, sources| {
        let sources = sources.map(|source| flushed(b, it, source));
        let result = f(b, sources);
        let result = flushed(b, it, result);
        clamped(b, it, result)
    })
}

pub fn arithmetic(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let b = &mut cx.b;
    let mode = rounding(it);
    let unary = |b: &mut Builder, function| compute(b, it, |b, [x]| b.unary(function, x));
    match it.name() {
        "add" => compute(b, it, |b, [x, y]| mode.binary(b, FAdd, x, y)),
        "sub" => compute(b, it, |b, [x, y]| {
            let negated = b.unary(Unary::Neg, y);
            mode.binary(b, FAdd, x, negated)
        }),
        "mul" => compute(b, it, |b, [x, y]| mode.binary(b, FMul, x, y)),
        "div" => compute(b, it, |b, [x, y]| mode.binary(b, FDiv, x, y)),
        "fma" | "mad" => compute(b, it, |b, [x, y, z]| mode.fma(b, x, y, z)),
        "rcp" => compute(b, it, |b, [x]| {
            let one = b.number(b.type_of(x), 1.0);
            mode.binary(b, FDiv, one, x)
        }),
        "sqrt" => compute(b, it, |b, [x]| mode.sqrt(b, x)),
        "min" | "max" if it.sources.len() == 3 => compute(b, it, |b, [x, y, z]| {
            let first = extreme(b, it, x, y);
            extreme(b, it, first, z)
        }),
        "min" | "max" => compute(b, it, |b, [x, y]| extreme(b, it, x, y)),
        "copysign" => compute(b, it, |b, [sign, magnitude]| b.binary(CopySign, magnitude, sign)),
        "abs" => unary(b, Unary::Abs),
        "neg" => unary(b, Unary::Neg),
        "rsqrt" => unary(b, Unary::Rsqrt),
        "sin" => unary(b, Unary::Sin),
        "cos" => unary(b, Unary::Cos),
        "lg2" => unary(b, Unary::Log2),
        "ex2" => unary(b, Unary::Exp2),
        _ => unary(b, Unary::Tanh),
    }
}

fn extreme(b: &mut Builder, it: &Instruction, x: Value, y: Value) -> Value {
    let op = match (it.name(), it.has("NaN")) {
        ("min", true) => Minimum,
        ("min", false) => MinNum,
        (_, true) => Maximum,
        (_, false) => MaxNum,
    };
    let [left, right] = [x, y].map(|value| if it.has("abs") { b.unary(Unary::Abs, value) } else { value });
    let chosen = b.binary(op, left, right);
    if !it.has("xorsign") {
        return chosen;
    }
    let ty = b.type_of(x);
    let [x_bits, y_bits] = [x, y].map(|value| b.bits(value, 0, ir::Type::Int(ty.bits() as u8)));
    let signs = b.binary(Xor, x_bits, y_bits);
    let signs = b.bits(signs, 0, ty);
    b.binary(CopySign, chosen, signs)
}

/// `testp`, for which a zero is normal.
pub fn test(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let b = &mut cx.b;
    let ty = it.ty().ok().map(|ty| ty.scalar).filter(|ty| ty.is_float()).ok_or_else(|| it.unsupported())?;
    let x = it.read(b, 0, ty)?;
    let magnitude = b.unary(Unary::Abs, x);
    let [zero, infinity] = [0.0, f64::INFINITY].map(|bound| b.number(ty, bound));
    let is_tiny = arith::is_tiny(b, x);
    let is_nonzero = b.compare(Compare::FLt, zero, magnitude);
    let is_subnormal = b.and(is_tiny, is_nonzero);
    let is_finite = arith::float_math::is_finite(b, x);
    Ok(vec![match it.parts[1] {
        "finite" => is_finite,
        "infinite" => b.compare(Compare::FEq, magnitude, infinity),
        "number" => arith::compare_floats(b, "ord", x, x),
        "notanumber" => arith::compare_floats(b, "uno", x, x),
        "subnormal" => is_subnormal,
        "normal" => b.binary(Xor, is_finite, is_subnormal),
        _ => return Err(it.unsupported()),
    }])
}
