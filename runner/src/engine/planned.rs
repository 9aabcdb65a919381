//! A kernel that is launched again and again, as by a framework.

use super::execution::Execution;
use super::settings::{Backend, SimOptions};
use crate::array::Array;
use crate::diagnostic::{Error, Result};
use crate::kernel::{Kernel, conform};
use std::sync::Arc;
use warpcheck_sim::PlannedProgram;

/// Keeps the simulator's plans for a kernel from one run to the next.
pub struct PlannedKernel {
    kernel: Arc<Kernel>,
    program: PlannedProgram,
}

impl PlannedKernel {
    pub fn new(kernel: Arc<Kernel>) -> PlannedKernel {
        PlannedKernel { program: PlannedProgram::new(kernel.program.clone()), kernel }
    }

    /// Runs it on the simulator, on an array for each of its parameters.
    pub fn execute(&mut self, arguments: Vec<Array>, options: &SimOptions) -> Result<Execution> {
        let program = &self.kernel.program;
        if arguments.len() != program.parameters.len() {
            let wanted = program.parameters.len();
            return Err(Error::invalid(format!(
                "`{}` takes {wanted} arguments, not {}",
                program.name,
                arguments.len()
            )));
        }
        let mut arrays = Vec::new();
        for (array, parameter) in arguments.into_iter().zip(&program.parameters) {
            arrays.push(conform(array, parameter).map_err(|error| self.kernel.error_about(parameter, error))?);
        }
        self.kernel.execute_by(arrays, options, Backend::Sim, |arguments, options| self.program.run(arguments, options))
    }
}
