//! The waits among the lanes of one subgroup. They reach the scheduler only where lanes are scheduled independently.

use super::strands::{Scheduled, State, Strands};
use crate::exec::{Fault, GiveUp, Observer, named_lanes, sync_members, sync_subgroups};
use crate::mask::{MAX_LANES, Mask};
use crate::step::{Plan, Wait};
use warpcheck_ir::{Error, Span};

/// The lanes that wait at a sync on a member mask.
struct MemberWaits {
    waiting: Mask,
    /// By lane.
    masks: Vec<u32>,
    live: Mask,
}

impl MemberWaits {
    fn of(strands: &Strands, plan: &Plan) -> Option<MemberWaits> {
        let is_at_members = |state| matches!(state, State::Blocked(Wait::Members { .. }));
        if !strands.any(is_at_members) {
            return None;
        }
        let mut waits = MemberWaits { waiting: Mask::NONE, masks: vec![0; MAX_LANES], live: strands.live() };
        for Scheduled { strand, .. } in strands.list.iter().filter(|scheduled| is_at_members(scheduled.state)) {
            let masks = strand.registers.of(strand.last_step(plan).operand(0));
            for lane in strand.active().lanes() {
                waits.waiting.insert(lane);
                waits.masks[lane] = masks[lane];
            }
        }
        Some(waits)
    }

    /// Each set of lanes that wait for each other, with the live lanes that it names and that are not in it.
    fn groups(&self, plan: &Plan) -> impl Iterator<Item = (Mask, Mask)> {
        let size = plan.subgroup_size();
        let groups = self.waiting.group_by(move |lane| (lane / size, self.masks[lane]));
        groups.map(|(_, group)| (group, (named_lanes(plan, &group, &self.masks) & self.live) - group))
    }
}

/// Lets the lanes go on that have all those which they wait for. Tells whether there were any.
pub fn serve(strands: &mut Strands, plan: &Plan, observer: &mut impl Observer) -> Result<bool, GiveUp> {
    let has_reconverged = |scheduled: &Scheduled, _| !scheduled.strand.control.shares_subgroups;
    let reconverged = pass_subgroup_ops(strands, plan, observer, has_reconverged)?;
    let Some(waits) = MemberWaits::of(strands, plan) else { return Ok(reconverged) };
    let complete = waits.groups(plan).filter(|(_, missing)| missing.is_empty());
    let lanes = complete.fold(Mask::NONE, |lanes, (group, _)| lanes | group);
    pass_member_syncs(strands, plan, observer, &waits, lanes)?;
    Ok(reconverged || !lanes.is_empty())
}

/// Passes the ops that work on whichever lanes are active.
pub fn stop_waiting_to_reconverge(
    strands: &mut Strands,
    plan: &Plan,
    observer: &mut impl Observer,
) -> Result<bool, GiveUp> {
    pass_subgroup_ops(strands, plan, observer, |_, needs_all| !needs_all)
}

/// Reports the lanes that others wait for in vain, and lets those go on. Tells whether there were any.
pub fn release_incomplete(strands: &mut Strands, plan: &Plan, observer: &mut impl Observer) -> Result<bool, GiveUp> {
    let Some(waits) = MemberWaits::of(strands, plan) else {
        return pass_subgroup_ops(strands, plan, observer, |_, _| true);
    };
    for (group, missing) in waits.groups(plan) {
        let span = strands.list.iter().find_map(|scheduled| span_of_members(scheduled, &group)).unwrap_or_default();
        observer.fault(&Fault::MissingLanes { present: group.count(), span }, &missing)?;
    }
    pass_member_syncs(strands, plan, observer, &waits, waits.waiting)?;
    Ok(true)
}

/// Values move between lanes in the registers of one strand, so lanes that meet from two strands cannot exchange any.
pub fn refuse_exchange_between_strands(strands: &Strands, plan: &Plan) -> warpcheck_ir::Result<()> {
    let Some(waits) = MemberWaits::of(strands, plan) else { return Ok(()) };
    for (group, _) in waits.groups(plan).filter(|(_, missing)| missing.is_empty()) {
        for scheduled in strands.list.iter().filter(|scheduled| !scheduled.strand.active().covers(&group)) {
            let exchanges = matches!(scheduled.state, State::Blocked(Wait::Members { exchanges: true, .. }));
            if let Some(span) = span_of_members(scheduled, &group).filter(|_| exchanges) {
                let message = "lanes of one warp exchange values from different ops, or from different iterations";
                return Err(Error::unsupported(message).at(span));
            }
        }
    }
    Ok(())
}

/// The sync at which some of these lanes wait, if they are in this strand.
fn span_of_members(scheduled: &Scheduled, lanes: &Mask) -> Option<Span> {
    let State::Blocked(Wait::Members { span, .. }) = scheduled.state else { return None };
    (!(scheduled.strand.active() & *lanes).is_empty()).then_some(span)
}

fn pass_member_syncs(
    strands: &mut Strands,
    plan: &Plan,
    observer: &mut impl Observer,
    waits: &MemberWaits,
    lanes: Mask,
) -> Result<(), GiveUp> {
    sync_members(observer, plan, &lanes, &waits.masks)?;
    for position in 0..strands.list.len() {
        let passing = strands.list[position].strand.active() & lanes;
        if !passing.is_empty() {
            strands.release(position, passing, plan);
        }
    }
    Ok(())
}

/// `passes` is told whether the op needs all the lanes of a subgroup.
fn pass_subgroup_ops(
    strands: &mut Strands,
    plan: &Plan,
    observer: &mut impl Observer,
    passes: impl Fn(&Scheduled, bool) -> bool,
) -> Result<bool, GiveUp> {
    let mut any_passed = false;
    for scheduled in &mut strands.list {
        if let State::Blocked(Wait::Subgroup { whole, span }) = scheduled.state
            && passes(scheduled, whole)
        {
            sync_subgroups(observer, plan, &scheduled.strand.active(), whole.then_some(span))?;
            scheduled.state = State::Ready;
            any_passed = true;
        }
    }
    Ok(any_passed)
}
