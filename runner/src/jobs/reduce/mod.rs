//! Shrinks a kernel, its launch and its inputs, for as long as one fault stays.

mod draft;
mod fault;
mod search;
mod trial;

use super::case::Case;
use super::compare::Comparison;
use super::run::Run;
use super::watch::{Watch, WatchOutcome};
use crate::array::Array;
use crate::diagnostic::{Error, Finding, Location, Result};
use crate::engine::{Engine, Execution, Report, Settings};
use crate::files::write_file;
use crate::inputs::Inputs;
use crate::kernel::{Kernel, Key};
use crate::numerics::Tolerance;
use draft::Draft;
use fault::Fault;
use search::Search;
use serde::Serialize;
use std::path::Path;
use std::time::{Duration, Instant};
use trial::{Extent, Trial};
use warpcheck_ir::FindingKind;

/// A trial that takes this many times as long as the user's kernel, and a little more, is taken to hang.
const PATIENCE: u32 = 10;
const LEAST_TIMEOUT: Duration = Duration::from_millis(500);

/// What to shrink.
pub struct Reduce<'a> {
    pub kernel: &'a Kernel,
    /// With one, a value that differs from the reference's is kept. Without, the kernel's first finding is.
    pub reference: Option<&'a Kernel>,
    pub inputs: Inputs,
    pub tolerance: Option<Tolerance>,
    /// It holds the smallest kernel so far at all times, so an interrupt loses nothing.
    pub output: &'a Path,
    /// Values of the kernel to show, before it is shrunk, on the inputs that show the fault.
    pub watch: Option<Watch>,
}

/// What a reduction came to.
#[derive(Clone, Debug, Serialize)]
pub struct Reduced {
    /// The finding of the user's kernel that was kept.
    pub kept: Finding,
    /// For a mismatch, the element that keeps its wrong value.
    pub element: Option<String>,
    /// Those that are not blank.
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
        // The inputs that show a mismatch are read from here by each trial.
        let scratch = tempfile::tempdir()?;
        let mismatch =
            job.reference.map(|reference| engine.find_mismatch(job, reference, scratch.path())).transpose()?;
        let inputs = mismatch.as_ref().map_or(&job.inputs, |mismatch| &mismatch.inputs).clone();
        let run = Run { inputs: inputs.clone(), ..Run::default() };
        let watched = job.watch.as_ref().map(|watch| engine.watch(job.kernel, &run, watch)).transpose()?;

        let original = Draft::of(&job.kernel.source);
        let start = Instant::now();
        let mut trial =
            Trial { settings: engine.settings.clone(), original: job.kernel, grid: None, block: None, inputs };
        let execution = trial.try_run(&original)?;
        trial.settings.sim.timeout = Some(start.elapsed() * PATIENCE + LEAST_TIMEOUT);

        let mut element = None;
        let (kept, mut fault) = match mismatch {
            Some(mismatch) => {
                let (output, index) = mismatch.worst_element(&execution)?;
                element = execution.output(output).map(|output| output.name.clone() + &output.array.coordinates(index));
                (mismatch.finding, Fault::of_wrong_element(output, index, &original, &execution))
            }
            None => {
                let finding = execution.findings.first().ok_or_else(|| nothing_to_keep(job.kernel))?;
                let fault = Fault::of_finding(finding, &original, &execution, &|draft| trial.try_run(draft).ok());
                let locate = |location: &Location| job.kernel.source.locate(location.span, location.label.clone());
                (Finding { locations: finding.locations.iter().map(locate).collect(), ..finding.clone() }, fault)
            }
        };
        if !trial.shows(&mut fault, &original) {
            return Err(Error::unsupported(format!(
                "this is not the same in each run, so it cannot be kept: {}",
                kept.message
            )));
        }

