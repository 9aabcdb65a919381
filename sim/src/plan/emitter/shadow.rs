//! Follows undefined values bit by bit, by computing a shadow beside each value, as MemorySanitizer does.
//!
//! Shadows go through the emitter like any value, so where nothing can be undefined they fold away and cost nothing.

use super::{Emitter, Sym};
use crate::step::{A, B};
use warpcheck_ir::{Binary, Compare, Convert, Expr, Type};

/// A value and its shadow. A bit of the value is undefined if `origin` is not zero and that bit of `defined` is clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shadowed {
    pub value: Sym,
    /// An `i32`: the number of a [`crate::plan::Origin`], or zero.
    pub origin: Sym,
    /// An integer as wide as the value. It is the constant zero for a value that is defined or undefined as a whole.
    pub defined: Sym,
}

impl From<Sym> for Shadowed {
    fn from(value: Sym) -> Shadowed {
        Shadowed::whole(value, Sym::ZERO)
    }
}

impl Shadowed {
    /// The symbols of one, in the order of [`Shadowed::flatten`].
    pub const PARTS: usize = 3;

    pub fn whole(value: Sym, origin: Sym) -> Shadowed {
        Shadowed { value, origin, defined: Sym::constant(bits_type(value.ty), 0) }
    }

    pub fn new(value: Sym, origin: Sym, defined: Sym) -> Shadowed {
        if origin == Sym::ZERO { value.into() } else { Shadowed { value, origin, defined } }
    }

    /// Each value followed by its shadow, for phis to hand on.
    pub fn flatten(list: &[Shadowed]) -> Vec<Sym> {
        list.iter().flat_map(|shadowed| [shadowed.value, shadowed.origin, shadowed.defined]).collect()
    }

    pub fn unflatten(syms: &[Sym]) -> Vec<Shadowed> {
        syms.as_chunks().0.iter().map(|&[value, origin, defined]| Shadowed::new(value, origin, defined)).collect()
    }
}

fn bits_type(ty: Type) -> Type {
    Type::Int(ty.bits() as u8)
}

fn ones(ty: Type) -> Sym {
    Sym::constant(ty, ty.mask())
}

impl Emitter {
    /// The value's origin in the lanes where any of its bits is undefined, and zero in the others.
    pub fn whole_origin(&mut self, shadowed: Shadowed) -> Sym {
        if shadowed.origin == Sym::ZERO {
            return Sym::ZERO;
        }
        let is_defined = self.compare(Compare::Eq, shadowed.defined, ones(shadowed.defined.ty));
        self.select(is_defined, Sym::ZERO, shadowed.origin)
    }

    /// The [`Emitter::whole_origin`] of one of the operands that are undefined.
    pub fn any_origin(&mut self, operands: &[Shadowed]) -> Sym {
        let mut any = Sym::ZERO;
        for &operand in operands {
            let origin = self.whole_origin(operand);
            if origin != Sym::ZERO {
                any = self.binary(Binary::MaxU, any, origin);
            }
        }
        any
    }

    /// The bits that are defined, whatever the origin is.
    fn defined_bits(&mut self, shadowed: Shadowed) -> Sym {
        let has_no_origin = self.compare(Compare::Eq, shadowed.origin, Sym::ZERO);
        self.select(has_no_origin, ones(shadowed.defined.ty), shadowed.defined)
    }

    pub(super) fn not(&mut self, bits: Sym) -> Sym {
        self.binary(Binary::Xor, bits, ones(bits.ty))
    }

    /// The value, made undefined in the lanes where `when` holds.
    pub fn taint(&mut self, shadowed: Shadowed, when: Sym, origin: u32) -> Shadowed {
        let origin = self.select(when, Sym::constant(Type::I32, origin.into()), shadowed.origin);
        let defined = self.select(when, Sym::constant(shadowed.defined.ty, 0), shadowed.defined);
        Shadowed::new(shadowed.value, origin, defined)
    }

