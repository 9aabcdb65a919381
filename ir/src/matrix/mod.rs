//! Matrix instructions: which lane holds which element.

mod table;

pub use table::{Input, Signature};

/// A group of instructions that lay their operands out by one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// AMD's CDNA chips.
    Mfma,
    /// AMD's RDNA3. Every 16 lanes hold the whole of A and of B.
    WmmaRdna3,
    /// AMD's RDNA4 and gfx1250.
    WmmaRdna4,
    /// NVIDIA's `mma.sync`.
    MmaSync,
    /// One warp's share of 32 columns of NVIDIA's `wgmma`. A and C are laid out as for `mma.sync`. The chip reads B
    /// from memory, so each lane holds 32 bytes as they lie there: a column, or with `n_major`, half of a row.
    Wgmma { n_major: bool },
    /// No chip's. It suits the simulator: each 16 lanes have a block, and each of them a row of A and a column of B and
    /// C.
    Columns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// M rows and K columns.
    A,
    /// K rows and N columns.
    B,
    /// M rows and N columns. The result has the same layout.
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
        let spread = rows * columns * self.blocks / self.lanes;
        match (self.family, operand) {
            (Family::WmmaRdna3 | Family::Columns, Operand::A | Operand::B) => self.k,
            // An input fills at least one register, so half of 64 lanes may hold all of it.
            (Family::WmmaRdna4, Operand::A | Operand::B) => spread.max(32 / self.input_bits),
            _ => spread,
        }
    }

    /// Where element number `e` of `lane` lies in `operand`.
    pub fn position(&self, operand: Operand, lane: u32, e: u32) -> Position {
        if operand == Operand::C {
            return self.accumulator_position(lane, e);
        }
        let block = match self.family {
            Family::Mfma => lane / self.m % self.blocks,
            Family::Columns => lane / 16,
            _ => 0,
        };
        let outer = self.outer_index(operand, lane, e);
        let k = self.k_index(operand, lane, e);
        match operand {
            Operand::A => Position { block, row: outer, column: k },
            _ => Position { block, row: k, column: outer },
        }
    }

    /// The row of A or the column of B in which element `e` of `lane` lies.
    fn outer_index(&self, operand: Operand, lane: u32, e: u32) -> u32 {
        let per_lane = self.elements(operand);
        match self.family {
            Family::Mfma => lane % self.m,
            Family::WmmaRdna3 | Family::WmmaRdna4 => lane % 16,
            Family::Columns => lane % 16 % if operand == Operand::A { self.m } else { self.n },
            Family::Wgmma { n_major: false } if operand == Operand::B => lane,
            Family::Wgmma { n_major: true } if operand == Operand::B => lane / self.k * per_lane + e,
            Family::MmaSync | Family::Wgmma { .. } => {
                let register = e / self.elements_per_register();
                lane / 4 + register % self.groups_of_eight(operand) * 8
            }
        }
    }

    /// Where element `e` of `lane` lies along K, in A or B.
    fn k_index(&self, operand: Operand, lane: u32, e: u32) -> u32 {
        let per_lane = self.elements(operand);
        match self.family {
            Family::Mfma => lane / (self.m * self.blocks) * per_lane + e,
            Family::WmmaRdna3 | Family::Columns => e,
            Family::WmmaRdna4 if self.input_bits == 16 && self.k == 16 => e / 4 * 8 + lane / 16 * 4 + e % 4,
            Family::WmmaRdna4 => rdna4_index(lane, e, per_lane, self.k),
            Family::Wgmma { n_major } if operand == Operand::B => {
                if n_major {
                    lane % self.k
                } else {
                    e
                }
            }
            Family::MmaSync | Family::Wgmma { .. } => {
                let per_register = self.elements_per_register();
                let register = e / per_register;
                (register / self.groups_of_eight(operand) * 4 + lane % 4) * per_register + e % per_register
            }
        }
    }

    fn elements_per_register(&self) -> u32 {
        (32 / self.input_bits).max(1)
    }

    /// A register of `mma.sync` covers 8 rows of A or 8 columns of B. This is how many such groups `operand` has.
    fn groups_of_eight(&self, operand: Operand) -> u32 {
        if operand == Operand::A { self.m / 8 } else { 1 }
    }

    fn accumulator_position(&self, lane: u32, e: u32) -> Position {
        match self.family {
            Family::Mfma => {
                // A lane holds runs of consecutive rows of one column. Small blocks lie side by side across the lanes.
                let run = if self.input_bits == 64 { 1 } else { 4 };
                let side_by_side = (self.lanes * run / (self.m * self.m)).max(1);
                let row_groups = self.lanes / (self.m * side_by_side);
                let per_block = self.m / row_groups;
                Position {
                    block: e / per_block * side_by_side + lane / self.m % side_by_side,
                    row: (e % per_block / run * row_groups + lane / (self.m * side_by_side)) * run + e % run,
                    column: lane % self.m,
                }
            }
            Family::WmmaRdna3 => Position { block: 0, row: e * (self.lanes / 16) + lane / 16, column: lane % 16 },
            Family::WmmaRdna4 => {
                Position { block: 0, row: rdna4_index(lane, e, self.elements(Operand::C), self.m), column: lane % 16 }
            }
            Family::MmaSync | Family::Wgmma { .. } => {
                Position { block: 0, row: lane / 4 + e / 2 % 2 * 8, column: e / 4 * 8 + lane % 4 * 2 + e % 2 }
            }
            Family::Columns => Position { block: lane / 16, row: e, column: lane % 16 },
        }
    }

    /// The inverse of [`Instruction::position`]: `(lane, e)` for each element of `operand`, in order of block, row and
    /// column. Of several lanes that hold one element, it gives the lowest.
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

