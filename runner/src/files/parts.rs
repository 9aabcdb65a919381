//! Splits a file at the `// -----` lines of a test file, or the banners of a log.

use crate::diagnostic::{Error, Result, Source, count_lines, counted, line_start, next_line_start};

const LLVM_BANNER: &str = "*** IR ";

/// The text after a separator, up to the next.
pub(crate) struct Part<'a> {
    /// The separating line, which is the line before the source's first. Empty for the start of the file.
    pub separator: &'a str,
    pub source: Source,
}

impl Part<'_> {
    /// The line of its separator, if it has one.
    pub fn first_line(&self) -> usize {
        self.source.first_line() - usize::from(!self.separator.is_empty())
    }

    fn is_dump(&self) -> bool {
        self.separator.contains("IR Dump")
    }
}

impl Source {
    /// The parts that hold more than comments.
    pub(crate) fn parts(&self) -> Vec<Part<'_>> {
        let text = self.text();
        let mut parts = Vec::new();
        let mut separator = "";
        let mut start = 0;
        let mut line = self.first_line();
        let mut marks: Vec<usize> = memchr::memmem::find_iter(text.as_bytes(), "// -----").collect();
        marks.extend(memchr::memmem::find_iter(text.as_bytes(), LLVM_BANNER).map(|at| line_start(text, at)));
        marks.sort_unstable();
        for at in marks {
            let end = next_line_start(text, at);
            if at < start || !is_separator(&text[at..end]) {
                continue;
            }
            parts.push(Part { separator, source: self.slice(start..at, line) });
            line += count_lines(&text[start..end]);
            separator = text[at..end].trim_end();
            start = end;
        }
        parts.push(Part { separator, source: self.slice(start..text.len(), line) });
        let is_code = |line: &str| !line.is_empty() && !line.starts_with("//") && !line.starts_with(';');
        parts.retain(|part| part.source.text().lines().map(str::trim).any(is_code));
        parts
    }

    /// The line that defines `function`, if only one does.
    pub fn only_definition(&self, function: &str) -> Option<usize> {
        let header = format!("@{}(", function.trim_start_matches('@'));
        let defines = |line: &str| {
            line.split_once(&header).is_some_and(|(before, _)| before.contains(".func ") && !before.contains("//"))
        };
        let mut definitions = (self.first_line()..).zip(self.text().lines()).filter(|(_, line)| defines(line));
        let (number, _) = definitions.next()?;
        definitions.next().is_none().then_some(number)
    }

    /// The parts to run: the one that holds `line`, or else all. Of a log, one must be picked, by `function` if not by
    /// `line`.
    pub(crate) fn parts_to_run(&self, line: Option<usize>, function: Option<&str>) -> Result<Vec<Source>> {
        let parts = self.parts();
        if line.is_some() || parts.is_empty() || parts.iter().any(Part::is_dump) {
            return Ok(vec![self.part(line.or_else(|| self.only_definition(function?)))?]);
        }
        Ok(parts.into_iter().map(|part| part.source).collect())
    }

    /// The part that holds `line` of the file. Without a line, there must be only one part.
    pub fn part(&self, line: Option<usize>) -> Result<Source> {
        let parts = self.parts();
        if let Some(line) = line {
            let last_line = self.first_line() + count_lines(self.text().trim_end());
            let part = parts.into_iter().rfind(|part| (part.first_line()..=last_line).contains(&line));
            let missing = || Error::invalid(format!("no part of `{}` holds line {line}", self.name()));
            return part.map(|part| part.source).ok_or_else(missing);
        }
        match &parts[..] {
            [] => Ok(self.clone()),
            [only] => Ok(only.source.clone()),
            several => Err(ambiguous(self.name(), several)),
        }
    }
}

fn ambiguous(name: &str, parts: &[Part]) -> Error {
    let mut starts: Vec<String> = parts.iter().take(8).map(|part| part.first_line().to_string()).collect();
    if parts.len() > starts.len() {
        starts.push("…".to_owned());
    }
    let pick = format!("pick one with `--part LINE`; they start on lines {}", starts.join(", "));
    match parts.iter().filter(|part| part.is_dump()).count() {
        0 => Error::invalid(format!("`{name}` has {} parts between `// -----` lines", parts.len())).hint(pick),
        dumps => Error::invalid(format!("`{name}` is a log of {}", counted(dumps, "dump")))
            .hint(pick)
            .hint("`warpcheck bisect` checks them all"),
    }
}

fn is_separator(line: &str) -> bool {
    line.trim_end() == "// -----" || line.starts_with("// -----// IR Dump ") || is_llvm_banner(line)
}

/// A banner of clang, opt or llc. One before machine IR starts with `#`.
pub(crate) fn is_llvm_banner(line: &str) -> bool {
    line.trim_start_matches([';', '#', ' ']).starts_with(LLVM_BANNER)
}
