//! Computes expressions in the cheapest form that their operands allow.

use super::{Emitter, Form, I32_RANGE, Operation, Sym, gcd};
use crate::step::compute::lanes;
use crate::step::{A, Action, B, C, Class, Formula};
use warpcheck_ir::range::Range;
use warpcheck_ir::{Binary, Compare, Convert, Expr, Type};

impl Emitter {
    pub fn binary(&mut self, op: Binary, a: Sym, b: Sym) -> Sym {
        self.compute(Expr::Binary(op, A, B), a.ty, &[a, b])
    }

    pub fn compare(&mut self, op: Compare, a: Sym, b: Sym) -> Sym {
        self.compute(Expr::Compare(op, A, B), Type::BOOL, &[a, b])
    }

    pub fn select(&mut self, condition: Sym, a: Sym, b: Sym) -> Sym {
        self.compute(Expr::Select(A, B, C), a.ty, &[condition, a, b])
    }

    pub fn bits(&mut self, a: Sym, position: u8, ty: Type) -> Sym {
        self.compute(Expr::Bits(A, position), ty, &[a])
    }

    pub fn convert(&mut self, op: Convert, a: Sym, ty: Type) -> Sym {
        if a.ty == ty { a } else { self.compute(Expr::Convert(op, A), ty, &[a]) }
    }

    /// The value of `expr`, which is written on [`A`], [`B`] and [`C`].
    pub fn compute(&mut self, expr: Expr, ty: Type, operands: &[Sym]) -> Sym {
        let outer = self.source.replace(expr);
        let result = self.cheapest_result(expr, ty, operands);
        self.source = outer;
        result
    }

    fn cheapest_result(&mut self, expr: Expr, ty: Type, operands: &[Sym]) -> Sym {
        let mut operands: [Sym; 3] = std::array::from_fn(|i| operands.get(i).copied().unwrap_or(Sym::ZERO));
        // A scalar or a constant goes second, where the step functions take it.
        let rank = |sym: Sym| u8::from(sym.is_uniform()) + u8::from(sym.as_constant().is_some());
        if let Expr::Binary(op, ..) = expr
            && (op.commutes() || matches!(op, Binary::FAdd | Binary::FMul))
            && rank(operands[0]) > rank(operands[1])
        {
            operands.swap(0, 1);
        }
        let formula = Formula { expr, operands: operands.map(|sym| sym.ty), result: ty };
        if let [Some(a), Some(b), Some(c)] = operands.map(Sym::as_constant) {
            return Sym::constant(ty, formula.evaluate([a, b, c]) as u64);
        }
        let simpler = self.shortcut(expr, ty, operands).or_else(|| self.simpler_logic(expr, operands));
        if let Some(sym) = simpler.or_else(|| self.linear_result(formula, operands)) {
            return sym;
        }
        let result = self.new_result(formula, operands);
        self.note_logic(result, expr, operands);
        result
    }

    /// The result of a formula that has no simpler form.
    fn new_result(&mut self, formula: Formula, operands: [Sym; 3]) -> Sym {
        let expr = formula.expr;
        let ty = formula.result;
        let ranges = operands.map(|sym| (sym.ty, self.range(sym)));
        let range = Range::of_expr(expr, ty, |value| ranges[value.as_u32() as usize]);
        if range.min == range.max {
            Sym::constant(ty, range.min as u64)
        } else if operands.iter().all(|sym| sym.is_known()) {
            self.fold(formula, operands)
        } else if operands.iter().all(|sym| sym.is_uniform()) {
            let ins = operands.map(|sym| self.scalar_of(sym));
            let action = lanes::scalar_step_fn(formula).map_or(Action::Scalar(formula), Action::Lanewise);
            let [out] = self.emit_pure(Operation::Formula(formula), action, Class::Scalar, &ins);
            let multiple = self.multiple_of_result(expr, operands);
            self[out].range = range;
            self[out].multiple = multiple;
            Sym::scalar(ty, out)
        } else {
            let sym = self.on_lanes(formula, operands, range).unwrap_or_else(|| {
                let sym = Sym::halves(ty, self.on_halves(formula, operands));
                self.note_scaled(sym, formula, operands);
                sym
            });
            self.narrowed(sym, range)
        }
    }

