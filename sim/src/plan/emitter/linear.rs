//! Integer arithmetic that keeps values in the form `scalar + pattern + constant`.

use super::{Emitter, Form, I32_RANGE, Linear, Operation, PatternId, Sym, gcd};
use crate::step::compute::Guard;
use crate::step::{Action, Class, Formula, Reg};
use warpcheck_ir::range::Range;
use warpcheck_ir::{Binary, Compare, Convert, Expr, Type};

impl Emitter {
    /// The result of a formula on linear operands, if it is linear too.
    pub fn linear_result(&mut self, formula: Formula, [x, y, z]: [Sym; 3]) -> Option<Sym> {
        let ty = formula.result;
        let a = x.linear()?;
        let b = y.linear()?;
        let linear = match formula.expr {
            Expr::Compare(op, ..) => return self.decide_by_difference(op, x, y),
            _ if ty == Type::BOOL => return None,
            Expr::Bits(_, 0) if ty.bits() <= x.ty.bits() || self.is_non_negative_here(x) => a,
            Expr::Convert(Convert::SignExtend, _) if x.ty != Type::BOOL => self.untruncated_range(x).map(|_| a)?,
            Expr::Concat(..) if y.as_constant() == Some(0) && self.untruncated_range(x)?.min >= 0 => a,
            Expr::Binary(Binary::Add, ..) => self.scaled_sum(b, 1, a),
            Expr::Binary(Binary::Sub, ..) => self.scaled_sum(b, -1, a),
            Expr::Binary(Binary::Or, ..) if self.disjoint(x, y) || self.disjoint(y, x) => self.scaled_sum(b, 1, a),
            Expr::Binary(op, ..) if !op.is_float() => self.with_constant(op, x, ty.signed(y.as_constant()?))?,
            Expr::Select(..) if x.is_uniform() && b.pattern == z.linear()?.pattern && b.pattern != PatternId::ZERO => {
                let [b_shared, c_shared] = [b, z.linear()?].map(Linear::shared);
                Linear { pattern: b.pattern, ..self.select(x, b_shared, c_shared).linear()? }
            }
            _ => return None,
        };
        let sym = Sym { ty, form: Form::Linear(linear) };
        Some(sym.as_constant().map_or(sym, |bits| Sym::constant(ty, bits)))
    }

    /// The outcome of comparing two values that differ by a constant, as in a test for overflow.
    fn decide_by_difference(&self, op: Compare, x: Sym, y: Sym) -> Option<Sym> {
        let a = x.linear()?;
        let b = y.linear().filter(|b| (b.scalar, b.pattern) == (a.scalar, a.pattern) && !op.is_float())?;
        let least = self.untruncated_range(x)?.min.min(self.untruncated_range(y)?.min);
        let difference = a.constant.checked_sub(b.constant)?;
        let holds = match op {
            Compare::LtU | Compare::LeU if least < 0 => return None,
            Compare::LtS | Compare::LtU => difference < 0,
            Compare::LeS | Compare::LeU => difference <= 0,
            Compare::Eq => difference == 0,
            _ => difference != 0,
        };
        (x.ty != Type::BOOL).then(|| Sym::constant(Type::BOOL, holds.into()))
    }

    /// `a * factor + b`.
    fn scaled_sum(&mut self, a: Linear, factor: i64, b: Linear) -> Linear {
        let pattern = self.patterns.scaled_sum(a.pattern, factor, b.pattern);
        let scalar = self.scalar_sum(a.scalar, factor, b.scalar, 0);
        Linear { scalar, pattern, constant: a.constant.wrapping_mul(factor).wrapping_add(b.constant) }
    }

