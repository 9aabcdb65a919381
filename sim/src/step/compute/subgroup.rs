//! The steps that move values between lanes.

use super::lanes::binary32;
use crate::mask::{bit_length, low_bits, set_bits};
use crate::step::{Registers, Step};
use fearless_simd::dispatch;
use warpcheck_ir::{Binary, Type, eval};

/// The operands are the value, each lane's source and the subgroup's size.
pub fn shuffle(r: &mut Registers, step: &Step) {
    let size = r.scalar(step.ins[2]) as usize;
    // One slot more than there are lanes holds what a lane with no source gets.
    let mut values = [0; 65];
    for first in r.active_groups(size) {
        let active = r.active.part(first, size);
        let present = bit_length(active);
        values[..present].copy_from_slice(&r.of(step.ins[0])[first..][..present]);
        for inactive in set_bits(!active & low_bits(size)) {
            values[inactive] = 0;
        }
        let mut moved = [0; 64];
        for (moved, &source) in moved.iter_mut().zip(&r.of(step.ins[1])[first..][..present]) {
            *moved = values[source.min(64) as usize];
        }
        r.of_mut(step.outs[0])[first..][..present].copy_from_slice(&moved[..present]);
    }
}

pub fn source_is_active(r: &mut Registers, step: &Step) {
    let sources = r.of(step.ins[0]);
    let size = r.scalar(step.ins[1]) as usize;
    let found =
        |lane: usize| (sources[lane] as usize) < size && r.active.has(lane & !(size - 1) | sources[lane] as usize);
    r.masks[step.outs[0].index()] = r.active.filter(found);
}

pub fn ballot(r: &mut Registers, step: &Step) {
    let votes = r.masks[step.ins[0].index()] & r.active;
    let size = r.scalar(step.ins[1]) as usize;
    for first in r.active_groups(size) {
        let present = bit_length(r.active.part(first, size));
        for (half, &out) in step.outs.iter().enumerate() {
            r.of_mut(out)[first..][..present].fill((votes.part(first, size) >> (32 * half)) as u32);
        }
    }
}

/// Its operand and its result are each a low and a high register.
#[derive(Clone, Copy)]
pub struct Reduction {
    pub op: Binary,
    pub ty: Type,
    pub size: usize,
    pub stride: usize,
}

impl Reduction {
    pub fn run(self, r: &mut Registers, step: &Step) {
        macro_rules! with_each_op_fixed {
            ($($op:ident)*) => {
                match self.op {
                    $(Binary::$op if self.ty.bits() == 32 => {
                        dispatch!(r.level, _ => self.combine(r, step, #[inline(always)] |a, b| binary32(Binary::$op, a, b)))
                    })*
                    op => r.active_groups(self.size * self.stride).for_each(|first| {
                        self.combine_any(r, step, first, |a, b| eval::binary(op, self.ty, a, b))
                    }),
                }
            };
        }
        with_each_op_fixed!(Add MinS MaxS MaxU FAdd Minimum Maximum MinNum MaxNum);
    }

    #[inline(always)]
    fn combine(self, r: &mut Registers, step: &Step, op: impl Fn(u32, u32) -> u32) {
        let span = self.size * self.stride;
        for first in r.active_groups(span) {
            match (self.stride, self.size) {
                _ if r.active.part(first, span) != low_bits(span) => {
                    self.combine_any(r, step, first, |a, b| op(a as u32, b as u32).into());
                }
                (1, 32) => combine_whole::<32>(r, step, first, [1, 32], &op),
                (1, 64) => combine_whole::<64>(r, step, first, [1, 64], &op),
                (stride, _) => combine_whole::<64>(r, step, first, [stride, span], &op),
            }
        }
    }

    /// The clusters from lane `first` on, whichever of their lanes are active.
    fn combine_any(self, r: &mut Registers, step: &Step, first: usize, op: impl Fn(u64, u64) -> u64) {
        let span = self.size * self.stride;
        let active = r.active.part(first, span);
        let cluster = (0..span).step_by(self.stride).fold(0, |bits, lane| bits | 1 << lane);
        for members in (0..self.stride).map(|i| active & cluster << i).filter(|&members| members != 0) {
            let mut values = [0; 64];
            for (value, i) in values.iter_mut().zip(set_bits(members)) {
                *value = r.wide(&step.ins, first + i);
            }
            fold(&mut values[..members.count_ones() as usize], 1, &op);
            for i in set_bits(members) {
                r.set_wide(&step.outs, first + i, values[0]);
            }
        }
    }
}

/// The `stride` clusters in `span` lanes that are all active. `N` is at least `span`.
#[inline(always)]
fn combine_whole<const N: usize>(
    r: &mut Registers,
    step: &Step,
    first: usize,
    [stride, span]: [usize; 2],
    op: impl Fn(u32, u32) -> u32,
) {
    let mut values: [u32; N] = *r.of(step.ins[0])[first..].first_chunk().expect("the file is padded");
    fold(&mut values[..span], stride, op);
    for (lane, out) in r.of_mut(step.outs[0])[first..][..span].iter_mut().enumerate() {
        *out = values[lane & (stride - 1)];
    }
}

/// Combines the values as a tree, the upper half into the lower, until this many are `left`.
#[inline(always)]
fn fold<T: Copy>(mut values: &mut [T], left: usize, op: impl Fn(T, T) -> T) {
    while values.len() > left {
        let (low, high) = values.split_at_mut(values.len().div_ceil(2));
        for (a, &b) in low.iter_mut().zip(&*high) {
            *a = op(*a, b);
        }
        values = low;
    }
}
