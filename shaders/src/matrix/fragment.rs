//! The inputs of a matrix instruction, as its lanes hold them.

use super::shape::Shape;
use warpcheck_ir::matrix::{Operand, Position};
use warpcheck_ir::{Matrix, Value};

/// A or B of an instruction. Its outer dimension is M for A, and N for B.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fragment {
    pub shape: Shape,
    pub operand: Operand,
    /// A lane's elements, in register order.
    pub values: Vec<Value>,
}

/// Where an element lies in a [`Fragment`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct InputPosition {
    /// Counts through all blocks of the instruction.
    pub outer: u32,
    pub k: u32,
}

impl Fragment {
    pub fn inputs(op: &Matrix) -> [Fragment; 2] {
        let shape = Shape::of(op);
        [
            Fragment { shape, operand: Operand::A, values: op.a.clone() },
            Fragment { shape, operand: Operand::B, values: op.b.clone() },
        ]
    }

    pub fn outer_size(&self) -> u32 {
        if self.operand == Operand::A { self.shape.m() } else { self.shape.n() }
    }

    /// Where element number `e` of `lane` lies.
    pub fn position(&self, lane: u32, e: u32) -> InputPosition {
        let position = self.shape.position(self.operand, lane, e);
        let k = if self.operand == Operand::A { position.column } else { position.row };
        InputPosition { outer: self.outer_index(position), k }
    }

    /// The row of A or the column of B that `position` is in. It may also be a position of the result.
    pub fn outer_index(&self, position: Position) -> u32 {
        let in_block = if self.operand == Operand::A { position.row } else { position.column };
        position.block * self.outer_size() + in_block
    }

    /// How many of a lane's elements, from its first on, are consecutive along K.
    pub fn run_length(&self) -> u32 {
        let is_in_run = |&e: &u32| self.position(0, e) == InputPosition { outer: 0, k: e };
        (0..self.values.len() as u32).take_while(is_in_run).count() as u32
    }
}
