//! The kernels that move values between lanes.

use super::lanes::binary32;
use super::registers::Registers;
use crate::mask::{CHUNK, MAX_LANES, low_bits, set_bits};
use crate::plan::Step;
use fearless_simd::dispatch;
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
        set_bits(!active & low_bits(size)).for_each(|lane| values[lane] = 0);
        let mut moved = [0; 64];
        for (moved, &source) in moved.iter_mut().zip(&r.of(step.ins[1])[first..][..present]) {
            *moved = values[source.min(64) as usize];
        }
        r.of_mut(step.outs[0])[first..][..present].copy_from_slice(&moved[..present]);
    }
}

pub fn source_is_active(r: &mut Registers, step: &Step) {
    let (sources, size) = (r.of(step.ins[0]), r.scalar(step.ins[1]) as usize);
    let found =
        |lane: usize| (sources[lane] as usize) < size && r.active.has(lane & !(size - 1) | sources[lane] as usize);
    r.masks[step.outs[0].index()] = r.active.filter(found);
}

pub fn ballot(r: &mut Registers, step: &Step) {
    let (votes, size) = (r.masks[step.ins[0].index()] & r.active, r.scalar(step.ins[1]) as usize);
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
        let span = self.size * self.stride;
        let cluster = (0..span).step_by(self.stride).fold(0, |bits, lane| bits | 1 << lane);
        for first in r.active_groups(span) {
            let active = r.active.part(first, span);
            if self.stride == 1 && active == cluster && self.ty.bits() == 32 {
                let mut values = [0; 64];
                values[..span].copy_from_slice(&r.of(step.ins[0])[first..][..span]);
                let total = self.fold_words(r, &mut values[..span]);
                r.of_mut(step.outs[0])[first..][..span].fill(total);
                continue;
            }
            for members in (0..self.stride).map(|i| active & cluster << i).filter(|&members| members != 0) {
                let mut values = [0; 64];
                values.iter_mut().zip(set_bits(members)).for_each(|(value, i)| *value = r.wide(&step.ins, first + i));
                let total =
                    fold(&mut values[..members.count_ones() as usize], |a, b| eval::binary(self.op, self.ty, a, b));
                set_bits(members).for_each(|i| r.set_wide(&step.outs, first + i, total));
            }
        }
    }

    fn fold_words(self, r: &Registers, values: &mut [u32]) -> u32 {
        macro_rules! with_each_op_fixed {
            ($($op:ident)*) => {
                match self.op {
                    $(Binary::$op => dispatch!(r.level, _ => fold(values, #[inline(always)] |a, b| binary32(Binary::$op, a, b))),)*
                    op => fold(values, |a, b| binary32(op, a, b)),
                }
            };
        }
        with_each_op_fixed!(Add MaxU FAdd Maximum MaxNum)
    }
}

/// Combines the values as a tree, the upper half into the lower.
#[inline(always)]
fn fold<T: Copy>(mut values: &mut [T], op: impl Fn(T, T) -> T) -> T {
    while values.len() > 1 {
        let (low, high) = values.split_at_mut(values.len().div_ceil(2));
        for (a, &b) in low.iter_mut().zip(&*high) {
            *a = op(*a, b);
        }
        values = low;
    }
    values[0]
}

/// Where lane `lane` of the `register`th of a pair goes, among the pair's 64 values in a subgroup of 32.
///
/// NVIDIA's fragments give consecutive rows to every fourth lane; this brings 16 of them side by side.
pub const fn place_in_rows(register: usize, lane: usize) -> usize {
    lane % 4 * 16 + register * 8 + lane / 4
}

#[inline(always)]
fn regroup<const INTO_ROWS: bool>(r: &mut Registers, step: &Step) {
    dispatch!(r.level, _ => {
        for chunk in (r.chunks.start & !1..r.chunks.end).step_by(2) {
            let place = |regs: &[crate::plan::Reg], i: usize| regs[i / 2].index() + chunk + i % 2;
            let (mut before, mut after) = ([[0; CHUNK]; 4], [[0; CHUNK]; 4]);
            for i in 0..4 {
                before[i] = r.lanes[place(&step.ins, i)].0;
            }
            for i in 0..64 {
                let j = place_in_rows(i / 32, i % 32);
                let (to, from) = if INTO_ROWS { (j, i) } else { (i, j) };
                after.as_flattened_mut()[to] = before.as_flattened()[from];
            }
            for i in 0..4 {
                r.lanes[place(&step.outs, i)].0 = after[i];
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

/// Carries out [`crate::plan::Action::Compact`], and tells whether any lane stays.
pub fn compact(r: &mut Registers, step: &Step) -> bool {
    let (places, (saved, moved)) = (step.ins[1], step.ins[2..].split_at(step.outs.len()));
    let (stays, mut active) = (r.masks[step.ins[0].index()], r.active);
    let file: &mut [u32] = bytemuck::cast_slice_mut(&mut r.lanes);
    let at = |reg: crate::plan::Reg, lane: usize| reg.index() * CHUNK + lane;
    let mut last_word = r.words - 1;
    // From the top down, so that the last active lane is always one that stays, or the one that leaves.
    for word in (0..r.words).rev() {
        let mut leaving = active.0[word] & !stays.0[word];
        while let Some(bit) = leaving.checked_ilog2() {
            leaving ^= 1 << bit;
            let lane = word * 64 + bit as usize;
            let home = file[at(places, lane)] as usize % MAX_LANES;
            step.outs.iter().zip(saved).for_each(|(&out, &value)| file[at(out, home)] = file[at(value, lane)]);
            while active.0[last_word] == 0 {
                last_word -= 1;
            }
            let top = active.0[last_word].ilog2();
            active.0[last_word] ^= 1 << top;
            moved
                .iter()
                .chain([&places])
                .for_each(|&reg| file[at(reg, lane)] = file[at(reg, last_word * 64 + top as usize)]);
        }
    }
    r.activate(active);
    !r.chunks.is_empty()
}
