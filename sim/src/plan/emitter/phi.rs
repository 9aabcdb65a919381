//! Phis: the registers in which the arms of a branch, or the iterations of a loop, hand a value on.

use super::{Emitter, Form, I32_RANGE, Linear, PatternId, Sym, gcd};
use crate::step::{Action, Class, Reg};
use rustc_hash::FxHashSet;
use warpcheck_ir::Type;
use warpcheck_ir::range::Range;

/// The cheapest form that can hold each of a phi's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phi {
    /// They are all this, and need no register.
    Same(Sym),
    /// They have this pattern, and differ only in their scalar.
    Scalar(PatternId),
    /// One register of lanes, or a mask for an `i1`.
    Lanes,
    Wide,
}

/// A copy from one register to another of its class.
#[derive(Clone, Copy)]
struct Move {
    to: Reg,
    from: Reg,
}

impl Emitter {
    /// The cheapest phi that holds both what `phi` does and `input`. Only lanes that arrive `together` can share a
    /// scalar.
    pub fn widen_phi(&self, phi: Phi, input: Sym, together: bool) -> Phi {
        let is_narrow = |sym: Sym| sym.ty.bits() <= 32 || (sym.ty == Type::I64 && self.range(sym).within(I32_RANGE));
        let pattern = |sym: Sym| {
            let pattern = sym.linear()?.pattern;
            let can_stay_linear = pattern == PatternId::ZERO || matches!(sym.ty, Type::I32 | Type::I64);
            (together && can_stay_linear).then_some(pattern)
        };
        match phi {
            Phi::Same(same) if same == input => phi,
            Phi::Same(same)
                if let Some(shared) = pattern(same)
                    && pattern(input) == Some(shared) =>
            {
                Phi::Scalar(shared)
            }
            Phi::Scalar(shared) if pattern(input) == Some(shared) => phi,
            Phi::Same(same) if is_narrow(same) && is_narrow(input) => Phi::Lanes,
            _ if input.ty.bits() <= 32 || phi == Phi::Lanes && is_narrow(input) => Phi::Lanes,
            _ => Phi::Wide,
        }
    }

    /// Makes the registers of a phi, and gives its value.
    pub fn new_phi(&mut self, phi: Phi, ty: Type) -> Sym {
        let form = match phi {
            Phi::Same(sym) => return sym,
            Phi::Scalar(pattern) => {
                let range = if ty == Type::BOOL { Range::of_type(ty) } else { Range::default() };
                Form::Linear(Linear { scalar: self.new_scalar(range, 1), pattern, constant: 0 })
            }
            Phi::Lanes if ty == Type::BOOL => Form::Mask(self.new_reg(Class::Mask)),
            Phi::Lanes => Form::Lanes(self.new_reg(Class::Lanes)),
            Phi::Wide => Form::Wide(self.new_reg(Class::Lanes), self.new_reg(Class::Lanes)),
        };
        Sym { ty, form }
    }

    /// A phi of two inputs, which keeps what is known of both.
    pub fn phi_of(&mut self, a: Sym, b: Sym, together: bool) -> Sym {
        let phi = self.widen_phi(Phi::Same(a), b, together);
        let result = self.new_phi(phi, a.ty);
        match (phi, result.form, a.linear().zip(b.linear())) {
            (Phi::Scalar(_), Form::Linear(linear), Some((a, b))) => {
                let [a, b] = [a, b].map(|input| Linear { pattern: PatternId::ZERO, ..input });
                if let Some((first, second)) = self.exact_range(a).zip(self.exact_range(b)) {
                    self[linear.scalar].range = first.union(second);
                    self[linear.scalar].multiple = gcd(self.multiple(a), self.multiple(b));
                }
            }
            _ => self.bound_lanes(result, self.range(a).union(self.range(b))),
        }
        result
    }

    /// Notes the range of a value, if it is one register of lanes that reads the same as an `i32`.
    pub fn bound_lanes(&mut self, sym: Sym, range: Range) {
        if let Form::Lanes(reg) = sym.form
            && (range.min >= 0 || sym.ty.bits() >= 32)
        {
            self.with_range(reg, range);
        }
    }

    /// The value in new registers, whose lanes may then change places. One that all lanes share needs none.
    pub fn movable_copy(&mut self, sym: Sym) -> Sym {
        if sym.is_uniform() {
            return sym;
        }
        let copy = self.new_phi(self.widen_phi(Phi::Lanes, sym, false), sym.ty);
        self.assign(&[copy], &[sym]);
        self.bound_lanes(copy, self.range(sym));
        copy
    }

    /// Sets phis in the active lanes. The other lanes may be overwritten.
    pub fn assign(&mut self, phis: &[Sym], inputs: &[Sym]) {
        for Move { to, from } in self.moves(phis, inputs) {
            self.copy(to, from);
        }
    }

    /// Sets phis in the active lanes. The other lanes keep their values.
    pub fn assign_blending(&mut self, phis: &[Sym], inputs: &[Sym]) {
        for Move { to, from } in self.moves(phis, inputs) {
            match self[to].class {
                Class::Scalar => self.copy(to, from),
                class => self.emit(Action::Blend(class), &[to], &[from, to]),
            }
        }
    }

    /// [`Emitter::assign`] as a parallel copy, for a loop's inputs, which may be other phis of the same loop.
    pub fn assign_in_parallel(&mut self, phis: &[Sym], inputs: &[Sym]) {
        let mut moves = self.moves(phis, inputs);
        moves.retain(|Move { to, from }| to != from);
        let overwritten: FxHashSet<Reg> = moves.iter().map(|copy| copy.to).collect();
        for copy in moves.iter_mut().filter(|copy| overwritten.contains(&copy.from)) {
            let spare = self.new_reg(self[copy.from].class);
            self.copy(spare, copy.from);
            copy.from = spare;
        }
        for Move { to, from } in moves {
            self.copy(to, from);
        }
    }

    pub fn copy(&mut self, to: Reg, from: Reg) {
        self.emit(Action::Copy(self[to].class), &[to], &[from]);
    }

    /// Gets each input into the form of its phi.
    fn moves(&mut self, phis: &[Sym], inputs: &[Sym]) -> Vec<Move> {
        let mut moves = Vec::new();
        for (&phi, &input) in phis.iter().zip(inputs).filter(|(phi, input)| phi != input) {
            match phi.form {
                Form::Linear(linear) => moves.push(Move { to: linear.scalar, from: self.scalar_of(input) }),
                Form::Mask(to) => moves.push(Move { to, from: self.mask_of(input) }),
                Form::Lanes(to) | Form::Field(to, _) => moves.push(Move { to, from: self.lanes_of(input) }),
                Form::Wide(low, high) => {
                    let [from_low, from_high] = self.halves_of(input);
                    moves.extend([Move { to: low, from: from_low }, Move { to: high, from: from_high }]);
                }
            }
        }
        moves
    }
}
