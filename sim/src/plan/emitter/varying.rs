//! Computes expressions whose operands differ from lane to lane, by choosing step functions for them.

use super::{Emitter, Form, I32_RANGE, Known, Operation, Sym};
use crate::mask::Mask;
use crate::step::compute::lanes;
use crate::step::{Action, Class, Formula, Reg};
use warpcheck_ir::range::Range;
use warpcheck_ir::{Binary, Compare, Convert, Expr, Float, Type, Unary};

impl Emitter {
    /// Plans a formula on the low and the high halves of its operands, which suits any.
    pub fn on_halves(&mut self, formula: Formula, operands: [Sym; 3]) -> [Reg; 2] {
        let action = lanes::wide(formula).map_or(Action::LaneByLane(formula), Action::Lanewise);
        let ins = operands.map(|sym| self.halves_of(sym));
        self.emit_pure(Operation::Formula(formula), action, Class::Lanes, ins.as_flattened())
    }

    /// Plans a formula with SIMD step functions, if there are any for it.
    pub fn on_lanes(&mut self, formula: Formula, [a, b, c]: [Sym; 3], range: Range) -> Option<Sym> {
        let ty = formula.result;
        let function = match formula.expr {
            Expr::Binary(op, ..) => return self.binary_on_lanes(op, a, b, range),
            Expr::Compare(op, ..) => return self.guard(formula, op, a, b).or_else(|| self.compare_on_lanes(op, a, b)),
            Expr::Select(..) => return Some(self.select_on_lanes(a, b, c, range)),
            Expr::Bits(_, position) => return self.bits_on_lanes(a, position, ty),
            Expr::Concat(..) => return self.concat_on_lanes(a, b, ty),
            Expr::Convert(Convert::SignExtend, _) => return self.sign_extend_on_lanes(a, ty),
            Expr::Convert(Convert::FloatToFloat, _) if let (Type::Float(from), Type::F32) = (a.ty, ty) => {
                return self.widen_on_lanes(a, from).map(|wide| Sym::lanes(ty, wide));
            }
            Expr::Convert(op @ Convert::SignedToFloat, _) if self.all_narrow(&[a]) => {
                let low = self.low_half(a);
                return Some(self.convert(op, low, ty));
            }
            Expr::Convert(op, _) => lanes::convert(op, a.ty, ty)?,
            Expr::Unary(op, _) if ty.bits() == 32 => lanes::unary(op)?,
            Expr::Fma(..) if ty == Type::F32 => return Some(self.fma_on_lanes([a, b], c)),
            _ => return None,
        };
        let operand = self.lanes_of(a);
        let result = self.lanewise(function, Class::Lanes, &[operand, Reg::ZERO]);
        if matches!(formula.expr, Expr::Unary(Unary::Neg, _)) {
            self[result].known = Known::Negated(Sym::lanes(ty, operand));
        }
        Some(Sym::lanes(ty, result))
    }

    fn widen_on_lanes(&mut self, a: Sym, from: Float) -> Option<Reg> {
        let (reg, position) = self.field_of(a);
        match (lanes::widen_f16_halves().filter(|_| from == Float::F16), a.form) {
            (Some(function), Form::Field(_, 0 | 16)) => {
                let both: [Reg; 2] =
                    self.emit_pure(Operation::WidenHalves, Action::Lanewise(function), Class::Lanes, &[reg]);
                Some(both[usize::from(position / 16)])
            }
            (Some(function), _) if position == 0 => Some(self.lanewise(function, Class::Lanes, &[reg])),
            _ => {
                let field = self.field_operand(position, a.ty);
                Some(self.lanewise(lanes::widen_float(from)?, Class::Lanes, &[reg, field]))
            }
        }
    }

    /// An operand that a step function can take as a scalar.
    pub(super) fn as_scalar_operand(&mut self, sym: Sym) -> Option<Reg> {
        match sym.as_constant() {
            Some(bits) => Some(self.constant_scalar(bits)),
            None => (sym.is_uniform() && sym.ty.bits() >= 32).then(|| self.scalar_of(sym)),
        }
    }

    fn low_half(&mut self, sym: Sym) -> Sym {
        self.bits(sym, 0, Type::I32)
    }

    fn split(&mut self, sym: Sym) -> [Sym; 2] {
        [0, 32].map(|position| self.bits(sym, position, Type::I32))
    }

    fn join(&mut self, ty: Type, halves: [Sym; 2]) -> Sym {
        let [low, high] = halves.map(|half| self.lanes_of(half));
        Sym { ty, form: Form::Wide(low, high) }
    }

