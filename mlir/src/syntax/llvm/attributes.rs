//! Reads the attributes of functions, arguments and results. Only those that change a run are kept.

use super::reader::Reader;
use crate::syntax::{Attr, Attributes, Parametric, Type};
use std::sync::Arc;
use warpcheck_ir::Result;

/// The attributes of an argument or a result that only inform the optimiser. Some have parameters.
const HINTS: [&str; 31] = [
    "noundef",
    "nonnull",
    "noalias",
    "captures",
    "nocapture",
    "writeonly",
    "dereferenceable",
    "signext",
    "zeroext",
    "dereferenceable_or_null",
    "inreg",
    "immarg",
    "returned",
    "sret",
    "nofree",
    "nest",
    "elementtype",
    "initializes",
    "nofpclass",
    "writable",
    "dead_on_unwind",
    "dead_on_return",
    "noext",
    "alignstack",
    "allocalign",
    "allocptr",
    "inalloca",
    "preallocated",
    "swiftself",
    "swifterror",
    "swiftasync",
];

/// The string attributes of a function that the lowering reads from its `passthrough` list.
const PASSED_THROUGH: [&str; 4] =
    ["target-features", "denormal-fp-math", "denormal-fp-math-f32", "amdgpu-flat-work-group-size"];

pub fn string(text: &str) -> Attr {
    Attr::String(text.as_bytes().into())
}

/// The range from `first` up to `end`, as MLIR writes it.
pub fn range(first: i64, end: i64) -> Attr {
    let values = vec![Attr::Unit, Attr::Int(first, None), Attr::Int(end, None)];
    Attr::Parametric(Arc::new(Parametric { values, ..Parametric::default() }))
}

impl<'a> Reader<'a> {
    /// Reads the attributes of one argument or result.
    pub fn value_attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        loop {
            if self.s.peek() == b'"' {
                let (key, _) = self.string_attribute()?;
                self.set(&mut attributes, key, Attr::Unit);
                continue;
            }
            let word = self.s.peek_word();
            let name = match word {
                "align" => "llvm.align",
                "byval" => "llvm.byval",
                "byref" => "llvm.byref",
                "range" => "llvm.range",
                "readonly" => "llvm.readonly",
                "readnone" => "llvm.readnone",
                _ if HINTS.contains(&word) => {
                    self.s.take(word);
                    self.skip_parameters()?;
                    continue;
                }
                _ => return Ok(attributes),
            };
            self.s.take(word);
            let value = match word {
                "align" if self.s.peek() == b'(' => Some(Attr::Int(self.s.number_in_brackets()?, None)),
                "align" => Some(Attr::Int(self.s.number()?, None)),
                "byval" | "byref" => Some(Attr::Type(self.type_in_brackets()?)),
                "range" => self.range_attribute()?,
                _ => Some(Attr::Unit),
            };
            if let Some(value) = value {
                self.set(&mut attributes, name, value);
            }
        }
    }

    pub fn skip_parameters(&mut self) -> Result<()> {
        if self.s.peek_on_line() == b'(' { self.s.skip_brackets() } else { Ok(()) }
    }

    fn type_in_brackets(&mut self) -> Result<Type> {
        self.s.expect(b'(')?;
        let ty = self.ty()?;
        self.s.expect(b')')?;
        Ok(ty)
    }

    /// `(i32 0, 1024)`. That of a wide integer is not kept.
    fn range_attribute(&mut self) -> Result<Option<Attr>> {
        self.s.expect(b'(')?;
        let ty = self.ty()?;
        let first = self.s.word()?.parse().ok();
        self.s.expect(b',')?;
        let end = self.s.word()?.parse().ok();
        self.s.expect(b')')?;
        Ok(first.zip(end).filter(|_| ty.scalar().is_ok()).map(|(first, end)| range(first, end)))
    }

    /// `"key"` or `"key"="value"`.
    fn string_attribute(&mut self) -> Result<(&'a str, &'a str)> {
        let key = self.s.string()?;
        let value = if self.s.eat(b'=') { self.s.string()? } else { "" };
        Ok((key, value))
    }

    /// Reads a function's attributes, up to the end of the line or a token that is none.
    pub fn function_attributes(&mut self, attributes: &mut Attributes) -> Result<()> {
        loop {
            match self.s.peek_on_line() {
                b'#' => {
                    let number = self.s.name(b'#')?.parse().map_err(|_| self.s.expected("an attribute group"))?;
                    attributes.0.extend(self.attribute_group(number)?.0.iter().cloned());
                }
                b'"' => {
                    let (key, value) = self.string_attribute()?;
                    self.add_string_attribute(attributes, key, value);
                }
                b'a'..=b'z' => match self.s.word()? {
                    "denormal_fpenv" => self.denormal_environment(attributes)?,
                    "align" if self.s.peek().is_ascii_digit() => _ = self.s.word()?,
                    "personality" | "prefix" | "prologue" => _ = self.typed_operand()?,
                    _ if self.s.eat(b'=') => _ = self.s.word()?,
                    _ => self.skip_parameters()?,
                },
                _ => return Ok(()),
            }
        }
    }

    /// A group that is not defined is empty, as in a function that was printed without its module.
    fn attribute_group(&mut self, number: u32) -> Result<&Attributes> {
        if !self.attribute_groups.contains_key(&number) {
            // This ends a group that names itself.
            self.attribute_groups.insert(number, Attributes::default());
            let mut group = Attributes::default();
            if let Some(&position) = self.index.attribute_groups.get(&number) {
                self.at(position, |reader| {
                    reader.s.expect(b'{')?;
                    reader.function_attributes(&mut group)?;
                    reader.s.expect(b'}')
                })?;
            }
            self.attribute_groups.insert(number, group);
        }
        Ok(&self.attribute_groups[&number])
    }

    fn add_string_attribute(&mut self, attributes: &mut Attributes, key: &'a str, value: &str) {
        match key {
            "target-cpu" => self.set(attributes, "target_cpu", string(value)),
            "nvvm.kernel" => self.set(attributes, "ptx_kernelcc", Attr::Unit),
            "nvvm.reqntid" | "nvvm.maxntid" | "nvvm.cluster_dim" => {
                self.set(attributes, key, Attr::of_ints(value.split(',').filter_map(|size| size.trim().parse().ok())));
            }
            _ if PASSED_THROUGH.contains(&key) => self.pass_through(attributes, key, value),
            _ => {}
        }
    }

    fn pass_through(&mut self, attributes: &mut Attributes, key: &str, value: &str) {
        let mut list = attributes.get("passthrough").and_then(Attr::array).unwrap_or_default().to_vec();
        list.push(Attr::Array([string(key), string(value)].into()));
        attributes.0.retain(|(name, _)| &**name != "passthrough");
        self.set(attributes, "passthrough", Attr::Array(list.into()));
    }

    /// `(ieee|ieee, float: preservesign)`, which newer versions write in place of two string attributes.
    fn denormal_environment(&mut self, attributes: &mut Attributes) -> Result<()> {
        let start = self.s.at;
        self.skip_parameters()?;
        for entry in self.tree.slice(self.s.span_from(start)).trim_matches(['(', ')']).split(',') {
            let (key, modes) = match entry.split_once(':') {
                Some((_, modes)) => ("denormal-fp-math-f32", modes),
                None => ("denormal-fp-math", entry),
            };
            self.pass_through(attributes, key, &modes.trim().replace('|', ","));
        }
        Ok(())
    }
}
