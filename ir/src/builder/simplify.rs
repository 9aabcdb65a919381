//! Rewrites that make an expression cheaper and leave its value the same.

use super::Builder;
use crate::{Binary, Compare, Convert, Expr, Type, Value, eval};

/// The bits of `source` from `position` up.
#[derive(Clone, Copy)]
struct BitField {
    source: Value,
    position: u8,
}

impl Builder {
    /// Canonicalises a commutative op, so that rewrites need to look for a constant on the right only.
    pub(super) fn move_constant_right(&self, expr: Expr) -> Expr {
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
            Expr::Select(condition, a, b) => self.simplify_select(condition, a, b, ty),
            Expr::Bits(value, position) => self.simplify_bits(value, position, ty),
            Expr::Concat(low, high) => self.simplify_concat(low, high, ty),
            Expr::Taint { value, when, .. } if self.as_constant(when) == Some(0) => Some(value),
            // Analyses tell buffers apart by their values, and an allocation is always defined.
            Expr::Freeze(value) if self.space_of(value).is_some() => Some(value),
            Expr::Freeze(value) if matches!(self.definition(value), Some(Expr::Freeze(_) | Expr::Id(_))) => Some(value),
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
            (And, _) if constant.unbounded_shr(self.known_trailing_zeros(a)) == 0 => Some(self.constant(ty, 0)),
            (Or, _) if constant == ty.mask() => Some(b),
            // Reassociates `(x op y) op constant` where `y` is a constant too.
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

    fn simplify_select(&self, condition: Value, a: Value, b: Value, ty: Type) -> Option<Value> {
        match self.as_constant(condition) {
            Some(0) => Some(b),
            Some(_) => Some(a),
            None if a == b => Some(a),
            None if ty == Type::BOOL && self.as_constant(a) == Some(1) && self.as_constant(b) == Some(0) => {
                Some(condition)
            }
            None => None,
        }
    }

    /// Joins two adjacent bit fields of one value into one field.
    fn simplify_concat(&mut self, low: Value, high: Value, ty: Type) -> Option<Value> {
        let low_width = self.type_of(low).bits() as u8;
        let low = self.as_bit_field(low)?;
        let high = self.as_bit_field(high)?;
        let adjacent = high.source == low.source && high.position == low.position + low_width;
        adjacent.then(|| self.pure(Expr::Bits(low.source, low.position), ty))
    }

    fn as_bit_field(&self, value: Value) -> Option<BitField> {
        match self.definition(value)? {
            Expr::Bits(source, position) => Some(BitField { source, position }),
            _ => None,
        }
    }

    /// Takes a bit field straight from the value that its operand was cut, joined or extended from.
    fn simplify_bits(&mut self, value: Value, position: u8, ty: Type) -> Option<Value> {
        if position == 0 && self.type_of(value) == ty {
            return Some(value);
        }
        let end = u32::from(position) + ty.bits();
        let width = |value| self.type_of(value).bits();
        let (source, position) = match self.definition(value)? {
            // Valid unless the inner field cut off bits that the outer one must read as zero.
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
