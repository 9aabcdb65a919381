//! Ops, their regions and their SSA values.

use super::{AffineMap, Attr, Attributes, Name, OpSyntax, Type, TypeKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warpcheck_ir::{Error, Result, Span};

/// A parsed file.
pub struct Tree<'a> {
    pub text: &'a str,
    pub language: Language,
    pub ops: Vec<Operation>,
    pub values: Vec<ValueInfo>,
    /// Where the text of each `dense_resource` blob is.
    pub resources: FxHashMap<Name, Span>,
}

/// What a file is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Mlir,
    LlvmIr,
}

impl<'a> Tree<'a> {
    pub fn new(text: &'a str) -> Tree<'a> {
        Tree { text, language: Language::Mlir, ops: Vec::new(), values: Vec::new(), resources: FxHashMap::default() }
    }

    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// The `%name` of a value, without the `#1` that picks one of several results.
    pub fn name_of(&self, id: ValueId) -> &'a str {
        self.slice(self.values[id.index()].name)
    }

    /// How an operand writes a value. The results of `%name:2` follow each other, and are `%name#0` and `%name#1`.
    pub fn spelling_of(&self, id: ValueId) -> String {
        let shares_name = |other: &ValueInfo| other.name == self.values[id.index()].name;
        let position = self.values[..id.index()].iter().rev().take_while(|other| shares_name(other)).count();
        let is_in_group = position > 0 || self.values.get(id.index() + 1).is_some_and(shares_name);
        let name = self.name_of(id);
        if is_in_group { format!("{name}#{position}") } else { name.to_owned() }
    }

    /// Visits every op, in preorder.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Operation)) {
        for op in &self.ops {
            op.walk(visit);
        }
    }
}

/// An SSA value of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(pub u32);

impl ValueId {
    /// Its position in [`Tree::values`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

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
    /// `None` for an unknown op.
    pub syntax: Option<&'static OpSyntax>,
    pub operands: SmallVec<[ValueId; 4]>,
    /// How many of the operands belong to each of the groups that `syntax` names.
    pub segments: SmallVec<[u32; 4]>,
    pub results: SmallVec<[Definition; 1]>,
    /// Its attributes and its properties.
    pub attributes: Attributes,
    pub regions: Vec<Region>,
    /// Positions among the blocks of its region.
    pub successors: SmallVec<[u32; 2]>,
    /// Its text, up to the first region.
    pub span: Span,
    /// Where its text ends, after its regions and its location.
    pub end: u32,
    /// Why it did not parse. That is an error only if the op is lowered.
    pub unreadable: Option<Box<Error>>,
}

#[derive(Debug, Default)]
pub struct Region {
    pub blocks: Vec<Block>,
}

impl Region {
    /// The arguments of its entry block. It has none if it is empty.
    pub fn arguments(&self) -> &[Definition] {
        self.blocks.first().map_or(&[], |entry| &entry.args)
    }
}

#[derive(Debug, Default)]
pub struct Block {
    pub args: Vec<Definition>,
    pub ops: Vec<Operation>,
}

impl Block {
    /// The positions of the blocks that its terminator branches to.
    pub fn successors(&self) -> &[u32] {
        self.ops.last().map_or(&[], |terminator| &terminator.successors)
    }

    /// Its arguments, and the results of the ops that are directly in it.
    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.args.iter().chain(self.ops.iter().flat_map(|op| &op.results))
    }
}

/// The types of a function's arguments and results.
pub struct FunctionType<'a> {
    pub inputs: &'a [Type],
    pub results: &'a [Type],
}

/// Says which operand is meant: by the name of its group, by its position, or as the value itself.
pub trait OperandRef: Copy {
    fn resolve(self, op: &Operation) -> Result<ValueId>;
}

impl OperandRef for &str {
    fn resolve(self, op: &Operation) -> Result<ValueId> {
        op.optional(self).ok_or_else(|| op.invalid(format!("lacks its operand `{self}`")))
    }
}

impl OperandRef for usize {
    fn resolve(self, op: &Operation) -> Result<ValueId> {
        op.operands.get(self).copied().ok_or_else(|| op.invalid("has too few operands"))
    }
}

impl OperandRef for ValueId {
    fn resolve(self, _: &Operation) -> Result<ValueId> {
        Ok(self)
    }
}

impl Operation {
    /// All of its text.
    pub fn extent(&self) -> Span {
        Span::new(self.span.start, self.end)
    }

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

    /// The operands of the group `name`.
    pub fn group(&self, name: &str) -> &[ValueId] {
        let position = self.syntax.and_then(|syntax| syntax.group(name));
        debug_assert!(position.is_some(), "`{}` has no operand `{name}`", self.name);
        // Empty groups at the end have no segment.
        let Some(position) = position.filter(|&position| position < self.segments.len()) else { return &[] };
        let start: u32 = self.segments[..position].iter().sum();
        &self.operands[start as usize..][..self.segments[position] as usize]
    }

    /// The one operand of the group `name`, if it has one.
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

