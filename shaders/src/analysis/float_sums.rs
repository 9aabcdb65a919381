//! Finds the buffers that can use the adapter's atomic add of `f32`.

use super::count_uses;
use rustc_hash::FxHashSet;
use warpcheck_ir::{Binary, Function, Op, Space, SpecialisedKernel, Type, Update, Value};

/// The global buffers whose every access is an atomic add of `f32` with an unused result.
///
/// WGSL's `atomic<f32>` has no compare-and-exchange and no integer ops, so it cannot serve a buffer with other atomics.
pub fn float_sums(kernel: &SpecialisedKernel, function: &Function) -> FxHashSet<Value> {
    let uses = count_uses(function);
    let mut sums = FxHashSet::default();
    let mut others = FxHashSet::default();
    function.body.walk(&mut |inst| {
        let Some(access) = inst.op.access() else { return };
        let buffer = function.constant(access.buffer).and_then(|number| kernel.buffer(number as u32));
        let is_global = buffer.is_some_and(|buffer| buffer.space == Space::Global);
        let is_add = matches!(&inst.op, Op::Atomic(atomic) if atomic.update == Update::Combine(Binary::FAdd));
        if is_global && is_add && function.type_of(inst.results[0]) == Type::F32 && uses[inst.results[0]] == 0 {
            sums.insert(access.buffer);
        } else {
            others.insert(access.buffer);
        }
    });
    &sums - &others
}
