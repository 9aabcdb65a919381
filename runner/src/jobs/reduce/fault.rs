//! What a smaller kernel must still show.
//!
//! To keep only the kind of a finding and its ops would lose its cause: with every index made zero, any two accesses
//! race. So a finding must stay as it was in every way that a run can see.

use super::draft::Draft;
use crate::array::Array;
use crate::diagnostic::Finding;
use crate::engine::Execution;
use crate::kernel::Key;
use std::collections::HashSet;
use warpcheck_ir::{FindingKind, Span};

/// A finding's kind and its ops, by their lines in the user's file.
type Identity = (FindingKind, Vec<usize>);

fn identity(finding: &Finding, draft: &Draft) -> Identity {
    let mut lines: Vec<usize> = finding.locations.iter().map(|location| draft.original_line(location.line)).collect();
    lines.sort_unstable();
    (finding.kind, lines)
}

/// Runs a draft, or gives nothing if it cannot be run.
pub type Runner<'a> = &'a dyn Fn(&Draft) -> Option<Execution>;

#[derive(Clone)]
pub struct Fault {
    symptom: Symptom,
    /// The findings of the user's kernel. A smaller one may have no others.
    allowed: HashSet<Identity>,
}

#[derive(Clone)]
enum Symptom {
    Finding {
        identity: Identity,
        /// It names the threads and the element of the first occurrence.
        message: String,
        /// If it happened more often, an edit would have given it a second cause.
        count: u64,
        /// Whether it is a race that a barrier before its later access would remove.
        is_fixed_by_barrier: bool,
    },
    /// An element of an output keeps its wrong value, or stays unwritten.
    WrongElement { output: Key, index: usize, bits: Option<u64> },
}

impl Fault {
    pub fn of_finding(finding: &Finding, draft: &Draft, execution: &Execution, run: Runner) -> Fault {
        let symptom = Symptom::Finding {
            identity: identity(finding, draft),
            message: finding.message.clone(),
            count: finding.count,
            is_fixed_by_barrier: finding.kind == FindingKind::DataRace && barrier_fixes(finding, draft, run),
        };
        Fault::new(symptom, draft, execution)
    }

    pub fn of_wrong_element(output: Key, index: usize, draft: &Draft, execution: &Execution) -> Fault {
        let bits = execution.output(output).and_then(|output| written_bits(&output.array, index));
        Fault::new(Symptom::WrongElement { output, index, bits }, draft, execution)
    }

    fn new(symptom: Symptom, draft: &Draft, execution: &Execution) -> Fault {
        Fault { symptom, allowed: execution.findings.iter().map(|finding| identity(finding, draft)).collect() }
    }

    /// Whether `draft` shows the fault. If it does, later drafts are held to what it shows.
    pub fn accept(&mut self, draft: &Draft, run: Runner) -> bool {
        let Some(execution) = run(draft) else { return false };
        if !execution.findings.iter().all(|finding| self.allowed.contains(&identity(finding, draft))) {
            return false;
        }
        match &mut self.symptom {
            Symptom::WrongElement { output, index, bits } => {
                let array = execution.output(*output).map(|output| &output.array);
                array.is_some_and(|array| *index < array.len() && written_bits(array, *index) == *bits)
            }
            Symptom::Finding { identity: wanted, message, count, is_fixed_by_barrier } => {
                let is_same = |finding: &&Finding| finding.message == *message && identity(finding, draft) == *wanted;
                let Some(finding) = execution.findings.iter().find(is_same) else { return false };
                let has_one_cause =
                    finding.count <= *count && (!*is_fixed_by_barrier || barrier_fixes(finding, draft, run));
                if has_one_cause {
                    *count = finding.count;
                }
                has_one_cause
            }
        }
    }
}

fn written_bits(array: &Array, index: usize) -> Option<u64> {
    array.is_written(index).then(|| array.bits(index))
}

fn barrier_fixes(race: &Finding, draft: &Draft, run: Runner) -> bool {
    let start = race.locations[0].span.start;
    // OpenCL's barrier is known on every target, and needs no declaration here.
    let barrier =
        if warpcheck_mlir::is_llvm_ir(&draft.text) { "call void @_Z7barrierj(i32 3) #0 " } else { "gpu.barrier " };
    let with_barrier = draft.edited(vec![(Span::new(start, start), barrier.to_owned())]);
    let is_left = |finding: &Finding| {
        finding.kind == FindingKind::BarrierDivergence || identity(finding, &with_barrier) == identity(race, draft)
    };
    run(&with_barrier).is_some_and(|execution| !execution.findings.iter().any(is_left))
}
