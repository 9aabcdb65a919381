//! A matrix instruction as products of the adapter's square cooperative matrices.
//!
//! Where one of the kernel's subgroups is several of the adapter's, each of those does the whole product.

use super::{InputMatrices, Product};
use crate::allocator::Place;
use crate::code::plus;
use crate::matrix::fragment::{Fragment, InputPosition};
use crate::matrix::method::Method;
use crate::matrix::staging::StagedLayout;
use crate::write::Writer;
use warpcheck_ir::matrix::Operand;

/// An array of `f16` that holds an input as lines.
pub(super) struct InputMemory<'a> {
    pub place: &'a Place,
    pub k_is_contiguous: bool,
    /// The elements from one line to the next.
    pub pitch: u32,
}

impl Writer<'_> {
    pub(in crate::write) fn declare_matrix_types(&mut self) {
        let side = self.plan.matrices.methods.side;
        self.library.add(format!("alias MatrixA = coop_mat{side}x{side}<f16, A>;"));
        self.library.add(format!("alias MatrixB = coop_mat{side}x{side}<f16, B>;"));
        self.library.add(format!("alias MatrixC = coop_mat{side}x{side}<f32, C>;"));
    }

    pub(super) fn multiply_cooperatively(&mut self, Product { op, results }: Product) {
        let [a, b] = Fragment::inputs(op).map(|input| self.input_matrices(&input));
        let mut sums = self.accumulator_matrices(&op.instruction, &op.c);
        for (i, sum) in sums.iter_mut().enumerate() {
            let row = &a[i / b.len()];
            let column = &b[i % b.len()];
            for (left, right) in row.iter().zip(column) {
                *sum = format!("coopMultiplyAdd({left}, {right}, {sum})");
            }
        }
        self.define_accumulator(results[0], &sums);
    }

    fn input_matrices(&mut self, input: &Fragment) -> InputMatrices {
        if self.plan.matrices.tiles.contains(input) {
            return self.matrices.loaded_tiles[input].clone();
        }
        let place = &self.plan.matrices.staging_buffer(Method::Cooperative).place;
        let pitch = StagedLayout::of(self.facts, input, Method::Cooperative).pitch / 2;
        let start = self.code.temporary("at", &format!("{} / 2u", self.staged_at(input, Method::Cooperative)));
        let memory = InputMemory { place, k_is_contiguous: true, pitch };
        self.load_input(input, &memory, |InputPosition { outer, k }| plus(&start, outer * pitch + k))
    }

    /// Loads `input` into cooperative matrices. `index_of` gives the index of an element among the `f16`s of `memory`.
    pub(super) fn load_input(
        &mut self,
        input: &Fragment,
        memory: &InputMemory,
        index_of: impl Fn(InputPosition) -> String,
    ) -> InputMatrices {
        let side = self.plan.matrices.methods.side as usize;
        let per_cell = memory.place.cell.bytes() / 2;
        let is_row_major = memory.k_is_contiguous == (input.operand == Operand::A);
        let load = format!("{}<Matrix{:?}>", if is_row_major { "coopLoadT" } else { "coopLoad" }, input.operand);
        let mut matrices = Vec::new();
        for outer in (0..input.outer_size()).step_by(side) {
            let mut along_k = Vec::new();
            for k in (0..input.instruction.k).step_by(side) {
                let cell = memory.place.cell_at(&format!("{} / {per_cell}u", index_of(InputPosition { outer, k })));
                along_k.push(self.code.temporary("square", &format!("{load}(&{cell}, {}u)", memory.pitch / per_cell)));
            }
            matrices.push(along_k);
        }
        matrices
    }
}
