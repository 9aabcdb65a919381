//! The extended instructions of GLSL and of OpenCL that work on each component. Those on whole vectors are in `linear`.
//!
//! Where GLSL leaves a choice, `Round` takes ties to even, and `FMin` and `FMax` take the other operand of a NaN.

use super::{listed_types, memory, same_type};
use crate::dialects::arith::float_math::{fraction, frexp, is_finite, positive_difference, step, times};
use crate::dialects::arith::{common_element, float, integer, on_floats, on_ints, saturate};
use crate::dialects::hardware::packed::reinterpret_bits;
use crate::dialects::llvm::intrinsics::lower_to_pair;
use crate::dialects::llvm::lower_as;
use crate::dialects::prelude::*;
use crate::dialects::{complex, runtime};
use Binary::*;
use std::f64::consts::PI;

pub static OPS: &[OpDef] = &[
    same_type("spirv.GL.FAbs", |cx, op| lower_as(cx, op, "math.absf")),
    same_type("spirv.GL.SAbs", super::arithmetic::magnitude),
    same_type("spirv.GL.Ceil", |cx, op| lower_as(cx, op, "math.ceil")),
    same_type("spirv.GL.Floor", |cx, op| lower_as(cx, op, "math.floor")),
    same_type("spirv.GL.Trunc", |cx, op| lower_as(cx, op, "math.trunc")),
    same_type("spirv.GL.Round", |cx, op| lower_as(cx, op, "math.roundeven")),
    same_type("spirv.GL.RoundEven", |cx, op| lower_as(cx, op, "math.roundeven")),
    same_type("spirv.GL.Sqrt", |cx, op| lower_as(cx, op, "math.sqrt")),
    same_type("spirv.GL.InverseSqrt", |cx, op| lower_as(cx, op, "math.rsqrt")),
    same_type("spirv.GL.Exp", |cx, op| lower_as(cx, op, "math.exp")),
    same_type("spirv.GL.Exp2", |cx, op| lower_as(cx, op, "math.exp2")),
    same_type("spirv.GL.Log", |cx, op| lower_as(cx, op, "math.log")),
    same_type("spirv.GL.Log2", |cx, op| lower_as(cx, op, "math.log2")),
    same_type("spirv.GL.Pow", |cx, op| lower_as(cx, op, "math.powf")),
    same_type("spirv.GL.Fma", |cx, op| lower_as(cx, op, "math.fma")),
    same_type("spirv.GL.Sin", |cx, op| lower_as(cx, op, "math.sin")),
    same_type("spirv.GL.Cos", |cx, op| lower_as(cx, op, "math.cos")),
    same_type("spirv.GL.Tan", |cx, op| lower_as(cx, op, "math.tan")),
    same_type("spirv.GL.Asin", |cx, op| lower_as(cx, op, "math.asin")),
    same_type("spirv.GL.Acos", |cx, op| lower_as(cx, op, "math.acos")),
    same_type("spirv.GL.Atan", |cx, op| lower_as(cx, op, "math.atan")),
    same_type("spirv.GL.Atan2", |cx, op| lower_as(cx, op, "math.atan2")),
    same_type("spirv.GL.Sinh", |cx, op| lower_as(cx, op, "math.sinh")),
    same_type("spirv.GL.Cosh", |cx, op| lower_as(cx, op, "math.cosh")),
    same_type("spirv.GL.Tanh", |cx, op| lower_as(cx, op, "math.tanh")),
    same_type("spirv.GL.Asinh", |cx, op| lower_as(cx, op, "math.asinh")),
    same_type("spirv.GL.Acosh", |cx, op| lower_as(cx, op, "math.acosh")),
    same_type("spirv.GL.Atanh", |cx, op| lower_as(cx, op, "math.atanh")),
    same_type("spirv.GL.FMin", |cx, op| float(cx, op, MinNum)),
    same_type("spirv.GL.FMax", |cx, op| float(cx, op, MaxNum)),
    same_type("spirv.GL.NMin", |cx, op| float(cx, op, MinNum)),
    same_type("spirv.GL.NMax", |cx, op| float(cx, op, MaxNum)),
    same_type("spirv.GL.SMin", |cx, op| integer(cx, op, MinS)),
    same_type("spirv.GL.SMax", |cx, op| integer(cx, op, MaxS)),
    same_type("spirv.GL.UMin", |cx, op| integer(cx, op, MinU)),
    same_type("spirv.GL.UMax", |cx, op| integer(cx, op, MaxU)),
    same_type("spirv.GL.FClamp", |cx, op| clamp(cx, op, MaxNum, MinNum)),
    same_type("spirv.GL.NClamp", |cx, op| clamp(cx, op, MaxNum, MinNum)),
    same_type("spirv.GL.SClamp", |cx, op| clamp(cx, op, MaxS, MinS)),
    same_type("spirv.GL.UClamp", |cx, op| clamp(cx, op, MaxU, MinU)),
    same_type("spirv.GL.FSign", |cx, op| on_floats(cx, op, sign)),
    same_type("spirv.GL.SSign", |cx, op| on_ints(cx, op, sign)),
    same_type("spirv.GL.Fract", |cx, op| on_floats(cx, op, fraction)),
    same_type("spirv.GL.Radians", |cx, op| on_floats(cx, op, |b, [x]| times(b, x, PI / 180.0))),
    same_type("spirv.GL.Degrees", |cx, op| on_floats(cx, op, |b, [x]| times(b, x, 180.0 / PI))),
    same_type("spirv.GL.Step", |cx, op| on_floats(cx, op, step)),
    same_type("spirv.GL.SmoothStep", |cx, op| on_floats(cx, op, smooth_step)),
    same_type("spirv.GL.FindILsb", |cx, op| on_ints(cx, op, lowest_bit)),
    same_type("spirv.GL.FindUMsb", |cx, op| on_ints(cx, op, highest_bit)),
    same_type("spirv.GL.FindSMsb", |cx, op| on_ints(cx, op, highest_bit_unlike_sign)),
    op("spirv.GL.FMix", "x y a", "$x : type($x) , $y : type($y) , $a : type($a) -> type(result)", |cx, op| {
        on_floats(cx, op, weighted_mix)
    }),
    op("spirv.GL.Ldexp", "x exp", "$x : type($x) , $exp : type($exp) -> type(result)", |cx, op| {
        lower_as(cx, op, "llvm.intr.ldexp")
    }),
    listed_types("spirv.GL.FrexpStruct", fraction_and_exponent),
    listed_types("spirv.GL.PackHalf2x16", |cx, op| pack(cx, op, |b, x| b.resize(x, ir::Type::F16, true))),
    listed_types("spirv.GL.PackSnorm4x8", |cx, op| pack(cx, op, to_snorm8)),
    listed_types("spirv.GL.UnpackHalf2x16", |cx, op| unpack(cx, op, ir::Type::F16, |b, x| b.widen(x, true))),
    listed_types("spirv.GL.UnpackSnorm4x8", |cx, op| unpack(cx, op, ir::Type::I8, from_snorm8)),
    same_type("spirv.CL.fabs", |cx, op| lower_as(cx, op, "math.absf")),
    same_type("spirv.CL.s_abs", |cx, op| lower_as(cx, op, "math.absi")),
    same_type("spirv.CL.rint", |cx, op| lower_as(cx, op, "math.roundeven")),
    same_type("spirv.CL.pow", |cx, op| lower_as(cx, op, "math.powf")),
    same_type("spirv.CL.clz", |cx, op| lower_as(cx, op, "math.ctlz")),
    same_type("spirv.CL.ctz", |cx, op| lower_as(cx, op, "math.cttz")),
    same_type("spirv.CL.ceil", |cx, op| lower_as(cx, op, "math.ceil")),
    same_type("spirv.CL.floor", |cx, op| lower_as(cx, op, "math.floor")),
    same_type("spirv.CL.trunc", |cx, op| lower_as(cx, op, "math.trunc")),
    same_type("spirv.CL.round", |cx, op| lower_as(cx, op, "math.round")),
    same_type("spirv.CL.sqrt", |cx, op| lower_as(cx, op, "math.sqrt")),
    same_type("spirv.CL.rsqrt", |cx, op| lower_as(cx, op, "math.rsqrt")),
    same_type("spirv.CL.cbrt", |cx, op| lower_as(cx, op, "math.cbrt")),
    same_type("spirv.CL.exp", |cx, op| lower_as(cx, op, "math.exp")),
    same_type("spirv.CL.exp2", |cx, op| lower_as(cx, op, "math.exp2")),
    same_type("spirv.CL.expm1", |cx, op| lower_as(cx, op, "math.expm1")),
    same_type("spirv.CL.log", |cx, op| lower_as(cx, op, "math.log")),
    same_type("spirv.CL.log2", |cx, op| lower_as(cx, op, "math.log2")),
    same_type("spirv.CL.log10", |cx, op| lower_as(cx, op, "math.log10")),
    same_type("spirv.CL.log1p", |cx, op| lower_as(cx, op, "math.log1p")),
    same_type("spirv.CL.fma", |cx, op| lower_as(cx, op, "math.fma")),
    same_type("spirv.CL.copysign", |cx, op| lower_as(cx, op, "math.copysign")),
    same_type("spirv.CL.erf", |cx, op| lower_as(cx, op, "math.erf")),
    same_type("spirv.CL.erfc", |cx, op| lower_as(cx, op, "math.erfc")),
    same_type("spirv.CL.sin", |cx, op| lower_as(cx, op, "math.sin")),
    same_type("spirv.CL.cos", |cx, op| lower_as(cx, op, "math.cos")),
    same_type("spirv.CL.tan", |cx, op| lower_as(cx, op, "math.tan")),
    same_type("spirv.CL.asin", |cx, op| lower_as(cx, op, "math.asin")),
    same_type("spirv.CL.acos", |cx, op| lower_as(cx, op, "math.acos")),
    same_type("spirv.CL.atan", |cx, op| lower_as(cx, op, "math.atan")),
    same_type("spirv.CL.atan2", |cx, op| lower_as(cx, op, "math.atan2")),
    same_type("spirv.CL.sinh", |cx, op| lower_as(cx, op, "math.sinh")),
    same_type("spirv.CL.cosh", |cx, op| lower_as(cx, op, "math.cosh")),
    same_type("spirv.CL.tanh", |cx, op| lower_as(cx, op, "math.tanh")),
    same_type("spirv.CL.asinh", |cx, op| lower_as(cx, op, "math.asinh")),
    same_type("spirv.CL.acosh", |cx, op| lower_as(cx, op, "math.acosh")),
    same_type("spirv.CL.atanh", |cx, op| lower_as(cx, op, "math.atanh")),
    same_type("spirv.CL.exp10", |cx, op| lower_as(cx, op, "llvm.intr.exp10")),
    same_type("spirv.CL.fmod", |cx, op| float(cx, op, FRem)),
    same_type("spirv.CL.fmin", |cx, op| float(cx, op, MinNum)),
    same_type("spirv.CL.fmax", |cx, op| float(cx, op, MaxNum)),
    same_type("spirv.CL.s_min", |cx, op| integer(cx, op, MinS)),
    same_type("spirv.CL.s_max", |cx, op| integer(cx, op, MaxS)),
    same_type("spirv.CL.u_min", |cx, op| integer(cx, op, MinU)),
    same_type("spirv.CL.u_max", |cx, op| integer(cx, op, MaxU)),
    same_type("spirv.CL.fclamp", |cx, op| clamp(cx, op, MaxNum, MinNum)),
    same_type("spirv.CL.s_clamp", |cx, op| clamp(cx, op, MaxS, MinS)),
    same_type("spirv.CL.u_clamp", |cx, op| clamp(cx, op, MaxU, MinU)),
    same_type("spirv.CL.mix", |cx, op| on_floats(cx, op, offset_mix)),
    same_type("spirv.CL.fdim", |cx, op| on_floats(cx, op, positive_difference)),
    same_type("spirv.CL.hypot", |cx, op| on_floats(cx, op, complex::hypotenuse)),
    listed_types("spirv.CL.ldexp", |cx, op| lower_as(cx, op, "llvm.intr.ldexp")),
    listed_types("spirv.CL.pown", |cx, op| lower_as(cx, op, "math.fpowi")),
    listed_types("spirv.CL.rootn", root),
    listed_types("spirv.CL.ilogb", binary_exponent),
    listed_types("spirv.CL.sincos", sine_and_cosine),
    op(
        "spirv.CL.printf",
        "format values*",
        "$format { , }? $values : type($format) { , types($values) }? -> type(result)",
        printf,
    ),
];

