//! Data dependences: which of some chosen values each value is computed from, through memory too.

use std::ops::{BitOr, BitOrAssign};
use warpcheck_ir::dataflow::{self, Facts};
use warpcheck_ir::{Binary, Compare, Expr, Function, Inst, Op, Value, ValueMap};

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

    pub fn contains(self, number: usize) -> bool {
        self.0 & Origins::single(number).0 != 0
    }
}

impl BitOr for Origins {
    type Output = Origins;

    fn bitor(self, other: Origins) -> Origins {
        Origins(self.0 | other.0)
    }
}

impl BitOrAssign for Origins {
    fn bitor_assign(&mut self, other: Origins) {
        self.0 |= other.0;
    }
}

/// The origins that may decide how large each value is. For a buffer, those of its contents.
///
/// A comparison, a constant mask and a constant modulus have none, since their results are small in any case.
pub(crate) struct Dependences {
    origins: Facts<Origins>,
    pub definitions: ValueMap<Option<Expr>>,
}

impl Dependences {
    /// The origins are numbered in the order of `seeds`.
    pub fn new(function: &Function, seeds: impl IntoIterator<Item = Value>) -> Dependences {
        let definitions = dataflow::definitions(function);
        let mut origins = Facts::new(Origins::NONE, Origins::bitor);
        for (number, seed) in seeds.into_iter().enumerate() {
            origins.join(seed, Origins::single(number));
        }
        origins.solve(function, |origins, inst| transfer(function, &definitions, origins, inst));
        Dependences { origins, definitions }
    }

    pub fn of(&self, value: Value) -> Origins {
        self.origins[value]
    }
}

fn transfer(function: &Function, definitions: &ValueMap<Option<Expr>>, origins: &mut Facts<Origins>, inst: &Inst) {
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
