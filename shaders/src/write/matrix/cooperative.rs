//! A matrix instruction as products of the adapter's square cooperative matrices.

use super::{InputMatrices, Product};
use crate::allocator::Place;
use crate::formula::lookup;
use crate::matrix::accumulators::AccumulatorLayout;
use crate::matrix::fragment::{Fragment, InputPosition};
use crate::matrix::method::Method;
use crate::matrix::split::Split;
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
        let layout = AccumulatorLayout::of(self.facts, op, self.plan.matrices.methods.side);
        let mut sums = self.accumulator_matrices(&layout, &op.c);
        for (i, sum) in sums.iter_mut().enumerate() {
            let row = &a[i / b.len()];
            let column = &b[i % b.len()];
            *sum = self.add_products(sum, row, column);
        }
        self.define_accumulator(results[0], &sums);
    }

    /// The cooperative matrix `sum` plus the products of a `row` of matrices with a `column`.
    fn add_products(&mut self, sum: &str, row: &[String], column: &[String]) -> String {
        let mut total = sum.to_owned();
        for (left, right) in row.iter().zip(column) {
            total = format!("coopMultiplyAdd({left}, {right}, {total})");
        }
        if !self.facts.adapter.expands_matrices {
            return total;
        }
        // LLVM sinks the expanded products into one basic block, and takes time quadratic in its size. An opaque
        // branch keeps each in a block of its own.
        let variable = self.code.variable("sum", "MatrixC()");
        self.code.line_if(Some("zero == 0u"), &format!("{variable} = {total};"));
        variable
    }

    fn input_matrices(&mut self, input: &Fragment) -> InputMatrices {
        if self.plan.matrices.tiles.contains(input) {
            return self.matrices.loaded_tiles[input].clone();
        }
        let place = &self.plan.matrices.staging_buffer(Method::Cooperative).place;
        let StagedLayout { pitch, subgroup_bytes, .. } = StagedLayout::of(self.facts, input, Method::Cooperative);
        let start = self.matrices.staged[Method::Cooperative as usize][input];
        let memory = InputMemory { place, k_is_contiguous: true, pitch: pitch / 2 };
        self.load_input(input, &memory, |subgroup, InputPosition { outer, k }| {
            (start + subgroup * subgroup_bytes + outer * pitch) / 2 + k
        })
    }

    /// Loads this thread's share of `input` into cooperative matrices. For an element of one of the kernel's subgroups,
    /// `index_of` gives its index among the `f16`s of `memory`.
    pub(super) fn load_input(
        &mut self,
        input: &Fragment,
        memory: &InputMemory,
        index_of: impl Fn(u32, InputPosition) -> u32,
    ) -> InputMatrices {
        let side = self.plan.matrices.methods.side;
        let split = Split::of(self.facts, &input.shape, side);
        let shares = split.shares(self.facts, &input.shape);
        let is_a = input.operand == Operand::A;
        let outer_size = input.outer_size() / if is_a { split.rows } else { split.columns };
        let per_cell = memory.place.cell.bytes() / 2;
        let is_row_major = memory.k_is_contiguous == is_a;
        let load = format!("{}<Matrix{:?}>", if is_row_major { "coopLoadT" } else { "coopLoad" }, input.operand);

        let mut matrices = Vec::new();
        for outer in (0..outer_size).step_by(side as usize) {
            let mut along_k = Vec::new();
            for k in (0..input.shape.k() / split.depth).step_by(side as usize) {
                let mut cells = Vec::new();
                for share in &shares {
                    let first_outer = if is_a { share.row } else { share.column };
                    let corner = InputPosition { outer: first_outer + outer, k: share.k + k };
                    cells.push(index_of(share.subgroup, corner) / per_cell);
                }
                let cell = memory.place.cell_at(&lookup(&cells, "thread", self.facts.native_lanes));
                along_k.push(self.code.temporary("square", &format!("{load}(&{cell}, {}u)", memory.pitch / per_cell)));
            }
            matrices.push(along_k);
        }
        matrices
    }
}
