//! Shrinks a kernel, its launch and its inputs, for as long as one fault stays.
//!
//! A *draft* is an edited text of the kernel, and a *trial* runs one. `search` proposes the edits, and `fault` decides
//! whether a draft still shows the fault.

mod draft;
mod fault;
mod mismatch;
mod search;
mod trial;

use super::compare::Comparison;
use super::run::Run;
use super::watch::{Watch, WatchOutcome};
use crate::diagnostic::{Error, Finding, Location, Result};
use crate::engine::{Engine, Progress, Settings};
use crate::files::write_file;
use crate::inputs::Inputs;
use crate::kernel::Kernel;
use crate::numerics::Tolerance;
use draft::Draft;
use fault::Fault;
use mismatch::Mismatch;
use search::Search;
use serde::Serialize;
use std::path::Path;
use std::time::{Duration, Instant};
use trial::{Extent, Trial};

/// A trial counts as hung after `TIMEOUT_FACTOR` times the time of the user's kernel, plus `TIMEOUT_MARGIN`.
const TIMEOUT_FACTOR: u32 = 10;
const TIMEOUT_MARGIN: Duration = Duration::from_millis(500);

/// What to shrink.
pub struct Reduce<'a> {
    pub kernel: &'a Kernel,
    /// If there is a reference, the fault to keep is a value that differs from it. Otherwise it is the kernel's first
    /// finding.
    pub reference: Option<&'a Kernel>,
    pub inputs: Inputs,
    pub tolerance: Option<Tolerance>,
    /// It holds the smallest kernel so far at all times, so an interrupt loses nothing.
    pub output: &'a Path,
    /// Values of the kernel to show, before it is shrunk, on the inputs that show the fault.
    pub watch: Option<Watch>,
}

/// The outcome of `reduce`.
#[derive(Clone, Debug, Serialize)]
pub struct Reduced {
    /// The finding of the user's kernel that was kept.
    pub kept: Finding,
    /// For a mismatch, the element that keeps its wrong value.
    pub element: Option<String>,
    /// The counts leave out blank lines.
    pub lines_before: usize,
    pub lines_after: usize,
    pub trials: usize,
    /// The smallest launch that shows the fault, where that is smaller than the kernel's own.
    pub grid: Option<[u32; 3]>,
    pub block: Option<[u32; 3]>,
    /// The given inputs that the smaller kernel does without.
    pub needless_inputs: Vec<u32>,
    /// Only with [`Reduce::watch`].
    #[serde(skip)]
    pub watched: Option<WatchOutcome>,
}

impl Engine {
    /// Writes a smaller kernel with the same fault. It is an error if there is no fault.
    pub fn reduce(&self, job: &Reduce) -> Result<Reduced> {
        let progress = self.progress("reducing", None);
        let engine = Engine::new(Settings { progress: false, ..self.settings.clone() });
        // Each trial reads the inputs that show a mismatch from this folder.
        let scratch = tempfile::tempdir()?;
        let mismatch = match job.reference {
            Some(reference) => {
                let comparison = Comparison::new(reference, job.kernel);
                let comparison = Comparison { inputs: job.inputs.clone(), tolerance: job.tolerance, ..comparison };
                Some(Mismatch::find(&engine, comparison, scratch.path())?)
            }
            None => None,
        };
        let inputs = mismatch.as_ref().map_or(&job.inputs, |mismatch| &mismatch.inputs).clone();
        let run = Run { inputs: inputs.clone(), ..Run::default() };
        let watched = job.watch.as_ref().map(|watch| engine.watch(job.kernel, &run, watch)).transpose()?;

        let original = Draft::of(&job.kernel.source);
        let mut trial =
            Trial { settings: engine.settings.clone(), original: job.kernel, grid: None, block: None, inputs };
        let Goal { kept, element, mut fault } = Goal::choose(&mut trial, &original, mismatch)?;

        // Trials are quicker on fewer workgroups, but the result must show the fault on the kernel's own launch too.
        let mut quick = trial.clone();
        let mut quick_fault = fault.clone();
        quick.shrink(Extent::Grid, &mut quick_fault, &original);
        let mut best = job.search(quick, quick_fault, &original, &progress)?;
        if !trial.shows(&mut fault, &best) {
            best = job.search(trial.clone(), fault.clone(), &original, &progress)?;
        }
        write_file(job.output, &[best.text.as_bytes()])?;

        let mut needless_inputs = Vec::new();
        if job.reference.is_none() {
            let fails_on_random_inputs = (Trial { inputs: Inputs::new(), ..trial.clone() }).shows(&mut fault, &best);
            trial.inputs = if fails_on_random_inputs { Inputs::new() } else { trial.inputs_of(&trial.lower(&best)?) };
            needless_inputs.extend(job.inputs.keys().filter(|number| !trial.inputs.contains_key(number)));
        }
        trial.shrink(Extent::Grid, &mut fault, &best);
        trial.shrink(Extent::Block, &mut fault, &best);
        let lines = |draft: &Draft| draft.text.lines().filter(|line| !line.trim().is_empty()).count();
        Ok(Reduced {
            kept,
            element,
            lines_before: lines(&original),
            lines_after: lines(&best),
            trials: progress.position(),
            grid: trial.grid,
            block: trial.block,
            needless_inputs,
            watched,
        })
    }
}

