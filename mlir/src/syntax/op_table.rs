//! What the parser knows of each op: its name, its operands and its custom form.

use super::{OperationState, Parser, PropertyRow, properties};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;
use warpcheck_ir::{Error, Result};

#[derive(Debug)]
pub struct OpSyntax {
    /// Its position in the table.
    pub index: usize,
    /// A name that ends in `*` stands for a family: every op with that prefix that has no entry of its own.
    pub name: &'static str,
    /// The names of its operand groups, in the order of generic form: `"value memref indices* mask?"`.
    pub operands: &'static str,
    pub form: CustomForm,
    /// Looked up when an op first shows one. `None` if its dialect's are not listed.
    properties: OnceLock<Option<Vec<&'static str>>>,
}

#[derive(Clone, Copy, Debug)]
pub enum CustomForm {
    /// See [`crate::syntax::parse::format`].
    Format(&'static str),
    Parser(ParseFn),
}

pub type ParseFn = fn(&mut Parser, &mut OperationState) -> Result<()>;

/// How many operands a group has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    One,
    /// Written `name?`.
    Optional,
    /// Written `name*`.
    Variadic,
}

impl OpSyntax {
    pub fn groups(&self) -> impl Iterator<Item = (&'static str, Arity)> {
        self.operands.split_ascii_whitespace().map(|group| {
            if let Some(name) = group.strip_suffix('?') {
                (name, Arity::Optional)
            } else if let Some(name) = group.strip_suffix('*') {
                (name, Arity::Variadic)
            } else {
                (group, Arity::One)
            }
        })
    }

    /// The position of the operand group `name`.
    pub fn group(&self, name: &str) -> Option<usize> {
        self.groups().position(|(group, _)| group == name)
    }
}

#[derive(Default)]
pub struct OpTable {
    ops: Vec<OpSyntax>,
    by_name: FxHashMap<&'static str, usize>,
    /// The prefix and the position of each family.
    families: Vec<(&'static str, usize)>,
    properties: &'static [&'static [PropertyRow]],
    /// Pairs of the start of an op's name in an older release, and what stands for it now.
    pub renamed: &'static [(&'static str, &'static str)],
}

impl OpTable {
    pub fn new(properties: &'static [&'static [PropertyRow]]) -> OpTable {
        OpTable { properties, ..OpTable::default() }
    }

    /// Refuses a property that the op is not known to have.
    pub fn check_property(&self, syntax: Option<&OpSyntax>, name: &str) -> Result<()> {
        let Some(syntax) = syntax else { return Ok(()) };
        match syntax.properties.get_or_init(|| properties::of_op(self.properties, syntax.name)) {
            Some(known) => properties::check(syntax, known, name),
            None => Ok(()),
        }
    }

    pub fn add(&mut self, name: &'static str, operands: &'static str, form: CustomForm) {
        let index = self.ops.len();
        self.ops.push(OpSyntax { index, name, operands, form, properties: OnceLock::new() });
        let earlier = self.by_name.insert(name, index);
        assert!(earlier.is_none(), "`{name}` is defined twice");
        if let Some(prefix) = name.strip_suffix('*') {
            self.families.push((prefix, index));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.ops.iter().map(|op| op.name)
    }

    /// The op of this name, or else the family with the longest prefix of it.
    pub fn find(&self, name: &str) -> Option<&OpSyntax> {
        if let Some(&index) = self.by_name.get(name) {
            return Some(&self.ops[index]);
        }
        let current_name = |(old, new): &(&str, &str)| Some(format!("{new}{}", name.strip_prefix(old)?));
        if let Some(op) = self.renamed.iter().find_map(|prefixes| self.find(&current_name(prefixes)?)) {
            return Some(op);
        }
        let families = self.families.iter().filter(|(prefix, _)| name.starts_with(prefix));
        let &(_, index) = families.max_by_key(|(prefix, _)| prefix.len())?;
        Some(&self.ops[index])
    }
}

/// The refusal of an op that is not in the table.
pub fn unknown_op(name: &str) -> Error {
    Error::unsupported(format!("warpcheck cannot run the op `{name}`"))
}
