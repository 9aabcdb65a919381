//! Where lanes put their parts of A and B for the whole subgroup to read, with K contiguous.

use super::{Fragment, by_lane};
use crate::code::plus;
use crate::layout::{Cell, Layout, Place, Region};
use crate::write::{Held, Writer, resized_float};
use rustc_hash::FxHashMap;
use warpcheck_ir::{Fenced, Inst, Matrix, Op, Space, Value};

/// A stage has room for the inputs of at most this many instructions.
const MOST_INSTRUCTIONS: u32 = 8;

#[derive(Default)]
pub struct Stage {
    place: Option<Place>,
    bytes: u32,
    /// The fragments that are there now, and the offset of each one's first subgroup.
    held: FxHashMap<Fragment, u32>,
}

impl Stage {
    pub fn forget(&mut self) {
        self.held.clear();
    }
}

/// How a fragment lies on a stage, in bytes.
#[derive(Clone, Copy)]
pub struct Staging {
    pub element: u32,
    pub pitch: u32,
    per_subgroup: u32,
}

impl<'a> Writer<'a> {
    /// The padding keeps rows on different banks, and aligned.
    pub(super) fn staging(&self, fragment: &Fragment, cooperative: bool) -> Staging {
        let element = if cooperative { 2 } else { self.type_of(fragment.values[0]).arithmetic().bytes() };
        let pitch = (fragment.instruction.k * element).next_multiple_of(16) + 16;
        Staging { element, pitch, per_subgroup: fragment.instruction.blocks * fragment.outer_size() * pitch }
    }

    fn staged_bytes(&self, fragment: &Fragment, cooperative: bool) -> u32 {
        self.staging(fragment, cooperative).per_subgroup * self.subgroups(&fragment.instruction)
    }

    /// The inputs that `op` reads from a stage, and whether that is the stage of cooperative matrices.
    fn staged_inputs(&self, op: &Matrix, result: Value) -> (Vec<Fragment>, bool) {
        let cooperative = self.matrices.cooperative.contains(&result);
        let is_staged = |fragment: &Fragment| !(cooperative && self.matrices.tiles.has(fragment));
        (Fragment::inputs(op).into_iter().filter(is_staged).collect(), cooperative)
    }

    pub fn place_stages(&mut self, layout: &mut Layout) {
        // For each stage: what one instruction needs, what all need, and the bytes that every lane writes in one piece.
        let mut needs = [(0, 0u32, 16); 2];
        self.function.body.walk(&mut |inst| {
            let Op::Matrix(op) = &inst.op else { return };
            let (inputs, cooperative) = self.staged_inputs(op, inst.results[0]);
            let (most, all, piece) = &mut needs[usize::from(cooperative)];
            let bytes: u32 = inputs.iter().map(|input| self.staged_bytes(input, cooperative)).sum();
            (*most, *all) = (bytes.max(*most), all.saturating_add(bytes));
            for input in &inputs {
                *piece = (run_length(input) * self.staging(input, cooperative).element).min(*piece);
            }
        });
        for (number, (most, all, piece)) in needs.into_iter().enumerate().filter(|(_, (most, ..))| *most > 0) {
            let (wanted, free) = (all.min(MOST_INSTRUCTIONS * most), layout.free_workgroup_bytes() as u32 / 32 * 32);
            let bytes = if free >= most { wanted.min(free) } else { wanted };
            let cell = if number == 1 { Cell::Halves(if piece >= 8 { 4 } else { 1 }) } else { Cell::Words(piece / 4) };
            let (name, about) = (format!("stage{number}"), "the inputs of matrix instructions".to_owned());
            let region = Region { name, about, space: Space::Workgroup, bytes: bytes.into(), cell, writable: true };
            self.matrices.stages[number] =
                Stage { place: Some(layout.place(region)), bytes, held: FxHashMap::default() };
        }
    }

    pub(super) fn stage(&self, cooperative: bool) -> Place {
        self.matrices.stages[usize::from(cooperative)].place.clone().expect("placed for every staged input")
    }

    /// The offset at which this thread's subgroup has staged `fragment`.
    pub(super) fn staged_at(&self, fragment: &Fragment, cooperative: bool) -> String {
        let start = self.matrices.stages[usize::from(cooperative)].held[fragment];
        let (lanes, bytes) = (fragment.instruction.lanes, self.staging(fragment, cooperative).per_subgroup);
        format!("(thread / {lanes}u * {bytes}u + {start}u)")
    }

