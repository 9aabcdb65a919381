//! Finds what a dump of LLVM IR defines, without parsing it.

use super::outline::{Item, Line, Lines, Outline, name_at};
use std::ops::Range;

/// Its `aliases` are a module's other lines: the target, the attribute groups and the metadata. A dump of a loop or a
/// region defines nothing. One that is cut off gives `None`.
pub(super) fn outline(text: &str) -> Option<Outline> {
    let mut outline = Outline::default();
    let mut lines = Lines::of(text);
    while let Some(line) = lines.next() {
        let word = line.content.split(' ').next().filter(|_| line.indent == 0).unwrap_or_default();
        let symbol = match word {
            "define" | "declare" => line.content.find('@').map(|at| name_at(line.content, at + 1)),
            _ if word.starts_with('@') => Some(name_at(line.content, 1)),
            _ if word.starts_with('%') && line.content.contains(" = type ") => Some(type_name_at(line.content, 0)),
            _ => None,
        };
        if let Some(symbol) = symbol {
            let end = if word == "define" {
                lines.find(|line: &Line| line.content == "}")?.range.end
            } else {
                line.range.end
            };
            let op = line.absolute(0..word.len());
            outline.items.push(Item {
                op,
                symbol: line.absolute(symbol),
                text: line.range.start..end,
                container: None,
            });
        } else if word.starts_with('!') || matches!(word, "target" | "attributes") {
            outline.aliases.push(line.range);
        }
    }
    Some(outline)
}

/// A type's name keeps its `%`, which tells it from a global's.
fn type_name_at(text: &str, at: usize) -> Range<usize> {
    at..name_at(text, at + 1).end
}

/// The names in `text` that may be those of types.
pub(super) fn type_uses(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'%', text.as_bytes()).map(|at| &text[type_name_at(text, at)])
}
