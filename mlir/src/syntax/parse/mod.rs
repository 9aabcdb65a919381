//! A parser that reads straight from the text, with no tokens in between.
//!
//! It is recursive descent, with a file for each part of the grammar. An op's custom form is read by interpreting its
//! [`format`], or by a function of its dialect that calls the same methods of [`Parser`].

mod affine;
mod attribute;
mod file;
pub mod format;
mod function;
mod interpret;
mod operation;
mod payload;
mod scan;
mod spirv;
mod state;
mod types;
mod values;

pub use affine::AffineSubscripts;
pub use file::parse;
pub use state::{Argument, OperationState};

use super::{Attr, Name, OpSyntax, OpTable, Tree, Type};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub struct Parser<'a> {
    table: &'static OpTable,
    text: &'a str,
    /// The start of the next token.
    at: usize,
    /// The end of the one before.
    last_end: usize,
    depth: usize,
    max_depth: usize,
    tree: Tree<'a>,
    scopes: values::Scopes<'a>,
    type_aliases: FxHashMap<&'a str, Type>,
    attr_aliases: FxHashMap<&'a str, Attr>,
    alias_sizes: FxHashMap<&'a str, file::AliasSize>,
    cache: Cache<'a>,
}

/// What each piece of text has been parsed as, so that none is parsed twice.
#[derive(Default)]
struct Cache<'a> {
    names: FxHashMap<&'a str, Name>,
    types: FxHashMap<&'a str, Type>,
    attrs: FxHashMap<&'a str, Attr>,
    ops: FxHashMap<&'a str, (Name, Option<&'static OpSyntax>)>,
    /// By the addresses of a format and of the list of operands that it refers to.
    formats: FxHashMap<(*const str, *const str), Rc<[format::Element]>>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, table: &'static OpTable, max_depth: usize) -> Parser<'a> {
        Parser {
            table,
            text,
            at: 0,
            last_end: 0,
            depth: 0,
            max_depth,
            tree: Tree::new(text),
            scopes: values::Scopes::default(),
            type_aliases: FxHashMap::default(),
            attr_aliases: FxHashMap::default(),
            alias_sizes: FxHashMap::default(),
            cache: Cache::default(),
        }
    }
}