    /// [`Emitter::compute`] with shadows. An op that is not listed here is undefined if any bit of any operand is.
    pub fn shadowed_expr(&mut self, expr: Expr, ty: Type, operands: &[Shadowed]) -> Shadowed {
        let values: smallvec::SmallVec<[Sym; 3]> = operands.iter().map(|operand| operand.value).collect();
        let value = self.compute(expr, ty, &values);
        if operands.iter().all(|operand| operand.origin == Sym::ZERO) {
            return value.into();
        }
        match (expr, operands) {
            (Expr::Select(..), &[condition, a, b]) => self.select_shadow(value, condition, a, b),
            (Expr::Bits(_, position), &[a]) => {
                // The zeros that extend a value are defined.
                let undefined = self.not(a.defined);
                let undefined = self.bits(undefined, position, bits_type(ty));
                Shadowed::new(value, a.origin, self.not(undefined))
            }
            (Expr::Convert(Convert::SignExtend, _), &[a]) => {
                Shadowed::new(value, a.origin, self.convert(Convert::SignExtend, a.defined, ty))
            }
            (Expr::Concat(..), &[low, high]) if low.origin == high.origin => {
                let defined = self.compute(Expr::Concat(A, B), bits_type(ty), &[low.defined, high.defined]);
                Shadowed::new(value, low.origin, defined)
            }
            (Expr::Concat(..), &[low, high]) => {
                let parts = [low, high].map(|part| self.defined_bits(part));
                let defined = self.compute(Expr::Concat(A, B), bits_type(ty), &parts);
                Shadowed::new(value, self.any_origin(operands), defined)
            }
            (Expr::Binary(op, ..), &[a, b]) if let Some(defined) = self.defined_bits_of_result(op, a, b) => {
                Shadowed::new(value, self.any_origin(operands), defined)
            }
            _ => Shadowed::whole(value, self.any_origin(operands)),
        }
    }

    fn select_shadow(&mut self, value: Sym, condition: Shadowed, a: Shadowed, b: Shadowed) -> Shadowed {
        let origin = self.select(condition.value, a.origin, b.origin);
        let defined = self.select(condition.value, a.defined, b.defined);
        let condition_origin = self.whole_origin(condition);
        let is_decided = self.compare(Compare::Eq, condition_origin, Sym::ZERO);
        let origin = self.select(is_decided, origin, condition_origin);
        let defined = self.select(is_decided, defined, Sym::constant(defined.ty, 0));
        Shadowed::new(value, origin, defined)
    }

    /// For the ops that can mask or shift undefined bits away.
    fn defined_bits_of_result(&mut self, op: Binary, a: Shadowed, b: Shadowed) -> Option<Sym> {
        let ty = a.value.ty;
        let constant = |bits: u64| Shadowed::from(Sym::constant(ty, bits));
        let power_of_two = b.value.as_constant().filter(|bits| bits.is_power_of_two() && b.origin == Sym::ZERO);
        match (op, power_of_two) {
            (Binary::And | Binary::Or | Binary::Xor, _) => Some(self.defined_bits_of_bitwise(op, a, b)),
            (Binary::Shl | Binary::ShrU | Binary::ShrS, _) => Some(self.defined_bits_of_shift(op, a, b)),
            (Binary::Mul, Some(factor)) => {
                Some(self.defined_bits_of_shift(Binary::Shl, a, constant(factor.ilog2().into())))
            }
            (Binary::DivU, Some(divisor)) => {
                Some(self.defined_bits_of_shift(Binary::ShrU, a, constant(divisor.ilog2().into())))
            }
            (Binary::RemU, Some(divisor)) => Some(self.defined_bits_of_bitwise(Binary::And, a, constant(divisor - 1))),
            _ => None,
        }
    }

    fn defined_bits_of_bitwise(&mut self, op: Binary, a: Shadowed, b: Shadowed) -> Sym {
        let [a_defined, b_defined] = [a, b].map(|side| self.defined_bits(side));
        let mut defined = self.binary(Binary::And, a_defined, b_defined);
        if op == Binary::Xor {
            return defined;
        }
        // A defined 0 decides a bit of an `and`, and a defined 1 that of an `or`, whatever the other side is.
        for (value, side_defined) in [(a.value, a_defined), (b.value, b_defined)] {
            let deciding = if op == Binary::And { self.not(value) } else { value };
            let decided = self.binary(Binary::And, side_defined, deciding);
            defined = self.binary(Binary::Or, defined, decided);
        }
        defined
    }

    fn defined_bits_of_shift(&mut self, op: Binary, shifted: Shadowed, amount: Shadowed) -> Sym {
        let defined = self.defined_bits(shifted);
        let undefined = self.not(defined);
        let undefined = self.binary(op, undefined, amount.value);
        let defined = self.not(undefined);
        let amount_origin = self.whole_origin(amount);
        let amount_is_defined = self.compare(Compare::Eq, amount_origin, Sym::ZERO);
        self.select(amount_is_defined, defined, Sym::constant(defined.ty, 0))
    }
}
