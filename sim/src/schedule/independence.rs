//! Tells whether a kernel's workgroups may run in any order.

use crate::memory::Region;
use warpcheck_ir::{FindingKind, Op, Space, SpecialisedKernel, Update, ValueMap};

/// Whether one workgroup can read what another writes.
pub fn has_shared_output(kernel: &SpecialisedKernel) -> bool {
    let shared = |usage: warpcheck_ir::Usage| usage.atomics || usage.loads && usage.stores;
    kernel.buffers.iter().any(|(_, buffer)| buffer.space == Space::Global && shared(buffer.usage))
}

/// Whether the order of workgroups shows in what a kernel with no race prints or computes.
pub fn depends_on_order(kernel: &SpecialisedKernel) -> bool {
    let function = &kernel.function;
    let (mut used, mut atomics, mut depends) = (ValueMap::<bool>::new(), Vec::new(), false);
    let mut updates = rustc_hash::FxHashMap::default();
    function.body.walk(&mut |inst| {
        inst.op.for_each_operand(|value| used[value] = true);
        inst.op.blocks().flat_map(|block| &block.results).for_each(|&value| used[value] = true);
        match &inst.op {
            Op::Print(_) | Op::Check { kind: FindingKind::Assertion, .. } => depends = true,
            Op::Atomic(atomic) => {
                let number = function.constant(atomic.access.buffer);
                if number
                    .and_then(|number| kernel.buffer(number as u32))
                    .is_none_or(|buffer| buffer.space == Space::Global)
                {
                    let commutes = matches!(atomic.update, Update::Combine(op) if op.commutes());
                    depends |= !commutes
                        || number.is_none()
                        || *updates.entry(number).or_insert(atomic.update) != atomic.update;
                    atomics.push(inst.results[0]);
                }
            }
            _ => {}
        }
    });
    depends || atomics.into_iter().any(|old| used[old])
}

/// Whether an atomic may meet an undefined value in global memory. Which thread does so first depends on the order.
pub fn atomics_meet_undefined(kernel: &SpecialisedKernel, globals: &[Region]) -> bool {
    let mut updated = kernel.buffers.iter().filter(|(_, buffer)| buffer.space == Space::Global && buffer.usage.atomics);
    updated.any(|(number, buffer)| buffer.temporary || globals[*number as usize].written.uniform() != Some(true))
}
