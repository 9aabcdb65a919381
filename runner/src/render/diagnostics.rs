//! Findings and errors as a terminal shows them, with their source lines.

use crate::diagnostic::{Error, Finding, Location, line_start};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use warpcheck_ir::{ErrorKind, FindingKind};

/// Escapes the characters by which text could drive a terminal, or read in another order than it is written.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_control(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe
}

fn is_control(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

impl Finding {
    /// The finding with its source lines, with or without ANSI colours.
    pub fn render(&self, colour: bool) -> String {
        let mut notes = self.notes.clone();
        if self.count > 1 && self.kind != FindingKind::Mismatch {
            let stopped_counting =
                self.kind == FindingKind::DataRace && self.count >= warpcheck_ir::Finding::MOST_RACES;
            notes.push(format!("this happened {} times{}", self.count, if stopped_counting { " or more" } else { "" }));
        }
        let level = if self.known { Level::NOTE.with_name("known") } else { Level::ERROR };
        let title = level.primary_title(printable(&self.message)).id(self.kind.name());
        render(Group::with_title(title), &self.locations, notes, &self.hints, colour)
    }
}

impl Error {
    /// The error with its source lines, with or without ANSI colours.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.kind {
            ErrorKind::Invalid => Level::ERROR,
            ErrorKind::Unsupported => Level::WARNING.with_name("unsupported"),
        };
        let title = level.primary_title(printable(&self.message));
        render(Group::with_title(title), &self.locations, Vec::new(), &self.hints, colour)
    }
}

fn render(title: Group, locations: &[Location], mut notes: Vec<String>, hints: &[String], colour: bool) -> String {
    for note in locations.iter().filter_map(call_chain_note) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    let locations = [&super::user_source::in_user_source(locations), locations].concat();
    let by_source = locations.chunk_by(|a, b| a.source.is_same(&b.source));
    let group = title
        .elements(by_source.map(snippet))
        .elements(notes.iter().map(|note| Level::NOTE.message(printable(note))))
        .elements(hints.iter().map(|hint| Level::HELP.message(printable(hint))));
    if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
}

/// Says where in the user's program an op comes from, or else which calls led to it.
fn call_chain_note(Location { line, origins, caller_lines, .. }: &Location) -> Option<String> {
    if !origins.is_empty() {
        let places: Vec<String> = origins.iter().map(ToString::to_string).collect();
        return Some(format!("line {line} comes from {}", places.join(", called from ")));
    }
    let callers: Vec<String> = caller_lines.iter().map(|line| format!("line {line}")).collect();
    (!callers.is_empty()).then(|| format!("line {line} is called from {}", callers.join(", called from ")))
}

/// The lines of some places in one source. Of a place that takes several lines, only the first is marked.
fn snippet(locations: &[Location]) -> Snippet<'_, Annotation<'_>> {
    let text = locations[0].source.text();
    let line_end = |at: usize| text[at..].find(['\n', '\r']).map_or(text.len(), |length| at + length);
    let starts = || locations.iter().map(|location| location.span.start as usize);
    let first = line_start(text, starts().min().unwrap_or(0));
    let last = line_end(starts().max().unwrap_or(first));

    // The marks count bytes, so each byte of a control character becomes a question mark.
    let mut shown = String::with_capacity(last - first);
    for c in text[first..last].chars() {
        if is_control(c) && c != '\r' { shown.extend(std::iter::repeat_n('?', c.len_utf8())) } else { shown.push(c) }
    }
    let marks = locations.iter().enumerate().map(|(index, location)| {
        let start = location.span.start as usize;
        let end = (location.span.end as usize).min(line_end(start));
        let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        kind.span(start - first..end - first).label((!location.label.is_empty()).then(|| printable(&location.label)))
    });
    let line = locations.iter().map(|location| location.line).min().unwrap_or(1);
    Snippet::source(shown).path(printable(&locations[0].file)).line_start(line).annotations(marks)
}
