//! Finds what a module defines after its uses: types, attribute groups and metadata.

use super::scanner::Scanner;
use rustc_hash::FxHashMap;

/// Each position is that of the text after the definition's `=`.
#[derive(Default)]
pub struct Index<'a> {
    pub types: FxHashMap<&'a str, usize>,
    pub attribute_groups: FxHashMap<u32, usize>,
    pub metadata: FxHashMap<u32, usize>,
    pub named_metadata: FxHashMap<&'a str, usize>,
    pub triple: &'a str,
    data_layout: &'a str,
}

impl<'a> Index<'a> {
    pub fn of(text: &'a str) -> Index<'a> {
        let mut index = Index::default();
        let line_starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
        for start in std::iter::once(0).chain(line_starts) {
            let line = text.as_bytes()[start..].iter().position(|&byte| byte != b' ' && byte != b'\t');
            let start = start + line.unwrap_or_default();
            if matches!(text.as_bytes().get(start), Some(b'%' | b'!' | b'a' | b't')) {
                index.add(Scanner::new(text, start));
            }
        }
        index
    }

    /// Adds the definition on one line, if it is one of these.
    fn add(&mut self, mut line: Scanner<'a>) -> Option<()> {
        match line.peek() {
            sigil @ (b'%' | b'!') => {
                let name = line.name(sigil).ok()?;
                line.eat(b'=').then_some(())?;
                match name.parse() {
                    _ if sigil == b'%' => line.eat_word("type").then(|| self.types.insert(name, line.at))?,
                    Ok(number) => self.metadata.insert(number, line.at),
                    Err(_) => self.named_metadata.insert(name, line.at),
                };
            }
            _ if line.eat_word("attributes") => {
                let number = line.name(b'#').ok()?.parse().ok()?;
                line.eat(b'=').then(|| self.attribute_groups.insert(number, line.at));
            }
            _ if line.eat_word("target") => {
                let setting = if line.word().ok()? == "triple" { &mut self.triple } else { &mut self.data_layout };
                line.eat(b'=');
                *setting = line.string().ok()?;
            }
            _ => {}
        }
        Some(())
    }

    /// Whether the data layout gives 32 bits to pointers into this address space.
    pub fn has_narrow_pointers(&self, space: u32) -> bool {
        let is_narrow = |entry: &str| {
            let mut fields = entry.strip_prefix('p')?.split(':');
            let number = fields.next()?.parse().unwrap_or(0);
            Some(number == space && fields.next()? == "32")
        };
        self.data_layout.split('-').any(|entry| is_narrow(entry) == Some(true))
    }
}
