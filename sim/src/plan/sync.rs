//! Plans barriers, fences and the other ops that order threads or tasks.

use super::emitter::{Shadowed, Sym};
use super::planner::Planner;
use crate::mask::low_bits;
use crate::step::{ALL_LOADS, ALL_STORES, Action, Barrier, Class, Splitting, TaskStep, Wait};
use warpcheck_ir::range::Range;
use warpcheck_ir::{
    Awaited, Fenced, FindingKind, Function, NamedBarrier, Op, Ordering, Scope, Span, Task, Type, Value,
};

pub struct SyncState {
    /// Once a kernel has a chip's own barrier, all its barriers may pair up, since they become the same instruction.
    counts_arrivals: bool,
    has_asynchronous_stores: bool,
    /// The span of the last member sync that exchanges values. See [`Op::MemberSync`].
    exchange: Option<Span>,
}

impl SyncState {
    pub fn new(function: &Function) -> SyncState {
        let is_hardware_barrier =
            |op: &Op| matches!(op, Op::Barrier { counts_arrivals: true, .. } | Op::NamedBarrier(_));
        SyncState {
            counts_arrivals: function.body.any(&is_hardware_barrier),
            has_asynchronous_stores: function.body.any(&|op| matches!(op, Op::Store { asynchronous: true, .. })),
            exchange: None,
        }
    }
}

impl Planner<'_, '_> {
    pub(super) fn may_split(&mut self, splitting: Splitting) {
        self.traits.splitting = self.traits.splitting.max(splitting);
    }

    /// Whether the lanes of each subgroup are sure to be all active or all inactive.
    pub(super) fn has_whole_subgroups(&self) -> bool {
        let reach = self.code.reach();
        self.mask_is_exact && reach == reach.whole_groups(self.subgroup_size()) & self.code.all_lanes()
    }

    pub(super) fn barrier(&mut self, fenced: Fenced) {
        let counts_arrivals = self.sync.counts_arrivals;
        if !self.all_lanes_are_active() {
            self.traits.has_divergent_barrier = true;
            if counts_arrivals {
                self.may_split(Splitting::Subgroups);
            }
        } else if self.splitting == Splitting::Never && !self.request.instrumentation.observes_barriers() {
            // All lanes do each step together anyway.
            return;
        }
        self.code.emit(Action::Wait(Wait::Barrier(Barrier { fenced, counts_arrivals, span: self.span })), &[], &[]);
    }

    pub(super) fn named_barrier(&mut self, op: &NamedBarrier) {
        self.may_split(Splitting::Subgroups);
        self.traits.has_partial_sync = true;
        let mut ins = Vec::new();
        for operand in [op.id].into_iter().chain(op.threads) {
            let operand = self.get(operand);
            self.require_defined(operand, "used in a barrier");
            ins.push(self.code.lanes_of(operand.value));
        }
        self.code.emit(
            Action::Wait(Wait::NamedBarrier { action: op.action, fenced: op.fenced, span: self.span }),
            &[],
            &ins,
        );
    }

    pub(super) fn member_sync(&mut self, members: Value, exchanges: bool) {
        let members = self.get(members);
        self.require_defined(members, "used as a member mask");
        let size = self.subgroup_size();
        let names_all = members.value.as_constant().is_some_and(|mask| !mask & low_bits(size) == 0);
        let has_whole_subgroups = self.has_whole_subgroups();
        self.sync.exchange = None;
        if names_all && has_whole_subgroups && self.splitting < Splitting::Lanes {
            self.subgroup_sync(false);
        } else {
            if !has_whole_subgroups {
                self.may_split(Splitting::Lanes);
            }
            self.traits.has_partial_sync = true;
            let members = self.code.lanes_of(members.value);
            self.code.emit(Action::Wait(Wait::Members { exchanges, span: self.span }), &[], &[members]);
        }
        self.sync.exchange = exchanges.then_some(self.span);
    }

    /// Orders the active lanes of each subgroup. With `whole`, none may be missing.
    pub(super) fn subgroup_sync(&mut self, whole: bool) {
        // The member sync of the same source op has done this.
        if self.sync.exchange == Some(self.span) {
            return;
        }
        let instrumentation = self.request.instrumentation;
        let may_miss_lanes = !self.all_lanes_are_active() || self.splitting == Splitting::Lanes;
        self.traits.has_partial_sync |= may_miss_lanes && !whole;
        let whole = whole && may_miss_lanes && instrumentation.looks_for(FindingKind::BarrierDivergence);
        // Matrix instructions come in long runs, and only the first of each needs to order its lanes.
        let has_just_met = matches!(
            self.code.last_action(),
            Some(Action::PlainProduct(_) | Action::HopperProduct(_) | Action::Tiling(_))
        );
        let is_needed = instrumentation.finds_races() || self.splitting == Splitting::Lanes;
        if whole || (is_needed && !has_just_met) {
            self.code.emit(Action::Wait(Wait::Subgroup { whole, span: self.span }), &[], &[]);
        }
    }

    pub(super) fn fence(&mut self, ordering: Ordering, scope: Scope, fenced: Fenced) {
        if self.request.instrumentation.finds_races() {
            self.code.emit(Action::Fence { ordering, scope, fenced }, &[], &[]);
        }
    }

    pub(super) fn await_accesses(&mut self, kind: Awaited) {
        self.fence(kind.ordering(), Scope::Workgroup, Fenced::GLOBAL);
        if self.request.instrumentation.finds_races() {
            self.traits.has_partial_sync = true;
            let id = if kind == Awaited::Loads { ALL_LOADS } else { ALL_STORES };
            self.code.emit(Action::LoadEnded(id), &[], &[]);
        }
    }

    /// An asynchronous store lands at once, so only the race check needs its commit and its wait.
    pub(super) fn asynchronous(&mut self, action: Action) {
        if self.sync.has_asynchronous_stores && self.request.instrumentation.finds_races() {
            self.code.emit(action, &[], &[]);
        }
    }

    /// Gives the token of a task that ends.
    pub(super) fn task(&mut self, task: Task) -> Shadowed {
        if !self.request.instrumentation.finds_races() {
            return Sym::ZERO.into();
        }
        self.traits.has_tasks = true;
        match task {
            Task::Begin => self.code.emit(Action::Task(TaskStep::Begin(self.span)), &[], &[]),
            Task::AwaitChildren => self.code.emit(Action::Task(TaskStep::AwaitChildren), &[], &[]),
            Task::Reuse(buffer) => {
                let number = self.request.function.constant(buffer).expect("it stands for an allocation of the kernel");
                self.code.emit(Action::Task(TaskStep::Reuse(number as u32)), &[], &[]);
            }
            Task::ReuseAll(space) => self.code.emit(Action::Task(TaskStep::ReuseAll(space)), &[], &[]),
            Task::Await(token) => {
                let token = self.code.lanes_of(self.get(token).value);
                self.code.emit(Action::Task(TaskStep::Await), &[], &[token]);
            }
            Task::End if self.code.lanes() == 1 => {
                let token = self.code.new_scalar(Range::of_type(Type::I32), 1);
                self.code.emit(Action::Task(TaskStep::End), &[token], &[]);
                return Sym::scalar(Type::I32, token).into();
            }
            Task::End => {
                let token = self.code.new_reg(Class::Lanes);
                self.code.emit(Action::Task(TaskStep::End), &[token], &[]);
                return Sym::lanes(Type::I32, token).into();
            }
        }
        Sym::ZERO.into()
    }
}
