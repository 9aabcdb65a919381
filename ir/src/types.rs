//! The types of values.

use crate::Float;
use std::fmt;

/// The type of one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A signless integer of 1 to 64 bits.
    Int(u8),
    Float(Float),
    /// The number of an allocation. Zero is the null buffer.
    Buffer,
}

impl Type {
    pub const BOOL: Type = Type::Int(1);
    pub const I8: Type = Type::Int(8);
    pub const I16: Type = Type::Int(16);
    pub const I32: Type = Type::Int(32);
    pub const I64: Type = Type::Int(64);
    pub const F16: Type = Type::Float(Float::F16);
    pub const BF16: Type = Type::Float(Float::BF16);
    pub const F32: Type = Type::Float(Float::F32);
    pub const F64: Type = Type::Float(Float::F64);

    #[inline(always)]
    pub const fn bits(self) -> u32 {
        match self {
            Type::Int(bits) => bits as u32,
            Type::Float(format) => format.bits(),
            Type::Buffer => 32,
        }
    }

    /// The size of a value that has an address of its own: 1, 2, 4 or 8 bytes.
    #[inline(always)]
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8).next_power_of_two()
    }

    /// All of the type's bits set.
    #[inline(always)]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// Reads `bits` as a two's complement number of this width.
    #[inline(always)]
    pub const fn signed(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        ((bits << spare) as i64) >> spare
    }

    #[inline(always)]
    pub const fn is_float(self) -> bool {
        matches!(self, Type::Float(_))
    }

    /// The type that arithmetic on this type is done in.
    #[inline(always)]
    pub const fn arithmetic(self) -> Type {
        match self {
            Type::Float(Float::F64) => Type::F64,
            Type::Float(_) => Type::F32,
            _ if self.bits() <= 32 => Type::I32,
            _ => Type::I64,
        }
    }

    /// Reads MLIR's name for a signless integer or a float.
    pub fn from_name(name: &str) -> Option<Type> {
        match name.strip_prefix('i') {
            Some(width) => width.parse().ok().filter(|bits| (1..=64).contains(bits)).map(Type::Int),
            None => Float::ALL.into_iter().find(|format| format.name() == name).map(Type::Float),
        }
    }

    /// Writes a value as a person would: integers signed, floats in the fewest digits that tell them apart.
    pub fn show(self, bits: u64) -> String {
        match self {
            Type::BOOL => (bits != 0).to_string(),
            Type::Int(_) => self.signed(bits).to_string(),
            Type::F64 => format!("{:?}", f64::from_bits(bits)),
            Type::Float(format) => format!("{:?}", format.to_f64(bits) as f32),
            Type::Buffer => format!("@{bits}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Float(format) => f.write_str(format.name()),
            Type::Buffer => f.write_str("buffer"),
        }
    }
}
