//! Examines all that a log holds: first its programs, and then each kernel as the programs call it.

use super::calls::Calls;
use super::history::History;
use super::iree;
use super::log::Banner;
use super::options::Bisection;
use super::reference;
use super::verdict::Verdict;
use super::versions::Versions;
use crate::diagnostic::{Finding, Result};
use crate::engine::Engine;
use crate::inputs::Inputs;
use std::fs;
use std::path::{Path, PathBuf};
use warpcheck_ir::FindingKind;

/// With more kernels than this, running every dump of each would take longer than the compile did.
const MANY_KERNELS: usize = 8;

/// The verdicts on `programs`, and then those on `kernels`.
pub(super) fn examine_all(
    engine: &Engine,
    bisection: &Bisection,
    programs: &[History],
    kernels: &[History],
    save: Option<&Path>,
) -> Result<Vec<Verdict>> {
    let version_count = programs.iter().chain(kernels).map(|history| history.versions.len()).sum();
    let progress = &engine.progress("running dumps", Some(version_count));
    let versions_of = |history| Versions::new(engine, bisection, history, progress);
    let always_searches = kernels.len() > MANY_KERNELS;
    let mut kernels: Vec<Versions> = kernels.iter().map(|it| Versions { always_searches, ..versions_of(it) }).collect();

    let is_only_program = kernels.is_empty() && programs.len() == 1;
    let program_folder = |index: usize| {
        let name = format!("program-{}", folder_name(index, &programs[index]));
        save.map(|save| if is_only_program { save.to_owned() } else { save.join(name) })
    };
    let mut program_verdicts = Vec::new();
    let mut calls = Calls::default();
    for (index, program) in programs.iter().enumerate() {
        let done = progress.position();
        let versions = Versions { skips_huge_codegen: !bisection.every_dump, ..versions_of(program) };
        let (verdict, made) = reference::verdict(&versions, None, &kernels, program_folder(index).as_deref())?;
        progress.set_position(done + program.versions.len());
        program_verdicts.push(verdict);
        calls.extend(made);
    }

    let no_inputs = Inputs::new();
    if program_verdicts.iter().any(|verdict| verdict.ran > 0 && verdict.final_error.is_none()) {
        // The user's inputs were for the programs. A kernel that never gets an interface has been tested as a part of
        // them.
        kernels.retain(|kernel| kernel.history.versions.iter().any(|text| text.contains(iree::INTERFACE_OP)));
        for kernel in &mut kernels {
            kernel.inputs = &no_inputs;
        }
    }
    let kernel_folder = |index: usize| -> Option<PathBuf> {
        let name = folder_name(index, kernels[index].history);
        save.map(|save| if kernels.len() == 1 { save.to_owned() } else { save.join(name) })
    };
    let mut kernel_verdicts = Vec::new();
    for (index, kernel) in kernels.iter().enumerate() {
        let done = progress.position();
        let first_call = calls.of(kernel.history.name).first();
        kernel_verdicts.push(reference::verdict(kernel, first_call, &[], kernel_folder(index).as_deref())?.0);
        progress.set_position(done + kernel.history.versions.len());
    }

    // The dumps that a huge program skipped would only repeat a kernel's fault. If no kernel is wrong, they may hold a
    // fault of the program's own, so they run now.
    if kernel_verdicts.iter().all(|verdict| verdict.first_bad.is_none()) {
        for (index, verdict) in program_verdicts.iter_mut().enumerate() {
            if verdict.stops_early && verdict.first_bad.is_none() {
                let versions = versions_of(&programs[index]);
                *verdict = reference::verdict(&versions, None, &kernels, program_folder(index).as_deref())?.0;
            }
        }
    }

    // A kernel may be wrong only at the sizes of a later call.
    for (index, kernel) in kernels.iter().enumerate() {
        for call in calls.of(kernel.history.name).iter().skip(1) {
            let is_explained = |program: &Verdict| own_findings(program, &kernel_verdicts).is_empty();
            if kernel_verdicts[index].first_bad.is_some() || program_verdicts.iter().all(is_explained) {
                break;
            }
            kernel_verdicts[index] = reference::verdict(kernel, Some(call), &[], kernel_folder(index).as_deref())?.0;
        }
    }

    for (index, program) in program_verdicts.iter_mut().enumerate() {
        blame_kernels(program, &kernel_verdicts);
        if program.wrong_through.is_some()
            && let Some(folder) = program_folder(index)
        {
            fs::remove_dir_all(folder)?;
        }
    }
    program_verdicts.extend(kernel_verdicts);
    Ok(program_verdicts)
}

/// A symbol's name may hold any character, so only its letters and digits go into the path.
fn folder_name(index: usize, history: &History) -> String {
    let plain_name = history.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("{index}-{plain_name:.100}")
}

/// The kernel that shows a finding of `program` by itself, and no later than the program does.
fn culprit<'a>(program: &Verdict, finding: &Finding, kernels: &'a [Verdict]) -> Option<&'a Verdict> {
    let is_no_later = |own: &Option<Banner>, other: &Option<Banner>| {
        own.as_ref().zip(other.as_ref()).is_some_and(|(own, other)| own.position <= other.position)
    };
    kernels.iter().find(|kernel| match finding.kind {
        FindingKind::Mismatch => is_no_later(&kernel.first_mismatch, &program.first_mismatch),
        _ => kernel.kernel == finding.kernel && is_no_later(&kernel.first_bad, &program.first_bad),
    })
}

/// The findings of `program` that no kernel accounts for.
fn own_findings(program: &Verdict, kernels: &[Verdict]) -> Vec<Finding> {
    program.findings.iter().filter(|finding| culprit(program, finding, kernels).is_none()).cloned().collect()
}

/// If a kernel has the same fault as the program, only the kernel reports it, since its dumps name the pass more
/// exactly.
fn blame_kernels(program: &mut Verdict, kernels: &[Verdict]) {
    let own = own_findings(program, kernels);
    if own.is_empty()
        && let Some(kernel) = program.findings.first().and_then(|finding| culprit(program, finding, kernels))
    {
        program.wrong_through = Some(kernel.kernel.clone());
        program.diff.clear();
        program.mismatch_diff.clear();
    }
    program.findings = own;
}
