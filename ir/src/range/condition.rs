//! The comparisons of integers that a condition implies.

use crate::{Binary, Block, Compare, Expr, Function, If, Op, Value};
use rustc_hash::FxHashMap;

/// Conditions share their parts, so the walk could take exponential time without a limit.
const MAX_DEPTH: u32 = 8;

/// The op that gives each value of some blocks, and of the branches and loops in them.
pub struct Definitions<'a> {
    pub function: &'a Function,
    /// With the value's position among the op's results.
    ops: FxHashMap<Value, (&'a Op, usize)>,
}

impl<'a> Definitions<'a> {
    pub fn of(function: &'a Function, blocks: &[&'a Block]) -> Definitions<'a> {
        let mut definitions = Definitions { function, ops: FxHashMap::default() };
        for block in blocks {
            definitions.add(block);
        }
        definitions
    }

    fn add(&mut self, block: &'a Block) {
        for inst in &block.insts {
            self.ops.extend(inst.results.iter().enumerate().map(|(position, &result)| (result, (&inst.op, position))));
            for inner in inst.op.blocks() {
                self.add(inner);
            }
        }
    }

    pub fn get(&self, value: Value) -> Option<(&'a Op, usize)> {
        self.ops.get(&value).copied()
    }
}

/// `left` stands in `relation` to `right`.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub left: Value,
    pub relation: Relation,
    pub right: Value,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Below,
    AtMost,
    Above,
    AtLeast,
    Differs,
}

impl Relation {
    /// The relation of the right side to the left.
    pub fn mirrored(self) -> Relation {
        match self {
            Relation::Below => Relation::Above,
            Relation::AtMost => Relation::AtLeast,
            Relation::Above => Relation::Below,
            Relation::AtLeast => Relation::AtMost,
            Relation::Differs => Relation::Differs,
        }
    }
}

impl Comparison {
    /// The same fact with its sides swapped.
    pub fn mirrored(self) -> Comparison {
        Comparison { left: self.right, relation: self.relation.mirrored(), right: self.left, signed: self.signed }
    }
}

/// What follows from a condition having a given value.
#[derive(Default)]
pub struct Implications<'a> {
    pub comparisons: Vec<Comparison>,
    /// The branches that gave the condition, each with the arm that it must have taken.
    pub arms: Vec<(&'a If, &'a Block)>,
    /// Whether the condition is made of several others.
    pub is_compound: bool,
}

impl<'a> Implications<'a> {
    pub fn of(definitions: &Definitions<'a>, condition: Value, holds: bool) -> Implications<'a> {
        let mut implications = Implications::default();
        implications.add(definitions, condition, holds, MAX_DEPTH);
        implications
    }

    fn add(&mut self, definitions: &Definitions<'a>, condition: Value, holds: bool, depth: u32) {
        let Some((op, position)) = definitions.get(condition).filter(|_| depth > 0) else { return };
        let constant = |value| definitions.function.constant(value).map(|bits| bits != 0);
        // The two conditions that each follow, with their values.
        let parts = match *op {
            Op::Pure(Expr::Compare(op, left, right)) => return self.add_comparison(op, left, right, holds),
            // Neither changes the bits.
            Op::Pure(Expr::Taint { value, .. } | Expr::Freeze(value)) => {
                return self.add(definitions, value, holds, depth - 1);
            }
            Op::Pure(Expr::Binary(Binary::Xor, a, b)) if constant(b) == Some(true) => {
                return self.add(definitions, a, !holds, depth - 1);
            }
            Op::Pure(Expr::Binary(Binary::And, a, b)) if holds => [(a, true), (b, true)],
            Op::Pure(Expr::Binary(Binary::Or, a, b)) if !holds => [(a, false), (b, false)],
            Op::Pure(Expr::Select(test, a, b)) if constant(b) == Some(!holds) => [(test, true), (a, holds)],
            Op::Pure(Expr::Select(test, a, b)) if constant(a) == Some(!holds) => [(test, false), (b, holds)],
            Op::If(ref branch) => {
                let is_ruled_out = |arm: &Block| constant(arm.results[position]) == Some(!holds);
                let took_then = is_ruled_out(&branch.otherwise);
                if !took_then && !is_ruled_out(&branch.then) {
                    return;
                }
                let arm = if took_then { &branch.then } else { &branch.otherwise };
                self.arms.push((branch, arm));
                [(branch.condition, took_then), (arm.results[position], holds)]
            }
            _ => return,
        };
        self.is_compound = true;
        for (part, holds) in parts {
            self.add(definitions, part, holds, depth - 1);
        }
    }

    fn add_comparison(&mut self, op: Compare, left: Value, right: Value, holds: bool) {
        let relation = match (op, holds) {
            (Compare::LtS | Compare::LtU, true) => Relation::Below,
            (Compare::LtS | Compare::LtU, false) => Relation::AtLeast,
            (Compare::LeS | Compare::LeU, true) => Relation::AtMost,
            (Compare::LeS | Compare::LeU, false) => Relation::Above,
            (Compare::Ne, true) | (Compare::Eq, false) => Relation::Differs,
            _ => return,
        };
        let signed = !matches!(op, Compare::LtU | Compare::LeU);
        self.comparisons.push(Comparison { left, relation, right, signed });
    }
}
