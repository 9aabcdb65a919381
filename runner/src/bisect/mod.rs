//! Finds the pass that broke a kernel, from a log of IR dumps.
//!
//! `log` outlines the dumps, `history` makes each kernel's distinct versions from them, `examine` runs those, and
//! `verdict` and `diff` tell the result.

mod diff;
mod examine;
mod history;
mod log;
mod verdict;

pub use log::Banner;
pub use verdict::{Mended, NotRun, Verdict};

use crate::files::write_folder;
use crate::progress::Progress;
use crate::{Engine, Error, Inputs, Launch, Limits, Report, Result, Source, Tolerance};
use history::History;
use std::path::Path;

/// One fault in unrolled code is a finding on each of its lines, and these many of a kind tell the story.
const MOST_OF_A_KIND: usize = 3;

/// How to bisect a log. The default needs nothing but the log.
#[derive(Clone, Debug, Default)]
pub struct Bisection<'a> {
    /// What no dump states. Its function, if given, is the only one that is followed.
    pub launch: Launch,
    pub limits: Limits,
    pub inputs: Inputs,
    pub tolerance: Option<Tolerance>,
    /// Runs every dump, even of a kernel so large that a binary search would be used.
    pub every_dump: bool,
    /// A folder for the last good and the first bad dump of each wrong kernel, as cases.
    pub save: Option<&'a Path>,
}

impl Engine {
    /// Follows every kernel of `log`, and returns a verdict on each.
    ///
    /// The findings go to `report`. So does an error, if there are none and the end of a kernel could not be seen.
    pub fn bisect(&self, log: &Source, bisection: &Bisection, report: &mut Report) -> Result<Vec<Verdict>> {
        let name = log.name();
        let log = log::Log::of(log);
        let histories = history::histories(&log, bisection.launch.function.as_deref());
        report.notes.extend(
            log.broken.iter().map(|dump| format!("the dump {dump} is cut off or of a failed pass, and is left out")),
        );
        if log.dumps.is_empty() {
            let hint = "print them with `--mlir-print-ir-after-all`, and keep standard error: `2> dump.log`";
            return Err(Error::invalid(format!("`{name}` holds no IR dumps")).hint(hint));
        }
        if histories.iter().all(|history| history.versions.is_empty()) {
            return Err(match &bisection.launch.function {
                Some(function) => Error::invalid(format!("no dump of `{name}` holds a function `{function}`")),
                None => Error::unsupported(format!("no dump of `{name}` holds a kernel")),
            });
        }
        if let Some(history) = histories.iter().find(|history| history.is_ambiguous) {
            let message =
                format!("`{name}` compiles {} for several targets, whose dumps cannot be told apart", history.name);
            return Err(Error::unsupported(message).hint("make the log with one target"));
        }

        let verdicts = match bisection.save {
            Some(folder) => write_folder(folder, |draft| self.examine_all(&histories, bisection, Some(draft)))?,
            None => self.examine_all(&histories, bisection, None)?,
        };
        let mut wrong: Vec<&Verdict> = verdicts.iter().filter(|verdict| verdict.first_bad.is_some()).collect();
        wrong.sort_by_key(|verdict| verdict.first_bad.as_ref().map(|bad| bad.line));
        wrong.iter().for_each(|verdict| add_findings(verdict, report));
        report.detail("first_bad", wrong.first().map(|verdict| &verdict.first_bad));
        report.detail("kernels", &verdicts);
        if wrong.is_empty() {
            let unseen = verdicts
                .iter()
                .filter(|verdict| verdict.ends_unseen)
                .find_map(|v| Some((&v.kernel, v.not_run.last()?)));
            report.error = unseen.map(|(kernel, NotRun { error, .. })| Error {
                kind: crate::ErrorKind::Unsupported,
                ..error.clone().about(format_args!("the last dump of {kernel} cannot run"))
            });
            report.notes.push(match histories.iter().any(|history| history.is_dispatch) {
                true => "not checked: IREE's host code, and LLVM's back end".to_owned(),
                false => "not checked: LLVM's back end".to_owned(),
            });
        }
        Ok(verdicts)
    }

    fn examine_all(&self, histories: &[History], bisection: &Bisection, save: Option<&Path>) -> Result<Vec<Verdict>> {
        let versions = histories.iter().map(|history| history.versions.len()).sum();
        let progress = Progress::new(self.settings.progress, "running dumps", Some(versions));
        let examine = |(index, history): (usize, &History)| {
            // A kernel's name is not trusted as a path.
            let plain = history.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let folder = save.map(|save| {
                if histories.len() > 1 { save.join(format!("{index}-{plain:.100}")) } else { save.to_owned() }
            });
            examine::examine(self, bisection, history, folder.as_deref(), &progress)
        };
        histories.iter().enumerate().map(examine).collect()
    }
}

fn add_findings(Verdict { kernel, findings, .. }: &Verdict, report: &mut Report) {
    let is_early =
        |&index: &usize| findings[..index].iter().filter(|it| it.kind == findings[index].kind).count() < MOST_OF_A_KIND;
    let shown: Vec<usize> = (0..findings.len()).filter(is_early).collect();
    if shown.len() < findings.len() {
        let (shown, all) = (shown.len(), findings.len());
        report
            .notes
            .push(format!("{kernel} has {all} findings, of which {shown} follow; its saved case shows them all"));
    }
    report.findings.extend(shown.into_iter().map(|index| findings[index].clone()));
}
