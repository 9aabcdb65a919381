//! Interval arithmetic.

use crate::{Binary, Compare, Convert, Expr, Type, Unary, Value};

/// Inclusive bounds of an integer read as signed, or of an `i1` read as 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub min: i64,
    pub max: i64,
}

impl Default for Range {
    fn default() -> Range {
        Range::of_type(Type::I64)
    }
}

impl Range {
    pub const fn new(min: i64, max: i64) -> Range {
        Range { min, max }
    }

    pub const fn of_type(ty: Type) -> Range {
        let max = (ty.mask() >> 1) as i64;
        if ty.bits() == 1 { Range::new(0, 1) } else { Range::new(!max, max) }
    }

    pub fn of_constant(ty: Type, bits: u64) -> Range {
        let value = if ty == Type::BOOL { bits as i64 } else { ty.signed(bits) };
        Range::new(value, value)
    }

    pub fn within(self, other: Range) -> bool {
        self.min >= other.min && self.max <= other.max
    }

    pub fn union(self, other: Range) -> Range {
        Range::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// The values that are in both, if there are any.
    pub fn intersection(self, other: Range) -> Option<Range> {
        Some(Range::new(self.min.max(other.min), self.max.min(other.max))).filter(|both| both.min <= both.max)
    }

    /// The range of `op` in unbounded arithmetic, with no wrapping. `None` if it is unknown or does not fit 64 bits.
    pub fn exact(op: Binary, a: Range, b: Range) -> Option<Range> {
        // An op that is monotonic in each operand has its extremes at the ends of their ranges.
        let corners = |f: fn(i64, i64) -> Option<i64>| {
            let all = [f(a.min, b.min)?, f(a.min, b.max)?, f(a.max, b.min)?, f(a.max, b.max)?];
            Some(Range::new(all.into_iter().min()?, all.into_iter().max()?))
        };
        let non_negative = a.min >= 0 && b.min >= 0;
        let short_shift = b.within(Range::new(0, 31));
        match op {
            Binary::Add => corners(i64::checked_add),
            Binary::Sub => corners(i64::checked_sub),
            Binary::Mul => corners(i64::checked_mul),
            Binary::DivS | Binary::DivU if b.min > 0 && (non_negative || op.is_signed()) => corners(i64::checked_div),
            Binary::DivS | Binary::DivU if non_negative => Some(Range::new(0, a.max)),
            Binary::RemS | Binary::RemU if non_negative => Some(Range::new(0, a.max.min((b.max - 1).max(0)))),
            Binary::RemU if b.min > 0 => Some(Range::new(0, b.max - 1)),
            Binary::RemS if b.min > 0 => Some(Range::new(1 - b.max, b.max - 1)),
            Binary::And | Binary::MinU if non_negative => Some(Range::new(0, a.max.min(b.max))),
            Binary::And | Binary::MinU => {
                [a, b].into_iter().find(|side| side.min >= 0).map(|side| Range::new(0, side.max))
            }
            Binary::Or | Binary::Xor if non_negative => {
                Some(Range::new(0, i64::MAX >> ((a.max | b.max).leading_zeros() - 1)))
            }
            Binary::Shl if short_shift => corners(|a, b| a.checked_mul(1 << b)),
            Binary::ShrS | Binary::ShrU if short_shift && (non_negative || op.is_signed()) => {
                corners(|a, b| Some(a >> b))
            }
            Binary::MinS => corners(|a, b| Some(a.min(b))),
            Binary::MaxS | Binary::MaxU if non_negative || op.is_signed() => corners(|a, b| Some(a.max(b))),
            _ => None,
        }
    }

    /// The range of the ops whose results depend on the width of their type.
    fn within_type(op: Binary, ty: Type, a: Range, b: Range) -> Option<Range> {
        let amounts = Range::new(1, i64::from(ty.bits()) - 1);
        match op {
            Binary::ShrS if b.within(amounts) => Some(Range::new((a.min >> b.min).min(0), (a.max >> b.min).max(0))),
            Binary::ShrU if b.within(amounts) => {
                let greatest = if a.min >= 0 { a.max as u64 } else { ty.mask() };
                Some(Range::new(0, (greatest >> b.min) as i64))
            }
            Binary::Shl if b.within(amounts) && b.min == b.max && b.min < 63 => {
                Range::exact(Binary::Mul, a, Range::new(1 << b.min, 1 << b.min))
            }
            Binary::DivU if b.min > 1 => Some(Range::new(0, (ty.mask() / b.min as u64) as i64)),
            _ => None,
        }
    }

    /// The outcome of a comparison, if it is the same for all values of the ranges.
    pub fn compare(op: Compare, a: Range, b: Range) -> Option<bool> {
        let decided = |always: bool, never: bool| (always || never).then_some(always);
        match op {
            Compare::LtU | Compare::LeU if a.min < 0 || b.min < 0 => None,
            Compare::LtS | Compare::LtU => decided(a.max < b.min, a.min >= b.max),
            Compare::LeS | Compare::LeU => decided(a.max <= b.min, a.min > b.max),
            Compare::Eq => decided(a == b && a.min == a.max, a.max < b.min || b.max < a.min),
            Compare::Ne => Range::compare(Compare::Eq, a, b).map(|equal| !equal),
            Compare::FEq | Compare::FLt | Compare::FLe => None,
        }
    }

    /// The range of an expression of type `ty`, given the type and the range of each operand.
    pub fn of_expr(expr: Expr, ty: Type, operand: impl Fn(Value) -> (Type, Range)) -> Range {
        let range = |value| operand(value).1;
        let found = match expr {
            _ if ty.is_float() => None,
            Expr::Binary(op, a, b) => {
                Range::exact(op, range(a), range(b)).or_else(|| Range::within_type(op, ty, range(a), range(b)))
            }
            Expr::Compare(op, a, b) => {
                Range::compare(op, range(a), range(b)).map(|holds| Range::of_constant(ty, holds.into()))
            }
            // The other integer ops count bits.
            Expr::Unary(op, _) if op != Unary::ReverseBits => Some(Range::new(0, ty.bits().into())),
            Expr::Select(_, a, b) => Some(range(a).union(range(b))),
            Expr::Convert(Convert::SignExtend, a) if operand(a).0 == Type::BOOL => Some(Range::new(-1, 0)),
            Expr::Convert(Convert::SignExtend, a) | Expr::Taint { value: a, .. } | Expr::Freeze(a) => Some(range(a)),
            Expr::Bits(a, position) => match operand(a) {
                (Type::Int(_), range) if range.min >= 0 => {
                    Some(Range::new(range.min >> position, range.max >> position))
                }
                (from @ Type::Int(_), range) if position == 0 && ty.bits() <= from.bits() => Some(range),
                (from, _) => i64::try_from(from.mask() >> position).ok().map(|max| Range::new(0, max)),
            },
            _ => None,
        };
        // A result that does not fit its type may wrap to anything.
        found.filter(|range| range.within(Range::of_type(ty))).unwrap_or(Range::of_type(ty))
    }
}
