//! Runs two kernels on the same inputs, and compares what they computed. A *draw* is one set of random inputs.
//!
//! | module | job |
//! |---|---|
//! | `pairing` | makes the candidate's arguments from the reference's, and pairs their outputs |
//! | `baseline` | runs the reference on one draw, and compares candidates with that run |
//! | `stress`, `exemptions` | the draws with extreme values, and which differences count on those |
//! | `atomic_order` | refuses an output that depends on the order of atomics |
//! | `dispatches` | finds the first dispatch at which two whole programs differ |
//! | `findings` | turns a difference into findings and a saved case |

mod atomic_order;
mod baseline;
mod dispatches;
mod exemptions;
mod findings;
mod pairing;
mod stress;

pub use baseline::Closeness;
pub(super) use baseline::{Baseline, CandidateRun};
pub use dispatches::DifferingDispatch;
pub(crate) use findings::{inputs_name, naming_inputs};
pub(super) use stress::stress_draws;

use super::watch::{Watch, WatchOutcome};
use crate::array::{Array, Draw};
use crate::diagnostic::{Error, Result};
use crate::engine::{Backend, Choices, Engine, Execution, Report};
use crate::inputs::{Candidate, Fit, InputPlan, Inputs, SizeStyle, Unknowns};
use crate::kernel::{Kernel, declared_type, has_unknown_size};
use crate::numerics::{Comparator, Tolerance};
use pairing::Pairing;
use std::ops::ControlFlow;
use std::path::Path;
use warpcheck_ir::FindingKind;

/// Two kernels that should compute the same. They may be one kernel, to compare a GPU with the simulator.
#[derive(Clone)]
pub struct Comparison<'a> {
    /// It always runs on the simulator.
    pub reference: &'a Kernel,
    pub candidate: &'a Kernel,
    /// Where the candidate runs.
    pub backend: Backend,
    /// By the reference's numbers. Whatever else it reads is random.
    pub inputs: Inputs,
    /// By default, what the kernels' rounding can explain.
    pub tolerance: Option<Tolerance>,
    /// Where to save the candidate as a case. It gets the inputs on which its outputs differ, else the first on which
    /// it has a finding, else those of the last ordinary draw.
    pub save: Option<&'a Path>,
    /// Values of the candidate to show, on the inputs on which it differs, or else on the first ones.
    pub watch: Option<Watch>,
}

impl<'a> Comparison<'a> {
    /// On the simulator, with random inputs.
    pub fn new(reference: &'a Kernel, candidate: &'a Kernel) -> Comparison<'a> {
        Comparison {
            reference,
            candidate,
            backend: Backend::Sim,
            inputs: Inputs::new(),
            tolerance: None,
            save: None,
            watch: None,
        }
    }
}

/// The outcome of a comparison.
#[derive(Clone, Debug, Default)]
pub struct ComparisonOutcome {
    pub choices: Choices,
    /// One for each set of inputs that was run, in order.
    pub draws: Vec<DrawOutcome>,
    /// Where two of IREE's programs begin to differ.
    pub first_dispatch: Option<DifferingDispatch>,
    /// Only with [`Comparison::watch`].
    pub watched: Option<WatchOutcome>,
}

#[derive(Clone, Debug)]
pub struct DrawOutcome {
    /// `None` if all inputs were given.
    pub draw: Option<Draw>,
    pub closeness: Closeness,
}

impl Engine {
    /// Runs both kernels on several draws of inputs, until one shows a difference. The findings go to `report`.
    pub fn compare(&self, comparison: &Comparison, report: &mut Report) -> Result<ComparisonOutcome> {
        // The draws leave out findings that their report already holds, so it must hold none of other kernels.
        let mut own = Report::default();
        let outcome = self.compare_on_draws(comparison, &mut own);
        report.findings.append(&mut own.findings);
        report.runs.append(&mut own.runs);
        outcome
    }

    fn compare_on_draws(&self, comparison: &Comparison, report: &mut Report) -> Result<ComparisonOutcome> {
        let guess = self.fit_for_pair(comparison.reference, comparison.candidate, &comparison.inputs)?.guess()?;
        let plan = guess.plan();
        let is_one_kernel = std::ptr::eq(comparison.reference, comparison.candidate);
        let candidate = comparison.candidate.following(plan.kernel)?;
        let candidate = if is_one_kernel { plan.kernel } else { &candidate };
        let ordinary = plan.draws();
        // A GPU's own functions are coarse on large values, which is no fault of the kernel.
        let stress = match comparison.backend {
            Backend::Sim => stress_draws(&plan, comparison.tolerance.is_some()),
            Backend::Gpu => Vec::new(),
        };
        let progress = self.progress("comparing", Some(ordinary.len() + stress.len()));
        let mut recorder = DrawRecorder {
            report,
            outcome: ComparisonOutcome::default(),
            save: comparison.save,
            has_saved: false,
            watch: comparison.watch.as_ref(),
        };

        let mut last = None;
        for plan in &ordinary {
            let arguments = plan.arguments()?;
            if recorder.outcome.draws.is_empty() {
                recorder.outcome.choices = plan.choices(&arguments);
            }
            let comparator = Comparator::new(comparison.tolerance, &self.settings.sim);
            let baseline = last.insert(Baseline::new(self, plan.kernel, arguments, comparator)?);
            recorder.report.add_new(baseline.execution.findings.clone());
            let run = baseline.run_candidate(candidate, comparison.backend, None)?;
            if baseline.closeness(&run) != Closeness::Stopped && !run.has_outputs() {
                let message = "the kernels write, return and print nothing, so there is nothing to compare";
                return Err(Error::invalid(message));
            }
            if recorder.record(baseline, &run, plan.random_draw())?.is_break() {
                return Ok(recorder.outcome);
            }
            progress.step();
        }

        let ordinary = last.expect("there is a draw");
        for draw in stress {
            if recorder.try_stress(&ordinary, &plan, draw, candidate)?.is_break() {
                break;
            }
            progress.step();
        }
        if let Some(folder) = recorder.save.filter(|_| !recorder.has_saved) {
            ordinary.save(&ordinary.run_candidate(candidate, comparison.backend, None)?, folder)?;
        }
        Ok(recorder.outcome)
    }

