//! Runs one workgroup for as long as it can make progress by itself.
//!
//! A workgroup starts as one strand, and most end as one. Where some lanes wait for others in the same strand, it is
//! split, and the strands take turns. Those that come to wait at the same step are merged again.

mod barriers;
mod lane_waits;
mod mbarrier_waits;
mod progress;
mod strands;

use super::order::Order;
use crate::exec::{self, Environment, Fault, GiveUp, Observed, Observer, Stop, Strand, WorkerState, WorkgroupState};
use crate::memory::{GlobalBuffer, LocalBuffer, Memory};
use crate::step::{Plan, coordinates};
use barriers::Barriers;
use progress::{FUEL_BETWEEN_CYCLE_CHECKS, TimeSlice};
use strands::{State, Strands};
use warpcheck_ir::{Error, Result};

/// How many turns lanes wait to reconverge with others that spin and never settle into a cycle.
const PREEMPTIONS_BEFORE_DIVERGING: u32 = 16;

/// What one core needs to run workgroups.
pub struct Worker<'a, O> {
    pub plan: &'a Plan,
    pub globals: &'a [GlobalBuffer],
    pub observer: &'a mut O,
    pub state: &'a mut WorkerState,
    pub order: Order,
}

/// Why a workgroup is not running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Done,
    /// It waits for other workgroups. It has `progressed` if it did anything since it last did so.
    Waiting {
        progressed: bool,
    },
    Stopped(Stop),
}

/// What ends a turn early.
enum Halt {
    Stop(Stop),
    Refusal(Error),
}

impl<T: Into<Stop>> From<T> for Halt {
    fn from(stop: T) -> Halt {
        Halt::Stop(stop.into())
    }
}

pub struct Workgroup {
    number: u64,
    preemptions: u32,
    state: WorkgroupState,
    locals: Vec<LocalBuffer>,
    strands: Strands,
    barriers: Barriers,
}

impl Workgroup {
    pub fn new(plan: &Plan, locals: Vec<LocalBuffer>) -> Workgroup {
        let strands = Strands::new(plan);
        Workgroup {
            number: 0,
            preemptions: 0,
            state: WorkgroupState::default(),
            locals,
            strands,
            barriers: Barriers::default(),
        }
    }