fn clamp(cx: &mut Lowering, op: &Operation, max: Binary, min: Binary) -> Result<()> {
    common_element(cx, op, max.is_float())?;
    lower_elementwise(cx, op, |b, operands| saturate::clamp(b, [max, min], operands))
}

fn clamped(b: &mut Builder, x: Value, least: f64, most: f64) -> Value {
    let least = b.number(b.type_of(x), least);
    let most = b.number(b.type_of(x), most);
    saturate::clamp(b, [MaxNum, MinNum], [x, least, most])
}

fn sign(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let ty = b.type_of(x);
    let less = if ty.is_float() { Compare::FLt } else { Compare::LtS };
    let [minus_one, zero, one] = [-1.0, 0.0, 1.0].map(|number| b.number(ty, number));
    let is_negative = b.compare(less, x, zero);
    let is_positive = b.compare(less, zero, x);
    let otherwise = b.select(is_negative, minus_one, zero);
    b.select(is_positive, one, otherwise)
}

/// `t * t * (3 - 2 * t)`, where `t` is how far `x` lies from `low` to `high`.
fn smooth_step(b: &mut Builder, [low, high, x]: [Value; 3]) -> Value {
    let distance = b.binary(FSub, x, low);
    let range = b.binary(FSub, high, low);
    let ratio = b.binary(FDiv, distance, range);
    let t = clamped(b, ratio, 0.0, 1.0);
    let three = b.number(b.type_of(t), 3.0);
    let twice = times(b, t, 2.0);
    let slope = b.binary(FSub, three, twice);
    let square = b.binary(FMul, t, t);
    b.binary(FMul, square, slope)
}

