//! Compares `scalar + pattern` with a scalar.

use crate::mask::{CHUNK, Mask};
use crate::step::{Registers, Step};
use fearless_simd::{dispatch, i32x16, prelude::*};
use warpcheck_ir::range::Range;
use warpcheck_ir::{Compare, Type, eval};

/// The step's operands are the scalars of the two sides.
pub struct Guard {
    /// An ordering of integers.
    pub op: Compare,
    pub ty: Type,
    pub constants: [i64; 2],
    pub pattern: Box<[i32]>,
    pub range: Range,
    /// Whether the pattern is on the left.
    pub varies_first: bool,
}

impl Guard {
    pub fn run(&self, r: &mut Registers, step: &Step) {
        let [a, b] = [0, 1].map(|i| (r.scalar(step.operand(i)) as i64).wrapping_add(self.constants[i]));
        let base = if self.varies_first { a } else { b };
        let other = if self.varies_first { b } else { a };
        let out = step.out().index();
        let Some(lesser) = self.lesser_values(base, self.ty.signed(other as u64)) else {
            r.masks[out] = r.active.filter(|lane| {
                let [varying, other] =
                    [base.wrapping_add(self.pattern[lane].into()), other].map(|side| side as u64 & self.ty.mask());
                if self.varies_first {
                    eval::compare(self.op, self.ty, varying, other)
                } else {
                    eval::compare(self.op, self.ty, other, varying)
                }
            });
            return;
        };
        let all_are_lesser = self.range.within(lesser);
        let Some(lesser) = self.range.intersection(lesser).filter(|_| !all_are_lesser) else {
            r.masks[out] = if all_are_lesser == self.varies_first { Mask::ALL } else { Mask::NONE };
            return;
        };
        dispatch!(r.level, simd => {
            let bits = r.masks[out].chunk_bits_mut();
            let flip = if self.varies_first { 0 } else { u16::MAX };
            let chunks = &self.pattern.as_chunks::<CHUNK>().0[r.chunks.clone()];
            for (bits, &values) in bits[r.chunks.clone()].iter_mut().zip(chunks) {
                let values = i32x16::load_array(simd, values);
                let are_lesser = values.simd_ge(lesser.min as i32) & values.simd_le(lesser.max as i32);
                *bits = are_lesser.to_bitmask() as u16 ^ flip;
            }
        });
    }

    /// The pattern's values at which the sum counts as the lesser side, if no lane wraps round. It may be empty.
    #[inline(always)]
    fn lesser_values(&self, base: i64, other: i64) -> Option<Range> {
        let sums = Range::new(base.checked_add(self.range.min)?, base.checked_add(self.range.max)?);
        if !sums.within(Range::of_type(self.ty)) || !self.op.is_signed() && other < 0 {
            return None;
        }
        let equal_is_lesser = matches!(self.op, Compare::LeS | Compare::LeU) == self.varies_first;
        // Read as unsigned, a negative sum is above `other`.
        let least = if self.op.is_signed() { i64::MIN } else { base.checked_neg()? };
        Some(Range::new(least, other.checked_sub(base)?.checked_sub((!equal_is_lesser).into())?))
    }
}
