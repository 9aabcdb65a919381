//! Finds functions, globals and modules by name.

use super::{Name, Operation, Tree};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// An op that defines a symbol.
#[derive(Clone)]
pub struct Symbol<'m> {
    pub name: &'m str,
    pub op: &'m Operation,
    /// The ops around it, outermost first.
    pub parents: Rc<[&'m Operation]>,
}

impl<'m> Symbol<'m> {
    /// Its op and the ops around it, innermost first.
    pub fn scopes(&self) -> impl Iterator<Item = &'m Operation> {
        std::iter::once(self.op).chain(self.parents.iter().rev().copied())
    }

    /// Whether it is a function with a body.
    pub fn is_function(&self) -> bool {
        self.op.attr("function_type").is_some() && self.op.regions.first().is_some_and(|body| !body.blocks.is_empty())
    }
}

#[derive(Default)]
pub struct SymbolTable<'m> {
    /// In the order of the text.
    pub all: Vec<Symbol<'m>>,
    by_name: FxHashMap<&'m str, Vec<usize>>,
}

impl<'m> SymbolTable<'m> {
    pub fn of(tree: &'m Tree) -> SymbolTable<'m> {
        let mut symbols = SymbolTable::default();
        symbols.add(&mut tree.ops.iter(), Rc::new([]));
        symbols
    }

    fn add(&mut self, ops: &mut dyn Iterator<Item = &'m Operation>, parents: Rc<[&'m Operation]>) {
        for op in ops {
            if let Some(name) = op.symbol().or_else(|| name_of_unreadable(op)) {
                self.by_name.entry(name).or_default().push(self.all.len());
                self.all.push(Symbol { name, op, parents: parents.clone() });
            }
            if !op.regions.is_empty() && op.attr("function_type").is_none() {
                self.add(&mut op.children(), parents.iter().copied().chain([op]).collect());
            }
        }
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Symbol<'m>> {
        self.by_name.get(name).into_iter().flatten().map(|&i| &self.all[i])
    }

    /// The symbol at `path` that is nearest to an op whose parents are `from`.
    pub fn find(&self, path: &[Name], from: &[&Operation]) -> Option<&Symbol<'m>> {
        let (name, outer) = path.split_last()?;
        let is_on_path = |symbol: &&Symbol| {
            let mut around = symbol.parents.iter().rev().filter_map(|parent| parent.symbol());
            outer.iter().rev().all(|name| around.next() == Some(name))
        };
        let distance = |symbol: &&Symbol| {
            let shared = symbol.parents.iter().zip(from).take_while(|(a, b)| std::ptr::eq(**a, **b)).count();
            // An export has the name of the function that it exports, and is never what a reference means.
            (from.len() - shared, symbol.parents.len(), symbol.op.name.ends_with(".export"))
        };
        self.named(name).filter(is_on_path).min_by_key(distance)
    }
}

/// A known op that failed to parse goes by the first symbol in its text, so that a use of it reports the parse error.
fn name_of_unreadable(op: &Operation) -> Option<&str> {
    op.syntax.and(op.attr("mentions"))?.array()?.first()?.text()
}
