//! Resolves the names of values and blocks, which may be used before they are defined.

use super::scan::span;
use super::{Argument, Parser};
use crate::syntax::{Definition, Type, ValueId, ValueInfo};
use rustc_hash::FxHashMap;
use warpcheck_ir::{Error, Result, Span};

/// A name, and the number after its `#`.
type Key<'a> = (&'a str, u32);

#[derive(Default)]
pub(super) struct Scopes<'a> {
    visible: FxHashMap<Key<'a>, ValueId>,
    /// Each definition in the open regions, with the one that it shadows.
    defined: Vec<(Key<'a>, Option<ValueId>)>,
    /// Names that were used and not yet defined.
    forward_references: FxHashMap<Key<'a>, ValueId>,
    /// Where the innermost open region starts.
    region_start: u32,
    /// Its blocks' labels, numbered in the order that they are first seen.
    pub labels: FxHashMap<&'a str, Label>,
}

pub(super) struct Label {
    pub number: u32,
    pub first_seen: Span,
}

impl<'a> Parser<'a> {
    /// Makes room for this many values, which saves growing the tables step by step.
    pub(super) fn reserve_values(&mut self, count: usize) {
        self.tree.values.reserve(count);
        self.scopes.visible.reserve(count);
        self.scopes.defined.reserve(count);
    }

    /// Runs `parse` for a region, whose names nothing after it sees.
    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let scopes = &mut self.scopes;
        let count = scopes.defined.len();
        let outer_start = std::mem::replace(&mut scopes.region_start, self.at as u32);
        let outer_labels = std::mem::take(&mut scopes.labels);
        let parsed = self.nested(parse);
        let scopes = &mut self.scopes;
        scopes.region_start = outer_start;
        scopes.labels = outer_labels;
        for (key, shadowed) in scopes.defined.drain(count..).rev() {
            match shadowed {
                Some(id) => scopes.visible.insert(key, id),
                None => scopes.visible.remove(&key),
            };
        }
        parsed
    }

    /// A `%name` that is about to be defined.
    pub fn value_name(&mut self) -> Result<Span> {
        let start = self.at;
        if self.peek() != b'%' {
            return Err(self.expected("a value"));
        }
        let is_number = self.byte(start + 1).is_ascii_digit();
        let end =
            if is_number { self.end_of_run(start + 1, super::scan::continues_word) } else { self.end_of_name(start) };
        self.advance_to(end);
        Ok(span(start, end))
    }

    pub fn operand(&mut self) -> Result<ValueId> {
        let name = self.value_name()?;
        let has_number = self.peek() == b'#' && self.byte(self.at + 1).is_ascii_digit() && self.eat("#");
        let key = (self.tree.slice(name), if has_number { self.integer()? as u32 } else { 0 });
        if let Some(&id) = self.scopes.visible.get(&key) {
            return Ok(id);
        }
        if let Some(id) = self.forward_reference(key) {
            return Ok(id);
        }
        let name = Span { end: self.last_end as u32, ..name };
        let id = self.new_value(ValueInfo { name, ty: None, defined: false });
        self.scopes.forward_references.insert(key, id);
        Ok(id)
    }

    /// Any number of operands with commas between them. A comma that no operand follows is left.
    pub fn operands(&mut self) -> Result<Vec<ValueId>> {
        if self.peek() != b'%' {
            return Ok(Vec::new());
        }
        let mut operands = vec![self.operand()?];
        while self.eat_comma_before(b'%') {
            operands.push(self.operand()?);
        }
        Ok(operands)
    }

    pub(super) fn eat_comma_before(&mut self, next: u8) -> bool {
        self.peek() == b',' && self.byte(self.next_token(self.at + 1)) == next && self.eat(",")
    }

    /// The value for a name that the open region has used and not defined.
    fn forward_reference(&self, key: Key) -> Option<ValueId> {
        let id = *self.scopes.forward_references.get(&key)?;
        (self.tree.values[id.index()].name.start >= self.scopes.region_start).then_some(id)
    }

    fn new_value(&mut self, info: ValueInfo) -> ValueId {
        self.tree.values.push(info);
        ValueId(self.tree.values.len() as u32 - 1)
    }

    /// The type of an operand, as it was defined or written.
    pub fn type_of(&self, id: ValueId) -> Result<Type> {
        let info = &self.tree.values[id.index()];
        info.ty
            .clone()
            .ok_or_else(|| Error::invalid(format!("`{}` is not defined", self.tree.slice(info.name))).at(info.name))
    }

    /// Notes that the text gives the operand `id` this type.
    pub fn check_type(&mut self, id: ValueId, ty: &Type) -> Result<()> {
        let info = &mut self.tree.values[id.index()];
        let known = info.ty.get_or_insert_with(|| ty.clone());
        if known == ty {
            return Ok(());
        }
        let known = known.clone();
        let name = info.name;
        Err(Error::invalid(format!("`{}` has the type `{known}`, and is used as `{ty}`", self.tree.slice(name))))
    }

    pub fn check_types(&mut self, ids: &[ValueId], types: &[Type]) -> Result<()> {
        if ids.len() != types.len() {
            return Err(Error::invalid(format!("there are {} operands and {} types", ids.len(), types.len())));
        }
        for (&id, ty) in ids.iter().zip(types) {
            self.check_type(id, ty)?;
        }
        Ok(())
    }

    pub(super) fn define(&mut self, name: Span, number: u32, ty: Option<&Type>) -> Result<ValueId> {
        let key = (self.tree.slice(name), number);
        let info = ValueInfo { name, ty: ty.cloned(), defined: true };
        let id = match self.forward_reference(key) {
            Some(id) => {
                self.scopes.forward_references.remove(&key);
                let used = std::mem::replace(&mut self.tree.values[id.index()], info);
                if let Some(ty) = used.ty {
                    self.check_type(id, &ty).map_err(|error| error.at(used.name))?;
                }
                id
            }
            None => self.new_value(info),
        };
        let shadowed = self.scopes.visible.insert(key, id);
        self.scopes.defined.push((key, shadowed));
        match shadowed.map(|shadowed| self.tree.values[shadowed.index()].name) {
            Some(first) if first.start >= self.scopes.region_start => {
                Err(Error::invalid(format!("`{}` is defined twice", key.0)).at(name).label(first, "first here"))
            }
            _ => Ok(id),
        }
    }

    /// Defines an argument of a block. One with an empty name is one that no op can use.
    pub(super) fn define_argument(&mut self, Argument { name, ty }: Argument) -> Result<Definition> {
        let id = if name.start == name.end {
            self.new_value(ValueInfo { name, ty: Some(ty.clone()), defined: true })
        } else {
            self.define(name, 0, Some(&ty))?
        };
        Ok(Definition { id, ty })
    }

    pub(super) fn define_unnamed(&mut self, ty: Type) -> Result<Definition> {
        self.define_argument(Argument { name: Span::default(), ty })
    }

    /// `^name`, as a number that the region later turns into the block's position.
    pub fn label(&mut self) -> Result<u32> {
        if self.peek() != b'^' {
            return Err(self.expected("a block"));
        }
        let start = self.at;
        let name = self.take_to(self.end_of_name(start));
        let new = Label { number: self.scopes.labels.len() as u32, first_seen: span(start, self.last_end) };
        Ok(self.scopes.labels.entry(name).or_insert(new).number)
    }
}
