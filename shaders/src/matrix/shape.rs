//! The shape of a matrix op, which may stand for several of the chip's instructions.

use warpcheck_ir::Matrix;
use warpcheck_ir::matrix::{Instruction, Operand, Position};

/// A grid of `along_k` by `along_n` instructions. Each operand lists their elements in turn, with K fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub instruction: Instruction,
    pub along_k: u32,
    pub along_n: u32,
}

impl Shape {
    /// An op that [`super::fusion`] made has a multiple of its instruction's elements.
    pub fn of(op: &Matrix) -> Shape {
        let instruction = op.instruction;
        Shape {
            instruction,
            along_k: op.a.len() as u32 / instruction.elements(Operand::A),
            along_n: op.c.len() as u32 / instruction.elements(Operand::C),
        }
    }

    pub fn m(&self) -> u32 {
        self.instruction.m
    }

    pub fn n(&self) -> u32 {
        self.instruction.n * self.along_n
    }

    pub fn k(&self) -> u32 {
        self.instruction.k * self.along_k
    }

    pub fn lanes(&self) -> u32 {
        self.instruction.lanes
    }

    /// How many elements of the result each lane holds.
    pub fn sums_per_lane(&self) -> u32 {
        self.instruction.elements(Operand::C) * self.along_n
    }

    /// Where element number `e` of `lane` lies in `operand`.
    pub fn position(&self, operand: Operand, lane: u32, e: u32) -> Position {
        let Instruction { n, k, .. } = self.instruction;
        let per_instruction = self.instruction.elements(operand);
        let number = e / per_instruction;
        let mut position = self.instruction.position(operand, lane, e % per_instruction);
        match operand {
            Operand::A => position.column += number * k,
            Operand::B => {
                position.row += number % self.along_k * k;
                position.column += number / self.along_k * n;
            }
            Operand::C => position.column += number * n,
        }
        position
    }
}
