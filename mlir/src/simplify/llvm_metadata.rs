//! Deletes the text of LLVM IR that cannot change a run: comments, debug information and most metadata.

use super::text::{Edit, find_token, lines_with_spans};
use rustc_hash::FxHashSet;
use std::ops::Range;
use warpcheck_ir::Span;

/// The attachments and the named metadata that can change a run.
const MEANINGFUL: [&str; 5] = ["range", "mmra", "reqd_work_group_size", "nvvm.annotations", "llvm.module.flags"];

/// One edit that deletes the comments, the debug records and the metadata that cannot change a run. Failing those, it
/// deletes the types, attribute groups and nodes that nothing refers to. It is empty if there are none either.
pub fn strip(text: &str) -> Edit {
    let referenced = repeated_names(text);
    let mut ignorable = Vec::new();
    let mut unused = Vec::new();
    for (span, line) in lines_with_spans(text) {
        let name = line.strip_prefix("attributes ").unwrap_or(line).split(" = ").next().unwrap_or_default();
        let named_metadata = name.strip_prefix('!').filter(|name| !name.starts_with(|c: char| c.is_ascii_digit()));
        let is_comment = line.trim().is_empty() || line.starts_with(';');
        let is_debug = line.trim_start().starts_with("#dbg_") || line.contains(" @llvm.dbg.");
        if is_comment || is_debug || named_metadata.is_some_and(|name| !MEANINGFUL.contains(&name)) {
            ignorable.push(span);
        } else if name.starts_with(['!', '#', '%']) && named_metadata.is_none() && !name.contains('"') {
            // The node that identifies a loop refers to itself.
            let only_self_referenced = line.contains(&format!("!{{{name}")) && find_token(text, name).count() == 2;
            if !referenced.contains(name) || only_self_referenced {
                unused.push(span);
            }
        } else {
            let in_file = |part: Range<usize>| Span::new(span.start + part.start as u32, span.start + part.end as u32);
            ignorable.extend(ignorable_parts(line).map(in_file));
        }
    }
    let deleted = if ignorable.is_empty() { unused } else { ignorable };
    deleted.into_iter().map(|span| (span, String::new())).collect()
}

/// The names that occur more than once, and so somewhere other than in their definition.
fn repeated_names(text: &str) -> FxHashSet<&str> {
    let words = text.split(|c: char| c.is_whitespace() || ",(){}[]<>*".contains(c));
    let mut seen = FxHashSet::default();
    words.filter(|word| word.starts_with(['!', '#', '%', '$']) && !seen.insert(*word)).collect()
}

/// The attachments of an instruction or a function, such as `, !tbaa !7`, and the comment after a label.
fn ignorable_parts(line: &str) -> impl Iterator<Item = Range<usize>> {
    let comment = line.find("  ; preds").map(|at| line[..at].trim_end().len()..line.trim_end().len());
    let attachment = |(at, marker): (usize, &str)| {
        let (name, node) = line[at + marker.len()..].split_once(" !")?;
        let after = node.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_attachment = after.len() < node.len() && !name.contains([' ', ',', '"']) && !line.starts_with('!');
        let start = line[..at].trim_end_matches(',').len();
        (is_attachment && !MEANINGFUL.contains(&name)).then(|| start..line.len() - after.len())
    };
    line.match_indices(" !").filter_map(attachment).chain(comment)
}