    pub fn start(&mut self, plan: &Plan, number: u64, arguments: &[u64], order: Order) {
        self.number = number;
        self.preemptions = 0;
        self.state.fuel = FUEL_BETWEEN_CYCLE_CHECKS;
        self.state.iterations = 0;
        self.state.freed.clear();
        self.state.mbarriers.clear();
        self.strands.start(plan, coordinates(number, plan.geometry.grid), arguments, order);
        self.barriers.clear();
        for local in &mut self.locals {
            local.clear();
        }
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    /// For the host, which never splits.
    pub fn only_strand(&mut self) -> &mut Strand {
        &mut self.strands.list[0].strand
    }

    /// Gives the workgroup a turn. Whenever none of its strands can run, it tries these in order:
    ///
    /// 1. release the waits that are complete;
    /// 2. split off the inactive lanes that a strand may be waiting for;
    /// 3. if a strand spins, let it look again at what the others have written, or else yield to other workgroups;
    /// 4. release the waits that can never be complete, which is a fault unless they were only for reconvergence.
    pub fn resume<O: Observer>(&mut self, worker: &mut Worker<O>) -> Result<Pause> {
        match self.run_turn(worker) {
            Ok(pause) => Ok(pause),
            Err(Halt::Stop(stop)) => Ok(Pause::Stopped(stop)),
            Err(Halt::Refusal(error)) => Err(error),
        }
    }

    fn run_turn<O: Observer>(&mut self, worker: &mut Worker<O>) -> std::result::Result<Pause, Halt> {
        let plan = worker.plan;
        let full_slice = if worker.order == Order::Usual { TimeSlice::LONG } else { TimeSlice::SHORT };
        let mut slice = full_slice;
        let mut progressed = false;
        loop {
            let moved = self.run_strands(worker, &mut slice)?;
            progressed |= moved;
            let Workgroup { strands, barriers, .. } = self;
            if strands.all(|state| state == State::Done) {
                return Ok(Pause::Done);
            }
            strands.regroup(plan);
            lane_waits::refuse_exchange_between_strands(strands, plan).map_err(Halt::Refusal)?;
            let passed_barrier = barriers.serve(strands, plan, worker.observer)?;
            let lanes_met = lane_waits::serve(strands, plan, worker.observer)?;
            let phase_ended = mbarrier_waits::serve(&self.state.mbarriers, strands, plan, worker.observer)?;
            if (passed_barrier || lanes_met || phase_ended) && !slice.is_over() {
                continue;
            }
            if strands.split_off_idle_lanes(plan) {
                slice = full_slice;
            } else if slice.is_over() {
                self.preemptions += 1;
                if self.preemptions.is_multiple_of(PREEMPTIONS_BEFORE_DIVERGING) {
                    self.stop_waiting_to_reconverge(worker)?;
                }
                return Ok(Pause::Waiting { progressed: true });
            } else if !strands.any(State::can_run) {
                self.release_incomplete_waits(worker)?;
            } else if !moved {
                return Ok(Pause::Waiting { progressed });
            }
        }
    }

    /// Runs each strand that can run, and tells whether any got anywhere.
    fn run_strands<O: Observer>(
        &mut self,
        worker: &mut Worker<O>,
        slice: &mut TimeSlice,
    ) -> std::result::Result<bool, Stop> {
        let memory = Memory { globals: worker.globals, locals: &self.locals };
        let mut run = |strand: &mut Strand, workgroup: &mut WorkgroupState| {
            let environment =
                Environment { plan: worker.plan, memory, observer: worker.observer, worker: worker.state, workgroup };
            exec::run(strand, environment)
        };
        let mut moved = false;
        for scheduled in self.strands.list.iter_mut().filter(|scheduled| scheduled.state.can_run()) {
            moved |= progress::advance(scheduled, &mut self.state, slice, &mut run)?;
        }
        Ok(moved)
    }

    fn release_incomplete_waits<O: Observer>(&mut self, worker: &mut Worker<O>) -> std::result::Result<(), Stop> {
        if mbarrier_waits::time_out(&mut self.state.mbarriers, &mut self.strands) {
            return Ok(());
        }
        if self.stop_waiting_to_reconverge(worker)? {
            return Ok(());
        }
        // Lanes that wait for an mbarrier are not at fault for missing an op of their subgroup.
        let stalls = mbarrier_waits::stalls(&self.state.mbarriers, &self.strands, worker.plan);
        if stalls.is_empty() && lane_waits::release_incomplete(&mut self.strands, worker.plan, worker.observer)? {
            return Ok(());
        }
        self.barriers.release_incomplete(stalls, &mut self.strands, worker.plan, worker.observer)
    }

    /// Lets the lanes go on that wait at a subgroup op for others which it does not need. Tells whether there were any.
    ///
    /// It changes what the op gives, so it is a last resort, for when those others may be waiting for them in turn.
    pub fn stop_waiting_to_reconverge<O: Observer>(
        &mut self,
        worker: &mut Worker<O>,
    ) -> std::result::Result<bool, GiveUp> {
        lane_waits::stop_waiting_to_reconverge(&mut self.strands, worker.plan, worker.observer)
    }

    /// Reports the loops that the workgroup is stuck in for good.
    pub fn report_hang(&self, plan: &Plan, observer: &mut impl Observer) -> Observed {
        for scheduled in &self.strands.list {
            if let State::Stuck(kind, span) = scheduled.state {
                observer.fault(&Fault::EndlessLoop { kind, span }, &scheduled.strand.active_homes(plan))?;
            }
        }
        Ok(())
    }
}