    /// Whether all are `i64` values that fit in 32 bits.
    fn all_narrow(&self, syms: &[Sym]) -> bool {
        syms.iter().all(|&sym| sym.ty == Type::I64 && self.range(sym).within(I32_RANGE))
    }

    fn binary_on_lanes(&mut self, op: Binary, a: Sym, b: Sym, range: Range) -> Option<Sym> {
        let ty = a.ty;
        if ty == Type::BOOL {
            let ins = [a, b].map(|sym| self.mask_of(sym));
            let mask = self.lanewise(lanes::mask_binary(op)?, Class::Mask, &ins);
            let [in_a, in_b] = [a, b].map(|sym| self.possible_mask(sym));
            let possible = if op == Binary::And { in_a & in_b } else { in_a | in_b };
            if possible != Mask::ALL {
                self[mask].known = Known::Within(Box::new(possible));
            }
            return Some(Sym::mask(mask));
        }
        if let Some(divisor) = b.as_constant().filter(|divisor| divisor.is_power_of_two())
            && (!op.is_signed() || self.range(a).min >= 0 && self.range(b).min > 0)
        {
            match op {
                Binary::DivS | Binary::DivU => {
                    return Some(self.binary(Binary::ShrU, a, Sym::constant(ty, divisor.ilog2().into())));
                }
                Binary::RemS | Binary::RemU => {
                    return Some(self.binary(Binary::And, a, Sym::constant(ty, divisor - 1)));
                }
                _ => {}
            }
        }
        if ty.bits() > 32 {
            return self.binary_on_wide_lanes(op, a, b, range);
        }
        if let Some(result) = self.division_by_constant(op, a, b).or_else(|| self.fused_binary(op, a, b)) {
            return Some(result);
        }
        if let Some(function) = lanes::scalar_with_binary(op)
            && let Some(scalar) = self.as_scalar_operand(a)
        {
            let second = self.lanes_of(b);
            return Some(Sym::lanes(ty, self.lanewise(function, Class::Lanes, &[second, scalar])));
        }
        let first = self.lanes_of(a);
        let result = match self.as_scalar_operand(b) {
            Some(scalar) => self.lanewise(lanes::binary_with_scalar(op)?, Class::Lanes, &[first, scalar]),
            None => {
                let second = self.lanes_of(b);
                self.lanewise(lanes::binary(op)?, Class::Lanes, &[first, second, Reg::ZERO])
            }
        };
        self[result].known = match (op, b.as_constant()) {
            (Binary::FMul | Binary::Mul, _) => Known::Product(Sym::lanes(ty, first), b),
            (Binary::Shl | Binary::ShrU, Some(amount @ 1..32)) => Known::Shifted(op, first, amount as u8),
            (Binary::And, Some(mask)) => Known::Bits(first, mask as u32),
            _ => Known::Nothing,
        };
        Some(Sym::lanes(ty, result))
    }

    /// SIMD cannot divide, but for a non-negative number a product with the divisor's rounded reciprocal is exact.
    fn division_by_constant(&mut self, op: Binary, a: Sym, b: Sym) -> Option<Sym> {
        let divisor =
            b.as_constant().filter(|_| op.is_division() && self.range(a).min >= 0 && self.range(b).min > 1)?;
        let bits = divisor.next_power_of_two().ilog2();
        let scaled = self.binary(Binary::MulHighU, a, Sym::constant(a.ty, (1u64 << (31 + bits)).div_ceil(divisor)));
        let quotient = self.binary(Binary::ShrU, scaled, Sym::constant(a.ty, u64::from(bits - 1)));
        if matches!(op, Binary::DivS | Binary::DivU) {
            return Some(quotient);
        }
        let taken = self.binary(Binary::Mul, quotient, Sym::constant(a.ty, divisor.wrapping_neg()));
        Some(self.binary(Binary::Add, taken, a))
    }

