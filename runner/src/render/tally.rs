//! The text of a job on several kernels: a line for each, and a total.

use crate::diagnostic::counted;
use crate::jobs::selection::{KernelName, LeftOut};
use crate::jobs::tally::{KernelOutcome, Tally};
use std::fmt::{self, Formatter};

impl fmt::Display for KernelName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        match &self.kernel {
            Some(kernel) => write!(f, " @{kernel}"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for KernelOutcome {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.name)?;
        let mut kinds = self.findings.clone();
        kinds.sort_unstable();
        kinds.dedup();
        match &self.error {
            Some(error) => write!(f, "cannot run: {error}"),
            None if kinds.is_empty() => f.write_str("clean"),
            None => write!(f, "{} ({})", counted(self.findings.len(), "finding"), kinds.join(", ")),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let not_run = self.kernels.iter().filter(|kernel| kernel.error.is_some()).count();
        let clean = self.kernels.iter().filter(|kernel| kernel.error.is_none() && kernel.findings.is_empty()).count();
        let faulty = self.kernels.len() - not_run - clean;
        let total = counted(self.kernels.len(), "kernel");
        write!(f, "{total}: {clean} clean, {faulty} with findings, {not_run} could not run")
    }
}

impl LeftOut {
    /// A sentence for each kind of thing that was left out.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(first) = self.compiled_files.first() {
            let files = counted(self.compiled_files.len(), "file");
            notes.push(format!("not checked: {files} of compiled code, such as {}", first.display()));
        }
        if let Some(first) = self.host_code.first() {
            notes.push(format!("not checked: the host code around the dispatches, as in {first}; each ran by itself"));
        }
        notes
    }
}
