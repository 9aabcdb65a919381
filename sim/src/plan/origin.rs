//! Follows undefined values, by computing beside each value where it came from.
//!
//! An origin is an `i32`: zero for a defined value, and otherwise an entry of [`crate::check::Origins`] above eight bits
//! that mark the bytes that are defined all the same. Origins go through the planner like any value, so where nothing
//! can be undefined they fold to zero and cost nothing.

use super::sym::Sym;
use super::{A, Action, B, C, Class, Planner};
use crate::check::Source;
use crate::exec::lanes;
use warpcheck_ir::{Binary, Compare, Expr, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tracked {
    pub value: Sym,
    pub origin: Sym,
    /// Which of the origin's marks stands for the value's first byte. `None` if no mark is set.
    pub first_byte: Option<u8>,
}

impl From<Sym> for Tracked {
    fn from(value: Sym) -> Tracked {
        Tracked::whole(value, Sym::ZERO)
    }
}

impl Default for Tracked {
    fn default() -> Tracked {
        Sym::ZERO.into()
    }
}

impl Tracked {
    /// A value that is defined or undefined as a whole.
    pub fn whole(value: Sym, origin: Sym) -> Tracked {
        Tracked { value, origin, first_byte: None }
    }

    /// A value whose origin is as [`Planner::marked_origin`] gives it.
    pub fn marked(value: Sym, origin: Sym) -> Tracked {
        Tracked { value, origin, first_byte: (origin != Sym::ZERO).then_some(0) }
    }
}

fn byte_marks(ty: Type) -> u64 {
    (1 << ty.bits().div_ceil(8)) - 1
}

impl Planner<'_, '_> {
    /// The origin of any undefined byte of a value, with no marks.
    pub(super) fn whole_origin(&mut self, tracked: Tracked) -> Sym {
        let Some(first) = tracked.first_byte else { return tracked.origin };
        let ins = [self.lanes_of(tracked.origin), self.constant_scalar(byte_marks(tracked.value.ty) << first)];
        Sym::lanes(Type::I32, self.lanewise(lanes::origin_of_bytes, Class::Lanes, &ins))
    }

    /// An origin whose marks start at the value's first byte.
    pub(super) fn marked_origin(&mut self, tracked: Tracked) -> Sym {
        if tracked.first_byte == Some(0) { tracked.origin } else { self.whole_origin(tracked) }
    }

    pub(super) fn any_origin(&mut self, operands: &[Tracked]) -> Sym {
        operands.iter().fold(Sym::ZERO, |so_far, &operand| {
            let origin = self.whole_origin(operand);
            if origin == Sym::ZERO { so_far } else { self.binary(Binary::MaxU, so_far, origin) }
        })
    }

    /// Reports the lanes in which `tracked` is undefined. `purpose` completes "an undefined value is".
    pub(super) fn require_defined(&mut self, tracked: Tracked, purpose: &'static str) {
        let origin = self.whole_origin(tracked);
        if origin != Sym::ZERO {
            let origin = self.lanes_of(origin);
            self.emit(Action::Use { purpose, span: self.span }, &[], &[origin]);
        }
    }

    pub(super) fn tracked_expr(&mut self, expr: Expr, ty: Type) -> Tracked {
        let (mut operands, mut count) = ([Tracked::default(); 3], 0);
        let expr = expr.map(|value| {
            (operands[count], count) = (self.get(value), count + 1);
            Value::operand(count as u32 - 1)
        });
        let [a, b, c] = operands;
        match expr {
            Expr::Id(id) => return self.id(id).into(),
            Expr::Taint { cause, .. } if !self.setting.looks_for(cause.finding()) => return a,
            Expr::Taint { cause, .. } => {
                let own = Sym::constant(Type::I32, self.origins.intern(self.span, Source::Taint(cause)).into());
                let inherited = self.marked_origin(a);
                return Tracked::marked(a.value, self.select(b.value, own, inherited));
            }
            Expr::Select(..) => return self.tracked_select(a, b, c),
            Expr::Bits(_, position) => return self.tracked_bits(a, position, ty),
            Expr::Concat(..) => return self.tracked_concat(a, b),
            _ => {}
        }
        let value = self.compute(expr, ty, &operands.map(|operand| operand.value));
        let mut origin = self.any_origin(&operands[..count]);
        if let (Expr::Binary(op @ (Binary::And | Binary::Or), ..), Type::BOOL, false) = (expr, ty, origin == Sym::ZERO)
        {
            // One defined side that settles the result makes the other not matter.
            for side in [a, b] {
                let side_origin = self.whole_origin(side);
                let [holds, fails] = if op == Binary::And { [origin, side_origin] } else { [side_origin, origin] };
                origin = self.select(side.value, holds, fails);
            }
        }
        Tracked::whole(value, origin)
    }

    pub(super) fn tracked_select(&mut self, condition: Tracked, a: Tracked, b: Tracked) -> Tracked {
        let value = self.compute(Expr::Select(A, B, C), a.value.ty, &[condition.value, a.value, b.value]);
        let (a_origin, b_origin) = (self.marked_origin(a), self.marked_origin(b));
        let (chosen, own) = (self.select(condition.value, a_origin, b_origin), self.whole_origin(condition));
        let defined = self.compare(Compare::Eq, own, Sym::ZERO);
        let origin = self.select(defined, chosen, own);
        if a.first_byte.or(b.first_byte).is_some() {
            Tracked::marked(value, origin)
        } else {
            Tracked::whole(value, origin)
        }
    }

    pub(super) fn tracked_bits(&mut self, a: Tracked, position: u8, ty: Type) -> Tracked {
        let value = self.bits(a.value, position, ty);
        let (skipped, end) = (position / 8, u32::from(position) + ty.bits());
        match a.first_byte {
            Some(first)
                if end <= a.value.ty.bits() && end <= u32::from(skipped) * 8 + ty.bits().next_multiple_of(8) =>
            {
                Tracked { value, origin: a.origin, first_byte: Some(first + skipped) }
            }
            _ => Tracked::whole(value, self.whole_origin(a)),
        }
    }

    pub(super) fn tracked_concat(&mut self, low: Tracked, high: Tracked) -> Tracked {
        let (low_bits, high_bits) = (low.value.ty.bits(), high.value.ty.bits());
        let value = self.compute(Expr::Concat(A, B), Type::Int((low_bits + high_bits) as u8), &[low.value, high.value]);
        if low_bits % 8 != 0 {
            return Tracked::whole(value, self.any_origin(&[low, high]));
        }
        let low_bytes = low_bits as u8 / 8;
        if low.origin == high.origin && low.first_byte.map(|first| first + low_bytes) == high.first_byte {
            return Tracked { value, ..low };
        }
        let [low, high] = [low, high].map(|part| {
            let origin = self.marked_origin(part);
            self.lanes_of(origin)
        });
        let ins = [low, high, self.constant_scalar(low_bytes.into())];
        Tracked::marked(value, Sym::lanes(Type::I32, self.lanewise(lanes::concat_origins, Class::Lanes, &ins)))
    }
}
