//! Rewrites that make an expression cheaper and leave its value the same.

use super::Builder;
use crate::{Binary, Compare, Convert, Expr, Type, Value, eval};

impl Builder {
    pub(super) fn constant_last(&self, expr: Expr) -> Expr {
        let is_constant = |value| self.as_constant(value).is_some();
        match expr {
            Expr::Binary(op, a, b) if op.commutes() && is_constant(a) => Expr::Binary(op, b, a),
            Expr::Compare(op @ (Compare::Eq | Compare::Ne), a, b) if is_constant(a) => Expr::Compare(op, b, a),
            _ => expr,
        }
    }

    pub(super) fn simplify(&mut self, expr: Expr, ty: Type) -> Option<Value> {
        if let Some(bits) = eval::expr(expr, ty, |value| Some((self.type_of(value), self.as_constant(value)?))) {
            return Some(self.constant(ty, bits));
        }
        match expr {
            Expr::Binary(op, a, b) if !op.is_float() => self.simplify_integer(op, a, b, ty),
            Expr::Compare(op, a, b) if a == b && !op.is_float() => {
                Some(self.bool(matches!(op, Compare::Eq | Compare::LeS | Compare::LeU)))
            }
            Expr::Select(condition, a, b) => match (self.as_constant(condition), ty) {
                (Some(holds), _) => Some(if holds != 0 { a } else { b }),
                _ if a == b => Some(a),
                (_, Type::BOOL) if (self.as_constant(a), self.as_constant(b)) == (Some(1), Some(0)) => Some(condition),
                _ => None,
            },
            Expr::Bits(value, position) => self.simplify_bits(value, position, ty),
            Expr::Concat(low, high) => {
                let ((source, position), next) = (self.field(low)?, self.field(high)?);
                let adjacent = next == (source, position + self.type_of(low).bits() as u8);
                adjacent.then(|| self.pure(Expr::Bits(source, position), ty))
            }
            Expr::Taint { value, when, .. } if self.as_constant(when) == Some(0) => Some(value),
            _ => None,
        }
    }

    fn simplify_integer(&mut self, op: Binary, a: Value, b: Value, ty: Type) -> Option<Value> {
        use Binary::*;
        if a == b && matches!(op, And | Or | MinS | MaxS | MinU | MaxU) {
            return Some(a);
        }
        let constant = self.as_constant(b)?;
        match (op, constant) {
            (Add | Sub | Or | Xor | Shl | ShrS | ShrU, 0) | (Mul | DivS | DivU, 1) => Some(a),
            (Mul | And, 0) | (RemS | RemU, 1) => Some(self.constant(ty, 0)),
            (And, _) if constant == ty.mask() => Some(a),
            (Or, _) if constant == ty.mask() => Some(b),
            (Add | Mul | Xor, _) => match self.definition(a)? {
                Expr::Binary(inner, x, y) if inner == op => {
                    let both = self.constant(ty, eval::binary(op, ty, self.as_constant(y)?, constant));
                    Some(self.pure(Expr::Binary(op, x, both), ty))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The value that `value` is a part of, and where that part starts.
    fn field(&self, value: Value) -> Option<(Value, u8)> {
        match self.definition(value)? {
            Expr::Bits(source, position) => Some((source, position)),
            _ => None,
        }
    }

    fn simplify_bits(&mut self, value: Value, position: u8, ty: Type) -> Option<Value> {
        if position == 0 && self.type_of(value) == ty {
            return Some(value);
        }
        let end = u32::from(position) + ty.bits();
        let width = |value| self.type_of(value).bits();
        let (source, position) = match self.definition(value)? {
            Expr::Bits(source, inner) if end <= width(value) || u32::from(inner) + width(value) >= width(source) => {
                (source, inner + position)
            }
            Expr::Concat(low, _) | Expr::Convert(Convert::SignExtend, low) if end <= width(low) => (low, position),
            Expr::Concat(low, high) if u32::from(position) >= width(low) => (high, position - width(low) as u8),
            _ => return None,
        };
        let past_the_end = u32::from(position) >= width(source);
        Some(if past_the_end { self.constant(ty, 0) } else { self.pure(Expr::Bits(source, position), ty) })
    }
}
