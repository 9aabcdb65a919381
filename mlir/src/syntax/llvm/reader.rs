//! The state of the reader, and how it adds ops and values to the tree.

use super::body::Body;
use super::index::Index;
use super::scanner::Scanner;
use super::types::TypeCache;
use crate::limits::Limit;
use crate::syntax::{
    Arity, Attr, Attributes, Definition, Language, Name, OpSyntax, OpTable, Operation, Tree, Type, ValueId, ValueInfo,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warpcheck_ir::{Result, Span};

pub type Operands = SmallVec<[ValueId; 4]>;

pub struct Reader<'a> {
    pub s: Scanner<'a>,
    pub tree: Tree<'a>,
    pub index: Index<'a>,
    pub types: TypeCache<'a>,
    /// The function or the initializer that is being read.
    pub body: Body<'a>,
    /// The attribute groups that have been read.
    pub attribute_groups: FxHashMap<u32, Attributes>,
    table: &'static OpTable,
    kinds: FxHashMap<&'a str, OpKind>,
    names: FxHashMap<&'a str, Name>,
    depth: usize,
    max_depth: usize,
}

/// One op of the `llvm` dialect.
struct OpKind {
    name: Name,
    syntax: Option<&'static OpSyntax>,
    /// How many of its leading operand groups hold exactly one operand. All later operands go in the next group.
    single_operands: usize,
}

/// An op that is not yet in the tree.
pub struct Draft<'a> {
    /// Its name without `llvm.`.
    pub name: &'a str,
    pub operands: Operands,
    pub result: Option<Type>,
    pub attributes: Attributes,
}

impl<'a> Draft<'a> {
    pub fn new(name: &'a str) -> Draft<'a> {
        Draft { name, operands: Operands::new(), result: None, attributes: Attributes::default() }
    }
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, table: &'static OpTable, max_depth: usize) -> Reader<'a> {
        Reader {
            s: Scanner::new(text, 0),
            tree: Tree { language: Language::LlvmIr, ..Tree::new(text) },
            index: Index::of(text),
            types: TypeCache::default(),
            body: Body::default(),
            attribute_groups: FxHashMap::default(),
            table,
            kinds: FxHashMap::default(),
            names: FxHashMap::default(),
            depth: 0,
            max_depth,
        }
    }

    pub fn intern(&mut self, name: &'a str) -> Name {
        self.names.entry(name).or_insert_with(|| name.into()).clone()
    }

    pub fn keyword(&mut self, word: &'a str) -> Attr {
        Attr::Keyword(self.intern(word))
    }

    pub fn set(&mut self, attributes: &mut Attributes, name: &'a str, value: Attr) {
        attributes.0.push((self.intern(name), value));
    }

    /// Runs `read` one level of nesting deeper.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= self.max_depth {
            return Err(Limit::Nesting.exceeded(self.max_depth).at(self.s.span_from(self.s.at)));
        }
        self.depth += 1;
        let read = read(self);
        self.depth -= 1;
        read
    }

    /// Runs `read` at another place of the text.
    pub fn at<T>(&mut self, position: usize, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let here = std::mem::replace(&mut self.s, Scanner::new(self.tree.text, position));
        let read = self.nested(read);
        self.s = here;
        read
    }

    /// Items with commas between them, up to and with the bracket `close`.
    pub fn list<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        if self.s.eat(close) {
            return Ok(items);
        }
        loop {
            items.push(item(self)?);
            if !self.s.eat(b',') {
                self.s.expect(close)?;
                return Ok(items);
            }
        }
    }

    pub fn new_value(&mut self, name: Span, ty: Option<Type>) -> ValueId {
        self.tree.values.push(ValueInfo { name, defined: ty.is_some(), ty });
        ValueId(self.tree.values.len() as u32 - 1)
    }

    /// Makes the op. Its extent is empty.
    pub fn build(&mut self, draft: Draft<'a>, result: Option<ValueId>, span: Span) -> Operation {
        let table = self.table;
        let kind = self.kinds.entry(draft.name).or_insert_with(|| {
            let name = if draft.name == "module" { "builtin.module".into() } else { format!("llvm.{}", draft.name) };
            let syntax = table.find(&name);
            let groups = syntax.into_iter().flat_map(OpSyntax::groups);
            let single_operands = groups.take_while(|&(_, arity)| arity == Arity::One).count();
            OpKind { name: name.into(), syntax, single_operands }
        });
        let singles = kind.single_operands.min(draft.operands.len());
        let mut segments = SmallVec::from_elem(1, singles);
        segments.push((draft.operands.len() - singles) as u32);
        Operation {
            name: kind.name.clone(),
            syntax: kind.syntax,
            operands: draft.operands,
            segments,
            results: result.zip(draft.result).map(|(id, ty)| Definition { id, ty }).into_iter().collect(),
            attributes: draft.attributes,
            regions: Vec::new(),
            successors: SmallVec::new(),
            span,
            end: span.start,
            unreadable: None,
        }
    }

    /// Adds the op for a constant of type `ty`, whose text runs from `start` to here.
    pub fn emit_constant(&mut self, draft: Draft<'a>, ty: &Type, start: usize) -> ValueId {
        let id = self.new_value(Span::new(start as u32, start as u32), Some(ty.clone()));
        let op = self.build(Draft { result: Some(ty.clone()), ..draft }, Some(id), self.s.span_from(start));
        self.body.ops.push(op);
        id
    }
}
