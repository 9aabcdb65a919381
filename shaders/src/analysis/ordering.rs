//! Which ops must order memory, and which memory.
//!
//! Every subgroup op orders memory among its lanes, but a barrier at each would be slow. One is needed only where a
//! buffer is touched both before and after, and written on one side, with no barrier in between.

use rustc_hash::FxHashMap;
use std::ops::BitOr;
use warpcheck_ir::{Block, Fenced, Function, Inst, Op, Space, SpecialisedKernel, Update};

pub struct Fences<'a> {
    kernel: &'a SpecialisedKernel,
    function: &'a Function,
    /// What may be touched after each op, before a barrier orders it.
    after: FxHashMap<*const Inst, Touched>,
    needed: FxHashMap<*const Inst, Fenced>,
}

/// Sets of buffers, as bits: the lower half for global memory and the upper for workgroup memory.
#[derive(Clone, Copy, Default)]
struct Touched {
    any: u64,
    written: u64,
}

const GLOBAL: u64 = u32::MAX as u64;

impl BitOr for Touched {
    type Output = Touched;

    fn bitor(self, other: Touched) -> Touched {
        Touched { any: self.any | other.any, written: self.written | other.written }
    }
}

impl Touched {
    fn without(self, fenced: Fenced) -> Touched {
        let kept = if fenced.global { 0 } else { GLOBAL } | if fenced.workgroup { 0 } else { !GLOBAL };
        Touched { any: self.any & kept, written: self.written & kept }
    }

    fn conflicts(self, other: Touched) -> Fenced {
        let shared = self.written & other.any | self.any & other.written;
        Fenced { workgroup: shared & !GLOBAL != 0, global: shared & GLOBAL != 0 }
    }
}

impl<'a> Fences<'a> {
    pub fn of(kernel: &'a SpecialisedKernel, function: &'a Function) -> Fences<'a> {
        let mut fences = Fences { kernel, function, after: FxHashMap::default(), needed: FxHashMap::default() };
        fences.look_back(&function.body, Touched::default());
        fences.decide(&function.body, Touched::default());
        fences
    }

    /// The memory that a barrier or a subgroup op has to order.
    pub fn at(&self, inst: &Inst) -> Fenced {
        self.needed.get(&std::ptr::from_ref(inst)).copied().unwrap_or(Fenced::NONE)
    }

    fn touched_by(&self, inst: &Inst) -> Touched {
        let Some(number) = inst.op.access().and_then(|access| self.function.constant(access.buffer)) else {
            return Touched::default();
        };
        let any = match self.kernel.buffer(number as u32).map(|buffer| buffer.space) {
            Some(Space::Global) => 1 << (number % 32),
            Some(Space::Workgroup) => 1 << (32 + number % 32),
            _ => 0,
        };
        let reads_only =
            matches!(&inst.op, Op::Load(_)) || matches!(&inst.op, Op::Atomic(it) if it.update == Update::Load);
        Touched { any, written: if reads_only { 0 } else { any } }
    }

    /// What a run of instructions may touch before it meets a barrier of its own.
    fn touched_until_barrier<'i>(&self, insts: impl Iterator<Item = &'i Inst>) -> Touched {
        let (mut touched, mut passed) = (Touched::default(), Fenced::NONE);
        for inst in insts {
            passed.workgroup |= matches!(inst.op, Op::Barrier { .. });
            touched = touched | self.touched_by(inst).without(passed);
            for block in inst.op.blocks() {
                block.walk(&mut |inner| touched = touched | self.touched_by(inner).without(passed));
            }
        }
        touched
    }

    /// Fills in `after`. A barrier may yet be spared its global fence, so it hides only workgroup memory.
    fn look_back(&mut self, block: &Block, mut after: Touched) -> Touched {
        for inst in block.insts.iter().rev() {
            if inst.op.access().is_none() && !matches!(inst.op, Op::Pure(_)) {
                self.after.insert(inst, after);
            }
            after = match &inst.op {
                Op::Barrier { .. } => after.without(Fenced::WORKGROUP),
                Op::If(op) => self.look_back(&op.then, after) | self.look_back(&op.otherwise, after),
                Op::Loop(op) => {
                    let again = after | self.touched_until_barrier(op.head.insts.iter().chain(&op.body.insts));
                    let body = self.look_back(&op.body, again);
                    self.look_back(&op.head, after | body)
                }
                _ => after | self.touched_by(inst),
            };
        }
        after
    }

    fn decide(&mut self, block: &Block, mut before: Touched) -> Touched {
        for inst in &block.insts {
            let conflicts = || before.conflicts(self.after[&std::ptr::from_ref(inst)]);
            let fenced = match &inst.op {
                Op::Barrier { fenced, .. } => Fenced { workgroup: true, global: fenced.global && conflicts().global },
                Op::SubgroupSync { .. }
                | Op::Shuffle { .. }
                | Op::Ballot { .. }
                | Op::Reduce { .. }
                | Op::Matrix(_) => conflicts(),
                Op::If(op) => {
                    before = self.decide(&op.then, before) | self.decide(&op.otherwise, before);
                    continue;
                }
                Op::Loop(op) => {
                    let last_turn = self.touched_until_barrier(op.head.insts.iter().chain(&op.body.insts).rev());
                    before = self.decide(&op.head, before | last_turn);
                    self.decide(&op.body, before);
                    continue;
                }
                _ => {
                    before = before | self.touched_by(inst);
                    continue;
                }
            };
            before = before.without(fenced);
            self.needed.insert(inst, fenced);
        }
        before
    }
}
