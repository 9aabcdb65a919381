//! The order, the dominators and the natural loops of a region's blocks.

use crate::syntax::{Region, ValueId};
use rustc_hash::FxHashMap;
use std::ops::Range;
use warpcheck_ir::{Error, Result};

/// The reachable blocks of a region. They are numbered in reverse postorder, so only a back edge goes to a lower number.
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The node of each reachable block.
    pub node_of_block: Vec<usize>,
}

#[derive(Default)]
pub struct Node {
    pub block: usize,
    pub successors: Vec<usize>,
    /// In rising order, with an entry for each edge.
    predecessors: Vec<usize>,
    /// The preorder numbers of its subtree in the dominator tree. The first is its own.
    dominated: Range<usize>,
    /// The values that it defines and that other blocks use.
    pub live_out: Vec<ValueId>,
    /// The header of the innermost loop that it is in, other than a loop of which it is the header.
    pub parent_loop: Option<usize>,
    /// The loop of which it is the header.
    pub heads: Option<Loop>,
}

#[derive(Default)]
pub struct Loop {
    pub exit_edges: usize,
    /// The values that are defined in the loop and used after it.
    pub escaping: Vec<Escaping>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Escaping {
    pub id: ValueId,
    pub defined_in: usize,
}

impl Graph {
    /// Fails if the graph is irreducible.
    pub fn of(region: &Region) -> Result<Graph> {
        let successors = |block: usize| region.blocks[block].successors();
        let order = reverse_postorder(region.blocks.len(), successors);
        let mut graph = Graph { nodes: Vec::new(), node_of_block: vec![0; region.blocks.len()] };
        for (node, &block) in order.iter().enumerate() {
            graph.node_of_block[block] = node;
            graph.nodes.push(Node { block, ..Node::default() });
        }
        for (from, &block) in order.iter().enumerate() {
            for &successor in successors(block) {
                let to = graph.node_of_block[successor as usize];
                graph.nodes[from].successors.push(to);
                graph.nodes[to].predecessors.push(from);
            }
        }
        graph.find_dominators();
        graph.find_loops(region)?;
        graph.count_exit_edges();
        graph.find_live_outs(region);
        Ok(graph)
    }

    /// False if `b` is no node, as the region's exit is.
    pub fn dominates(&self, a: usize, b: usize) -> bool {
        self.nodes.get(b).is_some_and(|b| self.nodes[a].dominated.contains(&b.dominated.start))
    }

    /// How many nodes `node` dominates.
    pub fn subtree_size(&self, node: usize) -> usize {
        self.nodes[node].dominated.len()
    }

    /// The sources of the edges to `node` that are not back edges.
    pub fn forward_predecessors(&self, node: usize) -> &[usize] {
        let predecessors = &self.nodes[node].predecessors;
        &predecessors[..predecessors.partition_point(|&from| from < node)]
    }

    /// The loop of which `header` is the header.
    pub fn loop_at(&self, header: usize) -> &Loop {
        self.nodes[header].heads.as_ref().expect("the node is a header")
    }

    fn loop_at_mut(&mut self, header: usize) -> &mut Loop {
        self.nodes[header].heads.as_mut().expect("the node is a header")
    }

    /// The headers of the loops that contain `node`, innermost first.
    fn loops(&self, node: usize) -> impl Iterator<Item = usize> {
        let innermost = match self.nodes.get(node) {
            Some(Node { heads: Some(_), .. }) => Some(node),
            Some(Node { parent_loop, .. }) => *parent_loop,
            None => None,
        };
        std::iter::successors(innermost, |&header| self.nodes[header].parent_loop)
    }

    /// The headers of the loops that contain `from` and not `to`.
    pub fn loops_exited(&self, from: usize, to: usize) -> impl Iterator<Item = usize> {
        self.loops(from).take_while(move |&header| !self.loops(to).any(|other| other == header))
    }

