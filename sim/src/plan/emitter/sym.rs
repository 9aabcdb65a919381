//! What is known of a value while planning.

use super::patterns::Pattern;
use super::{Emitter, PatternId};
use crate::mask::Mask;
use crate::step::{Class, Reg, canonical};
use warpcheck_ir::range::Range;
use warpcheck_ir::{Binary, Compare, Type};

/// A symbolic value: its type, and where its bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sym {
    pub ty: Type,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Linear(Linear),
    /// An `i1`.
    Mask(Reg),
    /// The bits of a type of up to 32, or an `i64` that fits in 32.
    Lanes(Reg),
    /// The bits of a register from this position up. The type is narrower than 32 bits.
    Field(Reg, u8),
    /// The low and the high half of a type wider than 32 bits.
    Wide(Reg, Reg),
}

/// `scalar + pattern[lane] + constant`, truncated to the value's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Linear {
    pub scalar: Reg,
    pub pattern: PatternId,
    pub constant: i64,
}

pub struct RegInfo {
    pub class: Class,
    /// Of a scalar read as an `i64`, or of lanes read as `i32`.
    pub range: Range,
    /// A number that a scalar is always a multiple of.
    pub multiple: u64,
    pub known: Known,
}

/// What a register holds, where that can save work.
#[derive(Default)]
pub enum Known {
    #[default]
    Nothing,
    Scalar(u64),
    Mask(Box<Mask>),
    /// A mask that has no lanes but these.
    Within(Box<Mask>),
    Lanes(Vec<u32>),
    /// It is this product, so a sum can take the factors instead and save a pass over the lanes.
    Product(Sym, Sym),
    /// It is another register, shifted by a constant with this op.
    Shifted(Binary, Reg, u8),
    /// It is the negation of an `f32` or an `i1`.
    Negated(Sym),
    /// It is a scalar, and this comparison of integers.
    Comparison(Compare, Sym, Sym),
    /// Every lane holds this scalar.
    Broadcast(Reg),
    /// It is these bits of another register.
    Bits(Reg, u32),
    /// It is the result of `(reg & mask == constant) == equal`. A select can do that test in its own pass.
    Test {
        reg: Reg,
        mask: u32,
        constant: u32,
        equal: bool,
    },
}

pub const I32_RANGE: Range = Range::of_type(Type::I32);

impl Linear {
    pub const fn constant(constant: i64) -> Linear {
        Linear { scalar: Reg::ZERO, pattern: PatternId::ZERO, constant }
    }

    /// The part of the sum that all lanes share.
    pub fn shared(self) -> Sym {
        Sym { ty: Type::I64, form: Form::Linear(Linear { pattern: PatternId::ZERO, ..self }) }
    }

    /// The part of the sum in which lanes differ.
    pub fn varying(self) -> Sym {
        Sym { ty: Type::I64, form: Form::Linear(Linear { pattern: self.pattern, ..Linear::constant(0) }) }
    }
}

impl Sym {
    pub const ZERO: Sym = Sym { ty: Type::I32, form: Form::Linear(Linear::constant(0)) };

    pub fn constant(ty: Type, bits: u64) -> Sym {
        Sym { ty, form: Form::Linear(Linear::constant(canonical(ty, bits))) }
    }

    pub fn scalar(ty: Type, scalar: Reg) -> Sym {
        Sym { ty, form: Form::Linear(Linear { scalar, ..Linear::constant(0) }) }
    }

    pub fn lanes(ty: Type, reg: Reg) -> Sym {
        Sym { ty, form: Form::Lanes(reg) }
    }

    /// A value that a step left in a low and a high register. A narrow one has no use for the high.
    pub fn halves(ty: Type, [low, high]: [Reg; 2]) -> Sym {
        Sym { ty, form: if ty.bits() > 32 { Form::Wide(low, high) } else { Form::Lanes(low) } }
    }

    pub fn mask(reg: Reg) -> Sym {
        Sym { ty: Type::BOOL, form: Form::Mask(reg) }
    }

    pub fn linear(self) -> Option<Linear> {
        if let Form::Linear(linear) = self.form { Some(linear) } else { None }
    }

    pub fn is_uniform(self) -> bool {
        self.linear().is_some_and(|linear| linear.pattern == PatternId::ZERO)
    }

