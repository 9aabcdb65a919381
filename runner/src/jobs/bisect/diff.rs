//! Picks out, from all that a pass changed, the lines that bear on a finding.

use crate::diagnostic::{Finding, Source};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, DiffTag};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const MAX_SHOWN_LINES: usize = 24;
const MAX_LINE_LENGTH: usize = 150;
/// A line next to a finding counts as being this many use-def steps from it, and one more.
const NEIGHBOUR_DISTANCE: usize = 4;
/// A constant that is new is a likely culprit wherever it stands, so its distance is divided by this.
const NEW_CONSTANT_WEIGHT: usize = 8;

struct Line<'a> {
    /// Its number in the log.
    number: usize,
    text: &'a str,
    /// The text without the names of values, which nearly every pass changes.
    key: String,
}

/// A line that was removed or added.
struct Change<'a> {
    line: &'a Line<'a>,
    sign: char,
    hunk: usize,
    /// From the nearest finding.
    distance: usize,
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_$.-".contains(c)
}

fn lines(source: &Source) -> Vec<Line<'_>> {
    source.numbered_lines().map(|(number, text)| Line { number, text: text.trim(), key: key(text.trim()) }).collect()
}

fn key(text: &str) -> String {
    let defines_constant = text.contains(".constant");
    let mut pieces = text.split('%');
    let mut key = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        // A name such as `%c4` tells a constant's value, so it is kept where it is used.
        let keeps_name = piece.starts_with('c') && !defines_constant;
        key.push('%');
        key += if keeps_name { piece } else { piece.trim_start_matches(is_name_character) };
    }
    key
}

/// The names of the SSA values in `text`.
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
        for name in values(line.text.split(" = ").next().unwrap_or("")) {
            definitions.entry(name).or_default().push(index);
        }
    }
    let mut steps: Vec<Option<usize>> = vec![None; lines.len()];
    for &index in &blamed {
        steps[index] = Some(0);
    }
    let mut pending = VecDeque::from(blamed.clone());
    while let Some(user) = pending.pop_front() {
        let definition = |name| definitions.get(name)?.iter().rfind(|&&at| at < user);
        for &index in values(lines[user].text).filter_map(definition) {
            if steps[index].is_none() {
                steps[index] = steps[user].map(|step| step + 1);
                pending.push_back(index);
            }
        }
    }
    let by_position =
        |index: usize| blamed.iter().map(|at| NEIGHBOUR_DISTANCE + at.abs_diff(index)).min().unwrap_or(index);
    (0..lines.len()).map(|index| by_position(index).min(steps[index].unwrap_or(usize::MAX))).collect()
}

fn changes<'a>(old: &'a [Line], new: &'a [Line], findings: &[Finding]) -> Vec<Change<'a>> {
    let old_keys: Vec<&str> = old.iter().map(|line| line.key.as_str()).collect();
    let new_keys: Vec<&str> = new.iter().map(|line| line.key.as_str()).collect();
    let deadline = Instant::now() + Duration::from_secs(1);
    let hunks = similar::capture_diff_slices_deadline(Algorithm::Patience, &old_keys, &new_keys, Some(deadline));
    let distances = distances(new, findings);
    let distance_at = |index: usize| distances.get(index).or(distances.last()).copied().unwrap_or(0);
    let is_new_constant = |key: &str| key.contains(".constant") && !key.contains(": index") && !old_keys.contains(&key);

    let mut changes = Vec::new();
    for (hunk, (tag, removed, added)) in hunks.iter().map(DiffOp::as_tag_tuple).enumerate() {
        if tag == DiffTag::Equal {
            continue;
        }
        // Removed lines are as near as what took their place, and the last of them is the nearest.
        let nearest = added.clone().map(distance_at).min().unwrap_or(distance_at(added.start));
        for index in removed.clone() {
            changes.push(Change { line: &old[index], sign: '-', hunk, distance: nearest + (removed.end - 1 - index) });
        }
        for index in added {
            let weight = if is_new_constant(new_keys[index]) { NEW_CONSTANT_WEIGHT } else { 1 };
            changes.push(Change { line: &new[index], sign: '+', hunk, distance: distance_at(index) / weight });
        }
    }
    changes
}

/// The changes from `good` to `bad` that are nearest to the `findings` in `bad`, with their lines in the log.
pub(super) fn near_findings(good: &Source, bad: &Source, findings: &[Finding]) -> String {
    let old = lines(good);
    let new = lines(bad);
    let changes = changes(&old, &new, findings);
    let mut shown: Vec<usize> = (0..changes.len()).collect();
    shown.sort_by_key(|&index| changes[index].distance);
    shown.truncate(MAX_SHOWN_LINES);
    shown.sort_unstable();

    let mut text = String::new();
    let mut previous: Option<usize> = None;
    for &index in &shown {
        let Change { line, sign, hunk, .. } = changes[index];
        if previous.is_some_and(|previous| previous + 1 != index || changes[previous].hunk != hunk) {
            text += "    ...\n";
        }
        text += &format!("{:>7} {sign} {}\n", line.number, shortened(line.text));
        previous = Some(index);
    }
    if changes.len() > shown.len() {
        text += &format!("    ... and {} more changed lines\n", changes.len() - shown.len());
    }
    text
}

fn shortened(line: &str) -> String {
    if line.len() <= MAX_LINE_LENGTH {
        return line.to_owned();
    }
    let head = line.floor_char_boundary(MAX_LINE_LENGTH * 2 / 3);
    let tail = line.ceil_char_boundary(line.len() - MAX_LINE_LENGTH / 3);
    format!("{} … {}", &line[..head], &line[tail..])
}
