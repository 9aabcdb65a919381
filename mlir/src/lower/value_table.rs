//! Maps each SSA value of the source to what it has been lowered to.

use super::use_counts::UseCounts;
use super::{Registry, Val};
use crate::syntax::{Operation, Tree, Type, ValueId};
use std::cell::OnceCell;
use warpcheck_ir::{Error, Result, closest};

/// Vectors and aggregates with more parts than this are dropped after their last use. Keeping every step of a chain of
/// inserts would take quadratic memory, but for short values it is cheaper than counting uses.
const LARGEST_KEPT: usize = 64;

pub struct ValueTable<'m> {
    registry: &'static Registry,
    tree: &'m Tree<'m>,
    vals: Vec<Option<Val>>,
    /// Computed when the first large value is set.
    use_counts: Option<UseCounts>,
    /// The op that defines each value. Computed when it is first needed.
    defining_ops: OnceCell<Vec<Option<&'m Operation>>>,
}

impl<'m> ValueTable<'m> {
    pub(super) fn new(tree: &'m Tree, registry: &'static Registry) -> ValueTable<'m> {
        ValueTable {
            registry,
            tree,
            vals: vec![None; tree.values.len()],
            use_counts: None,
            defining_ops: OnceCell::new(),
        }
    }

    pub fn get(&self, id: ValueId) -> Result<Val> {
        self.vals[id.index()].clone().ok_or_else(|| self.undefined(id))
    }

    pub fn get_all(&self, ids: &[ValueId]) -> Result<Vec<Val>> {
        ids.iter().map(|&id| self.get(id)).collect()
    }

    /// The `%name` of a value.
    pub fn name(&self, id: ValueId) -> &'m str {
        self.tree.name_of(id)
    }

    /// The type that the source states for a value.
    pub fn type_of(&self, id: ValueId) -> Result<&'m Type> {
        self.tree.values[id.index()].ty.as_ref().ok_or_else(|| self.undefined(id))
    }

    /// The op that has this value as a result.
    pub fn defining_op(&self, id: ValueId) -> Option<&'m Operation> {
        let ops = self.defining_ops.get_or_init(|| {
            let mut ops = vec![None; self.vals.len()];
            self.tree.walk(&mut |op| {
                for result in &op.results {
                    ops[result.id.index()] = Some(op);
                }
            });
            ops
        });
        ops[id.index()]
    }

    /// Whether any op takes this result as an operand.
    pub fn is_used(&mut self, id: ValueId) -> bool {
        self.use_counts().is_used(id)
    }

    fn use_counts(&mut self) -> &mut UseCounts {
        self.use_counts.get_or_insert_with(|| UseCounts::of(self.tree, self.registry))
    }

    /// Defines a value. Returns what it was the last time that its region was lowered.
    pub(super) fn define(&mut self, id: ValueId, val: Val) -> Option<Val> {
        if is_large(&val) {
            self.use_counts().start(id);
        } else if let Some(counts) = &mut self.use_counts {
            counts.stop(id);
        }
        self.slot(id).replace(val)
    }

    /// Gives a value that is already defined the form that it has from here on, as after a load from a stack frame.
    pub fn restore(&mut self, id: ValueId, val: Val) {
        *self.slot(id) = Some(val);
    }

    /// The entry of a value, to change it without defining it anew.
    pub(super) fn slot(&mut self, id: ValueId) -> &mut Option<Val> {
        &mut self.vals[id.index()]
    }

    /// Drops a large value ahead of [`ValueTable::release`], if `op` is its last user.
    pub(super) fn forget_if_last_use(&mut self, op: &Operation, id: ValueId) {
        if self.use_counts.as_ref().is_some_and(|counts| counts.is_last_user(op, id)) {
            *self.slot(id) = None;
        }
    }

    /// Drops the large values that nothing uses after `op`.
    pub(super) fn release(&mut self, op: &Operation) {
        if let Some(counts) = &mut self.use_counts {
            counts.finish(op, |dead| self.vals[dead.index()] = None);
        }
    }

    fn undefined(&self, id: ValueId) -> Error {
        let name = self.name(id);
        let info = &self.tree.values[id.index()];
        if info.defined {
            return Error::invalid(format!("`{name}` is used where it has no value"));
        }
        let error = Error::invalid(format!("`{name}` is not defined")).at(info.name);
        let lowered = (0..self.vals.len() as u32).map(ValueId).filter(|id| self.vals[id.index()].is_some());
        match closest(name, lowered.map(|id| self.name(id)).filter(|&known| known != name)) {
            Some(meant) => error.hint(format!("did you mean `{meant}`?")),
            None => error,
        }
    }
}

fn is_large(val: &Val) -> bool {
    match val {
        Val::Scalars(values) => values.len() > LARGEST_KEPT,
        Val::Aggregate(parts) => parts.len() > LARGEST_KEPT || parts.iter().any(is_large),
        _ => false,
    }
}
