//! Runs two kernels on the same inputs, and compares what they computed.
//!
//! - `trial` runs the reference and then a candidate, whose arguments `pairing` makes from the reference's.
//! - `judge` rules on each output. `jitter` and `noise` tell it how much rounding can explain.
//! - `mismatch` and `picture` describe what is wrong.

mod jitter;
mod judge;
mod mismatch;
mod noise;
mod pairing;
mod picture;
mod printed;
mod tolerance;
mod trial;

pub(crate) use jitter::Roundings;
pub(crate) use judge::{Judge, Ruling, Witness};
pub(crate) use mismatch::Difference;
pub use tolerance::Tolerance;
pub(crate) use tolerance::last_place;
pub(crate) use trial::{Attempt, Trial};

use crate::array::Draw;
use crate::inputs::{Recipe, is_open};
use crate::progress::Progress;
use crate::{Backend, Engine, Error, Finding, Inputs, Kernel, Report, Result};
use pairing::Pairing;
use std::path::Path;
use warpcheck_ir::ParameterKind;

/// Two kernels that should compute the same. They may be one kernel, to hold a GPU against the simulator.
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

impl<'a> Recipe<'a> {
    /// The recipe once for each kind of values, or just once if nothing in it is random.
    pub(crate) fn draws(&self) -> Vec<Recipe<'a>> {
        // With random values in the outputs too, a store to what should be left alone shows.
        let drawn = |draw| Recipe { draw, fill_outputs: self.fill && draw == Draw::Negative, ..self.clone() };
        Draw::ALL.into_iter().take(if self.is_random() { Draw::ALL.len() } else { 1 }).map(drawn).collect()
    }

    /// What to call the inputs that it makes.
    pub(crate) fn description(&self) -> String {
        if self.is_random() { self.draw.to_string() } else { "the given inputs".to_owned() }
    }
}

impl Engine {
    /// Runs both kernels on several kinds of input, until one shows a difference.
    ///
    /// The findings go to `report`. Returns a line for each kind of input, which says how near the outputs were.
    pub fn compare(&self, comparison: &Comparison, report: &mut Report) -> Result<Vec<String>> {
        let Comparison { reference, candidate, backend, tolerance, save, .. } = *comparison;
        let recipes = self.recipe_for(reference, candidate, &comparison.inputs)?.draws();
        let progress = Progress::new(self.settings.progress, "comparing", Some(recipes.len()));
        let (mut lines, mut saved) = (Vec::new(), false);
        for (index, recipe) in recipes.iter().enumerate() {
            let arguments = recipe.arguments()?;
            report.notes.extend(recipe.choices(&arguments).filter(|_| index == 0));
            let trial = Trial::new(self, reference, arguments, self.judge(tolerance))?;
            report.runs.push(trial.execution.timing.clone());
            report.add_new(trial.execution.findings.clone());
            let attempt = trial.attempt(candidate, backend, None)?;
            report.runs.push(attempt.execution.timing.clone());
            report.add_new(noting_inputs(trial.findings(&attempt), &recipe.description()));

            let stopped = trial.execution.stopped() || attempt.execution.stopped();
            if !stopped && !attempt.has_outputs() {
                return Err(Error::invalid(
                    "the kernels write, return and print nothing, so there is nothing to compare",
                ));
            }
            lines.push(format!(
                "{}: {}",
                recipe.description(),
                match attempt.tolerance() {
                    _ if stopped => "a run was stopped".to_owned(),
                    _ if attempt.mismatches() => "the outputs differ".to_owned(),
                    Some(tolerance) => format!("the outputs agree within {tolerance}"),
                    None => "the outputs are equal".to_owned(),
                }
            ));
            let last = stopped || attempt.mismatches() || index + 1 == recipes.len();
            if let Some(folder) = save.filter(|_| !saved && (last || attempt.is_wrong())) {
                trial.save(&attempt, folder)?;
                saved = true;
            }
            if last {
                break;
            }
            progress.step();
        }
        Ok(lines)
    }

    /// How to make the reference's arguments. The candidate's types fill in what the reference's leave open.
    pub(crate) fn recipe_for<'a>(
        &self,
        reference: &'a Kernel,
        candidate: &Kernel,
        inputs: &'a Inputs,
    ) -> Result<Recipe<'a>> {
        let mut recipe = Recipe { fill: true, ..Recipe::new(reference, inputs, &self.settings) };
        let pairing = Pairing::of(reference, candidate)?;
        for (index, ours) in reference.program.parameters.iter().enumerate().filter(|(_, p)| is_open(&p.kind)) {
            let layout = pairing.twin(candidate, index).and_then(|twin| match &twin.kind {
                ParameterKind::Array { element, shape } => {
                    Some((*element, shape.iter().copied().collect::<Option<_>>()?))
                }
                ParameterKind::Bytes { view } => view.clone(),
                ParameterKind::Scalar(_) => None,
            });
            recipe.layouts.extend(layout.map(|layout| (ours.number, layout)));
        }
        Ok(recipe)
    }

    pub(crate) fn judge(&self, given: Option<Tolerance>) -> Judge {
        Judge { given, extreme_inputs: false, options: self.settings.sim.clone() }
    }
}

/// Says in each mismatch which inputs showed it.
pub(crate) fn noting_inputs(mut findings: Vec<Finding>, inputs: &str) -> Vec<Finding> {
    for finding in findings.iter_mut().filter(|finding| finding.kind == crate::FindingKind::Mismatch) {
        finding.message += &format!(", on {inputs}");
    }
    findings
}
