//! Which functions are recursive, and which may be called through a pointer.

use crate::dialects::prelude::*;
use crate::syntax::Symbol;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Symbols are named by their positions in the symbol table.
#[derive(Default)]
pub struct CallGraph {
    positions: FxHashMap<*const Operation, usize>,
    /// For each recursive function, all the functions of its cycle.
    cycles: FxHashMap<usize, Rc<[usize]>>,
    /// The symbols that each one names.
    references: Vec<Vec<usize>>,
    pub address_taken: Vec<usize>,
}

impl CallGraph {
    pub fn of(cx: &mut Lowering) -> Rc<CallGraph> {
        if cx.dialect_state.get::<Rc<CallGraph>>().is_none() {
            *cx.dialect_state.get_or_default() = Rc::new(CallGraph::build(cx));
        }
        cx.dialect_state.get_or_default::<Rc<CallGraph>>().clone()
    }

    fn build(cx: &Lowering) -> CallGraph {
        let all = &cx.symbols.all;
        let positions = all.iter().enumerate().map(|(position, symbol)| (std::ptr::from_ref(symbol.op), position));
        let mut graph = CallGraph { positions: positions.collect(), ..CallGraph::default() };
        let mut calls = DiGraph::<(), ()>::new();
        for (user, symbol) in all.iter().enumerate() {
            let mut references = Vec::new();
            if symbol.op.name.starts_with("llvm.") {
                symbol.op.walk(&mut |op| {
                    let is_call = &*op.name == "llvm.call";
                    let path = op.attr(if is_call { "callee" } else { "global_name" }).and_then(Attr::symbol_path);
                    let Some(used) = path.and_then(|path| cx.symbols.find(path, &symbol.parents)) else { return };
                    references.push(graph.position(used));
                    if is_call {
                        calls.extend_with_edges([(user as u32, graph.position(used) as u32)]);
                    } else if used.is_function() && !symbol.name.starts_with("llvm.") {
                        graph.address_taken.push(graph.position(used));
                    }
                });
            }
            graph.references.push(references);
        }
        graph.address_taken.sort_unstable();
        graph.address_taken.dedup();
        for component in kosaraju_scc(&calls) {
            if component.len() > 1 || calls.contains_edge(component[0], component[0]) {
                let cycle: Rc<[usize]> = component.into_iter().map(NodeIndex::index).collect();
                graph.cycles.extend(cycle.iter().map(|&function| (function, cycle.clone())));
            }
        }
        graph
    }

    pub fn position(&self, symbol: &Symbol) -> usize {
        self.positions[&std::ptr::from_ref(symbol.op)]
    }

    pub fn cycle_of(&self, function: &Symbol) -> Option<&[usize]> {
        self.cycles.get(&self.position(function)).map(|cycle| &cycle[..])
    }

    /// The symbols that a run of `function` may need, in the order of the text.
    pub fn reachable_from(&self, function: &Symbol) -> Vec<usize> {
        let mut reached = FxHashSet::default();
        let mut pending = vec![self.position(function)];
        while let Some(symbol) = pending.pop() {
            if reached.insert(symbol) {
                pending.extend(&self.references[symbol]);
            }
        }
        let mut reached = Vec::from_iter(reached);
        reached.sort_unstable();
        reached
    }
}
