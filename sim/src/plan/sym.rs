//! What the planner knows of a value, and how to get it into registers.

use super::linear::{shared, varying};
use super::{A, Action, B, Class, Formula, Planner, Recipe, Reg, canonical};
use crate::exec::lanes;
use crate::mask::Mask;
use std::sync::Arc;
use warpcheck_ir::range::Range;
use warpcheck_ir::{Binary, Compare, Expr, Type};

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

/// `scalar + pattern[lane] + constant`, cut to the value's type. Where the sum's range fits that type, nothing is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Linear {
    pub scalar: Reg,
    pub pattern: PatternId,
    pub constant: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PatternId(pub u32);

impl PatternId {
    pub const ZERO: PatternId = PatternId(0);
}

/// A number for each lane that is the same in every workgroup. The first is zero.
pub struct Pattern {
    pub values: Arc<[i64]>,
    pub range: Range,
    /// The lanes whose values are odd.
    odd: Mask,
}

pub struct RegInfo {
    pub class: Class,
    /// Of a scalar read as an `i64`, or of lanes read as `i32`.
    pub range: Range,
    /// A number that a scalar is always a multiple of.
    pub multiple: u64,
    pub known: Known,
}

pub enum Known {
    Nothing,
    Scalar(u64),
    Mask(Box<Mask>),
    Lanes(Vec<u32>),
    /// It is this product, so a sum can take the factors instead and save a pass over the lanes.
    Product(Sym, Sym),
    /// Every lane holds this scalar.
    Spread(Reg),
    /// It is these bits of another register.
    Bits(Reg, u32),
    /// It tells where a register, under a mask, is or is not a constant. A select can test that by itself.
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

impl Planner<'_, '_> {
    pub(super) fn new_reg(&mut self, class: Class) -> Reg {
        let range = if class == Class::Scalar { Range::default() } else { I32_RANGE };
        self.regs.push(RegInfo { class, range, multiple: 1, known: Known::Nothing });
        Reg(self.regs.len() as u32 - 1)
    }

    pub(super) fn new_scalar(&mut self, range: Range, multiple: u64) -> Reg {
        let reg = self.new_reg(Class::Scalar);
        (self.regs[reg.index()].range, self.regs[reg.index()].multiple) = (range, multiple);
        reg
    }

    /// The value whose canonical bits in each lane are `of(lane)`.
    pub(super) fn pattern(&mut self, ty: Type, of: impl Fn(usize) -> i64) -> Sym {
        let constant = of(0);
        let mut values: Vec<i64> = (0..self.lanes).map(|lane| of(lane).wrapping_sub(constant)).collect();
        values.resize(self.padded_lanes(), values[self.lanes - 1]);
        let pattern = self.pattern_ids.get(&values[..]).copied().unwrap_or_else(|| {
            let range = values.iter().fold(Range::new(0, 0), |range, &value| range.union(Range::new(value, value)));
            let (values, id) = (Arc::<[i64]>::from(values), PatternId(self.patterns.len() as u32));
            self.pattern_ids.insert(values.clone(), id);
            let odd = Mask::of_range(0..self.lanes).filter(|lane| values[lane] & 1 != 0);
            self.patterns.push(Pattern { values, range, odd });
            id
        });
        Sym { ty, form: Form::Linear(Linear { scalar: Reg::ZERO, pattern, constant }) }
    }

    pub(super) fn pattern_of(&self, linear: Linear) -> &Pattern {
        &self.patterns[linear.pattern.0 as usize]
    }

    /// Each lane's bits of a value that is known.
    pub(super) fn known_bits(&self, sym: Sym) -> impl Fn(usize) -> u64 + use<> {
        let linear = sym.linear().expect("the value is known");
        let values = self.pattern_of(linear).values.clone();
        move |lane| values[lane].wrapping_add(linear.constant) as u64 & sym.ty.mask()
    }

    /// The lanes in which an `i1` holds, if they are known. It may have lanes that do not exist.
    pub(super) fn known_mask(&self, sym: Sym) -> Option<Mask> {
        if let Some(holds) = sym.as_constant() {
            return Some(if holds != 0 { Mask::ALL } else { Mask::NONE });
        }
        let linear = sym.linear().filter(|_| sym.is_known())?;
        let odd = self.pattern_of(linear).odd;
        Some(if linear.constant & 1 == 0 { odd } else { Mask::ALL - odd })
    }

