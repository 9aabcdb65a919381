//! Rounding modes, and conversions to a narrower float under each of them.

use super::float_math::has_negative_zero;
use crate::dialects::prelude::*;
use RoundingMode::*;

#[derive(Clone, Copy, PartialEq)]
pub enum RoundingMode {
    NearestEven,
    Downward,
    Upward,
    TowardZero,
    NearestAway,
}

/// Each mode with its keyword in `arith`, in the order of the enumeration's values.
const KEYWORDS: [(RoundingMode, &str); 5] = [
    (NearestEven, "to_nearest_even"),
    (Downward, "downward"),
    (Upward, "upward"),
    (TowardZero, "toward_zero"),
    (NearestAway, "to_nearest_away"),
];

impl RoundingMode {
    /// The mode that the op states. Generic form has it as a property, and custom form as a bare keyword.
    pub fn stated(op: &Operation) -> Result<Option<RoundingMode>> {
        let keywords = KEYWORDS.map(|(_, keyword)| keyword);
        let property = op.attr("roundingmode").map(|_| op.enum_case("roundingmode", &keywords)).transpose()?;
        let stated = KEYWORDS.into_iter().find(|&(_, keyword)| property == Some(keyword) || op.flag(keyword));
        Ok(stated.map(|(mode, _)| mode))
    }

    /// Refuses `op` unless this mode rounds to nearest even.
    pub fn require_nearest_even(self, op: &Operation) -> Result<()> {
        if self == NearestEven {
            return Ok(());
        }
        let (_, keyword) = KEYWORDS[self as usize];
        Err(op.unsupported(format!("with the rounding mode `{keyword}`")))
    }

    /// Rounds the float `x` to the format `to`. If that has no infinities, `x` must be within its range.
    ///
    /// Any other mode is within one ULP of rounding to nearest even, so it corrects that result.
    pub fn narrow(self, b: &mut Builder, x: Value, to: ir::Type) -> Value {
        let nearest = b.resize(x, to, true);
        match self {
            NearestEven => nearest,
            TowardZero => toward_zero(b, x, nearest),
            NearestAway => ties_away(b, x, nearest),
            Downward | Upward => {
                let inward = toward_zero(b, x, nearest);
                let outward = away_from_zero(b, x, nearest);
                let zero = b.number(b.type_of(x), 0.0);
                let is_negative = b.compare(Compare::FLt, x, zero);
                if self == Downward {
                    b.select(is_negative, outward, inward)
                } else {
                    b.select(is_negative, inward, outward)
                }
            }
        }
    }
}

/// Refuses an op that states another mode than rounding to nearest even.
pub fn require_default_rounding(op: &Operation) -> Result<()> {
    RoundingMode::stated(op)?.unwrap_or(NearestEven).require_nearest_even(op)
}

/// The magnitudes of `exact` and of `rounded`, both in the type of `exact`.
fn magnitudes(b: &mut Builder, exact: Value, rounded: Value) -> [Value; 2] {
    let widened = b.resize(rounded, b.type_of(exact), true);
    [exact, widened].map(|value| b.unary(Unary::Abs, value))
}

/// The float whose magnitude is `ulps` ULPs more than that of `x`.
fn neighbour(b: &mut Builder, x: Value, ulps: i64) -> Value {
    let ty = b.type_of(x);
    let bits = b.bits(x, 0, ir::Type::Int(ty.bits() as u8));
    let mut bits = b.with_constant(Binary::Add, bits, ulps);
    if matches!(ty, ir::Type::Float(format) if !has_negative_zero(format)) {
        // The bits of a negative zero would be this format's NaN.
        let is_negative_zero = b.equals(bits, 1 << (ty.bits() - 1));
        let zero = b.int(b.type_of(bits), 0);
        bits = b.select(is_negative_zero, zero, bits);
    }
    b.bits(bits, 0, ty)
}

fn toward_zero(b: &mut Builder, exact: Value, nearest: Value) -> Value {
    let [magnitude, rounded] = magnitudes(b, exact, nearest);
    let grew = b.compare(Compare::FLt, magnitude, rounded);
    let smaller = neighbour(b, nearest, -1);
    b.select(grew, smaller, nearest)
}

fn away_from_zero(b: &mut Builder, exact: Value, nearest: Value) -> Value {
    let [magnitude, rounded] = magnitudes(b, exact, nearest);
    let shrank = b.compare(Compare::FLt, rounded, magnitude);
    let larger = neighbour(b, nearest, 1);
    b.select(shrank, larger, nearest)
}

fn ties_away(b: &mut Builder, exact: Value, nearest: Value) -> Value {
    let outward = away_from_zero(b, exact, nearest);
    let [magnitude, rounded] = magnitudes(b, exact, nearest);
    let [_, next] = magnitudes(b, exact, outward);
    let below = b.binary(Binary::FSub, magnitude, rounded);
    let above = b.binary(Binary::FSub, next, magnitude);
    let is_tie = b.compare(Compare::FEq, below, above);
    b.select(is_tie, outward, nearest)
}
