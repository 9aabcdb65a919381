//! Runs a kernel once, on the simulator or on a GPU, and gathers what longer jobs find.

mod choices;
mod coverage;
mod execution;
mod known;
mod planned;
mod progress;
mod report;
mod settings;
mod trace;

pub use choices::{AvoidedFinding, Choice, Choices, ChosenArgument};
pub use coverage::Coverage;
pub use execution::{Execution, Output, Timing};
pub(crate) use execution::{milliseconds, total_bytes};
pub use known::KnownFindings;
pub use planned::PlannedKernel;
pub(crate) use progress::Progress;
pub use report::Report;
pub(crate) use settings::without_checks;
pub use settings::{Backend, Settings, SimOptions};
pub(crate) use trace::DispatchEvent;

use crate::array::Array;
use crate::diagnostic::Result;
use crate::gpu::{Adapter, Gpu};
use crate::kernel::Kernel;
use std::sync::{Mutex, PoisonError};

/// Runs kernels. It opens the GPU when one first needs it, and keeps it.
#[derive(Default)]
pub struct Engine {
    pub settings: Settings,
    gpu: Mutex<Option<Gpu>>,
}

impl Engine {
    pub fn new(settings: Settings) -> Engine {
        Engine { settings, gpu: Mutex::default() }
    }

    /// Runs `kernel` as the settings say, on an array for each of its parameters.
    pub fn execute(&self, kernel: &Kernel, arguments: Vec<Array>) -> Result<Execution> {
        self.execute_on(self.settings.backend, &self.settings.sim, kernel, arguments)
    }

    pub(crate) fn execute_on(
        &self,
        backend: Backend,
        options: &SimOptions,
        kernel: &Kernel,
        arguments: Vec<Array>,
    ) -> Result<Execution> {
        if backend == Backend::Sim {
            return kernel.simulate(arguments, options);
        }
        let mut gpu = self.gpu.lock().unwrap_or_else(PoisonError::into_inner);
        let gpu = match &mut *gpu {
            Some(gpu) => gpu,
            closed => closed.insert(Gpu::open(self.settings.adapter.as_deref())?),
        };
        gpu.timeout = Some(execution::timeout(options, &arguments));
        let execution = kernel.execute(arguments, options, Some(gpu));
        // Taken after a failure too, so that it is not added to the next run's.
        let gpu_timing = gpu.take_timing();
        let mut execution = execution?;
        execution.timing.kernel_ms = milliseconds(gpu_timing.kernel);
        execution.gpu_timing = gpu_timing;
        Ok(execution)
    }

    /// The adapter that has run kernels so far, if any has.
    pub fn adapter_used(&self) -> Option<Adapter> {
        let gpu = self.gpu.lock().unwrap_or_else(PoisonError::into_inner);
        gpu.as_ref().map(|gpu| gpu.adapter().clone())
    }

    pub(crate) fn progress(&self, activity: &'static str, steps: Option<usize>) -> Progress {
        Progress::new(self.settings.progress, activity, steps)
    }
}
