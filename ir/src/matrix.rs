//! Matrix instructions: which lane holds which element.

/// A group of instructions that lay their operands out by one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// AMD's CDNA chips.
    Mfma,
    /// AMD's RDNA3. Every 16 lanes hold the whole of A and of B.
    WmmaRdna3,
    WmmaRdna4,
    /// NVIDIA's `mma.sync`.
    MmaSync,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// M rows and K columns.
    A,
    /// K rows and N columns.
    B,
    /// M rows and N columns. The result lies the same way.
    C,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// Sums in `f32` or wider, in any order, and rounds once to the result's type.
    Ieee,
    /// As the tensor cores of `sm_90` do: terms are aligned to the largest and truncated, and so is an `f32` result.
    Hopper,
}

/// `blocks` independent products of an M×K and a K×N matrix, spread over a subgroup of `lanes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub family: Family,
    pub m: u32,
    pub n: u32,
    pub k: u32,
    pub blocks: u32,
    pub lanes: u32,
    /// The width of an element of A or B in the chip's registers.
    pub input_bits: u32,
    pub rounding: Rounding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub block: u32,
    pub row: u32,
    pub column: u32,
}

impl Instruction {
    /// The rows and columns of one block of `operand`.
    pub fn shape(&self, operand: Operand) -> (u32, u32) {
        match operand {
            Operand::A => (self.m, self.k),
            Operand::B => (self.k, self.n),
            Operand::C => (self.m, self.n),
        }
    }

    /// How many elements of `operand` each lane holds.
    pub fn elements(&self, operand: Operand) -> u32 {
        let (rows, columns) = self.shape(operand);
        let repeated = self.family == Family::WmmaRdna3 && operand != Operand::C;
        rows * columns * self.blocks / if repeated { 16 } else { self.lanes }
    }

    /// Where element number `e` of `lane` lies in `operand`.
    pub fn position(&self, operand: Operand, lane: u32, e: u32) -> Position {
        if operand == Operand::C {
            return self.accumulator_position(lane, e);
        }
        let held = self.elements(operand);
        // `outer` is the row of A or the column of B.
        let (block, outer, k) = match self.family {
            Family::Mfma => (lane / self.m % self.blocks, lane % self.m, lane / (self.m * self.blocks) * held + e),
            Family::WmmaRdna3 => (0, lane % 16, e),
            Family::WmmaRdna4 if self.input_bits == 16 => (0, lane % 16, e / 4 * 8 + lane / 16 * 4 + e % 4),
            Family::WmmaRdna4 => (0, lane % 16, lane / 16 * held + e),
            Family::MmaSync => {
                let per_register = (32 / self.input_bits).max(1);
                let row_halves = if operand == Operand::A { self.m / 8 } else { 1 };
                let register = e / per_register;
                let k = (register / row_halves * 4 + lane % 4) * per_register + e % per_register;
                (0, lane / 4 + register % row_halves * 8, k)
            }
        };
        let (row, column) = if operand == Operand::A { (outer, k) } else { (k, outer) };
        Position { block, row, column }
    }

    fn accumulator_position(&self, lane: u32, e: u32) -> Position {
        let (block, row, column) = match self.family {
            Family::Mfma => {
                let run = if self.input_bits == 64 { 1 } else { 4 };
                let side_by_side = (self.lanes * run / (self.m * self.m)).max(1);
                let row_groups = self.lanes / (self.m * side_by_side);
                let per_block = self.m / row_groups;
                let row = (e % per_block / run * row_groups + lane / (self.m * side_by_side)) * run + e % run;
                (e / per_block * side_by_side + lane / self.m % side_by_side, row, lane % self.m)
            }
            Family::WmmaRdna3 => (0, e * (self.lanes / 16) + lane / 16, lane % 16),
            Family::WmmaRdna4 => (0, lane / 16 * self.elements(Operand::C) + e, lane % 16),
            Family::MmaSync => (0, lane / 4 + e / 2 * 8, lane % 4 * 2 + e % 2),
        };
        Position { block, row, column }
    }

    /// For each element of `operand`, by block, row and column, the first lane that holds it and its number there.
    pub fn holders(&self, operand: Operand) -> Vec<(u32, u32)> {
        let (rows, columns) = self.shape(operand);
        let mut holders = vec![(0, 0); (self.blocks * rows * columns) as usize];
        for lane in (0..self.lanes).rev() {
            for e in 0..self.elements(operand) {
                let Position { block, row, column } = self.position(operand, lane, e);
                holders[((block * rows + row) * columns + column) as usize] = (lane, e);
            }
        }
        holders
    }
}