    fn with_constant(&mut self, op: Binary, x: Sym, constant: i64) -> Option<Linear> {
        let a = x.linear()?;
        let power = || (0..i64::from(x.ty.bits()) - 1).contains(&constant).then(|| 1 << constant);
        match op {
            Binary::Mul => Some(self.scaled_sum(a, constant, Linear::constant(0))),
            Binary::Shl => Some(self.scaled_sum(a, power()?, Linear::constant(0))),
            Binary::DivS | Binary::DivU => self.divide(x, constant, Binary::DivS),
            Binary::RemS | Binary::RemU => self.divide(x, constant, Binary::RemS),
            Binary::ShrS | Binary::ShrU => self.divide(x, power()?, Binary::DivS),
            Binary::And if constant.wrapping_add(1).count_ones() == 1 => {
                self.divide(x, constant.checked_add(1)?, Binary::RemS)
            }
            _ => None,
        }
    }

    /// The quotient or the remainder of a non-negative value, if its uniform and varying parts divide separately.
    fn divide(&mut self, x: Sym, divisor: i64, op: Binary) -> Option<Linear> {
        let a = x.linear().filter(|_| divisor > 0 && !x.is_uniform() && !x.is_known())?;
        let scalar = &self[a.scalar];
        self.untruncated_range(x).filter(|range| range.min >= 0 && scalar.range.min >= 0)?;
        // `x` is `big + small`, where `big` is uniform and a multiple of `step`. They divide separately if `big` is
        // a multiple of the divisor, or if `small` is too small to carry it over one.
        let step = gcd(scalar.multiple, divisor as u64) as i64;
        let lowest = self.pattern_of(a).range.min.checked_add(a.constant)?;
        let steps = lowest.div_euclid(step) * step;
        let big = Linear { constant: steps, ..a }.shared();
        let small = Linear { scalar: Reg::ZERO, constant: a.constant - steps, ..a };
        if step != divisor && self.exact_range(small)?.max >= step || self.range(big).min < 0 {
            return None;
        }
        let divisor = Sym::constant(Type::I64, divisor as u64);
        let small = Sym { ty: Type::I64, form: Form::Linear(small) };
        let whole = op == Binary::RemS && divisor.as_constant() == Some(step as u64);
        let big = if whole { Sym::ZERO } else { self.binary(op, big, divisor) };
        let small = self.binary(op, small, divisor);
        Some(self.scaled_sum(big.linear()?, 1, small.linear()?))
    }

    /// A number that every lane's sum is a multiple of.
    pub fn multiple(&self, linear: Linear) -> u64 {
        let shared = gcd(self[linear.scalar].multiple, linear.constant.unsigned_abs());
        let varying = if linear.pattern == PatternId::ZERO { &[][..] } else { &self.pattern_of(linear).values };
        varying.iter().fold(shared, |multiple, value| gcd(multiple, value.unsigned_abs()))
    }

    /// Whether all the bits of `low` lie below those of `high`.
    fn disjoint(&self, high: Sym, low: Sym) -> bool {
        let zeros = high.linear().map_or(0, |linear| self.multiple(linear).trailing_zeros()).min(62);
        self.range(low).within(Range::new(0, (1 << zeros) - 1))
    }

    /// Compares a linear value with a uniform one. The pattern's range usually decides that for all lanes at once.
    pub fn guard(&mut self, formula: Formula, op: Compare, x: Sym, y: Sym) -> Option<Sym> {
        if matches!(op, Compare::Eq | Compare::Ne) || op.is_float() || x.is_uniform() == y.is_uniform() {
            return None;
        }
        let a = x.linear()?;
        let b = y.linear()?;
        let pattern = self.pattern_of(if x.is_uniform() { b } else { a });
        let range = Some(pattern.range).filter(|range| range.within(I32_RANGE))?;
        let pattern = pattern.values.iter().map(|&value| value as i32).collect();
        let guard =
            Guard { op, ty: x.ty, pattern, range, varies_first: y.is_uniform(), constants: [a.constant, b.constant] };
        let [mask] = self.emit_pure(
            Operation::Guard(formula, [x, y]),
            Action::Guard(Box::new(guard)),
            Class::Mask,
            &[a.scalar, b.scalar],
        );
        Some(Sym::mask(mask))
    }
}
