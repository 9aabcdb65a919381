//! Runs the versions of one kernel against the earliest, and finds where it goes wrong.

use super::history::{History, Step, has_interface};
use super::verdict::{Mended, NotRun, Verdict};
use super::{Banner, Bisection, diff};
use crate::compare::{Attempt, Trial, noting_inputs};
use crate::inputs::Recipe;
use crate::progress::Progress;
use crate::{Backend, Engine, Error, Kernel, Launch, Result};
use rayon::prelude::*;
use std::path::Path;
use warpcheck_ir::{Op, ParameterKind};

/// With more bytes of arguments than this, running every dump would take longer than a user waits.
const LARGE_KERNEL: usize = 4 << 20;
/// The same goes for more threads than this, which IREE gives even a small product whose shape is dynamic.
const LARGE_LAUNCH: u64 = 1 << 20;

#[derive(Clone)]
enum Status {
    /// With the stored bits of the narrowest type that it rounds to.
    Right(u32),
    Wrong {
        fault: String,
        precision: u32,
    },
    NotRun(Error),
    Untried,
}

/// A kernel's history, with the reference's runs on each kind of input.
struct Examination<'a> {
    engine: &'a Engine,
    bisection: &'a Bisection<'a>,
    history: &'a History<'a>,
    launch: Launch,
    /// Whether a binary search chooses the dumps.
    searches: bool,
    trials: Vec<(Trial<'a>, String)>,
}

/// The verdict on a kernel. If it is wrong, `save` gets its last good and first bad dumps.
pub(super) fn examine(
    engine: &Engine,
    bisection: &Bisection,
    history: &History,
    save: Option<&Path>,
    progress: &Progress,
) -> Result<Verdict> {
    let Bisection { launch, limits, .. } = bisection;
    let launch =
        Launch { function: Some(history.name.to_owned()), target: launch.target.or(history.target), ..launch.clone() };
    let lower = |version: usize| Kernel::within(history.versions[version].clone(), &launch, *limits);
    let mut statuses = vec![Status::Untried; history.versions.len()];

    // Until IREE fixes a dispatch's interface, its arguments may change. Those dumps count only if they did not.
    let fixed = history.versions.iter().position(|source| has_interface(source.text())).unwrap_or(0);
    let lowered = (fixed..statuses.len()).find_map(|version| lower(version).ok());
    let is_alike = |version: &usize| {
        lower(*version).is_ok_and(|early| lowered.as_ref().is_some_and(|late| has_same_buffers(&early, late)))
    };
    let versions: Vec<usize> = (0..fixed).filter(is_alike).chain(fixed..statuses.len()).collect();

    for (position, &version) in versions.iter().enumerate() {
        let kernel = lower(version);
        let examination = kernel.as_ref().map_err(Error::clone).and_then(|reference| {
            let Launch { constants, workload, .. } = lowered.as_ref().unwrap_or(reference).launch.clone();
            let launch = Launch { constants, workload, ..launch.clone() };
            let last = versions
                .iter()
                .rev()
                .find_map(|&version| Kernel::within(history.versions[version].clone(), &launch, *limits).ok());
            let (trials, searches) = trials(engine, bisection, reference, last.as_ref().map_or(0, threads))?;
            Ok(Examination { engine, bisection, history, launch, searches, trials })
        });
        match examination {
            Ok(examination) => {
                examination.judge_versions(&versions[position..], &mut statuses, progress);
                let mut verdict = tell(history, &versions, &statuses);
                verdict.searched = examination.searches;
                examination.explain(&mut verdict, save)?;
                return Ok(verdict);
            }
            Err(error) => statuses[version] = Status::NotRun(error),
        }
    }
    Ok(tell(history, &versions, &statuses))
}

fn has_same_buffers(early: &Kernel, late: &Kernel) -> bool {
    let layouts = |kernel: &Kernel| -> Option<Vec<_>> {
        let layout = |parameter: &warpcheck_ir::Parameter| match &parameter.kind {
            ParameterKind::Bytes { view } => Some((parameter.number, view.clone()?)),
            _ => None,
        };
        kernel.program.parameters.iter().map(layout).collect()
    };
    late.launch.constants.as_ref().is_none_or(Vec::is_empty)
        && layouts(early).is_some_and(|early| Some(early) == layouts(late))
}

