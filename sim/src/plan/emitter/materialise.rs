//! Gets values into registers of the class that a step needs.

use super::{Emitter, Form, I32_RANGE, Known, Linear, Operation, Sym, gcd};
use crate::step::compute::lanes;
use crate::step::{A, Action, B, Class, Formula, Reg};
use warpcheck_ir::range::Range;
use warpcheck_ir::{Binary, Compare, Expr, Type};

impl Emitter {
    fn constant_reg(&mut self, class: Class, sym: Sym, known: impl FnOnce(&Self) -> Known) -> Reg {
        if let Some(&reg) = self.constants.get(&(class, sym)) {
            return reg;
        }
        let reg = self.new_reg(class);
        self[reg].known = known(self);
        self.constants.insert((class, sym), reg);
        reg
    }

    /// `a * factor + b + constant` on scalars, in 64 bits.
    pub fn scalar_sum(&mut self, a: Reg, factor: i64, b: Reg, constant: i64) -> Reg {
        if factor == 0 || a == Reg::ZERO && b != Reg::ZERO {
            return self.scalar_sum(b, 1, Reg::ZERO, constant);
        }
        if a == Reg::ZERO && constant == 0 {
            return Reg::ZERO;
        }
        if (factor, b, constant) == (1, Reg::ZERO, 0) {
            return a;
        }
        let point = |value| Range::new(value, value);
        let range = Range::exact(Binary::Mul, self[a].range, point(factor))
            .and_then(|product| Range::exact(Binary::Add, product, self[b].range))
            .and_then(|sum| Range::exact(Binary::Add, sum, point(constant)));
        let multiple =
            gcd(gcd(self[a].multiple.saturating_mul(factor.unsigned_abs()), self[b].multiple), constant.unsigned_abs());
        let of_product = self[a].multiple.trailing_zeros() + factor.trailing_zeros();
        let trailing_zeros = of_product.min(self[b].multiple.trailing_zeros()).min(constant.trailing_zeros());
        let sum = if a == Reg::ZERO {
            self.constant_reg(Class::Scalar, Sym::constant(Type::I64, constant as u64), |_| {
                Known::Scalar(constant as u64)
            })
        } else {
            let [sum] = self.emit_pure(
                Operation::Linear { factor, constant },
                Action::Linear { factor, constant },
                Class::Scalar,
                &[a, b],
            );
            sum
        };
        if let Some(range) = range {
            self[sum].range = range;
            self[sum].multiple = multiple;
        } else {
            // A sum that wraps round keeps only its trailing zeros.
            self[sum].multiple = 1 << trailing_zeros.min(32);
        }
        sum
    }

    /// The part of a linear value that all lanes share. It may have stray bits above the value's type.
    pub fn scalar_of(&mut self, sym: Sym) -> Reg {
        let linear = sym.linear().expect("the value is linear");
        self.scalar_sum(linear.scalar, 1, Reg::ZERO, linear.constant)
    }

    pub fn constant_scalar(&mut self, value: u64) -> Reg {
        self.scalar_of(Sym::constant(Type::I64, value))
    }

    /// The low 32 bits of each lane's value, with none set above its type.
    pub fn lanes_of(&mut self, sym: Sym) -> Reg {
        match sym.form {
            Form::Lanes(reg) | Form::Wide(reg, _) => reg,
            Form::Field(reg, position) => self.extract_field(reg, position, sym.ty),
            Form::Mask(mask) => {
                let reg = self.lanewise(lanes::mask_to_lanes, Class::Lanes, &[mask]);
                self.with_range(reg, Range::new(0, 1))
            }
            Form::Linear(linear) => {
                let reg = if sym.is_known() { self.constant_lanes(sym, 0) } else { self.sum_in_lanes(sym, linear) };
                match self.untruncated_range(sym).filter(|range| range.min >= 0 || sym.ty.bits() >= 32) {
                    Some(range) => self.with_range(reg, range),
                    None if sym.is_known() || sym.ty.bits() >= 32 => reg,
                    None => self.extract_field(reg, 0, sym.ty),
                }
            }
        }
    }

    /// It may have stray bits above the value's type.
    fn sum_in_lanes(&mut self, sym: Sym, linear: Linear) -> Reg {
        let pattern = self.constant_lanes(linear.varying(), 0);
        let scalar = self.scalar_of(sym);
        let add = lanes::binary_with_scalar(Binary::Add).expect("it has one");
        let reg = self.lanewise(add, Class::Lanes, &[pattern, scalar]);
        if sym.is_uniform() {
            self[reg].known = Known::Broadcast(scalar);
        }
        reg
    }

    fn extract_field(&mut self, reg: Reg, position: u8, ty: Type) -> Reg {
        let field = self.field_operand(position, ty);
        let reg = self.lanewise(lanes::field, Class::Lanes, &[reg, field]);
        self.with_range(reg, Range::new(0, ty.mask() as i64))
    }

    /// A register that holds a narrow value, and the position of its bits there.
    pub fn field_of(&mut self, sym: Sym) -> (Reg, u8) {
        if let Form::Field(reg, position) = sym.form { (reg, position) } else { (self.lanes_of(sym), 0) }
    }

    /// Tells a step function which bits of a register to take.
    pub fn field_operand(&mut self, position: u8, ty: Type) -> Reg {
        self.constant_scalar(u64::from(position) << 32 | ty.mask())
    }

    /// Notes that a register's values lie in `range`.
    pub fn with_range(&mut self, reg: Reg, range: Range) -> Reg {
        if range.within(self[reg].range) {
            self[reg].range = range;
        }
        reg
    }

    /// The 32 bits from `position` up of each lane of a known value.
    fn constant_lanes(&mut self, sym: Sym, position: u32) -> Reg {
        let bits = self.known_bits(sym);
        let half = if position == 0 { sym } else { self.pattern(Type::I32, |lane| (bits(lane) >> 32) as i32 as i64) };
        let lanes = |emitter: &Self| (0..emitter.padded_lanes()).map(|lane| (bits(lane) >> position) as u32).collect();
        self.constant_reg(Class::Lanes, half, |emitter| Known::Lanes(lanes(emitter)))
    }

    /// The low and the high 32 bits of each lane's value.
    pub fn halves_of(&mut self, sym: Sym) -> [Reg; 2] {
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
                let [low, high] = self.on_halves(sum, [linear.shared(), linear.varying(), Sym::ZERO]);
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
    pub fn mask_of(&mut self, sym: Sym) -> Reg {
        match sym.form {
            Form::Mask(mask) => mask,
            _ if sym.is_known() => self.constant_reg(Class::Mask, sym, |emitter| {
                Known::Mask(Box::new(emitter.known_mask(sym).unwrap_or_default()))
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
