//! Matches what a run printed against what its directives expect.

use regex::Regex;
use std::sync::LazyLock;

/// A word or a number, with its sign, fraction, exponent and thousands separators.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"-?\w+([.+-]\d\w*|,\d{3}\b)*").unwrap());

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    /// Anywhere after the previous match, but neither starting nor ending inside a word or a number.
    Text(String),
    /// The whole of the first line that starts after the previous match, ignoring blanks at its ends.
    NextLine(String),
}

/// Checks that `output` meets each expectation in turn.
pub fn check(expectations: &[Expectation], output: &str) -> Result<(), String> {
    let mut position = 0;
    for expectation in expectations {
        position = match expectation {
            Expectation::Text(text) => end_of_text(output, position, text).ok_or(format!("lacks `{text}`"))?,
            Expectation::NextLine(line) => end_of_next_line(output, position, line)?,
        };
    }
    Ok(())
}

fn end_of_text(output: &str, from: usize, text: &str) -> Option<usize> {
    let splits_token = |at: usize| TOKEN.find_iter(output).any(|token| token.start() < at && at < token.end());
    (from..output.len())
        .filter(|&start| output.as_bytes()[start..].starts_with(text.as_bytes()))
        .find(|&start| !splits_token(start) && !splits_token(start + text.len()))
        .map(|start| start + text.len())
}

fn end_of_next_line(output: &str, from: usize, expected: &str) -> Result<usize, String> {
    let mut start = 0;
    for line in output.split_inclusive('\n') {
        if start < from {
            start += line.len();
        } else if line.trim() == expected {
            return Ok(start + line.len());
        } else {
            return Err(format!("has the line `{}`, not `{expected}`", line.trim()));
        }
    }
    Err(format!("ends before the line `{expected}`"))
}
