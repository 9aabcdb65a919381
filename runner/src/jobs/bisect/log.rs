//! Splits a log into its dumps, and sees whether the compile that wrote it ended well.

use super::outline::Outline;
use crate::diagnostic::{Source, count_lines};
use serde::Serialize;
use std::ops::Range;

/// What MLIR's tools print when they crash.
const CRASH_MARKS: [&str; 3] = ["PLEASE submit a bug report", "Please report issues to", "Stack dump:"];
const ERROR_MARK: &str = ": error: ";

/// A dump, as its banner names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Banner {
    pub pass: String,
    /// The banner's line in the log.
    pub line: usize,
    /// Whether the dump was printed before the pass ran, and not after.
    #[serde(skip)]
    pub before: bool,
}

/// A sign that the compile did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum CompileFailure {
    PassFailed {
        pass: String,
        line: usize,
    },
    Crash {
        line: usize,
    },
    Error {
        line: usize,
    },
    /// The last dump ends in the middle of an op.
    CutOff {
        line: usize,
    },
}

pub(super) struct Dump {
    pub banner: Banner,
    pub source: Source,
    pub outline: Outline,
}

impl Dump {
    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.source.text()[range.clone()]
    }
}

pub(super) struct Log {
    pub dumps: Vec<Dump>,
    /// Dumps that are no valid IR: those of a pass that failed, and those that are cut off.
    pub broken: Vec<Banner>,
    pub failure: Option<CompileFailure>,
}

impl Log {
    pub fn of(source: &Source) -> Log {
        let mut dumps = Vec::new();
        let mut broken = Vec::new();
        let mut failed_pass = None;
        let mut cut_off = None;
        for part in source.parts() {
            let Some((banner, has_failed)) = parse_banner(part.separator, part.first_line()) else { continue };
            cut_off = None;
            if has_failed {
                failed_pass.get_or_insert(CompileFailure::PassFailed { pass: banner.pass.clone(), line: banner.line });
                broken.push(banner);
            } else if let Some(outline) = Outline::of(part.source.text()) {
                dumps.push(Dump { banner, source: part.source, outline });
            } else {
                cut_off = Some(CompileFailure::CutOff { line: banner.line });
                broken.push(banner);
            }
        }
        Log { dumps, broken, failure: failed_pass.or_else(|| crash_or_error(source)).or(cut_off) }
    }
}

/// The banner on line `number`, and whether it says that its pass failed.
fn parse_banner(line: &str, number: usize) -> Option<(Banner, bool)> {
    let (_, rest) = line.split_once("IR Dump ")?;
    let (when, rest) = rest.split_once(' ')?;
    let name_end = [": ", " (", " //", " ***"].into_iter().filter_map(|end| rest.find(end)).min();
    let name = &rest[..name_end.unwrap_or(rest.len())];
    let pass = name.trim_end_matches(" Failed").to_owned();
    Some((Banner { pass, line: number, before: when == "Before" }, name.ends_with(" Failed")))
}

fn crash_or_error(source: &Source) -> Option<CompileFailure> {
    if let Some(line) = CRASH_MARKS.iter().find_map(|mark| message_line(source, mark)) {
        return Some(CompileFailure::Crash { line });
    }
    message_line(source, ERROR_MARK).map(|line| CompileFailure::Error { line })
}

/// The first line that holds `mark` and is not part of the IR, where it would be indented, an alias or a comment.
fn message_line(source: &Source, mark: &str) -> Option<usize> {
    let text = source.text();
    let is_message = |&at: &usize| {
        let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        !["//", " ", "#"].iter().any(|start| text[line_start..].starts_with(start))
    };
    let at = memchr::memmem::find_iter(text.as_bytes(), mark).find(is_message)?;
    Some(source.first_line() + count_lines(&text[..at]))
}
