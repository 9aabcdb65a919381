//! Runs the versions of one kernel against the earliest, and finds where it goes wrong.

use super::history::{History, Step};
use super::log::Banner;
use super::options::Bisection;
use super::verdict::{Faults, Status, Verdict};
use super::{diff, iree};
use crate::array::Draw;
use crate::diagnostic::{Finding, Result, Source};
use crate::engine::{Backend, Choices, Engine, Progress, total_bytes};
use crate::inputs::InputPlan;
use crate::jobs::compare::{Baseline, CandidateRun, naming_draw};
use crate::kernel::{Kernel, Launch};
use crate::numerics::{Comparator, Roundings};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use warpcheck_ir::{FindingKind, Float, Parameter, ParameterKind};

/// With more bytes of arguments than this, running every dump would take longer than a user waits.
const LARGE_ARGUMENTS: usize = 4 << 20;
/// The same goes for more threads than this, which IREE gives even a small product whose shape is dynamic.
const LARGE_LAUNCH: u64 = 1 << 20;

/// The versions of one kernel, and how to lower them.
pub(super) struct Examiner<'a> {
    pub engine: &'a Engine,
    pub bisection: &'a Bisection<'a>,
    pub history: &'a History<'a>,
    pub progress: &'a Progress,
}

/// The reference's runs, with which every later version is compared.
struct Examination<'a> {
    examiner: &'a Examiner<'a>,
    launch: Launch,
    choices: Choices,
    is_large: bool,
    /// One for each draw.
    baselines: Vec<DrawBaseline<'a>>,
    /// The index of the baseline that last showed a mismatch. A later fault is most often the same one.
    telling_baseline: AtomicUsize,
}

struct DrawBaseline<'a> {
    draw: Option<Draw>,
    baseline: Baseline<'a>,
}

/// The faults that a run of a version looks for before it stops.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    AnyFault,
    Mismatch,
}

impl Examiner<'_> {
    /// If the kernel is wrong, `save` gets its last good and first bad dumps.
    pub fn verdict(&self, save: Option<&Path>) -> Result<Verdict> {
        let history = self.history;
        let given = &self.bisection.launch;
        let launch = Launch {
            function: Some(history.name.to_owned()),
            target: given.target.or(history.target),
            ..given.clone()
        };
        let versions = self.comparable_versions(&launch);
        let mut statuses = vec![Status::Untried; history.versions.len()];

        for (position, &version) in versions.iter().enumerate() {
            let remaining = &versions[position..];
            let reference = self.lower(&history.versions[version], &launch);
            let examination = match &reference {
                Ok(reference) => Examination::new(self, reference, &launch, remaining),
                Err(error) => Err(error.clone()),
            };
            match examination {
                Ok(examination) => {
                    examination.run_versions(remaining, &mut statuses);
                    let mut verdict = Verdict::of(history, versions.len(), &statuses);
                    examination.explain(&mut verdict, &statuses, save)?;
                    return Ok(verdict);
                }
                Err(error) => statuses[version] = Status::NotRun(error),
            }
        }
        Ok(Verdict::of(history, versions.len(), &statuses))
    }

    fn lower(&self, source: &Source, launch: &Launch) -> Result<Kernel> {
        Kernel::within(source.clone(), launch, self.bisection.limits)
    }

    /// The versions that take the same arguments.
    ///
    /// Until IREE fixes a dispatch's interface, its arguments may change. Those versions count only if they did not.
    fn comparable_versions(&self, launch: &Launch) -> Vec<usize> {
        let sources = &self.history.versions;
        let first_fixed = sources.iter().position(|source| iree::has_interface(source.text())).unwrap_or(0);
        let mut versions: Vec<usize> = (first_fixed..sources.len()).collect();
        if first_fixed > 0
            && let Some(fixed) = sources[first_fixed..].iter().find_map(|source| self.lower(source, launch).ok())
        {
            let is_alike =
                |&version: &usize| self.lower(&sources[version], launch).is_ok_and(|it| has_same_buffers(&it, &fixed));
            versions.splice(..0, (0..first_fixed).filter(is_alike));
        }
        versions
    }
}

fn has_same_buffers(early: &Kernel, late: &Kernel) -> bool {
    let has_constants = late.launch.constants.as_ref().is_some_and(|constants| !constants.is_empty());
    let [early, late] = [early, late].map(|kernel| &kernel.program.parameters);
    let is_same = |(a, b): (&Parameter, &Parameter)| {
        a.number == b.number && a.kind == b.kind && matches!(a.kind, ParameterKind::Bytes { view: Some(_) })
    };
    !has_constants && early.len() == late.len() && early.iter().zip(late).all(is_same)
}

