//! Drops each tensor's reference to its buffer at its last use, so that the buffer can be written again.
//!
//! Only values that are defined in a region of one block are tracked. The rest stay live.

use crate::lower::{Dataflow, Lowering, Registry, Val, binding};
use crate::syntax::{Block, Operation, Tree, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::Result;

#[derive(Default)]
pub struct TensorLiveness {
    /// The last uses of each op, by where the op starts. They are computed when the first tensor is defined.
    last_uses: Option<FxHashMap<u32, Vec<LastUse>>>,
    /// Values from outside a branch that one of its arms has dropped, and that the other may still need.
    dropped_in_arm: Vec<(ValueId, Val)>,
}

#[derive(Clone, Copy)]
struct LastUse {
    id: ValueId,
    /// Whether the op uses it just once, and not in a region, so that it may be dropped before the op is lowered.
    consumable: bool,
    /// Whether it is defined outside the branch that the op is in.
    from_outside_branch: bool,
}

impl TensorLiveness {
    /// Runs the analysis, unless it has been run.
    pub fn analyse(&mut self, tree: &Tree, registry: &Registry) {
        self.last_uses.get_or_insert_with(|| {
            let mut analysis = Analysis { registry, last_uses: FxHashMap::default() };
            for op in &tree.ops {
                analysis.regions(op, &[]);
            }
            analysis.last_uses
        });
    }
}

/// Drops the tensors that nothing uses after `op`.
pub fn release(cx: &mut Lowering, op: &Operation) {
    drop_last_uses(cx, op, |_| true);
}

/// Drops those of the operands `ids` whose last use is `op`, ahead of lowering it, so that it may reuse their buffers.
pub fn consume(cx: &mut Lowering, op: &Operation, ids: &[ValueId]) {
    drop_last_uses(cx, op, |last_use| last_use.consumable && ids.contains(&last_use.id));
}

fn drop_last_uses(cx: &mut Lowering, op: &Operation, should_drop: impl Fn(&LastUse) -> bool) {
    let Some(last_uses) = cx.liveness.last_uses.as_ref().and_then(|all| all.get(&op.span.start)) else { return };
    for last_use in last_uses.iter().filter(|last_use| should_drop(last_use)) {
        let dropped = cx.values.slot(last_use.id).take_if(|val| val.as_tensor().is_some());
        let Some(Val::Tensor(tensor)) = dropped else { continue };
        cx.buffers.release(&tensor);
        if last_use.from_outside_branch {
            cx.liveness.dropped_in_arm.push((last_use.id, Val::Tensor(tensor)));
        }
    }
}

/// Lowers the first arm of a branch, and then restores for the second arm the tensors that it dropped.
pub fn first_arm<'m, T>(cx: &mut Lowering<'m>, arm: impl FnOnce(&mut Lowering<'m>) -> Result<T>) -> Result<T> {
    let before = cx.liveness.dropped_in_arm.len();
    let lowered = arm(cx)?;
    for (id, val) in cx.liveness.dropped_in_arm.split_off(before) {
        binding::assign(cx, id, val)?;
    }
    Ok(lowered)
}

struct Analysis<'a> {
    registry: &'a Registry,
    last_uses: FxHashMap<u32, Vec<LastUse>>,
}

impl Analysis<'_> {
    /// Scans the regions of `op`, which hold the last uses of the outer values `captured`.
    fn regions(&mut self, op: &Operation, captured: &[ValueId]) {
        // A region that may run again cannot drop an outer value.
        let droppable = if self.registry.dataflow(op) == Dataflow::ExclusiveRegions { captured } else { &[] };
        for region in &op.regions {
            if let [block] = &region.blocks[..] {
                self.block(block, droppable);
                continue;
            }
            for inner in region.blocks.iter().flat_map(|block| &block.ops) {
                self.regions(inner, &[]);
            }
        }
    }

    /// Walks a block backwards, so that the first use that it meets of a value is the last.
    fn block(&mut self, block: &Block, from_outside: &[ValueId]) {
        let arrays = block.definitions().filter(|value| value.ty.is_tensor() || value.ty.is_vector());
        let mut unseen: FxHashSet<ValueId> = arrays.map(|array| array.id).collect();
        unseen.extend(from_outside);
        for (position, op) in block.ops.iter().enumerate().rev() {
            let mut captured = Vec::new();
            for child in op.children() {
                child.walk(&mut |inner| captured.extend(self.reads(inner).filter(|id| unseen.remove(id))));
            }
            self.regions(op, &captured);

            // A result that is never used dies at its op, and such an argument at the first op.
            let mut direct: Vec<ValueId> = self.reads(op).collect();
            direct.extend(op.results.iter().map(|result| result.id));
            if position == 0 {
                direct.extend(block.args.iter().map(|argument| argument.id));
            }
            direct.retain(|id| unseen.remove(id));

            let last_use = |id, consumable| LastUse { id, consumable, from_outside_branch: from_outside.contains(&id) };
            let is_used_once = |id| op.operands.iter().filter(|&&operand| operand == id).count() == 1;
            let mut last_uses: Vec<_> = captured.into_iter().map(|id| last_use(id, false)).collect();
            last_uses.extend(direct.into_iter().map(|id| last_use(id, is_used_once(id))));
            if !last_uses.is_empty() {
                self.last_uses.insert(op.span.start, last_uses);
            }
        }
    }

    /// The operands whose elements the op reads.
    fn reads(&self, op: &Operation) -> impl Iterator<Item = ValueId> {
        let dataflow = self.registry.dataflow(op);
        let operands = op.operands.iter().enumerate();
        operands.filter(move |&(position, _)| dataflow != Dataflow::WriteOnlyOperand(position)).map(|(_, &id)| id)
    }
}
