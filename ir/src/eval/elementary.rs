//! The `f32` functions that kernels use most, written without branches so that they vectorise.
//!
//! Each is within one ULP of the exact result. All but the exponentials get there by working in `f64`.

use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LN_2, LOG2_E, PI};

/// The ULP of this number is 1, so adding it rounds to an integer and leaves that in the low bits.
pub const INTEGER_SHIFTER: f64 = (3u64 << 51) as f64;
/// The greatest magnitude that [`sin_in_range`] and [`cos_in_range`] take.
pub const MAX_ANGLE: f32 = 1e9;

#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Cody-Waite range reduction: the high part of ln 2 is short enough that its product with the exponent is exact.
    const LN_2_HIGH: f32 = 0.693_145_75;
    const LN_2_LOW: f32 = 1.428_606_8e-6;
    let x = x.clamp(-105.0, 89.0);
    let (whole, exponent) = nearest_integer(x, std::f32::consts::LOG2_E);
    let reduced = whole.mul_add(-LN_2_LOW, whole.mul_add(-LN_2_HIGH, x));
    scaled_exp(reduced, exponent)
}

#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    let x = x.clamp(-152.0, 129.0);
    let (whole, exponent) = nearest_integer(x, 1.0);
    scaled_exp((x - whole) * std::f32::consts::LN_2, exponent)
}

/// The integer nearest to `x * factor`, as a float and as an integer.
#[inline(always)]
fn nearest_integer(x: f32, factor: f32) -> (f32, i32) {
    // The `f32` counterpart of `INTEGER_SHIFTER`.
    const SHIFTER: f32 = (3 << 22) as f32;
    let shifted = x.mul_add(factor, SHIFTER);
    (shifted - SHIFTER, shifted.to_bits().wrapping_sub(SHIFTER.to_bits()) as i32)
}

/// `e^r * 2^exponent` for `|r| <= ln 2 / 2`, by a Taylor series. It scales in two steps, so neither factor overflows.
#[inline(always)]
fn scaled_exp(r: f32, exponent: i32) -> f32 {
    let power_of_two = |exponent: i32| f32::from_bits((exponent.wrapping_add(127) as u32) << 23);
    let square = r * r;
    let high = r.mul_add(1.0 / 5040.0, 1.0 / 720.0).mul_add(square, r.mul_add(1.0 / 120.0, 1.0 / 24.0));
    let series = high.mul_add(square, r.mul_add(1.0 / 6.0, 0.5)).mul_add(r, 1.0).mul_add(r, 1.0);
    series * power_of_two(exponent >> 1) * power_of_two(exponent.wrapping_sub(exponent >> 1))
}

/// The polynomial in `x` with these coefficients, the constant first.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut sum = coefficients[N - 1];
    for i in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[i]);
    }
    sum
}

/// [`polynomial`] as four independent Horner chains, which shortens the critical path.
#[inline(always)]
fn long_polynomial(x: f64, coefficients: [f64; 48]) -> f64 {
    let fourth = (x * x) * (x * x);
    let chain = |first: usize| polynomial::<12>(fourth, std::array::from_fn(|i| coefficients[first + 4 * i]));
    polynomial(x, [chain(0), chain(1), chain(2), chain(3)])
}

/// `scale^i / (first * (first + step) * ... * (first + i * step))` for each `i`.
const fn series<const N: usize>(scale: f64, first: f64, step: f64) -> [f64; N] {
    let mut terms = [1.0 / first; N];
    let mut i = 1;
    while i < N {
        terms[i] = terms[i - 1] * scale / (first + i as f64 * step);
        i += 1;
    }
    terms
}

/// Gives `(fraction, scale)` with `e^x = (1 + fraction) * scale`, to about ten digits. `scale` is a power of two, and
/// must be in the normal range of `f64`.
#[inline(always)]
fn exp_parts(x: f64) -> (f64, f64) {
    let shifted = x.mul_add(LOG2_E, INTEGER_SHIFTER);
    let r = (shifted - INTEGER_SHIFTER).mul_add(-LN_2, x);
    let fraction = r * polynomial(r, const { series::<9>(1.0, 1.0, 1.0) });
    let scale = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    (fraction, scale)
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    let (fraction, scale) = exp_parts(2.0 * f64::from(x.abs().clamp(0.0, 10.0)));
    let expm1 = fraction.mul_add(scale, scale - 1.0);
    ((expm1 / (expm1 + 2.0)) as f32).copysign(x)
}