/// The mantissa bits of the narrowest format that a kernel rounds to.
fn precision(kernel: &Kernel) -> u32 {
    Roundings::of(&kernel.program.host).narrowest.map_or(u32::MAX, Float::mantissa_bits)
}

impl<'a> Examination<'a> {
    /// Runs `reference`, which is the first of `versions`.
    fn new(examiner: &'a Examiner, reference: &'a Kernel, launch: &Launch, versions: &[usize]) -> Result<Self> {
        let Examiner { engine, bisection, history, .. } = *examiner;
        let Launch { constants, workload, .. } = reference.launch.clone();
        let launch = Launch { constants, workload, ..launch.clone() };
        let last = versions.iter().rev().find_map(|&version| examiner.lower(&history.versions[version], &launch).ok());
        let threads = last.as_ref().map_or(0, Kernel::static_threads);

        let plan = InputPlan { random_inputs: true, ..InputPlan::new(reference, &bisection.inputs, &engine.settings) };
        let arguments = plan.arguments()?;
        let is_large = !bisection.every_dump && (total_bytes(&arguments) > LARGE_ARGUMENTS || threads > LARGE_LAUNCH);
        let choices = plan.choices(&arguments);
        let mut comparator = Comparator::new(bisection.tolerance, &engine.settings.sim);
        if !is_large {
            // The versions run in parallel instead.
            comparator.options.threads = Some(1);
        }
        let mut baselines = Vec::new();
        for plan in plan.draws() {
            let baseline = Baseline::new(engine, reference, plan.arguments()?, comparator.clone())?;
            baselines.push(DrawBaseline { draw: plan.random_draw(), baseline: baseline.with_relative_timeout() });
        }
        Ok(Examination { examiner, launch, choices, is_large, baselines, telling_baseline: AtomicUsize::new(0) })
    }

    fn lower(&self, version: usize) -> Result<Kernel> {
        self.examiner.lower(&self.examiner.history.versions[version], &self.launch)
    }

