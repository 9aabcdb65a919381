//! How many low bits of an integer are known to be zero. It proves most addresses aligned, so that they need no check.

use super::Builder;
use crate::{Binary, Convert, Expr, Type, Value};

impl Builder {
    pub fn known_trailing_zeros(&self, value: Value) -> u32 {
        self.as_constant(value).map_or(self.trailing_zeros[value].into(), u64::trailing_zeros)
    }

    pub(super) fn trailing_zeros_of(&self, expr: Expr, ty: Type) -> u8 {
        use Binary::*;
        let zeros = |value| self.known_trailing_zeros(value);
        let count = match expr {
            Expr::Binary(Add | Sub | Or | Xor | MinS | MaxS | MinU | MaxU, a, b) | Expr::Select(_, a, b) => {
                zeros(a).min(zeros(b))
            }
            Expr::Binary(And, a, b) => zeros(a).max(zeros(b)),
            Expr::Binary(Mul, a, b) => zeros(a) + zeros(b),
            Expr::Binary(Shl, a, b) => zeros(a) + self.as_constant(b).map_or(0, |amount| amount as u32 % ty.bits()),
            Expr::Bits(a, 0)
            | Expr::Convert(Convert::SignExtend, a)
            | Expr::Taint { value: a, .. }
            | Expr::Freeze(a) => zeros(a),
            _ => 0,
        };
        count.min(u64::BITS) as u8
    }
}