    /// The range of a sum before it is cut to its type.
    pub(super) fn exact_range(&self, linear: Linear) -> Option<Range> {
        let (scalar, pattern) = (self.regs[linear.scalar.index()].range, self.pattern_of(linear).range);
        let sum = |a: i64, b: i64| a.checked_add(b)?.checked_add(linear.constant);
        Some(Range::new(sum(scalar.min, pattern.min)?, sum(scalar.max, pattern.max)?))
    }

    /// The range of a value, if its form says more than its type.
    pub(super) fn uncut_range(&self, sym: Sym) -> Option<Range> {
        let range = match sym.form {
            Form::Linear(linear) => self.exact_range(linear),
            Form::Lanes(reg) => Some(self.regs[reg.index()].range),
            _ => None,
        };
        range.filter(|range| range.within(Range::of_type(sym.ty)))
    }

    pub(super) fn range(&self, sym: Sym) -> Range {
        self.uncut_range(sym).unwrap_or(Range::of_type(sym.ty))
    }

    fn constant_reg(&mut self, class: Class, sym: Sym, known: impl FnOnce(&Self) -> Known) -> Reg {
        if let Some(&reg) = self.constants.get(&(class as u8, sym)) {
            return reg;
        }
        let reg = self.new_reg(class);
        self.regs[reg.index()].known = known(self);
        self.constants.insert((class as u8, sym), reg);
        reg
    }

    /// `a * factor + b + constant` on scalars, in 64 bits.
    pub(super) fn scalar_sum(&mut self, a: Reg, factor: i64, b: Reg, constant: i64) -> Reg {
        let (a, factor, b) = if a == Reg::ZERO || factor == 0 { (b, 1, Reg::ZERO) } else { (a, factor, b) };
        if (factor, b, constant) == (1, Reg::ZERO, 0) {
            return a;
        }
        let point = |value| Range::new(value, value);
        let [first, second] = [a, b].map(|reg| (self.regs[reg.index()].range, self.regs[reg.index()].multiple));
        let range = Range::exact(Binary::Mul, first.0, point(factor))
            .and_then(|product| Range::exact(Binary::Add, product, second.0))
            .and_then(|sum| Range::exact(Binary::Add, sum, point(constant)));
        let multiple = gcd(gcd(first.1.saturating_mul(factor.unsigned_abs()), second.1), constant.unsigned_abs());
        let sum = if a == Reg::ZERO {
            self.constant_reg(Class::Scalar, Sym::constant(Type::I64, constant as u64), |_| {
                Known::Scalar(constant as u64)
            })
        } else {
            let [sum] = self.emit_pure(
                Recipe::Linear(factor, constant),
                Action::Linear { factor, constant },
                Class::Scalar,
                &[a, b],
            );
            sum
        };
        if let Some(range) = range {
            (self.regs[sum.index()].range, self.regs[sum.index()].multiple) = (range, multiple);
        }
        sum
    }

    /// The part of a linear value that all lanes share. It may have stray bits above the value's type.
    pub(super) fn scalar_of(&mut self, sym: Sym) -> Reg {
        let linear = sym.linear().expect("the value is linear");
        self.scalar_sum(linear.scalar, 1, Reg::ZERO, linear.constant)
    }

    pub(super) fn constant_scalar(&mut self, value: u64) -> Reg {
        self.scalar_of(Sym::constant(Type::I64, value))
    }

    /// The low 32 bits of each lane's value, with none set above its type.
    pub(super) fn lanes_of(&mut self, sym: Sym) -> Reg {
        let (reg, position) = match sym.form {
            Form::Lanes(reg) | Form::Wide(reg, _) => return reg,
            Form::Field(reg, position) => (reg, position),
            Form::Mask(mask) => {
                let reg = self.lanewise(lanes::mask_to_lanes, Class::Lanes, &[mask]);
                return self.with_range(reg, Range::new(0, 1));
            }
            Form::Linear(linear) => {
                let reg = if sym.is_known() {
                    self.constant_lanes(sym, 0)
                } else {
                    let pattern = self.constant_lanes(varying(linear), 0);
                    let scalar = self.scalar_of(sym);
                    let reg = self.lanewise(
                        lanes::binary_with_scalar(Binary::Add).expect("it has one"),
                        Class::Lanes,
                        &[pattern, scalar],
                    );
                    if sym.is_uniform() {
                        self.regs[reg.index()].known = Known::Spread(scalar);
                    }
                    reg
                };
                let range = self.uncut_range(sym).filter(|range| range.min >= 0 || sym.ty.bits() >= 32);
                match range {
                    Some(range) => return self.with_range(reg, range),
                    None if sym.is_known() || sym.ty.bits() >= 32 => return reg,
                    None => (reg, 0),
                }
            }
        };
        let field = self.field_operand(position, sym.ty);
        let reg = self.lanewise(lanes::field, Class::Lanes, &[reg, field]);
        self.with_range(reg, Range::new(0, sym.ty.mask() as i64))
    }

