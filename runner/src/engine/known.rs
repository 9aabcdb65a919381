//! The findings of an earlier report, which a team has accepted.
//!
//! A finding is recognised by its kind, its kernel and the text of its ops, so it stays known when lines move and values
//! are renumbered. Each earlier finding matches at most one later finding.

use crate::diagnostic::{Error, Finding, Location, Result, Source};
use crate::files::cannot_read;
use serde::Deserialize;
use std::path::Path;

/// Less than a location quotes, since renumbering moves the place at which a long op is cut off.
const COMPARED_LENGTH: usize = 120;

/// What `--known` reads.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct KnownFindings {
    findings: Vec<KnownFinding>,
}

/// Reports of the first release have no `kernel` and no `code`.
#[derive(Clone, Debug, Deserialize)]
struct KnownFinding {
    kind: String,
    kernel: Option<String>,
    locations: Vec<KnownLocation>,
}

#[derive(Clone, Debug, Deserialize)]
struct KnownLocation {
    file: String,
    line: usize,
    code: Option<String>,
}

impl KnownFindings {
    /// Reads a file that `--report` wrote.
    pub fn load(path: &Path) -> Result<KnownFindings> {
        let text = Source::read(path, Source::SIZE_LIMIT)?;
        let not_a_report = |error| Error::invalid(format!("it is no report of warpcheck's: {error}"));
        serde_json::from_str(text.text()).map_err(|error| cannot_read(path, not_a_report(error)))
    }

    /// Sets [`Finding::known`] in those that it holds.
    pub(super) fn mark(&self, findings: &mut [Finding]) {
        let mut unused: Vec<&KnownFinding> = self.findings.iter().collect();
        // Findings that have not moved go first, so that of two that look alike the new one is reported.
        for is_same_place in [KnownLocation::is_unmoved, KnownLocation::is_same_op] {
            for finding in findings.iter_mut().filter(|finding| !finding.known) {
                if let Some(position) = unused.iter().position(|known| known.matches(finding, is_same_place)) {
                    unused.swap_remove(position);
                    finding.known = true;
                }
            }
        }
    }
}

impl KnownFinding {
    fn matches(&self, finding: &Finding, is_same_place: fn(&KnownLocation, &Location) -> bool) -> bool {
        self.kind == finding.kind.name()
            && self.kernel.as_ref().is_none_or(|kernel| *kernel == finding.kernel)
            && self.locations.len() == finding.locations.len()
            && self.locations.iter().zip(&finding.locations).all(|(known, location)| is_same_place(known, location))
    }
}

impl KnownLocation {
    fn is_unmoved(&self, location: &Location) -> bool {
        self.file == location.file && self.line == location.line && (self.code.is_none() || self.is_same_op(location))
    }

    fn is_same_op(&self, location: &Location) -> bool {
        self.code.as_deref().is_some_and(|code| without_numbering(code) == without_numbering(&location.code))
    }
}

/// The text of an op without its location, and without the numbers that a printer gives to values, blocks and aliases.
fn without_numbering(code: &str) -> String {
    let op = code.split(" loc(").next().unwrap_or(code);
    let mut text = String::new();
    let mut is_in_name = false;
    for c in op.chars() {
        is_in_name = matches!(c, '%' | '^' | '#') || (is_in_name && (c.is_ascii_alphanumeric() || c == '_'));
        if !(is_in_name && (c.is_ascii_digit() || c == '_')) {
            text.push(c);
        }
    }
    text.chars().take(COMPARED_LENGTH).collect()
}
