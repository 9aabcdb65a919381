//! Finds names and lines in text.

use super::Edit;
use warpcheck_ir::Span;

/// Where `token` stands whole: `%1` is not found in `%12`.
pub fn find_token<'a>(text: &'a str, token: &'a str) -> impl Iterator<Item = usize> {
    let goes_on = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    let found = text.match_indices(token).filter(move |_| !token.is_empty());
    found.map(|(at, _)| at).filter(move |at| !text[at + token.len()..].starts_with(goes_on))
}

/// Widens a range to whole lines, if only white space and a comment stand beside it.
pub fn with_own_lines(text: &str, span: Span) -> Span {
    let before = text[..span.start as usize].trim_end_matches([' ', '\t']);
    let after = text[span.end as usize..].split_inclusive('\n').next().unwrap_or_default();
    let starts_line = before.is_empty() || before.ends_with('\n');
    let ends_line = after.trim().is_empty() || after.trim_start().starts_with("//");
    if starts_line && ends_line { Span::new(before.len() as u32, span.end + after.len() as u32) } else { span }
}

/// Splits at the commas that are in no bracket.
pub fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |c| {
        depth += i32::from("([{<".contains(c)) - i32::from(")]}>".contains(c));
        c == ',' && depth == 0
    })
}

/// An edit for each line that is blank, is a comment, or defines an alias that nothing uses.
pub fn idle_lines(text: &str) -> Vec<Edit> {
    let is_unused_alias = |line: &str| {
        let name = line.split_once(" = ").map(|(name, _)| name).filter(|name| name.starts_with(['#', '!']));
        name.is_some_and(|name| find_token(text, name).nth(1).is_none())
    };
    let mut edits = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.len() as u32;
        if line.trim().is_empty() || line.trim_start().starts_with("//") || is_unused_alias(line) {
            edits.push(vec![(Span::new(start, end), String::new())]);
        }
        start = end;
    }
    edits
}
