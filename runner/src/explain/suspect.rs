//! An op that the evidence points at, and how the suspects from many wrong values come to one answer.

use super::graph::{Graph, Kind, Move, NodeId};
use std::cmp::Reverse;
use warpcheck_ir::Span;

/// The most ops that an explanation points at.
const MAX_CANDIDATES: usize = 4;

/// How far a value got on its way from global memory to the op that needs it, before it was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// The op took a value that is right for another use. That is the strongest evidence, so it sorts first.
    Certain,
    /// The load from global memory.
    Fetch,
    /// A store to workgroup or private memory.
    Store,
    /// A load from such memory, or a shuffle.
    Exchange,
    /// The op that computes with the value.
    Use,
}

#[derive(Clone, Debug)]
pub struct Blame {
    pub span: Span,
    pub reason: String,
}

#[derive(Clone, Debug)]
pub struct Suspect {
    pub blame: Blame,
    /// Other ops that would explain the same evidence.
    pub alternatives: Vec<Blame>,
    /// Whether the evidence is direct, and not a guess from where the op stands.
    pub is_proven: bool,
    /// Only where a wrong value took the place of the right one.
    pub stage: Option<Stage>,
    /// The ops between it and the output, in the order in which they ran.
    pub through: Vec<Span>,
}

impl Suspect {
    /// Blames the last node of a `path` from the output's store.
    pub fn at(graph: &Graph, path: &[NodeId], reason: String) -> Suspect {
        let nodes = path.iter().rev().map(|&id| &graph[id]).skip_while(|node| node.is_leaf());
        let mut through = Vec::new();
        for node in nodes {
            let is_control_flow = matches!(node.kind, Kind::Move(Move::LoopPhi | Move::Choice)) && !through.is_empty();
            if !is_control_flow && !through.contains(&node.span) {
                through.push(node.span);
            }
        }
        let span = through.first().copied().unwrap_or_default();
        Suspect { through, ..Suspect::new(span, reason) }
    }

    pub fn new(span: Span, reason: String) -> Suspect {
        Suspect { blame: Blame { span, reason }, alternatives: vec![], is_proven: true, stage: None, through: vec![] }
    }

    pub fn unproven(self) -> Suspect {
        Suspect { is_proven: false, ..self }
    }

    pub fn or(mut self, span: Span, reason: impl Into<String>) -> Suspect {
        if span != self.blame.span {
            self.alternatives.push(Blame { span, reason: reason.into() });
        }
        self
    }
}

/// Where the values go wrong.
#[derive(Debug)]
pub struct Explanation {
    /// The likeliest first. There is at least one.
    pub candidates: Vec<Blame>,
    /// Whether the evidence singles out the first.
    pub is_certain: bool,
    /// From the first candidate to the output.
    pub through: Vec<Span>,
}

impl Explanation {
    pub fn of(mut suspects: Vec<Suspect>) -> Option<Explanation> {
        // A value that is lost early may look as if it were lost later, since a copy of it may arrive. The reverse
        // cannot happen, so the earliest loss is the real one.
        let earliest = suspects.iter().filter(|suspect| suspect.is_proven).filter_map(|suspect| suspect.stage).min();
        if let Some(earliest) = earliest {
            suspects.retain(|suspect| suspect.stage.is_none_or(|stage| stage <= earliest));
        }
        let votes = |span: Span| -> usize {
            let alike = suspects.iter().filter(|other| other.blame.span == span);
            alike.map(|other| if other.is_proven { 4 } else { 1 }).sum()
        };
        let mut ranked: Vec<&Suspect> = suspects.iter().collect();
        ranked.sort_by_key(|suspect| (Reverse(votes(suspect.blame.span)), !suspect.is_proven));
        let best = *ranked.first()?;

        let mut candidates = vec![best.blame.clone()];
        for blame in best.alternatives.iter().chain(ranked.iter().map(|suspect| &suspect.blame)) {
            if candidates.len() < MAX_CANDIDATES && candidates.iter().all(|known| known.span != blame.span) {
                candidates.push(blame.clone());
            }
        }
        let is_certain = best.is_proven && candidates.len() == 1;
        Some(Explanation { candidates, is_certain, through: best.through.clone() })
    }
}