impl Reduce<'_> {
    /// The smallest text that still shows `fault`. Each trial is one step of `progress`.
    fn search(&self, mut trial: Trial, mut fault: Fault, original: &Draft, progress: &Progress) -> Result<Draft> {
        trial.limit_iterations(&fault, original);
        // A pipe or a device cannot be overwritten, so it gets only the final text.
        let saves_each_step = !self.output.exists() || self.output.is_file();
        let mut accept = |draft: &Draft| {
            progress.step();
            let is_accepted = trial.shows(&mut fault, draft);
            if is_accepted && saves_each_step {
                write_file(self.output, &[draft.text.as_bytes()])?;
            }
            Ok(is_accepted)
        };
        Search { best: original.clone(), limits: self.kernel.limits(), accept: &mut accept }.run()
    }
}

/// The fault to keep, and how the user is told of it.
struct Goal {
    kept: Finding,
    element: Option<String>,
    fault: Fault,
}

impl Goal {
    /// Runs the `original`, for its `mismatch` or else its first finding. That run also sets the timeout of `trial`.
    fn choose(trial: &mut Trial, original: &Draft, mismatch: Option<Mismatch>) -> Result<Goal> {
        let start = Instant::now();
        let execution = trial.try_run(original)?;
        trial.settings.sim.timeout = Some(start.elapsed() * TIMEOUT_FACTOR + TIMEOUT_MARGIN);

        let mut goal = match mismatch {
            Some(mismatch) => {
                let (key, index) = mismatch.worst_element(&execution)?;
                let element =
                    execution.output(key).map(|output| output.name.clone() + &output.array.coordinates(index));
                let fault = Fault::of_wrong_element(key, index, original, &execution);
                Goal { kept: mismatch.finding, element, fault }
            }
            None => {
                let kernel = trial.original;
                let finding = execution.findings.first().ok_or_else(|| nothing_to_keep(kernel))?;
                let fault = Fault::of_finding(finding, original, &execution, &|draft| trial.try_run(draft).ok());
                // The draft may be one part of a file, whose line numbers differ.
                let locate = |location: &Location| kernel.source.locate(location.span, location.label.clone());
                let kept = Finding { locations: finding.locations.iter().map(locate).collect(), ..finding.clone() };
                Goal { kept, element: None, fault }
            }
        };
        if !trial.shows(&mut goal.fault, original) {
            let message = format!("this is not the same in each run, so it cannot be kept: {}", goal.kept.message);
            return Err(Error::unsupported(message));
        }
        Ok(goal)
    }
}

fn nothing_to_keep(kernel: &Kernel) -> Error {
    let error = Error::invalid(format!("{} has no finding to keep", kernel.source.name()));
    error.hint("to keep a wrong value, give its reference first: `warpcheck reduce REFERENCE FILE -o OUT`")
}
