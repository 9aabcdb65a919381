//! Runs one workgroup for as long as it can make progress by itself.
//!
//! A workgroup starts as one strand, and most end as one. Where some lanes wait for others in the same strand, it is
//! split, and the strands take turns. Those that come to wait at the same step are merged again.

mod barriers;
mod lane_waits;
mod progress;
mod strands;

use crate::exec::{self, Environment, Fault, Observed, Observer, Stop, Strand, WorkerState, WorkgroupState};
use crate::memory::{GlobalBuffer, LocalBuffer, Memory};
use crate::step::{Plan, coordinates};
use barriers::Barriers;
use strands::{State, Strands};
use warpcheck_ir::Result;

/// What one core needs to run workgroups.
pub struct Worker<'a, O> {
    pub plan: &'a Plan,
    pub globals: &'a [GlobalBuffer],
    pub observer: &'a mut O,
    pub state: &'a mut WorkerState,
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

pub struct Workgroup {
    number: u64,
    state: WorkgroupState,
    locals: Vec<LocalBuffer>,
    strands: Strands,
    barriers: Barriers,
}

impl Workgroup {
    pub fn new(plan: &Plan, locals: Vec<LocalBuffer>) -> Workgroup {
        let strands = Strands::new(plan);
        Workgroup { number: 0, state: WorkgroupState::default(), locals, strands, barriers: Barriers::default() }
    }

    pub fn start(&mut self, plan: &Plan, number: u64, arguments: &[u64]) {
        self.number = number;
        self.state.freed.clear();
        self.strands.start(plan, coordinates(number, plan.geometry.grid), arguments);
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

    pub fn resume<O: Observer>(&mut self, worker: &mut Worker<O>) -> Result<Pause> {
        let plan = worker.plan;
        let mut progressed = false;
        loop {
            let moved = match self.run_strands(worker) {
                Ok(moved) => moved,
                Err(stop) => return Ok(Pause::Stopped(stop)),
            };
            if self.strands.all(|state| state == State::Done) {
                return Ok(Pause::Done);
            }
            let is_busy = self.strands.any(|state| state == State::Ready);
            self.strands.regroup(plan);
            lane_waits::refuse_exchange_between_strands(&self.strands, plan)?;
            let unblocked = match self.unblock(plan, worker.observer, moved && !is_busy) {
                Ok(unblocked) => unblocked,
                Err(stop) => return Ok(Pause::Stopped(stop)),
            };
            progressed |= moved;
            if !unblocked && (is_busy || !moved) {
                return Ok(Pause::Waiting { progressed });
            }
        }
    }

    /// Gives each strand that can run a turn, and tells whether any got anywhere.
    fn run_strands<O: Observer>(&mut self, worker: &mut Worker<O>) -> std::result::Result<bool, Stop> {
        let memory = Memory { globals: worker.globals, locals: &self.locals };
        let mut run = |strand: &mut Strand, workgroup: &mut WorkgroupState, fuel| {
            let environment =
                Environment { plan: worker.plan, memory, observer: worker.observer, worker: worker.state, workgroup };
            exec::run(strand, environment, fuel)
        };
        let mut moved = false;
        for scheduled in self.strands.list.iter_mut().filter(|scheduled| scheduled.state.can_run()) {
            moved |= progress::advance(scheduled, &mut self.state, &mut run)?;
        }
        Ok(moved)
    }

    /// Lets some strand go on that could not, in the mildest way that works. Tells whether there was one.
    /// `spins_may_end` if memory may have changed since a spinning strand last looked.
    fn unblock(
        &mut self,
        plan: &Plan,
        observer: &mut impl Observer,
        spins_may_end: bool,
    ) -> std::result::Result<bool, Stop> {
        let Workgroup { strands, barriers, .. } = self;
        let passed_barrier = barriers.serve(strands, plan, observer)?;
        let lanes_met = lane_waits::serve(strands, plan, observer)?;
        if passed_barrier || lanes_met || strands.split_off_idle_lanes(plan) {
            return Ok(true);
        }
        let has_spinners = strands.any(State::can_run);
        if has_spinners && spins_may_end {
            return Ok(false);
        }
        if lane_waits::stop_waiting_to_reconverge(strands, plan, observer)? {
            return Ok(true);
        }
        if has_spinners {
            return Ok(false);
        }
        // No thread can come any more, so this is a fault.
        if !lane_waits::release_incomplete(strands, plan, observer)? {
            barriers.release_incomplete(strands, plan, observer)?;
        }
        Ok(true)
    }

    /// Reports the loops that the workgroup is stuck in for good.
    pub fn report_hang(&self, observer: &mut impl Observer) -> Observed {
        for scheduled in &self.strands.list {
            if let State::Stuck(kind, span) = scheduled.state {
                observer.fault(&Fault::EndlessLoop { kind, span }, &scheduled.strand.active())?;
            }
        }
        Ok(())
    }
}
