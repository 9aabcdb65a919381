//! A race, and how it is reported.

use crate::observe::{Context, Findings, Key, Regions};
use crate::step::Site;
use std::cell::RefCell;
use warpcheck_ir::{Finding, FindingKind, Queue, Space, Span};

#[derive(Clone, Copy)]
pub struct Race {
    /// In the order in which the simulator made them.
    pub earlier: Party,
    pub later: Party,
    pub buffer: u32,
    /// Of a byte that both touch.
    pub offset: i64,
    pub cause: Cause,
}

/// One of the two accesses of a race.
#[derive(Clone, Copy)]
pub struct Party {
    pub workgroup: u64,
    pub thread: usize,
    pub site: u32,
    /// How many accesses the observer had heard of before it, where they are checked as they happen.
    pub serial: u64,
}

/// Why nothing orders the two, as far as that suggests a cure.
#[derive(Clone, Copy)]
pub enum Cause {
    /// They are atomics, and one thread is outside the other's scope.
    NarrowScope,
    OtherWorkgroup,
    /// The earlier is an asynchronous store that its thread has not waited for.
    InFlight,
    /// The earlier is an access in the async proxy that is not known to be over.
    InQueue(Queue),
    /// The earlier is an access in the async proxy, and only another thread knows that it is over.
    WaitedElsewhere,
    NoProxyFence,
    /// This barrier is between them, but does not fence their memory.
    UnfencedBarrier(Span),
    /// They are lanes of one store.
    SameStore,
    NoBarrier,
}

impl Race {
    pub fn key(&self, sites: &[Site]) -> Key {
        Key::of_race(sites[self.earlier.site as usize].span, sites[self.later.site as usize].span)
    }

    /// The party that only reads, if there is one. A read in the async proxy is always used, and does not count.
    pub fn load(&self, sites: &[Site]) -> Option<Party> {
        [self.earlier, self.later].into_iter().find(|party| {
            let site = &sites[party.site as usize];
            !site.kind.writes() && site.queue.is_none()
        })
    }
}

/// Where races go.
pub trait RaceSink {
    fn add(&self, race: Race);

    /// Whether there is still a point in looking for races with this key.
    fn wants(&self, key: &Key) -> bool;
}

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
        match race.load(sites) {
            Some(_) => {
                findings.add_unconfirmed(race.key(sites), [race.earlier.workgroup, race.later.workgroup], || {
                    self.describe(&race)
                })
            }
            None => findings.add(race.key(sites), 1, race.later.workgroup, || self.describe(&race)),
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
        let parties = [race.earlier, race.later];
        let [earlier_span, later_span] = parties.map(|party| context.plan.sites[party.site as usize].span);
        let [earlier_verb, later_verb] = parties.map(|party| context.plan.sites[party.site as usize].verb());
        let [earlier_thread, later_thread] = parties.map(|party| context.describe_lane(party.thread));
        let [first, second] = parties.map(|party| context.describe_thread(party.workgroup, party.thread));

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
        match race.cause {
            Cause::NarrowScope => finding.hint("an atomic is atomic only among the threads of its scope: widen the scope of both"),
            Cause::OtherWorkgroup => finding.hint("no barrier orders two workgroups: give each its own elements, or use atomics, or a release and an acquire at device scope"),
            Cause::InFlight => finding.hint("the copy may still be in flight: wait for it, and then pass a barrier before another thread uses it"),
            Cause::InQueue(Queue::Mbarrier) => finding.hint("the copy may still be in flight: wait for the phase of its mbarrier, which must expect its bytes"),
            Cause::InQueue(Queue::Bulk) => finding.hint("the copy may still be in flight: commit its bulk group, and wait until few enough groups are pending"),
            Cause::InQueue(Queue::Wgmma) => finding.hint("the wgmma may still be reading: commit its group, and wait until few enough groups are pending before the buffer is released"),
            Cause::WaitedElsewhere => finding.hint("only the thread that waits for an asynchronous op knows that it is over: put a barrier, or the arrival that releases the buffer, after that wait"),
            Cause::NoProxyFence => finding.hint("TMA and wgmma see an ordinary write only after `fence.proxy.async`: put one after the write, before the barrier"),
            Cause::UnfencedBarrier(span) => finding.label(span, format!("this barrier does not fence {memory} memory")).hint(format!("make that barrier fence {memory} memory")),
            Cause::SameStore => finding.hint("they store different values: let one thread store, or use an atomic"),
            Cause::NoBarrier if earlier_span > later_span => finding.hint(format!("if they are in different iterations of a loop, a barrier that fences {memory} memory at the end of its body would order them")),
            Cause::NoBarrier => finding.hint(format!("a barrier that fences {memory} memory, just before {later_thread} {later_verb} it, would order them")),
        }
    }
}
