//! Moves accumulators between lanes and cooperative matrices, through the transfer buffer.
//!
//! Each of the kernel's subgroups has there one row-major matrix for each partial sum.

use super::by_lane;
use crate::formula::{lookup, plus};
use crate::matrix::accumulators::AccumulatorLayout;
use crate::write::Writer;
use warpcheck_ir::Value;
use warpcheck_ir::matrix::Operand;

/// The parts of the transfer buffer that a thread uses.
struct TransferCells {
    /// For each of this lane's elements, the `f32` of each partial sum.
    elements: Vec<Vec<String>>,
    /// A pointer to each of this thread's cooperative matrices, and its stride.
    squares: Vec<String>,
}

impl Writer<'_> {
    /// Gives the cooperative matrices that the lanes' `values` make.
    pub(super) fn lanes_to_matrices(&mut self, layout: &AccumulatorLayout, values: &[Value]) -> Vec<String> {
        let cells = self.transfer_cells(layout);
        self.transfer_barrier();
        for (partial_sums, &value) in cells.elements.iter().zip(values) {
            let sum = self.value(value);
            let sum = if layout.is_scaled { format!("scale_sum({sum})") } else { sum };
            self.code.line(format!("{} = {sum};", partial_sums[0]));
            for other in &partial_sums[1..] {
                self.code.line(format!("{other} = negative_zero();"));
            }
        }
        self.transfer_barrier();
        let load = |square| self.code.temporary("square", &format!("coopLoadT<MatrixC>({square})"));
        cells.squares.iter().map(load).collect()
    }

    /// Defines the lanes' `values` from these cooperative `matrices`.
    pub(super) fn matrices_to_lanes(&mut self, layout: &AccumulatorLayout, matrices: &[String], values: &[Value]) {
        let cells = self.transfer_cells(layout);
        self.transfer_barrier();
        for (matrix, square) in matrices.iter().zip(&cells.squares) {
            self.code.line(format!("coopStoreT({matrix}, {square});"));
        }
        self.transfer_barrier();
        for (value, partial_sums) in values.iter().zip(&cells.elements) {
            let sum = partial_sums.join(" + ");
            let sum = if layout.is_scaled { format!("unscale_sum({sum})") } else { sum };
            self.code.define(value, &sum);
        }
    }

    fn transfer_barrier(&mut self) {
        self.barrier_for(self.plan.matrices.transfer_buffer());
    }

    fn transfer_cells(&mut self, layout: &AccumulatorLayout) -> TransferCells {
        let place = self.plan.matrices.transfer_buffer();
        let AccumulatorLayout { shape, split, .. } = layout;
        let columns = shape.n();
        let sums = shape.m() * columns;
        let index = |lane, e| {
            let position = shape.position(Operand::C, lane, e);
            position.row * columns + position.column
        };

        let subgroup_start = format!("thread / {}u * {}u", shape.lanes(), split.depth * sums);
        let lane_offset = by_lane(shape, |lane| index(lane, 0));
        let lane_start = self.code.temporary("at", &format!("{subgroup_start} + {lane_offset}"));
        let partial_sums =
            |e| (0..split.depth).map(|part| place.cell_at(&plus(&lane_start, part * sums + index(0, e)))).collect();
        let elements = (0..shape.sums_per_lane()).map(partial_sums).collect();

        let mut share_starts = Vec::new();
        for share in split.shares(self.facts, shape) {
            let matrix = share.subgroup * split.depth + share.partial_sum;
            share_starts.push(matrix * sums + share.row * columns + share.column);
        }
        let share_start = self.code.temporary("at", &lookup(&share_starts, "thread", self.facts.native_lanes));
        let side = self.plan.matrices.methods.side as usize;
        let mut squares = Vec::new();
        for row in (0..shape.m() / split.rows).step_by(side) {
            for column in (0..columns / split.columns).step_by(side) {
                let corner = place.cell_at(&plus(&share_start, row * columns + column));
                squares.push(format!("&{corner}, {columns}u"));
            }
        }
        TransferCells { elements, squares }
    }
}
