//! Float arithmetic that flushes denormals to zero, as LLVM's `denormal-fp-math` asks for.

use super::Builder;
use crate::{Binary, Type, Value};

/// What becomes of a denormal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Denormal {
    #[default]
    Kept,
    SignedZero,
    PositiveZero,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DenormalMode {
    pub input: Denormal,
    pub output: Denormal,
}

/// The default is IEEE 754's gradual underflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DenormalModes {
    pub f32: DenormalMode,
    /// For `f16`, `bf16` and `f64`.
    pub others: DenormalMode,
}

impl DenormalModes {
    fn of(self, ty: Type) -> DenormalMode {
        match ty {
            Type::F32 => self.f32,
            Type::F16 | Type::BF16 | Type::F64 => self.others,
            _ => DenormalMode::default(),
        }
    }
}

impl Builder {
    /// Builds arithmetic that keeps denormals whatever the mode is, such as the inner steps of one instruction.
    pub fn keeping_denormals<T>(&mut self, build: impl FnOnce(&mut Builder) -> T) -> T {
        let modes = std::mem::take(&mut self.denormals);
        let built = build(self);
        self.denormals = modes;
        built
    }

    pub(super) fn flushes_denormals(&self) -> bool {
        self.denormals != DenormalModes::default()
    }

    /// Builds one float op, and flushes its operands and its result as the mode says.
    pub(super) fn flushing<const N: usize>(
        &mut self,
        operands: [Value; N],
        build: impl FnOnce(&mut Builder, [Value; N]) -> Value,
    ) -> Value {
        let operands = operands.map(|operand| self.flush(operand, self.denormals.of(self.type_of(operand)).input));
        let result = self.keeping_denormals(|b| build(b, operands));
        self.flush(result, self.denormals.of(self.type_of(result)).output)
    }

    /// `value`, or a zero if it is a denormal and is not to be kept.
    pub fn flush(&mut self, value: Value, denormal: Denormal) -> Value {
        let ty = self.type_of(value);
        let Type::Float(format) = ty else { return value };
        if denormal == Denormal::Kept || self.is_flushed[value] {
            return value;
        }
        let sign_bit = 1 << (ty.bits() - 1);
        let least_normal = format.round_f64(2f64.powi(1 - format.bias()));
        let bits = self.bits(value, 0, Type::Int(ty.bits() as u8));
        let exponent = self.with_constant(Binary::And, bits, (sign_bit - least_normal) as i64);
        let is_tiny = self.equals(exponent, 0);
        let flushed = if denormal == Denormal::SignedZero {
            let zero = self.with_constant(Binary::And, bits, sign_bit as i64);
            self.select(is_tiny, zero, bits)
        } else {
            // A negative zero is no denormal, and keeps its sign.
            let is_negative_zero = self.equals(bits, sign_bit as i64);
            let positive_zero = self.constant(self.type_of(bits), 0);
            let zero = self.select(is_negative_zero, bits, positive_zero);
            self.select(is_tiny, zero, bits)
        };
        let flushed = self.bits(flushed, 0, ty);
        self.is_flushed[flushed] = true;
        flushed
    }
}