    /// Whether each lane's value is known already.
    pub fn is_known(self) -> bool {
        self.linear().is_some_and(|linear| linear.scalar == Reg::ZERO)
    }

    pub fn as_constant(self) -> Option<u64> {
        self.linear()
            .filter(|_| self.is_uniform() && self.is_known())
            .map(|linear| linear.constant as u64 & self.ty.mask())
    }

    pub fn with_type(self, ty: Type) -> Sym {
        Sym { ty, ..self }
    }
}

impl Emitter {
    /// The value whose canonical bits in each lane are `of(lane)`.
    pub fn pattern(&mut self, ty: Type, of: impl Fn(usize) -> i64) -> Sym {
        let constant = of(0);
        Sym { ty, form: Form::Linear(Linear { scalar: Reg::ZERO, pattern: self.patterns.intern(of), constant }) }
    }

    pub fn pattern_of(&self, linear: Linear) -> &Pattern {
        self.patterns.get(linear.pattern)
    }

    /// Each lane's bits of a value that is known.
    pub fn known_bits(&self, sym: Sym) -> impl Fn(usize) -> u64 + use<> {
        let linear = sym.linear().expect("the value is known");
        let values = self.pattern_of(linear).values.clone();
        move |lane| values[lane].wrapping_add(linear.constant) as u64 & sym.ty.mask()
    }

    /// The lanes in which an `i1` holds, if they are known. It may have lanes that do not exist.
    pub fn known_mask(&self, sym: Sym) -> Option<Mask> {
        if let Some(holds) = sym.as_constant() {
            return Some(if holds != 0 { Mask::ALL } else { Mask::NONE });
        }
        let linear = sym.linear().filter(|_| sym.is_known())?;
        let odd = self.pattern_of(linear).odd;
        Some(if linear.constant & 1 == 0 { odd } else { Mask::ALL - odd })
    }

    /// The lanes in which an `i1` may hold.
    pub fn possible_mask(&self, sym: Sym) -> Mask {
        match sym.form {
            Form::Mask(reg) if let Known::Within(lanes) = &self[reg].known => **lanes,
            _ => self.known_mask(sym).unwrap_or(Mask::ALL),
        }
    }

    /// Whether a register is known to hold zero in every lane.
    pub fn is_zero(&self, reg: Reg) -> bool {
        matches!(&self[reg].known, Known::Lanes(values) if values.iter().all(|&value| value == 0))
    }

    /// Whether a value is at least zero, and unchanged by truncation to its type, in the lanes that are active.
    pub fn is_non_negative_here(&self, sym: Sym) -> bool {
        let Some(linear) = sym.linear() else { return false };
        let is_implied = |assumed: &Linear| {
            (assumed.scalar, assumed.pattern) == (linear.scalar, linear.pattern) && assumed.constant <= linear.constant
        };
        self.untruncated_range(sym).is_some_and(|range| range.min >= 0 || self.non_negative.iter().any(is_implied))
    }

    /// Notes, for the rest of the scope, that a value is at least `least` in the active lanes.
    pub fn assume_at_least(&mut self, sym: Sym, least: i64) {
        if let Some(linear) = self.untruncated_range(sym).and(sym.linear())
            && let Some(constant) = linear.constant.checked_sub(least)
        {
            self.non_negative.push(Linear { constant, ..linear });
        }
    }

    /// The range of a sum before it is truncated to its type.
    pub fn exact_range(&self, linear: Linear) -> Option<Range> {
        let scalar = self[linear.scalar].range;
        let pattern = self.pattern_of(linear).range;
        let sum = |a: i64, b: i64| a.checked_add(b)?.checked_add(linear.constant);
        Some(Range::new(sum(scalar.min, pattern.min)?, sum(scalar.max, pattern.max)?))
    }

    /// The range of a value that is known to fit its type without truncation.
    pub fn untruncated_range(&self, sym: Sym) -> Option<Range> {
        let range = match sym.form {
            Form::Linear(linear) => self.exact_range(linear),
            Form::Lanes(reg) => Some(self[reg].range),
            _ => None,
        };
        range.filter(|range| range.within(Range::of_type(sym.ty)))
    }

    pub fn range(&self, sym: Sym) -> Range {
        self.untruncated_range(sym).unwrap_or(Range::of_type(sym.ty))
    }
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
