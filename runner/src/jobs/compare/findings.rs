//! Reports on a candidate's run: its findings, the op or the dispatch that goes wrong, and a case that replays it.

use super::baseline::{Baseline, CandidateRun, ComparedOutput};
use super::dispatches::{self, DifferingDispatch};
use super::pairing::OutputPair;
use crate::array::{Array, Draw};
use crate::diagnostic::{Finding, Result};
use crate::engine::Backend;
use crate::explain::{MismatchedOutput, Side};
use crate::jobs::case::{CaseContents, ExpectedOutput};
use crate::jobs::watch::{Watch, WatchOutcome};
use crate::kernel::Kernel;
use crate::numerics::{Agreement, Mismatch, NoiseSampler};
use std::path::Path;
use warpcheck_ir::FindingKind;

impl Baseline<'_> {
    /// The candidate's own findings, and its mismatches with the stores that made them.
    pub fn findings(&self, run: &CandidateRun) -> Vec<Finding> {
        let mut findings = run.execution.findings.clone();
        for output in &run.outputs {
            if let Agreement::Differs(mismatch) = &output.agreement
                && let Some(got) = run.execution.output(output.pair.candidate)
                && let Some(want) = self.compared_with(output)
            {
                let against = self.reference_name(run);
                let options = &self.comparator.options;
                let mut finding =
                    mismatch.finding(run.kernel, got, want, &against, options, || run.sampler.arguments());
                // One kernel on two back ends has one graph, which cannot show where they differ.
                if run.backend == Backend::Sim {
                    self.explain(run, output.pair, mismatch, [&got.array, want], &mut finding);
                }
                findings.push(finding);
            }
        }
        findings.extend_from_slice(&run.other_mismatches);
        findings
    }

    /// Where both are programs of IREE's, the first dispatch whose output differs.
    pub fn first_differing_dispatch(&self, run: &CandidateRun) -> Option<DifferingDispatch> {
        let record = |sampler: &NoiseSampler| {
            let dispatches = dispatches::record(sampler.kernel, sampler.arguments().ok()?, &self.comparator.options);
            dispatches.ok().filter(|dispatches| !dispatches.is_empty())
        };
        let has_dispatches =
            |kernel: &Kernel| kernel.launch.block.is_none() && kernel.source.text().contains(".dispatch");
        if !has_dispatches(self.reference) || !has_dispatches(run.kernel) {
            return None;
        }
        dispatches::first_differing(&record(&self.sampler)?, &record(&run.sampler)?)
    }

    /// Adds the op at which the values go wrong to the finding of a mismatch.
    fn explain(
        &self,
        run: &CandidateRun,
        pair: OutputPair,
        mismatch: &Mismatch,
        [got, want]: [&Array; 2],
        finding: &mut Finding,
    ) {
        let Ok(own_arguments) = run.sampler.arguments() else { return };
        let Ok(arguments) = self.sampler.arguments() else { return };
        let originals = run.pairing.originals();
        let candidate =
            Side { kernel: run.kernel, arguments: own_arguments, originals, key: pair.candidate, output: got };
        let originals = (0..arguments.len()).map(Some).collect();
        let reference = Side { kernel: self.reference, arguments, originals, key: pair.reference, output: want };
        let wrong = &mismatch.wrong_indices(got, want);
        let options = &self.comparator.options;
        MismatchedOutput { candidate, reference, inputs: &self.arguments, wrong, options }.explain_in(finding);
    }

    /// Runs the candidate again on these inputs, for some of its values.
    pub fn watch(&self, run: &CandidateRun, watch: &Watch) -> Result<WatchOutcome> {
        watch.observe(run.kernel, run.sampler.arguments()?, &self.comparator.options)
    }

    /// Saves the candidate with these inputs, as a case that expects what the reference gave.
    pub fn save(&self, run: &CandidateRun, folder: &Path) -> Result<()> {
        let mut expected = Vec::new();
        for output in &run.outputs {
            let tolerance = match &output.agreement {
                Agreement::Differs(mismatch) => Some(mismatch.tolerance),
                Agreement::Within(_) | Agreement::Equal => self.comparator.given,
            };
            if let Some(array) = self.compared_with(output) {
                expected.push(ExpectedOutput { key: output.pair.candidate, array, tolerance });
            }
        }
        let arguments = &run.sampler.arguments()?;
        CaseContents { kernel: run.kernel, backend: run.backend, arguments, expected }.save(folder)
    }

    fn compared_with<'b>(&'b self, output: &'b ComparedOutput) -> Option<&'b Array> {
        output.adjusted.as_ref().or(self.expected(output.pair.reference))
    }
}

/// Says in each mismatch which inputs showed it.
pub(crate) fn naming_inputs(mut findings: Vec<Finding>, inputs: &str) -> Vec<Finding> {
    for finding in findings.iter_mut().filter(|finding| finding.kind == FindingKind::Mismatch) {
        finding.message += &format!(", on {inputs}");
    }
    findings
}

pub(crate) fn inputs_name(draw: Option<Draw>) -> String {
    draw.map_or("the given inputs".to_owned(), |draw| draw.to_string())
}