/// GLSL's `x * (1 - a) + y * a`.
fn weighted_mix(b: &mut Builder, [x, y, a]: [Value; 3]) -> Value {
    let one = b.number(b.type_of(a), 1.0);
    let rest = b.binary(FSub, one, a);
    let from_x = b.binary(FMul, x, rest);
    let from_y = b.binary(FMul, y, a);
    b.binary(FAdd, from_x, from_y)
}

/// OpenCL's `x + (y - x) * a`.
fn offset_mix(b: &mut Builder, [x, y, a]: [Value; 3]) -> Value {
    let distance = b.binary(FSub, y, x);
    let offset = b.binary(FMul, distance, a);
    b.binary(FAdd, x, offset)
}

/// The number of the lowest bit that is set, or -1.
fn lowest_bit(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let none = b.int(b.type_of(x), -1);
    let is_zero = b.equals(x, 0);
    let position = b.unary(Unary::TrailingZeros, x);
    b.select(is_zero, none, position)
}

/// The number of the highest bit that is set, or -1.
pub fn highest_bit(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let ty = b.type_of(x);
    let top = b.constant(ty, (ty.bits() - 1).into());
    let zeros = b.unary(Unary::LeadingZeros, x);
    b.sub(top, zeros)
}

fn highest_bit_unlike_sign(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let signs = b.with_constant(ShrS, x, (b.type_of(x).bits() - 1).into());
    let unlike = b.binary(Xor, x, signs);
    highest_bit(b, [unlike])
}

