//! Turns races into findings.

use super::race::{Cause, Race, RaceSink};
use crate::observe::{Context, Findings, Key, Regions};
use std::cell::RefCell;
use warpcheck_ir::{Finding, FindingKind, Queue, Space};

#[derive(Clone, Copy)]
pub struct RaceReporter<'a> {
    pub context: Context<'a>,
    pub regions: Regions<'a>,
    pub findings: &'a RefCell<Findings>,
}

impl RaceSink for RaceReporter<'_> {
    #[inline]
    fn add(&self, race: Race) {
        let sites = &self.context.plan.sites;
        let mut findings = self.findings.borrow_mut();
        let key = race.key(sites);
        let describe = || self.describe(&race);
        if race.load(sites).is_some() {
            findings.add_unconfirmed(key, [race.earlier.workgroup, race.later.workgroup], describe);
        } else {
            findings.add(key, 1, race.later.workgroup, describe);
        }
    }

    fn wants(&self, key: &Key) -> bool {
        !self.findings.borrow().is_saturated(key)
    }
}

impl RaceReporter<'_> {
    pub fn describe(&self, race: &Race) -> Finding {
        let context = self.context;
        let region = self.regions.get(race.buffer);
        let accesses = [race.earlier, race.later];
        let [earlier_span, later_span] = accesses.map(|access| context.plan.sites[access.site as usize].span);
        let [earlier_verb, later_verb] = accesses.map(|access| context.plan.sites[access.site as usize].verb());
        let [earlier_thread, later_thread] = accesses.map(|access| context.describe_lane(access.thread));
        let [first, second] = accesses.map(|access| context.describe_thread(access.workgroup, access.thread));

        let element = region.describe(race.offset);
        let lack =
            if let Cause::NoProxyFence = race.cause { "no proxy fence between them" } else { "nothing to order them" };
        let message = format!("{first} {earlier_verb} {element} and {second} {later_verb} it, with {lack}");
        let mut finding = Finding::new(FindingKind::DataRace, message);
        if earlier_span == later_span && earlier_verb == later_verb {
            finding = finding.label(later_span, format!("each of them {later_verb} it here"));
        } else {
            finding = finding.label(later_span, format!("{later_thread} {later_verb} it here"));
            finding = finding.label(earlier_span, format!("{earlier_thread} {earlier_verb} it here"));
        }

        let memory = if region.space == Space::Global { "global" } else { "workgroup" };
        if let Cause::UnfencedBarrier(span) = race.cause {
            finding = finding.label(span, format!("this barrier does not fence {memory} memory"));
        }
        let barrier = format!("a barrier that fences {memory} memory");
        let hint: &str = match race.cause {
            Cause::UnfencedBarrier(_) => &format!("make that barrier fence {memory} memory"),
            Cause::NoBarrier if earlier_span > later_span => &format!(
                "if they are in different iterations of a loop, {barrier} at the end of its body would order them"
            ),
            Cause::NoBarrier => &format!("{barrier}, just before {later_thread} {later_verb} it, would order them"),
            Cause::NarrowScope => "an atomic is atomic only among the threads of its scope: widen the scope of both",
            Cause::OtherWorkgroup => {
                "no barrier orders two workgroups: give each its own elements, or use atomics, or a release and \
                 an acquire at device scope"
            }
            Cause::InFlight => {
                "the copy may still be in flight: wait for it, and then pass a barrier before another thread uses \
                 it"
            }
            Cause::InQueue(Queue::Mbarrier) => {
                "the copy may still be in flight: wait for the phase of its mbarrier, which must expect its bytes"
            }
            Cause::InQueue(Queue::Bulk) => {
                "the copy may still be in flight: commit its bulk group, and wait until few enough groups are \
                 pending"
            }
            Cause::InQueue(Queue::Wgmma) => {
                "the wgmma may still be reading: commit its group, and wait until few enough groups are pending \
                 before the buffer is released"
            }
            Cause::WaitedElsewhere => {
                "only the thread that waits for an asynchronous op knows that it is over: put a barrier, or the \
                 arrival that releases the buffer, after that wait"
            }
            Cause::NoProxyFence => {
                "TMA and wgmma see an ordinary write only after `fence.proxy.async`: put one after the write, \
                 before the barrier"
            }
            Cause::SameStore => "they store different values: let one thread store, or use an atomic",
        };
        finding.hint(hint)
    }
}
