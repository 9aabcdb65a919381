//! The order, the dominators and the loops of a graph of blocks.

use crate::syntax::{Region, ValueId};
use rustc_hash::FxHashMap;
use warpcheck_ir::{Error, Result};

/// A block that can be reached. Nodes are numbered in reverse postorder, so only a loop's edges go back.
#[derive(Default)]
pub struct Node {
    pub block: usize,
    successors: Vec<usize>,
    pub predecessors: Vec<usize>,
    /// Its range in a preorder of the tree of dominators.
    dominated: std::ops::Range<usize>,
    /// The header of the innermost loop that it is in and is not the header of.
    pub within: Option<usize>,
    pub is_header: bool,
    /// For a header: how many edges leave its loop, and the values of the loop that are used after it, with their nodes.
    pub exits: usize,
    pub escaping: Vec<(ValueId, usize)>,
}

pub struct Shape {
    pub nodes: Vec<Node>,
    /// The node of each block that can be reached.
    pub numbers: Vec<usize>,
}

impl Shape {
    pub fn of(region: &Region) -> Result<Shape> {
        let successors = |block: usize| region.blocks[block].ops.last().map_or(&[][..], |op| &op.successors);
        let order = reverse_postorder(region.blocks.len(), successors);
        let mut shape = Shape { nodes: Vec::new(), numbers: vec![0; region.blocks.len()] };
        for (number, &block) in order.iter().enumerate() {
            shape.numbers[block] = number;
            shape.nodes.push(Node { block, ..Node::default() });
        }
        for (from, &block) in order.iter().enumerate() {
            for &to in successors(block) {
                let to = shape.numbers[to as usize];
                shape.nodes[from].successors.push(to);
                shape.nodes[to].predecessors.push(from);
            }
        }
        shape.find_dominators();
        shape.find_loops().map_err(|node| {
            let error = Error::unsupported("warpcheck cannot run a loop that can be entered at several blocks");
            region.blocks[order[node]].ops.last().into_iter().fold(error, |error, op| error.at(op.span))
        })?;
        if shape.nodes.iter().any(|node| node.is_header) {
            shape.find_exits(region);
        }
        Ok(shape)
    }

    pub fn dominates(&self, a: usize, b: usize) -> bool {
        self.nodes.get(b).is_some_and(|b| self.nodes[a].dominated.contains(&b.dominated.start))
    }

    /// The headers of the loops that hold `node`, innermost first.
    pub fn loops(&self, node: usize) -> impl Iterator<Item = usize> {
        let innermost = self.nodes.get(node).and_then(|info| if info.is_header { Some(node) } else { info.within });
        std::iter::successors(innermost, |&header| self.nodes[header].within)
    }

    /// The headers of the loops that hold `from` and not `to`.
    pub fn loops_left(&self, from: usize, to: usize) -> impl Iterator<Item = usize> {
        self.loops(from).take_while(move |&header| !self.loops(to).any(|other| other == header))
    }

    /// Edges that go back change no dominator in a graph whose loops each have one entry, so one pass finds them all.
    fn find_dominators(&mut self) {
        let mut parents = vec![0; self.nodes.len()];
        for node in 1..self.nodes.len() {
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    (a, b) = (parents[a.max(b)], a.min(b));
                }
                a
            };
            let forward = self.nodes[node].predecessors.iter().copied().filter(|&from| from < node);
            parents[node] = forward.reduce(common).unwrap_or(0);
        }
        let mut sizes = vec![1; parents.len()];
        (1..parents.len()).rev().for_each(|node| sizes[parents[node]] += sizes[node]);
        let mut next_free = vec![0; parents.len()];
        for node in 0..parents.len() {
            let start = next_free[parents[node]];
            next_free[parents[node]] += sizes[node];
            next_free[node] = start + 1;
            self.nodes[node].dominated = start..start + sizes[node];
        }
    }

    /// Fails with a node that jumps back to one that does not dominate it.
    fn find_loops(&mut self) -> Result<(), usize> {
        for header in (0..self.nodes.len()).rev() {
            let mut pending: Vec<_> =
                self.nodes[header].predecessors.iter().copied().filter(|&from| from >= header).collect();
            if let Some(&stray) = pending.iter().find(|&&from| !self.dominates(header, from)) {
                return Err(stray);
            }
            self.nodes[header].is_header = !pending.is_empty();
            while let Some(node) = pending.pop() {
                let outermost = self.loops(node).last().unwrap_or(node);
                if outermost > header {
                    self.nodes[outermost].within = Some(header);
                    pending.extend(self.nodes[outermost].predecessors.iter().filter(|&&from| from < outermost));
                }
            }
        }
        Ok(())
    }

    fn find_exits(&mut self, region: &Region) {
        let mut homes = FxHashMap::default();
        for node in 0..self.nodes.len() {
            let block = &region.blocks[self.nodes[node].block];
            let definitions = block.args.iter().chain(block.ops.iter().flat_map(|op| &op.results));
            homes.extend(definitions.map(|definition| (definition.id, node)));

            let mut escapes = Vec::new();
            for op in &block.ops {
                op.walk(&mut |user| {
                    for (id, &home) in user.operands.iter().filter_map(|&id| Some((id, homes.get(&id)?))) {
                        escapes.extend(self.loops_left(home, node).map(|header| (header, (id, home))));
                    }
                });
            }
            escapes.into_iter().for_each(|(header, value)| self.nodes[header].escaping.push(value));
            let left: Vec<_> = self.nodes[node].successors.iter().flat_map(|&to| self.loops_left(node, to)).collect();
            left.into_iter().for_each(|header| self.nodes[header].exits += 1);
        }
    }
}

fn reverse_postorder<'a>(blocks: usize, successors: impl Fn(usize) -> &'a [u32]) -> Vec<usize> {
    let (mut order, mut seen, mut path) = (Vec::new(), vec![false; blocks], vec![(0, successors(0).iter())]);
    seen[0] = true;
    while let Some((block, rest)) = path.last_mut() {
        match rest.next_back().map(|&next| next as usize) {
            Some(next) if !std::mem::replace(&mut seen[next], true) => path.push((next, successors(next).iter())),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
