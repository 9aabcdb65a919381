//! Simplifies conditions, which lose most of their steps once the kernel's arguments and ranges are known.

use super::{Emitter, Form, Known, Linear, Sym};
use crate::step::Reg;
use warpcheck_ir::{Binary, Compare, Expr, Type};

const FALSE: Sym = Sym { ty: Type::BOOL, form: Form::Linear(Linear::constant(0)) };
const TRUE: Sym = Sym { ty: Type::BOOL, form: Form::Linear(Linear::constant(1)) };

impl Emitter {
    /// The result of an expression on conditions, where a simpler one gives it.
    pub(super) fn simpler_logic(&mut self, expr: Expr, [a, b, c]: [Sym; 3]) -> Option<Sym> {
        let is_all_ones = |sym: Sym| sym.as_constant() == Some(sym.ty.mask());
        match expr {
            Expr::Compare(Compare::LtU, ..) if b.as_constant() == Some(0) || is_all_ones(a) => Some(FALSE),
            Expr::Compare(Compare::LeU, ..) if a.as_constant() == Some(0) || is_all_ones(b) => Some(TRUE),
            Expr::Compare(op @ (Compare::Eq | Compare::Ne), ..) if a.ty == Type::BOOL => {
                let differ = self.binary(Binary::Xor, a, b);
                Some(if op == Compare::Eq { self.not(differ) } else { differ })
            }
            Expr::Binary(Binary::Xor, ..) if b == TRUE => self.negation(a),
            Expr::Select(..) if c == FALSE => Some(self.binary(Binary::And, a, b)),
            Expr::Select(..) if b == TRUE => Some(self.binary(Binary::Or, a, c)),
            Expr::Select(..) if let &Known::Negated(opposite) = self.known_of_condition(a)? => {
                Some(self.select(opposite, c, b))
            }
            _ => None,
        }
    }

    /// Notes what `result` is, for [`Emitter::simpler_logic`].
    pub(super) fn note_logic(&mut self, result: Sym, expr: Expr, [a, b, _]: [Sym; 3]) {
        let Some(reg) = register_of_condition(result).filter(|&reg| matches!(self[reg].known, Known::Nothing)) else {
            return;
        };
        self[reg].known = match expr {
            Expr::Binary(Binary::Xor, ..) if b == TRUE => Known::Negated(a),
            // For lanes, a second comparison would cost more than a negation does.
            Expr::Compare(op, ..) if result.is_uniform() && !op.is_float() => Known::Comparison(op, a, b),
            _ => Known::Nothing,
        };
    }

    fn known_of_condition(&self, condition: Sym) -> Option<&Known> {
        register_of_condition(condition).map(|reg| &self[reg].known)
    }

    fn negation(&mut self, condition: Sym) -> Option<Sym> {
        match *self.known_of_condition(condition)? {
            Known::Negated(opposite) => Some(opposite),
            Known::Comparison(op, a, b) => {
                let opposite = match op {
                    Compare::Eq => Compare::Ne,
                    Compare::Ne => Compare::Eq,
                    Compare::LtS => Compare::LeS,
                    Compare::LeS => Compare::LtS,
                    Compare::LtU => Compare::LeU,
                    Compare::LeU => Compare::LtU,
                    Compare::FEq | Compare::FLt | Compare::FLe => return None,
                };
                Some(self.compare(opposite, b, a))
            }
            _ => None,
        }
    }
}

/// The register that holds exactly this `i1`.
fn register_of_condition(condition: Sym) -> Option<Reg> {
    match condition.form {
        Form::Mask(reg) => Some(reg),
        Form::Linear(Linear { scalar, .. }) if scalar != Reg::ZERO => {
            (condition == Sym::scalar(Type::BOOL, scalar)).then_some(scalar)
        }
        _ => None,
    }
}
