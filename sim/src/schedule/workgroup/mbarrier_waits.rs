//! The waits for an mbarrier's phase. They reach the scheduler only if that phase has yet to end.

use super::strands::{Scheduled, State, Strands};
use crate::exec::{GiveUp, MbarrierOperands, Mbarriers, Observer, Stall, StalledOn};
use crate::step::{Plan, Wait};

/// Waits that give up this often in a row, with no change to any mbarrier, are taken to be in an endless loop.
const MAX_TIMEOUTS: u32 = 4096;

/// Lets the lanes go on whose phase has ended. Tells whether there were any.
pub fn serve(
    mbarriers: &Mbarriers,
    strands: &mut Strands,
    plan: &Plan,
    observer: &mut impl Observer,
) -> Result<bool, GiveUp> {
    let mut any_passed = false;
    for position in 0..strands.list.len() {
        let Scheduled { strand, state: State::Blocked(Wait::Mbarrier { .. }) } = &mut strands.list[position] else {
            continue;
        };
        let step = strand.last_step(plan);
        let passed = mbarriers.pass(&mut strand.registers, step, observer)?;
        if !passed.is_empty() {
            strands.release(position, passed, plan);
            any_passed = true;
        }
    }
    Ok(any_passed)
}

/// Lets the waits fail that may. Tells whether there were any.
pub fn time_out(mbarriers: &mut Mbarriers, strands: &mut Strands) -> bool {
    if mbarriers.timeouts >= MAX_TIMEOUTS {
        return false;
    }
    let mut any_failed = false;
    for scheduled in &mut strands.list {
        if let State::Blocked(Wait::Mbarrier { may_fail: true, .. }) = scheduled.state {
            scheduled.state = State::Ready;
            any_failed = true;
        }
    }
    mbarriers.timeouts += u32::from(any_failed);
    any_failed
}

pub fn stalls(mbarriers: &Mbarriers, strands: &Strands, plan: &Plan) -> Vec<Stall> {
    let mut stalls = Vec::new();
    for Scheduled { strand, state } in &strands.list {
        let State::Blocked(Wait::Mbarrier { span, .. }) = *state else { continue };
        for (operands, waiting) in MbarrierOperands::of_active_lanes(&strand.registers, strand.last_step(plan)) {
            let on = StalledOn::Mbarrier { offset: operands.offset, state: mbarriers.state(operands) };
            stalls.push(Stall { on, waiting, span });
        }
    }
    // A wrong count of bytes is a cause, and the other waits are likely to be its effects.
    stalls.sort_by_key(|stall| (!stall.on.lacks_only_bytes(), stall.waiting.first()));
    stalls
}
