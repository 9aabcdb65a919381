//! Notes that several commands add to their report.

use warpcheck::{Choices, Engine, Report};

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
