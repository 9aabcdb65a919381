//! Bisects any text as a pass log.
#![no_main]

use std::hint::black_box;
use std::time::Duration;
use warpcheck::{Bisection, Engine, Limits, Report, Settings, SimOptions, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let timeout = Some(Duration::from_millis(100));
    let sim =
        SimOptions { threads: Some(1), timeout, memory_limit: 1 << 20, launch_limit: 1 << 16, ..SimOptions::default() };
    let engine = Engine::new(Settings { sim, ..Settings::default() });
    let limits = Limits { vector_size: 1 << 10, lowered_size: 1 << 16, ..Limits::default() };
    let mut report = Report::default();
    let bisection = Bisection { limits, ..Bisection::default() };
    if let Ok(outcome) = engine.bisect(&Source::new("fuzz", text), &bisection, &mut report) {
        black_box(outcome.to_string());
    }
    for finding in &report.findings {
        black_box(finding.render(false));
    }
});
