//! Reads a whole file: its ops, its aliases and the resources that follow them.

use super::Parser;
use super::scan::span;
use crate::limits::Limit;
use crate::syntax::{Attr, OpTable, Tree};
use warpcheck_ir::Result;

/// How large an alias is once the aliases in it are expanded.
#[derive(Clone, Copy)]
pub(super) struct AliasSize {
    depth: usize,
    length: usize,
}

pub fn parse<'a>(text: &'a str, table: &'static OpTable, max_depth: usize) -> Result<Tree<'a>> {
    let mut parser = Parser::new(text, table, max_depth);
    // Typical IR defines a value in every 64 bytes. A larger file is mostly constants.
    parser.reserve_values(text.len().min(1 << 20) / 64);
    parser.at = parser.next_token(0);
    while !parser.at_end() {
        match parser.peek() {
            b'#' | b'!' => parser.alias()?,
            b'{' if parser.sees("{-#") => parser.metadata()?,
            _ => {
                let op = parser.operation()?;
                parser.tree.ops.push(op);
            }
        }
    }
    Ok(parser.tree)
}

impl<'a> Parser<'a> {
    fn alias(&mut self) -> Result<()> {
        let start = self.at;
        let name = self.take_to(self.end_of_name(start));
        self.expect("=")?;
        if name.starts_with('!') {
            let ty = self.ty()?;
            if !self.measure_alias(name, start) {
                return Err(Limit::Nesting.exceeded(self.max_depth).at(span(start, start + name.len())));
            }
            self.type_aliases.insert(name, ty);
        } else if self.location()? {
            self.attr_aliases.insert(name, Attr::Unit);
        } else {
            // Debug information may well be past the limit, and no run needs it.
            let attr = self.typed_attribute()?;
            let attr = if self.measure_alias(name, start) { attr } else { Attr::Unit };
            self.attr_aliases.insert(name, attr);
        }
        Ok(())
    }

    /// Measures the alias that was defined from `start` on. Returns whether it is within the limits when it is expanded.
    fn measure_alias(&mut self, name: &'a str, start: usize) -> bool {
        let mut size = AliasSize { depth: 1, length: self.last_end - start };
        let rest = &self.text.as_bytes()[start + 1..self.last_end];
        for offset in memchr::memchr2_iter(b'#', b'!', rest) {
            let at = start + 1 + offset;
            if let Some(inner) = self.alias_sizes.get(&self.text[at..self.end_of_name(at)]) {
                size.depth = size.depth.max(inner.depth + 1);
                size.length = size.length.saturating_add(inner.length);
            }
        }
        self.alias_sizes.insert(name, size);
        let max_length = self.text.len().max(self.max_depth.saturating_mul(1 << 12));
        size.depth <= self.max_depth && size.length <= max_length
    }

    /// `{-# … #-}`, which holds the blobs of resources and a crash reproducer's pipeline.
    fn metadata(&mut self) -> Result<()> {
        self.expect("{-#")?;
        while !self.eat("#-}") {
            if self.at_end() {
                return Err(self.cut_off());
            }
            let key = match self.peek() {
                b'"' => self.raw_string()?,
                _ if let Some(word) = self.peek_word() => self.take_to(self.at + word.len()),
                _ => self.take_to(self.text.ceil_char_boundary(self.at + 1)),
            };
            if self.eat(":") && self.peek() == b'"' {
                let start = self.at;
                self.raw_string()?;
                self.tree.resources.insert(key.into(), span(start, self.last_end));
            }
        }
        Ok(())
    }
}
