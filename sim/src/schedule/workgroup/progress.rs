//! Runs a strand, and tells a loop that gets nowhere from one that is only long.
//!
//! A spin on plain memory is the one wait that no op announces. It shows in that the strand comes back to a state that
//! it has been in, with no write to memory in between.

use super::strands::{Scheduled, State};
use crate::exec::{Stop, Strand, WorkgroupState};
use crate::step::LoopKind;

/// How long a strand runs between two looks at whether it is getting anywhere.
const FUEL_PER_STRETCH: u32 = 4096;
/// How many such stretches a spin gets before others have their turn, even if it keeps changing its state.
const BUSY_STRETCHES: u32 = 256;
/// The longest cycle, in iterations, that is recognised.
const LONGEST_CYCLE: usize = 8;

/// Runs a strand until it ends, waits or is stuck, and tells whether it got anywhere. `run` takes the fuel.
pub fn advance(
    scheduled: &mut Scheduled,
    workgroup: &mut WorkgroupState,
    run: &mut impl FnMut(&mut Strand, &mut WorkgroupState, u32) -> Stop,
) -> Result<bool, Stop> {
    let Scheduled { strand, state } = scheduled;
    let mut may_be_stuck = matches!(state, State::Stuck(..));
    let mut stretches = 0;
    *state = loop {
        let stop = if may_be_stuck {
            match look_for_cycle(strand, workgroup, run) {
                Ok(stuck) => {
                    *state = stuck;
                    return Ok(stretches > 0);
                }
                Err(stop) => stop,
            }
        } else {
            stretches += 1;
            run(strand, workgroup, FUEL_PER_STRETCH)
        };
        match stop {
            Stop::Done => break State::Done,
            Stop::Wait(wait) => break State::Blocked(wait),
            Stop::OutOfFuel(LoopKind::Spin, _) if stretches >= BUSY_STRETCHES => break State::Ready,
            Stop::OutOfFuel(..) => may_be_stuck = !may_be_stuck,
            Stop::Host(_) | Stop::Aborted | Stop::TimedOut(_) | Stop::GaveUp => return Err(stop),
        }
    };
    Ok(true)
}

/// Runs a few iterations one at a time. Gives the strand's state if it is stuck, and else where it stopped.
fn look_for_cycle(
    strand: &mut Strand,
    workgroup: &mut WorkgroupState,
    run: &mut impl FnMut(&mut Strand, &mut WorkgroupState, u32) -> Stop,
) -> Result<State, Stop> {
    let before = strand.clone();
    workgroup.changed_memory = false;
    let mut iterations = 0;
    loop {
        let stop = run(strand, workgroup, 1);
        iterations += 1;
        match stop {
            Stop::OutOfFuel(..) if workgroup.changed_memory => return Err(stop),
            Stop::OutOfFuel(kind, span) if strand.has_same_state(&before) => return Ok(State::Stuck(kind, span)),
            Stop::OutOfFuel(..) if iterations < LONGEST_CYCLE => {}
            _ => return Err(stop),
        }
    }
}
