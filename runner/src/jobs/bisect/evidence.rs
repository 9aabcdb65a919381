//! Runs the wrong dumps of a verdict again, for their findings, diffs, watched values and saved cases.

use super::examine::{DrawBaseline, Examination};
use super::history::Step;
use super::log::Banner;
use super::verdict::{Status, Verdict};
use super::{diff, replay};
use crate::diagnostic::{Finding, Result};
use crate::jobs::compare::naming_inputs;
use crate::jobs::watch::{Watch, WatchOutcome};
use std::path::{Path, PathBuf};
use warpcheck_ir::FindingKind;

#[derive(Default)]
struct Explanation {
    findings: Vec<Finding>,
    diff: String,
}

impl Examination<'_> {
    /// Adds the findings and the diffs of the first bad dump and of the first mismatch, and saves those dumps.
    pub fn explain(&self, verdict: &mut Verdict, statuses: &[Status], save: Option<&Path>) -> Result<()> {
        verdict.searched = self.is_searched;
        verdict.bisected = self.is_bisected && verdict.first_mismatch.is_some();
        verdict.choices = self.choices.clone();
        if let Some(watch) = &self.versions.bisection.watch
            && let Some(dump) = verdict.first_bad.as_ref().or(verdict.last_checked.as_ref())
        {
            verdict.watched = Some(self.watch(dump, watch));
        }
        let Some(first_bad) = &verdict.first_bad else { return Ok(()) };
        let folders = save.map(|folder| [folder.join("good"), folder.join("bad")]);
        let kind = (verdict.first_mismatch.as_ref() == Some(first_bad)).then_some(FindingKind::Mismatch);
        let bad = self.explain_dump(first_bad, kind, statuses, folders)?;
        verdict.findings = bad.findings;
        verdict.diff = bad.diff;
        let steps = &self.versions.history.steps;
        if let Some(folder) = save
            && let Some([before, culprit]) = steps.array_windows().find(|[_, step]| step.banner == *first_bad)
        {
            replay::save(before, culprit, folder)?;
        }

        if let Some(first_mismatch) = verdict.first_mismatch.as_ref().filter(|&dump| dump != first_bad) {
            let folders = save.map(|folder| [folder.join("before-mismatch"), folder.join("mismatch")]);
            let wrong = self.explain_dump(first_mismatch, Some(FindingKind::Mismatch), statuses, folders)?;
            verdict.findings.extend(wrong.findings.into_iter().filter(|it| it.kind == FindingKind::Mismatch));
            verdict.mismatch_diff = wrong.diff;
        }
        for fault in &verdict.later_faults {
            let later = self.explain_dump(&fault.from, Some(fault.kind), statuses, None)?;
            verdict.findings.extend(later.findings.into_iter().filter(|it| it.kind == fault.kind));
        }
        Ok(())
    }

    /// The watched values of `dump`, on the first inputs on which it is wrong, or else on the first of all.
    fn watch(&self, dump: &Banner, watch: &Watch) -> Result<WatchOutcome> {
        let step = &self.versions.history.steps[self.position_of(dump)];
        let kernel = self.versions.lower(&step.text, &self.launch)?;
        let is_wrong = |&index: &usize| self.run_candidate(index, &kernel, None).is_ok_and(|run| run.is_wrong());
        let index = (0..self.baselines.len()).find(is_wrong).unwrap_or(0);
        self.baselines[index].baseline.watch(&self.run_candidate(index, &kernel, None)?, watch)
    }

    fn position_of(&self, dump: &Banner) -> usize {
        let steps = &self.versions.history.steps;
        steps.iter().position(|step| step.banner == *dump).expect("a verdict names its own dumps")
    }

    /// Runs a wrong dump again, with its own lines, on inputs that show a fault: one of `kind`, if that is given.
    /// `folders` take the dump that ran before it, and the dump itself.
    fn explain_dump(
        &self,
        dump: &Banner,
        kind: Option<FindingKind>,
        statuses: &[Status],
        folders: Option<[PathBuf; 2]>,
    ) -> Result<Explanation> {
        let steps = &self.versions.history.steps;
        let position = self.position_of(dump);
        let previous = steps[..position].iter().rfind(|step| matches!(statuses[step.version], Status::Ran(_)));
        let lower = |step: &Step| self.versions.lower(&step.text, &self.launch);
        let kernel = lower(&steps[position])?;
        let previous = previous.map(lower).transpose()?;

        for (index, DrawBaseline { name, baseline }) in self.baselines.iter().enumerate() {
            let run = self.run_candidate(index, &kernel, None)?;
            let shows_fault = match kind {
                None => run.is_wrong(),
                Some(FindingKind::Mismatch) => run.mismatches(),
                Some(kind) => run.execution.findings.iter().any(|finding| finding.kind == kind),
            };
            if !shows_fault {
                continue;
            }
            let findings = naming_inputs(baseline.findings(&run), name);
            let diff =
                previous.as_ref().map(|previous| diff::near_findings(&previous.source, &kernel.source, &findings));
            if let Some([previous_folder, folder]) = &folders {
                baseline.save(&run, folder)?;
                if let Some(previous) = &previous {
                    baseline.save(&self.run_candidate(index, previous, None)?, previous_folder)?;
                }
            }
            return Ok(Explanation { findings, diff: diff.unwrap_or_default() });
        }
        Ok(Explanation::default())
    }
}