    /// A register that holds a narrow value, and the position of its bits there.
    pub(super) fn field_of(&mut self, sym: Sym) -> (Reg, u8) {
        if let Form::Field(reg, position) = sym.form { (reg, position) } else { (self.lanes_of(sym), 0) }
    }

    /// Tells a kernel which bits of a register to take.
    pub(super) fn field_operand(&mut self, position: u8, ty: Type) -> Reg {
        self.constant_scalar(u64::from(position) << 32 | ty.mask())
    }

    pub(super) fn with_range(&mut self, reg: Reg, range: Range) -> Reg {
        if range.within(self.regs[reg.index()].range) {
            self.regs[reg.index()].range = range;
        }
        reg
    }

    fn constant_lanes(&mut self, sym: Sym, position: u32) -> Reg {
        let bits = self.known_bits(sym);
        let half = if position == 0 { sym } else { self.pattern(Type::I32, |lane| (bits(lane) >> 32) as i32 as i64) };
        let lanes = |planner: &Self| (0..planner.padded_lanes()).map(|lane| (bits(lane) >> position) as u32).collect();
        self.constant_reg(Class::Lanes, half, |planner| Known::Lanes(lanes(planner)))
    }

    /// The low and the high 32 bits of each lane's value.
    pub(super) fn halves_of(&mut self, sym: Sym) -> [Reg; 2] {
        let high = match sym.form {
            Form::Wide(_, high) => high,
            _ if sym.ty.bits() <= 32 || self.range(sym).within(Range::new(0, i32::MAX.into())) => {
                self.lanes_of(Sym::ZERO)
            }
            _ if sym.is_known() => self.constant_lanes(sym, 32),
            _ if sym.is_uniform() => {
                let high = self.bits(sym, 32, Type::I32);
                self.lanes_of(high)
            }
            Form::Linear(linear) if sym.ty.bits() < 64 || !self.range(sym).within(I32_RANGE) => {
                let sum = Formula {
                    expr: Expr::Binary(Binary::Add, A, B),
                    operands: [Type::I64, Type::I64, Type::I32],
                    result: Type::I64,
                };
                let [low, high] = self.on_halves(sum, [shared(linear), varying(linear), Sym::ZERO]);
                let high = self.binary(
                    Binary::And,
                    Sym::lanes(Type::I32, high),
                    Sym::constant(Type::I32, sym.ty.mask() >> 32),
                );
                return [low, self.lanes_of(high)];
            }
            _ => {
                let low = Sym::lanes(Type::I32, self.lanes_of(sym));
                let high = self.binary(Binary::ShrS, low, Sym::constant(Type::I32, 31));
                self.lanes_of(high)
            }
        };
        [self.lanes_of(sym), high]
    }

    /// The lanes in which an `i1` holds.
    pub(super) fn mask_of(&mut self, sym: Sym) -> Reg {
        match sym.form {
            Form::Mask(mask) => mask,
            _ if sym.is_known() => self.constant_reg(Class::Mask, sym, |planner| {
                Known::Mask(Box::new(planner.known_mask(sym).unwrap_or_default()))
            }),
            _ if sym.is_uniform() => {
                let scalar = self.scalar_of(sym);
                self.lanewise(lanes::scalar_to_mask, Class::Mask, &[scalar])
            }
            _ => {
                let reg = self.lanes_of(sym);
                self.lanewise(lanes::compare_with_scalar(Compare::Ne, false), Class::Mask, &[reg, Reg::ZERO])
            }
        }
    }
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
