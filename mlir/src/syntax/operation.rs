//! Ops, the regions that they hold and the values that they pass.

use super::{AffineMap, Attr, Attributes, Name, Type, TypeKind};
use crate::dialects::OpDef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warpcheck_ir::{Error, Result, Span};

/// A parsed file.
#[derive(Default)]
pub struct Tree {
    pub ops: Vec<Operation>,
    pub values: Vec<ValueInfo>,
    /// Where the text of each `dense_resource` blob is.
    pub resources: FxHashMap<Name, Span>,
}

/// An SSA value of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(pub u32);

pub struct ValueInfo {
    /// Its name where it is defined, or else where it is first used.
    pub name: Span,
    /// Unknown for the results of an op that was skipped.
    pub ty: Option<Type>,
    pub defined: bool,
}

/// A result, or an argument of a block.
#[derive(Clone, Debug)]
pub struct Definition {
    pub id: ValueId,
    pub ty: Type,
}

#[derive(Debug)]
pub struct Operation {
    pub name: Name,
    /// Its row in the table of ops, if it has one.
    pub def: Option<&'static OpDef>,
    pub operands: SmallVec<[ValueId; 4]>,
    /// How many of the operands belong to each of the groups that `def` names.
    pub segments: SmallVec<[u32; 4]>,
    pub results: SmallVec<[Definition; 1]>,
    /// Its attributes and its properties.
    pub attributes: Attributes,
    pub regions: Vec<Region>,
    /// Positions among the blocks of its region.
    pub successors: SmallVec<[u32; 2]>,
    /// Its text, up to the first region.
    pub span: Span,

    /// Why its text could not be read. That matters only if the run needs the op.
    pub unreadable: Option<Box<Error>>,
}

#[derive(Debug, Default)]
pub struct Region {
    pub blocks: Vec<Block>,
}

#[derive(Debug, Default)]
pub struct Block {
    pub args: Vec<Definition>,
    pub ops: Vec<Operation>,
}

/// A way to say which operand is meant: by the name in its op's row, by position, or as the value itself.
pub trait Pick: Copy {
    fn pick(self, op: &Operation) -> Result<ValueId>;
}

impl Pick for &str {
    fn pick(self, op: &Operation) -> Result<ValueId> {
        op.optional(self).ok_or_else(|| op.invalid(format!("lacks its operand `{self}`")))
    }
}

impl Pick for usize {
    fn pick(self, op: &Operation) -> Result<ValueId> {
        op.operands.get(self).copied().ok_or_else(|| op.invalid("has too few operands"))
    }
}

impl Pick for ValueId {
    fn pick(self, _: &Operation) -> Result<ValueId> {
        Ok(self)
    }
}

impl Operation {
    /// An error whose message is the op's name and then `complaint`.
    pub fn invalid(&self, complaint: impl std::fmt::Display) -> Error {
        Error::invalid(format!("`{}` {complaint}", self.name)).at(self.span)
    }

    /// A refusal of this op `with` something, such as "with a scalable vector".
    pub fn unsupported(&self, with: impl std::fmt::Display) -> Error {
        Error::unsupported(format!("warpcheck cannot run `{}` {with}", self.name)).at(self.span)
    }

    /// Fails with `complaint` unless `holds`.
    pub fn require(&self, holds: bool, complaint: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.invalid(complaint)) }
    }

    /// The operands that the op's row calls `name`.
    pub fn group(&self, name: &str) -> &[ValueId] {
        let position = self.def.and_then(|def| def.group(name));
        debug_assert!(position.is_some(), "`{}` has no operand `{name}`", self.name);
        let Some((position, &count)) = position.and_then(|i| Some((i, self.segments.get(i)?))) else { return &[] };
        let start: u32 = self.segments[..position].iter().sum();
        &self.operands[start as usize..][..count as usize]
    }

    pub fn optional(&self, name: &str) -> Option<ValueId> {
        self.group(name).first().copied()
    }

    /// The type of its first result.
    pub fn result_type(&self) -> Result<&Type> {
        self.results.first().map(|result| &result.ty).ok_or_else(|| self.invalid("needs a result"))
    }

    pub fn region(&self, index: usize) -> Result<&Region> {
        self.regions.get(index).ok_or_else(|| self.invalid("lacks a region"))
    }

    pub fn attr(&self, name: &str) -> Option<&Attr> {
        self.attributes.get(name)
    }

    /// The attribute `name` as `read` sees it, if the op has it.
    pub fn read<'a, T>(&'a self, name: &str, read: impl FnOnce(&'a Attr) -> Option<T>) -> Result<Option<T>> {
        let malformed = || self.invalid(format!("has a malformed `{name}`"));
        self.attr(name).map(|attr| read(attr).ok_or_else(malformed)).transpose()
    }

    /// Like [`Operation::read`], for an attribute that must be there.
    pub fn needs<'a, T>(&'a self, name: &str, read: impl FnOnce(&'a Attr) -> Option<T>) -> Result<T> {
        self.read(name, read)?.ok_or_else(|| self.invalid(format!("needs the attribute `{name}`")))
    }

    pub fn int(&self, name: &str) -> Result<i64> {
        self.needs(name, Attr::int)
    }

    pub fn ints(&self, name: &str) -> Result<Vec<i64>> {
        self.needs(name, Attr::ints)
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        self.needs(name, Attr::text)
    }

    pub fn keyword(&self, name: &str) -> Result<&str> {
        self.needs(name, Attr::keyword)
    }

    pub fn map(&self, name: &str) -> Result<&AffineMap> {
        self.needs(name, Attr::map)
    }

    /// Whether a unit attribute is there, or a boolean one is true.
    pub fn flag(&self, name: &str) -> bool {
        self.attr(name).is_some_and(|attr| attr.int() != Some(0))
    }

    /// The case of an enumeration that generic form writes as a number. `cases` are in the order of their numbers.
    pub fn case(&self, name: &str, cases: &[&'static str]) -> Result<&'static str> {
        self.needs(name, |attr| match attr.int() {
            Some(number) => cases.get(usize::try_from(number).ok()?).copied(),
            None => cases.iter().copied().find(|&case| Some(case) == attr.keyword()),
        })
    }

    /// The symbol that it defines.
    pub fn symbol(&self) -> Option<&str> {
        self.attr("sym_name")?.text()
    }

    /// The types that a function takes and gives.
    pub fn signature(&self) -> Result<(&[Type], &[Type])> {
        self.needs("function_type", |attr| match attr.ty()?.kind() {
            TypeKind::Function { inputs, results } => Some((&inputs[..], &results[..])),
            _ => None,
        })
    }

    /// The ops directly in its regions.
    pub fn children(&self) -> impl Iterator<Item = &Operation> {
        self.regions.iter().flat_map(|region| &region.blocks).flat_map(|block| &block.ops)
    }

    /// Visits this op and every one in it, each before those that it holds.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Operation)) {
        visit(self);
        self.children().for_each(|child| child.walk(visit));
    }

    /// Whether this op, or any in it, passes `test`.
    pub fn any(&self, test: &impl Fn(&Operation) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }
}
