//! Progress bars, for work that takes long enough to need one.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::IsTerminal;
use std::time::Duration;

/// Counts steps on standard error, and clears itself when dropped.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    /// A bar of `steps`, or a spinner if there are none. It is hidden unless `wanted` and on a terminal.
    pub fn new(wanted: bool, activity: &'static str, steps: Option<usize>) -> Progress {
        if !wanted || !std::io::stderr().is_terminal() {
            return Progress(ProgressBar::hidden());
        }
        let template =
            if steps.is_some() { "{msg} {bar:30} {pos}/{len} {elapsed}" } else { "{msg} {spinner} {elapsed}" };
        let bar = ProgressBar::new(steps.unwrap_or(0) as u64)
            .with_style(ProgressStyle::with_template(template).expect("the template is well formed"))
            .with_message(activity)
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(100));
        Progress(bar)
    }

    pub fn step(&self) {
        self.0.inc(1);
    }
}