    fn run_candidate<'k>(
        &'k self,
        index: usize,
        kernel: &'k Kernel,
        earlier: Option<&Kernel>,
    ) -> Result<CandidateRun<'k>> {
        let baseline = &self.baselines[index].baseline;
        let earlier = earlier.map(|kernel| baseline.run_candidate(kernel, Backend::Sim, None)).transpose()?;
        baseline.run_candidate(kernel, self.examiner.engine.settings.backend, earlier.as_ref())
    }

    fn faults(&self, version: usize, earlier: Option<&Kernel>, goal: Goal) -> Result<Faults> {
        let kernel = self.lower(version)?;
        let mut faults = Faults::default();
        let first = if self.is_large { self.telling_baseline.load(Ordering::Relaxed) } else { 0 };
        for index in (first..self.baselines.len()).chain(0..first) {
            let run = self.run_candidate(index, &kernel, earlier)?;
            faults.finding = faults.finding.or(run.execution.findings.first().cloned());
            if run.mismatches() {
                self.telling_baseline.store(index, Ordering::Relaxed);
                faults.mismatches = true;
                break;
            }
            if run.execution.stopped() || (goal == Goal::AnyFault && faults.any()) {
                break;
            }
        }
        Ok(faults)
    }

    fn status(&self, version: usize, earlier: Option<&Kernel>, goal: Goal) -> Status {
        self.faults(version, earlier, goal).map_or_else(Status::NotRun, Status::Ran)
    }

    /// Fills in the statuses of `versions`, or of a large kernel those that decide the verdict.
    fn run_versions(&self, versions: &[usize], statuses: &mut [Status]) {
        if self.is_large {
            self.run_backwards(versions, statuses);
        } else {
            self.run_in_parallel(versions, None, statuses);
        }
        self.retry_with_hidden_rounding(versions, statuses);
    }

    fn run_in_parallel(&self, versions: &[usize], earlier: Option<&Kernel>, statuses: &mut [Status]) {
        let run = |&version: &usize| {
            let status = self.status(version, earlier, Goal::Mismatch);
            self.examiner.progress.step();
            status
        };
        let found: Vec<Status> = versions.par_iter().map(run).collect();
        for (&version, status) in versions.iter().zip(found) {
            statuses[version] = status;
        }
    }

    /// Runs dumps from the last to the first that is right. A binary search could land on a fault that is mended later.
    fn run_backwards(&self, versions: &[usize], statuses: &mut [Status]) {
        let reference_findings = self.baselines.iter().flat_map(|it| &it.baseline.execution.findings);
        let finding = reference_findings.into_iter().next().cloned();
        statuses[versions[0]] = Status::Ran(Faults { finding, mismatches: false });

        let mut goal = Goal::Mismatch;
        for step in self.examiner.history.steps.iter().rev().filter(|step| versions.contains(&step.version)) {
            if let Status::Untried = statuses[step.version] {
                statuses[step.version] = self.status(step.version, None, goal);
                self.examiner.progress.step();
            }
            let Status::Ran(faults) = &statuses[step.version] else { continue };
            if !faults.any() {
                break;
            }
            if !faults.mismatches {
                goal = Goal::AnyFault;
            }
        }
    }

    /// Late passes turn a narrow format's rounding into integer ops, whose noise cannot be measured. So versions that
    /// mismatch run again, with the noise of the last right version that still shows that format.
    fn retry_with_hidden_rounding(&self, versions: &[usize], statuses: &mut [Status]) {
        let mismatches = |version: usize| matches!(&statuses[version], Status::Ran(faults) if faults.mismatches);
        let agrees = |version: usize| matches!(&statuses[version], Status::Ran(faults) if !faults.mismatches);
        let Some(first_wrong) = versions.iter().rposition(|&version| agrees(version)).map(|last| last + 1) else {
            return;
        };
        let (before, after) = versions.split_at(first_wrong);
        if !after.iter().any(|&version| mismatches(version)) {
            return;
        }
        let right = before.iter().rev().filter(|&&version| agrees(version));
        let Some(earlier) = right.filter_map(|&version| self.lower(version).ok()).min_by_key(precision) else { return };
        let earlier_precision = precision(&earlier);
        let hides_rounding =
            |version: usize| self.lower(version).is_ok_and(|kernel| precision(&kernel) > earlier_precision);
        let doubted: Vec<usize> =
            versions.iter().copied().filter(|&version| mismatches(version) && hides_rounding(version)).collect();
        self.run_in_parallel(&doubted, Some(&earlier), statuses);
    }

    /// Adds the findings and the diffs of the first bad dump and of the first mismatch, and saves those dumps.
    fn explain(&self, verdict: &mut Verdict, statuses: &[Status], save: Option<&Path>) -> Result<()> {
        verdict.searched = self.is_large;
        verdict.choices = self.choices.clone();
        let Some(first_bad) = &verdict.first_bad else { return Ok(()) };
        let folders = save.map(|folder| [folder.join("good"), folder.join("bad")]);
        let bad =
            self.explain_dump(first_bad, verdict.first_mismatch.as_ref() == Some(first_bad), statuses, folders)?;
        verdict.findings = bad.findings;
        verdict.diff = bad.diff;

        if let Some(first_mismatch) = verdict.first_mismatch.as_ref().filter(|&dump| dump != first_bad) {
            let folders = save.map(|folder| [folder.join("before-mismatch"), folder.join("mismatch")]);
            let wrong = self.explain_dump(first_mismatch, true, statuses, folders)?;
            verdict.findings.extend(wrong.findings.into_iter().filter(|it| it.kind == FindingKind::Mismatch));
            verdict.mismatch_diff = wrong.diff;
        }
        Ok(())
    }

    /// Runs a wrong dump again, with its own lines. `folders` take the dump that ran before it, and the dump itself.
    fn explain_dump(
        &self,
        dump: &Banner,
        wants_mismatch: bool,
        statuses: &[Status],
        folders: Option<[PathBuf; 2]>,
    ) -> Result<Explanation> {
        let steps = &self.examiner.history.steps;
        let position = steps.iter().position(|step| step.banner == *dump).expect("a verdict names its own dumps");
        let previous = steps[..position].iter().rfind(|step| matches!(statuses[step.version], Status::Ran(_)));
        let lower = |step: &Step| self.examiner.lower(&step.text.source(), &self.launch);
        let kernel = lower(&steps[position])?;
        let previous = previous.map(lower).transpose()?;

        for (index, DrawBaseline { draw, baseline }) in self.baselines.iter().enumerate() {
            let run = self.run_candidate(index, &kernel, None)?;
            let shows_fault = if wants_mismatch { run.mismatches() } else { run.is_wrong() };
            if !shows_fault {
                continue;
            }
            let findings = naming_draw(baseline.findings(&run), *draw);
            let diff =
                previous.as_ref().map(|previous| diff::near_findings(&previous.source, &kernel.source, &findings));
            if let Some([previous_folder, folder]) = &folders {
                baseline.save(&run, folder)?;
                if let Some(previous) = &previous {
                    baseline.save(&self.run_candidate(index, previous, None)?, previous_folder)?;
                }
            }
            return Ok(Explanation { findings, diff: diff.unwrap_or_default() });
        }
        Ok(Explanation::default())
    }
}

#[derive(Default)]
struct Explanation {
    findings: Vec<Finding>,
    diff: String,
}
