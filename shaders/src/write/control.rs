//! Branches and loops.
//!
//! WGSL wants all threads at each barrier, and promises nothing of where diverged lanes meet again. So where threads
//! may part ways around an op that they do together, their team goes through it in lockstep: all take every path that
//! any takes, and a flag turns off the effects of those that should not be there.

use super::Writer;
use warpcheck_ir::range::Counter;
use warpcheck_ir::{Block, Error, Fenced, If, Inst, Loop, Op, Span, Value};

/// The threads that must come to an op together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Team {
    Alone,
    NativeSubgroup,
    Workgroup,
}

impl<'a> Writer<'a> {
    fn team_of_op(&self, inst: &Inst) -> Team {
        match inst.op {
            _ if self.fences.at(inst) != Fenced::NONE => Team::Workgroup,
            Op::Shuffle { .. } | Op::Ballot { .. } | Op::Reduce { .. } if self.subgroups_fit() => Team::NativeSubgroup,
            Op::Shuffle { .. } | Op::Ballot { .. } | Op::Reduce { .. } | Op::Matrix(_) => Team::Workgroup,
            Op::Fence { .. } | Op::Print(_) | Op::Check { .. } => Team::Workgroup,
            _ => Team::Alone,
        }
    }

    /// The team that goes through a branch or a loop in lockstep.
    fn lockstep_team(&self, inst: &Inst) -> Team {
        let mut team = Team::Alone;
        if self.diverges(inst) {
            inst.op.blocks().for_each(|block| block.walk(&mut |inner| team = team.max(self.team_of_op(inner))));
        }
        team
    }

    /// Whether `inst` is a branch or a loop at which threads may part ways.
    pub fn diverges(&self, inst: &Inst) -> bool {
        match &inst.op {
            Op::If(op) => self.uniformity.varies(op.condition),
            Op::Loop(op) => self.uniformity.varies(op.condition),
            _ => false,
        }
    }

    pub(super) fn takes_workgroup_votes(&self) -> bool {
        let mut votes = false;
        self.function.body.walk(&mut |inst| {
            votes |= matches!(inst.op, Op::Check { .. }) || self.lockstep_team(inst) == Team::Workgroup;
        });
        votes
    }

    /// The barrier itself is a fence like any other. In lockstep, it is right only if no thread is off.
    pub(super) fn require_whole_workgroup(&mut self, span: Span) {
        if let Some(on) = &self.on {
            let error =
                Error::unsupported("only some threads of a workgroup come to this barrier, which WGSL cannot express");
            let reason = self.log.add_reason(error.at(span).hint("the simulator says whether the kernel is at fault"));
            self.code.line(format!("if !{on} {{ give_up({reason}u); }}"));
        }
    }

    pub(super) fn branch(&mut self, op: &'a If, inst: &Inst) {
        let (team, condition) = (self.lockstep_team(inst), self.value(op.condition));
        inst.results.iter().for_each(|&result| self.code.line(format!("var {result}: {};", self.held(result))));
        let has_otherwise = !op.otherwise.insts.is_empty() || !inst.results.is_empty();
        if team == Team::Alone {
            self.code.open(&format!("if {condition}"));
            self.arm(&op.then, &inst.results, None);
            if has_otherwise {
                self.code.otherwise();
                self.arm(&op.otherwise, &inst.results, None);
            }
            return self.code.close();
        }

        let arms = [(&op.then, condition.clone()), (&op.otherwise, format!("!{condition}"))];
        for (arm, condition) in arms.into_iter().take(1 + usize::from(has_otherwise)) {
            let taken = self.while_on(Some(condition)).unwrap_or_default();
            let on = self.code.temporary("on", &taken);
            let outer = self.on.replace(on.clone());
            self.code.open(&format!("if {}", vote(team, &on)));
            self.arm(arm, &inst.results, Some(&on));
            self.code.close();
            self.on = outer;
        }
    }

    fn arm(&mut self, block: &'a Block, results: &[Value], only_if: Option<&str>) {
        self.block(block);
        let pairs = std::iter::zip(results.iter().copied(), block.results.iter().copied());
        self.assign(pairs.collect(), only_if);
    }

