//! Which threads must go through a divergent branch or loop together.
//!
//! WGSL needs all threads at each barrier, and does not promise where diverged lanes reconverge. So divergent control
//! flow around a collective op is predicated: all threads of the op's scope take every path that any of them takes, and
//! a flag turns off the effects of those that are inactive.

use crate::facts::Facts;
use warpcheck_ir::{Fenced, Inst, Op};

/// The threads that must reach an op together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LockstepScope {
    Thread,
    NativeSubgroup,
    Workgroup,
}

impl LockstepScope {
    /// The threads that go through the branch or loop `inst` in lockstep.
    pub fn of(facts: &Facts, inst: &Inst) -> LockstepScope {
        let mut scope = LockstepScope::Thread;
        if facts.diverges(inst) {
            for block in inst.op.blocks() {
                block.walk(&mut |inner| scope = scope.max(LockstepScope::needed_by(facts, inner)));
            }
        }
        scope
    }

    fn needed_by(facts: &Facts, inst: &Inst) -> LockstepScope {
        match &inst.op {
            _ if facts.fences.at(inst) != Fenced::NONE => LockstepScope::Workgroup,
            op if is_subgroup_op(op) && facts.subgroups_are_native() => LockstepScope::NativeSubgroup,
            op if is_subgroup_op(op) => LockstepScope::Workgroup,
            Op::Matrix(_) | Op::Fence { .. } | Op::Print(_) | Op::Check { .. } => LockstepScope::Workgroup,
            _ => LockstepScope::Thread,
        }
    }
}

fn is_subgroup_op(op: &Op) -> bool {
    matches!(op, Op::Shuffle { .. } | Op::Ballot { .. } | Op::Reduce { .. })
}

/// Whether the shader calls `workgroup_any`.
pub fn uses_workgroup_votes(facts: &Facts) -> bool {
    let mut votes = false;
    facts.function.body.walk(&mut |inst| {
        votes |= matches!(inst.op, Op::Check { .. }) || LockstepScope::of(facts, inst) == LockstepScope::Workgroup;
    });
    votes
}

/// The workgroup memory that the helpers of `wgsl/lockstep.wgsl` may declare.
pub fn helper_bytes(facts: &Facts) -> u64 {
    const VOTE_BYTES: u64 = 32;
    const PADDING_BYTES: u64 = 32;
    let mut bytes = 0;
    if uses_workgroup_votes(facts) {
        bytes += VOTE_BYTES;
    }
    if !facts.subgroups_are_native() && facts.function.body.any(&is_subgroup_op) {
        // The exchange buffer has two words for each thread.
        bytes += 8 * u64::from(facts.threads()) + PADDING_BYTES;
    }
    bytes
}
