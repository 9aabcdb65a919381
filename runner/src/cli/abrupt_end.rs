//! What the command still does when it is interrupted, or runs out of memory.
#![allow(unsafe_code)]

use super::allocator::IS_OUT_OF_MEMORY;
use super::terminal::is_standard_output;
use crate::{Error, Report, discard_drafts};
use signal_hook::consts::{SIGABRT, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::Once;
use std::sync::atomic::Ordering;
use std::thread;

/// Installs the handlers. The command works without them, so a failure is no error.
pub fn prepare(report_path: Option<&Path>) {
    _ = report_out_of_memory(report_path);
    _ = discard_drafts_on_interrupt();
}

fn discard_drafts_on_interrupt() -> io::Result<()> {
    let watch = || {
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) else { return };
        if let Some(signal) = signals.forever().next() {
            discard_drafts(|| _ = low_level::emulate_default_handler(signal));
        }
    };
    thread::Builder::new().spawn(watch).map(drop)
}

/// Rust aborts when an allocation fails, and offers no stable hook before that. So the abort is turned into exit status
/// 3, with a message and a report that are made while there is still memory.
fn report_out_of_memory(report_path: Option<&Path>) -> io::Result<()> {
    let error = Error::unsupported("out of memory").hint("give it more memory, or a smaller kernel or smaller arrays");
    let message = error.render(false) + "\n";
    let report = Report { error: Some(error), ..Report::default() };
    let json = report.to_json();
    let status = report.exit_status();
    let report_path = report_path.map(Path::to_owned);
    // These take no lock, unlike `io::stdout` and `io::stderr`.
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let errors = File::from(io::stderr().as_fd().try_clone_to_owned()?);

    let first_abort = Once::new();
    let handler = move || {
        if !IS_OUT_OF_MEMORY.load(Ordering::Relaxed) {
            return;
        }
        // Other threads that run out wait here until the process ends.
        first_abort.call_once(|| {
            _ = (&errors).write_all(message.as_bytes());
            _ = match &report_path {
                Some(path) if is_standard_output(path) => (&output).write_all(json.as_bytes()),
                Some(path) => fs::write(path, &json),
                None => Ok(()),
            };
            low_level::exit(status.into());
        });
    };
    // SAFETY: the handler acts only after an allocation has failed, when its own thread raises the signal from outside
    // the allocator. It takes no lock that the thread could hold, and only opens a file, writes and exits.
    unsafe { low_level::register(SIGABRT, handler) }.map(drop)
}
