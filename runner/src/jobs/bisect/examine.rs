//! Runs the versions of one kernel against its reference, to find out which of them are wrong.

use super::budget::Cost;
use super::calls::Call;
use super::history::Role;
use super::verdict::{Faults, Status};
use super::versions::{Versions, precision};
use crate::diagnostic::Result;
use crate::engine::{Backend, Choices, total_bytes};
use crate::inputs::InputPlan;
use crate::jobs::compare::{Baseline, CandidateRun, inputs_name, stress_draws};
use crate::kernel::{Kernel, Launch};
use crate::numerics::Comparator;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

/// With more bytes of arguments than this, running every dump would take longer than a user waits.
const LARGE_ARGUMENTS: usize = 4 << 20;

/// The reference's runs, with which every later version is compared.
pub(super) struct Examination<'a> {
    pub(super) versions: &'a Versions<'a>,
    plan: InputPlan<'a>,
    /// It has the reference's push constants.
    pub(super) launch: Launch,
    pub(super) choices: Choices,
    /// Whether the dumps are run backwards from the last, and only until one is right.
    pub(super) is_searched: bool,
    /// Whether a binary search, with the checks off, skips the dumps between two that give the same wrong numbers.
    pub(super) is_bisected: bool,
    has_one_draw: bool,
    /// One for each draw.
    pub(super) baselines: Vec<DrawBaseline<'a>>,
    /// The index of the baseline that last showed a mismatch. It is tried first, since other dumps tend to have the
    /// same fault.
    failing_baseline: AtomicUsize,
}

pub(super) struct DrawBaseline<'a> {
    /// What findings call its inputs.
    pub(super) name: String,
    pub(super) baseline: Baseline<'a>,
}

/// The faults that a run of a version looks for before it stops.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    AnyFault,
    Mismatch,
}

impl<'a> Examination<'a> {
    /// Runs the reference, which is the kernel of `plan`.
    pub fn new(versions: &'a Versions, plan: InputPlan<'a>, call: Option<&Call>, cost: &Cost) -> Result<Self> {
        let Versions { engine, bisection, .. } = *versions;
        let reference = plan.kernel;
        let arguments = plan.arguments()?;
        let is_large = total_bytes(&arguments) > LARGE_ARGUMENTS || cost.is_large();
        let is_searched = !bisection.every_dump && (is_large || versions.always_searches);
        let choices = plan.choices(&arguments);
        let mut comparator = Comparator::new(bisection.tolerance, &engine.settings.sim);
        if !is_searched {
            // The versions run in parallel instead.
            comparator.options.threads = Some(1);
        }
        let run_reference = |name: String, arguments| -> Result<DrawBaseline> {
            let baseline = Baseline::new(engine, reference, arguments, comparator.clone())?;
            Ok(DrawBaseline { name, baseline: baseline.with_relative_timeout() })
        };
        let mut baselines = Vec::new();
        // A model takes seconds to run, and its kernels will each get all the draws.
        let is_model =
            versions.history.role == Role::Program && (is_large || reference.constant_bytes() > LARGE_ARGUMENTS);
        let has_one_draw = is_model && !bisection.every_dump;
        for plan in if has_one_draw { vec![plan.clone()] } else { plan.draws() } {
            baselines.push(run_reference(inputs_name(plan.random_draw()), plan.arguments()?)?);
        }
        if let Some(passed) = call.and_then(|call| call.arguments(reference)) {
            let passed = run_reference("the values that the host passes".to_owned(), passed)?;
            // Random values may break what the host guarantees, such as the range of an index.
            baselines.retain(|random| !random.baseline.has_findings_beyond(&passed.baseline));
            baselines.push(passed);
        }
        let launch = reference.with_constants_in(versions.launch.clone());
        Ok(Examination {
            versions,
            plan,
            launch,
            choices,
            is_searched,
            is_bisected: is_searched && cost.is_huge(),
            has_one_draw,
            baselines,
            failing_baseline: AtomicUsize::new(0),
        })
    }

    /// Runs `versions`, of which the first is the reference, and fills in their statuses.
    pub fn run(&mut self, versions: &[usize], statuses: &mut [Status]) {
        self.run_versions(versions, statuses);
        if let Some(baseline) = self.failing_stress_draw(statuses) {
            self.failing_baseline.store(self.baselines.len(), Ordering::Relaxed);
            self.baselines.push(baseline);
            for &version in versions {
                statuses[version] = Status::Untried;
            }
            self.run_versions(versions, statuses);
        }
    }

