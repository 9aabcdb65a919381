//! Tells whether a kernel's workgroups may run in any order.

use crate::memory::GlobalBuffer;
use rustc_hash::FxHashMap;
use warpcheck_ir::{Atomic, FindingKind, Op, Scope, Space, SpecialisedKernel, Update};

/// Whether one workgroup can read what another writes.
pub fn has_shared_output(kernel: &SpecialisedKernel) -> bool {
    let shared = |usage: warpcheck_ir::Usage| usage.atomics || usage.loads && usage.stores;
    kernel.buffers.iter().any(|(_, buffer)| buffer.space == Space::Global && shared(buffer.usage))
}

/// Whether the order of workgroups shows in what a kernel with no race prints or computes.
pub fn depends_on_order(kernel: &SpecialisedKernel) -> bool {
    let function = &kernel.function;
    let mut update_of_buffer = FxHashMap::default();
    let mut depends = false;
    // Where a buffer is computed, any two atomics may meet.
    let all_may_meet =
        function.body.any(&|op| matches!(op, Op::Atomic(atomic) if function.constant(atomic.access.buffer).is_none()));
    function.body.walk(&mut |inst| match &inst.op {
        Op::Print(_) | Op::Check { kind: FindingKind::Assertion, .. } => depends = true,
        Op::Atomic(atomic) if meets_other_workgroups(kernel, atomic) => {
            let buffer = function.constant(atomic.access.buffer).filter(|_| !all_may_meet);
            let commutes = matches!(atomic.update, Update::Combine(op) if op.commutes());
            let update = (atomic.update, function.type_of(atomic.value));
            let is_like_the_others = *update_of_buffer.entry(buffer).or_insert(update) == update;
            depends |= !commutes || !is_like_the_others;
        }
        _ => {}
    });
    depends
        || function
            .body
            .uses_result_of(&|op| matches!(op, Op::Atomic(atomic) if meets_other_workgroups(kernel, atomic)))
}

/// Whether an atomic may see, without a race, what another workgroup has written.
fn meets_other_workgroups(kernel: &SpecialisedKernel, atomic: &Atomic) -> bool {
    let buffer = kernel.function.constant(atomic.access.buffer).and_then(|number| kernel.buffer(number as u32));
    atomic.scope >= Scope::Device && buffer.is_none_or(|buffer| buffer.space == Space::Global && buffer.usage.writes())
}

/// Whether an atomic may meet an undefined value in global memory. Which thread does so first depends on the order.
pub fn atomics_meet_undefined(kernel: &SpecialisedKernel, globals: &[GlobalBuffer]) -> bool {
    let mut updated = kernel.written_globals().filter(|(_, buffer)| buffer.usage.atomics);
    updated.any(|(number, buffer)| buffer.temporary || !globals[*number as usize].region.defined.is_full())
}
