//! Which ops must order memory, and which memory.
//!
//! Every subgroup op orders memory among its lanes, but a barrier at each would be slow. One is needed only where a
//! buffer is accessed both before and after, and written on one side, with no barrier in between.

use rustc_hash::FxHashMap;
use std::ops::BitOr;
use warpcheck_ir::{Block, Fenced, Function, Inst, Op, Space, SpecialisedKernel, Update};

pub struct Fences<'a> {
    kernel: &'a SpecialisedKernel,
    function: &'a Function,
    /// What may be accessed after each op, before a barrier orders it.
    after: FxHashMap<*const Inst, Accessed>,
    needed: FxHashMap<*const Inst, Fenced>,
}

/// Bit sets of buffers: the lower half for global memory and the upper for workgroup memory. Buffers that share a bit
/// can only cause a needless fence.
#[derive(Clone, Copy, Default)]
struct Accessed {
    any: u64,
    written: u64,
}

const GLOBAL: u64 = u32::MAX as u64;

impl BitOr for Accessed {
    type Output = Accessed;

    fn bitor(self, other: Accessed) -> Accessed {
        Accessed { any: self.any | other.any, written: self.written | other.written }
    }
}

impl Accessed {
    fn without(self, fenced: Fenced) -> Accessed {
        let kept = if fenced.global { 0 } else { GLOBAL } | if fenced.workgroup { 0 } else { !GLOBAL };
        Accessed { any: self.any & kept, written: self.written & kept }
    }

    fn conflicts(self, other: Accessed) -> Fenced {
        let shared = self.written & other.any | self.any & other.written;
        Fenced { workgroup: shared & !GLOBAL != 0, global: shared & GLOBAL != 0 }
    }
}

impl<'a> Fences<'a> {
    pub fn of(kernel: &'a SpecialisedKernel, function: &'a Function) -> Fences<'a> {
        let mut fences = Fences { kernel, function, after: FxHashMap::default(), needed: FxHashMap::default() };
        fences.sweep_backward(&function.body, Accessed::default());
        fences.sweep_forward(&function.body, Accessed::default());
        fences
    }

    /// The memory that a barrier or a subgroup op has to order.
    pub fn at(&self, inst: &Inst) -> Fenced {
        self.needed.get(&std::ptr::from_ref(inst)).copied().unwrap_or(Fenced::NONE)
    }

    fn accessed_by(&self, inst: &Inst) -> Accessed {
        let Some(number) = inst.op.access().and_then(|access| self.function.constant(access.buffer)) else {
            return Accessed::default();
        };
        let any = match self.kernel.buffer(number as u32).map(|buffer| buffer.space) {
            Some(Space::Global) => 1 << (number % 32),
            Some(Space::Workgroup) => 1 << (32 + number % 32),
            _ => 0,
        };
        let reads_only =
            matches!(&inst.op, Op::Load(_)) || matches!(&inst.op, Op::Atomic(it) if it.update == Update::Load);
        Accessed { any, written: if reads_only { 0 } else { any } }
    }

    /// What a run of instructions may access before it meets a barrier of its own.
    fn accessed_until_barrier<'i>(&self, insts: impl Iterator<Item = &'i Inst>) -> Accessed {
        let mut accessed = Accessed::default();
        let mut fenced = Fenced::NONE;
        for inst in insts {
            fenced.workgroup |= matches!(inst.op, Op::Barrier { .. });
            accessed = accessed | self.accessed_by(inst).without(fenced);
            for block in inst.op.blocks() {
                block.walk(&mut |inner| accessed = accessed | self.accessed_by(inner).without(fenced));
            }
        }
        accessed
    }

    /// Fills in `after`. A barrier clears only workgroup memory, since the forward sweep may drop its global fence.
    fn sweep_backward(&mut self, block: &Block, mut after: Accessed) -> Accessed {
        for inst in block.insts.iter().rev() {
            if inst.op.access().is_none() && !matches!(inst.op, Op::Pure(_)) {
                self.after.insert(inst, after);
            }
            after = match &inst.op {
                Op::Barrier { .. } => after.without(Fenced::WORKGROUP),
                Op::If(op) => self.sweep_backward(&op.then, after) | self.sweep_backward(&op.otherwise, after),
                Op::Loop(op) => {
                    let next_iteration =
                        after | self.accessed_until_barrier(op.head.insts.iter().chain(&op.body.insts));
                    let body = self.sweep_backward(&op.body, next_iteration);
                    self.sweep_backward(&op.head, after | body)
                }
                _ => after | self.accessed_by(inst),
            };
        }
        after
    }

    /// Fills in `needed`, and returns the accesses that are still unordered at the end of `block`.
    fn sweep_forward(&mut self, block: &Block, mut before: Accessed) -> Accessed {
        for inst in &block.insts {
            let conflicts = || before.conflicts(self.after[&std::ptr::from_ref(inst)]);
            let fenced = match &inst.op {
                Op::Barrier { fenced, .. } => Fenced { workgroup: true, global: fenced.global && conflicts().global },
                Op::SubgroupSync { .. }
                | Op::MemberSync { .. }
                | Op::Shuffle { .. }
                | Op::Ballot { .. }
                | Op::Reduce { .. }
                | Op::Matrix(_) => conflicts(),
                Op::If(op) => {
                    before = self.sweep_forward(&op.then, before) | self.sweep_forward(&op.otherwise, before);
                    continue;
                }
                Op::Loop(op) => {
                    let previous_iteration =
                        self.accessed_until_barrier(op.head.insts.iter().chain(&op.body.insts).rev());
                    before = self.sweep_forward(&op.head, before | previous_iteration);
                    self.sweep_forward(&op.body, before);
                    continue;
                }
                _ => {
                    before = before | self.accessed_by(inst);
                    continue;
                }
            };
            before = before.without(fenced);
            self.needed.insert(inst, fenced);
        }
        before
    }
}
