//! Arithmetic on any type, done in the four types that back ends compute in.

use super::Builder;
use crate::{Binary, Cause, Compare, Convert, Expr, FindingKind, Id, Message, Type, Unary, Value};

impl Builder {
    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        if self.flushes_denormals() {
            // These two change only the sign bit.
            return match op {
                Unary::Neg | Unary::Abs => self.keeping_denormals(|builder| builder.unary(op, a)),
                _ => self.flushing([a], |builder, [a]| builder.unary(op, a)),
            };
        }
        let ty = self.type_of(a);
        let wide = ty.arithmetic();
        let padding_bits = self.constant(wide, (wide.bits() - ty.bits()).into());
        let mut a = self.widen(a, false);
        if op == Unary::TrailingZeros {
            // With the padding set, the count for zero is the narrow width.
            let padding = self.constant(wide, !ty.mask());
            a = self.or(a, padding);
        }
        let result = self.pure(Expr::Unary(op, a), wide);
        let result = match op {
            Unary::LeadingZeros => self.sub(result, padding_bits),
            Unary::ReverseBits => self.binary(Binary::ShrU, result, padding_bits),
            _ => result,
        };
        self.resize(result, ty, false)
    }

    /// `op` as [`Binary`] defines it, for any operands. See also [`Builder::checked_binary`].
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        if self.flushes_denormals() && op.is_float() {
            return match op {
                Binary::CopySign => self.keeping_denormals(|builder| builder.binary(op, a, b)),
                _ => self.flushing([a, b], |builder, [a, b]| builder.binary(op, a, b)),
            };
        }
        let ty = self.type_of(a);
        if op.is_bitwise() || ty == ty.arithmetic() {
            return self.pure(Expr::Binary(op, a, b), ty);
        }
        let a = self.widen(a, op.is_signed());
        let b = self.widen(b, op.is_signed());
        if matches!(op, Binary::MulHighS | Binary::MulHighU) {
            return self.narrow_mul_high(op, a, b, ty);
        }
        let result = self.binary(op, a, b);
        self.resize(result, ty, false)
    }

    /// The high half of a product of two `narrow` integers that were widened to `a` and `b`. It may straddle the low
    /// and the high half of the wide product.
    fn narrow_mul_high(&mut self, op: Binary, a: Value, b: Value, narrow: Type) -> Value {
        let wide = self.type_of(a);
        let low = self.mul(a, b);
        let high = self.binary(op, a, b);
        let low_shift = self.constant(wide, narrow.bits().into());
        let high_shift = self.constant(wide, (wide.bits() - narrow.bits()).into());
        let low = self.binary(Binary::ShrU, low, low_shift);
        let high = self.binary(Binary::Shl, high, high_shift);
        let product = self.or(low, high);
        self.bits(product, 0, narrow)
    }

    /// `op` as MLIR and LLVM define it: a bad division is a finding, and an over-wide shift is undefined.
    pub fn checked_binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let ty = self.type_of(a);
        if op.is_division() && !self.divisions_are_speculative {
            self.check_division(a, b, op.is_signed());
        }
        let result = self.binary(op, a, b);
        if op.is_division() && self.divisions_are_speculative {
            let by_zero = self.equals(b, 0);
            return self.taint(result, by_zero, Cause::DivisionByZero);
        }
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
            let is_min = self.equals(a, 1 << (ty.bits() - 1));
            let by_minus_one = self.equals(b, -1);
            let overflows = self.and(is_min, by_minus_one);
            self.check(overflows, FindingKind::UndefinedBehavior, || Message::new("dividing %d by -1 overflows", &[a]));
        }
    }

    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        if self.flushes_denormals() && op.is_float() {
            return self.flushing([a, b], |builder, [a, b]| builder.compare(op, a, b));
        }
        if matches!(op, Compare::Eq | Compare::Ne) {
            return self.pure(Expr::Compare(op, a, b), Type::BOOL);
        }
        let a = self.widen(a, op.is_signed());
        let b = self.widen(b, op.is_signed());
        self.pure(Expr::Compare(op, a, b), Type::BOOL)
    }

    /// Whether the integer `a` is `constant`.
    pub fn equals(&mut self, a: Value, constant: i64) -> Value {
        let constant = self.int(self.type_of(a), constant);
        self.compare(Compare::Eq, a, constant)
    }

    pub fn fma(&mut self, a: Value, b: Value, c: Value) -> Value {
        if self.flushes_denormals() {
            return self.flushing([a, b, c], |builder, [a, b, c]| builder.fma(a, b, c));
        }
        let ty = self.type_of(a);
        if ty == ty.arithmetic() {
            return self.pure(Expr::Fma(a, b, c), ty);
        }
        // The product is exact in f32. Rounding the sum to odd avoids a double-rounding error when it is narrowed.
        let [a, b, c] = [a, b, c].map(|value| self.widen(value, false));
        let product = self.binary(Binary::FMul, a, b);
        let sum = self.sum_rounded_to_odd(product, c);
        self.resize(sum, ty, false)
    }

    /// `a + b` in `f32`, rounded to odd: an inexact sum is truncated, and its lowest bit is set.
    fn sum_rounded_to_odd(&mut self, a: Value, b: Value) -> Value {
        // Knuth's TwoSum: `sum + error` is exactly `a + b`.
        let sum = self.binary(Binary::FAdd, a, b);
        let b_part = self.binary(Binary::FSub, sum, a);
        let a_part = self.binary(Binary::FSub, sum, b_part);
        let a_error = self.binary(Binary::FSub, a, a_part);
        let b_error = self.binary(Binary::FSub, b, b_part);
        let error = self.binary(Binary::FAdd, a_error, b_error);

        let zero = self.number(Type::F32, 0.0);
        let error_magnitude = self.unary(Unary::Abs, error);
        let inexact = self.compare(Compare::FLt, zero, error_magnitude);

        // The sum was rounded away from zero if the error has the opposite sign.
        let sum_bits = self.bits(sum, 0, Type::I32);
        let error_bits = self.bits(error, 0, Type::I32);
        let signs = self.binary(Binary::Xor, sum_bits, error_bits);
        let rounded_away = self.bits(signs, 31, Type::I32);
        let toward_zero = self.sub(sum_bits, rounded_away);
        let odd = self.with_constant(Binary::Or, toward_zero, 1);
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
            let width = self.type_of(low).bits() + self.type_of(high).bits();
            self.pure(Expr::Concat(low, high), Type::Int(width as u8))
        };
        self.bits(joined, 0, ty)
    }

    /// Converts a number to `to`, by extension, truncation or rounding. `signed` says how to read either integer type.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let from = self.type_of(value);
        if self.flushes_denormals() && from.is_float() && to.is_float() && from != to {
            // Extending to `f32` is exact, and chips do it without the `f32` unit.
            let resize = |builder: &mut Builder, [value]: [Value; 1]| builder.resize(value, to, signed);
            if to == Type::F32 && from.bits() < 32 && self.denormals.others == Default::default() {
                return self.keeping_denormals(|builder| resize(builder, [value]));
            }
            return self.flushing([value], resize);
        }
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
                // Going through f32 would round an integer of over 24 bits twice. That matters only for formats with
                // f32's exponent range, such as bf16: in the others such an integer overflows anyway.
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

    /// `value`, marked as undefined in the lanes where `when` holds.
    pub fn taint(&mut self, value: Value, when: Value, cause: Cause) -> Value {
        self.pure(Expr::Taint { value, when, cause }, self.type_of(value))
    }

    /// A zero that counts as undefined.
    pub fn poison(&mut self, ty: Type) -> Value {
        let zero = self.constant(ty, 0);
        let always = self.bool(true);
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
