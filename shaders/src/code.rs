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

/// `base + constant`, as a `u32` that can stand as an operand.
pub fn plus(base: &str, constant: u32) -> String {
    if constant == 0 { base.to_owned() } else { format!("({base} + {constant}u)") }
}

/// The `bits` bits of `word` from `position` up.
pub fn bit_field(word: &str, position: u32, bits: u32) -> String {
    let shifted = if position == 0 { word.to_owned() } else { format!("({word} >> {position}u)") };
    if position + bits == 32 { shifted } else { format!("{shifted} & {:#X}u", (1u32 << bits) - 1) }
}

/// A formula that gives `table[index / step % table.len()]`.
///
/// Most tables are linear in the bits of their index: each set bit adds its own weight to the first entry. Those become
/// arithmetic, and the rest an array.
pub fn lookup(table: &[u32], index: &str, step: u32) -> String {
    let bits = table.len().next_power_of_two().ilog2();
    let weight = |bit: u32| table[1 << bit].wrapping_sub(table[0]);
    let linear = |i: usize| (0..bits).filter(|bit| (i >> bit) & 1 == 1).map(weight).fold(table[0], u32::wrapping_add);
    let divided = |by: u32| if by == 1 { index.to_owned() } else { format!("{index} / {by}u") };
    if (0..table.len()).any(|i| linear(i) != table[i]) {
        let entries: Vec<_> = table.iter().map(|entry| format!("{entry}u")).collect();
        return format!("array({})[{} % {}u]", entries.join(", "), divided(step), table.len());
    }
    // Adjacent bits whose weights double make one term.
    let weighted_bits: Vec<u32> = (0..bits).filter(|&bit| weight(bit) != 0).collect();
    let runs = weighted_bits.chunk_by(|&low, &high| high == low + 1 && weight(high) == weight(low).wrapping_mul(2));
    let mut terms: Vec<_> =
        runs.map(|run| format!("{} % {}u * {}u", divided(step << run[0]), 1 << run.len(), weight(run[0]))).collect();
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
