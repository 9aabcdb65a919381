//! Finds the symbols that a dump defines, without parsing it. All ranges are of bytes of the dump's text.
//!
//! A printer's indentation is exact, so an op ends where the indentation comes back. That is much faster than parsing,
//! and it does not stumble over the dialects of host code.

use std::ops::Range;

const CONTAINERS: [&str; 8] = [
    "module",
    "builtin.module",
    "gpu.module",
    "spirv.module",
    "flow.executable",
    "stream.executable",
    "hal.executable",
    "hal.executable.variant",
];

#[derive(Default)]
pub(super) struct Outline {
    /// The line of each alias that stands before the op.
    pub aliases: Vec<Range<usize>>,
    /// The `{-# … #-}` that follows the op.
    pub resources: Option<Range<usize>>,
    pub containers: Vec<Container>,
    pub items: Vec<Item>,
}

/// A module or an executable.
pub(super) struct Container {
    pub op: Range<usize>,
    pub symbol: Option<Range<usize>>,
    pub header: Range<usize>,
    pub footer: Range<usize>,
}

impl Container {
    /// From its header to its footer, with both.
    pub fn lines(&self) -> Range<usize> {
        self.header.start..self.footer.end
    }
}

/// An op that defines a symbol and is not a container: a function, a global or an export. One of IREE's initializers
/// counts too, and goes by the name of its op.
pub(super) struct Item {
    pub op: Range<usize>,
    pub symbol: Range<usize>,
    /// Its lines, whole.
    pub text: Range<usize>,
    /// The index of the innermost container around it.
    pub container: Option<usize>,
}

/// The use of a symbol, such as `@name` or `@module::@name`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SymbolUse<'a> {
    pub module: Option<&'a str>,
    pub name: &'a str,
}

pub(super) struct Line<'a> {
    /// With its indentation and its newline.
    pub range: Range<usize>,
    pub indent: usize,
    /// Without them.
    pub content: &'a str,
}

pub(super) struct Lines<'a> {
    text: &'a str,
    at: usize,
}

impl Lines<'_> {
    pub fn of(text: &str) -> Lines<'_> {
        Lines { text, at: 0 }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let rest = self.text.as_bytes().get(self.at..).filter(|rest| !rest.is_empty())?;
        let range = self.at..self.at + memchr::memchr(b'\n', rest).map_or(rest.len(), |newline| newline + 1);
        self.at = range.end;
        let indent = rest.iter().take_while(|&&byte| byte == b' ').count();
        Some(Line { content: self.text[range.start + indent..range.end].trim_end(), range, indent })
    }
}

impl Outline {
    /// Reads the aliases and the one op of a dump, or nothing if that is cut off. A crash trace may follow them.
    pub fn of(text: &str) -> Option<Outline> {
        let mut outline = Outline::default();
        // The indices of the containers around the line.
        let mut open: Vec<usize> = Vec::new();
        let mut lines = Lines::of(text);
        loop {
            let line = lines.next()?;
            if line.content.starts_with(['#', '!']) {
                outline.aliases.push(line.range);
                continue;
            }
            if line.content.starts_with('}') {
                let container = &mut outline.containers[open.pop()?];
                // In generic form, the attributes follow the region.
                if container.symbol.is_none() && line.content.starts_with("})") {
                    container.symbol = defined_symbol(&line);
                }
                container.footer = line.range;
            } else if let Some(op) = op_name(&line) {
                if CONTAINERS.contains(&&text[op.clone()]) && line.content.ends_with('{') {
                    open.push(outline.containers.len());
                    let symbol = defined_symbol(&line);
                    outline.containers.push(Container { op, symbol, header: line.range, footer: 0..0 });
                } else {
                    outline.add_item(op, line, &mut lines, open.last().copied())?;
                }
            } else {
                continue;
            }
            if open.is_empty() {
                outline.resources = resources(text, lines.at);
                return Some(outline);
            }
        }
    }

    /// Skips the op that starts on `first`, and adds it if it defines a symbol. Gives nothing if it is cut off.
    fn add_item(&mut self, op: Range<usize>, first: Line, lines: &mut Lines, container: Option<usize>) -> Option<()> {
        let mut symbol = defined_symbol(&first);
        let mut text = first.range;
        if first.content.ends_with('{') || first.content.contains("{ //") {
            let closes_last_region = |line: &Line| {
                line.indent == first.indent && line.content.starts_with('}') && !line.content.ends_with('{')
            };
            let last = lines.find(closes_last_region)?;
            symbol = symbol.or(defined_symbol(&last));
            text.end = last.range.end;
        }
        if &lines.text[op.clone()] == "util.initializer" {
            symbol = Some(op.clone());
        }
        if let Some(symbol) = symbol {
            self.items.push(Item { op, symbol, text, container });
        }
        Some(())
    }
}

fn resources(text: &str, from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].find("{-#")?;
    let end = start + text[start..].find("#-}")?;
    Some(start..end + "#-}".len())
}

impl Line<'_> {
    /// Turns a range of its content into a range of the whole text.
    pub fn absolute(&self, range: Range<usize>) -> Range<usize> {
        let start = self.range.start + self.indent;
        start + range.start..start + range.end
    }
}

/// Where the op's name is in a line that starts one, in custom or in generic form.
fn op_name(line: &Line) -> Option<Range<usize>> {
    let content = line.content;
    let start = usize::from(content.starts_with('"'));
    let end = start + content[start..].find(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_')?;
    let name = &content[start..end];
    let is_op = content[end..].starts_with([' ', '"']) && (name.contains('.') || name == "module");
    is_op.then(|| line.absolute(start..end))
}

fn defined_symbol(line: &Line) -> Option<Range<usize>> {
    let content = line.content;
    let start = if content.starts_with("\"spirv.ExecutionMode") {
        content.find('@')? + 1
    } else if content.starts_with(['"', '}']) {
        content.find("sym_name = ")? + "sym_name = ".len()
    } else {
        content.split(['{', '<']).next()?.find('@')? + 1
    };
    Some(line.absolute(name_at(content, start)))
}

/// The range of the plain or quoted name that starts at `start`, without its quotes.
pub(super) fn name_at(text: &str, start: usize) -> Range<usize> {
    match text[start..].strip_prefix('"') {
        Some(quoted) => start + 1..start + 1 + quoted.find('"').unwrap_or(0),
        None => {
            let length = text[start..].find(|c: char| !c.is_ascii_alphanumeric() && !"_$.".contains(c));
            start..length.map_or(text.len(), |length| start + length)
        }
    }
}

/// Each symbol that `text` names. `@a::@b` names both `@a` and `@a::@b`.
pub(super) fn symbol_uses(text: &str) -> Vec<SymbolUse<'_>> {
    let mut uses: Vec<SymbolUse> = Vec::new();
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        let module = if text[..at].ends_with("::") { uses.last().map(|outer| outer.name) } else { None };
        uses.push(SymbolUse { module, name: &text[name_at(text, at + 1)] });
    }
    uses
}