fn fraction_and_exponent(cx: &mut Lowering, op: &Operation) -> Result<()> {
    lower_to_pair(cx, op, true, |b, [x]| frexp(b, x))
}

/// C's `ilogb`: the least `i32` for zero, and the greatest for an infinity or a NaN.
fn binary_exponent(cx: &mut Lowering, op: &Operation) -> Result<()> {
    on_floats(cx, op, |b, [x]| {
        let [_, exponent] = frexp(b, x);
        let exponent = b.with_constant(Sub, exponent, 1);
        let zero = b.number(b.type_of(x), 0.0);
        let [least, greatest] = [i32::MIN, i32::MAX].map(|number| b.int(ir::Type::I32, number.into()));
        let is_zero = b.compare(Compare::FEq, x, zero);
        let is_finite = is_finite(b, x);
        let if_finite = b.select(is_zero, least, exponent);
        b.select(is_finite, if_finite, greatest)
    })
}

/// The `n`th root. It is computed in `f64`, because `pow` magnifies the rounding error of `1 / n`.
fn root(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = cx.operands(op).type_of(0)?.scalar()?;
    op.require(ty.is_float() && !cx.operands(op).type_of(1)?.scalar()?.is_float(), "needs a float and an integer")?;
    lower_elementwise(cx, op, |b, [x, n]| {
        let [zero, one, nan] = [0.0, 1.0, f64::NAN].map(|number| b.number(ir::Type::F64, number));
        let x = b.resize(x, ir::Type::F64, true);
        let degree = b.resize(n, ir::Type::F64, true);
        let exponent = b.binary(FDiv, one, degree);
        let magnitude = b.unary(Unary::Abs, x);
        let root = b.binary(Pow, magnitude, exponent);
        let if_odd = b.binary(CopySign, root, x);
        let is_negative = b.compare(Compare::FLt, x, zero);
        let is_zeroth = b.equals(n, 0);
        let has_no_root = b.or(is_negative, is_zeroth);
        let if_even = b.select(has_no_root, nan, root);
        let is_odd = b.bits(n, 0, ir::Type::BOOL);
        let result = b.select(is_odd, if_odd, if_even);
        b.resize(result, ty, true)
    })
}

