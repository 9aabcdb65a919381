//! The text of a kernel as it is being reduced.

use crate::diagnostic::{Source, count_lines};
use warpcheck_mlir::Edit;

#[derive(Clone)]
pub struct Draft {
    pub text: String,
    /// For each of its lines, the line of the user's file that it came from. That identifies an op across edits.
    original_lines: Vec<usize>,
}

impl Draft {
    pub fn of(source: &Source) -> Draft {
        let text = source.text().to_owned();
        Draft { original_lines: (source.first_line()..).take(count_lines(&text) + 1).collect(), text }
    }

    /// Both are counted from 1.
    pub fn original_line(&self, line: usize) -> usize {
        self.original_lines[line - 1]
    }

    /// Where one range of the edit holds another, the outer one counts.
    pub fn edited(&self, mut edit: Edit) -> Draft {
        edit.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        let mut draft = Draft { text: String::with_capacity(self.text.len()), original_lines: Vec::new() };
        let mut done = 0;
        let mut line = 0;
        for (span, replacement) in edit {
            let start = span.start as usize;
            let end = span.end as usize;
            if start < done {
                continue;
            }
            for piece in self.text[done..start].split_inclusive('\n') {
                draft.push(piece, self.original_lines[line]);
                line += count_lines(piece);
            }
            draft.push(&replacement, self.original_lines[line]);
            line += count_lines(&self.text[start..end]);
            done = end;
        }
        for (piece, &original) in self.text[done..].split_inclusive('\n').zip(&self.original_lines[line..]) {
            draft.push(piece, original);
        }
        draft.original_lines.push(0);
        draft
    }

    /// Adds at most one line, or a part of one.
    fn push(&mut self, piece: &str, original_line: usize) {
        if !piece.is_empty() && (self.text.is_empty() || self.text.ends_with('\n')) {
            self.original_lines.push(original_line);
        }
        self.text += piece;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use warpcheck_ir::Span;

    #[test]
    fn lines_keep_their_origins_through_edits() {
        let draft = Draft::of(&Source::new("kernel", "a\nb\nc {\nd\n}\ne\n"));
        let replace = |start, end, text: &str| (Span::new(start, end), text.to_owned());
        let draft = draft.edited(vec![replace(8, 10, ""), replace(4, 11, "x"), replace(0, 2, "")]);
        assert_eq!(draft.text, "b\nx\ne\n");
        assert_eq!([1, 2, 3].map(|line| draft.original_line(line)), [2, 3, 6]);
    }
}