        // Only a file can be written again and again.
        let saves_each_step = !job.output.exists() || job.output.is_file();
        let mut trials = 0;
        let mut search = |mut trial: Trial, mut fault: Fault| {
            trial.limit_iterations(&fault, &original);
            let mut accept = |draft: &Draft| {
                trials += 1;
                progress.step();
                let is_accepted = trial.shows(&mut fault, draft);
                if is_accepted && saves_each_step {
                    write_file(job.output, &[draft.text.as_bytes()])?;
                }
                Ok(is_accepted)
            };
            Search { best: original.clone(), limits: job.kernel.limits(), accept: &mut accept }.run()
        };
        // Trials are quicker on fewer workgroups, but the result must show the fault on the kernel's own launch too.
        let mut quick = trial.clone();
        let mut quick_fault = fault.clone();
        quick.shrink(Extent::Grid, &mut quick_fault, &original);
        let mut best = search(quick, quick_fault)?;
        if !trial.shows(&mut fault, &best) {
            best = search(trial.clone(), fault.clone())?;
        }
        write_file(job.output, &[best.text.as_bytes()])?;

        let mut needless_inputs = Vec::new();
        if job.reference.is_none() {
            let is_random_enough = (Trial { inputs: Inputs::new(), ..trial.clone() }).shows(&mut fault, &best);
            trial.inputs = if is_random_enough { Inputs::new() } else { trial.inputs_of(&trial.lower(&best)?) };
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
            trials,
            grid: trial.grid,
            block: trial.block,
            needless_inputs,
            watched,
        })
    }

    /// Saves the draw on which the two kernels differ in `folder`.
    fn find_mismatch(&self, job: &Reduce, reference: &Kernel, folder: &Path) -> Result<Mismatch> {
        let comparison = Comparison {
            inputs: job.inputs.clone(),
            tolerance: job.tolerance,
            save: Some(folder),
            ..Comparison::new(reference, job.kernel)
        };
        let mut report = Report::default();
        self.compare(&comparison, &mut report)?;
        let finding = report.findings.into_iter().find(|finding| finding.kind == FindingKind::Mismatch);
        let finding = finding.ok_or_else(|| {
            let error = Error::invalid("the two kernels agree, so there is no mismatch to keep");
            error.hint("to keep a finding of one kernel, give only that")
        })?;
        let run = Case::load(folder)?.run;
        let expected = self.prepare(job.kernel, &run)?.expected.into_iter().collect();
        Ok(Mismatch { finding, inputs: run.inputs, expected })
    }
}

struct Mismatch {
    finding: Finding,
    /// By the numbers of the kernel that is reduced.
    inputs: Inputs,
    expected: Vec<(Key, Array)>,
}

impl Mismatch {
    /// The first of the elements that are farthest from the reference's.
    fn worst_element(&self, execution: &Execution) -> Result<(Key, usize)> {
        let mut worst = None;
        let mut largest_error = 0.0;
        for (key, want) in &self.expected {
            let got = execution.output(*key).map(|output| &output.array);
            let Some(got) = got.filter(|got| got.len() == want.len() && got.element() == want.element()) else {
                continue;
            };
            for index in (0..want.len()).filter(|&index| !got.is_written(index) || got.bits(index) != want.bits(index))
            {
                let [got_value, want_value] = [got, want].map(|array| array.value(index));
                let error = match (got_value.is_nan(), want_value.is_nan()) {
                    (true, true) => 0.0,
                    (false, false) if got.is_written(index) => (got_value - want_value).abs().min(f64::MAX),
                    // An element that is never written shows no cause, so any other is better.
                    _ if !got.is_written(index) => f64::MIN_POSITIVE,
                    _ => f64::MAX,
                };
                if error > largest_error {
                    largest_error = error;
                    worst = Some((*key, index));
                }
            }
        }
        worst.ok_or_else(|| Error::unsupported("only a mismatch in an array of a known element type can be reduced"))
    }
}

fn nothing_to_keep(kernel: &Kernel) -> Error {
    let error = Error::invalid(format!("{} has no finding to keep", kernel.source.name()));
    error.hint("to keep a wrong value, give its reference first: `warpcheck reduce REFERENCE FILE -o OUT`")
}
