//! Chooses a kernel's reference and the sizes to run it at, and has its other versions examined against that.

use super::examine::Examination;
use super::verdict::{Status, Verdict};
use super::versions::Versions;
use crate::diagnostic::Result;
use crate::inputs::{Fit, InputPlan, SizeStyle, Unknowns};
use crate::kernel::Kernel;
use std::path::Path;

/// The most threads times instructions of one run, where warpcheck chooses the sizes. There are dozens of runs.
const MAX_WORK: u64 = 1 << 29;
/// Two of anything still show whether its index is used.
const LEAST_SIZE: u64 = 2;

/// The reference is the earliest version that runs. If the kernel is wrong, `save` gets the dumps on either side.
pub(super) fn verdict(versions: &Versions, save: Option<&Path>) -> Result<Verdict> {
    let Versions { engine, bisection, history, .. } = *versions;
    let comparable = versions.comparable();
    let mut statuses = vec![Status::Untried; history.versions.len()];
    for (position, &version) in comparable.iter().enumerate() {
        let reference = match versions.lower(&history.versions[version], &versions.launch) {
            Ok(reference) => reference,
            Err(error) => {
                statuses[version] = Status::NotRun(error);
                continue;
            }
        };
        let plan = InputPlan { random_inputs: true, ..InputPlan::new(&reference, &bisection.inputs, &engine.settings) };
        let mut fit = match Fit::find(Unknowns::of(&plan), SizeStyle::Odd, &engine.settings.sim, None) {
            Ok(fit) => fit,
            Err(error) => {
                let verdict = Verdict::of(history, comparable.len(), &statuses);
                return Ok(Verdict { final_error: Some(error), needs_inputs: true, ..verdict });
            }
        };
        let last = shrink_to_budget(versions, &mut fit)?;
        let guess = fit.guess()?;
        match Examination::new(versions, guess.plan(), last.as_ref().map_or(0, Kernel::static_threads)) {
            Ok(mut examination) => {
                examination.run(&comparable[position..], &mut statuses);
                let mut verdict = Verdict::of(history, comparable.len(), &statuses);
                examination.explain(&mut verdict, &statuses, save)?;
                return Ok(verdict);
            }
            Err(error) => statuses[version] = Status::NotRun(error),
        }
    }
    Ok(Verdict::of(history, comparable.len(), &statuses))
}

/// Shrinks the guessed sizes that make the last version's launch too much work, and returns that version.
fn shrink_to_budget(versions: &Versions, fit: &mut Fit) -> Result<Option<Kernel>> {
    let work = |kernel: &Option<Kernel>| {
        kernel.as_ref().map_or(0, |it| it.static_threads().saturating_mul(it.instruction_count()))
    };
    let mut last = versions.last(fit.guess()?.kernel());
    for group in 0..fit.groups.len() {
        if work(&last) <= MAX_WORK {
            break;
        }
        let mut smaller = fit.clone();
        smaller.resize(group, (fit.size_of(group) * MAX_WORK / work(&last)).max(LEAST_SIZE));
        let Ok(guess) = smaller.guess() else { continue };
        let smaller_last = versions.last(guess.kernel());
        if smaller_last.is_some() && work(&smaller_last) < work(&last) && smaller.fits(&versions.engine.settings.sim) {
            *fit = smaller;
            last = smaller_last;
        }
    }
    Ok(last)
}
