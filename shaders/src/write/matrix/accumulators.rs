//! Names the cooperative matrices of resident accumulators, and carries them around loops.

use crate::matrix::accumulators::{AccumulatorLayout, Carried, Resident};
use crate::write::Writer;
use warpcheck_ir::{Loop, Value};

impl Writer<'_> {
    /// The names of a thread's cooperative matrices, row by row, in the resident accumulator that starts with `first`.
    fn matrix_names(&self, layout: &AccumulatorLayout, first: Value) -> Vec<String> {
        let sums = layout.shape.m() * layout.shape.n() / (layout.split.rows * layout.split.columns);
        (0..sums / self.plan.matrices.methods.side.pow(2)).map(|i| format!("{first}_square{i}")).collect()
    }

    /// A thread's cooperative matrices, row by row, in the accumulator that `values` make.
    pub(super) fn accumulator_matrices(&mut self, layout: &AccumulatorLayout, values: &[Value]) -> Vec<String> {
        let names = self.matrix_names(layout, values[0]);
        if self.plan.matrices.accumulators.is_resident(layout, values) {
            return names;
        }
        if values.iter().all(|&value| self.facts.function.constant(value) == Some(0)) {
            return vec!["MatrixC()".to_owned(); names.len()];
        }
        self.lanes_to_matrices(layout, values)
    }

    /// Defines the resident accumulator whose first value is `first` as these cooperative matrices.
    pub(super) fn define_accumulator(&mut self, first: Value, matrices: &[String]) {
        let resident = self.plan.matrices.accumulators.resident(first);
        for (name, matrix) in self.matrix_names(&resident.layout, first).iter().zip(matrices) {
            self.code.define(name, matrix);
        }
        self.copy_to_lanes(resident);
    }

    /// Defines the values of a resident accumulator, if the lanes use any.
    fn copy_to_lanes(&mut self, resident: &Resident) {
        let Resident { layout, values, is_used_by_lanes } = resident;
        if *is_used_by_lanes {
            self.matrices_to_lanes(layout, &self.matrix_names(layout, values[0]), values);
        }
    }

    /// Before a loop: declares a variable for each cooperative matrix that it carries.
    pub(in crate::write) fn declare_carried_accumulators(&mut self, op: &Loop) {
        for Carried { layout, initial, params, .. } in self.plan.matrices.accumulators.carried_by(op) {
            let matrices = self.accumulator_matrices(layout, initial);
            for (name, matrix) in self.matrix_names(layout, params[0]).iter().zip(matrices) {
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
        for Carried { layout, params, next, .. } in self.plan.matrices.accumulators.carried_by(op) {
            let matrices = self.matrix_names(layout, next[0]);
            for (name, matrix) in self.matrix_names(layout, params[0]).iter().zip(matrices) {
                self.code.line(format!("{name} = {matrix};"));
            }
        }
    }

    /// After a loop: defines the accumulators among its results.
    pub(in crate::write) fn define_carried_accumulators(&mut self, op: &Loop) {
        for Carried { layout, params, result, .. } in self.plan.matrices.accumulators.carried_by(op) {
            if let Some(first) = *result {
                self.define_accumulator(first, &self.matrix_names(layout, params[0]));
            }
        }
    }
}
