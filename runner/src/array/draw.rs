//! The distributions of random inputs.

use super::element::max_finite;
use std::fmt;
use warpcheck_ir::{Float, Type};

/// The exponents of a [`Draw::Wide`] lie within this of zero, so that sums of products stay inside `f32`'s range.
const WIDE_EXPONENT: i32 = 24;

/// A distribution of random inputs. Each exposes faults that the others hide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Draw {
    /// Floats between -1 and 1, and integers between -1000 and 1000.
    Mixed,
    Positive,
    Negative,
    /// Their sums are exact in any order, and none is zero, so each term counts.
    SmallIntegers,
    /// Floats whose magnitudes lie between half of `limit` and `limit`, where an exponential overflows or vanishes.
    Large {
        signs: Signs,
        limit: u32,
    },
    /// Log-uniform magnitudes, which reach the bounds of a clamp.
    Wide,
    /// As `Mixed`, with two infinities in this argument. They expose a stray read that is multiplied by zero.
    Infinities {
        argument: u32,
    },
    /// As `Mixed`, also for indices, which then go out of range. That exposes a missing clamp.
    WildIndices,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signs {
    Mixed,
    Positive,
    Negative,
    /// Positive and negative by turns from one argument to the next, so that their products are negative.
    Alternating,
}

impl Draw {
    /// The draws that every kernel gets. The others are *stress draws*, on which right kernels may differ.
    pub(crate) const ORDINARY: [Draw; 4] = [Draw::SmallIntegers, Draw::Mixed, Draw::Positive, Draw::Negative];

    /// Is mixed into the seed, so that each kind of draw gets different random numbers.
    pub(super) fn stream(self) -> u64 {
        match self {
            Draw::Mixed | Draw::Infinities { .. } | Draw::WildIndices => 0,
            Draw::Positive => 1,
            Draw::Negative => 2,
            Draw::SmallIntegers => 3,
            Draw::Large { .. } => 4,
            Draw::Wide => 5,
        }
    }

    /// A value of `element`, made from 64 random bits.
    #[inline(always)]
    pub(crate) fn bits(self, element: Type, random: u64) -> u64 {
        match element {
            Type::F64 => {
                // Random low bits give a value the precision that an `f32` lacks.
                let low_bits = if self == Draw::SmallIntegers { 0 } else { random >> 1 & ((1 << 29) - 1) };
                f64::from(self.float(Float::F64, random)).to_bits() | low_bits
            }
            Type::Float(format) => format.round_f32(self.float(format, random)).into(),
            _ => self.integer(element, random) as u64 & element.mask(),
        }
    }

    #[inline(always)]
    fn signs(self) -> Signs {
        match self {
            Draw::Positive => Signs::Positive,
            Draw::Negative => Signs::Negative,
            Draw::Large { signs, .. } => signs,
            _ => Signs::Mixed,
        }
    }

    #[inline(always)]
    fn float(self, format: Float, random: u64) -> f32 {
        if format == Float::F8E8M0FNU {
            return (1 << (random >> 62)) as f32 / 4.0;
        }
        let signs = self.signs();
        let one_sign = (signs == Signs::Positive) | (signs == Signs::Negative);
        let high = (random >> 33) as i32;
        let fraction = (high | 1) as f32 / (1u32 << 31) as f32;
        let largest = max_finite(format) as f32;
        let magnitude = match self {
            Draw::SmallIntegers => (1 + (high >> 30)) as f32,
            Draw::Large { limit, .. } => (limit as f32).min(largest) * (0.5 + fraction / 2.0),
            Draw::Wide => {
                let least = (1 - format.bias()).max(-WIDE_EXPONENT);
                let count = (format.bias().min(WIDE_EXPONENT) - least + 1) as u32;
                let exponent = least + ((random as u32 >> 1) % count) as i32;
                (f32::from_bits(((exponent + 127) as u32) << 23) * (1.0 + fraction)).min(largest)
            }
            _ => {
                // Formats narrower than a byte have too few numbers below 1, so they range up to 4.
                let uniform = fraction * if format.bits() < 8 { 4.0 } else { 1.0 };
                let least = if one_sign { format.to_f64(1) as f32 } else { 0.0 };
                if uniform < least { least } else { uniform }
            }
        };
        let negative = random as u32 & u32::from(!one_sign) | u32::from(signs == Signs::Negative);
        f32::from_bits(magnitude.to_bits() | negative << 31)
    }

    #[inline(always)]
    fn integer(self, ty: Type, random: u64) -> i64 {
        if ty == Type::BOOL {
            return (random & 1) as i64;
        }
        if self == Draw::Wide {
            let dropped_bits = 64 - ty.bits() + (random as u32 >> 1) % ty.bits();
            return random as i64 >> dropped_bits;
        }
        let largest = if self == Draw::SmallIntegers { 2 } else { 1000 }.min(ty.mask() >> 1);
        let magnitude = (((random >> 32) * largest) >> 32) as i64 + 1;
        match self.signs() {
            Signs::Positive => magnitude,
            Signs::Negative => -magnitude,
            _ if random & 1 == 0 => -magnitude,
            _ if self == Draw::SmallIntegers => magnitude,
            _ => magnitude - 1,
        }
    }
}

impl fmt::Display for Draw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Draw::Mixed => f.write_str("values of mixed signs"),
            Draw::Positive => f.write_str("positive values"),
            Draw::Negative => f.write_str("negative values"),
            Draw::SmallIntegers => f.write_str("small integers"),
            Draw::Large { signs, limit } => {
                let signs = match signs {
                    Signs::Mixed => "of mixed signs",
                    Signs::Positive => "all positive",
                    Signs::Negative => "all negative",
                    Signs::Alternating => "of opposite signs by argument",
                };
                write!(f, "values near {limit}, {signs}")
            }
            Draw::Wide => f.write_str("values of every magnitude"),
            Draw::Infinities { argument } => write!(f, "infinities in argument {argument}"),
            Draw::WildIndices => f.write_str("indices out of range"),
        }
    }
}