#[inline(always)]
pub fn erf(x: f32) -> f32 {
    let x = f64::from(x.clamp(-4.0, 4.0));
    let (fraction, scale) = exp_parts(-x * x);
    // This series has only positive terms, so nothing cancels.
    let sum = x * long_polynomial(x * x, const { series::<48>(2.0, 1.0, 2.0) });
    (FRAC_2_SQRT_PI * fraction.mul_add(scale, scale) * sum) as f32
}

#[inline(always)]
pub fn log(x: f32) -> f32 {
    logarithm(x, LN_2, 1.0)
}

#[inline(always)]
pub fn log2(x: f32) -> f32 {
    logarithm(x, 1.0, LOG2_E)
}

/// The logarithm to the base in which 2 and e have these logarithms.
#[inline(always)]
fn logarithm(x: f32, of_two: f64, of_e: f64) -> f32 {
    // Splits x into a power of two and a factor between sqrt(1/2) and sqrt(2).
    let bits = f64::from(x).to_bits();
    let above = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits());
    let factor = f64::from_bits(bits.wrapping_sub(above & (0xFFF << 52)));
    let exponent = f64::from((above >> 32) as i32 >> 20);
    // log(factor) = 2 atanh(ratio), whose series has only odd powers.
    let ratio = (factor - 1.0) / (factor + 1.0);
    let odd_powers = polynomial(ratio * ratio, [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0, 2.0 / 11.0]);
    let finite = exponent.mul_add(of_two, ratio * odd_powers * of_e) as f32;
    let special = if x == 0.0 {
        f32::NEG_INFINITY
    } else if x > 0.0 {
        x
    } else {
        f32::NAN
    };
    if (x > 0.0) & (x < f32::INFINITY) { finite } else { special }
}

#[inline(always)]
pub fn sin(x: f32) -> f32 {
    if x.abs() <= MAX_ANGLE { sin_in_range(x) } else { libm::sinf(x) }
}

#[inline(always)]
pub fn cos(x: f32) -> f32 {
    if x.abs() <= MAX_ANGLE { cos_in_range(x) } else { libm::cosf(x) }
}

#[inline(always)]
pub fn sin_in_range(x: f32) -> f32 {
    let shifted = f64::from(x).mul_add(FRAC_1_PI, INTEGER_SHIFTER);
    sin_past_zero(x, shifted - INTEGER_SHIFTER, shifted.to_bits())
}

#[inline(always)]
pub fn cos_in_range(x: f32) -> f32 {
    let shifted = f64::from(x).mul_add(FRAC_1_PI, 0.5) + INTEGER_SHIFTER;
    sin_past_zero(x, shifted - INTEGER_SHIFTER - 0.5, shifted.to_bits())
}

/// `sin(x - zero * π)` for an angle of at most π/2, negated if `parity` is odd.
#[inline(always)]
fn sin_past_zero(x: f32, zero: f64, parity: u64) -> f32 {
    // What `PI` lacks of π.
    const PI_LOW: f64 = 1.224_646_799_147_353_2e-16;
    const TAYLOR: [f64; 7] =
        [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0, 1.0 / 6_227_020_800.0];
    let angle = zero.mul_add(-PI_LOW, zero.mul_add(-PI, x.into()));
    let sine = angle * polynomial(angle * angle, TAYLOR);
    f64::from_bits(sine.to_bits() ^ parity << 63) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_is_within_one_ulp_of_the_exact_result() {
        let specials =
            [0.0, -0.0, 1.0, PI as f32, PI as f32 / 2.0, MAX_ANGLE, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
        for x in (0..=u32::MAX).step_by(9973).map(f32::from_bits).chain(specials) {
            let got = [exp(x), exp2(x), tanh(x), erf(x), log(x), log2(x), sin(x), cos(x)];
            let exact = [libm::exp, libm::exp2, libm::tanh, libm::erf, libm::log, libm::log2, libm::sin, libm::cos];
            let want = exact.map(|exact| exact(x.into()) as f32);
            for (got, want) in got.into_iter().zip(want) {
                assert!(
                    got.to_bits().abs_diff(want.to_bits()) <= 1 || got.is_nan() && want.is_nan(),
                    "{x}: {got}, not {want}"
                );
            }
        }
    }
}
