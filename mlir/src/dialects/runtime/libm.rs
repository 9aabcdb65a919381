//! The math functions that C, libdevice, OCML and OpenCL share, by C's names for them.

use crate::dialects::arith::float_math::{frexp, modf, positive_difference, times};
use crate::dialects::arith::{compare_floats, on_floats, on_ints};
use crate::dialects::llvm::intrinsics::is_of_class;
use crate::dialects::llvm::memory;
use crate::dialects::prelude::*;
use crate::dialects::scalars::F64;
use Binary::*;
use std::f64::consts::{FRAC_1_SQRT_2, PI};

/// For a name that may end in `f` for a `float`, or in libdevice's `d`.
pub fn find_with_suffix(name: &str) -> Option<LowerFn> {
    find(name).or_else(|| find(name.strip_suffix(['f', 'd'])?))
}

pub fn find(name: &str) -> Option<LowerFn> {
    const NAN: i64 = 0b11;
    const INFINITE: i64 = 0b10_0000_0100;
    Some(match name {
        "isnan" => |cx, op| is_of_class(cx, op, NAN),
        "isinf" => |cx, op| is_of_class(cx, op, INFINITE),
        "isfinite" | "finite" => |cx, op| is_of_class(cx, op, !(NAN | INFINITE)),
        "signbit" => |cx, op| {
            let ty = op.result_type()?.scalar()?;
            on_floats(cx, op, |b, [x]| b.bits(x, b.type_of(x).bits() - 1, ty))
        },
        "sincos" => sincos,
        "frexp" => |cx, op| with_second_result(cx, op, frexp),
        "modf" => |cx, op| with_second_result(cx, op, modf),
        "recip" => |cx, op| in_f64(cx, op, |b, [x]| constant_over(b, 1.0, x)),
        "rcbrt" => |cx, op| {
            in_f64(cx, op, |b, [x]| {
                let root = b.unary(Unary::Cbrt, x);
                constant_over(b, 1.0, root)
            })
        },
        "hypot" => |cx, op| in_f64(cx, op, |b, [x, y]| hypot(b, x, y)),
        "rhypot" => |cx, op| {
            in_f64(cx, op, |b, [x, y]| {
                let length = hypot(b, x, y);
                constant_over(b, 1.0, length)
            })
        },
        "sinpi" => |cx, op| in_f64(cx, op, |b, [x]| sine_of_half_turns(b, x, false)),
        "cospi" => |cx, op| in_f64(cx, op, |b, [x]| sine_of_half_turns(b, x, true)),
        "normcdf" | "ncdf" => |cx, op| in_f64(cx, op, normal_distribution),
        "fdim" => |cx, op| on_floats(cx, op, positive_difference),
        "nextafter" => |cx, op| on_floats(cx, op, next_after),
        "remainder" => |cx, op| in_f64(cx, op, remainder),
        _ => return same_as_op(name),
    })
}

fn same_as_op(name: &str) -> Option<LowerFn> {
    registry().lowering_of(match name {
        "fmax" => "llvm.intr.maxnum",
        "fmin" => "llvm.intr.minnum",
        "fmod" => "llvm.frem",
        "fdivide" | "divide" => "llvm.fdiv",
        "pown" => "math.fpowi",
        "powr" => "llvm.intr.pow",
        "scalbn" => "llvm.intr.ldexp",
        "mad" => "llvm.intr.fma",
        _ => {
            let in_dialect = |dialect| registry().lowering_of(&format!("{dialect}.{name}"));
            return in_dialect("llvm.intr").or_else(|| in_dialect("math"));
        }
    })
}

/// Computes in `f64`, so that a narrower result is rounded in effect once.
fn in_f64<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    f: impl Fn(&mut Builder, [Value; N]) -> Value,
) -> Result<()> {
    on_floats(cx, op, |b, operands: [Value; N]| {
        let wide = operands.map(|operand| b.resize(operand, F64, true));
        let result = f(b, wide);
        b.resize(result, b.type_of(operands[0]), true)
    })
}

fn constant_over(b: &mut Builder, constant: f64, x: Value) -> Value {
    let constant = b.number(b.type_of(x), constant);
    b.binary(FDiv, constant, x)
}

/// The larger magnitude is factored out, so that no square overflows.
fn hypot(b: &mut Builder, x: Value, y: Value) -> Value {
    let [x, y] = [x, y].map(|side| b.unary(Unary::Abs, side));
    let [zero, one, infinity] = [0.0, 1.0, f64::INFINITY].map(|number| b.number(F64, number));
    let large = b.binary(MaxNum, x, y);
    let small = b.binary(Minimum, x, y);
    let ratio = b.binary(FDiv, small, large);
    let square = b.fma(ratio, ratio, one);
    let root = b.unary(Unary::Sqrt, square);
    let length = b.binary(FMul, large, root);
    let is_flat = b.compare(Compare::FEq, small, zero);
    let is_infinite = b.compare(Compare::FEq, large, infinity);
    let is_side = b.or(is_flat, is_infinite);
    b.select(is_side, large, length)
}

