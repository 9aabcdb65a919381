//! Arithmetic on any type, done in the four types that back ends compute in.

use super::Builder;
use crate::{Binary, Cause, Compare, Convert, Expr, FindingKind, Id, Message, Type, Unary, Value};

impl Builder {
    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        let ty = self.type_of(a);
        let wide = ty.arithmetic();
        let spare = self.constant(wide, (wide.bits() - ty.bits()).into());
        let mut a = self.widen(a, false);
        if op == Unary::TrailingZeros {
            let above = self.constant(wide, !ty.mask());
            a = self.or(a, above);
        }
        let result = self.pure(Expr::Unary(op, a), wide);
        let result = match op {
            Unary::LeadingZeros => self.sub(result, spare),
            Unary::ReverseBits => self.binary(Binary::ShrU, result, spare),
            _ => result,
        };
        self.resize(result, ty, false)
    }

    /// `op` as [`Binary`] defines it, for any operands. See also [`Builder::checked_binary`].
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let ty = self.type_of(a);
        if op.is_bitwise() || ty == ty.arithmetic() {
            return self.pure(Expr::Binary(op, a, b), ty);
        }
        let (a, b) = (self.widen(a, op.is_signed()), self.widen(b, op.is_signed()));
        if matches!(op, Binary::MulHighS | Binary::MulHighU) {
            let (low, high) = (self.mul(a, b), self.binary(op, a, b));
            let wide = self.type_of(low);
            let [down, up] = [ty.bits(), wide.bits() - ty.bits()].map(|amount| self.constant(wide, amount.into()));
            let (low, high) = (self.binary(Binary::ShrU, low, down), self.binary(Binary::Shl, high, up));
            let product = self.or(low, high);
            return self.bits(product, 0, ty);
        }
        let result = self.binary(op, a, b);
        self.resize(result, ty, false)
    }

    /// `op` as MLIR and LLVM define it: a bad division is a finding, and an over-wide shift is undefined.
    pub fn checked_binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let ty = self.type_of(a);
        if matches!(op, Binary::DivS | Binary::DivU | Binary::RemS | Binary::RemU) {
            self.check_division(a, b, op.is_signed());
        }
        let result = self.binary(op, a, b);
        if !matches!(op, Binary::Shl | Binary::ShrS | Binary::ShrU) {
            return result;
        }
        let widest = self.constant(ty, (ty.bits() - 1).into());
        let overwide = self.compare(Compare::LtU, widest, b);
        self.taint(result, overwide, Cause::OverwideShift)
    }

    pub fn check_division(&mut self, a: Value, b: Value, signed: bool) {
        let ty = self.type_of(a);
        let by_zero = self.equals(b, 0);
        self.check(by_zero, FindingKind::UndefinedBehavior, || Message::new("%d is divided by zero", &[a]));
        if signed && self.as_int(b).is_none_or(|divisor| divisor == -1) {
            let (least, by_minus_one) = (self.equals(a, 1 << (ty.bits() - 1)), self.equals(b, -1));
            let overflows = self.and(least, by_minus_one);
            self.check(overflows, FindingKind::UndefinedBehavior, || Message::new("dividing %d by -1 overflows", &[a]));
        }
    }

    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        let (a, b) = match op {
            Compare::Eq | Compare::Ne => (a, b),
            _ => (self.widen(a, op.is_signed()), self.widen(b, op.is_signed())),
        };
        self.pure(Expr::Compare(op, a, b), Type::BOOL)
    }

    /// Whether the integer `a` is `constant`.
    pub fn equals(&mut self, a: Value, constant: i64) -> Value {
        let constant = self.int(self.type_of(a), constant);
        self.compare(Compare::Eq, a, constant)
    }

    pub fn fma(&mut self, a: Value, b: Value, c: Value) -> Value {
        let ty = self.type_of(a);
        if ty == ty.arithmetic() {
            return self.pure(Expr::Fma(a, b, c), ty);
        }
        // The product is exact in f32. The sum is rounded to odd, so that narrowing it rounds as if only once.
        let [a, b, c] = [a, b, c].map(|value| self.widen(value, false));
        let product = self.binary(Binary::FMul, a, b);
        let sum = self.sum_rounded_to_odd(product, c);
        self.resize(sum, ty, false)
    }

    fn sum_rounded_to_odd(&mut self, a: Value, b: Value) -> Value {
        let sum = self.binary(Binary::FAdd, a, b);
        let b_part = self.binary(Binary::FSub, sum, a);
        let a_part = self.binary(Binary::FSub, sum, b_part);
        let (a_lost, b_lost) = (self.binary(Binary::FSub, a, a_part), self.binary(Binary::FSub, b, b_part));
        let lost = self.binary(Binary::FAdd, a_lost, b_lost);
        let (zero, size) = (self.number(Type::F32, 0.0), self.unary(Unary::Abs, lost));
        let inexact = self.compare(Compare::FLt, zero, size);
        let (sum_bits, lost_bits) = (self.bits(sum, 0, Type::I32), self.bits(lost, 0, Type::I32));
        let signs = self.binary(Binary::Xor, sum_bits, lost_bits);
        let overshot = self.bits(signs, 31, Type::I32);
        let (toward_zero, one) = (self.sub(sum_bits, overshot), self.int(Type::I32, 1));
        let odd = self.or(toward_zero, one);
        let odd = self.bits(odd, 0, Type::F32);
        self.select(inexact, odd, sum)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.pure(Expr::Select(condition, a, b), self.type_of(a))
    }

    /// The bits of `value` from `position` up, as a `ty`. From 0 it truncates, zero-extends or casts bits.
    pub fn bits(&mut self, value: Value, position: u32, ty: Type) -> Value {
        self.pure(Expr::Bits(value, position as u8), ty)
    }

    /// Joins the bits of `parts`, the first lowest, into a `ty` of at most 64 bits.
    pub fn concat(&mut self, parts: &[Value], ty: Type) -> Value {
        let joined = if let [only] = parts {
            *only
        } else {
            let (low, high) = parts.split_at(parts.len() / 2);
            let [low, high] = [low, high].map(|half| {
                let bits: u32 = half.iter().map(|&part| self.type_of(part).bits()).sum();
                self.concat(half, Type::Int(bits as u8))
            });
            self.pure(Expr::Concat(low, high), Type::Int((self.type_of(low).bits() + self.type_of(high).bits()) as u8))
        };
        self.bits(joined, 0, ty)
    }

    /// Converts a number to `to`, keeping its value as far as that can. `signed` says how to read either integer type.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let from = self.type_of(value);
        let convert = |builder: &mut Builder, op, value, to| builder.pure(Expr::Convert(op, value), to);
        match (from.is_float(), to.is_float()) {
            _ if from == to => value,
            (false, false) if signed && to.bits() > from.bits() => convert(self, Convert::SignExtend, value, to),
            (false, false) => self.bits(value, 0, to),
            (true, true) if from == from.arithmetic() || to == Type::F32 => {
                convert(self, Convert::FloatToFloat, value, to)
            }
            (true, true) => {
                let wide = self.widen(value, signed);
                self.resize(wide, to, signed)
            }
            (true, false) => {
                let op = if signed { Convert::FloatToSigned } else { Convert::FloatToUnsigned };
                let wide = self.widen(value, signed);
                let whole = convert(self, op, wide, to.arithmetic());
                self.bits(whole, 0, to)
            }
            (false, true) => {
                let op = if signed { Convert::SignedToFloat } else { Convert::UnsignedToFloat };
                // An integer that f32 would round is beyond every narrow format but those with its range.
                let rounds_twice = from.bits() > 24 && matches!(to, Type::Float(format) if format.bias() == 127);
                let through = if rounds_twice && to != Type::F32 { Type::F64 } else { to.arithmetic() };
                let wide = self.widen(value, signed);
                let float = convert(self, op, wide, through);
                self.resize(float, to, signed)
            }
        }
    }

    /// Converts `value` to the type that its arithmetic is done in.
    pub fn widen(&mut self, value: Value, signed: bool) -> Value {
        self.resize(value, self.type_of(value).arithmetic(), signed)
    }

    pub fn taint(&mut self, value: Value, when: Value, cause: Cause) -> Value {
        self.pure(Expr::Taint { value, when, cause }, self.type_of(value))
    }

    /// A zero that counts as undefined.
    pub fn poison(&mut self, ty: Type) -> Value {
        let (zero, always) = (self.constant(ty, 0), self.bool(true));
        self.taint(zero, always, Cause::Poison)
    }

    pub fn id(&mut self, id: Id) -> Value {
        self.pure(Expr::Id(id), Type::I64)
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Add, a, b)
    }

    pub fn sub(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Sub, a, b)
    }

    pub fn mul(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Mul, a, b)
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::And, a, b)
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Or, a, b)
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.with_constant(Binary::Xor, a, -1)
    }

    /// `op` of the integer `a` and a constant of its type.
    pub fn with_constant(&mut self, op: Binary, a: Value, constant: i64) -> Value {
        let constant = self.int(self.type_of(a), constant);
        self.binary(op, a, constant)
    }
}