    pub(super) fn repeat(&mut self, op: &'a Loop, inst: &'a Inst) {
        let team = self.lockstep_team(inst);
        let carried = |values: &[Value]| -> Vec<_> {
            let pairs = op.head.params.iter().copied().zip(values.iter().copied());
            pairs.filter(|&(param, _)| !self.matrices.is_resident(param)).collect()
        };
        let (first, next) = (carried(&op.initial), carried(&op.body.results));
        let exits = inst.results.iter().copied().zip(op.head.results.iter().copied());
        let (of_params, computed): (Vec<_>, Vec<_>) = exits
            .filter(|&(result, _)| !self.matrices.is_resident(result))
            .partition(|&(_, exit)| first.iter().any(|&(param, _)| param == exit));

        for (param, initial) in first {
            self.code.line(format!("var {param} = {};", self.value_as(initial, self.held(param))));
        }
        computed.iter().for_each(|&(result, _)| self.code.line(format!("var {result}: {};", self.held(result))));
        self.begin_carrying_sums(op);
        let patience = self.patience(op, inst);
        let outer = self.on.clone();
        let on = (team != Team::Alone).then(|| self.code.fresh("on"));
        if let Some(on) = &on {
            self.code.line(format!("var {on} = {};", outer.as_deref().unwrap_or("true")));
            self.on = Some(on.clone());
        }

        self.code.open("loop");
        self.spread_carried_sums(op);
        self.block(&op.head);
        self.assign(computed, on.as_deref());
        let mut goes_on = self.value(op.condition);
        if let Some((turns, reason)) = patience {
            self.code.line(format!("{turns} += 1u;"));
            goes_on = format!("({goes_on} && is_patient({turns}, {reason}u))");
        }
        if let Some(on) = &on {
            self.code.line(format!("{on} = {on} && {goes_on};"));
            goes_on = vote(team, on);
        } else if let Some(outer) = outer.as_ref().filter(|_| self.diverges(inst)) {
            goes_on = format!("({outer} && {goes_on})");
        }
        self.code.line(format!("if !{goes_on} {{ break; }}"));
        self.block(&op.body);
        self.assign(next, on.as_deref());
        self.pass_on_sums(op);
        self.code.close();

        self.on = outer;
        for (result, param) in of_params {
            self.code.define(result, &self.value_as(param, self.held(result)));
        }
        self.end_carrying_sums(op);
    }

    /// A loop that may wait for another thread gets a count of its turns, and a reason to give when there are too many.
    fn patience(&mut self, op: &Loop, inst: &Inst) -> Option<(String, usize)> {
        let polls = inst.op.blocks().any(|block| block.any(&|op| matches!(op, Op::Atomic(_))));
        if !polls || !self.diverges(inst) || Counter::of(op).is_some() {
            return None;
        }
        let error = Error::unsupported("this loop waits for a thread that the adapter does not run meanwhile")
            .hint("workgroups that wait for each other may need more to run at once than the adapter allows");
        let turns = self.code.fresh("turns");
        self.code.line(format!("var {turns} = 0u;"));
        Some((turns, self.log.add_reason(error.at(inst.span))))
    }

    /// Gives each variable its value, all at once.
    fn assign(&mut self, pairs: Vec<(Value, Value)>, only_if: Option<&str>) {
        let targets: rustc_hash::FxHashSet<_> = pairs.iter().map(|&(to, _)| to).collect();
        let mut statements = Vec::new();
        for (to, from) in pairs.into_iter().filter(|(to, from)| to != from) {
            let value = self.value_as(from, self.held(to));
            let value = if targets.contains(&from) { self.code.temporary("old", &value) } else { value };
            statements.push(format!("{to} = {value};"));
        }
        statements.iter().for_each(|statement| self.code.line_if(only_if, statement));
    }
}

/// Whether `flag` holds in any thread of the team.
fn vote(team: Team, flag: &str) -> String {
    if team == Team::Workgroup { format!("workgroup_any({flag})") } else { format!("subgroupAny({flag})") }
}
