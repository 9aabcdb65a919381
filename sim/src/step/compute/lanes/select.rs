//! Selects, copies and masks.

use super::{Chunk, File, Registers, StepFn, map, vectorised};
use crate::mask::Mask;
use crate::step::{Reg, Step};
use fearless_simd::{dispatch, mask32x16, prelude::*, u32x16};
use warpcheck_ir::{Binary, Type, eval};

/// Picks by a mask register, or if there is none, by which lanes are active.
fn choose(r: &mut Registers, mask: Option<Reg>, [out, a, b]: [Reg; 3]) {
    dispatch!(r.level, simd => {
        let mask = mask.map_or(&r.active, |mask| &r.masks[mask.index()]);
        let file = File::new(&mut r.lanes, &r.chunks);
        let bits = &mask.chunk_bits()[r.chunks.start..][..file.len()];
        let [out, a, b] = file.all(&[out, a, b]);
        for chunk in 0..file.len() {
            let a = u32x16::load_array(simd, a[chunk].get().0);
            let b = u32x16::load_array(simd, b[chunk].get().0);
            let chosen = mask32x16::from_bitmask(simd, bits[chunk].into()).to_vector().cast_unsigned();
            out[chunk].set(Chunk((b ^ ((a ^ b) & chosen)).to_array()));
        }
    });
}

pub fn select(r: &mut Registers, step: &Step) {
    choose(r, Some(step.operand(0)), [step.out(), step.operand(1), step.operand(2)]);
}

/// The second operand where the first, under the scalar's low half, is the scalar's high half. Else the third.
pub fn select_by_bits(r: &mut Registers, step: &Step) {
    map(
        r,
        step,
        #[inline(always)]
        |[tested, a, b], test| {
            let chosen = if tested & test as u32 == (test >> 32) as u32 { u32::MAX } else { 0 };
            b ^ ((a ^ b) & chosen)
        },
    );
}

/// Copies the active lanes.
pub fn blend(r: &mut Registers, step: &Step) {
    choose(r, None, [step.out(), step.operand(0), step.out()]);
}

pub fn copy(r: &mut Registers, step: &Step) {
    let to = step.out().index();
    let from = step.operand(0).index();
    r.lanes.copy_within(from + r.chunks.start..from + r.chunks.end, to + r.chunks.start);
}

pub fn mask_to_lanes(r: &mut Registers, step: &Step) {
    dispatch!(r.level, simd => {
        for chunk in r.chunks.clone() {
            let mask = mask32x16::from_bitmask(simd, r.masks[step.operand(0).index()].chunk_bits()[chunk].into());
            r.lanes[step.out().index() + chunk] = Chunk(mask.select(u32x16::splat(simd, 1), u32x16::splat(simd, 0)).to_array());
        }
    });
}

/// Runs a step that gives a mask. Narrow stores to it would stall the wide loads of the next step.
#[inline(always)]
fn make_mask(r: &mut Registers, step: &Step, f: impl Fn(&Registers, &Step) -> Mask) {
    vectorised(
        r,
        step,
        #[inline(always)]
        move |r, step| r.masks[step.out().index()] = f(r, step),
    );
}

#[inline(always)]
fn mask_operand(r: &Registers, step: &Step, position: usize) -> Mask {
    r.masks[step.operand(position).index()]
}

pub fn scalar_to_mask(r: &mut Registers, step: &Step) {
    make_mask(
        r,
        step,
        #[inline(always)]
        |r, step| Mask([(r.scalar(step.operand(0)) & 1).wrapping_neg(); _]),
    );
}

pub fn mask_binary(op: Binary) -> Option<StepFn> {
    step_fn_for!(op, OP: Binary [And Or Xor] => |r: &mut _, s: &_| make_mask(r, s, #[inline(always)] |r, step| {
        mask_operand(r, step, 0).zip(&mask_operand(r, step, 1), |a, b| eval::binary(OP, Type::I64, a, b))
    }))
}

pub fn mask_select(r: &mut Registers, step: &Step) {
    make_mask(
        r,
        step,
        #[inline(always)]
        |r, step| {
            let condition = mask_operand(r, step, 0);
            (mask_operand(r, step, 1) & condition) | (mask_operand(r, step, 2) - condition)
        },
    );
}

pub fn blend_mask(r: &mut Registers, step: &Step) {
    make_mask(
        r,
        step,
        #[inline(always)]
        |r, step| (mask_operand(r, step, 0) & r.active) | (r.masks[step.out().index()] - r.active),
    );
}
