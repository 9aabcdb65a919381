//! Moves the lanes that stay in a loop together, so that its steps have fewer chunks to do.

use crate::mask::{CHUNK, MAX_LANES, Mask};
use crate::step::{Class, Reg, Registers, Step};

/// The step's operands are the lanes that stay, a mask; the place that each lane had when it entered the loop; the
/// value that a lane which leaves saves there, for each result; and the registers that move with their lane.
pub struct Compaction {
    /// The class of each saved value. A scalar is saved in lanes.
    pub saved: Vec<Class>,
    pub moved: Vec<Class>,
}

impl Compaction {
    /// Tells whether any lane stays.
    #[inline(always)]
    pub fn run(&self, r: &mut Registers, step: &Step) -> bool {
        let staying = r.active & r.masks[step.operand(0).index()];
        let leaving = r.active - staying;
        if !leaving.is_empty() {
            self.save_results(r, step, &leaving);
            r.activate(staying);
        }
        let count = staying.count() as usize;
        // Lanes move only once that frees an eighth of the chunks, as many would leave soon anyway.
        if count > 0 && 8 * count.div_ceil(CHUNK) <= 7 * r.chunks.len() {
            let first = r.chunks.start * CHUNK;
            let packed = Mask::of_range(first..first + count);
            self.move_lanes(r, step, &(staying - packed), &(packed - staying));
            r.activate(packed);
        }
        count > 0
    }

    #[inline(always)]
    fn save_results(&self, r: &mut Registers, step: &Step, leaving: &Mask) {
        if self.saved.is_empty() {
            return;
        }
        let mut scratch = [[0; MAX_LANES]; 2];
        let [lanes, homes] = &mut scratch;
        let lanes = leaving.list(lanes);
        let entered_at = r.of(step.operand(1));
        for (home, &lane) in homes.iter_mut().zip(lanes) {
            *home = entered_at[usize::from(lane)] as u16;
        }
        for ((&out, &value), &class) in step.outs.iter().zip(&step.ins[2..]).zip(&self.saved) {
            copy_lanes(r, class, (out, homes), (value, lanes));
        }
    }

    #[inline(always)]
    fn move_lanes(&self, r: &mut Registers, step: &Step, from: &Mask, to: &Mask) {
        let mut scratch = [[0; MAX_LANES]; 2];
        let [sources, targets] = &mut scratch;
        let sources = from.list(sources);
        let targets = to.list(targets);
        let moved = step.ins[2 + self.saved.len()..].iter().zip(&self.moved);
        for (&reg, &class) in moved.chain([(&step.operand(1), &Class::Lanes)]) {
            copy_lanes(r, class, (reg, targets), (reg, sources));
        }
    }
}

/// Copies from each listed lane of one register to the matching one of another.
#[inline(always)]
fn copy_lanes(r: &mut Registers, class: Class, (to, targets): (Reg, &[u16]), (from, sources): (Reg, &[u16])) {
    let lane = |&lane: &u16| usize::from(lane) % MAX_LANES;
    let pairs = targets.iter().map(lane).zip(sources.iter().map(lane));
    let file: &mut [u32] = bytemuck::cast_slice_mut(&mut r.lanes);
    match class {
        Class::Lanes => {
            let file = std::cell::Cell::from_mut(file).as_slice_of_cells();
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
