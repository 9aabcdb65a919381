//! Standard output and standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};
use warpcheck::{Error, Report, Result, printable};

/// Writes to standard output. A pipe gets the text exactly, and may close before its end.
pub fn print(text: &str) -> Result<()> {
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
