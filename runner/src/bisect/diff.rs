//! Picks out, from all that a pass changed, the lines that bear on a finding.

use crate::{Finding, Source};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, DiffTag};
use std::collections::VecDeque;
use std::fmt::Write;
use std::time::{Duration, Instant};

/// The most changed lines that are shown, and the most characters of each.
const MOST_LINES: usize = 24;
const MOST_CHARACTERS: usize = 150;

struct Line<'a> {
    /// In the log.
    number: usize,
    text: &'a str,
    /// The text without the names of values, which nearly every pass changes.
    key: String,
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_$.-".contains(c)
}

fn lines(source: &Source) -> Vec<Line<'_>> {
    let line = |(number, text)| {
        let text = str::trim(text);
        let is_constant = text.contains(".constant");
        // A constant's name tells its value, so where it is used it counts.
        let unnamed = |(index, rest): (usize, &str)| match index > 0 && (is_constant || !rest.starts_with('c')) {
            true => rest.trim_start_matches(is_name_character).to_owned(),
            false => rest.to_owned(),
        };
        Line { number, text, key: text.split('%').enumerate().map(unnamed).collect::<Vec<_>>().join("%") }
    };
    source.numbered_lines().map(line).collect()
}

fn values(text: &str) -> impl Iterator<Item = &str> {
    text.split('%').skip(1).filter_map(|rest| rest.split(|c| !is_name_character(c)).next())
}

/// For each line, how far it is from a finding: in steps from a use to its definition, or else in lines.
fn distances(lines: &[Line], findings: &[Finding]) -> Vec<usize> {
    let is_blamed =
        |line: &Line| findings.iter().flat_map(|finding| &finding.locations).any(|place| place.line == line.number);
    let blamed: Vec<usize> = (0..lines.len()).filter(|&index| is_blamed(&lines[index])).collect();
    let mut definitions: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.text.starts_with('%')) {
        values(line.text.split(" = ").next().unwrap_or(""))
            .for_each(|name| definitions.entry(name).or_default().push(index));
    }
    let mut steps: Vec<Option<usize>> = vec![None; lines.len()];
    let mut pending: VecDeque<(usize, usize)> = blamed.iter().map(|&index| (index, 0)).collect();
    while let Some((index, step)) = pending.pop_front() {
        if steps[index].is_none() {
            steps[index] = Some(step);
            let definition = |name| definitions.get(name)?.iter().rfind(|&&at| at < index);
            pending.extend(values(lines[index].text).filter_map(definition).map(|&at| (at, step + 1)));
        }
    }
    let apart = |index: usize| blamed.iter().map(|at| 4 + at.abs_diff(index)).min().unwrap_or(index);
    (0..lines.len()).map(|index| steps[index].map_or(apart(index), |step| step.min(apart(index)))).collect()
}

/// The changes from `good` to `bad` that are nearest to the `findings` in `bad`, with their lines in the log.
pub(super) fn relevant(good: &Source, bad: &Source, findings: &[Finding]) -> String {
    let (old, new) = (lines(good), lines(bad));
    let [old_keys, new_keys] = [&old, &new].map(|lines| lines.iter().map(|line| line.key.as_str()).collect::<Vec<_>>());
    let deadline = Instant::now() + Duration::from_secs(1);
    let hunks = similar::capture_diff_slices_deadline(Algorithm::Patience, &old_keys, &new_keys, Some(deadline));
    let distances = distances(&new, findings);
    let distance = |index: usize| distances.get(index).or(distances.last()).copied().unwrap_or(0);

    // Each change, with its rank and its hunk. A constant that is new is a likely culprit wherever it stands.
    let mut changes: Vec<(usize, usize, char, &Line)> = Vec::new();
    for (hunk, (tag, removed, added)) in hunks.iter().map(DiffOp::as_tag_tuple).enumerate() {
        if tag == DiffTag::Equal {
            continue;
        }
        let nearest = (added.start..added.end.max(added.start + 1)).map(distance).min().unwrap_or(0);
        changes.extend(removed.clone().map(|index| (nearest + (removed.end - 1 - index), hunk, '-', &old[index])));
        let is_new_constant = |index: usize| {
            let key = new_keys[index];
            key.contains(".constant") && !key.contains(": index") && !old_keys.contains(&key)
        };
        changes.extend(
            added.map(|index| (distance(index) / if is_new_constant(index) { 8 } else { 1 }, hunk, '+', &new[index])),
        );
    }
    let mut order: Vec<usize> = (0..changes.len()).collect();
    order.sort_by_key(|&index| changes[index].0);
    order.truncate(MOST_LINES);
    order.sort_unstable();

    let mut text = String::new();
    for (position, &index) in order.iter().enumerate() {
        let (_, hunk, sign, line) = changes[index];
        let follows = position == 0 || order[position - 1] + 1 == index && changes[index - 1].1 == hunk;
        _ = writeln!(
            text,
            "{}{:>7} {sign} {}",
            if follows { "" } else { "    ...\n" },
            line.number,
            shortened(line.text)
        );
    }
    if changes.len() > order.len() {
        _ = writeln!(text, "    ... and {} more changed lines", changes.len() - order.len());
    }
    text
}

fn shortened(line: &str) -> String {
    if line.len() <= MOST_CHARACTERS {
        return line.to_owned();
    }
    let (head, tail) =
        (line.floor_char_boundary(MOST_CHARACTERS * 2 / 3), line.ceil_char_boundary(line.len() - MOST_CHARACTERS / 3));
    format!("{} … {}", &line[..head], &line[tail..])
}
