//! Reads the metadata that changes a run. Debug information is left to [`crate::Origin`].

use super::attributes::{range, string};
use super::constants::Constant;
use super::reader::Reader;
use crate::syntax::{Attr, Attributes, Parametric};
use std::sync::Arc;
use warpcheck_ir::Result;

/// How deep a node's references to other nodes are followed.
const REFERENCE_DEPTH: usize = 2;

impl<'a> Reader<'a> {
    /// Reads `!name !7`, and adds what it says to `attributes`.
    pub fn attachment(&mut self, attributes: &mut Attributes) -> Result<()> {
        let name = self.s.name(b'!')?;
        if !matches!(name, "range" | "mmra" | "reqd_work_group_size" | "intel_reqd_sub_group_size") {
            return self.skip_node();
        }
        let node = self.node(REFERENCE_DEPTH)?;
        match (name, node.ints().as_deref()) {
            // Several ranges count as the one that spans them.
            ("range", Some(&[first, .., end])) => self.set(attributes, "range", range(first, end)),
            ("reqd_work_group_size", Some([_, ..])) => self.set(attributes, name, node),
            ("intel_reqd_sub_group_size", Some(&[size])) => self.set(attributes, name, Attr::Int(size, None)),
            ("mmra", _) => self.set(attributes, "llvm.mmra", relaxation_tags(&node)),
            _ => {}
        }
        Ok(())
    }

    /// Skips `!7`, `!"text"`, `!{…}` or `!DIExpression(…)`.
    pub fn skip_node(&mut self) -> Result<()> {
        self.s.expect(b'!')?;
        if self.s.peek() == b'{' {
            return self.s.skip_brackets();
        }
        if self.s.bare_name()?.starts_with(|c: char| c.is_ascii_uppercase()) { self.skip_parameters() } else { Ok(()) }
    }

    /// A list, a string, a number or a symbol. Anything else, and a node that is not defined, is [`Attr::Unit`].
    pub fn node(&mut self, depth: usize) -> Result<Attr> {
        self.s.eat_word("distinct");
        if self.s.eat_word("null") {
            return Ok(Attr::Unit);
        }
        if self.s.peek() != b'!' {
            let ty = self.ty()?;
            if self.s.peek() == b'@' {
                return Ok(string(self.s.name(b'@')?));
            }
            return Ok(if let Constant::Data(attr) = self.constant(&ty)? { attr } else { Attr::Unit });
        }
        let mut inside = self.s;
        inside.eat(b'!');
        match inside.peek() {
            b'{' => {
                self.s = inside;
                self.s.eat(b'{');
                Ok(Attr::Array(self.nested(|reader| reader.list(b'}', |reader| reader.node(depth)))?.into()))
            }
            b'"' => Ok(string(self.s.name(b'!')?)),
            b'0'..=b'9' => {
                let number = self.s.name(b'!')?.parse().unwrap_or(u32::MAX);
                match self.index.metadata.get(&number) {
                    Some(&position) if depth > 0 => self.at(position, |reader| reader.node(depth - 1)),
                    _ => Ok(Attr::Unit),
                }
            }
            _ => self.skip_node().map(|()| Attr::Unit),
        }
    }

    /// The nodes of a list such as `!nvvm.annotations`.
    pub fn named_metadata(&mut self, name: &str) -> Result<Vec<Attr>> {
        let Some(&position) = self.index.named_metadata.get(name) else { return Ok(Vec::new()) };
        Ok(self.at(position, |reader| reader.node(1))?.array().unwrap_or_default().to_vec())
    }
}

/// The tags of `!mmra`, which is one pair of strings or a list of pairs, as MLIR writes them.
fn relaxation_tags(node: &Attr) -> Attr {
    let tag = |pair: &Attr| {
        let [prefix, suffix] = pair.array()? else { return None };
        let text = format!("<\"{}\":\"{}\">", prefix.text()?, suffix.text()?).into();
        Some(Attr::Parametric(Arc::new(Parametric { text, ..Parametric::default() })))
    };
    Attr::Array(std::iter::once(node).chain(node.array().unwrap_or_default()).filter_map(tag).collect())
}
