//! Matches the terms of a sum, a product or an extremum with the reference's.

use super::evidence::Evidence;
use super::graph::{Family, Kind, Node, NodeId};
use super::terms::{Term, Terms};

use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::Span;

/// An equivalence class of terms: the reference's first node with their signature, and whether they are divisors.
type Class = (NodeId, bool);

pub struct Matching {
    pub family: Family,
    /// From the output's store down to the op that uses the result.
    pub above: Vec<NodeId>,
    pub got: Terms,
    pub want: Terms,
    /// The candidate's right terms, by the entry of the reference's term that each is.
    pub matched: FxHashMap<usize, Term>,
    /// The candidate's terms that the reference lacks, or has fewer times.
    pub extra: Vec<Term>,
    /// The candidate's unmatched terms that add zero, which padding may do.
    pub zeros: Vec<Term>,
    /// The reference's terms that the candidate lacks, in the order in which the reference takes them.
    pub missing: Vec<Term>,
}

/// A wrong term, and the term that it should have been.
#[derive(Clone, Copy)]
pub struct Pair {
    pub got: Term,
    pub want: Term,
    /// Whether another pairing is as likely.
    pub is_ambiguous: bool,
}

impl Matching {
    pub fn new(evidence: &Evidence, family: Family, above: &[NodeId], mut got: Terms, mut want: Terms) -> Matching {
        // If any term lacks a perturbed value, none may use its own. Otherwise equal terms could fall into different
        // classes.
        if got.variables.iter().chain(&want.variables).any(|term| term.signature.perturbed.is_nan()) {
            for term in got.variables.iter_mut().chain(&mut want.variables) {
                term.signature.perturbed = f64::NAN;
            }
        }

        let mut unmatched: FxHashMap<Option<Class>, Vec<Term>> = FxHashMap::default();
        for term in &want.variables {
            unmatched.entry(class(evidence, term)).or_default().push(*term);
        }
        let mut matched = FxHashMap::default();
        let mut extra = Vec::new();
        let mut zeros = Vec::new();
        for term in &got.variables {
            let wanted = unmatched.get_mut(&class(evidence, term));
            let is_harmless_repeat = family.is_extremum() && wanted.is_some();
            match wanted.and_then(Vec::pop) {
                Some(wanted) => _ = matched.insert(wanted.entry, *term),
                None if is_harmless_repeat => {}
                None if family == Family::Sum && term.signature.value == 0.0 => zeros.push(*term),
                None => extra.push(*term),
            }
        }
        let mut missing: Vec<Term> = unmatched.into_values().flatten().collect();
        missing.retain(|term| family != Family::Sum || term.signature.value != 0.0);
        missing.sort_by_key(|term| (std::cmp::Reverse(want.entries[term.entry].depth), term.entry));
        Matching { family, above: above.to_vec(), got, want, matched, extra, zeros, missing }
    }

    /// From the output's store down to an entry of the candidate's tree.
    pub fn path(&self, entry: usize) -> Vec<NodeId> {
        [&self.above[..], &self.got.path(entry)].concat()
    }

    /// The same path, down to the op that takes the entry.
    pub fn path_to_user(&self, evidence: &Evidence, entry: usize) -> Vec<NodeId> {
        let mut path = self.path(entry);
        path.pop();
        // An op such as `x + 0` within a product only hands the entry on.
        let only_forwards = |&mut id: &mut NodeId| {
            let node = &evidence.got()[id];
            node.forwards.is_some() && node.family() != Some(self.family)
        };
        while path.len() > 1 && path.pop_if(only_forwards).is_some() {}
        path.truncate(user_position(evidence, &path) + 1);
        path
    }

    /// The missing terms, by their classes.
    pub fn missing_classes(&self, evidence: &Evidence) -> FxHashSet<Class> {
        self.missing.iter().filter_map(|term| class(evidence, term)).collect()
    }

    /// If a term comes twice, either occurrence may be the wrong one. Given the op at `span` on the way of this
    /// occurrence, finds the op in the same position on the way of the other.
    pub fn op_of_twin(&self, evidence: &Evidence, term: &Term, span: Span) -> Option<Span> {
        let graph = evidence.got();
        let twin = self.matched.values().find(|other| other.signature.agrees(&term.signature))?;
        let ops = |term: &Term| -> Vec<Span> {
            let below = graph[term.node].operands.iter().flat_map(|&operand| graph.chain(operand));
            let above = self.got.ancestors(term.entry).map(|entry| self.got.entries[entry].node);
            below.chain(above).map(|id| graph[id].span).collect()
        };
        let position = ops(term).iter().position(|&own| own == span)?;
        ops(twin).get(position).copied().filter(|&other| other != Span::default())
    }

