//! A static taint analysis. The caller numbers some values, the *origins*, and learns which of them each other value is
//! computed from, also by way of memory.

use rustc_hash::FxHashSet;
use std::ops::{BitAnd, BitOr, BitOrAssign};
use warpcheck_ir::dataflow::{self, Facts};
use warpcheck_ir::{Binary, Compare, Expr, Function, Inst, Op, Value, ValueMap};

/// Only this much of a condition is looked at, so that long chains of masks take linear time.
const MAX_CONDITION_SIZE: usize = 32;

/// A set of numbered origins. All from number 127 on share one bit, which can only add false dependences.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origins(u128);

impl Origins {
    pub const NONE: Origins = Origins(0);

    pub fn single(number: usize) -> Origins {
        Origins(1 << number.min(u128::BITS as usize - 1))
    }

    pub fn is_empty(self) -> bool {
        self == Origins::NONE
    }

    pub fn intersects(self, other: Origins) -> bool {
        self.0 & other.0 != 0
    }

    pub fn contains(self, number: usize) -> bool {
        self.intersects(Origins::single(number))
    }
}

impl FromIterator<usize> for Origins {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Origins {
        numbers.into_iter().map(Origins::single).fold(Origins::NONE, Origins::bitor)
    }
}

impl BitOr for Origins {
    type Output = Origins;

    fn bitor(self, other: Origins) -> Origins {
        Origins(self.0 | other.0)
    }
}

impl BitAnd for Origins {
    type Output = Origins;

    fn bitand(self, other: Origins) -> Origins {
        Origins(self.0 & other.0)
    }
}

impl BitOrAssign for Origins {
    fn bitor_assign(&mut self, other: Origins) {
        self.0 |= other.0;
    }
}

/// Which dependences the analysis follows.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    /// Those that decide how large a value is. They stop at a comparison, a constant mask and a constant modulus.
    Magnitude,
    /// All, also through comparisons and through the conditions that choose between values.
    Any,
}

/// The origins of each value. For a buffer, those of its contents.
pub(crate) struct Dependences {
    origins: Facts<Origins>,
    pub definitions: ValueMap<Option<Expr>>,
}

impl Dependences {
    /// `seeds` gives the number and the value of each origin.
    pub fn new(function: &Function, seeds: impl IntoIterator<Item = (usize, Value)>, reach: Reach) -> Dependences {
        let definitions = dataflow::definitions(function);
        let mut origins = Facts::new(Origins::NONE, Origins::bitor);
        for (number, seed) in seeds {
            origins.join(seed, Origins::single(number));
        }
        origins.solve(function, |origins, inst| {
            transfer_magnitude(function, &definitions, origins, inst);
            if let Reach::Any = reach {
                transfer_conditions(origins, inst);
            }
        });
        Dependences { origins, definitions }
    }

    pub fn of(&self, value: Value) -> Origins {
        self.origins[value]
    }

    /// The operands of each comparison that `condition` combines.
    pub fn comparisons(&self, condition: Value) -> Vec<[Value; 2]> {
        let mut comparisons = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![condition];
        while let Some(value) = pending.pop() {
            if !seen.insert(value) || seen.len() > MAX_CONDITION_SIZE {
                continue;
            }
            match self.definitions[value] {
                Some(Expr::Compare(_, a, b)) => comparisons.push([a, b]),
                Some(Expr::Binary(_, a, b)) => pending.extend([a, b]),
                _ => {}
            }
        }
        comparisons
    }
}

/// The condition of an `If` or a `Loop`.
pub(crate) fn condition_of(op: &Op) -> Option<Value> {
    match op {
        Op::If(op) => Some(op.condition),
        Op::Loop(op) => Some(op.condition),
        _ => None,
    }
}

fn transfer_conditions(origins: &mut Facts<Origins>, inst: &Inst) {
    if let Op::Pure(expr) = inst.op
        && !matches!(expr, Expr::SizeOf(_) | Expr::Taint { .. })
    {
        expr.for_each_operand(|operand| origins.join_results(inst, origins[operand]));
    }
    if let Some(condition) = condition_of(&inst.op) {
        for edge in dataflow::phi_edges(inst) {
            origins.join(edge.phi, origins[condition]);
        }
    }
}

fn transfer_magnitude(
    function: &Function,
    definitions: &ValueMap<Option<Expr>>,
    origins: &mut Facts<Origins>,
    inst: &Inst,
) {
    match &inst.op {
        Op::Pure(Expr::Compare(..) | Expr::SizeOf(_)) => {}
        Op::Pure(Expr::Binary(Binary::And | Binary::RemU, _, mask)) if function.constant(*mask).is_some() => {}
        Op::Pure(Expr::Select(_, a, b)) => origins.join_results(inst, origins[*a] | origins[*b]),
        Op::Pure(Expr::Taint { value, .. }) => origins.join_results(inst, origins[*value]),
        Op::Pure(expr) => expr.for_each_operand(|operand| origins.join_results(inst, origins[operand])),
        Op::Load(access) => origins.join_results(inst, origins[access.buffer]),
        Op::Store { access, values, .. } => {
            for &value in values {
                origins.join(access.buffer, origins[value]);
            }
        }
        Op::Atomic(atomic) => {
            origins.join(atomic.access.buffer, origins[atomic.value]);
            origins.join_results(inst, origins[atomic.access.buffer]);
        }
        Op::Shuffle { value, .. } | Op::Reduce { value, .. } => origins.join(inst.results[0], origins[*value]),
        Op::If(_) => origins.join_phis(inst),
        Op::Loop(op) => {
            origins.join_phis(inst);
            // An induction variable takes the values up to its bound.
            if let Some(Expr::Compare(Compare::LtS | Compare::LtU, counter, bound)) = definitions[op.condition]
                && function.constant(counter).is_none()
            {
                origins.join(counter, origins[bound]);
            }
        }
        _ => {}
    }
}
