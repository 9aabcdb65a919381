//! Where lanes put their parts of A and B for the whole subgroup to read, with K contiguous.

use super::{Fragment, by_lane, upcoming};
use crate::code::plus;
use crate::layout::{Cell, Layout, Place, Region};
use crate::write::{Held, Writer, resized_float};
use rustc_hash::FxHashMap;
use warpcheck_ir::{Fenced, Inst, Matrix, Op, Space, Type, Value};

/// A stage has room for the inputs of at most this many instructions.
const MOST_INSTRUCTIONS: u32 = 12;
/// If workgroup memory has no room for those of this many, the stage goes to scratch.
const FEWEST_INSTRUCTIONS: u32 = 2;

#[derive(Default)]
pub struct Stage {
    place: Option<Place>,
    bytes: u32,
    /// The fragments that are there now, and the offset of each one's first subgroup.
    held: FxHashMap<Fragment, u32>,
}

impl Stage {
    pub(super) fn holds(&self, fragment: &Fragment) -> bool {
        self.held.contains_key(fragment)
    }

    pub fn forget(&mut self) {
        self.held.clear();
    }
}

/// How a fragment lies on a stage. The sizes are in bytes.
#[derive(Clone, Copy)]
pub struct Staging {
    /// It holds the fragment's values exactly.
    pub element: Type,
    pub pitch: u32,
    per_subgroup: u32,
}

impl<'a> Writer<'a> {
    /// The padding keeps rows on different banks, and aligned.
    pub(super) fn staging(&self, fragment: &Fragment, cooperative: bool) -> Staging {
        let element = match self.type_of(fragment.values[0]) {
            _ if cooperative => Type::F16,
            ty if run_length(fragment) < 2 => ty.arithmetic(),
            Type::I32 if fragment.instruction.input_bits <= 8 => Type::I16,
            ty if ty.bits() < 16 => Type::BF16,
            ty => ty,
        };
        let padding = if element.bytes() == 2 && !cooperative { 8 } else { 16 };
        let pitch = (fragment.instruction.k * element.bytes()).next_multiple_of(padding) + padding;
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
                *piece = (run_length(input).min(4) * self.staging(input, cooperative).element.bytes()).min(*piece);
            }
        });
        for (number, (most, all, piece)) in needs.into_iter().enumerate().filter(|(_, (most, ..))| *most > 0) {
            let (wanted, free) = (all.min(MOST_INSTRUCTIONS * most), layout.free_workgroup_bytes() as u32 / 32 * 32);
            let bytes = if free >= wanted.min(FEWEST_INSTRUCTIONS * most) { wanted.min(free) } else { wanted };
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
        if own.iter().all(|input| stage.holds(input)) {
            return;
        }
        let pending = upcoming(later).filter(|(_, results)| !self.matrices.done.contains(&results[0]));
        let pending = pending.map(|(op, results)| self.staged_inputs(op, results[0])).filter(|it| it.1 == cooperative);
        let (mut batch, mut end): (Vec<(Fragment, u32)>, _) = (Vec::new(), 0);
        for input in own.into_iter().chain(pending.flat_map(|(inputs, _)| inputs)) {
            if batch.iter().any(|(staged, _)| *staged == input) {
                continue;
            }
            let bytes = self.staged_bytes(&input, cooperative);
            if end + bytes > stage.bytes || !self.are_ready(&input.values, result) {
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
            outer * pitch + k * element.bytes()
        };
        let lane_part = by_lane(&fragment.instruction, |lane| offset(lane, 0));
        let own = self.code.temporary("at", &format!("{} + {lane_part}", self.staged_at(fragment, cooperative)));
        // Where later lanes repeat earlier ones, the earlier ones count.
        let lanes = fragment.instruction.lanes;
        let distinct = (1..lanes).find(|&lane| offset(lane, 0) == 0);
        distinct.iter().for_each(|distinct| self.code.open(&format!("if thread % {lanes}u < {distinct}u")));

        let per_cell = (place.cell.bytes() / element.bytes()).max(1) as usize;
        for (e, values) in (0..).step_by(per_cell).zip(fragment.values.chunks(per_cell)) {
            let at = plus(&own, offset(0, e));
            if cooperative {
                let singles: Vec<_> = values.iter().map(|&value| self.widened(value)).collect();
                let cell = place.cell_at(&format!("{at} / {}u", place.cell.bytes()));
                self.code.line(format!("{cell} = {};", halves(&singles)));
            } else {
                self.write_words(&place, &at, &self.staged_words(values, element));
            }
        }
        distinct.iter().for_each(|_| self.code.close());
    }

    fn widened(&self, value: Value) -> String {
        resized_float(&self.value(value), self.type_of(value), self.type_of(value).arithmetic())
    }

    fn staged_words(&self, values: &[Value], element: Type) -> Vec<String> {
        let half = |value: Value| match element {
            Type::I16 => format!("({} & 0xFFFFu)", self.word(value)),
            _ => format!("(bitcast<u32>({}) >> 16u)", self.widened(value)),
        };
        match element.bytes() {
            _ if element == self.type_of(values[0]) => self.packed(values),
            2 => values.chunks(2).map(|pair| format!("{} | ({} << 16u)", half(pair[0]), half(pair[1]))).collect(),
            _ => values.iter().flat_map(|&value| Held::of(element).split(&self.widened(value))).collect(),
        }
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
