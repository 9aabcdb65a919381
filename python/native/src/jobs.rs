//! The jobs that run a kernel many times.

use crate::argument::{self, Argument};
use crate::kernel::Kernel;
use crate::outcome::{self, Findings};
use crate::pool;
use crate::settings::Settings;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use warpcheck::{Bisection, Case, Comparison, Engine, Fuzz, Oracle, Report, Result, Source, Tolerance};

/// As many lines of a profile as fit on a screen.
const PROFILED_LINES: usize = 10;

/// What all jobs take.
#[derive(FromPyObject)]
pub struct Job {
    inputs: BTreeMap<u32, Argument>,
    settings: Py<Settings>,
    atol: Option<f64>,
    rtol: Option<f64>,
    save: Option<PathBuf>,
}

/// The findings, what the command prints, and the report as JSON.
type Outcome = (Findings, String, String);

impl Job {
    fn tolerance(&self) -> Option<Tolerance> {
        Tolerance::given(self.atol, self.rtol)
    }

    /// `work` gives the text.
    fn run(&self, py: Python, work: impl FnOnce(&Engine, &mut Report) -> Result<String> + Send) -> PyResult<Outcome> {
        pool::run(py, |interrupt| {
            self.save.as_deref().map_or(Ok(()), Case::require_vacant)?;
            let mut report = Report::default();
            let text = work(&self.settings.get().engine(interrupt), &mut report)?;
            if let Some(error) = report.error.take() {
                return Err(error);
            }
            Ok((outcome::findings(&report.findings), text, report.to_json()))
        })
    }
}

#[pyfunction]
pub fn compare(py: Python, reference: &Kernel, candidate: &Kernel, job: Job) -> PyResult<Outcome> {
    job.run(py, |engine, report| {
        let comparison = Comparison {
            inputs: argument::inputs(&job.inputs, Some(&reference.lowered))?,
            tolerance: job.tolerance(),
            save: job.save.as_deref(),
            ..Comparison::new(&reference.lowered, &candidate.lowered)
        };
        Ok(engine.compare(&comparison, report)?.summary())
    })
}

#[pyfunction]
pub fn fuzz(py: Python, reference: &Kernel, candidate: &Kernel, cases: usize, job: Job) -> PyResult<Outcome> {
    job.run(py, |engine, report| {
        let fuzz = Fuzz {
            cases,
            inputs: argument::inputs(&job.inputs, Some(&candidate.lowered))?,
            tolerance: job.tolerance(),
            vary_constants: candidate.lowered.chosen_constants().is_some() && job.inputs.is_empty(),
            save: job.save.as_deref(),
            ..Fuzz::new(&candidate.lowered, Oracle::Kernel(&reference.lowered))
        };
        Ok(engine.fuzz(&fuzz, report)?.to_string())
    })
}

#[pyfunction]
pub fn profile(py: Python, kernel: &Kernel, job: Job) -> PyResult<Outcome> {
    job.run(py, |engine, report| {
        let inputs = argument::inputs(&job.inputs, Some(&kernel.lowered))?;
        let profiles = [engine.profile(&kernel.lowered, &inputs, report)?];
        report.detail("profiled", &profiles);
        Ok(format!("{}\n{}", warpcheck::profile_summary(&profiles), profiles[0].details(PROFILED_LINES)))
    })
}

#[pyfunction]
pub fn bisect(py: Python, log: PathBuf, launch: &str, job: Job) -> PyResult<Outcome> {
    job.run(py, |engine, report| {
        let mut bisection = Bisection {
            launch: Case::parse_launch(launch)?,
            inputs: argument::inputs(&job.inputs, None)?,
            tolerance: job.tolerance(),
            save: job.save.as_deref(),
            ..Bisection::default()
        };
        warpcheck::describe_inputs(&mut bisection.launch, &bisection.inputs);
        let outcome = engine.bisect(&Source::read(&log, Source::SIZE_LIMIT)?, &bisection, report)?;
        report.notes.extend(outcome.notes());
        Ok(outcome.to_string())
    })
}
