//! The faults that show in the shape of a reduction: a step of another op, a wrong constant, and terms that are
//! repeated or left unscaled.

use super::evidence::{Evidence, show};
use super::graph::{Family, Graph, Kind, Move, NodeId};
use super::matching::{Matching, class};
use super::signature::is_close;
use super::suspect::Suspect;
use super::terms::{Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many terms must be off by one factor for that to be no accident.
const TERMS_FOR_A_RATIO: usize = 6;

pub struct Reduction<'a> {
    pub evidence: &'a Evidence<'a>,
    pub terms: &'a Matching,
}

impl Reduction<'_> {
    pub fn graph(&self) -> &Graph {
        self.evidence.got()
    }

    pub fn name(&self) -> &'static str {
        self.terms.family.name()
    }

    pub fn blame(&self, entry: usize, reason: String) -> Suspect {
        Suspect::at(self.graph(), &self.terms.path(entry), reason)
    }

    pub fn blame_user(&self, entry: usize, reason: String) -> Suspect {
        Suspect::at(self.graph(), &self.terms.path_to_user(self.evidence, entry), reason)
    }

    pub fn kind_at(&self, entry: usize) -> Kind {
        self.graph()[self.terms.got.entries[entry].node].kind
    }

    /// The entries from the one above this up to, and without, the op that takes it.
    pub fn moves_above(&self, entry: usize) -> impl Iterator<Item = usize> {
        self.terms.got.ancestors(entry).skip(1).take_while(|&above| matches!(self.kind_at(above), Kind::Move(_)))
    }

    /// The rules that need no pairing of wrong terms with right ones.
    pub fn structural_fault(&self) -> Option<Suspect> {
        self.other_op().or_else(|| self.wrong_constant()).or_else(|| self.repeated()).or_else(|| self.not_rescaled())
    }

    /// An op of another kind, whose operands are terms of this reduction.
    pub fn other_op(&self) -> Option<Suspect> {
        let Reduction { evidence, terms } = *self;
        let missing = terms.missing_classes(evidence);
        for term in terms.extra.iter().chain(&terms.zeros).take(TERMS_FOR_A_RATIO) {
            if class(evidence, term).is_some_and(|(id, is_divisor)| missing.contains(&(id, !is_divisor))) {
                let verb = if term.is_divisor { "divides" } else { "multiplies" };
                let reason =
                    format!("this {verb} by {}, and the reference does the opposite", evidence.describe_got(term.node));
                return Some(self.blame_user(term.entry, reason));
            }
            for &operand in &self.graph()[term.node].operands {
                let inner = Terms::of(self.graph(), operand, terms.family).ok()?;
                let is_missing = |inner: &Term| class(evidence, inner).is_some_and(|class| missing.contains(&class));
                if !inner.variables.is_empty() && inner.variables.iter().all(is_missing) {
                    let reason =
                        format!("this is not a step of a {}, and its operands are the terms of one", self.name());
                    return Some(self.blame(term.entry, reason));
                }
            }
        }
        None
    }

    fn fold(&self, constants: &[Term]) -> f64 {
        let values = constants
            .iter()
            .map(|term| if term.is_divisor { 1.0 / term.signature.value } else { term.signature.value });
        match self.terms.family {
            Family::Sum => values.sum(),
            Family::Product => values.product(),
            Family::Maximum => values.fold(f64::NEG_INFINITY, f64::max),
            Family::Minimum => values.fold(f64::INFINITY, f64::min),
        }
    }

    fn wrong_constant(&self) -> Option<Suspect> {
        let Matching { family, got, want, extra, missing, .. } = self.terms;
        let own = self.fold(&got.constants);
        let wanted = self.fold(&want.constants);
        let result = self.graph()[got.entries[0].node].signature.value;
        let wanted_result = self.evidence.want()[want.entries[0].node].signature.value;
        let has_effect = !family.is_extremum() || own == result || wanted == wanted_result;
        // Wrong terms beside it may mean that the kernel has only moved a constant factor.
        if is_close(own, wanted) || !has_effect || !extra.is_empty() && !missing.is_empty() {
            return None;
        }
        let is_wanted = |term: &Term| {
            let is_same =
                |other: &Term| other.signature.value == term.signature.value && other.is_divisor == term.is_divisor;
            want.constants.iter().any(is_same)
        };
        let matters = |term: &&Term| match family {
            Family::Maximum | Family::Minimum => term.signature.value == own,
            Family::Sum | Family::Product => self.fold(&[**term]) != self.fold(&[]),
        };
        let own = own as f32;
        let wanted = wanted as f32;
        let mut culprits = got.constants.iter().filter(matters);
        let Some(term) = culprits.clone().find(|term| !is_wanted(term)).or(culprits.next()) else {
            let reason = format!("this takes a {} that lacks the reference's constant {wanted:?}", self.name());
            let mut suspect = self.blame_user(0, reason).unproven();
            if let Some(last_step) =
                got.entries.iter().map(|entry| &self.graph()[entry.node]).find(|node| node.family() == Some(*family))
            {
                suspect = suspect.or(last_step.span, "or this should have taken it");
            }
            return (extra.is_empty() && missing.is_empty()).then_some(suspect);
        };
        let value = show(&self.graph()[term.node]);
        let reason = match missing.first() {
            Some(term) => {
                format!("this gives the constant {value} in place of {}", self.evidence.describe_want(term.node))
            }
            None => {
                let totals = format!("whose constants come to {own:?} and should come to {wanted:?}");
                format!("this brings the constant {value} into a {}, {totals}", self.name())
            }
        };
        // A product of two paddings is a constant too. It comes from where its factors do.
        let graph = self.graph();
        let mut path = self.terms.path(term.entry);
        let is_carried = |&&operand: &&NodeId| matches!(graph[operand].kind, Kind::Move(_));
        if let Some(&operand) = graph[term.node].operands.iter().find(is_carried) {
            path.extend(graph.chain(operand));
        }
        let is_source = |&id: &NodeId| !graph[id].is_leaf() && graph[id].kind != Kind::Move(Move::Round);
        let source = path.iter().rposition(is_source)?;
        Some(Suspect::at(graph, &path[..=source], reason))
    }

    /// A partial result that comes in by two ways.
    fn repeated(&self) -> Option<Suspect> {
        let Matching { got, extra, matched, .. } = self.terms;
        let mut first_entries = FxHashMap::default();
        for (entry, occurrence) in got.entries.iter().enumerate() {
            first_entries.entry(occurrence.node).or_insert(entry);
        }
        let first_of = |entry: usize| first_entries[&got.entries[entry].node];
        let right_entries: FxHashSet<usize> = matched.values().map(|term| term.entry).collect();
        let term = extra.iter().find(|term| right_entries.contains(&first_of(term.entry)))?;
        let second = got.ancestors(term.entry).filter(|&entry| first_of(entry) != entry).last()?;
        let first = first_of(second);
        let above_first: FxHashSet<usize> = got.ancestors(first).collect();
        let meeting = got.ancestors(second).find(|entry| above_first.contains(entry))?;
        let below_meeting = |entry| got.ancestors(entry).skip(1).take_while(|&above| above != meeting);
        let ways: Vec<usize> = below_meeting(first).chain(below_meeting(second)).collect();

        let reason =
            format!("this brings {} into the {} a second time", self.evidence.describe_got(term.node), self.name());
        if let Some(&load) = ways.iter().rfind(|&&entry| matches!(self.kind_at(entry), Kind::Move(Move::Load(_)))) {
            return Some(self.blame(load, reason));
        }
        let mut shuffles: Vec<usize> =
            ways.into_iter().filter(|&entry| self.kind_at(entry) == Kind::Move(Move::Shuffle)).collect();
        shuffles.sort_by_key(|&entry| self.graph()[got.entries[entry].node].at.time);
        let (Some(&earliest), Some(&latest)) = (shuffles.first(), shuffles.last()) else {
            return Some(self.blame(meeting, reason));
        };
        let span_of = |entry: usize| self.graph()[got.entries[entry].node].span;
        let suspect = self.blame(latest, reason);
        Some(suspect.or(span_of(earliest), "or this, which brought it in the first time"))
    }

    /// The terms that a loop carries over are all off by one factor, and those of its last iteration are right.
    fn not_rescaled(&self) -> Option<Suspect> {
        let Matching { family, got, extra, missing, matched, .. } = self.terms;
        if *family != Family::Sum || matched.is_empty() || extra.len() != missing.len() {
            return None;
        }
        // Each iteration has its own factor, so the test is on the terms that have crossed the fewest phis.
        let mut phis_above = vec![0; got.entries.len()];
        for (entry, occurrence) in got.entries.iter().enumerate() {
            let is_phi = self.kind_at(entry) == Kind::Move(Move::LoopPhi);
            phis_above[entry] = occurrence.parent.map_or(0, |parent| phis_above[parent]) + usize::from(is_phi);
        }
        let mut latest_first = extra.clone();
        latest_first.sort_by_key(|term| phis_above[term.entry]);
        let tested = latest_first.get(..TERMS_FOR_A_RATIO)?;
        let right_entries = self.entries_above_right_terms();
        let wrong_entries = got.ancestors(tested[0].entry).take_while(|entry| !right_entries.contains(entry));
        let phi = wrong_entries.filter(|&entry| self.kind_at(entry) == Kind::Move(Move::LoopPhi)).last()?;

        let mut wanted: Vec<f64> = missing.iter().map(|term| term.signature.unrounded).collect();
        wanted.sort_by(f64::total_cmp);
        let is_wanted = |value: f64| {
            let at = wanted.partition_point(|&other| other < value);
            wanted[at.saturating_sub(1)..wanted.len().min(at + 1)].iter().any(|&other| is_close(other, value))
        };
        let mut ratios = wanted.iter().map(|value| value / tested[0].signature.unrounded);
        let explains = |ratio: &f64| tested.iter().all(|term| is_wanted(term.signature.unrounded * ratio));
        let has_same_inputs =
            |term: &Term| missing.iter().any(|other| other.signature.support.overlap(&term.signature.support) > 0);
        let ratio = ratios.find(|ratio| *ratio > 0.0 && !is_close(*ratio, 1.0) && explains(ratio))?;
        // Narrow inputs have so few values that their products fit many ratios.
        let is_computed_from_inputs = |term: &Term| self.graph().is_computed_from_inputs(term.node);
        if tested.iter().any(is_computed_from_inputs) || !tested.iter().all(has_same_inputs) {
            return None;
        }
        let reason =
            format!("the sum that this takes from the last iteration should be scaled by {:?} more", ratio as f32);
        Some(self.blame_user(phi, reason))
    }

    fn entries_above_right_terms(&self) -> FxHashSet<usize> {
        let mut entries = FxHashSet::default();
        for term in self.terms.matched.values() {
            for entry in self.terms.got.ancestors(term.entry) {
                if !entries.insert(entry) {
                    break;
                }
            }
        }
        entries
    }
}
