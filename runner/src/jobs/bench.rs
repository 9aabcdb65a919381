//! Times a kernel on each back end, once they are seen to agree.

use super::compare::Baseline;
use crate::array::Array;
use crate::diagnostic::Result;
use crate::engine::{Backend, Choices, Engine, Progress, Report, SimOptions, milliseconds, without_checks};
use crate::inputs::{Fit, InputPlan, Inputs};
use crate::kernel::Kernel;
use crate::numerics::{Comparator, Tolerance};
use serde::Serialize;
use std::num::NonZeroUsize;

/// What to time.
#[derive(Clone, Debug)]
pub struct Bench {
    pub backends: Vec<Backend>,
    /// Whatever else the kernel reads is random.
    pub inputs: Inputs,
    /// How near the GPU must be to the simulator. By default, what rounding can explain.
    pub tolerance: Option<Tolerance>,
    /// The number of untimed runs before the timed ones.
    pub warm_up: usize,
    pub repeats: NonZeroUsize,
}

impl Bench {
    fn runs(&self) -> usize {
        self.warm_up.saturating_add(self.repeats.get())
    }
}

/// One kernel on one back end.
#[derive(Clone, Debug, Serialize)]
pub struct Measurement {
    pub file: String,
    pub backend: Backend,
    pub least_ms: f64,
    pub median_ms: f64,
    pub most_ms: f64,
    /// On a GPU: writing and compiling the shaders, the first time.
    pub compile_ms: Option<f64>,
    /// On a GPU: the least time that a run took to copy its buffers there and back.
    pub transfer_ms: Option<f64>,
    /// The work of one run, as the simulator counts it. A multiply and add is two operations.
    pub operations: u64,
    pub global_bytes: u64,
    pub workgroup_bytes: u64,
    pub barriers: u64,
}

/// The outcome of timing one kernel.
#[derive(Clone, Debug)]
pub struct BenchOutcome {
    pub choices: Choices,
    /// One for each back end, or none if the kernel has findings.
    pub measurements: Vec<Measurement>,
}

/// The times of the runs that count, on one back end.
struct Times {
    /// In ascending order.
    kernel_ms: Vec<f64>,
    least_transfer_ms: f64,
}

impl Engine {
    /// Checks `kernel`, and times it if it is clean. Its findings go to `report`.
    pub fn bench(&self, kernel: &Kernel, bench: &Bench, report: &mut Report) -> Result<BenchOutcome> {
        let progress = self.progress("timing", Some(bench.backends.len().saturating_mul(bench.runs())));
        let guess = Fit::guess_for(&InputPlan::new(kernel, &bench.inputs, &self.settings), &self.settings.sim)?;
        let plan = guess.plan();
        let kernel = plan.kernel;
        let arguments = plan.arguments()?;
        let mut outcome = BenchOutcome { choices: plan.choices(&arguments), measurements: Vec::new() };

        let baseline = Baseline::new(self, kernel, arguments, Comparator::new(bench.tolerance, &self.settings.sim))?;
        let mut findings = baseline.execution.findings.clone();
        let mut compile_ms = None;
        if findings.is_empty() && bench.backends.contains(&Backend::Gpu) {
            let on_gpu = baseline.run_candidate(kernel, Backend::Gpu, None)?;
            findings = baseline.findings(&on_gpu);
            compile_ms = Some(milliseconds(on_gpu.execution.gpu_timing.compile));
        }
        if !findings.is_empty() {
            report.findings.extend(findings);
            return Ok(outcome);
        }

        let counting = SimOptions { count_work: true, ..without_checks(&self.settings.sim) };
        let work = kernel.simulate(baseline.arguments.to_vec(), &counting)?.work;
        for &backend in &bench.backends {
            let Times { kernel_ms, least_transfer_ms } =
                self.time(kernel, &baseline.arguments, backend, bench, &progress, report)?;
            let count = kernel_ms.len();
            let is_gpu = backend == Backend::Gpu;
            outcome.measurements.push(Measurement {
                file: kernel.source.name().into(),
                backend,
                least_ms: kernel_ms[0],
                median_ms: kernel_ms[(count - 1) / 2].midpoint(kernel_ms[count / 2]),
                most_ms: kernel_ms[count - 1],
                compile_ms: if is_gpu { compile_ms } else { None },
                transfer_ms: is_gpu.then_some(least_transfer_ms),
                operations: work.operations,
                global_bytes: work.global_bytes,
                workgroup_bytes: work.workgroup_bytes,
                barriers: work.barriers,
            });
        }
        Ok(outcome)
    }

    fn time(
        &self,
        kernel: &Kernel,
        arguments: &[Array],
        backend: Backend,
        bench: &Bench,
        progress: &Progress,
        report: &mut Report,
    ) -> Result<Times> {
        let mut times = Times { kernel_ms: Vec::new(), least_transfer_ms: f64::INFINITY };
        for run in 0..bench.runs() {
            let execution = self.execute_on(backend, &self.settings.sim, kernel, arguments.to_vec())?;
            report.add_new(execution.findings);
            if run >= bench.warm_up {
                times.kernel_ms.push(execution.timing.kernel_ms);
                times.least_transfer_ms = times.least_transfer_ms.min(milliseconds(execution.gpu_timing.transfer));
                report.runs.push(execution.timing);
            }
            progress.step();
        }
        times.kernel_ms.sort_by(f64::total_cmp);
        Ok(times)
    }
}
