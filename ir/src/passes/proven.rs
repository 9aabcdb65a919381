//! Removes the taints that range analysis proves never to apply, so that flags on index arithmetic cost nothing.

use super::{Copier, Rewrite, remove_dead_code};
use crate::dataflow::definitions;
use crate::range::{Range, Ranges};
use crate::{Binary, Cause, Expr, Function, Geometry, Inst, Op, Result, Type, Value, ValueMap};

pub fn remove_proven_taints(function: Function, geometry: &Geometry) -> Result<Function> {
    let may_be_provable = |op: &Op| match op {
        Op::Pure(Expr::Taint { cause, .. }) => {
            !matches!(cause, Cause::Poison | Cause::InactiveLane | Cause::OverwideShift)
        }
        _ => false,
    };
    if !function.body.any(&may_be_provable) {
        return Ok(function);
    }
    let ranges = Ranges::of(&function, geometry);
    let mut pass = Prover { copier: Copier::new(&function), ranges, definitions: definitions(&function) };
    for &param in &function.body.params {
        pass.copier.param(param);
    }
    let results = pass.inline(&function.body)?;
    let mut proven = pass.copier.to.finish(&results);
    remove_dead_code(&mut proven);
    Ok(proven)
}

/// Its ranges and definitions are those of the old function.
struct Prover<'a> {
    copier: Copier<'a>,
    ranges: Ranges<'a>,
    definitions: ValueMap<Option<Expr>>,
}

impl Prover<'_> {
    fn never_applies(&self, value: Value, when: Value, cause: Cause) -> bool {
        let whole_type = Range::of_type(self.copier.from.type_of(value));
        let is_non_negative = |operand| self.ranges.get(operand).min >= 0;
        let proof = match (cause, self.definition_under_taints(value)) {
            (Cause::SignedOverflow, Some(Expr::Binary(op, a, b))) => self.stays_within(op, a, b, whole_type),
            (Cause::UnsignedOverflow, Some(Expr::Binary(op, a, b))) => {
                is_non_negative(a) && is_non_negative(b) && self.stays_within(op, a, b, Range { min: 0, ..whole_type })
            }
            _ => false,
        };
        proof || self.ranges.get(when) == Range::of_constant(Type::BOOL, 0)
    }

    fn definition_under_taints(&self, value: Value) -> Option<Expr> {
        match self.definitions[value]? {
            Expr::Taint { value, .. } => self.definition_under_taints(value),
            expr => Some(expr),
        }
    }

    fn stays_within(&self, op: Binary, a: Value, b: Value, bounds: Range) -> bool {
        Range::exact(op, self.ranges.get(a), self.ranges.get(b)).is_some_and(|range| range.within(bounds))
    }

    /// Whether all the bits of `low` lie below those of `high`.
    fn are_disjoint(&mut self, high: Value, low: Value) -> bool {
        let high = self.copier.value(high);
        let zeros = self.copier.to.known_trailing_zeros(high).min(62);
        self.ranges.get(low).within(Range::new(0, (1 << zeros) - 1))
    }
}

impl<'a> Rewrite<'a> for Prover<'a> {
    fn copier(&mut self) -> &mut Copier<'a> {
        &mut self.copier
    }

    fn rewrite(&mut self, inst: &'a Inst) -> Result<()> {
        let Op::Pure(expr) = inst.op else { return self.copy(inst) };
        let result = inst.results[0];
        let replacement = match expr {
            Expr::Taint { value, when, cause } if self.never_applies(value, when, cause) => self.copier.value(value),
            Expr::Binary(Binary::And, a, b) if self.are_disjoint(a, b) || self.are_disjoint(b, a) => {
                self.copier.to.constant(self.copier.from.type_of(result), 0)
            }
            _ => return self.copy(inst),
        };
        self.copier.bind(&[result], &[replacement]);
        Ok(())
    }
}
