//! Drops each tensor after its last use, so that its memory can be written again.

use super::Tensor;
use crate::lower::{Lowering, Val};
use crate::syntax::{Block, Definition, Operation, Pick, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use warpcheck_ir::Result;

/// A tensor that takes more rules than this to read is stored, so that a chain of views costs no more than its length.
const MOST_RULES: usize = 8;

/// The values that nothing uses after each op, by where the op starts.
#[derive(Default)]
pub(super) struct Deaths(FxHashMap<u32, Vec<Death>>);

#[derive(Clone, Copy)]
struct Death {
    id: ValueId,
    /// Whether the op uses it just once, and not in a region.
    takeable: bool,
    /// Whether it comes from outside the branch that the op is in.
    inherited: bool,
}

impl Deaths {
    /// Scans the regions of `op`. The arms of a branch get the last use of the values `dying` there.
    fn scan(&mut self, op: &Operation, dying: &[ValueId]) {
        for region in &op.regions {
            match &region.blocks[..] {
                [block] => self.scan_block(block, if &*op.name == "scf.if" { dying } else { &[] }),
                blocks => blocks.iter().flat_map(|block| &block.ops).for_each(|op| self.scan(op, &[])),
            }
        }
    }

    fn scan_block(&mut self, block: &Block, inherited: &[ValueId]) {
        let defined = block.args.iter().chain(block.ops.iter().flat_map(|op| &op.results));
        let arrays = defined.filter(|Definition { ty, .. }| ty.is_tensor() || ty.is_vector());
        let mut unused: FxHashSet<ValueId> = arrays.map(|array| array.id).chain(inherited.iter().copied()).collect();
        for (position, op) in block.ops.iter().enumerate().rev() {
            let mut dying = Vec::new();
            for child in op.children() {
                child.walk(&mut |inner| dying.extend(uses(inner).filter(|id| unused.remove(id))));
            }
            self.scan(op, &dying);
            let captured = dying.len();
            let results = op.results.iter().map(|result| result.id);
            let arguments = block.args.iter().map(|argument| argument.id).take_while(|_| position == 0);
            dying.extend(uses(op).chain(results).chain(arguments).filter(|id| unused.remove(id)));
            let death = |(i, id)| Death {
                id,
                takeable: i >= captured && op.operands.iter().filter(|&&operand| operand == id).count() == 1,
                inherited: inherited.contains(&id),
            };
            if !dying.is_empty() {
                self.0.insert(op.span.start, dying.into_iter().enumerate().map(death).collect());
            }
        }
    }
}

/// The operands whose elements matter. An `scf.forall` itself keeps the outputs that its iterations insert into.
fn uses(op: &Operation) -> impl Iterator<Item = ValueId> {
    let target = (&*op.name == "tensor.parallel_insert_slice").then_some(1);
    op.operands.iter().enumerate().filter(move |(i, _)| Some(*i) != target).map(|(_, &id)| id)
}

impl Lowering<'_> {
    /// Says what a value of the source is, and keeps count of who holds each tensor's memory.
    pub(in crate::lower) fn assign(&mut self, id: ValueId, mut val: Val) -> Result<()> {
        if let Val::Tensor(tensor) = &mut val {
            if tensor.rules() > MOST_RULES {
                *tensor = Rc::new(self.copy_of(tensor)?);
            }
            self.hold(tensor, 1);
            self.tensors.deaths.get_or_insert_with(|| {
                let mut deaths = Deaths::default();
                self.module.tree.ops.iter().for_each(|op| deaths.scan(op, &[]));
                deaths
            });
        }
        if let Some(Val::Tensor(old)) = self.values[id.0 as usize].replace(val) {
            self.hold(&old, -1);
        }
        Ok(())
    }

    /// The tensor that an operand is.
    pub fn tensor(&self, op: &Operation, which: impl Pick) -> Result<Tensor> {
        match self.get(op, which)? {
            Val::Tensor(tensor) => Ok(Tensor::clone(&tensor)),
            _ => Err(self.mistyped(op, which, "a tensor")),
        }
    }

    /// Like [`Lowering::tensor`], for an op that updates it. If this is its last use, it cannot be asked for again.
    pub fn take(&mut self, op: &Operation, which: impl Pick) -> Result<Tensor> {
        let tensor = self.tensor(op, which)?;
        self.take_all(op, &[which.pick(op)?]).map(|_| tensor)
    }

    /// Like [`Lowering::all`], for operands that the op hands on to a region.
    pub fn take_all(&mut self, op: &Operation, ids: &[ValueId]) -> Result<Vec<Val>> {
        let vals = self.all(ids)?;
        self.drop_dying(op, |death| death.takeable && ids.contains(&death.id));
        Ok(vals)
    }

    /// Drops the tensors that nothing uses after `op`.
    pub fn release(&mut self, op: &Operation) {
        self.drop_dying(op, |_| true);
    }

    fn drop_dying(&mut self, op: &Operation, chosen: impl Fn(&Death) -> bool) {
        let Some(deaths) = self.tensors.deaths.as_ref().and_then(|deaths| deaths.0.get(&op.span.start)) else { return };
        for death in deaths.clone().into_iter().filter(chosen) {
            let dropped = self.values[death.id.0 as usize].take_if(|val| matches!(val, Val::Tensor(_)));
            let Some(Val::Tensor(tensor)) = dropped else { continue };
            self.hold(&tensor, -1);
            if death.inherited {
                self.tensors.dropped.push((death.id, Val::Tensor(tensor)));
            }
        }
    }

    /// Lowers the first arm of a branch, and then brings back for the second what it dropped.
    pub(in crate::lower) fn first_arm<T>(&mut self, arm: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = self.tensors.dropped.len();
        let lowered = arm(self)?;
        for (id, val) in self.tensors.dropped.split_off(before) {
            self.assign(id, val)?;
        }
        Ok(lowered)
    }
}
