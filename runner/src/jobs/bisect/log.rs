//! Splits a log into its dumps, and sees whether the compile that wrote it ended well.

use super::llvm_outline;
use super::outline::Outline;
use crate::diagnostic::{Source, count_lines, line_start};
use crate::files::is_llvm_banner;
use serde::Serialize;
use std::ops::Range;

/// What MLIR's tools print when they crash.
const CRASH_MARKS: [&str; 3] = ["PLEASE submit a bug report", "Please report issues to", "Stack dump:"];
const ERROR_MARK: &str = ": error: ";

/// A dump, as its banner names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Banner {
    pub pass: String,
    /// Its file, where the log is a folder of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The banner's line in the log, or in that file.
    pub line: usize,
    /// How many dumps come before it.
    #[serde(skip)]
    pub position: usize,
    /// Whether the dump was printed before the pass ran, and not after.
    #[serde(skip)]
    pub before: bool,
    #[serde(skip)]
    pub(crate) is_machine_ir: bool,
    #[serde(skip)]
    pub(crate) invocation: Option<Invocation>,
}

/// How a pass was run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Invocation {
    /// Its name on a command line, with its options if the log has them.
    pub flag: String,
    /// The name of the op that it ran on.
    pub anchor: String,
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
    /// `files` is one log, or the files of a folder of dumps in order.
    pub fn of(files: &[Source]) -> Log {
        let mut dumps = Vec::new();
        let mut broken = Vec::new();
        let mut failed_pass = None;
        let mut cut_off = None;
        for part in files.iter().flat_map(Source::parts) {
            let Some(BannerText { pass, flag, before, has_failed }) = BannerText::parse(part.separator) else {
                continue;
            };
            let file = (files.len() > 1).then(|| part.source.name().to_owned());
            let position = dumps.len() + broken.len();
            let is_llvm = is_llvm_banner(part.separator);
            let is_machine_ir = part.separator.starts_with('#');
            let invocation = if is_llvm { None } else { Invocation::of(flag, part.source.text()) };
            let line = part.first_line();
            let banner = Banner { pass: pass.to_owned(), file, line, position, before, is_machine_ir, invocation };
            let outline_of = if is_llvm { llvm_outline::outline } else { Outline::of };
            cut_off = None;
            if has_failed {
                failed_pass.get_or_insert(CompileFailure::PassFailed { pass: banner.pass.clone(), line: banner.line });
                broken.push(banner);
            } else if let Some(outline) = outline_of(part.source.text()) {
                dumps.push(Dump { banner, source: part.source, outline });
            } else {
                cut_off = Some(CompileFailure::CutOff { line: banner.line });
                broken.push(banner);
            }
        }
        Log { dumps, broken, failure: failed_pass.or_else(|| files.iter().find_map(crash_or_error)).or(cut_off) }
    }
}

struct BannerText<'a> {
    pass: &'a str,
    flag: Option<&'a str>,
    before: bool,
    has_failed: bool,
}

impl BannerText<'_> {
    fn parse(line: &str) -> Option<BannerText<'_>> {
        let (_, rest) = line.split_once("IR Dump ")?;
        // `-print-changed` starts with the input.
        let rest = if rest.starts_with("At Start") { "Before the first pass ***" } else { rest };
        let (when, rest) = rest.split_once(' ')?;
        let name_end = [": ", " (", " //", " ***", " on "].into_iter().filter_map(|end| rest.find(end)).min();
        let name = &rest[..name_end.unwrap_or(rest.len())];
        let pass = name.trim_end_matches(" Failed");
        // Older releases print `Name (flag)`, and newer ones `Name: flag{options}`.
        let flag = match rest[name.len()..].split_at_checked(2) {
            Some((" (", rest)) => rest.split_once(')').map(|(flag, _)| flag),
            Some((": ", rest)) => {
                [" ('", " //-"].into_iter().find_map(|end| rest.split_once(end)).map(|(flag, _)| flag)
            }
            _ => None,
        };
        Some(BannerText { pass, flag, before: when == "Before", has_failed: pass != name })
    }
}

impl Invocation {
    /// A pass runs on the outermost op of its `dump`.
    fn of(flag: Option<&str>, dump: &str) -> Option<Invocation> {
        let line = dump.lines().find(|line| line.starts_with(|c: char| c.is_ascii_alphabetic() || c == '"'))?;
        let anchor = line.trim_start_matches('"').split([' ', '"']).next()?;
        Some(Invocation { flag: flag?.to_owned(), anchor: anchor.to_owned() })
    }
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
        let line = &text[line_start(text, at)..];
        !["//", " ", "#"].iter().any(|start| line.starts_with(start))
    };
    let at = memchr::memmem::find_iter(text.as_bytes(), mark).find(is_message)?;
    Some(source.first_line() + count_lines(&text[..at]))
}
