//! The conditions under which LLVM's and MLIR's arithmetic gives poison.

use super::Builder;
use crate::{Binary, Cause, Compare, Expr, Type, Unary, Value};

impl Builder {
    /// `value` without the taints directly on it. Its bits are the same.
    pub fn untainted(&self, mut value: Value) -> Value {
        while let Some(Expr::Taint { value: inner, .. }) = self.definition(value) {
            value = inner;
        }
        value
    }

    /// LLVM's `freeze`: `value`, defined even where it was poison or unwritten.
    pub fn freeze(&mut self, value: Value) -> Value {
        self.pure(Expr::Freeze(self.untainted(value)), self.type_of(value))
    }

    /// Whether an addition, a subtraction, a multiplication or a left shift overflows.
    pub fn overflows(&mut self, op: Binary, signed: bool, x: Value, y: Value) -> Value {
        let ty = self.type_of(x);
        let result = self.binary(op, x, y);
        let zero = self.constant(ty, 0);
        // There is overflow if these two differ.
        let (got, wanted) = match (op, signed) {
            (Binary::Shl, _) => (self.binary(if signed { Binary::ShrS } else { Binary::ShrU }, result, y), x),
            (Binary::Mul, false) => (self.binary(Binary::MulHighU, x, y), zero),
            (Binary::Mul, true) => {
                let sign = self.with_constant(Binary::ShrS, result, (ty.bits() - 1).into());
                (self.binary(Binary::MulHighS, x, y), sign)
            }
            (Binary::Add, false) => return self.compare(Compare::LtU, result, x),
            (_, false) => return self.compare(Compare::LtU, x, y),
            (Binary::Add, true) => (self.compare(Compare::LtS, result, x), self.compare(Compare::LtS, y, zero)),
            (_, true) => (self.compare(Compare::LtS, result, x), self.compare(Compare::LtS, zero, y)),
        };
        let difference = self.binary(Binary::Xor, got, wanted);
        self.is_nonzero(difference)
    }

    /// Whether an integer is not zero.
    pub fn is_nonzero(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        let zero = self.constant(ty, 0);
        if ty == Type::BOOL { value } else { self.compare(Compare::Ne, value, zero) }
    }

    /// [`Builder::resize`] as MLIR and LLVM define it: a float that does not fit its integer gives poison.
    pub fn checked_resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let result = self.resize(value, to, signed);
        if !self.type_of(value).is_float() || to.is_float() {
            return result;
        }
        let fits = self.keeping_denormals(|builder| {
            let wide = builder.widen(builder.untainted(value), signed);
            let ty = builder.type_of(wide);
            // Both ends are zero or a power of two, so they are exact.
            let end = 2f64.powi((to.bits() - u32::from(signed)) as i32);
            let least = builder.number(ty, if signed { -end } else { 0.0 });
            let end = builder.number(ty, end);
            let whole = builder.unary(Unary::Trunc, wide);
            let is_not_below = builder.compare(Compare::FLe, least, whole);
            let is_not_above = builder.compare(Compare::FLt, wide, end);
            builder.and(is_not_below, is_not_above)
        });
        let does_not_fit = self.not(fits);
        self.taint(result, does_not_fit, Cause::Conversion)
    }
}
