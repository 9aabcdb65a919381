//! Values as WGSL operands, in whichever representation their user needs.
//!
//! 64-bit integers are slow on GPUs, so an `i64` that stays within the range of an `i32` is narrowed: only its lower
//! half is kept, as a `u32`.

use super::Writer;
use crate::repr::Repr;
use warpcheck_ir::range::Range;
use warpcheck_ir::{Type, Value};

impl Writer<'_> {
    /// The representation in which `value` is defined.
    pub fn repr(&self, value: Value) -> Repr {
        let ty = self.facts.type_of(value);
        let is_narrowed = ty == Type::I64 && self.facts.ranges.get(value).within(Range::of_type(Type::I32));
        if is_narrowed { Repr::U32 } else { Repr::of(ty) }
    }

    pub fn value(&self, value: Value) -> String {
        match self.facts.function.constant(value) {
            Some(bits) => self.repr(value).literal(bits),
            None => value.to_string(),
        }
    }

    /// `value` in `repr`, which is that of some value of the same type.
    pub fn value_as(&self, value: Value, repr: Repr) -> String {
        match repr {
            Repr::U32 => self.word(value),
            Repr::U64 => self.as_u64(value),
            _ => self.value(value),
        }
    }

    /// `value` in the representation of its type, even if it was narrowed.
    pub fn full_width(&self, value: Value) -> String {
        self.value_as(value, Repr::of(self.facts.type_of(value)))
    }

    /// The words of [`Writer::full_width`], the lowest first.
    pub fn words(&self, value: Value) -> Vec<String> {
        let ty = self.facts.type_of(value);
        match self.facts.function.constant(value) {
            Some(bits) => (0..ty.bits()).step_by(32).map(|position| Repr::U32.literal(bits >> position)).collect(),
            None => Repr::of(ty).split(&self.full_width(value)),
        }
    }

    /// The lowest 32 bits of `value`.
    pub fn word(&self, value: Value) -> String {
        match self.facts.function.constant(value) {
            Some(bits) => Repr::U32.literal(bits),
            None => self.repr(value).split(&self.value(value)).swap_remove(0),
        }
    }

    /// The bits of `value`, as a `u64`.
    fn as_u64(&self, value: Value) -> String {
        if let Some(bits) = self.facts.function.constant(value) {
            return Repr::U64.literal(bits);
        }
        let needs_sign_extension = self.facts.type_of(value) == Type::I64 && !self.facts.is_non_negative(value);
        match self.repr(value) {
            Repr::U64 => self.value(value),
            Repr::F64 => format!("bitcast<u64>({value})"),
            _ if needs_sign_extension => format!("u64(i64(i32({value})))"),
            _ => format!("u64({})", self.word(value)),
        }
    }

    /// The definition of `result` from `bits`, a `u32` or a `u64` as `raw` says, which is zero from bit `width` up.
    pub fn reinterpret(&self, result: Value, bits: &str, raw: Repr, width: u32) -> String {
        let ty = self.facts.type_of(result);
        let repr = self.repr(result);
        let bits = if ty.bits() < width { format!("({bits} & {})", raw.literal(ty.mask())) } else { bits.to_owned() };
        match (raw, repr) {
            (Repr::U64, Repr::U64) => bits,
            (Repr::U64, Repr::F64) => format!("bitcast<f64>({bits})"),
            (Repr::U64, _) => repr.join(&[format!("u32({bits})")]),
            (_, Repr::U64) => format!("u64({bits})"),
            (_, Repr::F64) => format!("bitcast<f64>(u64({bits}))"),
            _ => repr.join(&[bits]),
        }
    }
}
