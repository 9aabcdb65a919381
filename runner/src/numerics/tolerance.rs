//! How far two values may be apart.

use crate::array::decode;
use std::fmt;
use warpcheck_ir::{Float, Type};

/// A value passes if it is equal, or `|got - want| <= atol + rtol * |want|`. A NaN matches a NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub atol: f64,
    pub rtol: f64,
    /// Whether -0 and +0 differ.
    pub signed_zeros: bool,
}

impl Tolerance {
    /// The tolerance that a user means by giving either part: the other is then zero.
    pub fn given(atol: Option<f64>, rtol: Option<f64>) -> Option<Tolerance> {
        if atol.is_none() && rtol.is_none() {
            return None;
        }
        Some(Tolerance { atol: atol.unwrap_or(0.0), rtol: rtol.unwrap_or(0.0), signed_zeros: false })
    }

    /// What always passes, before any noise is measured: the few ULPs by which math libraries differ.
    pub(crate) fn minimum(element: Type) -> Tolerance {
        let rtol = match element {
            Type::Float(format @ (Float::F32 | Float::F64)) => 16.0 * epsilon(format),
            _ => 0.0,
        };
        Tolerance { rtol, ..Tolerance::default() }
    }

    /// One ULP of `element` in place of a tolerance of zero.
    pub(crate) fn at_least_one_ulp(self, element: Type) -> Tolerance {
        match element {
            _ if self != Tolerance::default() => self,
            Type::Float(format) => Tolerance { rtol: epsilon(format), ..self },
            _ => Tolerance { atol: 1.0, ..self },
        }
    }

    /// Whether the values with these bits are near enough.
    #[inline(always)]
    pub(crate) fn admits(self, element: Type, got: u64, want: u64) -> bool {
        if got == want {
            return true;
        }
        let error = distance(element, got, want);
        let want = decode(element, want);
        let is_other_zero = want == 0.0 && error == 0.0;
        error <= self.allowance(want) && !(self.signed_zeros && is_other_zero)
    }

    #[inline(always)]
    fn allowance(self, want: f64) -> f64 {
        if want.is_finite() { self.atol + self.rtol * want.abs() } else { 0.0 }
    }
}

/// The machine epsilon: the ULP of 1.
pub(crate) fn epsilon(format: Float) -> f64 {
    0.5f64.powi(format.mantissa_bits() as i32)
}

/// How far apart two values are. A NaN is at no distance from another, and infinitely far from a number.
#[inline(always)]
pub(crate) fn distance(element: Type, a: u64, b: u64) -> f64 {
    if !element.is_float() {
        return element.signed(a).abs_diff(element.signed(b)) as f64;
    }
    match (decode(element, a), decode(element, b)) {
        (a, b) if a == b || a.is_nan() && b.is_nan() => 0.0,
        (a, b) if a.is_nan() || b.is_nan() => f64::INFINITY,
        (a, b) => (a - b).abs(),
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "atol {}, rtol {}", three_digits(self.atol), three_digits(self.rtol))
    }
}

pub(crate) fn three_digits(number: f64) -> String {
    let short: f64 = format!("{number:.2e}").parse().unwrap_or(number);
    format!("{short:?}").trim_end_matches(".0").to_owned()
}
