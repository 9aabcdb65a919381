//! Gives each loop one entry, as LLVM's `fix-irreducible` does.
//!
//! A cycle with several entries gets a new header, which takes the number of an entry and the arguments of all of them,
//! and switches to that entry. No value loses its dominance, since no block of a cycle dominates one of its entries.

use super::{Attr, Attributes, Block, Definition, OpTable, Operation, Region, Tree, Type, ValueId, ValueInfo};
use petgraph::algo::{dominators, is_cyclic_directed, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::Span;

pub fn make_loops_reducible(tree: &mut Tree, table: &'static OpTable) {
    let mut fixer = Fixer { values: &mut tree.values, table, span: Span::default() };
    let mut pending: Vec<&mut Operation> = tree.ops.iter_mut().collect();
    while let Some(op) = pending.pop() {
        fixer.span = op.span;
        for region in &mut op.regions {
            fixer.fix(region);
            let children = region.blocks.iter_mut().flat_map(|block| &mut block.ops);
            pending.extend(children.filter(|op| !op.regions.is_empty()));
        }
    }
}

fn successors(region: &Region, block: u32) -> &[u32] {
    region.blocks[block as usize].successors()
}

/// The graph of `blocks` alone. Each node's weight is its block.
fn subgraph(region: &Region, blocks: &[u32]) -> DiGraph<u32, ()> {
    let mut graph = DiGraph::new();
    let nodes: FxHashMap<u32, NodeIndex> = blocks.iter().map(|&block| (block, graph.add_node(block))).collect();
    for &block in blocks {
        for successor in successors(region, block).iter().filter_map(|successor| nodes.get(successor)) {
            graph.add_edge(nodes[&block], *successor, ());
        }
    }
    graph
}

/// The reachable blocks, if they hold a cycle that is no natural loop.
fn reachable_if_irreducible(region: &Region) -> Option<Vec<u32>> {
    let all: Vec<u32> = (0..region.blocks.len() as u32).collect();
    let branches_backward = |&block: &u32| successors(region, block).iter().any(|&successor| successor < block);
    if !all.iter().any(branches_backward) {
        return None;
    }
    let graph = subgraph(region, &all);
    let dominators = dominators::simple_fast(&graph, NodeIndex::new(0));
    let mut forward = DiGraph::<(), ()>::new();
    for edge in graph.edge_references() {
        // Only an edge that goes back in the text is tried, which spares walks of the dominator tree.
        let Some(mut of_source) = dominators.dominators(edge.source()) else { continue };
        if edge.target() > edge.source() || !of_source.any(|dominator| dominator == edge.target()) {
            forward.extend_with_edges([(edge.source(), edge.target())]);
        }
    }
    let is_reachable = |&block: &u32| dominators.dominators(NodeIndex::new(block as usize)).is_some();
    is_cyclic_directed(&forward).then(|| all.into_iter().filter(is_reachable).collect())
}

struct Fixer<'t> {
    values: &'t mut Vec<ValueInfo>,
    table: &'static OpTable,
    span: Span,
}

