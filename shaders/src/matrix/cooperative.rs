//! A matrix instruction as products of the adapter's square cooperative matrices.
//!
//! Where one of the kernel's subgroups is several of the adapter's, each of those does the whole product.

use super::Fragment;
use crate::code::plus;
use crate::layout::Place;
use crate::write::Writer;
use warpcheck_ir::matrix::{Instruction, Operand, Rounding};
use warpcheck_ir::{Block, Float, Matrix, Op, Type, Value};

impl Writer<'_> {
    pub(super) fn choose_cooperative(&mut self) {
        let Some(side) = self.adapter.matrix_size.filter(|_| self.native_lanes > 1) else { return };
        self.matrices.side = side;
        for (role, element) in [("A", "f16"), ("B", "f16"), ("C", "f32")] {
            self.library.add(format!("alias Matrix{role} = coop_mat{side}x{side}<{element}, {role}>;"));
        }
        self.choose_in(&self.function.body);
    }

    /// Only code that the whole workgroup runs together is looked at.
    fn choose_in(&mut self, block: &Block) {
        for inst in &block.insts {
            match &inst.op {
                Op::Matrix(op) if self.fits_cooperative(op) => _ = self.matrices.cooperative.insert(inst.results[0]),
                op if !self.diverges(inst) => op.blocks().for_each(|inner| self.choose_in(inner)),
                _ => {}
            }
        }
    }

    fn fits_cooperative(&self, op: &Matrix) -> bool {
        let Instruction { m, n, k, blocks, lanes, rounding, .. } = op.instruction;
        let fits_half = |value| match self.type_of(value) {
            Type::Float(format) => format.bits() <= 16 && !matches!(format, Float::BF16 | Float::F8E8M0FNU),
            _ => false,
        };
        (blocks, rounding, self.type_of(op.c[0])) == (1, Rounding::Ieee, Type::F32)
            && fits_half(op.a[0])
            && fits_half(op.b[0])
            && [m, n, k].iter().all(|size| size.is_multiple_of(self.matrices.side))
            && lanes.is_multiple_of(self.native_lanes)
            && self.kernel.geometry.threads().is_multiple_of(lanes)
    }

    pub(super) fn multiply_cooperatively(&mut self, op: &Matrix, results: &[Value]) {
        let [a, b] = Fragment::inputs(op).map(|input| self.input_squares(&input));
        let c = self.sum_squares(&op.instruction, &op.c);
        let pairs = a.iter().flat_map(|row| b.iter().map(move |column| (row, column)));
        let sums = pairs.zip(c).map(|((row, column), c)| {
            row.iter().zip(column).fold(c, |sum, (a, b)| format!("coopMultiplyAdd({a}, {b}, {sum})"))
        });
        self.define_sums(results[0], sums.collect());
    }

    /// The squares of A or B, along M or N and then along K.
    fn input_squares(&mut self, input: &Fragment) -> Vec<Vec<String>> {
        if let Some(squares) = self.matrices.tiles.squares_of(input) {
            return squares;
        }
        let (place, staging) = (self.stage(true), self.staging(input, true));
        let start = self.code.temporary("at", &format!("{} / 2u", self.staged_at(input, true)));
        let pitch = staging.pitch / 2;
        self.load_squares(input, &place, (true, pitch), |outer, k| plus(&start, outer * pitch + k))
    }

    /// Loads an input whose lines are `pitch` elements apart. `element_at` gives the index of a square's first element.
    pub(super) fn load_squares(
        &mut self,
        input: &Fragment,
        place: &Place,
        (k_is_contiguous, pitch): (bool, u32),
        element_at: impl Fn(u32, u32) -> String,
    ) -> Vec<Vec<String>> {
        let (side, per_cell) = (self.matrices.side as usize, place.cell.bytes() / 2);
        let load = if k_is_contiguous == (input.role == Operand::A) { "coopLoadT" } else { "coopLoad" };
        let mut square = |outer, k| {
            let cell = place.cell_at(&format!("{} / {per_cell}u", element_at(outer, k)));
            self.code.temporary("square", &format!("{load}<Matrix{:?}>(&{cell}, {}u)", input.role, pitch / per_cell))
        };
        let along_k = |outer| (0..input.instruction.k).step_by(side).map(|k| square(outer, k)).collect();
        (0..input.outer_size()).step_by(side).map(along_k).collect()
    }
}
