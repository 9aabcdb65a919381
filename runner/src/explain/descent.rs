//! Walks down from a wrong value in both graphs at once, always into an operand that differs, until none does.

use super::evidence::{Evidence, show};
use super::graph::{Family, Kind, NodeId, Operator};
use super::matching::{Matching, user_position};
use super::reduction::Reduction;
use super::routing::blame_move;
use super::suspect::Suspect;
use super::terms::Terms;
use super::traces::GiveUp;

/// How many wrong terms of a reduction are followed. Reductions inside those share the number out.
const TERMS_FOLLOWED: usize = 6;
/// The most ops that one descent passes.
const MAX_DEPTH: usize = 64;
/// A reduction with this many terms is distinctive enough to be recognised in the other graph.
const LONG_REDUCTION: usize = 8;

/// A wrong node of the candidate, and the node of the reference that it should equal.
#[derive(Clone)]
struct Step {
    /// From the output's store down to the wrong value.
    path: Vec<NodeId>,
    want: NodeId,
    /// How many wrong terms may be followed if the node is a reduction.
    breadth: usize,
    depth: usize,
    /// Whether each step on the way here was the only possible one.
    is_proven: bool,
}

impl Step {
    fn got(&self) -> NodeId {
        *self.path.last().expect("a path has a store")
    }

    fn below(&self, got: NodeId, want: NodeId) -> Step {
        Step { path: [&self.path[..], &[got]].concat(), want, depth: self.depth + 1, ..*self }
    }
}

/// The suspects for one output element: `got` is its store in the candidate, and `want` in the reference.
pub fn descend(evidence: &mut Evidence, got: NodeId, want: NodeId) -> Result<Vec<Suspect>, GiveUp> {
    let path = vec![got, evidence.got()[got].operands[0]];
    let mut descent = Descent { evidence, suspects: Vec::new() };
    descent.step(Step { path, want, breadth: TERMS_FOLLOWED, depth: 0, is_proven: true })?;
    Ok(descent.suspects)
}

struct Descent<'a, 'e> {
    evidence: &'a mut Evidence<'e>,
    suspects: Vec<Suspect>,
}

impl Descent<'_, '_> {
    fn add(&mut self, step: &Step, suspect: Suspect) {
        self.suspects.push(if step.is_proven { suspect } else { suspect.unproven() });
    }

    fn blame_op(&mut self, step: &Step, reason: String) {
        self.add(step, Suspect::at(self.evidence.got(), &step.path, reason));
    }

    /// The step's path ends at an origin.
    fn blame_move(&mut self, step: &Step, want: Option<NodeId>) -> Result<(), GiveUp> {
        let user = self.consumer(&step.path);
        let suspect = blame_move(self.evidence, &step.path, user, want)?;
        self.add(step, suspect);
        Ok(())
    }

    /// The position of the op that computes something from the path's last value, or else of the output's store.
    fn consumer(&self, path: &[NodeId]) -> usize {
        path[..path.len() - 1].iter().rposition(|&id| self.evidence.got()[id].forwards.is_none()).unwrap_or(0)
    }

    fn at_origin(&self, mut step: Step) -> Step {
        step.path.extend(self.evidence.got().chain(step.got()).skip(1));
        step
    }

    fn step(&mut self, mut step: Step) -> Result<(), GiveUp> {
        if step.depth > MAX_DEPTH {
            return Ok(());
        }
        step.want = self.evidence.want()[step.want].origin;
        let at_origin = self.at_origin(step.clone());
        let got = self.evidence.got()[at_origin.got()].clone();
        let want = self.evidence.want()[step.want].clone();

        if got.input().is_some() && got.input() == want.input() {
            let name = self.evidence.describe_got(at_origin.got());
            let user = user_position(self.evidence, &at_origin.path);
            let reason = format!("this reads {name} as {}, and the reference reads it as {}", got.ty, want.ty);
            self.add(&step, Suspect::at(self.evidence.got(), &at_origin.path[..=user], reason));
            return Ok(());
        }
        let is_right_elsewhere = at_origin.path.iter().any(|&id| self.evidence.is_verified(id));
        let terms = want.family().map(|family| self.match_terms(&step, family)).transpose()?;
        let is_partial = terms.as_ref().is_some_and(|terms| self.is_partial(terms));
        if !is_partial && (got.is_leaf() || got.is_constant() || is_right_elsewhere) {
            return self.blame_move(&at_origin, Some(step.want));
        }
        match terms {
            Some(terms) if is_partial || got.family() == want.family() => self.reduction(step, terms),
            _ if got.kind == want.kind => self.same_op(at_origin),
            _ => self.other_op(at_origin),
        }
    }

