//! Chooses which matrix instructions the adapter's cooperative matrices do.

use super::shape::Shape;
use crate::facts::Facts;
use rustc_hash::FxHashSet;
use warpcheck_ir::matrix::{Instruction, Rounding};
use warpcheck_ir::{Block, Float, Matrix, Op, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Emulated,
    Cooperative,
}

/// The method of each matrix instruction of a kernel.
#[derive(Default)]
pub struct Methods {
    /// The side length of a cooperative matrix.
    pub side: u32,
    /// The first result of each instruction that cooperative matrices do.
    cooperative: FxHashSet<Value>,
}

impl Methods {
    pub fn choose(facts: &Facts, side: u32) -> Methods {
        let mut methods = Methods { side, cooperative: FxHashSet::default() };
        methods.choose_in(facts, &facts.function.body);
        methods
    }

    /// The method of the instruction that has these results.
    pub fn of(&self, results: &[Value]) -> Method {
        if self.cooperative.contains(&results[0]) { Method::Cooperative } else { Method::Emulated }
    }

    pub fn any_cooperative(&self) -> bool {
        !self.cooperative.is_empty()
    }

    /// Cooperative matrices need uniform control flow, so divergent branches and loops are passed over.
    fn choose_in(&mut self, facts: &Facts, block: &Block) {
        for inst in block.insts.iter().filter(|inst| !facts.diverges(inst)) {
            if let Op::Matrix(op) = &inst.op
                && facts.type_of(op.c[0]) == Type::F32
                && suits_cooperative(facts, op)
                && is_whole_squares(&Shape::of(op), self.side)
            {
                self.cooperative.insert(inst.results[0]);
            }
            for inner in inst.op.blocks() {
                self.choose_in(facts, inner);
            }
        }
    }
}

/// Whether cooperative matrices can do `op`, apart from its shape and the type of its sums.
pub fn suits_cooperative(facts: &Facts, op: &Matrix) -> bool {
    let Instruction { blocks, lanes, rounding, input_bits, .. } = op.instruction;
    let is_exact_in_f16 = |ty| match ty {
        Type::Float(format) => format.bits() <= 16 && !matches!(format, Float::BF16 | Float::F8E8M0FNU),
        _ => input_bits <= 8,
    };
    let has_suitable_inputs = match facts.operand_types(op) {
        [Type::BF16, Type::BF16, _] => facts.may_speculate,
        [a, b, _] => is_exact_in_f16(a) && is_exact_in_f16(b),
    };
    blocks == 1
        && rounding == Rounding::Ieee
        && has_suitable_inputs
        && facts.native_lanes > 1
        && lanes.is_multiple_of(facts.native_lanes)
        && facts.threads().is_multiple_of(lanes)
}

pub fn is_whole_squares(shape: &Shape, side: u32) -> bool {
    [shape.m(), shape.n(), shape.k()].iter().all(|size| size.is_multiple_of(side))
}
