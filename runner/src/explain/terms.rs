//! Flattens a tree of one associative op into its terms, so that the order of a reduction does not matter.

use super::graph::{Family, Graph, NodeId};
use super::signature::Signature;
use super::traces::GiveUp;
use rustc_hash::FxHashSet;

/// A tree that repeats its subtrees may be exponentially larger than its graph.
const MAX_ENTRIES: usize = 1 << 21;

/// One occurrence of a node in the tree.
#[derive(Clone, Copy)]
pub struct Entry {
    pub node: NodeId,
    pub parent: Option<usize>,
    pub depth: usize,
}

#[derive(Clone, Copy)]
pub struct Term {
    /// Its position in [`Terms::entries`].
    pub entry: usize,
    /// An origin: the moves above it are entries of the tree.
    pub node: NodeId,
    /// With the factors that were distributed over it.
    pub signature: Signature,
    pub is_scaled: bool,
    pub is_divisor: bool,
}

#[derive(Default)]
pub struct Terms {
    /// In preorder.
    pub entries: Vec<Entry>,
    pub variables: Vec<Term>,
    /// The terms that depend on no input.
    pub constants: Vec<Term>,
}

#[derive(Clone, Copy)]
struct Visit {
    node: NodeId,
    parent: Option<usize>,
    scale: Option<Signature>,
    is_divisor: bool,
}

impl Terms {
    pub fn of(graph: &Graph, root: NodeId, family: Family) -> Result<Terms, GiveUp> {
        Terms::flatten(graph, root, family, false)
    }

    /// The terms of a sum, with each `(a + b) * c` taken as `a * c + b * c`. Online softmax needs this.
    pub fn distributed(graph: &Graph, root: NodeId) -> Result<Terms, GiveUp> {
        Terms::flatten(graph, root, Family::Sum, true)
    }

    fn flatten(graph: &Graph, root: NodeId, family: Family, distributes: bool) -> Result<Terms, GiveUp> {
        let mut terms = Terms::default();
        let mut seen = FxHashSet::default();
        let mut stack = vec![Visit { node: root, parent: None, scale: None, is_divisor: false }];
        while let Some(visit) = stack.pop() {
            if family.is_extremum() && !seen.insert(visit.node) {
                continue;
            }
            let entry = terms.entries.len();
            if entry > MAX_ENTRIES {
                return Err(GiveUp);
            }
            let depth = visit.parent.map_or(0, |parent| terms.entries[parent].depth + 1);
            terms.entries.push(Entry { node: visit.node, parent: visit.parent, depth });

            let node = &graph[visit.node];
            let below = Visit { parent: Some(entry), ..visit };
            if node.family() == Some(family) {
                for (position, &operand) in node.operands.iter().enumerate().rev() {
                    let is_divisor = visit.is_divisor != node.divides_by(position);
                    stack.push(Visit { node: operand, is_divisor, ..below });
                }
            } else if let Some(operand) = node.forwards {
                stack.push(Visit { node: operand, ..below });
            } else if distributes && let Some((sum, factor)) = scaled_sum(graph, visit.node) {
                let factor = graph[factor].signature;
                let scale = visit.scale.map_or(factor, |scale| scale.times(&factor));
                stack.push(Visit { node: sum, scale: Some(scale), ..below });
            } else {
                let signature = visit.scale.map_or(node.signature, |scale| scale.times(&node.signature));
                let is_scaled = visit.scale.is_some();
                let term = Term { entry, node: visit.node, signature, is_scaled, is_divisor: visit.is_divisor };
                if node.is_constant() { terms.constants.push(term) } else { terms.variables.push(term) }
            }
        }
        Ok(terms)
    }

    /// From an entry up to the root, with both.
    pub fn ancestors(&self, entry: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(entry), |&entry| self.entries[entry].parent)
    }

    /// The nodes from the root down to an entry, with both.
    pub fn path(&self, entry: usize) -> Vec<NodeId> {
        let mut path: Vec<NodeId> = self.ancestors(entry).map(|entry| self.entries[entry].node).collect();
        path.reverse();
        path
    }
}

/// The operands of a product of a sum, or of an accumulator's constant start, and one other factor.
fn scaled_sum(graph: &Graph, id: NodeId) -> Option<(NodeId, NodeId)> {
    let node = &graph[id];
    if node.family() != Some(Family::Product) || node.divides_by(1) {
        return None;
    }
    let &[a, b] = &node.operands[..] else { return None };
    let is_sum = |operand| {
        let origin = graph.origin(operand);
        origin.family() == Some(Family::Sum) || origin.is_constant() && origin.signature.value == 0.0
    };
    [(a, b), (b, a)].into_iter().find(|&(sum, _)| is_sum(sum))
}
