//! The WGSL types that hold the IR's values.
//!
//! WGSL has `bool`, `f32` and `f64` for those types. Any other value is its bits, zero-extended to a `u32` or a `u64`.
//! A word is a `u32`.

use std::fmt;
use warpcheck_ir::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repr {
    Bool,
    U32,
    U64,
    F32,
    F64,
}

impl Repr {
    /// The representation that holds every value of `ty`.
    pub fn of(ty: Type) -> Repr {
        match ty {
            Type::BOOL => Repr::Bool,
            Type::F32 => Repr::F32,
            Type::F64 => Repr::F64,
            _ if ty.bits() <= 32 => Repr::U32,
            _ => Repr::U64,
        }
    }

    /// A constant. Shader compilers fold arithmetic on zeros, subnormals, infinities and NaNs as if with fast-math, so
    /// those are made opaque to them.
    pub fn literal(self, bits: u64) -> String {
        let single = f32::from_bits(bits as u32);
        let double = f64::from_bits(bits);
        match self {
            Repr::Bool => (bits != 0).to_string(),
            Repr::U32 => format!("{}u", bits as u32),
            Repr::U64 => format!("{bits}lu"),
            Repr::F32 if single.is_normal() => format!("{single:?}f"),
            Repr::F32 => format!("from_bits_f32({bits:#X}u)"),
            Repr::F64 if double.is_normal() => format!("{double:?}lf"),
            Repr::F64 => format!("from_bits_f64({bits:#X}lu)"),
        }
    }

    /// The words of a value of this representation, the lowest first.
    pub fn split(self, value: &str) -> Vec<String> {
        match self {
            Repr::Bool => vec![format!("u32({value})")],
            Repr::U32 => vec![value.to_owned()],
            Repr::F32 => vec![format!("bitcast<u32>({value})")],
            Repr::U64 => vec![format!("u32({value})"), format!("u32({value} >> 32u)")],
            Repr::F64 => Repr::U64.split(&format!("bitcast<u64>({value})")),
        }
    }

    /// The opposite of [`Repr::split`].
    pub fn join(self, words: &[String]) -> String {
        match self {
            Repr::Bool => format!("({} != 0u)", words[0]),
            Repr::U32 => words[0].clone(),
            Repr::F32 => format!("bitcast<f32>({})", words[0]),
            Repr::U64 => format!("join_words({}, {})", words[0], words[1]),
            Repr::F64 => format!("bitcast<f64>({})", Repr::U64.join(words)),
        }
    }
}

impl fmt::Display for Repr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Repr::Bool => "bool",
            Repr::U32 => "u32",
            Repr::U64 => "u64",
            Repr::F32 => "f32",
            Repr::F64 => "f64",
        })
    }
}