    /// Up to `count` wrong terms from all over the tree, each with the term that it should have been.
    pub fn pairs(&self, evidence: &Evidence, count: usize) -> Vec<Pair> {
        let by_factor = self.pairs_by_factor(evidence, count);
        if !by_factor.is_empty() || self.missing.is_empty() {
            return by_factor;
        }
        // A term that went into a right result is the less likely to be the wrong one.
        let mut extra: Vec<(usize, Term)> = self.extra.iter().copied().enumerate().collect();
        let doubt = |term: &Term| (term.is_scaled, evidence.is_verified(term.node));
        let least_doubt = self.extra.iter().map(doubt).min();
        extra.retain(|(_, term)| Some(doubt(term)) == least_doubt);

        spread(&extra, count).filter_map(|&(position, got)| self.pair_by_likeness(evidence, got, position)).collect()
    }

    /// Pairs `got`, which is at `position` among the extra terms, with the missing term that is most like it.
    fn pair_by_likeness(&self, evidence: &Evidence, got: Term, position: usize) -> Option<Pair> {
        let got_node = &evidence.got()[got.node];
        let parameter_of = |node: &Node| node.input().map(|input| input.parameter);
        let overlap = |want: &Term| want.signature.support.overlap(&got.signature.support);
        let has_same_operand =
            |want: &Term| match (got_node.operands.first(), evidence.want()[want.node].operands.first()) {
                (Some(&own), Some(&other)) => !evidence.got()[own].is_constant() && evidence.agree(own, other),
                _ => false,
            };
        // In order of importance.
        let likeness = |&(want_position, want): &(usize, &Term)| {
            let is_same_parameter = parameter_of(&evidence.want()[want.node]) == parameter_of(got_node);
            let nearness = std::cmp::Reverse(want_position.abs_diff(position));
            (is_same_parameter, has_same_operand(want), want.is_divisor == got.is_divisor, overlap(want), nearness)
        };
        let (_, &want) = self.missing.iter().enumerate().max_by_key(likeness)?;
        // Any missing input shows where inputs get lost, but a computed term must be compared with its own partner.
        let has_rival = self.missing.iter().filter(|other| overlap(other) == overlap(&want)).count() > 1;
        let is_ambiguous = has_rival && !has_same_operand(&want) && !evidence.got().is_computed_from_inputs(got.node);
        Some(Pair { got, want, is_ambiguous })
    }

    /// Pairs products that have one factor in common.
    fn pairs_by_factor(&self, evidence: &Evidence, count: usize) -> Vec<Pair> {
        let mut missing_with_factor = FxHashMap::default();
        for term in &self.missing {
            let node = &evidence.want()[term.node];
            for &factor in node.operands.iter().filter(|_| node.family() == Some(Family::Product)) {
                missing_with_factor
                    .extend(evidence.counterpart(&evidence.want()[factor].signature).map(|id| (id, *term)));
            }
        }
        // Each wrong product, paired by its factor on one side, and how many of those factors are known to be right.
        let pairs_by_side = |side: usize| {
            let mut pairs = Vec::new();
            let mut verified = 0;
            for &got in self.extra.iter().chain(&self.zeros) {
                let node = &evidence.got()[got.node];
                let Some(&factor) = node.operands.get(side).filter(|_| node.family() == Some(Family::Product)) else {
                    continue;
                };
                let counterpart = evidence.counterpart(&evidence.got()[factor].signature);
                if let Some(&want) = counterpart.and_then(|id| missing_with_factor.get(&id)) {
                    pairs.push(Pair { got, want, is_ambiguous: false });
                    verified += usize::from(evidence.got().chain(factor).any(|id| evidence.is_verified(id)));
                }
            }
            ((pairs.len(), verified), pairs)
        };
        let (left_score, left) = pairs_by_side(0);
        let (right_score, right) = pairs_by_side(1);
        match left_score.cmp(&right_score) {
            std::cmp::Ordering::Greater => spread(&left, count).copied().collect(),
            std::cmp::Ordering::Less => spread(&right, count).copied().collect(),
            std::cmp::Ordering::Equal => {
                let both = spread(&right, count.div_ceil(2)).chain(spread(&left, count.div_ceil(2)));
                both.map(|&pair| Pair { is_ambiguous: true, ..pair }).collect()
            }
        }
    }
}

pub fn class(evidence: &Evidence, term: &Term) -> Option<Class> {
    Some((evidence.counterpart(&term.signature)?, term.is_divisor))
}

/// The position of the last op in a path, or of the output's store if there are only moves.
pub fn user_position(evidence: &Evidence, path: &[NodeId]) -> usize {
    path.iter().rposition(|&id| matches!(evidence.got()[id].kind, Kind::Op(_))).unwrap_or(0)
}

/// Up to `count` items at even distances, with the first and the last.
pub fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |step| &items[step * (items.len() - 1) / (count - 1).max(1)])
}
