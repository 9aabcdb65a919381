//! The steps that move values between lanes.

use super::lanes::binary32;
use crate::mask::{CHUNK, Mask, low_bits, set_bits};
use crate::step::Registers;
use crate::step::{Reg, Step};
use fearless_simd::{dispatch, prelude::*, u32x16};
use warpcheck_ir::{Binary, Type, eval};

/// The operands are the value, each lane's source and the subgroup's size.
pub fn shuffle(r: &mut Registers, step: &Step) {
    let size = r.scalar(step.ins[2]) as usize;
    // One slot more than there are lanes holds what a lane with no source gets.
    let mut values = [0; 65];
    for first in r.active_groups(size) {
        let active = r.active.part(first, size);
        let present = 64 - active.leading_zeros() as usize;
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
        let present = 64 - r.active.part(first, size).leading_zeros() as usize;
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

/// Where lane `lane` of the `register`th of a pair goes, among the pair's 64 values in a subgroup of 32.
///
/// NVIDIA's fragments give consecutive rows to every fourth lane; this brings 16 of them side by side.
pub const fn place_in_rows(register: usize, lane: usize) -> usize {
    lane % 4 * 16 + register * 8 + lane / 4
}

#[inline(always)]
fn regroup<const INTO_ROWS: bool>(r: &mut Registers, step: &Step) {
    dispatch!(r.level, simd => {
        let file = &mut r.lanes[..];
        let ins = [step.ins[0], step.ins[1]];
        let outs = [step.outs[0], step.outs[1]];
        for chunk in (r.chunks.start / 2..r.chunks.end.div_ceil(2)).map(|pair| 2 * pair) {
            let mut v = [u32x16::splat(simd, 0); 4];
            for i in 0..4 {
                v[i] = u32x16::load_array(simd, file[ins[i / 2].index() + chunk + i % 2].0);
            }
            for _ in 0..2 {
                v = if INTO_ROWS {
                    let (first_even, first_odd) = v[0].deinterleave(v[1]);
                    let (second_even, second_odd) = v[2].deinterleave(v[3]);
                    [first_even, second_even, first_odd, second_odd]
                } else {
                    let (first_low, first_high) = v[0].interleave(v[2]);
                    let (second_low, second_high) = v[1].interleave(v[3]);
                    [first_low, first_high, second_low, second_high]
                };
            }
            for i in 0..4 {
                file[outs[i / 2].index() + chunk + i % 2].0 = v[i].to_array();
            }
        }
    });
}

pub fn into_rows(r: &mut Registers, step: &Step) {
    regroup::<true>(r, step);
}

pub fn out_of_rows(r: &mut Registers, step: &Step) {
    regroup::<false>(r, step);
}

/// Carries out [`crate::step::Action::Compact`], and tells whether any lane stays.
#[inline(always)]
pub fn compact(r: &mut Registers, step: &Step, scalars: usize) -> bool {
    let outs = &step.outs[..];
    let ins = &step.ins[..];
    let places = ins[1];
    let (saved, moved) = ins[2..].split_at(outs.len());
    let mut last_word = (r.chunks.end - 1) * CHUNK / 64;
    // A single loop over all the lanes that leave has one mispredicted exit; a loop for each word would have many.
    let mut leaving = Mask::NONE;
    let mut words = 0u32;
    for (word, (active, stays)) in r.active.0[..=last_word].iter().zip(&r.masks[ins[0].index()].0).enumerate() {
        leaving.0[word] = active & !stays;
        words |= u32::from(leaving.0[word] != 0) << word;
    }
    if words == 0 {
        return true;
    }
    let file: &mut [u32] = bytemuck::cast_slice_mut(&mut r.lanes);
    let active = &mut r.active.0;
    let at = |reg: Reg, lane: usize| reg.index() * CHUNK + lane;
    // From the top down, so that the last active lane is always one that stays, or the one that leaves.
    while let Some(word) = words.checked_ilog2().map(|word| word as usize) {
        let bit = leaving.0[word].ilog2();
        leaving.0[word] ^= 1 << bit;
        words ^= u32::from(leaving.0[word] == 0) << word;
        let lane = word * 64 + bit as usize;
        let home = file[at(places, lane)] as usize;
        for (i, (&out, &value)) in outs.iter().zip(saved).enumerate() {
            file[at(out, home)] = if i < scalars { r.scalars[value.index()] as u32 } else { file[at(value, lane)] };
        }
        while active[last_word] == 0 {
            last_word -= 1;
        }
        let top = active[last_word].ilog2();
        active[last_word] ^= 1 << top;
        let last = last_word * 64 + top as usize;
        file[at(places, lane)] = file[at(places, last)];
        for &reg in moved {
            file[at(reg, lane)] = file[at(reg, last)];
        }
    }
    r.chunks = r.active.chunks(last_word + 1);
    !r.chunks.is_empty()
}
