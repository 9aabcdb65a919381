//! Does two ops in one pass over the lanes. The first op's own step is removed later, if nothing else uses it.

use super::{Emitter, Form, Known, Sym};
use crate::step::compute::lanes;
use crate::step::{Class, Reg, StepFn};
use warpcheck_ir::{Binary, Type};

impl Emitter {
    /// The result of a binary op, if it can be done together with the op that gave one of its operands.
    pub(super) fn fused_binary(&mut self, op: Binary, a: Sym, b: Sym) -> Option<Sym> {
        match op {
            Binary::Add | Binary::FAdd => self.sum_of_product(op, a, b).or_else(|| self.sum_of_product(op, b, a)),
            Binary::Or => self.joined_shifts(a, b).or_else(|| self.joined_shifts(b, a)),
            Binary::And => self.masked_shift(a, b.as_constant()?),
            _ => None,
        }
    }

    /// The product and the sum each still round.
    fn sum_of_product(&mut self, op: Binary, product: Sym, addend: Sym) -> Option<Sym> {
        let Form::Lanes(reg) = product.form else { return None };
        let Known::Product(a, b) = self[reg].known else { return None };
        if a.ty != product.ty {
            return None;
        }
        let a = self.lanes_of(a);
        let addend = self.lanes_of(addend);
        let sum = match self.as_scalar_operand(b) {
            Some(scalar) => self.lanewise(lanes::scale_then_add(op), Class::Lanes, &[a, addend, scalar]),
            None => {
                let b = self.lanes_of(b);
                self.lanewise(lanes::multiply_then_add(op), Class::Lanes, &[a, b, addend, Reg::ZERO])
            }
        };
        Some(Sym::lanes(product.ty, sum))
    }

    /// The register that an `i32` is a shift of by `op`, and the amount.
    pub(super) fn as_shift(&self, sym: Sym, op: Binary) -> Option<(Reg, u8)> {
        let (Form::Lanes(reg), Type::I32) = (sym.form, sym.ty) else { return None };
        let Known::Shifted(known_op, shifted, amount) = self[reg].known else { return None };
        (known_op == op).then_some((shifted, amount))
    }

    /// A rotation, or any other funnel shift.
    fn joined_shifts(&mut self, upper_part: Sym, lower_part: Sym) -> Option<Sym> {
        let (high, left) = self.as_shift(upper_part, Binary::Shl)?;
        let (low, right) = self.as_shift(lower_part, Binary::ShrU)?;
        (left + right == 32).then(|| self.funnel(Sym::lanes(Type::I32, low), Sym::lanes(Type::I32, high), right.into()))
    }

    fn masked_shift(&mut self, shift: Sym, mask: u64) -> Option<Sym> {
        let (word, position) = self.as_shift(shift, Binary::ShrU)?;
        let field = self.constant_scalar(u64::from(position) << 32 | mask);
        Some(Sym::lanes(Type::I32, self.lanewise(lanes::field, Class::Lanes, &[word, field])))
    }

    /// A fused multiply-add of `f32`, which takes in the negation of a factor, and needs no broadcast of one.
    pub(super) fn fma_on_lanes(&mut self, factors: [Sym; 2], addend: Sym) -> Sym {
        let mut negates = false;
        let mut factors = factors.map(|factor| match factor.form {
            Form::Lanes(reg) if let Known::Negated(opposite) = self[reg].known => {
                negates = !negates;
                opposite
            }
            _ => factor,
        });
        factors.sort_by_key(|factor| factor.is_uniform());
        let first = self.lanes_of(factors[0]);
        let addend = self.lanes_of(addend);
        let sum = if let Some(scalar) = self.as_scalar_operand(factors[1]) {
            let function: StepFn =
                if negates { lanes::fma_with_scalar::<true> } else { lanes::fma_with_scalar::<false> };
            self.lanewise(function, Class::Lanes, &[first, addend, scalar])
        } else {
            let second = self.lanes_of(factors[1]);
            let function: StepFn = if negates { lanes::fma::<true> } else { lanes::fma::<false> };
            self.lanewise(function, Class::Lanes, &[first, second, addend, Reg::ZERO])
        };
        Sym::lanes(Type::F32, sum)
    }
}
