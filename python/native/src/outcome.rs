//! Findings and errors, as Python gets them.

use pyo3::prelude::*;
use warpcheck::{Error, ErrorKind, Finding};

pyo3::import_exception!(warpcheck._findings, InvalidInput);
pyo3::import_exception!(warpcheck._findings, Unsupported);

pub fn exception(error: Error) -> PyErr {
    let rendered = error.render(false);
    // The exception's class says what the first word does.
    let text = rendered.split_once(": ").map_or(&*rendered, |(_, text)| text).to_owned();
    match error.kind {
        ErrorKind::Invalid => InvalidInput::new_err(text),
        ErrorKind::Unsupported => Unsupported::new_err(text),
    }
}

/// Each finding as a report's JSON has it, and as the command prints it.
pub type Findings = Vec<(String, String)>;

pub fn findings(findings: &[Finding]) -> Findings {
    let both = |finding: &Finding| (serde_json::json!(finding).to_string(), finding.render(false));
    findings.iter().map(both).collect()
}
