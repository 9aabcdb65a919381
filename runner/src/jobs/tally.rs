//! The outcomes of a job on several kernels, one of which may fail while the others go on.

use super::selection::KernelName;
use crate::diagnostic::{Error, Finding};
use crate::engine::Report;
use serde::Serialize;
use warpcheck_ir::ErrorKind;

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub kernels: Vec<KernelOutcome>,
}

#[derive(Clone, Debug, Serialize)]
pub struct KernelOutcome {
    #[serde(flatten)]
    pub name: KernelName,
    /// The kind of each of its findings.
    pub findings: Vec<&'static str>,
    /// Why it could not run.
    pub error: Option<Error>,
}

impl Tally {
    pub fn add(&mut self, name: KernelName, findings: &[Finding], error: Option<Error>) -> &KernelOutcome {
        let findings = findings.iter().map(|finding| finding.kind.name()).collect();
        self.kernels.push_mut(KernelOutcome { name, findings, error })
    }

    /// Adds the list of kernels to `report`, and an error if one could not run. An `Invalid` error is preferred to an
    /// `Unsupported` one.
    pub fn record_in(&self, report: &mut Report) {
        report.detail("kernels", &self.kernels);
        let errors = self.kernels.iter().filter_map(|kernel| kernel.error.as_ref());
        report.fail_in_part(errors.min_by_key(|error| error.kind != ErrorKind::Invalid).cloned());
    }
}