    /// The first stress draw on which the last dump that ran has a new fault. The other dumps get only that stress
    /// draw.
    fn failing_stress_draw(&self, statuses: &[Status]) -> Option<DrawBaseline<'a>> {
        let (version, faults) =
            self.versions.history.steps.iter().rev().find_map(|step| match &statuses[step.version] {
                Status::Ran(faults) => Some((step.version, faults)),
                _ => None,
            })?;
        if faults.mismatches || self.has_one_draw || self.versions.engine.settings.backend == Backend::Gpu {
            return None;
        }
        let kernel = self.lower(version).ok()?;
        let ordinary = &self.baselines[0].baseline;
        let mut known = ordinary.execution.findings.clone();
        if faults.any() {
            known.extend(ordinary.run_candidate(&kernel, Backend::Sim, None).ok()?.execution.findings);
        }
        let has_tolerance = self.versions.bisection.tolerance.is_some();
        stress_draws(&self.plan, has_tolerance).into_iter().find_map(|draw| {
            let baseline = ordinary.under_stress(&self.plan, draw, &known)?;
            let is_wrong = baseline.run_candidate(&kernel, Backend::Sim, None).ok()?.has_new_fault(&known)
                && ordinary.is_wrong_again(&self.plan, draw, &kernel, &known);
            is_wrong.then_some(DrawBaseline { name: draw.to_string(), baseline })
        })
    }

    fn lower(&self, version: usize) -> Result<Kernel> {
        self.versions.lower(&self.versions.history.versions[version], &self.launch)
    }

    pub(super) fn run_candidate<'k>(
        &'k self,
        index: usize,
        kernel: &'k Kernel,
        earlier: Option<&Kernel>,
    ) -> Result<CandidateRun<'k>> {
        let baseline = &self.baselines[index].baseline;
        let earlier = earlier.map(|kernel| baseline.run_candidate(kernel, Backend::Sim, None)).transpose()?;
        baseline.run_candidate(kernel, self.versions.engine.settings.backend, earlier.as_ref())
    }

    fn faults(&self, version: usize, earlier: Option<&Kernel>, goal: Goal) -> Result<Faults> {
        let kernel = self.lower(version)?;
        let mut faults = Faults::default();
        let first = if self.is_searched { self.failing_baseline.load(Ordering::Relaxed) } else { 0 };
        for index in (first..self.baselines.len()).chain(0..first) {
            let run = self.run_candidate(index, &kernel, earlier)?;
            faults.add(&run.execution.findings);
            if run.mismatches() {
                self.failing_baseline.store(index, Ordering::Relaxed);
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

    /// Fills in the statuses of `versions`, or if it is searched, of those that decide the verdict.
    fn run_versions(&self, versions: &[usize], statuses: &mut [Status]) {
        if self.is_searched {
            self.run_backwards(versions, statuses);
        } else {
            self.run_in_parallel(versions, None, statuses);
        }
        self.retry_with_hidden_rounding(versions, statuses);
    }

    fn run_in_parallel(&self, versions: &[usize], earlier: Option<&Kernel>, statuses: &mut [Status]) {
        let run = |&version: &usize| {
            let status = self.status(version, earlier, Goal::Mismatch);
            self.versions.progress.step();
            status
        };
        let found: Vec<Status> = versions.par_iter().map(run).collect();
        for (&version, status) in versions.iter().zip(found) {
            statuses[version] = status;
        }
    }

    /// Runs dumps from the last to the first that is right. A binary search could land on a fault that is mended later.
    fn run_backwards(&self, versions: &[usize], statuses: &mut [Status]) {
        let mut reference_faults = Faults::default();
        for draw in &self.baselines {
            reference_faults.add(&draw.baseline.execution.findings);
        }
        statuses[versions[0]] = Status::Ran(reference_faults);

        let mut goal = Goal::Mismatch;
        let steps = self.versions.history.steps.iter().map(|step| step.version);
        let mut remaining: Vec<usize> = steps.filter(|version| versions.contains(version)).collect();
        if self.is_bisected {
            self.skip_mismatches(&mut remaining, statuses);
        }
        for version in remaining.into_iter().rev() {
            if let Status::Untried = statuses[version] {
                statuses[version] = self.status(version, None, goal);
                self.versions.progress.step();
            }
            let Status::Ran(faults) = &statuses[version] else { continue };
            if !faults.any() {
                break;
            }
            if !faults.mismatches {
                goal = Goal::AnyFault;
            }
        }
    }

    /// Removes the dumps with wrong numbers from the end of `remaining`. A binary search finds the first dump with the
    /// same wrong bits, so the result is wrong only if a fault is fixed and then comes back unchanged.
    fn skip_mismatches(&self, remaining: &mut Vec<usize>, statuses: &mut [Status]) {
        let baseline = &self.baselines[self.failing_baseline.load(Ordering::Relaxed)].baseline;
        let mut hashes = FxHashMap::default();
        let mut wrong_outputs = |version: usize| {
            *hashes.entry(version).or_insert_with(|| {
                let kernel = self.lower(version).ok()?;
                let run = baseline.run_unchecked(&kernel, self.versions.engine.settings.backend).ok()?;
                self.versions.progress.step();
                run.mismatches().then(|| run.output_hash())
            })
        };
        while let Some(last) = remaining.pop_if(|&mut last| wrong_outputs(last).is_some()) {
            let outputs = wrong_outputs(last);
            let first = remaining.partition_point(|&version| wrong_outputs(version) != outputs);
            remaining.truncate(first);
        }
        for (version, _) in hashes.into_iter().filter(|(_, outputs)| outputs.is_some()) {
            statuses[version] = Status::Ran(Faults::of_mismatch());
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
        let suspects: Vec<usize> =
            versions.iter().copied().filter(|&version| mismatches(version) && hides_rounding(version)).collect();
        self.run_in_parallel(&suspects, Some(&earlier), statuses);
    }
}
