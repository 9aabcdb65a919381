//! The powers of two that integers are multiples of.

use super::{passed, settle};
use warpcheck_ir::{Binary, Convert, Expr, Function, Op, Value, ValueMap};

const MOST_ZEROS: u32 = 16;

pub struct Alignment<'a> {
    function: &'a Function,
    /// How many low bits are always zero.
    zeros: ValueMap<u32>,
}

impl<'a> Alignment<'a> {
    pub fn of(function: &'a Function) -> Alignment<'a> {
        let mut this = Alignment { function, zeros: ValueMap::with_default(MOST_ZEROS) };
        settle(function, |inst| {
            let found: Vec<_> = match inst.op {
                Op::Pure(expr) => vec![(inst.results[0], this.of_expr(expr))],
                Op::If(_) | Op::Loop(_) => passed(inst).into_iter().map(|(to, from)| (to, this.zeros(from))).collect(),
                _ => inst.results.iter().map(|&result| (result, 0)).collect(),
            };
            found.into_iter().fold(false, |changed, (value, zeros)| {
                let before = this.zeros[value];
                this.zeros[value] = before.min(zeros);
                changed || zeros < before
            })
        });
        this
    }

    /// A power of two that divides the offset `value`.
    pub fn bytes(&self, value: Value) -> u32 {
        1 << self.zeros(value)
    }

    fn zeros(&self, value: Value) -> u32 {
        self.function.constant(value).map_or(self.zeros[value], |bits| bits.trailing_zeros().min(MOST_ZEROS))
    }

    fn of_expr(&self, expr: Expr) -> u32 {
        use Binary::*;
        let amount = |value| self.function.constant(value).filter(|&bits| bits < 32).map(|bits| bits as u32);
        let power = |value| self.function.constant(value).filter(|bits| bits.is_power_of_two()).map(u64::ilog2);
        match expr {
            Expr::Binary(Add | Sub | Or | Xor | MinS | MaxS | MinU | MaxU | RemS | RemU, a, b)
            | Expr::Select(_, a, b) => self.zeros(a).min(self.zeros(b)),
            Expr::Binary(Mul, a, b) => self.zeros(a) + self.zeros(b),
            Expr::Binary(And, a, b) => self.zeros(a).max(self.zeros(b)),
            Expr::Binary(Shl, a, b) => self.zeros(a) + amount(b).unwrap_or(0),
            Expr::Binary(ShrS | ShrU, a, b) => amount(b).map_or(0, |by| self.zeros(a).saturating_sub(by)),
            Expr::Binary(DivS | DivU, a, b) => power(b).map_or(0, |by| self.zeros(a).saturating_sub(by)),
            Expr::Bits(a, position) => self.zeros(a).saturating_sub(position.into()),
            Expr::Convert(Convert::SignExtend, a) => self.zeros(a),
            Expr::Concat(low, _) => self.zeros(low).min(self.function.type_of(low).bits()),
            _ => 0,
        }
    }
}