    /// Distributes factors over sums only where that makes the two sides more alike.
    fn match_terms(&self, step: &Step, family: Family) -> Result<Matching, GiveUp> {
        let evidence = &*self.evidence;
        let above = &step.path[..step.path.len() - 1];
        let matching =
            |got| Ok(Matching::new(evidence, family, above, got, Terms::of(evidence.want(), step.want, family)?));
        let plain = matching(Terms::of(evidence.got(), step.got(), family)?)?;
        let count_error = |got: &Terms| got.variables.len().abs_diff(plain.want.variables.len());
        if family != Family::Sum || count_error(&plain.got) == 0 {
            return Ok(plain);
        }
        let distributed = Terms::distributed(evidence.got(), step.got())?;
        if count_error(&distributed) >= count_error(&plain.got) {
            return Ok(plain);
        }
        let distributed = matching(distributed)?;
        let is_product_wrong = distributed.matched.len() <= plain.matched.len()
            && Reduction { evidence, terms: &plain }.other_op().is_some();
        Ok(if is_product_wrong { plain } else { distributed })
    }

    /// Whether the value holds a part of the reference's reduction, as terms or within an op of any kind.
    fn is_partial(&self, terms: &Matching) -> bool {
        let is_all_padding = terms.extra.is_empty() && terms.want.variables.len() >= LONG_REDUCTION;
        let reduction = Reduction { evidence: self.evidence, terms };
        !terms.matched.is_empty() || is_all_padding || reduction.structural_fault().is_some()
    }

    fn reduction(&mut self, step: Step, terms: Matching) -> Result<(), GiveUp> {
        // A maximum or a minimum can be right although most terms are wrong, so only other reductions verify their
        // terms.
        for term in terms.matched.values().filter(|_| !terms.family.is_extremum()) {
            let moves = terms.got.ancestors(term.entry).map(|entry| terms.got.entries[entry].node);
            let topmost = moves.take_while(|&id| self.evidence.got()[id].origin == term.node).last();
            self.evidence.verify(topmost.unwrap_or(term.node));
        }
        let evidence = &*self.evidence;
        let reduction = Reduction { evidence, terms: &terms };
        let pairs = terms.pairs(evidence, step.breadth);
        let mut fault = reduction.structural_fault();
        if pairs.is_empty() {
            fault = fault.or_else(|| reduction.shortfall()).or_else(|| reduction.surplus());
        }
        if let Some(suspect) = fault {
            self.add(&step, suspect);
            return Ok(());
        }
        let breadth = (step.breadth / pairs.len().max(1)).max(2);
        for pair in pairs {
            let path = terms.path(pair.got.entry);
            let is_proven = step.is_proven && !pair.is_ambiguous;
            let breadth = if step.breadth <= 2 { 1 } else { breadth };
            let known = self.suspects.len();
            self.step(Step { path, want: pair.want.node, breadth, depth: step.depth + 1, is_proven })?;
            for suspect in self.suspects.split_off(known) {
                self.suspects.push(match terms.op_of_twin(self.evidence, &pair.got, suspect.blame.span) {
                    Some(twin) => suspect.or(twin, "or this, which does the same for the term's other occurrence"),
                    None => suspect,
                });
            }
        }
        Ok(())
    }

    fn same_op(&mut self, step: Step) -> Result<(), GiveUp> {
        let got = self.evidence.got()[step.got()].operands.clone();
        let want = self.evidence.want()[step.want].operands.clone();
        let line = self.evidence.reference_line(step.want);
        let is_right_swapped = got.iter().rev().zip(&want).all(|(&got, &want)| self.evidence.agree(got, want));
        let (right, wrong): (Vec<_>, Vec<_>) =
            got.into_iter().zip(want).partition(|&(got, want)| self.evidence.agree(got, want));
        if wrong.is_empty() {
            let reason = format!("this has the operands of line {line} of the reference, and {}", self.results(&step));
            self.blame_op(&step, reason);
            return Ok(());
        }
        if is_right_swapped || self.has_arms_swapped(&step) {
            self.blame_op(&step, format!("this has the operands of line {line} of the reference in another order"));
            return Ok(());
        }
        for (got, _) in right {
            self.evidence.verify(got);
        }
        let likeliest = wrong.iter().find(|&&(got, _)| !self.evidence.is_verified(self.evidence.got()[got].origin));
        let &(got, want) = likeliest.unwrap_or(&wrong[0]);
        self.step(step.below(got, want))
    }

