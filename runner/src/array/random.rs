//! Seeded random arrays.

use super::draw::Draw;
use super::{Array, encode, fill, specialised};
use crate::diagnostic::Result;
use warpcheck_ir::Type;

/// What a program does with the integers of an input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum IntegerUse {
    #[default]
    Data,
    Divisor,
    /// They are trip counts or extents, which must be positive and not huge.
    Count,
    /// They are indices, counts or shifts, and must stay below this.
    Below(u64),
    /// They are indices, which may go out of range on purpose.
    Unbounded,
}

/// Identifies a sequence of random numbers.
#[derive(Clone, Copy)]
pub(crate) struct Stream {
    pub seed: u64,
    /// The number of the argument, so that each gets other values.
    pub number: u32,
}

impl Array {
    /// Random values that are the same on any machine.
    pub(crate) fn random(element: Type, shape: &[u64], draw: Draw, usage: IntegerUse, stream: Stream) -> Result<Array> {
        let seed = split_mix(split_mix(stream.seed, stream.number.into()), draw.stream());
        let random = |index: usize| split_mix(seed, index as u64);
        match usage {
            IntegerUse::Data if let Draw::Infinities { .. } = draw => {
                let planted = infinity_positions(shape);
                let infinity = encode(element, f64::INFINITY);
                Array::from_fn(element, shape, |i| {
                    if planted.contains(&i) { infinity } else { draw.bits(element, random(i)) }
                })
            }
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
            // A negative scalar would most often be a count that skips all work.
            IntegerUse::Unbounded if !shape.is_empty() => {
                Array::from_fn(element, shape, |i| Draw::Mixed.bits(element, random(i)))
            }
            IntegerUse::Divisor | IntegerUse::Count | IntegerUse::Unbounded => {
                Array::from_fn(element, shape, |i| Draw::Positive.bits(element, random(i)))
            }
            IntegerUse::Below(bound) => {
                // A random permutation, so that indices are unique for a scatter that promises that. It repeats only in
                // an array that has more elements than the bound.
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

/// The first and the last element of the middle slice of the outermost dimension. A kernel that reads past either end
/// of a neighbouring row meets one, and the results of the other slices stay finite.
fn infinity_positions(shape: &[u64]) -> [usize; 2] {
    let slices = shape.iter().copied().find(|&size| size > 1).unwrap_or(1) as usize;
    let slice_length = shape.iter().product::<u64>() as usize / slices;
    let first = slices / 2 * slice_length;
    [first, first + slice_length.saturating_sub(1)]
}

/// Number `index` of the SplitMix64 sequence from `seed`. It needs no state, so threads can share an array.
#[inline]
pub(crate) fn split_mix(seed: u64, index: u64) -> u64 {
    let x = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let x = (x ^ x >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ x >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ x >> 31
}