    fn binary_on_wide_lanes(&mut self, op: Binary, a: Sym, b: Sym, range: Range) -> Option<Sym> {
        let low_bits_suffice = op.is_bitwise() || matches!(op, Binary::Add | Binary::Sub | Binary::Mul);
        let same_in_32_bits =
            self.all_narrow(&[a, b]) && (op.is_signed() || self.range(a).min >= 0 && self.range(b).min >= 0);
        if a.ty == Type::I64 && range.within(I32_RANGE) && (low_bits_suffice || same_in_32_bits) {
            let x = self.low_half(a);
            let y = self.low_half(b);
            let low = self.binary(op, x, y);
            return Some(self.convert(Convert::SignExtend, low, Type::I64));
        }
        if op.is_bitwise() {
            let x = self.split(a);
            let y = self.split(b);
            let halves = [0, 1].map(|half| self.binary(op, x[half], y[half]));
            return Some(self.join(a.ty, halves));
        }
        match (op, b.as_constant()) {
            // An address is better left scaled.
            (Binary::Shl, Some(1..31)) if self.as_scaled(a).is_some() => None,
            (Binary::Shl | Binary::ShrS | Binary::ShrU, Some(amount @ 1..64)) if a.ty == Type::I64 => {
                let halves = self.shift_halves(op, a, amount);
                Some(self.join(a.ty, halves))
            }
            _ => None,
        }
    }

    fn shift_halves(&mut self, op: Binary, a: Sym, amount: u64) -> [Sym; 2] {
        let [low, high] = self.split(a);
        let by = |amount: u64| Sym::constant(Type::I32, amount);
        match (op, amount) {
            (Binary::Shl, 32..) => [Sym::ZERO, self.binary(op, low, by(amount - 32))],
            (Binary::Shl, _) => [self.binary(op, low, by(amount)), self.funnel(low, high, 32 - amount)],
            (Binary::ShrS, 32..) => [self.binary(op, high, by(amount - 32)), self.binary(op, high, by(31))],
            (_, 32..) => [self.binary(op, high, by(amount - 32)), Sym::ZERO],
            _ => [self.funnel(low, high, amount), self.binary(op, high, by(amount))],
        }
    }

    pub(super) fn funnel(&mut self, low: Sym, high: Sym, position: u64) -> Sym {
        let ins = [self.lanes_of(low), self.lanes_of(high), self.constant_scalar(position)];
        Sym::lanes(Type::I32, self.lanewise(lanes::funnel, Class::Lanes, &ins))
    }

    fn compare_on_lanes(&mut self, op: Compare, a: Sym, b: Sym) -> Option<Sym> {
        if self.all_narrow(&[a, b]) {
            let a = self.low_half(a);
            let b = self.low_half(b);
            return Some(self.compare(op, a, b));
        }
        if a.ty.bits() > 32 {
            return (!op.is_float()).then(|| self.compare_halves(op, a, b));
        }
        let swapped = a.is_uniform();
        let varying = if swapped { b } else { a };
        let other = if swapped { a } else { b };
        let mask = if let Some(scalar) = self.as_scalar_operand(other) {
            let varying = self.lanes_of(varying);
            let result = self.lanewise(lanes::compare_with_scalar(op, swapped), Class::Mask, &[varying, scalar]);
            if let (Compare::Eq | Compare::Ne, Some(constant)) = (op, other.as_constant()) {
                let constant = constant as u32;
                let equal = op == Compare::Eq;
                self[result].known = match self[varying].known {
                    Known::Bits(reg, mask) => Known::Test { reg, mask, constant, equal },
                    _ => Known::Test { reg: varying, mask: u32::MAX, constant, equal },
                };
            }
            result
        } else {
            let ins = [self.lanes_of(a), self.lanes_of(b), Reg::ZERO];
            self.lanewise(lanes::compare(op), Class::Mask, &ins)
        };
        Some(Sym::mask(mask))
    }

    fn compare_halves(&mut self, op: Compare, a: Sym, b: Sym) -> Sym {
        let [a_low, a_high] = self.split(a);
        let [b_low, b_high] = self.split(b);
        // The low halves have no sign.
        let on_low = match op {
            Compare::LtS => Compare::LtU,
            Compare::LeS => Compare::LeU,
            _ => op,
        };
        // The comparison of the high halves that makes the result true whatever the low ones are.
        let on_high = match op {
            Compare::Eq => None,
            Compare::LeS => Some(Compare::LtS),
            Compare::LeU => Some(Compare::LtU),
            _ => Some(op),
        };
        let highs_equal = self.compare(Compare::Eq, a_high, b_high);
        let low = self.compare(on_low, a_low, b_low);
        let by_low = self.binary(Binary::And, highs_equal, low);
        let by_high = on_high.map_or(Sym::constant(Type::BOOL, 0), |op| self.compare(op, a_high, b_high));
        self.binary(Binary::Or, by_high, by_low)
    }

