//! The barriers of a workgroup. Each counts arrivals, a subgroup at a time, until it has enough to end a phase.

use super::strands::{Scheduled, State, Strands};
use crate::exec::{Fault, GiveUp, Observed, Observer, Stall, StalledOn, Stop, Strand, SyncEvent};
use crate::mask::Mask;
use crate::step::{Plan, Wait};
use std::collections::BTreeMap;
use warpcheck_ir::{BarrierAction, Fenced, Span};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum BarrierId {
    /// One of the chip's own, which any op may name.
    Numbered(u32),
    /// A portable barrier, where all threads must meet at the same step.
    AtStep(usize),
}

/// What the lanes of one subgroup do at a barrier.
#[derive(Clone, Copy)]
struct Visit {
    id: BarrierId,
    lanes: Mask,
    action: BarrierAction,
    /// The threads of a phase. `None` for the whole workgroup.
    threads: Option<u64>,
    fenced: Fenced,
    span: Span,
}

#[derive(Default)]
struct Phase {
    /// Those that arrived. The observer has not yet heard of the ones that also wait.
    arrivals: Vec<Visit>,
    waiting: Mask,
    /// Where a thread first waited.
    span: Option<Span>,
}

impl Phase {
    fn arrived(&self) -> Mask {
        self.arrivals.iter().fold(Mask::NONE, |lanes, visit| lanes | visit.lanes)
    }

    fn takes_whole_workgroup(&self) -> bool {
        self.arrivals.last().is_some_and(|visit| visit.threads.is_none())
    }

    /// The threads that have arrived and those that must, both counted in whole subgroups.
    fn count(&self, plan: &Plan) -> (u64, u64) {
        let size = plan.subgroup_size() as u64;
        let needed = self.arrivals.last().and_then(|visit| visit.threads).unwrap_or(plan.threads() as u64);
        (self.arrivals.len() as u64 * size, needed.next_multiple_of(size))
    }
}

#[derive(Default)]
struct Barrier {
    phase: Phase,
    /// The lanes that arrived in a phase which has ended, and have yet to wait for it.
    may_depart: Mask,
}

#[derive(Default)]
pub struct Barriers(BTreeMap<BarrierId, Barrier>);

impl Barriers {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Takes in the strands that have stopped at a barrier, and releases the lanes that need not wait any longer.
    /// Tells whether there were any.
    pub fn serve(&mut self, strands: &mut Strands, plan: &Plan, observer: &mut impl Observer) -> Result<bool, GiveUp> {
        for visit in take_visits(strands, plan) {
            self.0.entry(visit.id).or_default().visit(visit, plan, observer)?;
        }
        Ok(self.release(strands, plan))
    }

    fn release(&self, strands: &mut Strands, plan: &Plan) -> bool {
        let waiting = self.0.values().fold(Mask::NONE, |lanes, barrier| lanes | barrier.phase.waiting);
        let mut any_released = false;
        for position in 0..strands.list.len() {
            let Scheduled { strand, state: State::Arrived(_) } = &strands.list[position] else { continue };
            let free = strand.active() - waiting;
            if !free.is_empty() {
                strands.release(position, free.whole_groups(plan.subgroup_size()) - waiting, plan);
                any_released = true;
            }
        }
        any_released
    }

    /// Every thread that has not exited waits. A barrier of the whole workgroup reports those that are
    /// missing and lets the rest go on. Anything else is a deadlock, as it is if there are `other_stalls`.
    pub fn release_incomplete(
        &mut self,
        other_stalls: Vec<Stall>,
        strands: &mut Strands,
        plan: &Plan,
        observer: &mut impl Observer,
    ) -> Result<(), Stop> {
        let mut stalled: Vec<_> = self.0.iter_mut().filter(|(_, barrier)| !barrier.phase.waiting.is_empty()).collect();
        stalled.sort_by_key(|(_, barrier)| barrier.phase.waiting.first());
        let numbered = stalled.iter().filter(|(id, _)| matches!(id, BarrierId::Numbered(_))).count();
        if !other_stalls.is_empty()
            || numbered > 1
            || !stalled.iter().all(|(_, barrier)| barrier.phase.takes_whole_workgroup())
        {
            let mut stalls = other_stalls;
            stalls.extend(stalled.iter().map(|(id, barrier)| describe(**id, &barrier.phase, plan)));
            observer.fault(&Fault::Deadlock(&stalls), &stalls[0].waiting)?;
            return Err(Stop::Aborted);
        }
        let ((id, first), others) = stalled.split_first_mut().expect("some thread waits");
        first.end_phase(**id, plan, observer)?;
        for (_, other) in others {
            other.phase = Phase::default();
        }
        self.release(strands, plan);
        Ok(())
    }
}

impl BarrierId {
    /// A portable barrier becomes the chip's barrier 0.
    fn number(self) -> u32 {
        if let BarrierId::Numbered(number) = self { number } else { 0 }
    }
}

