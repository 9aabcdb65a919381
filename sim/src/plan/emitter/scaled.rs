//! Remembers which `i64` values are `base + index * scale` with a 32-bit index, as most computed addresses are.
//!
//! An access can take the three apart, and the 64-bit arithmetic is then never done.

use super::{Emitter, Form, I32_RANGE, Known, Sym};
use crate::step::{Formula, Reg};
use warpcheck_ir::range::Range;
use warpcheck_ir::{Binary, Expr, Type};

#[derive(Clone, Copy)]
pub struct Scaled {
    /// All lanes share it.
    pub base: Sym,
    pub index: Reg,
    /// Whether the index is zero-extended.
    pub unsigned: bool,
    /// It is positive.
    pub scale: i32,
}

impl Emitter {
    pub fn as_scaled(&self, sym: Sym) -> Option<Scaled> {
        let plain = |index, unsigned| Scaled { base: Sym::constant(Type::I64, 0), index, unsigned, scale: 1 };
        match sym.form {
            _ if sym.ty != Type::I64 => None,
            Form::Lanes(reg) => Some(plain(reg, false)),
            Form::Wide(low, high) if self.is_zero(high) => Some(plain(low, true)),
            _ => self.scaled.get(&sym).copied(),
        }
    }

    /// [`Emitter::as_scaled`], which also takes in a 32-bit product that cannot overflow.
    pub fn as_scaled_address(&self, sym: Sym) -> Option<Scaled> {
        let scaled = self.as_scaled(sym)?;
        Some(self.without_product(scaled).unwrap_or(scaled))
    }

    fn without_product(&self, scaled: Scaled) -> Option<Scaled> {
        let (index, factor) = match self[scaled.index].known {
            Known::Product(Sym { ty: Type::I32, form: Form::Lanes(index) }, factor) => (index, factor.as_constant()?),
            Known::Shifted(Binary::Shl, index, amount) => (index, 1 << amount),
            _ => return None,
        };
        let factor = i32::try_from(factor).ok()?;
        let products = Range::exact(Binary::Mul, self[index].range, Range::new(factor.into(), factor.into()))?;
        let is_exact = products.within(I32_RANGE) && (products.min >= 0 || !scaled.unsigned);
        let scale = scaled.scale.checked_mul(factor).filter(|&scale| scale > 0 && is_exact)?;
        Some(Scaled { index, scale, unsigned: false, ..scaled })
    }

    /// Notes that `result`, which a 64-bit step gives, is scaled if its first operand is.
    pub(super) fn note_scaled(&mut self, result: Sym, formula: Formula, [a, b, _]: [Sym; 3]) {
        if let Some(scaled) = self.scaled_result(formula, a, b) {
            self.scaled.entry(result).or_insert(scaled);
        }
    }

    fn scaled_result(&mut self, formula: Formula, a: Sym, b: Sym) -> Option<Scaled> {
        let Expr::Binary(op, ..) = formula.expr else { return None };
        let scaled = self.as_scaled(a).filter(|_| b.is_uniform())?;
        let factor = match op {
            Binary::Add | Binary::Sub => 1,
            Binary::Mul => b.as_constant()?,
            Binary::Shl => 1u64.checked_shl(b.as_constant()?.try_into().ok()?)?,
            _ => return None,
        };
        let scale = scaled.scale.checked_mul(factor.try_into().ok()?).filter(|&scale| scale > 0)?;
        Some(Scaled { base: self.binary(op, scaled.base, b), scale, ..scaled })
    }
}
