//! Finds the dumps of a log and the symbols that each defines, without parsing them.
//!
//! A printer's indentation is exact, so an op ends where the indentation comes back. That is much faster than parsing,
//! and it does not stumble over the dialects of host code.

use crate::Source;
use serde::Serialize;
use std::ops::Range;

const CONTAINERS: [&str; 7] = [
    "module",
    "builtin.module",
    "gpu.module",
    "flow.executable",
    "stream.executable",
    "hal.executable",
    "hal.executable.variant",
];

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

pub(super) struct Dump {
    pub banner: Banner,
    pub source: Source,
    /// The line of each alias that stands before the op.
    pub aliases: Vec<Range<usize>>,
    /// The `{-# … #-}` that follows the op.
    pub resources: Option<Range<usize>>,
    pub containers: Vec<Container>,
    pub items: Vec<Item>,
}

/// A module or an executable.
pub(super) struct Container {
    pub op: Range<usize>,
    pub symbol: Option<Range<usize>>,
    pub header: Range<usize>,
    pub footer: Range<usize>,
}

/// An op that defines a symbol and is not a container: a function, a global or an export.
pub(super) struct Item {
    pub op: Range<usize>,
    pub symbol: Range<usize>,
    /// Its lines, whole.
    pub text: Range<usize>,
    /// The innermost one.
    pub container: Option<usize>,
}

pub(super) struct Log {
    pub dumps: Vec<Dump>,
    /// Dumps that are no valid IR: those of a pass that failed, and one that is cut off.
    pub broken: Vec<Banner>,
}

impl Log {
    pub fn of(source: &Source) -> Log {
        let mut log = Log { dumps: Vec::new(), broken: Vec::new() };
        for part in source.parts() {
            let Some((banner, failed)) = parse_banner(part.separator, part.source.first_line() - 1) else { continue };
            match Dump::outline(banner.clone(), part.source).filter(|_| !failed) {
                Some(dump) => log.dumps.push(dump),
                None => log.broken.push(banner),
            }
        }
        log
    }
}

fn parse_banner(line: &str, number: usize) -> Option<(Banner, bool)> {
    let (when, rest) = line.split_once("IR Dump ")?.1.split_once(' ')?;
    let name = [": ", " (", " //", " ***"].into_iter().fold(rest, |name, end| name.split(end).next().unwrap_or(name));
    let pass = name.trim_end_matches(" Failed").to_owned();
    Some((Banner { pass, line: number, before: when == "Before" }, name.ends_with(" Failed")))
}

/// The lines of a text, as the range of each with its newline, and its indentation.
struct Lines<'a> {
    text: &'a str,
    at: usize,
}

impl Iterator for Lines<'_> {
    type Item = (Range<usize>, usize);

    fn next(&mut self) -> Option<(Range<usize>, usize)> {
        let rest = self.text.as_bytes().get(self.at..).filter(|rest| !rest.is_empty())?;
        let line = self.at..self.at + memchr::memchr(b'\n', rest).map_or(rest.len(), |newline| newline + 1);
        self.at = line.end;
        Some((line, rest.iter().take_while(|&&byte| byte == b' ').count()))
    }
}

impl Dump {
    /// Reads the aliases and the one op of a dump. What follows those, such as a crash trace, is not part of it.
    fn outline(banner: Banner, source: Source) -> Option<Dump> {
        let text = source.text();
        let (mut aliases, mut containers, mut items) = (Vec::new(), Vec::<Container>::new(), Vec::new());
        let mut open: Vec<usize> = Vec::new();
        let mut lines = Lines { text, at: 0 };
        loop {
            let (line, indent) = lines.next()?;
            let start = line.start + indent;
            let content = text[start..line.end].trim_end();
            if content.starts_with('}') {
                let container = &mut containers[open.pop()?];
                container.symbol =
                    container.symbol.take().or(symbol_in(text, line.clone()).filter(|_| content.starts_with("})")));
                container.footer = line;
            } else if content.starts_with(['#', '!']) {
                aliases.push(line);
                continue;
            } else if let Some(op) = op_name(content).map(|name| start + name.start..start + name.end) {
                if CONTAINERS.contains(&&text[op.clone()]) && content.ends_with('{') {
                    open.push(containers.len());
                    containers.push(Container {
                        op,
                        symbol: symbol_in(text, line.clone()),
                        header: line,
                        footer: 0..0,
                    });
                    continue;
                }
                let last = if content.ends_with('{') || content.contains("{ //") {
                    closing_line(&mut lines, indent)?
                } else {
                    line.clone()
                };
                let symbol = symbol_in(text, line.clone()).or(symbol_in(text, last.clone()));
                let (text, container) = (line.start..last.end, open.last().copied());
                items.extend(symbol.map(|symbol| Item { op, symbol, text, container }));
            } else {
                continue;
            }
            if open.is_empty() {
                break;
            }
        }
        let resources = text[lines.at..].find("{-#").zip(text[lines.at..].find("#-}"));
        let resources =
            resources.filter(|(start, end)| start < end).map(|(start, end)| lines.at + start..lines.at + end + 3);
        Some(Dump { banner, aliases, resources, containers, items, source })
    }

    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.source.text()[range.clone()]
    }
}

/// Skips to the line that closes the last region of an op at `indent`.
fn closing_line(lines: &mut Lines, indent: usize) -> Option<Range<usize>> {
    let text = lines.text;
    let closes = |(line, at): &(Range<usize>, usize)| {
        *at == indent
            && text.as_bytes().get(line.start + at) == Some(&b'}')
            && !text[line.clone()].trim_end().ends_with('{')
    };
    lines.find(closes).map(|(line, _)| line)
}

/// Where the op's name is in a line that starts one, in custom or in generic form.
fn op_name(line: &str) -> Option<Range<usize>> {
    let start = usize::from(line.starts_with('"'));
    let end = start + line[start..].find(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_')?;
    let name = &line[start..end];
    (line[end..].starts_with([' ', '"']) && (name.contains('.') || name == "module")).then_some(start..end)
}

/// The symbol that a line defines.
fn symbol_in(text: &str, line: Range<usize>) -> Option<Range<usize>> {
    let content = &text[line.clone()];
    let start = match content.trim_start().starts_with(['"', '}']) {
        true => content.find("sym_name = ")? + "sym_name = ".len(),
        false => content.split(['{', '<']).next()?.find('@')? + 1,
    };
    let name = name_at(content, start);
    Some(line.start + name.start..line.start + name.end)
}

/// The range of the plain or quoted name that starts at `start`, without its quotes.
fn name_at(text: &str, start: usize) -> Range<usize> {
    match text[start..].strip_prefix('"') {
        Some(quoted) => start + 1..start + 1 + quoted.find('"').unwrap_or(0),
        None => {
            let length = text[start..].find(|c: char| !c.is_ascii_alphanumeric() && !"_$.".contains(c));
            start..length.map_or(text.len(), |length| start + length)
        }
    }
}

/// Each symbol that `text` names, with the module before its `::` if it has one.
pub(super) fn mentions(text: &str) -> impl Iterator<Item = (Option<&str>, &str)> {
    let mut previous = None;
    memchr::memchr_iter(b'@', text.as_bytes()).map(move |at| {
        let name = &text[name_at(text, at + 1)];
        (previous.replace(name).filter(|_| text[..at].ends_with("::")), name)
    })
}
