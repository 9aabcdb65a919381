//! Finds the stores that show a load to have ended.
//!
//! A barrier that fences only workgroup memory leaves a load of global memory free to end after it. But a thread that
//! has stored the loaded value has waited for it. That is how a kernel stages a tile which it then updates in place.

use super::Request;
use crate::step::FIRST_LOAD_ID;
use rustc_hash::FxHashMap;
use warpcheck_ir::{Block, Inst, Op, Space, Value};

/// The loads from global buffers that the kernel writes, and the stores that need their values with no barrier between.
#[derive(Default)]
pub struct EndedLoads {
    ids: FxHashMap<*const Inst, u32>,
    by_store: FxHashMap<*const Inst, Vec<u32>>,
}

impl EndedLoads {
    pub fn of(request: &Request) -> EndedLoads {
        let body = &request.function.body;
        let leaves_global_unordered = |op: &Op| match op {
            Op::Barrier { fenced, .. } => !fenced.global,
            Op::NamedBarrier(barrier) => !barrier.fenced.global,
            _ => false,
        };
        let mut search = Search { request, found: EndedLoads::default(), since_barrier: FxHashMap::default() };
        if request.instrumentation.finds_races() && body.any(&leaves_global_unordered) {
            search.block(body);
            // A load with no id would be taken for one of the stores that a thread waits for.
            if body.any(&|op| matches!(op, Op::AwaitAccesses(_))) {
                body.walk(&mut |inst| _ = search.id_if_racy(inst));
            }
        }
        search.found
    }

    pub fn id_of(&self, load: &Inst) -> Option<u32> {
        self.ids.get(&std::ptr::from_ref(load)).copied()
    }

    /// The ids of the loads that have ended in each thread that makes this store.
    pub fn ended_by(&self, store: &Inst) -> &[u32] {
        self.by_store.get(&std::ptr::from_ref(store)).map_or(&[], Vec::as_slice)
    }
}

struct Search<'a, 'r> {
    request: &'r Request<'a>,
    found: EndedLoads,
    /// The definitions since the last barrier, less those that a store which is sure to have run has needed.
    since_barrier: FxHashMap<Value, &'a Inst>,
}

impl<'a> Search<'a, '_> {
    fn block(&mut self, block: &'a Block) {
        let mut consumed = Vec::new();
        for inst in &block.insts {
            for inner in inst.op.blocks() {
                self.block(inner);
            }
            match &inst.op {
                Op::Barrier { .. } | Op::NamedBarrier(_) => {
                    self.since_barrier.clear();
                    consumed.clear();
                }
                Op::Store { access, values, asynchronous: false } => {
                    let needed = self.trace(inst, values);
                    if access.mask.is_some() {
                        self.since_barrier.extend(needed);
                    } else {
                        consumed.extend(needed);
                    }
                }
                _ => self.since_barrier.extend(inst.results.iter().map(|&result| (result, inst))),
            }
        }
        // Other threads may have passed this block by, so a later store must be traced afresh.
        self.since_barrier.extend(consumed);
    }

    /// Notes the loads that the stored values come from. Takes the definitions on the way out of `since_barrier`.
    fn trace(&mut self, store: &Inst, values: &[Value]) -> Vec<(Value, &'a Inst)> {
        let mut needed = Vec::new();
        let mut loads = Vec::new();
        let mut pending = values.to_vec();
        while let Some(value) = pending.pop() {
            let Some(definition) = self.since_barrier.remove(&value) else { continue };
            needed.push((value, definition));
            loads.extend(self.id_if_racy(definition));
            definition.op.for_each_operand(|operand| pending.push(operand));
            pending.extend(definition.op.blocks().flat_map(|block| &block.results));
        }
        loads.sort_unstable();
        loads.dedup();
        self.found.by_store.insert(store, loads);
        needed
    }

    fn id_if_racy(&mut self, inst: &Inst) -> Option<u32> {
        let next_id = FIRST_LOAD_ID + self.found.ids.len() as u32;
        self.may_race_in_global_memory(inst).then(|| *self.found.ids.entry(inst).or_insert(next_id))
    }

    fn may_race_in_global_memory(&self, inst: &Inst) -> bool {
        let Op::Load(access) = &inst.op else { return false };
        let buffer = self.request.function.constant(access.buffer).and_then(|number| self.request.buffer(number));
        buffer.is_none_or(|buffer| buffer.space == Space::Global && buffer.usage.writes())
    }
}
