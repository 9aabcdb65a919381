//! Passes the waits at which a strand has all the lanes that it needs. The scheduler has the others.

use super::{Fault, Flow, Machine, Observed, Observer, Stop, SyncEvent};
use crate::mask::Mask;
use crate::step::{Barrier, Plan, Step, Wait};
use warpcheck_ir::Span;

impl<O: Observer> Machine<'_, O> {
    #[inline(always)]
    pub(super) fn barrier(&mut self, barrier: &Barrier) -> Flow {
        if !self.r.active.covers(&self.plan.lanes) {
            return Err(Stop::Wait(Wait::Barrier(*barrier)));
        }
        Ok(self.observer.sync(SyncEvent::Barrier { fenced: barrier.fenced, span: barrier.span }, &self.plan.lanes)?)
    }

    #[inline(never)]
    pub(super) fn issue(&mut self, issuer: usize) -> Flow {
        Ok(self.observer.sync(SyncEvent::Issue, &Mask::of_lane(issuer))?)
    }

    pub(super) fn wait(&mut self, wait: Wait, step: &Step) -> Flow {
        let active = &self.r.active;
        match wait {
            Wait::Barrier(barrier) => self.barrier(&barrier),
            Wait::Subgroup { whole, span } if !self.control.shares_subgroups => {
                Ok(sync_subgroups(self.observer, self.plan, active, whole.then_some(span))?)
            }
            Wait::Members { .. } => {
                let masks = self.r.of(step.operand(0));
                if !active.covers(&named_lanes(self.plan, active, masks)) {
                    return Err(Stop::Wait(wait));
                }
                Ok(sync_members(self.observer, self.plan, active, masks)?)
            }
            Wait::Mbarrier { .. } => {
                let passed = self.workgroup.mbarriers.pass(self.r, step, self.observer)?;
                if passed.covers(&self.r.active) { Ok(()) } else { Err(Stop::Wait(wait)) }
            }
            Wait::Subgroup { .. } | Wait::NamedBarrier { .. } => Err(Stop::Wait(wait)),
        }
    }
}

/// Synchronises the `active` lanes of each subgroup. `needs_all` is the span of the op, if no lane may be missing
/// there.
pub fn sync_subgroups(observer: &mut impl Observer, plan: &Plan, active: &Mask, needs_all: Option<Span>) -> Observed {
    observer.sync(SyncEvent::Subgroups, active)?;
    let Some(span) = needs_all.filter(|_| !active.covers(&plan.lanes)) else { return Ok(()) };
    let size = plan.subgroup_size();
    let missing = (active.whole_groups(size) & plan.lanes) - *active;
    for (subgroup, missing) in missing.group_by(|lane| lane / size) {
        let present = active.part(subgroup * size, size).count_ones().into();
        observer.fault(&Fault::MissingLanes { present, span }, &missing)?;
    }
    Ok(())
}

/// The lanes that the member masks of `lanes` name. Each mask counts from the first lane of its subgroup.
pub fn named_lanes(plan: &Plan, lanes: &Mask, masks: &[u32]) -> Mask {
    let size = plan.subgroup_size();
    let mut named = Mask::NONE;
    for lane in lanes.lanes() {
        let first = lane & !(size - 1);
        named.0[first / 64] |= (u64::from(masks[lane]) & crate::mask::low_bits(size)) << (first % 64);
    }
    named & plan.lanes
}

/// Those of `lanes` that have the same member mask, and are in it, meet within each subgroup.
pub fn sync_members(observer: &mut impl Observer, plan: &Plan, lanes: &Mask, masks: &[u32]) -> Observed {
    let size = plan.subgroup_size();
    let members = lanes.filter(|lane| u64::from(masks[lane]) >> (lane & (size - 1)) & 1 != 0);
    members.group_by(|lane| masks[lane]).try_for_each(|(_, alike)| observer.sync(SyncEvent::Subgroups, &alike))
}