    /// The algorithm of Cooper, Harvey and Kennedy. In a reducible graph, back edges change no dominator, so one pass
    /// is enough.
    fn find_dominators(&mut self) {
        let count = self.nodes.len();
        let mut idom = vec![0; count];
        for node in 1..count {
            let common_dominator = |mut a: usize, mut b: usize| {
                while a != b {
                    if a > b {
                        a = idom[a];
                    } else {
                        b = idom[b];
                    }
                }
                a
            };
            // Taking the deepest first walks up the tree only once.
            idom[node] = self.forward_predecessors(node).iter().rev().copied().reduce(common_dominator).unwrap_or(0);
        }
        let mut subtree_sizes = vec![1; count];
        for node in (1..count).rev() {
            subtree_sizes[idom[node]] += subtree_sizes[node];
        }
        let mut next_child_number = vec![0; count];
        for node in 0..count {
            let number = next_child_number[idom[node]];
            next_child_number[idom[node]] += subtree_sizes[node];
            next_child_number[node] = number + 1;
            self.nodes[node].dominated = number..number + subtree_sizes[node];
        }
    }

    /// Finds inner loops first, each by walking backwards from its latches to its header.
    fn find_loops(&mut self, region: &Region) -> Result<()> {
        for header in (0..self.nodes.len()).rev() {
            let latches = &self.nodes[header].predecessors[self.forward_predecessors(header).len()..];
            if latches.is_empty() {
                continue;
            }
            if let Some(&latch) = latches.iter().find(|&&latch| !self.dominates(header, latch)) {
                let branch = region.blocks[self.nodes[latch].block].ops.last().expect("a latch ends in a branch");
                let message = "warpcheck cannot run a loop that can be entered at several blocks";
                return Err(Error::unsupported(message).at(branch.span));
            }
            let mut worklist = latches.to_vec();
            self.nodes[header].heads = Some(Loop::default());
            while let Some(node) = worklist.pop() {
                let outermost = self.loops(node).last().unwrap_or(node);
                if outermost > header {
                    self.nodes[outermost].parent_loop = Some(header);
                    worklist.extend(self.forward_predecessors(outermost));
                }
            }
        }
        Ok(())
    }

    fn count_exit_edges(&mut self) {
        for from in 0..self.nodes.len() {
            let exited: Vec<_> =
                self.nodes[from].successors.iter().flat_map(|&to| self.loops_exited(from, to)).collect();
            for header in exited {
                self.loop_at_mut(header).exit_edges += 1;
            }
        }
    }

    /// Finds the values that are used outside their block, and those that are used outside their loop.
    fn find_live_outs(&mut self, region: &Region) {
        let mut defining_nodes = FxHashMap::default();
        for node in 0..self.nodes.len() {
            let block = &region.blocks[self.nodes[node].block];
            defining_nodes.extend(block.definitions().map(|definition| (definition.id, node)));
            let mut used = Vec::new();
            for op in &block.ops {
                op.walk(&mut |user| used.extend_from_slice(&user.operands));
            }
            for id in used {
                let Some(&defined_in) = defining_nodes.get(&id).filter(|&&other| other != node) else { continue };
                self.nodes[defined_in].live_out.push(id);
                for header in self.loops_exited(defined_in, node).collect::<Vec<_>>() {
                    self.loop_at_mut(header).escaping.push(Escaping { id, defined_in });
                }
            }
        }
        for node in &mut self.nodes {
            node.live_out.sort_unstable();
            node.live_out.dedup();
            if let Some(Loop { escaping, .. }) = &mut node.heads {
                escaping.sort_unstable();
                escaping.dedup();
            }
        }
    }
}

fn reverse_postorder<'a>(blocks: usize, successors: impl Fn(usize) -> &'a [u32]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut visited = vec![false; blocks];
    visited[0] = true;
    let mut stack = vec![(0, successors(0).iter())];
    while let Some((block, remaining)) = stack.last_mut() {
        // Visiting the last successor first puts the first one first in the result.
        let Some(&next) = remaining.next_back() else {
            order.push(*block);
            stack.pop();
            continue;
        };
        let next = next as usize;
        if !visited[next] {
            visited[next] = true;
            stack.push((next, successors(next).iter()));
        }
    }
    order.reverse();
    order
}