    /// Sizes and scalars that suit the reference, and the candidate's assertions.
    fn fit_for_pair<'a>(&self, reference: &'a Kernel, candidate: &Kernel, inputs: &'a Inputs) -> Result<Fit<'a>> {
        let plan = self.plan_for_pair(reference, candidate, inputs)?;
        let pairing = Pairing::of(reference, candidate)?;
        let make_arguments = |arguments: &[Array], execution: &Execution| {
            pairing.arguments(candidate, arguments, |key| execution.output(key).map(|output| &output.array))
        };
        let second = Candidate { kernel: candidate, make_arguments: &make_arguments };
        // A kernel with no host code has a fixed launch, which may suit only whole tiles.
        let style = if candidate.launch.block.is_some() { SizeStyle::Round } else { SizeStyle::Odd };
        Fit::find(Unknowns::of(&plan), style, &self.settings.sim, second.has_preconditions().then_some(&second))
    }

    /// How to make the reference's arguments. The candidate's types give the sizes that the reference's do not state.
    pub(super) fn plan_for_pair<'a>(
        &self,
        reference: &'a Kernel,
        candidate: &Kernel,
        inputs: &'a Inputs,
    ) -> Result<InputPlan<'a>> {
        let mut plan = InputPlan { random_inputs: true, ..InputPlan::new(reference, inputs, &self.settings) };
        let pairing = Pairing::of(reference, candidate)?;
        for (index, parameter) in reference.program.parameters.iter().enumerate() {
            if has_unknown_size(&parameter.kind)
                && let Some(counterpart) = pairing.counterpart(candidate, index)
                && let Some(array_type) = declared_type(&counterpart.kind)
            {
                plan.array_types.insert(parameter.number, array_type);
            }
        }
        Ok(plan)
    }
}

/// Gathers what the draws of one comparison show.
struct DrawRecorder<'a> {
    report: &'a mut Report,
    outcome: ComparisonOutcome,
    save: Option<&'a Path>,
    has_saved: bool,
    watch: Option<&'a Watch>,
}

impl DrawRecorder<'_> {
    /// Breaks if further draws are of no use.
    fn record(&mut self, baseline: &Baseline, run: &CandidateRun, draw: Option<Draw>) -> Result<ControlFlow<()>> {
        self.report.runs.extend([baseline.execution.timing.clone(), run.execution.timing.clone()]);
        let mut findings = naming_inputs(baseline.findings(run), &inputs_name(draw));
        let closeness = baseline.closeness(run);
        if closeness == Closeness::Different
            && let Some(dispatch) = baseline.first_differing_dispatch(run)
        {
            for finding in findings.iter_mut().filter(|finding| finding.kind == FindingKind::Mismatch) {
                finding.kernel = dispatch.kernel.clone();
                finding.message +=
                    &format!("; the first dispatch that differs is number {}, {}", dispatch.number, dispatch.kernel);
            }
            self.outcome.first_dispatch = Some(dispatch);
        }
        self.report.add_new(findings);
        self.outcome.draws.push(DrawOutcome { draw, closeness });
        let is_decided = matches!(closeness, Closeness::Stopped | Closeness::Different);
        if let Some(watch) = self.watch.filter(|_| is_decided || self.outcome.watched.is_none()) {
            self.outcome.watched = Some(baseline.watch(run, watch)?);
        }
        if is_decided || (run.is_wrong() && !self.has_saved) {
            self.save(baseline, run)?;
        }
        Ok(if is_decided { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    /// A draw on which the outputs differ replaces an earlier one that only had a finding of the checks.
    fn save(&mut self, baseline: &Baseline, run: &CandidateRun) -> Result<()> {
        let Some(folder) = self.save else { return Ok(()) };
        if self.has_saved {
            std::fs::remove_dir_all(folder)?;
        }
        self.has_saved = true;
        baseline.save(run, folder)
    }

    fn try_stress(
        &mut self,
        ordinary: &Baseline,
        plan: &InputPlan,
        draw: Draw,
        candidate: &Kernel,
    ) -> Result<ControlFlow<()>> {
        let known = self.report.findings.clone();
        if let Some(baseline) = ordinary.under_stress(plan, draw, &known)
            && let Ok(run) = baseline.run_candidate(candidate, Backend::Sim, None)
            && (!run.has_new_fault(&known) || ordinary.is_wrong_again(plan, draw, candidate, &known))
        {
            return self.record(&baseline, &run, Some(draw));
        }
        self.outcome.draws.push(DrawOutcome { draw: Some(draw), closeness: Closeness::Inconclusive });
        Ok(ControlFlow::Continue(()))
    }
}
