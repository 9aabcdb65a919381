//! Formulas on one value at a time: one that all lanes share, or each lane's where there is no SIMD code.

use super::{Registers, StepFn};
use crate::step::{A, B, Formula, Step};
use warpcheck_ir::{Binary, Compare, Convert, Expr, Float, Type};

/// A step function for one of the scalar formulas that hot loops have, which [`scalar`] would have to decode each time.
pub fn scalar_step_fn(formula: Formula) -> Option<StepFn> {
    macro_rules! fixed {
        ($expr:expr, $operand:expr, $result:expr) => {
            |r: &mut Registers, step: &Step| {
                let operands = [r.scalar(step.operand(0)), r.scalar(step.operand(1)), 0];
                r.scalars[step.out().index()] =
                    Formula { expr: $expr, operands: [$operand; 3], result: $result }.evaluate(operands) as u64;
            }
        };
    }
    match (formula.expr, formula.operands[0], formula.result) {
        (Expr::Compare(op, ..), Type::I64, _) => {
            step_fn_for!(op, OP: Compare [Eq Ne LtS LeS LtU LeU] => fixed!(Expr::Compare(OP, A, B), Type::I64, Type::BOOL))
        }
        (Expr::Compare(op, ..), Type::I32, _) => {
            step_fn_for!(op, OP: Compare [Eq Ne LtS LeS LtU LeU] => fixed!(Expr::Compare(OP, A, B), Type::I32, Type::BOOL))
        }
        (Expr::Binary(op, ..), Type::BOOL, _) => {
            step_fn_for!(op, OP: Binary [And Or Xor] => fixed!(Expr::Binary(OP, A, B), Type::BOOL, Type::BOOL))
        }
        (Expr::Binary(op, ..), Type::I32, _) => {
            step_fn_for!(op, OP: Binary [Mul And Or Xor Shl ShrS ShrU MinS MaxS] => fixed!(Expr::Binary(OP, A, B), Type::I32, Type::I32))
        }
        (Expr::Binary(op, ..), Type::I64, _) => {
            step_fn_for!(op, OP: Binary [Mul And MinS MaxS] => fixed!(Expr::Binary(OP, A, B), Type::I64, Type::I64))
        }
        (Expr::Binary(op, ..), Type::F32, _) => {
            step_fn_for!(op, OP: Binary [FAdd FSub FMul] => fixed!(Expr::Binary(OP, A, B), Type::F32, Type::F32))
        }
        (Expr::Bits(_, 0), Type::I32, Type::I64) => Some(fixed!(Expr::Bits(A, 0), Type::I32, Type::I64)),
        (Expr::Convert(Convert::SignExtend, _), Type::I32, Type::I64) => {
            Some(fixed!(Expr::Convert(Convert::SignExtend, A), Type::I32, Type::I64))
        }
        (Expr::Bits(_, 16), Type::I32, result) if result.bits() == 16 => {
            Some(fixed!(Expr::Bits(A, 16), Type::I32, Type::I16))
        }
        (Expr::Convert(Convert::FloatToFloat, _), Type::Float(from), Type::F32) => {
            step_fn_for!(from, FROM: Float [F16 BF16 F8E4M3FN F8E4M3FNUZ] => fixed!(Expr::Convert(Convert::FloatToFloat, A), Type::Float(FROM), Type::F32))
        }
        _ => None,
    }
}

#[inline(never)]
pub fn scalar(r: &mut Registers, step: &Step, formula: &Formula) {
    let operands = [r.scalar(step.operand(0)), r.scalar(step.operand(1)), r.scalar(step.operand(2))];
    r.scalars[step.out().index()] = formula.evaluate(operands) as u64;
}

#[inline(never)]
pub fn lane_by_lane(r: &mut Registers, step: &Step, formula: &Formula) {
    let active = r.active;
    for lane in active.lanes() {
        let operands = [r.wide(&step.ins[0..], lane), r.wide(&step.ins[2..], lane), r.wide(&step.ins[4..], lane)];
        r.set_wide(&step.outs, lane, formula.evaluate(operands) as u64 & formula.result.mask());
    }
}
