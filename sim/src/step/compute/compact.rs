//! Moves the lanes that stay in a loop together, so that its steps have fewer chunks to do.

use crate::mask::{CHUNK, MAX_LANES, Mask};
use crate::step::{Class, Reg, Registers, Step};
use fearless_simd::{prelude::*, u32x16};
use std::cell::Cell;
use std::ops::Range;

/// The step's operands are the lanes that stay, a mask; the place that each lane had when it entered the loop; the
/// value that a lane which leaves saves there, for each result; and the registers that move with their lane.
pub struct Compaction {
    /// The class of each saved value. A scalar is saved in lanes.
    pub saved: Vec<Class>,
    pub moved: Vec<Class>,
}

/// Room to list the lanes that leave, and their homes.
pub struct LaneLists {
    lanes: [u32; MAX_LANES],
    homes: [u32; MAX_LANES],
}

impl Default for LaneLists {
    fn default() -> LaneLists {
        LaneLists { lanes: [0; _], homes: [0; _] }
    }
}

impl Compaction {
    /// Tells whether any lane stays.
    #[inline(always)]
    pub fn run(&self, simd: impl Simd, r: &mut Registers, step: &Step, lists: &mut LaneLists) -> bool {
        let staying = r.active & r.masks[step.operand(0).index()];
        let leaving = r.active - staying;
        if !leaving.is_empty() && !self.saved.is_empty() {
            self.save_results(simd, r, step, &leaving, lists);
        }
        let count = staying.count() as usize;
        // Lanes move only once that frees an eighth of the chunks, as many would leave soon anyway.
        if 8 * count.div_ceil(CHUNK) <= 7 * r.chunks.len() && count > 0 {
            self.move_lanes(simd, r, step, &staying);
            let first = r.active_span().start;
            r.active = Mask::of_range(first..first + count);
            r.chunks.end = r.chunks.start + count.div_ceil(CHUNK);
        } else if !leaving.is_empty() {
            r.activate(staying);
        }
        count > 0
    }

    #[inline(always)]
    fn save_results(&self, simd: impl Simd, r: &mut Registers, step: &Step, leaving: &Mask, lists: &mut LaneLists) {
        let span = r.active_span();
        let entered_at = r.of(step.operand(1));
        for first in span.clone().step_by(CHUNK) {
            let numbers = u32x16::from_fn(simd, |i| i as u32) + first as u32;
            numbers.store_slice(&mut lists.lanes[first..first + CHUNK]);
            lists.homes[first..first + CHUNK].copy_from_slice(&entered_at[first..first + CHUNK]);
        }
        let end = compress(simd, leaving, span.clone(), &mut lists.lanes);
        compress(simd, leaving, span.clone(), &mut lists.homes);
        let lane = |&lane: &u32| lane as usize % MAX_LANES;
        let homes = lists.homes[span.start..end].iter().map(lane);
        let pairs = homes.zip(lists.lanes[span.start..end].iter().map(lane));
        for ((&out, &value), &class) in step.outs.iter().zip(&step.ins[2..]).zip(&self.saved) {
            copy_lanes(r, class, out, value, pairs.clone());
        }
    }

    /// The lanes keep their order, so that addresses which were near each other stay so.
    #[inline(always)]
    fn move_lanes(&self, simd: impl Simd, r: &mut Registers, step: &Step, staying: &Mask) {
        let span = r.active_span();
        let moved = step.ins[2 + self.saved.len()..].iter().zip(&self.moved);
        for (&reg, &class) in moved.chain([(&step.operand(1), &Class::Lanes)]) {
            if class == Class::Lanes {
                compress(simd, staying, span.clone(), r.of_mut(reg));
            } else {
                copy_lanes(r, class, reg, reg, (span.start..).zip(staying.lanes()));
            }
        }
    }
}

/// Copies lanes of one register to another. Each pair has the lane to write, and then the lane to read.
#[inline(always)]
fn copy_lanes(r: &mut Registers, class: Class, to: Reg, from: Reg, pairs: impl Iterator<Item = (usize, usize)>) {
    let file: &mut [u32] = bytemuck::cast_slice_mut(&mut r.lanes);
    match class {
        Class::Lanes => {
            let file = Cell::from_mut(file).as_slice_of_cells();
            let [to, from] = [to, from].map(|reg| &file[reg.index() * CHUNK..][..MAX_LANES]);
            pairs.for_each(|(target, source)| to[target].set(from[source].get()));
        }
        Class::Scalar => {
            let value = r.scalars[from.index()] as u32;
            pairs.for_each(|(target, _)| file[to.index() * CHUNK + target] = value);
        }
        Class::Mask => {
            let from = r.masks[from.index()];
            pairs.for_each(|(target, source)| r.masks[to.index()].set(target, from.has(source)));
        }
    }
}

/// Moves the values of the `kept` lanes, which lie in `span`, together at its start. Gives where they then end.
#[inline(always)]
fn compress<S: Simd>(simd: S, kept: &Mask, span: Range<usize>, values: &mut [u32]) -> usize {
    let width = S::u32s::LEN;
    let mut end = span.start;
    for first in span.step_by(width) {
        let bits = kept.part(first, width);
        let vector = S::u32s::from_slice(simd, &values[first..first + width]);
        vector.compress(S::mask32s::from_bitmask(simd, bits)).store_slice(&mut values[end..end + width]);
        end += bits.count_ones() as usize;
    }
    end
}
