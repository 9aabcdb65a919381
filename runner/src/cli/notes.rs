//! Notes and totals that several commands add to their report.

use super::terminal;
use crate::{Choices, Engine, Report, Result, Tally};

pub fn choices(choices: &Choices, report: &mut Report) {
    if !choices.is_empty() {
        report.notes.push(format!("chose {choices}"));
    }
}

/// Says which adapter was used, if one was.
pub fn adapter(engine: &Engine, report: &mut Report) {
    if let Some(adapter) = engine.adapter_used() {
        let caveat = if adapter.is_software() { ", which is software on the CPU and not a GPU" } else { "" };
        report.notes.push(format!("ran on {}{caveat}", adapter.name()));
    }
}

/// Ends a job on several kernels. One that had a single kernel has an empty `tally`, and no total.
pub fn total(tally: &Tally, report: &mut Report) -> Result<()> {
    if tally.kernels.is_empty() {
        return Ok(());
    }
    tally.record_in(report);
    terminal::print(&format!("{tally}\n"))
}
