//! The body of a WGSL function, line by line, with unused definitions removed at the end.

use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Code {
    lines: Vec<Line>,
    depth: usize,
    /// How many names [`Code::fresh`] has made.
    names: usize,
}

struct Line {
    depth: usize,
    text: String,
    role: Role,
}

enum Role {
    Statement,
    /// Dead unless a later line uses this name.
    Definition(String),
    Comment,
}

impl Code {
    pub fn line(&mut self, text: impl Into<String>) {
        self.push(text.into(), Role::Statement);
    }

    /// Names a value. The line is left out if nothing uses the name.
    pub fn define(&mut self, name: impl ToString, value: &str) -> String {
        let name = name.to_string();
        self.push(format!("let {name} = {value};"), Role::Definition(name.clone()));
        name
    }

    /// Like [`Code::define`], with a new name that starts with `stem`.
    pub fn temporary(&mut self, stem: &str, value: &str) -> String {
        let name = self.fresh(stem);
        self.define(name, value)
    }

    /// Names a value that WGSL must not take for a constant: naga cannot fold every op on 64-bit ones.
    pub fn variable(&mut self, stem: &str, value: &str) -> String {
        let name = self.fresh(stem);
        self.push(format!("var {name} = {value};"), Role::Definition(name.clone()));
        name
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Says what the lines after it are for. It is left out if none of them stays.
    pub fn comment(&mut self, text: &str) {
        self.push(format!("// {text}"), Role::Comment);
    }

    pub fn open(&mut self, head: &str) {
        self.line(format!("{head} {{"));
        self.depth += 1;
    }

    pub fn open_else(&mut self) {
        self.depth -= 1;
        self.open("} else");
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    /// A statement that runs where `condition` holds, or everywhere if there is none.
    pub fn line_if(&mut self, condition: Option<&str>, statement: &str) {
        match condition {
            Some(condition) => self.line(format!("if {condition} {{ {statement} }}")),
            None => self.line(statement),
        }
    }

    fn push(&mut self, text: String, role: Role) {
        self.lines.push(Line { depth: self.depth, text, role });
    }

    /// The function that has `signature` and these lines.
    pub fn into_function(self, signature: &str) -> String {
        let mut text = format!("{signature} {{\n");
        let mut last_comment = "";
        for line in self.live_lines() {
            if matches!(line.role, Role::Comment) {
                // Many instructions come from one source line, which is quoted only before the first.
                if line.text == last_comment {
                    continue;
                }
                last_comment = &line.text;
            }
            text += &"    ".repeat(line.depth + 1);
            text += &line.text;
            text += "\n";
        }
        text + "}"
    }

    /// The lines without dead definitions, and without comments that no code follows.
    fn live_lines(&self) -> Vec<&Line> {
        let mut used = FxHashSet::default();
        let mut live: Vec<&Line> = Vec::new();
        for line in self.lines.iter().rev() {
            let is_live = match &line.role {
                Role::Statement => true,
                Role::Definition(name) => used.contains(name.as_str()),
                Role::Comment => live.last().is_some_and(|next| !next.text.starts_with(['/', '}'])),
            };
            if is_live {
                used.extend(identifiers(&line.text));
                live.push(line);
            }
        }
        live.reverse();
        live
    }
}

/// The names and numbers in `wgsl`, outside its comments.
pub fn identifiers(wgsl: &str) -> impl Iterator<Item = &str> {
    let code = wgsl.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c)))
        .filter(|word| !word.is_empty())
}

/// Makes a user's text fit to stand in a comment: short, and with nothing that could end the line.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 100;
    let text = text.trim();
    let mut shown: String = text.chars().take(LONGEST).map(|c| if c.is_ascii_graphic() { c } else { ' ' }).collect();
    if text.chars().nth(LONGEST).is_some() {
        shown += " ...";
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_cannot_leave_its_comment() {
        assert_eq!(quoted(" a\u{2028}b\u{85}c\r\u{1b}d "), "a b c  d");
    }
}
