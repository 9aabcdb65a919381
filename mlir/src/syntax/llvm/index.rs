//! Finds what a module defines after its uses: types, attribute groups and metadata.

use super::scanner::Scanner;
use rustc_hash::FxHashMap;
use warpcheck_ir::Result;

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
            let indent = text.as_bytes()[start..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            let start = start + indent;
            if matches!(text.as_bytes().get(start), Some(b'%' | b'!' | b'a' | b't')) {
                // A malformed definition is left out, and so is reported where it is used.
                _ = index.add(Scanner::new(text, start));
            }
        }
        index
    }

    /// Adds the definition on one line, if it is one of these.
    fn add(&mut self, mut line: Scanner<'a>) -> Result<()> {
        if line.peek() == b'%' {
            let name = line.name(b'%')?;
            if line.eat(b'=') && line.eat_word("type") {
                self.types.insert(name, line.at);
            }
        } else if line.peek() == b'!' {
            let name = line.name(b'!')?;
            line.expect(b'=')?;
            match name.parse() {
                Ok(number) => self.metadata.insert(number, line.at),
                Err(_) => self.named_metadata.insert(name, line.at),
            };
        } else if line.eat_word("attributes") {
            line.expect(b'#')?;
            let number = line.number()?;
            line.expect(b'=')?;
            self.attribute_groups.insert(number, line.at);
        } else if line.eat_word("target") {
            let setting = if line.word()? == "triple" { &mut self.triple } else { &mut self.data_layout };
            line.expect(b'=')?;
            *setting = line.string()?;
        }
        Ok(())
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
