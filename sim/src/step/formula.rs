//! Expressions on the operands of a step.

use warpcheck_ir::{Expr, Type, Value};

/// An expression on the operands [`A`], [`B`] and [`C`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub expr: Expr,
    pub operands: [Type; 3],
    pub result: Type,
}

pub const A: Value = Value::operand(0);
pub const B: Value = Value::operand(1);
pub const C: Value = Value::operand(2);

impl Formula {
    /// The operands may have stray bits above their types. The result is [`canonical`].
    #[inline(always)]
    pub fn evaluate(&self, operands: [u64; 3]) -> i64 {
        let operand = |value: Value| {
            let i = value.as_u32() as usize;
            Some((self.operands[i], operands[i] & self.operands[i].mask()))
        };
        canonical(self.result, warpcheck_ir::eval::expr(self.expr, self.result, operand).unwrap_or(0))
    }
}

/// Bits as scalars and patterns keep them: sign-extended, but 0 or 1 for an `i1`.
#[inline(always)]
pub fn canonical(ty: Type, bits: u64) -> i64 {
    if ty == Type::BOOL { bits as i64 & 1 } else { ty.signed(bits) }
}
