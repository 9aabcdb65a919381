//! Seeded random arrays.

use super::{Array, fill, specialised};
use crate::diagnostic::Result;
use std::fmt;
use warpcheck_ir::{Float, Type};

/// A distribution of random inputs. Each shows faults that the others hide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Draw {
    Mixed,
    Positive,
    Negative,
    /// Their sums are exact in any order, and none is zero, so each term counts.
    SmallIntegers,
}

/// What a program does with the integers of an input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum IntegerUse {
    #[default]
    Data,
    Divisor,
    /// They are indices, counts or shifts, and must stay below this.
    Below(u64),
}

/// Identifies a sequence of random numbers.
#[derive(Clone, Copy)]
pub(crate) struct Stream {
    pub seed: u64,
    /// The number of the argument, so that each gets other values.
    pub number: u32,
}

impl Draw {
    pub(crate) const ALL: [Draw; 4] = [Draw::SmallIntegers, Draw::Mixed, Draw::Positive, Draw::Negative];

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
    fn float(self, format: Float, random: u64) -> f32 {
        if format == Float::F8E8M0FNU {
            return (1 << (random >> 62)) as f32 / 4.0;
        }
        // This picks without branching, so that it vectorises.
        let high = (random >> 33) as i32;
        let one_sign = (self == Draw::Positive) | (self == Draw::Negative);
        // Formats narrower than a byte have too few numbers below 1, so they range up to 4.
        let limit = if format.bits() < 8 { 4.0 } else { 1.0 };
        let uniform = (high | 1) as f32 * (limit / (1u32 << 31) as f32);
        let least = if one_sign { format.to_f64(1) as f32 } else { 0.0 };
        let magnitude = if uniform < least { least } else { uniform };
        let magnitude = if self == Draw::SmallIntegers { (1 + (high >> 30)) as f32 } else { magnitude };
        let negative = random as u32 & u32::from(!one_sign) | u32::from(self == Draw::Negative);
        f32::from_bits(magnitude.to_bits() | negative << 31)
    }

    #[inline(always)]
    fn integer(self, ty: Type, random: u64) -> i64 {
        let largest = if self == Draw::SmallIntegers { 2 } else { 1000 }.min(ty.mask() >> 1);
        let magnitude = (((random >> 32) * largest) >> 32) as i64 + 1;
        match self {
            _ if ty == Type::BOOL => (random & 1) as i64,
            Draw::Positive => magnitude,
            Draw::Negative => -magnitude,
            _ if random & 1 == 0 => -magnitude,
            Draw::Mixed => magnitude - 1,
            Draw::SmallIntegers => magnitude,
        }
    }
}

impl fmt::Display for Draw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Draw::Mixed => "values of mixed signs",
            Draw::Positive => "positive values",
            Draw::Negative => "negative values",
            Draw::SmallIntegers => "small integers",
        })
    }
}

impl Array {
    /// Random values that are the same on any machine.
    pub(crate) fn random(element: Type, shape: &[u64], draw: Draw, usage: IntegerUse, stream: Stream) -> Result<Array> {
        let seed = split_mix(split_mix(stream.seed, stream.number.into()), draw as u64);
        let random = |index: usize| split_mix(seed, index as u64);
        match usage {
            IntegerUse::Data => Array::from_chunks(element, shape, |first, bytes| {
                specialised(
                    element,
                    #[inline(always)]
                    |element| {
                        fill(
                            element,
                            first,
                            bytes,
                            #[inline(always)]
                            |i| draw.bits(element, random(i)),
                        )
                    },
                );
            }),
            IntegerUse::Divisor => Array::from_fn(element, shape, |i| Draw::Positive.bits(element, random(i))),
            IntegerUse::Below(bound) => {
                // A shuffled permutation, repeated as needed, since a scatter may be promised unique indices.
                let bound = bound.clamp(1, (element.mask() >> 1) + 1).min(1 << 22);
                let mut order: Vec<u32> = (0..bound as u32).collect();
                for i in 1..order.len() {
                    order.swap(i, (random(i) % (i as u64 + 1)) as usize);
                }
                Array::from_fn(element, shape, |i| order[i % order.len()].into())
            }
        }
    }
}

/// Number `index` of the SplitMix64 sequence from `seed`. It needs no state, so threads can share an array.
#[inline]
pub(crate) fn split_mix(seed: u64, index: u64) -> u64 {
    let x = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let x = (x ^ x >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ x >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ x >> 31
}