/// The sine of `π x`, or its cosine. The angle is reduced exactly, so that the zeros are zeros.
fn sine_of_half_turns(b: &mut Builder, x: Value, is_cosine: bool) -> Value {
    let whole = b.unary(Unary::RoundEven, x);
    let mut rest = b.binary(FSub, x, whole);
    let [zero, half, two] = [0.0, 0.5, 2.0].map(|number| b.number(F64, number));
    if is_cosine {
        let distance = b.unary(Unary::Abs, rest);
        rest = b.binary(FSub, half, distance);
    }
    let angle = times(b, rest, PI);
    let sine = b.unary(Unary::Sin, angle);
    let parity = b.binary(FRem, whole, two);
    let is_even = b.compare(Compare::FEq, parity, zero);
    let opposite = b.binary(FSub, zero, sine);
    b.select(is_even, sine, opposite)
}

fn normal_distribution(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let scaled = times(b, x, -FRAC_1_SQRT_2);
    let tail = b.unary(Unary::Erfc, scaled);
    times(b, tail, 0.5)
}

fn next_after(b: &mut Builder, [x, toward]: [Value; 2]) -> Value {
    let ty = b.type_of(x);
    let zero = b.number(ty, 0.0);
    let bits = b.bits(x, 0, ir::Type::Int(ty.bits() as u8));
    let [larger, smaller] = [1, -1].map(|step| b.with_constant(Add, bits, step));
    let goes_down = b.compare(Compare::FLt, toward, x);
    let is_positive = b.compare(Compare::FLt, zero, x);
    let grows = b.binary(Xor, goes_down, is_positive);
    let stepped = b.select(grows, larger, smaller);
    let stepped = b.bits(stepped, 0, ty);
    let least = b.constant(ty, 1);
    let least = b.binary(CopySign, least, toward);
    let is_zero = b.compare(Compare::FEq, x, zero);
    let next = b.select(is_zero, least, stepped);
    // This is `toward` if the two are equal, and a NaN if either is one.
    let same = b.binary(Minimum, x, toward);
    let same = b.binary(CopySign, same, toward);
    let moves = compare_floats(b, "one", x, toward);
    b.select(moves, next, same)
}

/// `x - n y` for the nearest integer `n`, the even one of two.
fn remainder(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let y = b.unary(Unary::Abs, y);
    let double = times(b, y, 2.0);
    let rest = b.binary(FRem, x, double);
    let quotient = b.binary(FDiv, rest, y);
    let count = b.unary(Unary::RoundEven, quotient);
    let count = b.unary(Unary::Neg, count);
    let reduced = b.fma(count, y, rest);
    let zero = b.number(F64, 0.0);
    let is_reduced = b.compare(Compare::FEq, count, zero);
    b.select(is_reduced, rest, reduced)
}

fn float_operand(cx: &Lowering, op: &Operation) -> Result<Value> {
    let x = cx.operands(op).scalar(0)?;
    op.require(cx.b.type_of(x).is_float(), "needs a float").map(|()| x)
}

fn store_through(cx: &mut Lowering, op: &Operation, position: usize, value: Value) -> Result<()> {
    let ty = cx.b.type_of(value).into();
    memory::store_value(cx, cx.operands(op).pointer(position)?, &value.into(), &ty, None)
}

/// A function that returns its first result, and stores its second through a pointer.
fn with_second_result(cx: &mut Lowering, op: &Operation, f: fn(&mut Builder, Value) -> [Value; 2]) -> Result<()> {
    let x = float_operand(cx, op)?;
    let [first, second] = f(&mut cx.b, x);
    store_through(cx, op, 1, second)?;
    cx.set_result(op, first)
}

/// C's stores both results, and OpenCL's returns the sine.
fn sincos(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let both = |b: &mut Builder, x| [Unary::Sin, Unary::Cos].map(|function| b.unary(function, x));
    if !op.results.is_empty() {
        return with_second_result(cx, op, both);
    }
    let x = float_operand(cx, op)?;
    let [sine, cosine] = both(&mut cx.b, x);
    store_through(cx, op, 1, sine)?;
    store_through(cx, op, 2, cosine)
}

/// Half the sum of two integers, with no overflow.
pub fn average(cx: &mut Lowering, op: &Operation, signed: bool, rounds_up: bool) -> Result<()> {
    on_ints(cx, op, |b, [x, y]| {
        let differing = b.binary(Xor, x, y);
        let half = b.with_constant(if signed { ShrS } else { ShrU }, differing, 1);
        let base = b.binary(if rounds_up { Or } else { And }, x, y);
        b.binary(if rounds_up { Sub } else { Add }, base, half)
    })
}