    /// The attribute `name` of the op, or else that entry or parameter of one of its attributes.
    pub fn attr_or_nested(&self, name: &str) -> Option<&Attr> {
        self.attr(name).or_else(|| self.attributes.0.iter().find_map(|(_, attr)| attr.get(name)))
    }

    /// Whether `value` is an operand of this op or of one inside it.
    pub fn uses(&self, value: ValueId) -> bool {
        self.any(&|op| op.operands.contains(&value))
    }

    /// The value of LLVM's string attribute `name`, from the function's `passthrough` list.
    pub fn passthrough(&self, name: &str) -> Option<&Attr> {
        self.attr("passthrough")?.array()?.iter().find_map(|entry| match entry.array()? {
            [key, value] if key.text() == Some(name) => Some(value),
            _ => None,
        })
    }

    /// The attribute `name`, converted by `read`, if the op has it. Fails if the conversion does.
    pub fn optional_attr<'a, T>(&'a self, name: &str, read: impl FnOnce(&'a Attr) -> Option<T>) -> Result<Option<T>> {
        let malformed = || self.invalid(format!("has a malformed `{name}`"));
        self.attr(name).map(|attr| read(attr).ok_or_else(malformed)).transpose()
    }

    /// Like [`Operation::optional_attr`], for an attribute that must be there.
    pub fn required_attr<'a, T>(&'a self, name: &str, read: impl FnOnce(&'a Attr) -> Option<T>) -> Result<T> {
        self.optional_attr(name, read)?.ok_or_else(|| self.invalid(format!("needs the attribute `{name}`")))
    }

    pub fn int(&self, name: &str) -> Result<i64> {
        self.required_attr(name, Attr::int)
    }

    /// An integer attribute, or `default` if it is left out.
    pub fn int_or(&self, name: &str, default: i64) -> Result<i64> {
        Ok(self.optional_attr(name, Attr::int)?.unwrap_or(default))
    }

    pub fn ints(&self, name: &str) -> Result<Vec<i64>> {
        self.required_attr(name, Attr::ints)
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        self.required_attr(name, Attr::text)
    }

    pub fn keyword(&self, name: &str) -> Result<&str> {
        self.required_attr(name, Attr::keyword)
    }

    pub fn map(&self, name: &str) -> Result<&AffineMap> {
        self.required_attr(name, Attr::map)
    }

    /// The attribute `name`, which must be a dimension of a shape of this `rank`.
    pub fn dimension(&self, name: &str, rank: usize) -> Result<usize> {
        self.required_attr(name, |attr| usize::try_from(attr.int()?).ok().filter(|&dim| dim < rank))
    }

    /// The attribute `name`, which must list different dimensions of a shape of this `rank`.
    pub fn dimensions(&self, name: &str, rank: usize) -> Result<Vec<usize>> {
        self.required_attr(name, |attr| {
            let dims: Vec<usize> = attr.ints()?.into_iter().map(|dim| dim as usize).collect();
            dims.iter().enumerate().all(|(i, dim)| *dim < rank && !dims[..i].contains(dim)).then_some(dims)
        })
    }

    /// Whether a unit attribute is there, or a boolean one is true.
    pub fn flag(&self, name: &str) -> bool {
        self.attr(name).is_some_and(|attr| attr.int() != Some(0))
    }

    /// The case of an enumeration that generic form writes as a number. `cases` are in the order of their numbers.
    pub fn enum_case(&self, name: &str, cases: &[&'static str]) -> Result<&'static str> {
        self.required_attr(name, |attr| match attr.int() {
            Some(number) => cases.get(usize::try_from(number).ok()?).copied(),
            None => cases.iter().copied().find(|&case| Some(case) == attr.keyword()),
        })
    }

    /// The symbol that it defines.
    pub fn symbol(&self) -> Option<&str> {
        self.attr("sym_name")?.text()
    }

    /// The names of the symbols that its attributes refer to.
    pub fn symbol_references(&self) -> impl Iterator<Item = &str> {
        let attrs = self.attributes.0.iter().flat_map(|(_, attr)| attr.array().unwrap_or(std::slice::from_ref(attr)));
        attrs.filter(|attr| matches!(attr, Attr::Symbol(_))).filter_map(Attr::text)
    }

    /// The type of a function.
    pub fn signature(&self) -> Result<FunctionType<'_>> {
        self.required_attr("function_type", |attr| match attr.ty()?.kind() {
            TypeKind::Function { inputs, results } => Some(FunctionType { inputs, results }),
            _ => None,
        })
    }

    /// The ops directly in its regions.
    pub fn children(&self) -> impl Iterator<Item = &Operation> {
        self.regions.iter().flat_map(|region| &region.blocks).flat_map(|block| &block.ops)
    }

    /// Visits this op and every one in it, in preorder.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Operation)) {
        visit(self);
        for child in self.children() {
            child.walk(visit);
        }
    }

    /// Whether this op, or any in it, passes `test`.
    pub fn any(&self, test: &impl Fn(&Operation) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }
}
