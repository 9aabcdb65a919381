//! Moves accumulators between lanes and cooperative matrices, and carries the resident ones around loops.

use super::by_lane;
use crate::code::plus;
use crate::matrix::accumulators::{Carried, Resident};
use crate::write::Writer;
use warpcheck_ir::matrix::{Instruction, Operand};
use warpcheck_ir::{Loop, Value};

/// The cells of the transfer buffer that hold this subgroup's accumulator, in row-major order.
struct TransferCells {
    /// The cell of each of this lane's elements.
    elements: Vec<String>,
    /// The first cell of each cooperative matrix.
    corners: Vec<String>,
}

impl Writer<'_> {
    /// The names of the cooperative matrices, row by row, of the resident accumulator whose first value is `first`.
    fn matrix_names(&self, instruction: &Instruction, first: Value) -> Vec<String> {
        let count = instruction.m * instruction.n / self.plan.matrices.methods.side.pow(2);
        (0..count).map(|i| format!("{first}_square{i}")).collect()
    }

    /// The cooperative matrices, row by row, of the accumulator that `values` make.
    pub(super) fn accumulator_matrices(&mut self, instruction: &Instruction, values: &[Value]) -> Vec<String> {
        let names = self.matrix_names(instruction, values[0]);
        if self.plan.matrices.accumulators.is_resident(instruction, values) {
            return names;
        }
        if values.iter().all(|&value| self.facts.function.constant(value) == Some(0)) {
            return vec!["MatrixC()".to_owned(); names.len()];
        }
        let place = self.plan.matrices.transfer_buffer();
        let cells = self.transfer_cells(instruction);
        self.barrier_for(place);
        for (cell, &value) in cells.elements.iter().zip(values) {
            self.code.line(format!("{cell} = {};", self.value(value)));
        }
        self.barrier_for(place);
        let load = |cell| self.code.temporary("square", &format!("coopLoadT<MatrixC>(&{cell}, {}u)", instruction.n));
        cells.corners.iter().map(load).collect()
    }

    /// Defines the resident accumulator whose first value is `first` as these cooperative matrices.
    pub(super) fn define_accumulator(&mut self, first: Value, matrices: &[String]) {
        let resident = self.plan.matrices.accumulators.resident(first);
        for (name, matrix) in self.matrix_names(&resident.instruction, first).iter().zip(matrices) {
            self.code.define(name, matrix);
        }
        self.copy_to_lanes(resident);
    }

    /// Defines the values of a resident accumulator, if the lanes use any.
    fn copy_to_lanes(&mut self, resident: &Resident) {
        let Resident { instruction, values, is_used_by_lanes } = resident;
        if !is_used_by_lanes {
            return;
        }
        let place = self.plan.matrices.transfer_buffer();
        let cells = self.transfer_cells(instruction);
        self.barrier_for(place);
        for (name, cell) in self.matrix_names(instruction, values[0]).iter().zip(cells.corners) {
            self.code.line(format!("coopStoreT({name}, &{cell}, {}u);", instruction.n));
        }
        self.barrier_for(place);
        for (value, cell) in values.iter().zip(cells.elements) {
            self.code.define(value, &cell);
        }
    }

    fn transfer_cells(&mut self, instruction: &Instruction) -> TransferCells {
        let place = self.plan.matrices.transfer_buffer();
        let side = self.plan.matrices.methods.side as usize;
        let Instruction { m, n, lanes, .. } = *instruction;
        let index = |lane, e| {
            let position = instruction.position(Operand::C, lane, e);
            position.row * n + position.column
        };
        let subgroup_start = self.code.temporary("at", &format!("thread / {lanes}u * {}u", m * n));
        let lane_offset = by_lane(instruction, |lane| index(lane, 0));
        let lane_start = self.code.temporary("at", &format!("{subgroup_start} + {lane_offset}"));
        let element_offsets = (0..instruction.elements(Operand::C)).map(|e| index(0, e));
        let corner_offsets = (0..m).step_by(side).flat_map(|row| (0..n).step_by(side).map(move |at| row * n + at));
        TransferCells {
            elements: element_offsets.map(|offset| place.cell_at(&plus(&lane_start, offset))).collect(),
            corners: corner_offsets.map(|offset| place.cell_at(&plus(&subgroup_start, offset))).collect(),
        }
    }

    /// Before a loop: declares a variable for each cooperative matrix that it carries.
    pub(in crate::write) fn declare_carried_accumulators(&mut self, op: &Loop) {
        for Carried { instruction, initial, params, .. } in self.plan.matrices.accumulators.carried_by(op) {
            let matrices = self.accumulator_matrices(instruction, initial);
            for (name, matrix) in self.matrix_names(instruction, params[0]).iter().zip(matrices) {
                self.code.line(format!("var {name} = {matrix};"));
            }
        }
    }

    /// At the start of an iteration.
    pub(in crate::write) fn copy_carried_accumulators_to_lanes(&mut self, op: &Loop) {
        let accumulators = &self.plan.matrices.accumulators;
        for carried in accumulators.carried_by(op) {
            self.copy_to_lanes(accumulators.resident(carried.params[0]));
        }
    }

    /// At the end of an iteration.
    pub(in crate::write) fn update_carried_accumulators(&mut self, op: &Loop) {
        for Carried { instruction, params, next, .. } in self.plan.matrices.accumulators.carried_by(op) {
            let matrices = self.matrix_names(instruction, next[0]);
            for (name, matrix) in self.matrix_names(instruction, params[0]).iter().zip(matrices) {
                self.code.line(format!("{name} = {matrix};"));
            }
        }
    }

    /// After a loop: defines the accumulators among its results.
    pub(in crate::write) fn define_carried_accumulators(&mut self, op: &Loop) {
        for Carried { instruction, params, result, .. } in self.plan.matrices.accumulators.carried_by(op) {
            if let Some(first) = *result {
                self.define_accumulator(first, &self.matrix_names(instruction, params[0]));
            }
        }
    }
}
