//! Sums, products, functions and comparisons.

use super::{Registers, StepFn, map, map_halves, map_wide, test};
use crate::step::{Formula, Step};
use warpcheck_ir::{Binary, Compare, Convert, Expr, Type, Unary, eval};

macro_rules! step_fn_for_binary {
    ($value:expr, $name:ident => $function:expr) => {
        step_fn_for!($value, $name: Binary [
            Add Sub Mul MulHighS MulHighU DivS DivU RemS RemU And Or Xor Shl ShrS ShrU MinS MaxS MinU MaxU
            FAdd FSub FMul FDiv Minimum Maximum MinNum MaxNum CopySign Pow
        ] => $function)
    };
}

macro_rules! step_fn_for_compare {
    ($value:expr, $name:ident => $function:expr) => {
        step_fn_for!($value, $name: Compare [Eq Ne LtS LeS LtU LeU FEq FLt FLe] => $function).expect("all are listed")
    };
}

#[inline(always)]
pub fn binary32(op: Binary, a: u32, b: u32) -> u32 {
    match op {
        Binary::DivS | Binary::DivU | Binary::RemS | Binary::RemU => divide(op, a, b),
        _ => eval::binary(op, if op.is_float() { Type::F32 } else { Type::I32 }, a.into(), b.into()) as u32,
    }
}

/// SIMD cannot divide integers, but `f64` can. With a half added, the quotient is too far from an integer for rounding
/// to change how it truncates. The reciprocal of a scalar is then taken only once.
#[inline(always)]
fn divide(op: Binary, a: u32, b: u32) -> u32 {
    let widen = |word: u32| if op.is_signed() { f64::from(word as i32) } else { f64::from(word) };
    let dividend = widen(a) + 0.5f64.copysign(widen(a));
    let quotient = ((dividend * widen(b).recip()).trunc() + eval::INTEGER_SHIFTER).to_bits() as u32;
    let result =
        if matches!(op, Binary::DivS | Binary::DivU) { quotient } else { a.wrapping_sub(quotient.wrapping_mul(b)) };
    std::hint::select_unpredictable(b == 0, 0, result)
}

#[inline(always)]
fn compare32(op: Compare, a: u32, b: u32) -> bool {
    eval::compare(op, if op.is_float() { Type::F32 } else { Type::I32 }, a.into(), b.into())
}