/// Where element `e` of a lane lies along a dimension of `size`. Lanes 16 to 31 start at its middle, and lanes from 32
/// up go on where the lane 32 below them ends.
fn rdna4_index(lane: u32, e: u32, per_lane: u32, size: u32) -> u32 {
    lane / 16 % 2 * (size / 2) + lane / 32 * per_lane % (size / 2) + e
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Type;

    fn instruction(family: Family, shape: [u32; 3], input: Input, output: Type, lanes: u32) -> Instruction {
        let signature = Signature { family, shape, blocks: 1, input, output, sparse: false };
        assert!(signature.chips().is_some());
        signature.instruction(lanes, None)
    }

    #[test]
    fn the_lanes_hold_every_element_of_every_instruction() {
        for (signature, chips) in Signature::all() {
            for &lanes in chips.targets().flat_map(|target| target.subgroup_sizes) {
                let instruction = signature.instruction(lanes, None);
                for operand in [Operand::A, Operand::B, Operand::C] {
                    let (rows, columns) = instruction.shape(operand);
                    for (at, (lane, e)) in (0..).zip(instruction.holders(operand)) {
                        let Position { block, row, column } = instruction.position(operand, lane, e);
                        assert_eq!((block * rows + row) * columns + column, at, "{instruction:?} {operand:?}");
                    }
                }
            }
        }
    }

    /// The expected places are those that AMD's matrix instruction calculator prints.
    #[test]
    fn elements_lie_where_amd_puts_them() {
        let mfma = instruction(Family::Mfma, [32, 32, 8], Input::F16, Type::F32, 64);
        assert_eq!(mfma.position(Operand::C, 37, 5), Position { block: 0, row: 13, column: 5 });

        let first_of_each_row =
            |instruction: Instruction, operand| [1, 17, 33, 49].map(|lane| instruction.position(operand, lane, 0).row);
        let wave64 = |family, k, input, output| instruction(family, [16, 16, k], input, output, 64);
        assert_eq!(first_of_each_row(wave64(Family::WmmaRdna3, 16, Input::F16, Type::F32), Operand::C), [0, 1, 2, 3]);
        let halves = wave64(Family::WmmaRdna4, 16, Input::F16, Type::F32);
        assert_eq!(first_of_each_row(halves, Operand::B), [0, 4, 8, 12]);
        assert_eq!(first_of_each_row(halves, Operand::C), [0, 8, 4, 12]);
        assert_eq!(first_of_each_row(wave64(Family::WmmaRdna4, 16, Input::I8, Type::I32), Operand::B), [0, 8, 4, 12]);
        assert_eq!(first_of_each_row(wave64(Family::WmmaRdna4, 32, Input::I4, Type::I32), Operand::B), [0, 16, 8, 24]);
    }
}
