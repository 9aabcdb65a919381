//! A parser that reads straight from the text, with no tokens in between.
//!
//! Each file adds one subject to [`Parser`]. A dialect whose syntax fits no [`format`] calls these methods itself.

mod affine;
mod attribute;
mod draft;
mod file;
pub mod format;
mod function;
mod interpret;
mod operation;
mod payload;
mod scan;
mod types;
mod values;

pub use draft::{Argument, Draft};
pub use file::parse;

use super::{Attr, Name, Tree, Type};
use crate::dialects::OpDef;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Parser<'a> {
    text: &'a str,
    /// The start of the next token.
    at: usize,
    /// The end of the one before.
    last_end: usize,
    depth: usize,
    max_depth: usize,
    tree: Tree,
    scopes: values::Scopes<'a>,
    type_aliases: FxHashMap<&'a str, Type>,
    attr_aliases: FxHashMap<&'a str, Attr>,
    /// How deep each alias nests others, and its length with those written out.
    alias_sizes: FxHashMap<&'a str, (usize, usize)>,
    // What each piece of text has been read as, so that none is read twice.
    names: FxHashMap<&'a str, Name>,
    types: FxHashMap<&'a str, Type>,
    attrs: FxHashMap<&'a str, Attr>,
    ops: FxHashMap<&'a str, (Name, Option<&'static OpDef>)>,
    formats: FxHashMap<(*const str, *const str), Rc<[format::Element]>>,
}