pub fn binary(op: Binary) -> Option<StepFn> {
    step_fn_for_binary!(op, OP => |r: &mut _, s: &_| map(r, s, #[inline(always)] |[a, b], _| binary32(OP, a, b)))
}

pub fn binary_with_scalar(op: Binary) -> Option<StepFn> {
    step_fn_for_binary!(op, OP => |r: &mut _, s: &_| map(r, s, #[inline(always)] |[a], b| binary32(OP, a, b as u32)))
}

/// For the ops that often have a scalar on the left, and cannot swap their operands.
pub fn scalar_with_binary(op: Binary) -> Option<StepFn> {
    step_fn_for!(op, OP: Binary [Sub Shl ShrU FSub FDiv] => |r: &mut _, s: &_| map(r, s, #[inline(always)] |[b], a| binary32(OP, a as u32, b)))
}

/// A step function for a formula with a 64-bit operand or result. Each of those is a low and a high register.
pub fn wide(formula: Formula) -> Option<StepFn> {
    macro_rules! on {
        ($count:literal, |$values:pat_param| $result:expr) => {
            |r: &mut _, s: &_| {
                map_wide::<$count, { 2 * $count }>(
                    r,
                    s,
                    #[inline(always)]
                    |$values| $result,
                )
            }
        };
    }
    match (formula.expr, formula.operands[0], formula.result) {
        (Expr::Binary(Binary::Add, ..), Type::I64, _) => Some(|r, s| map_halves(r, s, add_halves)),
        (Expr::Binary(Binary::Sub, ..), Type::I64, _) => Some(|r, s| map_halves(r, s, subtract_halves)),
        (Expr::Binary(op, ..), Type::I64, _) => {
            step_fn_for!(op, OP: Binary [Mul DivS DivU RemS RemU Shl ShrS ShrU MinS MaxS MinU MaxU] => on!(2, |[a, b]| eval::binary(OP, Type::I64, a, b)))
        }
        (Expr::Binary(op, ..), Type::F64, _) => {
            step_fn_for!(op, OP: Binary [FAdd FSub FMul FDiv Minimum Maximum MinNum MaxNum] => on!(2, |[a, b]| eval::binary(OP, Type::F64, a, b)))
        }
        (Expr::Unary(op, _), Type::F64, _) => {
            step_fn_for!(op, OP: Unary [Neg Abs Sqrt Rsqrt Exp] => on!(1, |[a]| eval::unary(OP, Type::F64, a)))
        }
        (Expr::Compare(op, ..), Type::F64, _) => {
            step_fn_for!(op, OP: Compare [FEq FLt FLe] => on!(2, |[a, b]| eval::compare(OP, Type::F64, a, b).into()))
        }
        (Expr::Fma(..), Type::F64, _) => Some(on!(3, |[a, b, c]| eval::fma(Type::F64, a, b, c))),
        (Expr::Convert(op, _), from, to) => {
            macro_rules! one_of {
                ($($op:ident $from:ident $to:ident),*) => {
                    match (op, from, to) {
                        $((Convert::$op, Type::$from, Type::$to) => Some(on!(1, |[a]| eval::convert(Convert::$op, Type::$from, Type::$to, a))),)*
                        _ => None,
                    }
                };
            }
            one_of!(
                FloatToFloat F32 F64, FloatToFloat F64 F32,
                SignedToFloat I64 F32, SignedToFloat I64 F64, SignedToFloat I32 F64, UnsignedToFloat I64 F32,
                FloatToSigned F32 I64, FloatToSigned F64 I64, FloatToSigned F64 I32
            )
        }
        _ => None,
    }
}

#[inline(always)]
fn add_halves([a_low, a_high, b_low, b_high]: [u32; 4]) -> [u32; 2] {
    let low = a_low.wrapping_add(b_low);
    [low, a_high.wrapping_add(b_high).wrapping_add((low < a_low).into())]
}

#[inline(always)]
fn subtract_halves([a_low, a_high, b_low, b_high]: [u32; 4]) -> [u32; 2] {
    [a_low.wrapping_sub(b_low), a_high.wrapping_sub(b_high).wrapping_sub((a_low < b_low).into())]
}

/// `a * b + c`, rounded after each.
#[inline(always)]
fn product_plus(add: Binary, a: u32, b: u32, c: u32) -> u32 {
    binary32(add, binary32(if add.is_float() { Binary::FMul } else { Binary::Mul }, a, b), c)
}

pub fn multiply_then_add(add: Binary) -> StepFn {
    step_fn_for!(add, OP: Binary [Add FAdd] => |r: &mut _, s: &_| map(r, s, #[inline(always)] |[a, b, c], _| product_plus(OP, a, b, c)))
        .expect("it is a sum")
}

pub fn scale_then_add(add: Binary) -> StepFn {
    step_fn_for!(add, OP: Binary [Add FAdd] => |r: &mut _, s: &_| map(r, s, #[inline(always)] |[a, c], b| product_plus(OP, a, b as u32, c)))
        .expect("it is a sum")
}

/// `a * b + c` with one rounding, and with `a` negated if `NEGATES`.
#[inline(always)]
fn fused<const NEGATES: bool>(a: u32, b: u32, c: u32) -> u32 {
    let a = if NEGATES { eval::unary(Unary::Neg, Type::F32, a.into()) } else { a.into() };
    eval::fma(Type::F32, a, b.into(), c.into()) as u32
}

pub fn fma<const NEGATES: bool>(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[a, b, c], _| fused::<NEGATES>(a, b, c),
    );
}

/// Its second factor is the scalar.
pub fn fma_with_scalar<const NEGATES: bool>(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[a, c], b| fused::<NEGATES>(a, b as u32, c),
    );
}

pub fn unary(op: Unary) -> Option<StepFn> {
    step_fn_for!(op, OP: Unary [
        LeadingZeros CountOnes Neg Abs Floor Ceil Trunc Round RoundEven Sqrt Rsqrt Exp Exp2 Log Log2 Log1p Sin Cos Tanh Erf
    ] => |r: &mut Registers, s: &Step| {
        // Only a huge angle needs the branch that would keep the loop from vectorising.
        if matches!(OP, Unary::Sin | Unary::Cos) && r.has_magnitude_up_to(s.operand(0), eval::MAX_ANGLE) {
            return map(r, s, #[inline(always)] |[a], _| of_angle_in_range(OP, f32::from_bits(a)).to_bits());
        }
        map(r, s, #[inline(always)] |[a], _| eval::unary(OP, if OP.is_float() { Type::F32 } else { Type::I32 }, a.into()) as u32)
    })
}

#[inline(always)]
fn of_angle_in_range(op: Unary, angle: f32) -> f32 {
    if op == Unary::Sin { eval::sin_in_range(angle) } else { eval::cos_in_range(angle) }
}

pub fn compare(op: Compare) -> StepFn {
    step_fn_for_compare!(op, OP => |r: &mut _, s: &_| test(r, s, #[inline(always)] |[a, b], _| compare32(OP, a, b)))
}

pub fn compare_with_scalar(op: Compare, scalar_first: bool) -> StepFn {
    if scalar_first {
        step_fn_for_compare!(op, OP => |r: &mut _, s: &_| test(r, s, #[inline(always)] |[b], a| compare32(OP, a, b)))
    } else {
        step_fn_for_compare!(op, OP => |r: &mut _, s: &_| test(r, s, #[inline(always)] |[a], b| compare32(OP, a, b)))
    }
}
