//! Folds arithmetic on addresses whose buffers promotion has made known. Those buffers then no longer escape.

use super::Promoter;
use crate::{Binary, Compare, Expr, Inst, OFFSET_BITS, Type, Value};

impl Promoter<'_> {
    /// The value of `expr`, if it takes the buffer out of an address, or subtracts or compares two addresses.
    pub(super) fn fold_addresses(&mut self, inst: &Inst, expr: Expr) -> Option<Value> {
        let ty = self.copier.from.type_of(inst.results[0]);
        let expr = expr.map(|operand| self.copier.value(operand));
        let b = &mut self.copier.to;
        let (x, y) = match expr {
            Expr::Bits(address, OFFSET_BITS) if ty == Type::Buffer => return Some(b.traced_pointer(address)?.0),
            Expr::Binary(Binary::Sub, x, y) | Expr::Compare(_, x, y) if b.type_of(x) == Type::I64 => (x, y),
            _ => return None,
        };
        let (buffer, offset) = b.traced_pointer(x)?;
        let other = b.traced_pointer(y);
        if let Some((_, other_offset)) = other.filter(|&(other, _)| other == buffer) {
            return Some(match expr {
                Expr::Compare(Compare::LtU, ..) => b.compare(Compare::LtS, offset, other_offset),
                Expr::Compare(Compare::LeU, ..) => b.compare(Compare::LeS, offset, other_offset),
                Expr::Compare(test, ..) => b.compare(test, offset, other_offset),
                _ => b.sub(offset, other_offset),
            });
        }
        let is_elsewhere = b.as_constant(y) == Some(0) || other.is_some_and(|(other, _)| self.roots.contains(&other));
        // Two arguments may be one buffer, but an allocation is no other.
        let has_allocation = other.is_none_or(|(other, _)| b.space_of(buffer).or(b.space_of(other)).is_some());
        match expr {
            Expr::Compare(test @ (Compare::Eq | Compare::Ne), ..)
                if self.roots.contains(&buffer) && is_elsewhere && has_allocation =>
            {
                Some(b.bool(test == Compare::Ne))
            }
            _ => None,
        }
    }
}
