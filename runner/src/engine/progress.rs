//! Shows that long work is going on: as a bar on a terminal, and as a line now and then in a log.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// The wait before the first line. It doubles after each, up to `LONGEST_WAIT`.
const FIRST_WAIT: Duration = Duration::from_secs(3);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Counts steps on standard error, until it is dropped.
pub(crate) struct Progress {
    bar: ProgressBar,
    /// The thread that shows it, which ends when the sender is dropped.
    reporter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// Counts up to `steps`, or shows only the time if there are none. It is hidden unless `wanted`.
    pub fn new(wanted: bool, activity: &'static str, steps: Option<usize>) -> Progress {
        if !wanted {
            return Progress { bar: ProgressBar::hidden(), reporter: None };
        }
        let template =
            if steps.is_some() { "{msg} {bar:30} {pos}/{len} {elapsed}" } else { "{msg} {spinner} {elapsed}" };
        let bar = ProgressBar::new(steps.unwrap_or(0) as u64)
            .with_style(ProgressStyle::with_template(template).expect("the template is well formed"))
            .with_message(activity)
            .with_finish(ProgressFinish::AndClear);
        let show = if io::stderr().is_terminal() { redraw } else { write_lines };
        let (sender, receiver) = mpsc::channel();
        let shown = bar.clone();
        // The work can go on unseen if no thread is to be had.
        let thread = thread::Builder::new().spawn(move || show(&shown, &receiver)).ok();
        Progress { bar, reporter: thread.map(|thread| (sender, thread)) }
    }

    pub fn step(&self) {
        self.bar.inc(1);
    }

    pub fn position(&self) -> usize {
        self.bar.position() as usize
    }

    pub fn set_position(&self, position: usize) {
        self.bar.set_position(position as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.reporter.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

fn redraw(bar: &ProgressBar, end: &Receiver<()>) {
    while end.recv_timeout(REDRAW_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        bar.tick();
    }
}

fn write_lines(bar: &ProgressBar, end: &Receiver<()>) {
    let mut wait = FIRST_WAIT;
    while end.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
        let steps = match bar.length() {
            None | Some(0) => String::new(),
            Some(length) => format!(", {} of {length}", bar.position().min(length)),
        };
        _ = writeln!(io::stderr(), "still {} after {} s{steps}", bar.message(), bar.elapsed().as_secs());
        wait = LONGEST_WAIT.min(2 * wait);
    }
}
