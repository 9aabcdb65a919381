//! Branches and loops: as they are, or predicated where [`crate::lockstep`] says so. Phis become variables.

use super::Writer;
use crate::analysis::may_spin;
use crate::lockstep::LockstepScope;
use rustc_hash::FxHashSet;
use warpcheck_ir::{Block, Error, If, Inst, Loop, Span, Value};

/// Gives a phi its value along one edge.
#[derive(Clone, Copy)]
struct Move {
    to: Value,
    from: Value,
}

/// Ends a loop that spins on an atomic for too long.
struct SpinGuard {
    /// The variable that counts the iterations.
    counter: String,
    /// The number of the error to report.
    error: usize,
}

impl<'a> Writer<'a> {
    /// In predicated code the inactive threads pass a barrier too, so the run is void if there are any.
    pub(super) fn require_whole_workgroup(&mut self, span: Span) {
        if let Some(active) = &self.active {
            let error =
                Error::unsupported("only some threads of a workgroup come to this barrier, which WGSL cannot express");
            let error = self.log.add_error(error.at(span).hint("the simulator says whether the kernel is at fault"));
            self.code.line(format!("if !{active} {{ report_error({error}u); }}"));
        }
    }

    pub(super) fn branch(&mut self, op: &'a If, inst: &Inst) {
        for &result in &inst.results {
            self.declare_phi(result);
        }
        let scope = LockstepScope::of(self.facts, inst);
        let condition = self.value(op.condition);
        let has_else = !op.otherwise.insts.is_empty() || !inst.results.is_empty();
        if scope == LockstepScope::Thread {
            self.code.open(&format!("if {condition}"));
            self.arm(&op.then, &inst.results, None);
            if has_else {
                self.code.open_else();
                self.arm(&op.otherwise, &inst.results, None);
            }
            self.code.close();
        } else {
            self.predicated_arm(&op.then, &inst.results, &condition, scope);
            if has_else {
                self.predicated_arm(&op.otherwise, &inst.results, &format!("!{condition}"), scope);
            }
        }
    }

    /// All threads of `scope` run the arm if any takes it, and those that do not are inactive.
    fn predicated_arm(&mut self, block: &'a Block, results: &[Value], condition: &str, scope: LockstepScope) {
        let active = self.code.temporary("on", &self.and_active(condition));
        let outer_active = self.active.replace(active.clone());
        self.code.open(&format!("if {}", any_in(scope, &active)));
        self.arm(block, results, Some(&active));
        self.code.close();
        self.active = outer_active;
    }

    fn arm(&mut self, block: &'a Block, results: &[Value], only_if: Option<&str>) {
        self.block(block);
        self.parallel_move(&self.moves(results, &block.results), only_if);
    }

    pub(super) fn repeat(&mut self, op: &'a Loop, inst: &'a Inst) {
        let entry = self.moves(&op.head.params, &op.initial);
        let back_edge = self.moves(&op.head.params, &op.body.results);
        // A parameter's variable outlives the loop. Any other value that the loop gives must be copied out of it.
        let is_param = |value| entry.iter().any(|entering| entering.to == value);
        let (exits_of_params, other_exits): (Vec<Move>, Vec<Move>) =
            self.moves(&inst.results, &op.head.results).into_iter().partition(|exit| is_param(exit.from));

        for &Move { to, from } in &entry {
            self.code.line(format!("var {to} = {};", self.value_as(from, self.repr(to))));
        }
        for exit in &other_exits {
            self.declare_phi(exit.to);
        }
        self.declare_carried_accumulators(op);
        let spin_guard = self.spin_guard(op, inst);
        let scope = LockstepScope::of(self.facts, inst);
        let outer_active = self.active.clone();
        // In a predicated loop, a thread that has left stays inactive until all of its scope have.
        let mut in_loop = None;
        if scope != LockstepScope::Thread {
            let flag = self.code.fresh("on");
            self.code.line(format!("var {flag} = {};", outer_active.as_deref().unwrap_or("true")));
            self.active = Some(flag.clone());
            in_loop = Some(flag);
        }

        self.code.open("loop");
        self.copy_carried_accumulators_to_lanes(op);
        self.block(&op.head);
        self.parallel_move(&other_exits, in_loop.as_deref());
        let mut continues = self.value(op.condition);
        if let Some(SpinGuard { counter, error }) = spin_guard {
            self.code.line(format!("{counter} += 1u;"));
            continues = format!("({continues} && is_patient({counter}, {error}u))");
        }
        if let Some(flag) = &in_loop {
            self.code.line(format!("{flag} = {flag} && {continues};"));
            continues = any_in(scope, flag);
        } else if let Some(active) = &outer_active
            && self.facts.diverges(inst)
        {
            // An inactive thread's condition is garbage, and might hold for ever.
            continues = format!("({active} && {continues})");
        }
        self.code.line(format!("if !{continues} {{ break; }}"));
        self.block(&op.body);
        self.parallel_move(&back_edge, in_loop.as_deref());
        self.update_carried_accumulators(op);
        self.code.close();

        self.active = outer_active;
        for Move { to, from } in exits_of_params {
            self.code.define(to, &self.value_as(from, self.repr(to)));
        }
        self.define_carried_accumulators(op);
    }

    /// Declares a guard, if the loop may be waiting for another thread. WGSL does not promise that one any progress.
    fn spin_guard(&mut self, op: &Loop, inst: &Inst) -> Option<SpinGuard> {
        if !may_spin(self.facts.function, op) || !self.facts.diverges(inst) {
            return None;
        }
        let error = Error::unsupported("this loop waits for a thread that the adapter does not run meanwhile")
            .hint("workgroups that wait for each other may need more to run at once than the adapter allows");
        let counter = self.code.fresh("iterations");
        self.code.line(format!("var {counter} = 0u;"));
        Some(SpinGuard { counter, error: self.log.add_error(error.at(inst.span)) })
    }

    fn declare_phi(&mut self, value: Value) {
        self.code.line(format!("var {value}: {};", self.repr(value)));
    }

    /// Pairs `phis` with their `incoming` values. Resident accumulators are carried apart, as cooperative matrices.
    fn moves(&self, phis: &[Value], incoming: &[Value]) -> Vec<Move> {
        let all = phis.iter().zip(incoming).map(|(&to, &from)| Move { to, from });
        all.filter(|each| !self.plan.matrices.accumulators.contains(each.to)).collect()
    }

    /// Does the moves as if all at once: a source that is also a destination is read first.
    fn parallel_move(&mut self, moves: &[Move], only_if: Option<&str>) {
        let destinations: FxHashSet<Value> = moves.iter().map(|each| each.to).collect();
        let mut statements = Vec::new();
        for &Move { to, from } in moves.iter().filter(|each| each.to != each.from) {
            let mut value = self.value_as(from, self.repr(to));
            if destinations.contains(&from) {
                value = self.code.temporary("old", &value);
            }
            statements.push(format!("{to} = {value};"));
        }
        for statement in statements {
            self.code.line_if(only_if, &statement);
        }
    }
}

/// Whether `flag` holds in any thread of `scope`.
fn any_in(scope: LockstepScope, flag: &str) -> String {
    if scope == LockstepScope::Workgroup { format!("workgroup_any({flag})") } else { format!("subgroupAny({flag})") }
}
