//! The outcome of a command, as `--report` writes it.

use super::execution::{Execution, Timing};
use super::known::KnownFindings;
use crate::diagnostic::{Error, Finding, Result};
use crate::files::{to_json, write_json};
use serde::Serialize;
use std::path::Path;
use warpcheck_ir::ErrorKind;

/// The outcome of a command.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub error: Option<Error>,
    pub runs: Vec<Timing>,
    /// What the user should know that is not a fault, such as a value that warpcheck chose. The caller adds these.
    pub notes: Vec<String>,
    /// The fields that only one command has.
    #[serde(flatten)]
    pub details: serde_json::Map<String, serde_json::Value>,
    /// An error in one part of a job whose other parts have findings. The findings decide the exit status, unless they
    /// all turn out to be known; then this becomes the error.
    #[serde(skip)]
    pub deferred_error: Option<Error>,
}

impl Report {
    /// Takes the findings and the time of a run.
    pub fn record(&mut self, execution: &Execution) {
        self.runs.push(execution.timing.clone());
        self.findings.extend_from_slice(&execution.findings);
    }

    /// Adds the findings of another run, except for faults that it already holds.
    pub(crate) fn add_new(&mut self, mut findings: Vec<Finding>) {
        findings.retain(|new| !new.is_among(&self.findings));
        self.findings.append(&mut findings);
    }

    /// Records why a part of the job could not be done. If there are new findings, the error is deferred.
    pub(crate) fn fail_in_part(&mut self, error: Option<Error>) {
        if self.has_new_findings() { self.deferred_error = error } else { self.error = error }
    }

    /// Marks the findings that `known` holds, which then do not change the exit status.
    pub fn excuse(&mut self, known: &KnownFindings) {
        known.mark(&mut self.findings);
        if !self.has_new_findings() && self.error.is_none() {
            self.error = self.deferred_error.take();
        }
    }

    fn has_new_findings(&self) -> bool {
        self.findings.iter().any(|finding| !finding.known)
    }

    /// Adds a field to the JSON.
    pub fn detail(&mut self, name: &str, value: impl Serialize) {
        self.details.insert(name.to_owned(), serde_json::json!(value));
    }

    /// 0 if clean, 1 for a finding, 2 for bad input, and 3 for valid input that cannot be run.
    pub fn exit_status(&self) -> u8 {
        match self.error.as_ref().map(|error| error.kind) {
            Some(ErrorKind::Invalid) => 2,
            Some(ErrorKind::Unsupported) => 3,
            None => u8::from(self.has_new_findings()),
        }
    }

    pub fn to_json(&self) -> String {
        to_json(self)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        write_json(path, self)
    }
}
