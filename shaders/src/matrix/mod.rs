//! Matrix instructions.
//!
//! On any adapter, lanes put their operands on a `stage` in shared memory, and each then sums its own elements of the
//! result (`emulated`). Where the adapter has cooperative matrices that fit, those do the sums (`cooperative`), and two
//! things make them quick: accumulators stay in them from one instruction and one turn of a loop to the next (`sums`),
//! and operands that are plain tiles of workgroup memory are loaded straight from there (`tiles`).

mod cooperative;
mod emulated;
mod stage;
mod sums;
mod tiles;

use crate::analysis::count_uses;
use crate::layout::Layout;
use crate::write::Writer;
use rustc_hash::FxHashSet;
use warpcheck_ir::matrix::{Instruction, Operand, Position};
use warpcheck_ir::{Inst, Matrix, Op, Value};

/// One operand of an instruction, as each lane holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Fragment {
    instruction: Instruction,
    role: Operand,
    values: Vec<Value>,
}

impl Fragment {
    fn inputs(op: &Matrix) -> [Fragment; 2] {
        let fragment = |role, values: &[Value]| Fragment { instruction: op.instruction, role, values: values.to_vec() };
        [fragment(Operand::A, &op.a), fragment(Operand::B, &op.b)]
    }

    /// The size of an input along M or N.
    fn outer_size(&self) -> u32 {
        if self.role == Operand::A { self.instruction.m } else { self.instruction.n }
    }

    /// Where an input's element lies along M or N, through all blocks, and along K.
    fn outer_and_k(&self, lane: u32, e: u32) -> (u32, u32) {
        let Position { block, row, column } = self.instruction.position(self.role, lane, e);
        let (outer, k) = if self.role == Operand::A { (row, column) } else { (column, row) };
        (block * self.outer_size() + outer, k)
    }
}

/// How a kernel's matrix instructions are done.
#[derive(Default)]
pub struct Matrices {
    /// The side of a cooperative matrix.
    side: u32,
    /// The first result of each instruction that cooperative matrices do.
    cooperative: FxHashSet<Value>,
    sums: sums::Sums,
    tiles: tiles::Tiles,
    /// For the operands of emulated instructions, and for those of cooperative ones.
    stages: [stage::Stage; 2],
    /// The results of the emulated instructions that have been written, some ahead of their turn.
    done: FxHashSet<Value>,
}

impl Matrices {
    pub fn is_emulated(&self) -> bool {
        self.cooperative.is_empty()
    }

    pub fn is_tiled(&self, buffer: Value) -> bool {
        self.tiles.holds(buffer)
    }

    /// Whether `value` is an element of an accumulator that lies in cooperative matrices.
    pub fn is_resident(&self, value: Value) -> bool {
        self.sums.holds(value)
    }

    pub fn forget_staged(&mut self) {
        self.stages.iter_mut().for_each(stage::Stage::forget);
    }
}

impl<'a> Writer<'a> {
    /// Decides which instructions cooperative matrices do, and places the memory that they load and store.
    pub fn plan_matrices(&mut self, layout: &mut Layout) {
        self.choose_cooperative();
        if !self.matrices.is_emulated() {
            let uses = count_uses(self.function);
            let scratch = self.plan_sums(&uses);
            self.plan_tiles(&uses, layout, scratch.bytes);
            self.matrices.sums.scratch = Some(layout.place(scratch));
        }
    }

    pub fn matrix(&mut self, op: &'a Matrix, results: &'a [Value], later: &'a [Inst]) {
        if self.matrices.done.contains(&results[0]) {
            return;
        }
        self.stage_inputs(op, results[0], later);
        if self.matrices.cooperative.contains(&results[0]) {
            self.multiply_cooperatively(op, results);
        } else {
            self.multiply_by_lanes(op, results, later);
        }
    }

    /// Whether `values` are known where `next` is about to be made. Values are numbered in the order of their making.
    fn are_ready(&self, values: &[Value], next: Value) -> bool {
        values.iter().all(|&it| it < next || self.function.constant(it).is_some() || self.matrices.done.contains(&it))
    }

    /// How many subgroups of the instruction's size the workgroup has.
    fn subgroups(&self, instruction: &Instruction) -> u32 {
        self.kernel.geometry.threads().div_ceil(instruction.lanes)
    }
}

/// The matrix instructions among `later` before any branch or loop, each with its results.
fn upcoming(later: &[Inst]) -> impl Iterator<Item = (&Matrix, &[Value])> {
    later.iter().take_while(|inst| inst.op.blocks().next().is_none()).filter_map(|inst| match &inst.op {
        Op::Matrix(op) => Some((&**op, &inst.results[..])),
        _ => None,
    })
}

/// A formula for what `of_lane` gives in this thread's lane.
///
/// In every layout, an element's place is the sum of a part from its lane and a part from its number in the lane.
fn by_lane(instruction: &Instruction, of_lane: impl Fn(u32) -> u32) -> String {
    crate::code::lookup(&(0..instruction.lanes).map(of_lane).collect::<Vec<_>>(), "thread", 1)
}