/// Gives the sine, and stores the cosine.
fn sine_and_cosine(cx: &mut Lowering, op: &Operation) -> Result<()> {
    op.require(cx.operands(op).type_of(0)?.scalar()?.is_float(), "needs floats")?;
    let angles = cx.operands(op).elements(0)?;
    let sines: Values = angles.iter().map(|&angle| cx.b.unary(Unary::Sin, angle)).collect();
    let cosines: Values = angles.iter().map(|&angle| cx.b.unary(Unary::Cos, angle)).collect();
    memory::store_through(cx, op, 1, &cosines.into())?;
    cx.set_result(op, sines)
}

fn pack(cx: &mut Lowering, op: &Operation, narrow: fn(&mut Builder, Value) -> Value) -> Result<()> {
    common_element(cx, op, true)?;
    let parts: Values = cx.operands(op).elements(0)?.iter().map(|&x| narrow(&mut cx.b, x)).collect();
    let word = reinterpret_bits(&mut cx.b, &parts, ir::Type::I32);
    cx.set_result(op, word)
}

fn unpack(cx: &mut Lowering, op: &Operation, part: ir::Type, widen: fn(&mut Builder, Value) -> Value) -> Result<()> {
    let word = cx.operands(op).typed(0, ir::Type::I32)?;
    let parts = reinterpret_bits(&mut cx.b, &[word], part);
    let floats: Values = parts.into_iter().map(|part| widen(&mut cx.b, part)).collect();
    cx.set_result(op, floats)
}

fn to_snorm8(b: &mut Builder, x: Value) -> Value {
    let unit = clamped(b, x, -1.0, 1.0);
    let steps = times(b, unit, 127.0);
    let whole = b.unary(Unary::RoundEven, steps);
    b.resize(whole, ir::Type::I8, true)
}

fn from_snorm8(b: &mut Builder, byte: Value) -> Value {
    let steps = b.resize(byte, ir::Type::F32, true);
    let most = b.number(ir::Type::F32, 127.0);
    let unit = b.binary(FDiv, steps, most);
    clamped(b, unit, -1.0, 1.0)
}

/// OpenCL's `printf` gives 0 when it succeeds.
fn printf(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let format = runtime::text(cx, op, cx.operands(op).pointer("format")?)?;
    let values = op.group("values").iter().map(|&id| cx.operands(op).scalar(id)).collect::<Result<Vec<_>>>()?;
    runtime::printf(cx, op, &format, &values)?;
    let success = constant::zero(cx, op.result_type()?)?;
    cx.set_result(op, success)
}
