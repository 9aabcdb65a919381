//! Known trailing zeros of integers, which give the alignment of offsets.

use warpcheck_ir::dataflow::{Facts, phi_edges};
use warpcheck_ir::{Binary, Convert, Expr, Function, Op, Value};

/// No access needs more alignment than this gives.
const MAX_TRAILING_ZEROS: u32 = 16;

pub struct Alignment<'a> {
    function: &'a Function,
    trailing_zeros: Facts<u32>,
}

impl<'a> Alignment<'a> {
    pub fn of(function: &'a Function) -> Alignment<'a> {
        // The analysis is optimistic, so that a loop's counter keeps the alignment of its start and its step.
        let mut trailing_zeros = Facts::new(MAX_TRAILING_ZEROS, u32::min);
        trailing_zeros.solve(function, |facts, inst| match inst.op {
            Op::Pure(expr) => facts.join_results(inst, zeros_of_expr(function, facts, expr)),
            // It gives some lane's value, or zero.
            Op::Shuffle { value, .. } => {
                facts.join(inst.results[0], zeros_of_value(function, facts, value));
                facts.join(inst.results[1], 0);
            }
            Op::If(_) | Op::Loop(_) => {
                for edge in phi_edges(inst) {
                    facts.join(edge.phi, zeros_of_value(function, facts, edge.incoming));
                }
            }
            _ => facts.join_results(inst, 0),
        });
        Alignment { function, trailing_zeros }
    }

    /// A power of two that divides the offset `value`.
    pub fn bytes(&self, value: Value) -> u32 {
        1 << zeros_of_value(self.function, &self.trailing_zeros, value)
    }
}

fn zeros_of_value(function: &Function, facts: &Facts<u32>, value: Value) -> u32 {
    function.constant(value).map_or(facts[value], |bits| bits.trailing_zeros().min(MAX_TRAILING_ZEROS))
}

fn zeros_of_expr(function: &Function, facts: &Facts<u32>, expr: Expr) -> u32 {
    use Binary::*;
    let zeros = |value| zeros_of_value(function, facts, value);
    let shift = |value| function.constant(value).filter(|&bits| bits < 32).map(|bits| bits as u32);
    let log2 = |value| function.constant(value).filter(|bits| bits.is_power_of_two()).map(u64::ilog2);
    match expr {
        Expr::Binary(Add | Sub | Or | Xor | MinS | MaxS | MinU | MaxU | RemS | RemU, a, b) | Expr::Select(_, a, b) => {
            zeros(a).min(zeros(b))
        }
        Expr::Binary(Mul, a, b) => zeros(a) + zeros(b),
        Expr::Binary(And, a, b) => zeros(a).max(zeros(b)),
        Expr::Binary(Shl, a, b) => zeros(a) + shift(b).unwrap_or(0),
        Expr::Binary(ShrS | ShrU, a, b) => shift(b).map_or(0, |by| zeros(a).saturating_sub(by)),
        Expr::Binary(DivS | DivU, a, b) => log2(b).map_or(0, |by| zeros(a).saturating_sub(by)),
        Expr::Bits(a, position) => zeros(a).saturating_sub(position.into()),
        Expr::Convert(Convert::SignExtend, a) => zeros(a),
        Expr::Concat(low, _) => zeros(low).min(function.type_of(low).bits()),
        _ => 0,
    }
}
