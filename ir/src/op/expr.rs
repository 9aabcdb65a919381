//! Ops without effects. The type of the result stands with the result's value.

use crate::{FindingKind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    Compare(Compare, Value, Value),
    /// `a * b + c` with one rounding.
    Fma(Value, Value, Value),
    /// The second operand where the first holds, else the third.
    Select(Value, Value, Value),
    Convert(Convert, Value),
    /// The operand's bits from this position up, cut or zero-extended to the result's type.
    /// From position 0 it is a truncation, a zero extension or a bit cast.
    Bits(Value, u8),
    /// An integer with the first operand's bits below the second's.
    Concat(Value, Value),
    /// An `i64` that tells a thread where it is.
    Id(Id),
    /// The size of a buffer in bytes, as an `i64`.
    SizeOf(Value),
    /// `value`, which counts as undefined in the lanes where `when` holds.
    Taint {
        value: Value,
        when: Value,
        cause: Cause,
    },
    /// The operand's bits, which count as defined from here on. A load that races is still used through it.
    Freeze(Value),
}

/// Why a value is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Poison,
    /// It comes from private memory that was promoted, and that nothing had written.
    Unwritten,
    /// A masked load gives it where its mask does not hold, and it has no other value to give.
    MaskedLoad,
    DivisionByZero,
    OverwideShift,
    InactiveLane,
    /// The tainted value is the result of the op that overflows. Range analysis relies on that.
    SignedOverflow,
    /// As [`Cause::SignedOverflow`].
    UnsignedOverflow,
    /// A truncation that is marked `nsw` or `nuw` changes the value.
    Truncated,
    Inexact,
    /// An operand that a flag such as `disjoint`, `nneg` or `is_zero_poison` rules out.
    ExcludedOperand,
    NotFinite,
    Conversion,
    /// A value breaks an attribute such as `range` or `align`.
    BrokenAttribute,
    /// It was loaded from outside the range of a binding, though inside the buffer.
    OutsideBinding,
}

/// The axes are 0, 1 and 2 for x, y and z. Threads fill subgroups with x fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Id {
    Thread(u8),
    Workgroup(u8),
    BlockSize(u8),
    GridSize(u8),
    /// The thread's number within its workgroup.
    FlatThread,
    SubgroupSize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    ReverseBits,
    Neg,
    Abs,
    Floor,
    Ceil,
    Trunc,
    /// Ties go away from zero.
    Round,
    RoundEven,
    Sqrt,
    Rsqrt,
    Cbrt,
    Exp,
    Exp2,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
    Erfc,
}

/// Integers wrap. Division by zero gives 0, and a shift uses its amount modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    MulHighS,
    MulHighU,
    DivS,
    DivU,
    RemS,
    RemU,
    And,
    Or,
    Xor,
    Shl,
    ShrS,
    ShrU,
    MinS,
    MaxS,
    MinU,
    MaxU,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
    /// Passes a NaN on, and puts -0 below +0.
    Minimum,
    Maximum,
    /// Takes the other operand of a NaN.
    MinNum,
    MaxNum,
    Pow,
    Atan2,
    CopySign,
}

/// The float comparisons are false for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    LtS,
    LeS,
    LtU,
    LeU,
    FEq,
    FLt,
    FLe,
}

/// Conversions to a float round to nearest even. Those to an integer truncate and saturate, and make 0 of a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convert {
    SignExtend,
    /// One side is `f32`, or the operand is `f64`.
    FloatToFloat,
    SignedToFloat,
    UnsignedToFloat,
    FloatToSigned,
    FloatToUnsigned,
}

impl Unary {
    #[inline(always)]
    pub fn is_float(self) -> bool {
        !matches!(self, Unary::LeadingZeros | Unary::TrailingZeros | Unary::CountOnes | Unary::ReverseBits)
    }
}

impl Binary {
    #[inline(always)]
    pub const fn is_float(self) -> bool {
        self as u8 >= Binary::FAdd as u8
    }

    /// Whether it reads its operands as two's complement numbers.
    pub fn is_signed(self) -> bool {
        matches!(self, Binary::MulHighS | Binary::DivS | Binary::RemS | Binary::ShrS | Binary::MinS | Binary::MaxS)
    }

    /// Whether it gives an integer quotient or remainder.
    pub fn is_division(self) -> bool {
        matches!(self, Binary::DivS | Binary::DivU | Binary::RemS | Binary::RemU)
    }

    /// Whether it works on any integer type as it is.
    pub fn is_bitwise(self) -> bool {
        matches!(self, Binary::And | Binary::Or | Binary::Xor)
    }

    pub fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | MulHighS | MulHighU | And | Or | Xor | MinS | MaxS | MinU | MaxU)
    }
}

impl Compare {
    #[inline(always)]
    pub const fn is_float(self) -> bool {
        matches!(self, Compare::FEq | Compare::FLt | Compare::FLe)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Compare::LtS | Compare::LeS)
    }
}

impl Cause {
    /// The kind of finding that a use of such a value is.
    pub fn finding(self) -> FindingKind {
        match self {
            Cause::Poison | Cause::Unwritten | Cause::MaskedLoad => FindingKind::Uninitialized,
            Cause::OutsideBinding => FindingKind::OutOfBounds,
            _ => FindingKind::UndefinedBehavior,
        }
    }

    /// What a report calls such a value.
    pub fn value(self) -> &'static str {
        match self {
            Cause::Poison => "a poison value",
            Cause::Unwritten => "an uninitialized variable",
            Cause::MaskedLoad => "a masked-off element of a load",
            Cause::DivisionByZero => "the result of a division by zero",
            Cause::OverwideShift => "the result of an over-wide shift",
            Cause::InactiveLane => "a value from an inactive lane",
            Cause::SignedOverflow | Cause::UnsignedOverflow | Cause::Truncated => "poison from an overflow",
            Cause::Inexact | Cause::ExcludedOperand | Cause::NotFinite => "poison from a broken flag",
            Cause::Conversion => "poison from a conversion",
            Cause::BrokenAttribute => "poison from a broken attribute",
            Cause::OutsideBinding => "a value from outside its binding",
        }
    }

    /// What a report says of the op that made it.
    pub fn source(self) -> &'static str {
        match self {
            Cause::Poison => "the poison comes from here",
            Cause::Unwritten => "nothing has written this memory since here",
            Cause::MaskedLoad => "this has no `other`, so it leaves the elements undefined where its mask is false",
            Cause::DivisionByZero => "this divides by zero",
            Cause::OverwideShift => "this shifts by the width or more",
            Cause::InactiveLane => "this reads a lane that is inactive or does not exist",
            Cause::SignedOverflow => "this is marked `nsw`, and overflows",
            Cause::UnsignedOverflow => "this is marked `nuw`, and overflows",
            Cause::Truncated => "this is marked as not wrapping, and changes the value",
            Cause::Inexact => "this is marked `exact`, and has a remainder",
            Cause::ExcludedOperand => "this gets an operand that its flag rules out",
            Cause::NotFinite => "this takes or gives a NaN or an infinity that its fast-math flags rule out",
            Cause::Conversion => "this converts a float that does not fit the integer type",
            Cause::BrokenAttribute => "the value here does not keep to its stated range or alignment",
            Cause::OutsideBinding => "this reads outside the range that the dispatch binds",
        }
    }
}