impl Fixer<'_> {
    fn fix(&mut self, region: &mut Region) {
        let mut pending = Vec::from_iter(reachable_if_irreducible(region));
        let mut reachable = pending.first().cloned().unwrap_or_default();
        while let Some(blocks) = pending.pop() {
            let graph = subgraph(region, &blocks);
            for component in kosaraju_scc(&graph).into_iter().filter(|component| component.len() > 1) {
                let mut cycle: Vec<u32> = component.into_iter().map(|node| graph[node]).collect();
                let members: FxHashSet<u32> = cycle.iter().copied().collect();
                let outside = reachable.iter().filter(|block| !members.contains(block));
                let mut entries: Vec<u32> = outside.flat_map(|&block| successors(region, block)).copied().collect();
                entries.retain(|entry| members.contains(entry));
                entries.sort_unstable();
                entries.dedup();
                if entries.len() > 1 {
                    let count = region.blocks.len() as u32;
                    self.add_header(region, &members, &entries);
                    reachable.extend(count..region.blocks.len() as u32);
                }
                // The edges to the entries now go through the header, so what is left are the inner cycles.
                cycle.retain(|block| entries.len() > 1 || entries.first().is_some_and(|entry| entry != block));
                pending.push(cycle);
            }
        }
    }

    fn add_header(&mut self, region: &mut Region, members: &FxHashSet<u32>, entries: &[u32]) {
        let types_of = |&entry: &u32| region.blocks[entry as usize].args.iter().map(|arg| arg.ty.clone()).collect();
        let types: Vec<Vec<Type>> = entries.iter().map(types_of).collect();
        let header = region.blocks.len() as u32;
        // Each entry has one block that leads to the header from outside the cycle, and then one from inside.
        for (from, block) in (0..).zip(&mut region.blocks) {
            for successor in block.ops.last_mut().into_iter().flat_map(|terminator| &mut terminator.successors) {
                if let Ok(number) = entries.binary_search(successor) {
                    *successor = header + 1 + 2 * number as u32 + u32::from(members.contains(&from));
                }
            }
        }
        region.blocks.push(self.header(entries, &types));
        for number in 0..entries.len() {
            region.blocks.push(self.edge_block(header, number, &types));
            region.blocks.push(self.edge_block(header, number, &types));
        }
    }

    fn header(&mut self, entries: &[u32], types: &[Vec<Type>]) -> Block {
        let args: Vec<_> = [Type::int(32)].iter().chain(types.iter().flatten()).map(|ty| self.define(ty)).collect();
        let mut switch = self.op("llvm.switch", args.iter().map(|arg| arg.id), None);
        let default_count = types[0].len() as u32;
        switch.segments = [1, default_count, args.len() as u32 - 1 - default_count][..].into();
        switch.successors = entries.into();
        switch.attributes.0.extend([
            ("case_values".into(), Attr::of_ints(1..entries.len() as i64)),
            ("case_operand_segments".into(), Attr::of_ints(types[1..].iter().map(|types| types.len() as i64))),
        ]);
        Block { args, ops: vec![switch] }
    }

    /// A block with the arguments of the entry `number`, which passes them on to the header.
    fn edge_block(&mut self, header: u32, number: usize, types: &[Vec<Type>]) -> Block {
        let args: Vec<_> = types[number].iter().map(|ty| self.define(ty)).collect();
        let mut ops = vec![self.op("llvm.mlir.constant", [], Some(&Type::int(32)))];
        ops[0].attributes.0.push(("value".into(), Attr::Int(number as i64, None)));
        let mut passed = vec![ops[0].results[0].id];
        for (other, types) in types.iter().enumerate() {
            if other == number {
                passed.extend(args.iter().map(|arg| arg.id));
                continue;
            }
            for ty in types {
                let unused = self.op("llvm.mlir.zero", [], Some(ty));
                passed.push(unused.results[0].id);
                ops.push(unused);
            }
        }
        ops.push(Operation { successors: [header][..].into(), ..self.op("llvm.br", passed, None) });
        Block { args, ops }
    }

    fn define(&mut self, ty: &Type) -> Definition {
        let name = Span::new(self.span.start, self.span.start);
        self.values.push(ValueInfo { name, ty: Some(ty.clone()), defined: true });
        Definition { id: ValueId(self.values.len() as u32 - 1), ty: ty.clone() }
    }

    fn op(&mut self, name: &str, operands: impl IntoIterator<Item = ValueId>, result: Option<&Type>) -> Operation {
        let operands: Vec<ValueId> = operands.into_iter().collect();
        Operation {
            name: name.into(),
            syntax: self.table.find(name),
            segments: [operands.len() as u32][..].into(),
            operands: operands.into(),
            results: result.map(|ty| self.define(ty)).into_iter().collect(),
            attributes: Attributes::default(),
            regions: Vec::new(),
            successors: Default::default(),
            span: self.span,
            end: self.span.start,
            unreadable: None,
        }
    }
}
