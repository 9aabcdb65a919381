//! Finds the pass that broke a kernel, from a log of IR dumps.
//!
//! A *dump* is the IR that the compiler printed at one pass. A *version* of a kernel is a text that can be run, made
//! from one or more dumps; dumps that leave the kernel unchanged share a version. The *reference* is the earliest
//! version that runs.
//!
//! | step | modules |
//! |---|---|
//! | split the log into dumps, and index what each defines | `outline`, `llvm_outline`, `log`, `symbols` |
//! | make the versions of each kernel and program | `assemble`, `iree`, `spirv`, `llvm`, `history`, `program` |
//! | lower them, and choose their sizes | `versions`, `calls`, `budget` |
//! | run them against the reference | `examine`, `verdict` |
//! | show what went wrong, and what the pass changed | `diff`, `replay`, `evidence` |
//! | do that for one kernel, and then for the whole log | `reference`, `schedule` |

mod assemble;
mod budget;
mod calls;
mod diff;
mod evidence;
mod examine;
mod history;
mod iree;
mod llvm;
mod llvm_outline;
mod log;
mod options;
mod outline;
mod program;
mod reference;
mod replay;
mod schedule;
mod spirv;
mod symbols;
mod verdict;
mod versions;

pub use history::Role;
pub use log::{Banner, CompileFailure};
pub use options::Bisection;
pub use verdict::{LaterFault, Mended, NotRun, Verdict};

use crate::diagnostic::{Error, Finding, Result, Source};
use crate::engine::{Engine, Report};
use crate::files::write_folder;
use history::History;
use log::Log;
use std::path::Path;
use symbols::Symbols;
use warpcheck_ir::ErrorKind;

/// One fault in unrolled code is a finding on each of its lines, so the report takes only this many of a kind.
const MAX_FINDINGS_OF_A_KIND: usize = 3;

/// The verdicts on all kernels of a log.
#[derive(Clone, Debug)]
pub struct BisectOutcome {
    /// IREE's programs come before their kernels.
    pub kernels: Vec<Verdict>,
    pub compile_failure: Option<CompileFailure>,
    /// Dumps that were left out because they are cut off or come from a failed pass.
    pub broken_dumps: Vec<Banner>,
    /// Dispatches that were left out because they are compiled for the CPU.
    pub cpu_kernels: Vec<String>,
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
        self.bisect_files(log.name(), std::slice::from_ref(log), bisection, report)
    }

    /// Like [`Engine::bisect`], for a log called `name` that is split over `files`, as [`Source::read_tree`] gives them.
    pub fn bisect_files(
        &self,
        name: &str,
        files: &[Source],
        bisection: &Bisection,
        report: &mut Report,
    ) -> Result<BisectOutcome> {
        let Log { dumps, broken, failure } = Log::of(files);
        if dumps.is_empty() {
            return Err(no_dumps(name, &broken));
        }
        let symbols = Symbols::of(&dumps);
        let wanted = bisection.launch.function.as_deref();
        let programs = programs_to_run(program::histories(&symbols), bisection);
        let is_llvm = symbols.all.iter().any(|definition| definition.op() == "define");
        let histories =
            if is_llvm { llvm::histories(&symbols, wanted) } else { history::histories(&symbols, wanted, &programs) };
        let (for_cpu, kernels): (Vec<History>, Vec<History>) =
            histories.into_iter().partition(|history| history.is_for_cpu);
        let is_wanted = |name: &str| wanted.is_none_or(|wanted| wanted == name);
        let is_for_gpu = !kernels.is_empty() || for_cpu.iter().all(|history| iree::folds_constants(history.name));
        if !kernels.is_empty() || !is_for_gpu || !programs.iter().any(|program| is_wanted(program.name)) {
            require_kernels(name, wanted, &kernels, &for_cpu)?;
        }

        let examine = |save: Option<&Path>| schedule::examine_all(self, bisection, &programs, &kernels, save);
        let mut verdicts = match bisection.save {
            Some(folder) => write_folder(folder, |draft| examine(Some(draft)))?,
            None => examine(None)?,
        };
        verdicts.retain(|verdict| verdict.role != Role::Program || is_wanted(&verdict.kernel));
        let outcome = BisectOutcome {
            kernels: verdicts,
            compile_failure: failure,
            broken_dumps: broken,
            cpu_kernels: for_cpu.iter().map(|history| history.name.to_owned()).collect(),
        };
        outcome.record_in(report);
        Ok(outcome)
    }
}

/// The programs to run. If a kernel is asked for, all are run, to record how they call it, unless the user gave its
/// launch or its inputs.
fn programs_to_run<'a>(mut programs: Vec<History<'a>>, bisection: &Bisection) -> Vec<History<'a>> {
    let launch = &bisection.launch;
    let wanted = launch.function.as_deref();
    if programs.iter().any(|program| Some(program.name) == wanted) {
        programs.retain(|program| Some(program.name) == wanted);
        return programs;
    }
    let gives_launch = launch.constants.is_some() || launch.grid.is_some() || launch.block.is_some();
    let gives_bindings = wanted.is_some() && !bisection.inputs.is_empty();
    if gives_launch || gives_bindings { Vec::new() } else { programs }
}

fn no_dumps(name: &str, broken: &[Banner]) -> Error {
    if broken.is_empty() {
        let hint = "print them with `--mlir-print-ir-after-all` or LLVM's `-print-after-all`, and keep standard error: `2> dump.log`";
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
        report.detail("first_bad", dumps(|it| &it.first_bad).min_by_key(|dump| dump.position));
        report.detail("first_mismatch", dumps(|it| &it.first_mismatch).min_by_key(|dump| dump.position));
        report.detail("last_checked", dumps(|it| &it.last_checked).max_by_key(|dump| dump.position));
        report.detail("compile_failure", &self.compile_failure);
        report.detail("kernels", &self.kernels);

        let mut wrong: Vec<&Verdict> = self.kernels.iter().filter(|verdict| verdict.first_bad.is_some()).collect();
        wrong.sort_by_key(|verdict| verdict.first_bad.as_ref().map(|dump| dump.position));
        report.findings.extend(wrong.iter().flat_map(|verdict| verdict.main_findings()).cloned());
        // Host code that cannot run leaves the kernels to be judged, and its verdict says so.
        let has_kernels = self.kernels.iter().any(|verdict| verdict.role != Role::Program);
        let is_required = |verdict: &&Verdict| verdict.role != Role::Program || verdict.needs_inputs || !has_kernels;
        let error = self.kernels.iter().filter(is_required).find_map(|verdict| {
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