impl Barrier {
    fn visit(&mut self, visit: Visit, plan: &Plan, observer: &mut impl Observer) -> Observed {
        let barrier = visit.id.number();
        match visit.action {
            BarrierAction::Arrive => {
                observer.sync(SyncEvent::Arrive { barrier, fenced: visit.fenced }, &visit.lanes)?
            }
            BarrierAction::Wait if self.may_depart.covers(&visit.lanes) => {
                self.may_depart = self.may_depart - visit.lanes;
                return observer.sync(SyncEvent::Depart { barrier }, &visit.lanes);
            }
            BarrierAction::Wait | BarrierAction::ArriveAndWait => {
                self.phase.waiting = self.phase.waiting | visit.lanes;
                self.phase.span.get_or_insert(visit.span);
            }
        }
        if visit.action == BarrierAction::Wait {
            return Ok(());
        }
        self.may_depart = self.may_depart - visit.lanes;
        self.phase.arrivals.push(visit);
        let (arrived, needed) = self.phase.count(plan);
        if arrived >= needed { self.end_phase(visit.id, plan, observer) } else { Ok(()) }
    }

    fn end_phase(&mut self, id: BarrierId, plan: &Plan, observer: &mut impl Observer) -> Observed {
        let phase = std::mem::take(&mut self.phase);
        let span = phase.span.unwrap_or(phase.arrivals[0].span);
        let missing = plan.lanes - phase.arrived();
        if phase.takes_whole_workgroup() && !missing.is_empty() {
            observer.fault(&Fault::MissingThreads { span }, &missing)?;
        }
        self.may_depart = (self.may_depart | phase.arrived()) - phase.waiting;

        // The race check needs no vector clocks for a plain barrier of all threads.
        let also_waited = |visit: &&Visit| visit.action == BarrierAction::ArriveAndWait;
        let has_all_threads = missing.is_empty() || phase.takes_whole_workgroup();
        if has_all_threads && phase.arrivals.iter().all(|visit| also_waited(&visit)) {
            let fenced = phase.arrivals.iter().fold(Fenced::ALL, |fenced, visit| fenced.intersection(visit.fenced));
            return observer.sync(SyncEvent::Barrier { fenced, span }, &plan.lanes);
        }
        let barrier = id.number();
        for visit in phase.arrivals.iter().filter(also_waited) {
            observer.sync(SyncEvent::Arrive { barrier, fenced: visit.fenced }, &visit.lanes)?;
        }
        observer.sync(SyncEvent::CompletePhase { barrier }, &plan.lanes)?;
        observer.sync(SyncEvent::Depart { barrier }, &phase.waiting)
    }
}

fn describe(id: BarrierId, phase: &Phase, plan: &Plan) -> Stall {
    let (arrived, needed) = phase.count(plan);
    let on = StalledOn::Barrier { id: id.number(), arrived, needed };
    Stall { on, waiting: phase.waiting, span: phase.span.unwrap_or_default() }
}

/// The visits of the strands that have stopped at a barrier, by subgroup. Those strands then count as arrived.
///
/// A subgroup arrives as one, so a strand holds back while its subgroups have lanes that may yet come.
fn take_visits(strands: &mut Strands, plan: &Plan) -> Vec<Visit> {
    let size = plan.subgroup_size();
    let is_at_barrier =
        |state| matches!(state, State::Arrived(_) | State::Blocked(Wait::Barrier(_) | Wait::NamedBarrier { .. }));
    let may_yet_come = strands.lanes_where(|state| !is_at_barrier(state)).whole_groups(size);
    let mut visits: BTreeMap<(usize, BarrierId), Visit> = BTreeMap::new();
    for scheduled in strands.list.iter_mut().filter(|scheduled| is_at_barrier(scheduled.state)) {
        let State::Blocked(wait) = scheduled.state else { continue };
        let active = scheduled.strand.active();
        if !(active & may_yet_come).is_empty() {
            continue;
        }
        scheduled.state = State::Arrived(wait);
        for (subgroup, lanes) in active.group_by(|lane| lane / size) {
            let visit = visit_of(&scheduled.strand, wait, lanes, plan);
            let whole = visits.entry((subgroup, visit.id)).or_insert(visit);
            whole.lanes = whole.lanes | lanes;
        }
    }
    visits.into_values().collect()
}

/// The first of the lanes gives the operands for all.
fn visit_of(strand: &Strand, wait: Wait, lanes: Mask, plan: &Plan) -> Visit {
    match wait {
        Wait::Barrier(barrier) => Visit {
            id: if barrier.counts_arrivals { BarrierId::Numbered(0) } else { BarrierId::AtStep(strand.control.next) },
            lanes,
            action: BarrierAction::ArriveAndWait,
            threads: None,
            fenced: barrier.fenced,
            span: barrier.span,
        },
        Wait::NamedBarrier { action, fenced, span } => {
            let lane = lanes.first().expect("a group has a lane");
            let operands = &strand.last_step(plan).ins;
            let threads = operands.get(1).map(|&reg| strand.registers.of(reg)[lane].into());
            let id = BarrierId::Numbered(strand.registers.of(operands[0])[lane]);
            Visit { id, lanes, action, threads, fenced, span }
        }
        Wait::Mbarrier { .. } | Wait::Members { .. } | Wait::Subgroup { .. } => {
            unreachable!("the strand is at a barrier")
        }
    }
}
