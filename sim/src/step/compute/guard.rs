//! Compares `scalar + pattern` with a scalar.

use crate::mask::{CHUNK, Mask};
use crate::step::Registers;
use crate::step::Step;
use fearless_simd::{dispatch, i64x8, prelude::*};
use std::sync::Arc;
use warpcheck_ir::range::Range;
use warpcheck_ir::{Compare, Type, eval};

/// The step's operands are the scalars of the two sides.
pub struct Guard {
    /// An ordering of integers.
    pub op: Compare,
    pub ty: Type,
    pub constants: [i64; 2],
    pub pattern: Arc<[i64]>,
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
        let Some(threshold) = self.threshold(base, self.ty.signed(other as u64)) else {
            r.masks[out] = r.active.filter(|lane| {
                let [varying, other] =
                    [base.wrapping_add(self.pattern[lane]), other].map(|side| side as u64 & self.ty.mask());
                if self.varies_first {
                    eval::compare(self.op, self.ty, varying, other)
                } else {
                    eval::compare(self.op, self.ty, other, varying)
                }
            });
            return;
        };
        if self.range.max < threshold || self.range.min >= threshold {
            r.masks[out] = if (self.range.max < threshold) == self.varies_first { Mask::ALL } else { Mask::NONE };
            return;
        }
        dispatch!(r.level, simd => {
            let bits = r.masks[out].chunk_bits_mut();
            let flip = if self.varies_first { 0 } else { u16::MAX };
            for chunk in r.chunks.clone() {
                let (low, high) = self.pattern[chunk * CHUNK..][..CHUNK].split_at(CHUNK / 2);
                let low = i64x8::from_slice(simd, low).simd_lt(threshold);
                let high = i64x8::from_slice(simd, high).simd_lt(threshold);
                bits[chunk] = (low.to_bitmask() | high.to_bitmask() << 8) as u16 ^ flip;
            }
        });
    }

    /// The pattern's value at which the outcome changes, if no lane wraps round.
    #[inline(always)]
    fn threshold(&self, base: i64, other: i64) -> Option<i64> {
        let whole = Range::of_type(self.ty);
        let allowed = if self.op.is_signed() { whole } else { Range::new(0, whole.max) };
        let sums = Range::new(base.checked_add(self.range.min)?, base.checked_add(self.range.max)?);
        let equal_is_below = matches!(self.op, Compare::LeS | Compare::LeU) == self.varies_first;
        if !sums.within(allowed) || other < allowed.min {
            return None;
        }
        other.checked_sub(base)?.checked_add(equal_is_below.into())
    }
}