/// The threads of the launches whose sizes are known before the run.
fn threads(kernel: &Kernel) -> u64 {
    let (host, mut threads) = (&kernel.program.host, 0u64);
    host.body.walk(&mut |inst| {
        if let Op::Launch(launch) = &inst.op {
            let sizes = launch.grid.iter().chain(&launch.block).filter_map(|&size| host.constant(size));
            threads = threads.saturating_add(sizes.fold(1, u64::saturating_mul));
        }
    });
    threads
}

/// The reference's runs, and whether the kernel is so large that a binary search must choose the dumps.
fn trials<'a>(
    engine: &'a Engine,
    bisection: &Bisection,
    reference: &'a Kernel,
    threads: u64,
) -> Result<(Vec<(Trial<'a>, String)>, bool)> {
    let (recipe, mut searches) =
        (Recipe { fill: true, ..Recipe::new(reference, &bisection.inputs, &engine.settings) }, false);
    let trial = |recipe: &Recipe| {
        let (arguments, mut judge) = (recipe.arguments()?, engine.judge(bisection.tolerance));
        let bytes: usize = arguments.iter().map(|array| array.bytes().len()).sum();
        searches = !bisection.every_dump && (bytes > LARGE_KERNEL || threads > LARGE_LAUNCH);
        // Where all dumps run, they share the cores among themselves.
        judge.options.threads = if searches { judge.options.threads } else { Some(1) };
        Ok((Trial::new(engine, reference, arguments, judge)?.with_patience(), recipe.description()))
    };
    Ok((recipe.draws().iter().map(trial).collect::<Result<_>>()?, searches))
}

impl Examination<'_> {
    fn lower(&self, version: usize) -> Result<Kernel> {
        Kernel::within(self.history.versions[version].clone(), &self.launch, self.bisection.limits)
    }

    /// The first attempt in which `kernel` is wrong, with the number of its trial.
    fn fault<'k>(&'k self, kernel: &'k Kernel, precedent: Option<&'k Kernel>) -> Result<Option<(usize, Attempt<'k>)>> {
        for (index, (trial, _)) in self.trials.iter().enumerate() {
            let precedent = precedent.map(|kernel| trial.attempt(kernel, Backend::Sim, None)).transpose()?;
            let attempt = trial.attempt(kernel, self.engine.settings.backend, precedent.as_ref())?;
            if attempt.is_wrong() {
                return Ok(Some((index, attempt)));
            }
        }
        Ok(None)
    }

    fn status(&self, version: usize, precedent: Option<&Kernel>) -> Status {
        let judge = |kernel: Kernel| {
            let narrowest = crate::compare::Roundings::of(&kernel.program.host).narrowest;
            let precision = narrowest.map_or(u32::MAX, crate::Float::mantissa_bits);
            let Some((_, attempt)) = self.fault(&kernel, precedent)? else { return Ok(Status::Right(precision)) };
            let fault =
                attempt.execution.findings.first().map(|finding| format!("{}: {}", finding.kind, finding.message));
            Ok(Status::Wrong { fault: fault.unwrap_or("its outputs differ".to_owned()), precision })
        };
        self.lower(version).and_then(judge).unwrap_or_else(Status::NotRun)
    }

    /// Fills in the statuses of `versions`, or of those that a binary search needs.
    fn judge_versions(&self, versions: &[usize], statuses: &mut [Status], progress: &Progress) {
        let mut judge = |versions: &[usize], precedent: Option<&Kernel>| {
            let judged: Vec<Status> =
                versions.par_iter().map(|&version| (self.status(version, precedent), progress.step()).0).collect();
            versions.iter().zip(&judged).for_each(|(&version, status)| statuses[version] = status.clone());
            judged
        };
        if self.searches {
            search(versions, |version| judge(&[version], None).remove(0));
        } else {
            judge(versions, None);
        }

        // Late passes turn a narrow type's rounding into integer ops, where it cannot be measured.
        let right = |&version: &usize| {
            if let Status::Right(precision) = statuses[version] { Some((precision, version)) } else { None }
        };
        if let Some((narrowest, version)) = versions.iter().filter_map(right).min() {
            let hides = |later: &usize| {
                *later > version && matches!(statuses[*later], Status::Wrong { precision, .. } if precision > narrowest)
            };
            let doubted: Vec<usize> = versions.iter().copied().filter(hides).collect();
            let precedent = doubted.first().and_then(|_| self.lower(version).ok());
            let judged: Vec<Status> =
                doubted.par_iter().map(|&version| self.status(version, precedent.as_ref())).collect();
            doubted.into_iter().zip(judged).for_each(|(version, status)| statuses[version] = status);
        }
    }

    /// Adds the findings and the diff of the first bad dump, if there is one, and saves it.
    fn explain(&self, verdict: &mut Verdict, save: Option<&Path>) -> Result<()> {
        let lower = |banner: &Option<Banner>| {
            let line = banner.as_ref().map(|banner| banner.line);
            let step = self.history.steps.iter().find(|step| Some(step.dump.banner.line) == line);
            step.map(|step| Kernel::within(step.source(), &self.launch, self.bisection.limits)).transpose()
        };
        let Some(bad) = lower(&verdict.first_bad)? else { return Ok(()) };
        let good = lower(&verdict.last_good)?;
        let Some((index, attempt)) = self.fault(&bad, None)? else { return Ok(()) };
        let (trial, inputs) = &self.trials[index];
        verdict.findings = noting_inputs(trial.findings(&attempt), inputs);
        verdict.diff =
            good.as_ref().map(|good| diff::relevant(&good.source, &bad.source, &verdict.findings)).unwrap_or_default();
        if let Some(folder) = save {
            trial.save(&attempt, &folder.join("bad"))?;
            if let Some(good) = &good {
                trial.save(&trial.attempt(good, self.engine.settings.backend, None)?, &folder.join("good"))?;
            }
        }
        Ok(())
    }
}

