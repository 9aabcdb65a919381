//! The body of a WGSL function, line by line.

use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Code {
    lines: Vec<Line>,
    depth: usize,
    names: usize,
}

struct Line {
    depth: usize,
    text: String,
    role: Role,
}

enum Role {
    Statement,
    /// Only matters if a later line uses this name.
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

    pub fn otherwise(&mut self) {
        self.depth -= 1;
        self.open("} else");
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    /// A statement that runs where `condition` holds, or everywhere if there is none.
    pub fn line_if(&mut self, condition: Option<&str>, statement: &str) {
        self.line(condition.map_or_else(|| statement.to_owned(), |holds| format!("if {holds} {{ {statement} }}")));
    }

    fn push(&mut self, text: String, role: Role) {
        self.lines.push(Line { depth: self.depth, text, role });
    }

    /// The function that has `signature` and these lines.
    pub fn into_function(self, signature: &str) -> String {
        let mut used = FxHashSet::default();
        let mut kept: Vec<&Line> = Vec::new();
        for line in self.lines.iter().rev() {
            let stays = match &line.role {
                Role::Statement => true,
                Role::Definition(name) => used.contains(name.as_str()),
                Role::Comment => kept.last().is_some_and(|next| !next.text.starts_with(['/', '}'])),
            };
            if stays {
                used.extend(identifiers(&line.text));
                kept.push(line);
            }
        }
        let (mut text, mut last_comment) = (format!("{signature} {{\n"), "");
        for line in kept.into_iter().rev() {
            if !matches!(line.role, Role::Comment) || std::mem::replace(&mut last_comment, &line.text) != line.text {
                text.extend(std::iter::repeat_n("    ", line.depth + 1).chain([line.text.as_str(), "\n"]));
            }
        }
        text + "}"
    }
}

/// The names and numbers in `wgsl`, outside its comments.
pub fn identifiers(wgsl: &str) -> impl Iterator<Item = &str> {
    let code = wgsl.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c)))
        .filter(|it| !it.is_empty())
}

/// Makes a user's text fit to stand in a comment: short, and with nothing that could end the line.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 100;
    let text = text.trim();
    let shown = text.chars().take(LONGEST).map(|c| if c.is_ascii_graphic() { c } else { ' ' });
    shown.chain(text.chars().nth(LONGEST).into_iter().flat_map(|_| " ...".chars())).collect()
}

/// `base + constant`, as a `u32` that can stand as an operand.
pub fn plus(base: &str, constant: u32) -> String {
    if constant == 0 { base.to_owned() } else { format!("({base} + {constant}u)") }
}

/// A formula that gives `table[index / step % table.len()]`.
pub fn lookup(table: &[u32], index: &str, step: u32) -> String {
    let bits = table.len().next_power_of_two().ilog2();
    let weight = |bit: u32| table[1 << bit].wrapping_sub(table[0]);
    let linear = |i: usize| (0..bits).filter(|bit| i >> bit & 1 == 1).map(weight).fold(table[0], u32::wrapping_add);
    let scaled = |by: u32| if by == 1 { index.to_owned() } else { format!("{index} / {by}u") };
    if (0..table.len()).any(|i| linear(i) != table[i]) {
        let entries: Vec<_> = table.iter().map(|entry| format!("{entry}u")).collect();
        return format!("array({})[{} % {}u]", entries.join(", "), scaled(step), table.len());
    }
    let weights: Vec<_> = (0..bits).map(|bit| (bit, weight(bit))).filter(|&(_, weight)| weight != 0).collect();
    let runs = weights.chunk_by(|a, b| b.0 == a.0 + 1 && b.1 == a.1.wrapping_mul(2));
    let mut terms: Vec<_> =
        runs.map(|run| format!("{} % {}u * {}u", scaled(step << run[0].0), 1 << run.len(), run[0].1)).collect();
    if table[0] != 0 || terms.is_empty() {
        terms.push(format!("{}u", table[0]));
    }
    terms.join(" + ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_becomes_arithmetic_where_its_bits_add_up() {
        assert_eq!(lookup(&[3, 8, 13, 18, 3, 8, 13, 18], "i", 1), "i % 4u * 5u + 3u");
        assert_eq!(lookup(&[0, 0, 7], "i", 64), "i / 128u % 2u * 7u");
        assert_eq!(lookup(&[0, 1, 2, 9], "i", 2), "array(0u, 1u, 2u, 9u)[i / 2u % 4u]");
    }

    #[test]
    fn quoted_text_cannot_leave_its_comment() {
        assert_eq!(quoted(" a\u{2028}b\u{85}c\r\u{1b}d "), "a b c  d");
    }
}