    fn has_arms_swapped(&self, step: &Step) -> bool {
        let got = &self.evidence.got()[step.got()];
        let want = &self.evidence.want()[step.want];
        let agree = |own: usize, other: usize| self.evidence.agree(got.operands[own], want.operands[other]);
        got.kind == Kind::Op(Operator::Select) && agree(0, 0) && agree(1, 2) && agree(2, 1)
    }

    fn results(&self, step: &Step) -> String {
        let got = show(&self.evidence.got()[step.got()]);
        format!("gives {got} in place of {}", show(&self.evidence.want()[step.want]))
    }

    /// The kernels compute this value by different ops, so only the candidate's graph can be followed.
    fn other_op(&mut self, step: Step) -> Result<(), GiveUp> {
        let evidence = &*self.evidence;
        let got = &evidence.got()[step.got()];
        let want = &evidence.want()[step.want];
        let line = evidence.reference_line(step.want);
        let is_operand = |id: NodeId| want.operands.iter().any(|&operand| evidence.agree(id, operand));
        let shares_operand = got.operands.iter().any(|&operand| is_operand(operand));
        if is_operand(step.got()) && !shares_operand {
            let user = self.consumer(&step.path);
            let reason = format!("this takes a value that has not been through the op on line {line} of the reference");
            self.add(&step, Suspect::at(evidence.got(), &step.path[..=user], reason));
            return Ok(());
        }
        let Some(operand) = self.unexplained_operand(step.got()) else {
            if !shares_operand && evidence.counterpart(&got.signature).is_some() {
                return self.blame_move(&step, Some(step.want));
            }
            let mut reason = format!("this has right operands, and {}", self.results(&step));
            if !want.is_leaf() {
                reason += &format!(", which line {line} of the reference gives");
            }
            self.blame_op(&step, reason);
            return Ok(());
        };
        self.descend_candidate_only(Step { is_proven: false, ..step.below(operand, step.want) })
    }

    /// An operand that is no constant, that the reference does not compute, and that went into no right result.
    fn unexplained_operand(&self, id: NodeId) -> Option<NodeId> {
        let evidence = &*self.evidence;
        evidence.got()[id].operands.iter().copied().find(|&operand| {
            let node = &evidence.got()[operand];
            !node.is_constant() && !evidence.is_verified(node.origin) && evidence.counterpart(&node.signature).is_none()
        })
    }

    /// Goes on down the candidate's graph, until it meets a reduction that the reference has below `step.want` too.
    fn descend_candidate_only(&mut self, step: Step) -> Result<(), GiveUp> {
        if let Some(want) = self.similar_reduction(&step)? {
            return self.step(Step { want, ..step });
        }
        let step = self.at_origin(step);
        if self.evidence.got()[step.got()].is_leaf() {
            return self.blame_move(&step, None);
        }
        match self.unexplained_operand(step.got()) {
            Some(operand) if step.depth < MAX_DEPTH => {
                return self.descend_candidate_only(step.below(operand, step.want));
            }
            Some(_) => {}
            None => {
                let value = show(&self.evidence.got()[step.got()]);
                self.blame_op(&step, format!("this has right operands, and the reference computes no such {value}"));
            }
        }
        Ok(())
    }

    fn similar_reduction(&self, step: &Step) -> Result<Option<NodeId>, GiveUp> {
        let evidence = &*self.evidence;
        let got = evidence.got().origin(step.got());
        let Some(family) = got.family() else { return Ok(None) };
        if Terms::of(evidence.got(), step.got(), family)?.variables.len() < LONG_REDUCTION {
            return Ok(None);
        }
        let mut alike = Vec::new();
        let mut nearby = vec![step.want];
        let mut next = 0;
        while let Some(&id) = nearby.get(next).filter(|_| next < MAX_DEPTH) {
            next += 1;
            let node = &evidence.want()[id];
            if node.family() == Some(family)
                && Terms::of(evidence.want(), id, family)?.variables.len() >= LONG_REDUCTION
            {
                alike.push(id);
            } else {
                nearby.extend(node.operands.iter().map(|&operand| evidence.want()[operand].origin));
            }
        }
        Ok(alike.into_iter().max_by_key(|&id| evidence.want()[id].signature.support.overlap(&got.signature.support)))
    }
}
