//! Blames a conversion, where a value would be right but for rounding.

use super::evidence::{Evidence, show};
use super::graph::{Kind, Move, Node, NodeId};
use super::suspect::Suspect;
use rustc_hash::FxHashSet;

/// The conversion below `got` that loses the most, of those to a type that the reference does not round to.
pub fn blame_rounding(evidence: &Evidence, got: NodeId) -> Option<Suspect> {
    let graph = evidence.got();
    let is_conversion = |node: &&Node| node.kind == Kind::Move(Move::Round);
    let in_reference = evidence.want().nodes.iter().filter(is_conversion);
    let reference_types: FxHashSet<_> = in_reference.map(|node| node.ty).collect();

    let mut below = vec![got];
    let mut seen = FxHashSet::default();
    let mut next = 0;
    while let Some(&id) = below.get(next) {
        below.extend(graph[id].operands.iter().filter(|&&operand| seen.insert(operand)));
        next += 1;
    }
    let loss = |node: &Node| {
        let before = graph[node.operands[0]].signature.value;
        ((node.signature.value - before) / before).abs()
    };
    let conversions = below.into_iter().map(|id| &graph[id]).filter(is_conversion);
    let lossy = conversions.filter(|node| !reference_types.contains(&node.ty) && loss(node) > 0.0);
    let worst = lossy.max_by(|a, b| loss(a).total_cmp(&loss(b)))?;
    let reason =
        format!("only rounding differs, and this rounds {} to {}", show(&graph[worst.operands[0]]), show(worst));
    Some(Suspect::new(worst.span, reason).unproven())
}
