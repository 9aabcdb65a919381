//! Finds the pass that broke a kernel, from a log of IR dumps.
//!
//! - `outline`, `log` and `symbols` find the dumps, and what each defines.
//! - `assemble`, `iree` and `history` make each kernel's distinct versions from those.
//! - `versions` lowers them, `reference` picks the one to compare with, and `examine` runs the others.
//! - `verdict` reads off the result, and `diff` shows what the guilty pass changed.

mod assemble;
mod diff;
mod examine;
mod history;
mod iree;
mod log;
mod options;
mod outline;
mod reference;
mod spirv;
mod symbols;
mod verdict;
mod versions;

pub use log::{Banner, CompileFailure};
pub use options::Bisection;
pub use verdict::{Mended, NotRun, Verdict};

use crate::diagnostic::{Error, Finding, Result, Source};
use crate::engine::{Engine, Report};
use crate::files::write_folder;
use history::History;
use log::Log;
use std::path::Path;
use versions::Versions;
use warpcheck_ir::ErrorKind;

/// One fault in unrolled code is a finding on each of its lines, so the report takes only this many of a kind.
const MAX_FINDINGS_OF_A_KIND: usize = 3;

/// What a log says.
#[derive(Clone, Debug)]
pub struct BisectOutcome {
    pub kernels: Vec<Verdict>,
    pub compile_failure: Option<CompileFailure>,
    /// Dumps that were left out because they are cut off or come from a failed pass.
    pub broken_dumps: Vec<Banner>,
    /// Dispatches that were left out because they are compiled for the CPU.
    pub cpu_kernels: Vec<String>,
    /// Whether the kernels are IREE's dispatches, whose host code was not followed.
    pub skips_host_code: bool,
}

impl Verdict {
    /// The first few findings of each kind, which are those that go to the report.
    pub fn main_findings(&self) -> Vec<&Finding> {
        let mut main: Vec<&Finding> = Vec::new();
        for finding in &self.findings {
            if main.iter().filter(|earlier| earlier.kind == finding.kind).count() < MAX_FINDINGS_OF_A_KIND {
                main.push(finding);
            }
        }
        main
    }
}

impl Engine {
    /// Follows every kernel of `log`, and returns a verdict on each.
    ///
    /// The findings go to `report`. So does an error, if there are none and a kernel's last dump could not run.
    pub fn bisect(&self, log: &Source, bisection: &Bisection, report: &mut Report) -> Result<BisectOutcome> {
        let Log { dumps, broken, failure } = Log::of(log);
        if dumps.is_empty() {
            return Err(no_dumps(log.name(), &broken));
        }
        let wanted = bisection.launch.function.as_deref();
        let (for_cpu, histories): (Vec<History>, Vec<History>) =
            history::histories(&dumps, wanted).into_iter().partition(|history| history.is_for_cpu);
        require_kernels(log.name(), wanted, &histories, &for_cpu)?;

        let kernels = match bisection.save {
            Some(folder) => write_folder(folder, |draft| self.examine_all(&histories, bisection, Some(draft)))?,
            None => self.examine_all(&histories, bisection, None)?,
        };
        let outcome = BisectOutcome {
            kernels,
            compile_failure: failure,
            broken_dumps: broken,
            cpu_kernels: for_cpu.iter().map(|history| history.name.to_owned()).collect(),
            skips_host_code: histories.iter().any(|history| history.is_dispatch),
        };
        outcome.record_in(report);
        Ok(outcome)
    }

    fn examine_all(&self, histories: &[History], bisection: &Bisection, save: Option<&Path>) -> Result<Vec<Verdict>> {
        let versions = histories.iter().map(|history| history.versions.len()).sum();
        let progress = &self.progress("running dumps", Some(versions));
        let mut verdicts = Vec::new();
        for (index, history) in histories.iter().enumerate() {
            // A kernel's name is not trusted as a path.
            let plain_name = history.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let folder = match save {
                Some(save) if histories.len() > 1 => Some(save.join(format!("{index}-{plain_name:.100}"))),
                _ => save.map(Path::to_owned),
            };
            verdicts.push(reference::verdict(&Versions::new(self, bisection, history, progress), folder.as_deref())?);
        }
        Ok(verdicts)
    }
}

fn no_dumps(name: &str, broken: &[Banner]) -> Error {
    if broken.is_empty() {
        let hint = "print them with `--mlir-print-ir-after-all`, and keep standard error: `2> dump.log`";
        return Error::invalid(format!("`{name}` holds no IR dumps")).hint(hint);
    }
    Error::invalid(format!("`{name}` holds no IR dumps but those that are cut off or of a failed pass"))
}

fn require_kernels(name: &str, wanted: Option<&str>, histories: &[History], for_cpu: &[History]) -> Result<()> {
    if histories.iter().all(|history| history.versions.is_empty()) {
        return Err(match wanted {
            _ if !for_cpu.is_empty() => Error::unsupported(format!("the kernels of `{name}` are compiled for the CPU")),
            Some(function) if histories.is_empty() => {
                Error::invalid(format!("no dump of `{name}` holds a function `{function}`"))
            }
            _ => Error::unsupported(format!("no dump of `{name}` holds a kernel")),
        });
    }
    if let Some(history) = histories.iter().find(|history| history.is_ambiguous) {
        let message =
            format!("`{name}` compiles {} for several targets, whose dumps cannot be told apart", history.name);
        return Err(Error::unsupported(message).hint("make the log with one target"));
    }
    Ok(())
}

impl BisectOutcome {
    fn record_in(&self, report: &mut Report) {
        let dumps = |pick: fn(&Verdict) -> &Option<Banner>| self.kernels.iter().filter_map(move |it| pick(it).as_ref());
        report.detail("first_bad", dumps(|it| &it.first_bad).min_by_key(|dump| dump.line));
        report.detail("first_mismatch", dumps(|it| &it.first_mismatch).min_by_key(|dump| dump.line));
        report.detail("last_checked", dumps(|it| &it.last_checked).max_by_key(|dump| dump.line));
        report.detail("compile_failure", &self.compile_failure);
        report.detail("kernels", &self.kernels);

        let mut wrong: Vec<&Verdict> = self.kernels.iter().filter(|verdict| verdict.first_bad.is_some()).collect();
        wrong.sort_by_key(|verdict| verdict.first_bad.as_ref().map(|dump| dump.line));
        report.findings.extend(wrong.iter().flat_map(|verdict| verdict.main_findings()).cloned());
        let error = self.kernels.iter().find_map(|verdict| {
            let error = verdict.final_error.clone()?;
            if verdict.needs_inputs {
                return Some(error.about(&verdict.kernel));
            }
            let error = error.about(format_args!("the last dump of {} cannot run", verdict.kernel));
            Some(Error { kind: ErrorKind::Unsupported, ..error })
        });
        report.fail_in_part(error);
    }
}
