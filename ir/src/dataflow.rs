//! Sparse dataflow analysis: one lattice element for each SSA value, iterated to a fixpoint.

use crate::{Expr, Function, Inst, Op, Value, ValueMap};
use std::ops::Index;

/// What an analysis knows of each value.
pub struct Facts<T: Clone> {
    facts: ValueMap<T>,
    join: fn(T, T) -> T,
    changed: bool,
}

impl<T: Copy + PartialEq> Facts<T> {
    /// Every value starts at `bottom`. The lattice must have a finite height, or [`Facts::solve`] may not end.
    pub fn new(bottom: T, join: fn(T, T) -> T) -> Facts<T> {
        Facts { facts: ValueMap::with_default(bottom), join, changed: false }
    }

    /// Joins `fact` into what is known of `value`.
    pub fn join(&mut self, value: Value, fact: T) {
        let joined = (self.join)(self.facts[value], fact);
        if joined != self.facts[value] {
            self.facts[value] = joined;
            self.changed = true;
        }
    }

    /// Joins `fact` into each result of `inst`.
    pub fn join_results(&mut self, inst: &Inst, fact: T) {
        for &result in &inst.results {
            self.join(result, fact);
        }
    }

    /// Joins each incoming value of an `If` or a `Loop` into its phi.
    pub fn join_phis(&mut self, inst: &Inst) {
        for edge in phi_edges(inst) {
            self.join(edge.phi, self[edge.incoming]);
        }
    }

    /// Applies `transfer` to every instruction in program order, until a whole sweep changes no fact.
    pub fn solve(&mut self, function: &Function, mut transfer: impl FnMut(&mut Facts<T>, &Inst)) {
        loop {
            self.changed = false;
            function.body.walk(&mut |inst| transfer(self, inst));
            if !self.changed {
                return;
            }
        }
    }
}

impl<T: Clone> Index<Value> for Facts<T> {
    type Output = T;

    fn index(&self, value: Value) -> &T {
        &self.facts[value]
    }
}

/// A value that control flow merges, with one of the values that it may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PhiEdge {
    pub phi: Value,
    pub incoming: Value,
}

/// The edges into the results of an `If`, or into the carried values and the results of a `Loop`.
pub fn phi_edges(inst: &Inst) -> Vec<PhiEdge> {
    let mut edges = Vec::new();
    let mut connect = |phis: &[Value], incoming: &[Value]| {
        edges.extend(phis.iter().zip(incoming).map(|(&phi, &incoming)| PhiEdge { phi, incoming }));
    };
    match &inst.op {
        Op::If(op) => {
            connect(&inst.results, &op.then.results);
            connect(&inst.results, &op.otherwise.results);
        }
        Op::Loop(op) => {
            connect(&op.head.params, &op.initial);
            connect(&op.head.params, &op.body.results);
            connect(&inst.results, &op.head.results);
        }
        _ => {}
    }
    edges
}

/// The expression that defines each value, for the results of pure ops.
pub fn definitions(function: &Function) -> ValueMap<Option<Expr>> {
    let mut definitions = ValueMap::new();
    function.body.walk(&mut |inst| {
        if let Op::Pure(expr) = inst.op {
            definitions[inst.results[0]] = Some(expr);
        }
    });
    definitions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Builder, Type};

    #[test]
    fn a_fact_crosses_a_back_edge_once_for_each_carried_value() {
        // The loop shifts three values along: (first, second, third) becomes (seed, first, second).
        let mut b = Builder::default();
        let seed = b.param(Type::I32);
        let condition = b.param(Type::BOOL);
        let zero = b.int(Type::I32, 0);
        b.begin_block();
        let [first, second, third, unrelated] = [Type::I32; 4].map(|ty| b.param(ty));
        let head = b.end_block(&[third, unrelated]);
        b.begin_block();
        let body = b.end_block(&[seed, first, second, zero]);
        let results = b.repeat(&[zero; 4], head, condition, body);
        let function = b.finish(&results);

        let mut reached = Facts::new(false, |a, b| a | b);
        reached.join(seed, true);
        reached.solve(&function, Facts::join_phis);
        assert!(reached[results[0]]);
        assert!(!reached[results[1]]);
    }
}
