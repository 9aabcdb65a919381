//! Runs two kernels on the same inputs, and compares what they computed.
//!
//! `baseline` runs the reference and then a candidate, whose arguments `pairing` makes from the reference's.

mod baseline;
mod pairing;

pub use baseline::Closeness;
pub(super) use baseline::{Baseline, CandidateRun};

use crate::array::Draw;
use crate::diagnostic::{Error, Finding, Result};
use crate::engine::{Backend, Choices, Engine, Report};
use crate::inputs::{InputPlan, Inputs};
use crate::kernel::{Kernel, declared_type, has_unknown_size};
use crate::numerics::{Comparator, Tolerance};
use pairing::Pairing;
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
    /// A folder for the candidate as a case, with the inputs on which it is wrong, or else the last ones.
    pub save: Option<&'a Path>,
}

impl<'a> Comparison<'a> {
    /// On the simulator, with random inputs.
    pub fn new(reference: &'a Kernel, candidate: &'a Kernel) -> Comparison<'a> {
        Comparison { reference, candidate, backend: Backend::Sim, inputs: Inputs::new(), tolerance: None, save: None }
    }
}

/// What a comparison came to.
#[derive(Clone, Debug, Default)]
pub struct ComparisonOutcome {
    pub choices: Choices,
    /// One for each set of inputs that was run, in order.
    pub draws: Vec<DrawOutcome>,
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
        let Comparison { reference, candidate, backend, tolerance, mut save, .. } = *comparison;
        let plans = self.plan_for_pair(reference, candidate, &comparison.inputs)?.draws();
        let progress = self.progress("comparing", Some(plans.len()));
        let mut outcome = ComparisonOutcome::default();
        for (index, plan) in plans.iter().enumerate() {
            let arguments = plan.arguments()?;
            if index == 0 {
                outcome.choices = plan.choices(&arguments);
            }
            let baseline = Baseline::new(self, reference, arguments, Comparator::new(tolerance, &self.settings.sim))?;
            report.runs.push(baseline.execution.timing.clone());
            report.add_new(baseline.execution.findings.clone());
            let run = baseline.run_candidate(candidate, backend, None)?;
            report.runs.push(run.execution.timing.clone());
            report.add_new(naming_draw(baseline.findings(&run), plan.random_draw()));

            let closeness = baseline.closeness(&run);
            if closeness != Closeness::Stopped && !run.has_outputs() {
                let message = "the kernels write, return and print nothing, so there is nothing to compare";
                return Err(Error::invalid(message));
            }
            outcome.draws.push(DrawOutcome { draw: plan.random_draw(), closeness });
            let is_last = matches!(closeness, Closeness::Stopped | Closeness::Different) || index + 1 == plans.len();
            if (is_last || run.is_wrong())
                && let Some(folder) = save.take()
            {
                baseline.save(&run, folder)?;
            }
            if is_last {
                break;
            }
            progress.step();
        }
        Ok(outcome)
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

/// Says in each mismatch which inputs showed it.
pub(super) fn naming_draw(mut findings: Vec<Finding>, draw: Option<Draw>) -> Vec<Finding> {
    for finding in findings.iter_mut().filter(|finding| finding.kind == FindingKind::Mismatch) {
        finding.message += &format!(", on {}", inputs_name(draw));
    }
    findings
}

pub(crate) fn inputs_name(draw: Option<Draw>) -> String {
    draw.map_or("the given inputs".to_owned(), |draw| draw.to_string())
}
