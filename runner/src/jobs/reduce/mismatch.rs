//! Finds the inputs on which a kernel differs from its reference, and the element that differs most.

use crate::array::Array;
use crate::diagnostic::{Error, Finding, Result};
use crate::engine::{Engine, Execution, Report};
use crate::inputs::Inputs;
use crate::jobs::case::Case;
use crate::jobs::compare::Comparison;
use crate::kernel::Key;
use crate::numerics::distance;
use std::collections::BTreeMap;
use std::path::Path;
use warpcheck_ir::FindingKind;

pub struct Mismatch {
    pub finding: Finding,
    /// By the argument numbers of the kernel that is reduced.
    pub inputs: Inputs,
    expected: BTreeMap<Key, Array>,
}

impl Mismatch {
    /// Saves the inputs on which the two kernels differ in `folder`.
    pub fn find(engine: &Engine, comparison: Comparison, folder: &Path) -> Result<Mismatch> {
        let kernel = comparison.candidate;
        let mut report = Report::default();
        engine.compare(&Comparison { save: Some(folder), ..comparison }, &mut report)?;
        let finding = report.findings.into_iter().find(|finding| finding.kind == FindingKind::Mismatch);
        let finding = finding.ok_or_else(|| {
            let error = Error::invalid("the two kernels agree, so there is no mismatch to keep");
            error.hint("to keep a finding of one kernel, give only that")
        })?;
        let run = Case::load(folder)?.run;
        let expected = engine.prepare(kernel, &run)?.expected;
        Ok(Mismatch { finding, inputs: run.inputs, expected })
    }

    /// The first of the elements that are farthest from the reference's.
    pub fn worst_element(&self, execution: &Execution) -> Result<(Key, usize)> {
        let mut worst = None;
        let mut largest_error = 0.0;
        for (&key, want) in &self.expected {
            let got = execution.output(key).map(|output| &output.array);
            let Some(got) = got.filter(|got| got.len() == want.len() && got.element() == want.element()) else {
                continue;
            };
            for index in 0..want.len() {
                let error = error_at(got, want, index);
                if error > largest_error {
                    largest_error = error;
                    worst = Some((key, index));
                }
            }
        }
        worst.ok_or_else(|| Error::unsupported("only a mismatch in an array of a known element type can be reduced"))
    }
}

fn error_at(got: &Array, want: &Array, index: usize) -> f64 {
    if got.is_written(index) {
        distance(want.element(), got.bits(index), want.bits(index))
    } else {
        // An element that is never written shows no cause, so any other wrong element is a better choice.
        f64::MIN_POSITIVE
    }
}
