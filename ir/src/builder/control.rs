//! Branches, loops and checks.

use super::Builder;
use crate::{Block, Compare, FindingKind, If, Loop, Message, Op, Type, Value};

/// A counted loop whose body is being built.
#[must_use]
pub struct OpenLoop {
    pub counter: Value,
    pub carried: Vec<Value>,
    initial: Vec<Value>,
    condition: Value,
    step: Value,
}

impl Builder {
    /// Joins two blocks, which have results of the same types, into a branch.
    pub fn branch(&mut self, condition: Value, mut then: Block, mut otherwise: Block) -> Vec<Value> {
        if let Some(holds) = self.as_constant(condition) {
            let taken = if holds != 0 { then } else { otherwise };
            self.function.body.insts.extend(taken.insts);
            return taken.results;
        }
        let pairs: Vec<_> = then.results.iter().copied().zip(otherwise.results.iter().copied()).collect();
        if then.insts.is_empty() && otherwise.insts.is_empty() {
            return pairs.into_iter().map(|(a, b)| self.select(condition, a, b)).collect();
        }
        // A value that both blocks give needs no phi.
        (then.results, otherwise.results) = pairs.iter().copied().filter(|(a, b)| a != b).unzip();
        let types = self.types_of(&then.results);
        let mut phis = self.push(Op::If(Box::new(If { condition, then, otherwise })), types).into_iter();
        pairs.into_iter().map(|(a, b)| if a == b { a } else { phis.next().expect("one for each pair") }).collect()
    }

    /// Adds the instructions of a block that has ended to the open one.
    pub fn append(&mut self, block: Block) {
        self.function.body.insts.extend(block.insts);
    }

    /// Makes a [`Loop`]. Begin the head and then the body, and end them in the opposite order.
    pub fn repeat(&mut self, initial: &[Value], head: Block, condition: Value, body: Block) -> Vec<Value> {
        let types = self.types_of(&head.results);
        self.push(Op::Loop(Box::new(Loop { initial: initial.to_vec(), head, condition, body })), types).to_vec()
    }

    /// Opens the body of a loop from `lower`, by `step`, for as long as `test` holds of the counter and `upper`.
    pub fn begin_for(&mut self, [lower, upper, step]: [Value; 3], test: Compare, initial: &[Value]) -> OpenLoop {
        self.begin_block();
        let counter = self.param(self.type_of(lower));
        let carried = initial.iter().map(|&value| self.param(self.type_of(value))).collect();
        let condition = self.compare(test, counter, upper);
        self.begin_block();
        OpenLoop { counter, carried, initial: [&[lower], initial].concat(), condition, step }
    }

    /// Closes a counted loop, and gives its carried values after the last iteration.
    pub fn end_for(&mut self, open: OpenLoop, next: &[Value]) -> Vec<Value> {
        let advanced = self.add(open.counter, open.step);
        let body = self.end_block(&[&[advanced], next].concat());
        let head = self.end_block(&open.carried);
        self.repeat(&open.initial, head, open.condition, body)
    }

    /// Reports a finding where `failed` holds. `message` is not called if `failed` is the constant false.
    pub fn check(&mut self, failed: Value, kind: FindingKind, message: impl FnOnce() -> Message) {
        if self.as_constant(failed) != Some(0) {
            self.effect(Op::Check { failed, kind, message: Box::new(message()) });
        }
    }

    pub fn print(&mut self, message: Message) {
        self.effect(Op::Print(Box::new(message)));
    }

    pub(super) fn types_of(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }
}