    fn select_on_lanes(&mut self, condition: Sym, a: Sym, b: Sym, range: Range) -> Sym {
        let ty = a.ty;
        if ty.bits() > 32 && !(ty == Type::I64 && range.within(I32_RANGE)) {
            let x = self.split(a);
            let y = self.split(b);
            let halves = [0, 1].map(|half| self.select(condition, x[half], y[half]));
            return self.join(ty, halves);
        }
        if ty == Type::BOOL {
            let ins = [condition, a, b].map(|sym| self.mask_of(sym));
            return Sym::mask(self.lanewise(lanes::mask_select, Class::Mask, &ins));
        }
        let ins @ [condition, a, b] = [self.mask_of(condition), self.lanes_of(a), self.lanes_of(b)];
        if let Known::Test { reg, mask, constant, equal } = self[condition].known {
            let if_equal = if equal { a } else { b };
            let if_unequal = if equal { b } else { a };
            let test = self.constant_scalar(u64::from(constant) << 32 | u64::from(mask));
            return Sym::lanes(
                ty,
                self.lanewise(lanes::select_by_bits, Class::Lanes, &[reg, if_equal, if_unequal, test]),
            );
        }
        let [selected] = self.emit_pure(Operation::Select, Action::Select, Class::Lanes, &ins);
        Sym::lanes(ty, selected)
    }

    fn bits_on_lanes(&mut self, a: Sym, position: u8, ty: Type) -> Option<Sym> {
        let width = (a.ty.bits() - u32::from(position)).min(ty.bits());
        if width > 32 {
            let [low, high] = self.halves_of(a);
            return (position == 0 && width == a.ty.bits()).then_some(Sym { ty, form: Form::Wide(low, high) });
        }
        let (reg, position) = match a.form {
            Form::Field(reg, start) => (reg, start + position),
            Form::Wide(_, high) if position == 32 && width == 32 && self.is_zero(high) => {
                return Some(Sym::constant(ty, 0));
            }
            _ if position >= 32 => (self.halves_of(a)[1], position - 32),
            _ if u32::from(position) + width > 32 => return None,
            _ => (self.lanes_of(a), position),
        };
        let whole = position == 0 && (width == 32 || self[reg].range.within(Range::new(0, (1 << width) - 1)));
        let field =
            Sym { ty: Type::Int(width as u8), form: if whole { Form::Lanes(reg) } else { Form::Field(reg, position) } };
        if width == ty.bits() {
            return Some(field.with_type(ty));
        }
        let low = Sym::lanes(Type::I32, self.lanes_of(field));
        let fits = ty.bits() <= 32 || ty == Type::I64 && self.range(low).min >= 0;
        Some(if fits { low.with_type(ty) } else { self.join(ty, [low, Sym::ZERO]) })
    }

    fn concat_on_lanes(&mut self, low: Sym, high: Sym, ty: Type) -> Option<Sym> {
        let width = low.ty.bits();
        if let (Form::Field(reg, start), Form::Field(same, next)) = (low.form, high.form)
            && (reg, start + width as u8) == (same, next)
        {
            return Some(Sym { ty, form: if ty.bits() == 32 { Form::Lanes(reg) } else { Form::Field(reg, start) } });
        }
        if ty.bits() > 32 {
            return Some(if width == 32 { self.join(ty, [low, high]) } else { self.uneven_concat(low, high, ty) });
        }
        let ins = [self.lanes_of(low), self.lanes_of(high), self.constant_scalar(width.into())];
        Some(Sym::lanes(ty, self.lanewise(lanes::concat, Class::Lanes, &ins)))
    }

    /// A wide value whose parts do not meet at its middle, as the offset and the buffer of an address do not.
    fn uneven_concat(&mut self, low: Sym, high: Sym, ty: Type) -> Sym {
        let width = u64::from(low.ty.bits());
        let low = self.bits(low, 0, Type::I64);
        let high = self.bits(high, 0, Type::I64);
        let low = self.split(low);
        let high = self.shift_halves(Binary::Shl, high, width);
        let halves = [0, 1].map(|half| self.binary(Binary::Or, low[half], high[half]));
        self.join(ty, halves)
    }

    fn sign_extend_on_lanes(&mut self, a: Sym, ty: Type) -> Option<Sym> {
        if a.ty.bits() > 32 || ty.bits() > 32 && ty != Type::I64 {
            return None;
        }
        let (reg, position) = self.field_of(a);
        let extended = if a.ty.bits() == 32 {
            reg
        } else {
            let field = self.field_operand(position, a.ty);
            self.lanewise(lanes::signed_field, Class::Lanes, &[reg, field])
        };
        Some(if ty.bits() < 32 { Sym { ty, form: Form::Field(extended, 0) } } else { Sym::lanes(ty, extended) })
    }
}