    /// The result, where it is an operand or a constant whatever the others are.
    fn shortcut(&mut self, expr: Expr, ty: Type, [a, b, c]: [Sym; 3]) -> Option<Sym> {
        use Binary::*;
        match expr {
            Expr::Select(..) if b == c => Some(b),
            Expr::Select(..) => a.as_constant().map(|holds| if holds != 0 { b } else { c }),
            Expr::Bits(_, 0) if a.ty == ty => Some(a),
            Expr::Binary(And | Or | MaxU, ..) if a == b => Some(a),
            Expr::Binary(op @ (MinS | MaxS | MinU | MaxU), ..) => {
                let order = if op.is_signed() { Compare::LeS } else { Compare::LeU };
                let at_most = |a, b| Range::compare(order, self.range(a), self.range(b)) == Some(true);
                let is_min = matches!(op, MinS | MinU);
                let b_is_unsigned_zero = b.as_constant() == Some(0) && !op.is_signed();
                if at_most(a, b) {
                    Some(if is_min { a } else { b })
                } else if at_most(b, a) || b_is_unsigned_zero {
                    Some(if is_min { b } else { a })
                } else {
                    None
                }
            }
            Expr::Binary(op, ..) => match (op, b.as_constant()?) {
                (Add | Sub | Or | Xor | Shl | ShrS | ShrU, 0) | (Mul | DivS | DivU, 1) => Some(a),
                (And | Mul, 0) => Some(b),
                (And | Or, bits) if bits == ty.mask() => Some(if op == And { a } else { b }),
                _ => None,
            },
            _ => None,
        }
    }

    /// A number that a scalar result is always a multiple of.
    fn multiple_of_result(&self, expr: Expr, operands: [Sym; 3]) -> u64 {
        let [a, b, c] =
            operands.map(|sym| self.untruncated_range(sym).and(sym.linear()).map_or(1, |linear| self.multiple(linear)));
        match (expr, operands[1].as_constant()) {
            (Expr::Binary(Binary::RemS | Binary::MinS | Binary::MaxS | Binary::MinU | Binary::MaxU, ..), _) => {
                gcd(a, b)
            }
            (Expr::Binary(Binary::RemU, ..), _)
                if self.range(operands[0]).min >= 0 && self.range(operands[1]).min >= 0 =>
            {
                gcd(a, b)
            }
            (Expr::Binary(Binary::DivS | Binary::DivU, ..), Some(divisor))
                if self.range(operands[0]).min >= 0 && a.is_multiple_of(divisor) && divisor > 0 =>
            {
                a / divisor
            }
            (Expr::Select(..), _) => gcd(b, c),
            _ => 1,
        }
    }

    /// Constant folding, lane by lane.
    fn fold(&mut self, formula: Formula, operands: [Sym; 3]) -> Sym {
        if let Some(&sym) = self.folded.get(&(formula, operands)) {
            return sym;
        }
        let [a, b, c] = operands.map(|sym| self.known_bits(sym));
        let sym = match (formula.expr, operands[1].as_constant()) {
            // Nearly all that is done to a thread's id is to cut it up by powers of two.
            (Expr::Binary(op @ (Binary::DivS | Binary::DivU | Binary::RemS | Binary::RemU), ..), Some(divisor))
                if divisor.is_power_of_two() && self.range(operands[0]).min >= 0 && self.range(operands[1]).min > 0 =>
            {
                let is_quotient = matches!(op, Binary::DivS | Binary::DivU);
                let shift = if is_quotient { divisor.ilog2() } else { 0 };
                let mask = if is_quotient { u64::MAX } else { divisor - 1 };
                self.pattern(formula.result, |lane| (a(lane) >> shift & mask) as i64)
            }
            _ => self.pattern(formula.result, |lane| formula.evaluate([a(lane), b(lane), c(lane)])),
        };
        *self.folded.entry((formula, operands)).or_insert(sym)
    }

    /// Notes a result's range, and drops its high half if that says nothing.
    fn narrowed(&mut self, sym: Sym, range: Range) -> Sym {
        match sym.form {
            Form::Wide(low, _) if sym.ty == Type::I64 && range.within(I32_RANGE) => {
                Sym::lanes(sym.ty, self.with_range(low, range))
            }
            Form::Lanes(reg) if range.min >= 0 || sym.ty.bits() >= 32 => {
                Sym::lanes(sym.ty, self.with_range(reg, range))
            }
            _ => sym,
        }
    }
}
