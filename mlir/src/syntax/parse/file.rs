//! Reads a whole file: its ops, its aliases and the resources that follow them.

use super::Parser;
use super::scan::span;
use crate::syntax::{Attr, Tree};
use warpcheck_ir::{Error, Result};

pub fn parse(text: &str, max_depth: usize) -> Result<Tree> {
    if u32::try_from(text.len()).is_err() {
        return Err(Error::unsupported("warpcheck cannot read a module of more than 4 GiB"));
    }
    let mut parser = Parser { text, max_depth, ..Parser::default() };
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

impl Parser<'_> {
    fn alias(&mut self) -> Result<()> {
        let name = self.advance_to(self.end_of_name(self.at));
        self.expect("=")?;
        if name.starts_with('!') {
            let ty = self.ty()?;
            self.type_aliases.insert(name, ty);
        } else if let Some(location) = self.location()? {
            self.tree.locations.insert(name.into(), location);
            self.attr_aliases.insert(name, Attr::Unit);
        } else {
            let attr = self.typed_attribute()?;
            self.attr_aliases.insert(name, attr);
        }
        Ok(())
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
                _ if let Some(word) = self.peek_word() => self.advance_to(self.at + word.len()),
                _ => self.advance_to(self.text.ceil_char_boundary(self.at + 1)),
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
