//! The branches that lanes have taken and whose target blocks have not yet been lowered.

use crate::lower::Val;
use crate::syntax::ValueId;
use std::collections::BTreeMap;
use warpcheck_ir::{Builder, Value};

/// The target of the lanes that leave the region.
pub const EXIT: usize = usize::MAX;

#[derive(Clone, Default)]
pub struct Flow {
    /// For each target node, an `i1` that holds in the lanes that go there. Each lane has exactly one target.
    pub predicates: BTreeMap<usize, Value>,
    pub carried: BTreeMap<Slot, Val>,
}

/// A value that lanes carry to their targets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Argument {
        node: usize,
        position: usize,
    },
    /// A value that is defined in a loop and used after it.
    Escaping(ValueId),
}

/// The lanes that go to one node.
pub struct Arrival {
    pub predicate: Value,
    pub args: Vec<Val>,
}

impl Flow {
    /// All lanes go to `node`.
    pub fn to(b: &mut Builder, node: usize, args: Vec<Val>) -> Flow {
        let slots = (0..).map(|position| Slot::Argument { node, position });
        Flow { predicates: [(node, b.bool(true))].into(), carried: slots.zip(args).collect() }
    }

    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.predicates.keys().copied()
    }

    /// Takes out the lanes that go to `node`.
    pub fn remove(&mut self, b: &mut Builder, node: usize) -> Arrival {
        self.simplify(b);
        let predicate = self.predicates.remove(&node).unwrap_or_else(|| b.bool(false));
        let args = (0..).map_while(|position| self.carried.remove(&Slot::Argument { node, position })).collect();
        Arrival { predicate, args }
    }

    /// Makes the predicate of a sole target the constant `true`.
    pub fn simplify(&mut self, b: &mut Builder) {
        if self.predicates.len() == 1
            && let Some(predicate) = self.predicates.values_mut().next()
        {
            *predicate = b.bool(true);
        }
    }

    /// Adds the targets and slots that only `other` has, with no lanes and with zeros, so that the two can be merged.
    pub fn pad_to_match(&mut self, b: &mut Builder, other: &Flow) {
        for node in other.targets() {
            self.predicates.entry(node).or_insert(b.bool(false));
        }
        for (&slot, val) in &other.carried {
            self.carried.entry(slot).or_insert_with(|| val.map(&mut |value| b.constant(b.type_of(value), 0)));
        }
    }

    /// Adds what only `skipped` has, unchanged. That is the flow of the lanes that skip the code which led to this one.
    /// Equal values in both arms of a branch need no phi.
    pub fn pass_through(&mut self, skipped: &Flow) {
        // Each of these is false in the lanes that did not skip, unless it is alone and was simplified to `true`.
        if skipped.predicates.len() > 1 {
            for (&node, &predicate) in &skipped.predicates {
                self.predicates.entry(node).or_insert(predicate);
            }
        }
        for (&slot, val) in &skipped.carried {
            self.carried.entry(slot).or_insert_with(|| val.clone());
        }
    }

    /// The predicates, and then the carried values.
    pub fn vals(&self) -> Vec<Val> {
        let predicates = self.predicates.values().map(|&predicate| predicate.into());
        predicates.chain(self.carried.values().cloned()).collect()
    }

    /// Replaces its IR values by the next of `values`, in the order of [`Flow::vals`].
    pub fn replace_values(&mut self, values: &mut impl Iterator<Item = Value>) {
        let mut next = |old| values.next().unwrap_or(old);
        for predicate in self.predicates.values_mut() {
            *predicate = next(*predicate);
        }
        for val in self.carried.values_mut() {
            *val = val.map(&mut next);
        }
    }
}
