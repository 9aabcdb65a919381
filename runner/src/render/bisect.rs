//! The text of a bisection.

use super::outcomes::constants_flag;
use crate::diagnostic::counted;
use crate::jobs::bisect::{Banner, BisectOutcome, CompileFailure, LaterFault, Mended, NotRun, Role, Verdict};
use std::fmt::{self, Formatter};
use warpcheck_ir::FindingKind;

/// How many causes of dumps not running are listed.
const MAX_CAUSES: usize = 5;
/// With more verdicts than this, a clean one gets only its headline.
const FEW_VERDICTS: usize = 4;

impl fmt::Display for Banner {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.before { "before" } else { "after" }, self.pass)?;
        match &self.file {
            Some(file) => write!(f, " ({file})"),
            None => write!(f, " (line {})", self.line),
        }
    }
}

impl fmt::Display for CompileFailure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            CompileFailure::PassFailed { pass, line } => write!(f, "the compile failed in {pass} (line {line})"),
            CompileFailure::Crash { line } => write!(f, "the compile failed with a crash (line {line})"),
            CompileFailure::Error { line } => write!(f, "the compile failed with an error (line {line})"),
            CompileFailure::CutOff { line } => write!(f, "the compile failed, or its log is cut off (line {line})"),
        }
    }
}

impl fmt::Display for BisectOutcome {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_brief = self.kernels.len() > FEW_VERDICTS;
        for verdict in &self.kernels {
            write_first_line(f, verdict, self.compile_failure.as_ref())?;
            if !is_brief || !is_clean(verdict) {
                write_details(f, verdict)?;
            }
            write_watched(f, verdict)?;
        }
        if !is_brief {
            return Ok(());
        }
        let clean = self.kernels.iter().filter(|verdict| is_clean(verdict)).count();
        let wrong = self.kernels.iter().filter(|verdict| verdict.first_bad.is_some()).count();
        let unknown = self.kernels.len() - clean - wrong;
        writeln!(f, "{} in all: {clean} clean, {wrong} wrong, {unknown} not checked to the end", self.kernels.len())
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_first_line(f, self, None)?;
        write_details(f, self)?;
        write_watched(f, self)
    }
}

fn is_clean(verdict: &Verdict) -> bool {
    verdict.first_bad.is_none() && verdict.final_error.is_none()
}

impl BisectOutcome {
    /// What was chosen and what was left out, a sentence each.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for dump in &self.broken_dumps {
            notes.push(format!("the dump {dump} is cut off or of a failed pass, and is left out"));
        }
        if let Some(first) = self.cpu_kernels.first() {
            let kernels = counted(self.cpu_kernels.len(), "kernel");
            notes.push(format!("left out: {kernels} that IREE compiled for the CPU, such as {first}"));
        }
        for verdict in &self.kernels {
            let kernel = &verdict.kernel;
            if !verdict.choices.is_empty() {
                notes.push(format!("for {kernel}, chose {}", verdict.choices));
            }
            let shown = verdict.main_findings().len();
            let all = verdict.findings.len();
            if shown < all {
                notes.push(format!(
                    "{kernel} has {all} findings, of which {shown} follow; its saved case shows them all"
                ));
            }
        }
        if self.kernels.iter().all(|verdict| verdict.first_bad.is_none()) {
            notes.push(format!("not checked: {}LLVM's back end", self.unchecked_host_code()));
        }
        notes
    }

    fn unchecked_host_code(&self) -> &'static str {
        let mut programs = self.kernels.iter().filter(|verdict| verdict.role == Role::Program).peekable();
        if programs.peek().is_some() && programs.all(is_clean) {
            "IREE's HAL and VM host code, and "
        } else if self.kernels.iter().any(|verdict| verdict.role != Role::Function) {
            "IREE's host code, and "
        } else {
            ""
        }
    }
}

fn write_first_line(f: &mut Formatter<'_>, verdict: &Verdict, failure: Option<&CompileFailure>) -> fmt::Result {
    let role = if verdict.role == Role::Program { ", the whole program" } else { "" };
    write!(f, "{}{role}: ", verdict.kernel)?;
    write_headline(f, verdict)?;
    if let Some(failure) = failure {
        write!(f, "; {failure}")?;
    }
    writeln!(f)
}

fn write_details(f: &mut Formatter<'_>, verdict: &Verdict) -> fmt::Result {
    if verdict.wrong_through.is_some() {
        return Ok(());
    }
    if verdict.ran > 0 {
        writeln!(f, "  {} of {} ran", verdict.ran, counted(verdict.dumps, "distinct dump"))?;
    }
    if verdict.ran == 1 && verdict.reference.as_ref().is_some_and(|dump| !dump.before) {
        writeln!(f, "  to check the first pass, put its input in the log too: add `--mlir-print-ir-before-all`")?;
    }
    if verdict.searched && verdict.ran + verdict.not_run.len() < verdict.dumps {
        let between = if verdict.bisected { ", nor all between two with the same wrong numbers" } else { "" };
        writeln!(f, "  to save time, no dump before the last right one ran{between}; `--every-dump` runs them all")?;
    }
    if let Some(constants) = verdict.passed_constants.as_deref().filter(|constants| !constants.is_empty()) {
        writeln!(f, "  it ran as the host calls it, with {}", constants_flag(constants))?;
    }
    if let Some(binary) = &verdict.binary {
        let form = if binary.is_machine_ir { "machine IR" } else { "a binary" };
        writeln!(f, "  its device code is {form} {binary}, so no dump from there on was checked")?;
    }
    for LaterFault { kind, from } in &verdict.later_faults {
        writeln!(f, "  the checks also report {kind} {from}")?;
    }
    for Mended { from, until, fault } in &verdict.mended {
        writeln!(f, "  wrong {from} and mended {until}: {fault}")?;
    }
    write_not_run(f, &verdict.not_run)?;
    write_gap(f, verdict)?;
    if !verdict.diff.is_empty() {
        write!(f, "  what changed, nearest to the finding:\n{}", verdict.diff)?;
    }
    if !verdict.mismatch_diff.is_empty() {
        write!(f, "  what changed when the numbers went wrong:\n{}", verdict.mismatch_diff)?;
    }
    Ok(())
}

