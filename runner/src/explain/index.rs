//! Looks up the nodes of a graph by their signatures.

use super::graph::{Graph, NodeId};
use super::signature::{RELATIVE_TOLERANCE, Signature};
use rustc_hash::FxBuildHasher;
use std::collections::BTreeSet;
use std::hash::BuildHasher;

/// How many nodes with nearly the same number are compared in full.
const MAX_COMPARED: usize = 256;

/// Orders the nodes of one support by one of their numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    support: u64,
    is_negative: bool,
    /// The bits of a float that is not negative are in the order of its value.
    magnitude: u64,
    node: NodeId,
}

impl Key {
    fn new(signature: &Signature, number: f64, node: NodeId) -> Key {
        let support = FxBuildHasher.hash_one(signature.support);
        Key { support, is_negative: number < 0.0, magnitude: number.abs().to_bits(), node }
    }
}

#[derive(Default)]
pub struct Index {
    /// The origins, by each of [`numbers`].
    sets: [BTreeSet<Key>; 3],
    indexed: usize,
}

impl Index {
    /// Adds the nodes that the graph has gained.
    pub fn update(&mut self, graph: &Graph) {
        for (id, node) in graph.nodes.iter().enumerate().skip(self.indexed) {
            if node.origin == id && !node.is_constant() {
                for (set, number) in self.sets.iter_mut().zip(numbers(&node.signature)) {
                    set.insert(Key::new(&node.signature, number, id));
                }
            }
        }
        self.indexed = graph.nodes.len();
    }

    /// Gives the same node for any signatures that agree closely.
    pub fn find(&self, graph: &Graph, signature: &Signature) -> Option<NodeId> {
        let usable = self.sets.iter().zip(numbers(signature)).filter(|(_, number)| !number.is_nan());
        let mut nearby = usable.flat_map(|(set, number)| {
            let low = Key::new(signature, number * (1.0 - RELATIVE_TOLERANCE), 0);
            let high = Key::new(signature, number * (1.0 + RELATIVE_TOLERANCE), NodeId::MAX);
            set.range(low..=high).take(MAX_COMPARED).map(|key| key.node)
        });
        nearby.find(|&id| graph[id].signature.agrees(signature))
    }
}

/// The most distinctive first.
fn numbers(signature: &Signature) -> [f64; 3] {
    [signature.perturbed, signature.unrounded, signature.value]
}
