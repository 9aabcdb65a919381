//! Runs a strand, and tells a loop that gets nowhere from one that is only long.
//!
//! A spin on plain memory is the one wait that no op announces. It shows in that the strand comes back to a state that
//! it has been in, with no write to memory in between. A spin that keeps changing, as by counting its iterations,
//! cannot be told from work, so it is preempted when its workgroup's time slice is over.

use super::strands::{Scheduled, State};
use crate::exec::{Stop, Strand, WorkgroupState};
use crate::step::LoopKind;
use warpcheck_ir::Span;

/// How long a workgroup runs between two checks for a cycle.
pub const FUEL_BETWEEN_CYCLE_CHECKS: u32 = 4096;
/// The longest cycle, in iterations, that is recognised.
const LONGEST_CYCLE: usize = 8;

/// What is left of a workgroup's turn, counted in the checks that find a spin with no cycle.
#[derive(Clone, Copy)]
pub struct TimeSlice(u32);

impl TimeSlice {
    /// The screen gives up on a workgroup that yields, so a loop that merely looks like a spin must have time to end.
    pub const LONG: TimeSlice = TimeSlice(256);
    /// For an order in which most workgroups are likely to wait.
    pub const SHORT: TimeSlice = TimeSlice(1);

    pub fn is_over(self) -> bool {
        self.0 == 0
    }
}

enum CycleCheck {
    Cycle(LoopKind, Span),
    Stopped(Stop),
}

/// Runs a strand until it ends, waits, is stuck or is preempted. Tells whether it got anywhere.
pub fn advance(
    scheduled: &mut Scheduled,
    workgroup: &mut WorkgroupState,
    slice: &mut TimeSlice,
    run: &mut impl FnMut(&mut Strand, &mut WorkgroupState) -> Stop,
) -> Result<bool, Stop> {
    let Scheduled { strand, state } = scheduled;
    let mut stop = match *state {
        State::Stuck(..) => match check_for_cycle(strand, workgroup, run) {
            CycleCheck::Cycle(..) => return Ok(false),
            CycleCheck::Stopped(Stop::OutOfFuel(..)) => run(strand, workgroup),
            CycleCheck::Stopped(stop) => stop,
        },
        _ => run(strand, workgroup),
    };
    while let Stop::OutOfFuel(kind, _) = stop {
        stop = match check_for_cycle(strand, workgroup, run) {
            CycleCheck::Cycle(kind, span) => {
                *state = State::Stuck(kind, span);
                return Ok(true);
            }
            CycleCheck::Stopped(stop) => stop,
        };
        if kind == LoopKind::Spin {
            slice.0 = slice.0.saturating_sub(1);
        }
        match stop {
            Stop::OutOfFuel(LoopKind::Spin, _) if slice.is_over() => break,
            Stop::OutOfFuel(..) => stop = run(strand, workgroup),
            _ => {}
        }
    }
    *state = match stop {
        Stop::Done => State::Done,
        Stop::Wait(wait) => State::Blocked(wait),
        Stop::OutOfFuel(..) => State::Preempted,
        Stop::Host(_) | Stop::Aborted | Stop::TimedOut(_) | Stop::GaveUp => return Err(stop),
    };
    Ok(true)
}

/// Runs a few iterations one at a time, and then refuels the workgroup.
fn check_for_cycle(
    strand: &mut Strand,
    workgroup: &mut WorkgroupState,
    run: &mut impl FnMut(&mut Strand, &mut WorkgroupState) -> Stop,
) -> CycleCheck {
    let before = strand.clone();
    workgroup.changed_memory = false;
    let mut iterations = 0;
    let outcome = loop {
        workgroup.fuel = 1;
        let stop = run(strand, workgroup);
        iterations += 1;
        match stop {
            Stop::OutOfFuel(..) if workgroup.changed_memory => break CycleCheck::Stopped(stop),
            Stop::OutOfFuel(kind, span) if strand.has_same_state(&before) => break CycleCheck::Cycle(kind, span),
            Stop::OutOfFuel(..) if iterations < LONGEST_CYCLE => {}
            _ => break CycleCheck::Stopped(stop),
        }
    };
    workgroup.fuel = FUEL_BETWEEN_CYCLE_CHECKS;
    outcome
}
