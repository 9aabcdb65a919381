//! The strands of a workgroup, and when they are split and merged.

use crate::exec::Strand;
use crate::mask::Mask;
use crate::schedule::order::Order;
use crate::step::{LoopKind, Plan, Splitting, Wait};
use warpcheck_ir::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Ready,
    /// It spins, and its time slice is over.
    Preempted,
    /// It goes round this loop and changes nothing.
    Stuck(LoopKind, Span),
    /// It has stopped at this step, and nothing has come of that yet.
    Blocked(Wait),
    /// It has arrived at the barrier of this step, and waits for the phase to end.
    Arrived(Wait),
    Done,
}

impl State {
    pub fn can_run(self) -> bool {
        matches!(self, State::Ready | State::Preempted | State::Stuck(..))
    }

    /// Which of the strand's inactive lanes might end its wait, if they could run.
    fn may_wait_for(self) -> Splitting {
        match self {
            State::Preempted
            | State::Stuck(LoopKind::Spin, _)
            | State::Blocked(Wait::Members { .. } | Wait::Mbarrier { .. }) => Splitting::Lanes,
            State::Arrived(Wait::NamedBarrier { .. }) => Splitting::Subgroups,
            State::Arrived(Wait::Barrier(barrier)) if barrier.counts_arrivals => Splitting::Subgroups,
            _ => Splitting::Never,
        }
    }
}

pub struct Scheduled {
    pub strand: Strand,
    pub state: State,
}

pub struct Strands {
    /// Never empty.
    pub list: Vec<Scheduled>,
    /// Whether each subgroup keeps to strands of its own.
    subgroups_run_apart: bool,
}

impl Strands {
    pub fn new(plan: &Plan) -> Strands {
        Strands { list: vec![Scheduled { strand: Strand::new(plan), state: State::Done }], subgroups_run_apart: false }
    }

    pub fn start(&mut self, plan: &Plan, workgroup: [u32; 3], arguments: &[u64], order: Order) {
        self.list.truncate(1);
        self.list[0].strand.start(plan, workgroup, arguments);
        self.list[0].state = State::Ready;
        self.subgroups_run_apart = order.separates_subgroups();
        if self.subgroups_run_apart {
            for (_, subgroup) in plan.lanes.group_by(|lane| lane / plan.subgroup_size()).skip(1) {
                self.release(0, subgroup, plan);
            }
        }
        if order == Order::LastSubgroupFirst {
            self.list.reverse();
        }
    }

    pub fn any(&self, test: impl Fn(State) -> bool) -> bool {
        self.list.iter().any(|scheduled| test(scheduled.state))
    }

    pub fn all(&self, test: impl Fn(State) -> bool) -> bool {
        self.list.iter().all(|scheduled| test(scheduled.state))
    }

    /// All the lanes, active or not, of the strands in some states.
    pub fn lanes_where(&self, test: impl Fn(State) -> bool) -> Mask {
        let chosen = self.list.iter().filter(|scheduled| test(scheduled.state));
        chosen.fold(Mask::NONE, |lanes, scheduled| lanes | scheduled.strand.control.lanes)
    }

    /// The lanes that have not exited.
    pub fn live(&self) -> Mask {
        self.lanes_where(|state| state != State::Done)
    }

    /// Drops the strands that are done, and merges those that wait at the same step. At least one must still be live.
    pub fn regroup(&mut self, plan: &Plan) {
        let subgroup = |scheduled: &Scheduled| scheduled.strand.control.lanes.whole_groups(plan.subgroup_size());
        let mut kept: Vec<Scheduled> = Vec::new();
        for scheduled in self.list.drain(..).filter(|scheduled| scheduled.state != State::Done) {
            let is_alike = |other: &&mut Scheduled| {
                !other.state.can_run()
                    && other.state == scheduled.state
                    && (!self.subgroups_run_apart || subgroup(other) == subgroup(&scheduled))
                    && other.strand.can_merge(&scheduled.strand, plan)
            };
            match kept.iter_mut().find(is_alike) {
                Some(other) => other.strand.merge(scheduled.strand, plan),
                None => kept.push(scheduled),
            }
        }
        self.list = kept;
        self.note_shared_subgroups(plan);
    }

    fn note_shared_subgroups(&mut self, plan: &Plan) {
        let live = self.live();
        for Scheduled { strand, .. } in &mut self.list {
            let lanes = strand.control.lanes;
            strand.control.shares_subgroups = !lanes.covers(&(lanes.whole_groups(plan.subgroup_size()) & live));
        }
    }

    /// Lets some of a strand's lanes run. Unless that leaves it no active lane, they become a strand of their own.
    pub fn release(&mut self, position: usize, lanes: Mask, plan: &Plan) {
        let scheduled = &mut self.list[position];
        if lanes.covers(&scheduled.strand.active()) {
            scheduled.state = State::Ready;
            return;
        }
        let strand = scheduled.strand.split_off(lanes & scheduled.strand.control.lanes);
        self.list.push(Scheduled { strand, state: State::Ready });
        self.note_shared_subgroups(plan);
    }

    /// Splits off the inactive lanes that a blocked strand may be waiting for: whole subgroups if there are any, and
    /// else single lanes. Tells whether there were any.
    pub fn split_off_idle_lanes(&mut self, plan: &Plan) -> bool {
        self.split_off_idle(Splitting::Subgroups, plan) || self.split_off_idle(Splitting::Lanes, plan)
    }

    fn split_off_idle(&mut self, grain: Splitting, plan: &Plan) -> bool {
        let count = self.list.len();
        for position in 0..count {
            let Scheduled { strand, state } = &self.list[position];
            if grain > plan.traits.splitting.min(state.may_wait_for()) {
                continue;
            }
            let size = if grain == Splitting::Lanes { 1 } else { plan.subgroup_size() };
            let idle = strand.control.lanes - strand.active().whole_groups(size);
            if !idle.is_empty() {
                self.release(position, idle, plan);
            }
        }
        self.list.len() > count
    }
}