    /// Stages what `op` lacks. The same two barriers serve as many of the later instructions as are ready and fit.
    pub(super) fn stage_inputs(&mut self, op: &Matrix, result: Value, later: &[Inst]) {
        let (own, cooperative) = self.staged_inputs(op, result);
        let stage = &self.matrices.stages[usize::from(cooperative)];
        if own.iter().all(|input| stage.held.contains_key(input)) {
            return;
        }
        let upcoming =
            later.iter().take_while(|inst| inst.op.blocks().next().is_none()).filter_map(|inst| match &inst.op {
                Op::Matrix(op) => Some(self.staged_inputs(op, inst.results[0])).filter(|it| it.1 == cooperative),
                _ => None,
            });
        // Values are numbered in the order of their making.
        let is_ready = |value: &Value| *value < result || self.function.constant(*value).is_some();
        let (mut batch, mut end): (Vec<(Fragment, u32)>, _) = (Vec::new(), 0);
        for input in own.into_iter().chain(upcoming.flat_map(|(inputs, _)| inputs)) {
            if batch.iter().any(|(staged, _)| *staged == input) {
                continue;
            }
            let bytes = self.staged_bytes(&input, cooperative);
            if end + bytes > stage.bytes || !input.values.iter().all(is_ready) {
                break;
            }
            batch.push((input, end));
            end += bytes;
        }

        self.matrices.stages[usize::from(cooperative)].held = batch.iter().cloned().collect();
        let place = self.stage(cooperative);
        self.barrier_for(&place);
        batch.iter().for_each(|(input, _)| self.put_on_stage(input, cooperative));
        self.barrier_for(&place);
    }

    pub(super) fn barrier_for(&mut self, place: &Place) {
        self.barrier(Fenced { workgroup: !place.in_storage, global: place.in_storage });
    }

    fn put_on_stage(&mut self, fragment: &Fragment, cooperative: bool) {
        let (place, Staging { element, pitch, .. }) = (self.stage(cooperative), self.staging(fragment, cooperative));
        let offset = |lane, e| {
            let (outer, k) = fragment.outer_and_k(lane, e);
            outer * pitch + k * element
        };
        let lane_part = by_lane(&fragment.instruction, |lane| offset(lane, 0));
        let own = self.code.temporary("at", &format!("{} + {lane_part}", self.staged_at(fragment, cooperative)));
        // Where later lanes repeat earlier ones, the earlier ones count.
        let lanes = fragment.instruction.lanes;
        let distinct = (1..lanes).find(|&lane| offset(lane, 0) == 0);
        distinct.iter().for_each(|distinct| self.code.open(&format!("if thread % {lanes}u < {distinct}u")));

        let ty = self.type_of(fragment.values[0]);
        let per_cell = (place.cell.bytes() / element).max(1) as usize;
        for (e, values) in (0..).step_by(per_cell).zip(fragment.values.chunks(per_cell)) {
            let at = plus(&own, offset(0, e));
            let wide: Vec<_> =
                values.iter().map(|&value| resized_float(&self.value(value), ty, ty.arithmetic())).collect();
            if cooperative {
                let index = format!("{at} / {}u", place.cell.bytes());
                self.code.line(format!("{} = {};", place.cell_at(&index), halves(&wide)));
            } else {
                let words: Vec<_> = wide.iter().flat_map(|value| Held::of(ty.arithmetic()).split(value)).collect();
                self.write_words(&place, &at, &words);
            }
        }
        distinct.iter().for_each(|_| self.code.close());
    }
}

/// How many of a lane's elements lie side by side along K.
fn run_length(fragment: &Fragment) -> u32 {
    (0..fragment.values.len() as u32).take_while(|&e| fragment.outer_and_k(0, e) == (0, e)).count() as u32
}

/// A cell of `f16`s, from one `f32` or four that it holds exactly.
pub fn halves(singles: &[String]) -> String {
    match singles {
        [only] => format!("f16({only})"),
        _ => format!("vec4<f16>(vec4({}))", singles.join(", ")),
    }
}