/// Judges the first and the last of `versions` that run, and if the last is wrong, enough to find a change to wrong.
fn search(versions: &[usize], mut judge: impl FnMut(usize) -> Status) {
    let mut open = versions[1..].to_vec();
    judge(versions[0]);
    let mut ends_wrong = false;
    while !open.is_empty() {
        let middle = if ends_wrong { open.len() / 2 } else { open.len() - 1 };
        match judge(open.remove(middle)) {
            Status::Right(_) => drop(open.drain(..middle)),
            Status::Wrong { .. } => (_, ends_wrong) = (open.truncate(middle), true),
            Status::NotRun(_) | Status::Untried => {}
        }
    }
}

/// Reads the verdict off the statuses of the `versions` that count.
fn tell(history: &History, versions: &[usize], statuses: &[Status]) -> Verdict {
    let ran = versions
        .iter()
        .filter(|&&version| matches!(statuses[version], Status::Right(_) | Status::Wrong { .. }))
        .count();
    let mut verdict = Verdict { kernel: history.name.to_owned(), dumps: versions.len(), ran, ..Verdict::default() };
    let mut fault_so_far = String::new();
    let mut listed = vec![false; statuses.len()];
    let mut previous: Option<&Banner> = None;
    for &Step { dump, version, .. } in &history.steps {
        // A dump from before a pass shows the work of the pass before that.
        let maker = previous.replace(&dump.banner).filter(|_| dump.banner.before);
        let banner = maker.map_or(dump.banner.clone(), |maker| Banner {
            line: dump.banner.line,
            before: false,
            ..maker.clone()
        });
        match &statuses[version] {
            Status::Untried => continue,
            Status::NotRun(error) => {
                verdict.ends_unseen = true;
                if !std::mem::replace(&mut listed[version], true) {
                    verdict.not_run.push(NotRun { dump: banner, error: error.clone() });
                }
                continue;
            }
            Status::Right(_) => {
                let fault = std::mem::take(&mut fault_so_far);
                verdict.mended.extend(verdict.first_bad.take().map(|from| Mended {
                    from,
                    until: banner.clone(),
                    fault,
                }));
                verdict.last_good = Some(banner.clone());
            }
            Status::Wrong { fault, .. } if verdict.first_bad.is_none() => {
                (verdict.first_bad, fault_so_far) = (Some(banner.clone()), fault.clone());
            }
            Status::Wrong { .. } => {}
        }
        verdict.ends_unseen = false;
        verdict.reference.get_or_insert(banner);
    }
    verdict
}
