//! What a command came to, as `--report` writes it.

use crate::files::write_file;
use crate::{Backend, Error, ErrorKind, Execution, Finding, Result};
use serde::Serialize;
use std::path::Path;

/// The outcome of a command.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub error: Option<Error>,
    pub runs: Vec<Timing>,
    /// What the user should know that is not a fault, such as a value that warpcheck chose.
    pub notes: Vec<String>,
    /// What one command alone has to say.
    #[serde(flatten)]
    pub details: serde_json::Map<String, serde_json::Value>,
}

/// How long one run took.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    pub file: String,
    pub backend: Backend,
    pub kernel_ms: f64,
}

impl Report {
    /// Takes the findings and the time of a run.
    pub fn record(&mut self, execution: &Execution) {
        self.runs.push(execution.timing.clone());
        self.findings.extend_from_slice(&execution.findings);
        self.notes.extend_from_slice(&execution.notes);
    }

    /// Adds the findings that it does not have yet, at the same places, from a run on other inputs.
    pub(crate) fn add_new(&mut self, mut findings: Vec<Finding>) {
        let places = |finding: &Finding| {
            finding.locations.iter().map(|at| (at.file.clone(), at.line, at.column)).collect::<Vec<_>>()
        };
        findings.retain(|new| !self.findings.iter().any(|old| old.kind == new.kind && places(old) == places(new)));
        self.findings.append(&mut findings);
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
            None => u8::from(!self.findings.is_empty()),
        }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        write_json(path, self)
    }
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_vec_pretty(value).map_err(std::io::Error::from)?;
    write_file(path, &[&json, b"\n"])
}
