//! Finds names and lines in text.

use warpcheck_ir::Span;

/// New text for some ranges of a file. It adds no line, and two of its ranges overlap only if one holds the other.
pub type Edit = Vec<(Span, String)>;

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
pub fn ignorable_lines(text: &str) -> Vec<Edit> {
    let is_unused_alias = |line: &str| {
        let name = line.split_once(" = ").map(|(name, _)| name).filter(|name| name.starts_with(['#', '!']));
        name.is_some_and(|name| find_token(text, name).nth(1).is_none())
    };
    let is_ignorable =
        |line: &str| line.trim().is_empty() || line.trim_start().starts_with("//") || is_unused_alias(line);
    lines_with_spans(text).filter(|(_, line)| is_ignorable(line)).map(|(span, _)| vec![(span, String::new())]).collect()
}

/// Each line, with its line break.
pub fn lines_with_spans(text: &str) -> impl Iterator<Item = (Span, &str)> {
    let mut end = 0;
    text.split_inclusive('\n').map(move |line| {
        let start = end;
        end += line.len() as u32;
        (Span::new(start, end), line)
    })
}

/// Where `name` stands in the part `within` of LLVM IR, outside comments.
pub fn uses_in_llvm_ir<'a>(text: &'a str, within: Span, name: &'a str) -> impl Iterator<Item = Span> {
    let text = &text[within.start as usize..within.end as usize];
    let is_code = move |&at: &usize| !text[..at].rsplit('\n').next().unwrap_or_default().contains(';');
    find_token(text, name)
        .filter(is_code)
        .map(move |at| Span::new(within.start + at as u32, within.start + (at + name.len()) as u32))
}
