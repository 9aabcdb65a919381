//! Times a kernel on each back end, once they are seen to agree.

use crate::compare::Trial;
use crate::inputs::Recipe;
use crate::progress::Progress;
use crate::{Array, Backend, Checks, Engine, Execution, Inputs, Kernel, Report, Result, SimOptions, Tolerance};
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
    /// The runs before those that count.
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

impl Engine {
    /// Gives a measurement for each back end, or none if the kernel has findings, which go to `report`.
    pub fn bench(&self, kernel: &Kernel, bench: &Bench, report: &mut Report) -> Result<Vec<Measurement>> {
        let steps = bench.backends.len().saturating_mul(bench.runs());
        let progress = Progress::new(self.settings.progress, "timing", Some(steps));
        let recipe = Recipe::new(kernel, &bench.inputs, &self.settings);
        let arguments = recipe.arguments()?;
        report.notes.extend(recipe.choices(&arguments));

        let trial = Trial::new(self, kernel, arguments, self.judge(bench.tolerance))?;
        let (mut findings, mut compile_ms) = (trial.execution.findings.clone(), None);
        if findings.is_empty() && bench.backends.contains(&Backend::Gpu) {
            let attempt = trial.attempt(kernel, Backend::Gpu, None)?;
            (findings, compile_ms) = (trial.findings(&attempt), Some(milliseconds(attempt.execution.on_gpu.compile)));
        }
        if !findings.is_empty() {
            report.notes.push(format!("{} is not timed, as it has findings", kernel.source.name()));
            report.findings.extend(findings);
            return Ok(Vec::new());
        }
        let counting = SimOptions { count_work: true, checks: Checks::NONE, ..self.settings.sim.clone() };
        let work = kernel.execute(trial.arguments.to_vec(), &counting, None)?.work;

        let measure = |&backend: &Backend| {
            let (times, transfer_ms) = self.time(kernel, &trial.arguments, backend, bench, &progress, report)?;
            let on_gpu = |time: Option<f64>| time.filter(|_| backend == Backend::Gpu);
            Ok(Measurement {
                file: kernel.source.name().into(),
                backend,
                least_ms: times[0],
                median_ms: times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]),
                most_ms: times[times.len() - 1],
                compile_ms: on_gpu(compile_ms),
                transfer_ms: on_gpu(Some(transfer_ms)),
                operations: work.operations,
                global_bytes: work.global_bytes,
                workgroup_bytes: work.workgroup_bytes,
                barriers: work.barriers,
            })
        };
        bench.backends.iter().map(measure).collect()
    }

    /// The kernel's times from least to most, and the least time of transfer.
    fn time(
        &self,
        kernel: &Kernel,
        arguments: &[Array],
        backend: Backend,
        bench: &Bench,
        progress: &Progress,
        report: &mut Report,
    ) -> Result<(Vec<f64>, f64)> {
        let (mut times, mut transfer_ms) = (Vec::new(), f64::INFINITY);
        for run in 0..bench.runs() {
            let Execution { timing, on_gpu, findings, .. } =
                self.execute_on(backend, &self.settings.sim, kernel, arguments.to_vec())?;
            report.add_new(findings);
            if run >= bench.warm_up {
                times.push(timing.kernel_ms);
                transfer_ms = transfer_ms.min(milliseconds(on_gpu.transfer));
                report.runs.push(timing);
            }
            progress.step();
        }
        times.sort_by(f64::total_cmp);
        Ok((times, transfer_ms))
    }
}

fn milliseconds(time: std::time::Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
