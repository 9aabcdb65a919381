//! Bisects one kernel or program: chooses its reference and its sizes, and runs its other versions against that.

use super::budget;
use super::calls::{Call, Calls};
use super::examine::Examination;
use super::verdict::{Status, Verdict};
use super::versions::Versions;
use crate::diagnostic::Result;
use crate::inputs::{Fit, InputPlan, SizeStyle, Unknowns};
use std::path::Path;

/// The reference is the earliest version that runs. If the kernel is wrong, `save` gets the dumps on either side.
///
/// A dispatch takes its sizes from `call`, if there is one. A program's sizes must suit its `kernels` too, and it gives
/// the calls that it made.
pub(super) fn verdict(
    versions: &Versions,
    call: Option<&Call>,
    kernels: &[Versions],
    save: Option<&Path>,
) -> Result<(Verdict, Calls)> {
    let launch = call.map_or(versions.launch.clone(), |call| call.launch(versions.launch.clone()));
    let versions = &Versions { launch, ..versions.clone() };
    let Versions { engine, history, inputs, .. } = *versions;
    let comparable = versions.comparable();
    let mut statuses = vec![Status::Untried; history.versions.len()];
    for (position, &version) in comparable.iter().enumerate() {
        let reference = match versions.lower_version(version) {
            Ok(reference) => reference,
            Err(error) => {
                statuses[version] = Status::NotRun(error);
                continue;
            }
        };
        let plan = InputPlan { random_inputs: true, ..InputPlan::new(&reference, inputs, &engine.settings) };
        let unknowns = Unknowns::of(&plan);
        let fit = match call {
            Some(_) => Ok(Fit::uniform(unknowns, 1)),
            None => Fit::find(unknowns, SizeStyle::Odd, &engine.settings.sim, None),
        };
        let mut fit = match fit {
            Ok(fit) => fit,
            Err(error) => {
                let verdict = Verdict::of(history, comparable.len(), &statuses);
                return Ok((Verdict { final_error: Some(error), needs_inputs: true, ..verdict }, Calls::default()));
            }
        };
        let cost = budget::shrink(versions, kernels, &mut fit)?;
        let guess = fit.guess()?;
        match Examination::new(versions, guess.plan(), call, &cost) {
            Ok(mut examination) => {
                let end = versions.first_compiled().filter(|_| versions.skips_huge_codegen && cost.is_huge());
                let examined = comparable[position..].iter().copied();
                let examined: Vec<usize> =
                    examined.filter(|&it| it == version || end.is_none_or(|end| it < end)).collect();
                examination.run(&examined, &mut statuses);
                let mut verdict = Verdict::of(history, comparable.len(), &statuses);
                verdict.stops_early = examined.len() < comparable.len() - position;
                verdict.passed_constants = call.map(|call| call.constants.clone());
                examination.explain(&mut verdict, &statuses, save)?;
                return Ok((verdict, cost.calls));
            }
            Err(error) => statuses[version] = Status::NotRun(error),
        }
    }
    Ok((Verdict::of(history, comparable.len(), &statuses), Calls::default()))
}
