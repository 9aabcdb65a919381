//! Splits a file at the `// -----` lines of a test file, or the banners of a log.

use super::{Source, count_lines};
use crate::{Error, Result};

/// The text after a separator, up to the next.
pub(crate) struct Part<'a> {
    /// The separating line, which is the line before the source's first. Empty for the start of the file.
    pub separator: &'a str,
    pub source: Source,
}

impl Source {
    /// The parts that hold more than comments.
    pub(crate) fn parts(&self) -> Vec<Part<'_>> {
        let text = self.text();
        let mut parts = Vec::new();
        let (mut separator, mut start, mut line) = ("", 0, self.first_line);
        for at in memchr::memmem::find_iter(text.as_bytes(), "// -----") {
            let end = text[at..].find('\n').map_or(text.len(), |length| at + length + 1);
            if at < start || !separates(&text[at..end]) {
                continue;
            }
            parts.push(Part { separator, source: self.slice(start..at, line) });
            line += count_lines(&text[start..end]);
            (separator, start) = (text[at..end].trim_end(), end);
        }
        parts.push(Part { separator, source: self.slice(start..text.len(), line) });
        let is_code = |line: &str| !line.is_empty() && !line.starts_with("//");
        parts.retain(|part| part.source.text().lines().map(str::trim).any(is_code));
        parts
    }

    /// The line that defines `function`, if only one does.
    pub fn only_definition(&self, function: &str) -> Option<usize> {
        let header = format!("@{}(", function.trim_start_matches('@'));
        let defines = |line: &str| {
            line.split_once(&header).is_some_and(|(before, _)| before.contains(".func ") && !before.contains("//"))
        };
        let mut lines = (self.first_line..).zip(self.text().lines()).filter(|(_, line)| defines(line));
        lines.next().filter(|_| lines.next().is_none()).map(|(number, _)| number)
    }

    /// The part that holds `line` of the file. Without a line, there must be only one part.
    pub fn part(&self, line: Option<usize>) -> Result<Source> {
        let parts = self.parts();
        let first_line = |part: &Part| part.source.first_line - usize::from(!part.separator.is_empty());
        if let Some(line) = line {
            let last_line = self.first_line + count_lines(self.text().trim_end());
            let part = parts.into_iter().rfind(|part| first_line(part) <= line && line <= last_line);
            let missing = || Error::invalid(format!("no part of `{}` holds line {line}", self.name));
            return part.map(|part| part.source).ok_or_else(missing);
        }
        if parts.len() < 2 {
            return Ok(parts.into_iter().next().map_or_else(|| self.clone(), |part| part.source));
        }
        let mut starts: Vec<String> = parts.iter().take(8).map(|part| first_line(part).to_string()).collect();
        starts.extend((parts.len() > starts.len()).then(|| "…".to_owned()));
        let pick = format!("pick one with `--part LINE`; they start on lines {}", starts.join(", "));
        Err(match parts.iter().filter(|part| part.separator.contains("IR Dump")).count() {
            0 => {
                Error::invalid(format!("`{}` has {} parts between `// -----` lines", self.name, parts.len())).hint(pick)
            }
            dumps => Error::invalid(format!("`{}` is a log of {}", self.name, crate::render::counted(dumps, "dump")))
                .hint(pick)
                .hint("`warpcheck bisect` checks them all"),
        })
    }
}

fn separates(line: &str) -> bool {
    line.trim_end() == "// -----" || line.starts_with("// -----// IR Dump ")
}
