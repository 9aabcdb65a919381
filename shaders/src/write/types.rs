//! How values are held.
//!
//! WGSL has `bool`, `f32` and `f64` for those types. Any other value is its bits, zero-extended to a `u32` or a `u64`.
//! An `i64` that stays within the range of an `i32` is short: only its lower half is held.

use super::Writer;
use std::fmt;
use warpcheck_ir::range::Range;
use warpcheck_ir::{Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    Bool,
    Word,
    Long,
    Single,
    Double,
}

impl Held {
    /// How any value of `ty` can be held.
    pub fn of(ty: Type) -> Held {
        match ty {
            Type::BOOL => Held::Bool,
            Type::F32 => Held::Single,
            Type::F64 => Held::Double,
            _ if ty.bits() <= 32 => Held::Word,
            _ => Held::Long,
        }
    }

    /// A constant. Compilers fold arithmetic on zeros and on what is no ordinary number, so those are hidden from them.
    pub fn literal(self, bits: u64) -> String {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match self {
            Held::Bool => (bits != 0).to_string(),
            Held::Word => format!("{}u", bits as u32),
            Held::Long => format!("{bits}lu"),
            Held::Single if single.is_normal() => format!("{single:?}f"),
            Held::Single => format!("from_bits_f32({bits:#X}u)"),
            Held::Double if double.is_normal() => format!("{double:?}lf"),
            Held::Double => format!("from_bits_f64({bits:#X}lu)"),
        }
    }

    /// The words of a value that is held this way, the lowest first.
    pub fn split(self, value: &str) -> Vec<String> {
        match self {
            Held::Bool => vec![format!("u32({value})")],
            Held::Word => vec![value.to_owned()],
            Held::Single => vec![format!("bitcast<u32>({value})")],
            Held::Long => vec![format!("u32({value})"), format!("u32({value} >> 32u)")],
            Held::Double => Held::Long.split(&format!("bitcast<u64>({value})")),
        }
    }

    /// The opposite of [`Held::split`].
    pub fn join(self, words: &[String]) -> String {
        match self {
            Held::Bool => format!("({} != 0u)", words[0]),
            Held::Word => words[0].clone(),
            Held::Single => format!("bitcast<f32>({})", words[0]),
            Held::Long => format!("join_words({}, {})", words[0], words[1]),
            Held::Double => format!("bitcast<f64>({})", Held::Long.join(words)),
        }
    }
}

impl fmt::Display for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Held::Bool => "bool",
            Held::Word => "u32",
            Held::Long => "u64",
            Held::Single => "f32",
            Held::Double => "f64",
        })
    }
}

/// Each of these gives text that can stand as an operand.
impl Writer<'_> {
    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    pub fn held(&self, value: Value) -> Held {
        let ty = self.type_of(value);
        let is_short = ty == Type::I64 && self.ranges.get(value).within(Range::of_type(Type::I32));
        if is_short { Held::Word } else { Held::of(ty) }
    }

    pub fn value(&self, value: Value) -> String {
        self.function.constant(value).map_or_else(|| value.to_string(), |bits| self.held(value).literal(bits))
    }

    /// `value`, held as another value of its type is.
    pub fn value_as(&self, value: Value, held: Held) -> String {
        match held {
            Held::Word => self.word(value),
            Held::Long => self.long(value),
            _ => self.value(value),
        }
    }

    /// `value`, held as any value of its type can be.
    pub fn whole(&self, value: Value) -> String {
        self.value_as(value, Held::of(self.type_of(value)))
    }

    /// The words of [`Writer::whole`], the lowest first.
    pub fn words(&self, value: Value) -> Vec<String> {
        let ty = self.type_of(value);
        match self.function.constant(value) {
            Some(bits) => (0..ty.bits()).step_by(32).map(|position| Held::Word.literal(bits >> position)).collect(),
            None => Held::of(ty).split(&self.whole(value)),
        }
    }

    /// The lowest 32 bits of `value`.
    pub fn word(&self, value: Value) -> String {
        match self.function.constant(value) {
            Some(bits) => Held::Word.literal(bits),
            None => self.held(value).split(&self.value(value)).swap_remove(0),
        }
    }

    /// The bits of `value`, as a `u64`.
    pub fn long(&self, value: Value) -> String {
        match (self.function.constant(value), self.held(value)) {
            (Some(bits), _) => Held::Long.literal(bits),
            (_, Held::Long) => self.value(value),
            (_, Held::Double) => format!("bitcast<u64>({value})"),
            _ if self.type_of(value) == Type::I64 && !self.is_natural(value) => format!("u64(i64(i32({value})))"),
            _ => format!("u64({})", self.word(value)),
        }
    }

    pub fn is_natural(&self, value: Value) -> bool {
        self.ranges.get(value).min >= 0
    }

    /// `result`, from its bits in a `raw` word or long. Those above `valid` are zero.
    pub fn shaped(&self, result: Value, bits: &str, raw: Held, valid: u32) -> String {
        let (ty, held) = (self.type_of(result), self.held(result));
        let bits = if ty.bits() < valid { format!("({bits} & {})", raw.literal(ty.mask())) } else { bits.to_owned() };
        match (raw, held) {
            (Held::Long, Held::Long) => bits,
            (Held::Long, Held::Double) => format!("bitcast<f64>({bits})"),
            (Held::Long, _) => held.join(&[format!("u32({bits})")]),
            (_, Held::Long) => format!("u64({bits})"),
            (_, Held::Double) => format!("bitcast<f64>(u64({bits}))"),
            _ => held.join(&[bits]),
        }
    }
}
