//! Finds the loads that cannot be in flight at the next barrier.
//!
//! A barrier that fences only workgroup memory leaves a global load free to end later. It has ended all the same if its
//! value was stored before the barrier, which is how a kernel stages a tile that it then updates in place.

use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::{Function, Inst, Op, Span, Value};

/// The places of the loads whose values reach a store with no barrier between.
pub fn loads(function: &Function) -> FxHashSet<Span> {
    let mut settled = FxHashSet::default();
    if !function.body.any(&|op| matches!(op, Op::Barrier { fenced, .. } if !fenced.global)) {
        return settled;
    }
    let mut since_barrier: FxHashMap<Value, &Inst> = FxHashMap::default();
    function.body.walk(&mut |inst| match &inst.op {
        Op::Barrier { .. } => since_barrier.clear(),
        Op::Store { values, asynchronous: false, .. } => {
            let mut needed = values.to_vec();
            while let Some(value) = needed.pop() {
                let Some(source) = since_barrier.remove(&value) else { continue };
                settled.extend(matches!(source.op, Op::Load(_)).then_some(source.span));
                source.op.for_each_operand(|operand| needed.push(operand));
                needed.extend(source.op.blocks().flat_map(|block| &block.results));
            }
        }
        _ => since_barrier.extend(inst.results.iter().map(|&result| (result, inst))),
    });
    settled
}
