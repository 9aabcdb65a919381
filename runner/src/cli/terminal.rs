//! Standard output and standard error.

use crate::{Error, Report, Result, printable};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_OUTPUT_RESERVED: AtomicBool = AtomicBool::new(false);

/// Whether `path`, as the value of `--report`, stands for standard output.
pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}

/// Keeps standard output for the report, and sends all that is printed to standard error.
pub fn reserve_output() {
    IS_OUTPUT_RESERVED.store(true, Ordering::Relaxed);
}

/// Writes to standard output, unless that is reserved.
pub fn print(text: &str) -> Result<()> {
    if IS_OUTPUT_RESERVED.load(Ordering::Relaxed) {
        _ = io::stderr().write_all(printable(text).as_bytes());
        return Ok(());
    }
    write_output(text)
}

/// Writes to standard output. A pipe gets the text exactly, and may close before its end.
pub fn write_output(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    let written =
        if out.is_terminal() { out.write_all(printable(text).as_bytes()) } else { out.write_all(text.as_bytes()) };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::invalid(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a report's notes, findings and error to standard error, in colour unless it is not wanted there.
pub fn show(report: &Report) {
    for note in &report.notes {
        print_error(&format!("note: {}", printable(note)));
    }
    for finding in &report.findings {
        print_error(&(finding.render(true) + "\n"));
    }
    if let Some(error) = &report.error {
        print_error(&error.render(true));
    }
}

fn print_error(line: &str) {
    // There is nowhere left to report a failure to.
    _ = writeln!(anstream::stderr().lock(), "{line}");
}