fn write_watched(f: &mut Formatter<'_>, verdict: &Verdict) -> fmt::Result {
    match &verdict.watched {
        Some(Ok(watched)) => write!(f, "{watched}"),
        Some(Err(error)) => writeln!(f, "  nothing was watched: {}", error.message),
        None => Ok(()),
    }
}

fn write_headline(f: &mut Formatter<'_>, verdict: &Verdict) -> fmt::Result {
    let (Some(first), Some(last)) = (&verdict.reference, &verdict.last_checked) else {
        return f.write_str("no dump could run");
    };
    match (&verdict.first_bad, &verdict.last_good) {
        (Some(_), _) if let Some(kernel) = &verdict.wrong_through => write!(f, "wrong only as its kernel {kernel} is")?,
        (Some(bad), Some(good)) => write!(f, "wrong {bad}, and right {good}; {}", nature_of_fault(verdict))?,
        (Some(bad), None) => write!(f, "wrong from its first dump that runs, {bad}; {}", nature_of_fault(verdict))?,
        (None, _) if verdict.final_error.is_some() => write!(f, "right {last}, and unknown from there")?,
        (None, _) if verdict.ran == 1 => f.write_str("the checks found nothing, but there was nothing to compare")?,
        (None, _) => f.write_str("no fault found")?,
    }
    if first == last { write!(f, "; checked only {first}") } else { write!(f, "; checked from {first} to {last}") }
}

/// Whether the numbers are wrong, or only the checks found something.
fn nature_of_fault(verdict: &Verdict) -> String {
    let mut kinds: Vec<FindingKind> = Vec::new();
    for finding in &verdict.findings {
        let is_later = verdict.later_faults.iter().any(|fault| fault.kind == finding.kind);
        if finding.kind != FindingKind::Mismatch && !is_later && !kinds.contains(&finding.kind) {
            kinds.push(finding.kind);
        }
    }
    let names: Vec<&str> = kinds.iter().map(|kind| kind.name()).collect();
    let found = format!("the checks report {}", names.join(" and "));
    let is_stopped = kinds.iter().any(|kind| matches!(kind, FindingKind::Hang | FindingKind::Assertion));
    match &verdict.first_mismatch {
        Some(_) if kinds.is_empty() => "its numbers are wrong".to_owned(),
        Some(dump) if verdict.first_bad.as_ref() == Some(dump) => format!("its numbers are wrong, and {found}"),
        Some(dump) => format!("{found} there, and its numbers are wrong {dump}"),
        None if is_stopped || verdict.ran == 1 => found,
        None => format!("{found}, but its numbers stay right"),
    }
}

fn write_not_run(f: &mut Formatter<'_>, not_run: &[NotRun]) -> fmt::Result {
    let mut by_cause: Vec<Vec<&NotRun>> = Vec::new();
    for dump in not_run {
        match by_cause.iter_mut().find(|dumps| dumps[0].error.message == dump.error.message) {
            Some(dumps) => dumps.push(dump),
            None => by_cause.push(vec![dump]),
        }
    }
    for dumps in by_cause.iter().take(MAX_CAUSES) {
        let NotRun { dump, error } = dumps[0];
        writeln!(f, "  {} could not run, the first {dump}: {error}", counted(dumps.len(), "dump"))?;
    }
    let others: usize = by_cause.iter().skip(MAX_CAUSES).map(Vec::len).sum();
    if others > 0 {
        writeln!(f, "  {} could not run for other reasons, which `--report` lists", counted(others, "dump"))?;
    }
    Ok(())
}

/// Names the dumps between the last good and the first bad one, none of which could run.
fn write_gap(f: &mut Formatter<'_>, verdict: &Verdict) -> fmt::Result {
    let Some(bad) = &verdict.first_bad else { return Ok(()) };
    let gap = verdict.last_good.as_ref().map_or(0, |good| good.position)..bad.position;
    let dumps = verdict.not_run.iter().map(|not_run| &not_run.dump);
    let passes: Vec<&str> = dumps.filter(|dump| gap.contains(&dump.position)).map(|dump| dump.pass.as_str()).collect();
    if passes.is_empty() {
        return Ok(());
    }
    writeln!(f, "  the fault may have entered in a dump just before, which could not run: {}", passes.join(", "))
}
