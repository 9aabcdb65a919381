//! Finds the races in which an access of the async proxy takes part: a TMA copy, or a `wgmma`'s read.
//!
//! Those move whole tiles, and stay in flight across barriers, so neither shadow cells nor logs of barrier intervals
//! suit them. Each execution of a site is one record instead. Two records are first compared by their ranges and as
//! sets of threads, and lane by lane only if that leaves a doubt. That is exact, and quick enough for the screen too.
//!
//! In global memory it only keeps the asynchronous writes. To the other checks, an access there is one that the
//! issuing thread makes at once.

mod record;

use super::clock::Clock;
use super::happens_before::HappensBefore;
use super::race::{Cause, Party};
use super::{Race, RaceSink};
use crate::exec::{Access, AccessEvent, Leaving, Observed, Observer, SyncEvent};
use crate::mask::Mask;
use crate::step::{Plan, Registers, Site, Step};
use record::{Progress, Record, Records, is_atomic};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use warpcheck_ir::{ProxySync, Queue, Space};

/// Records are not worth retiring while there are fewer.
const MIN_RETIRED: usize = 1024;

/// A proxy fence by some lanes of one subgroup.
struct Fence {
    lanes: Mask,
    time: u64,
    /// All that happens before it.
    clock: Clock,
}

#[derive(Default)]
struct ReadsAndWrites {
    reads: Records,
    writes: Records,
}

/// The check of one workgroup.
pub struct ProxyCheck<'a> {
    plan: &'a Plan,
    /// The buffers that the async proxy uses. `None` if they are not known before the run.
    buffers: Option<FxHashSet<u32>>,
    order: HappensBefore,
    generic: ReadsAndWrites,
    asynchronous: ReadsAndWrites,
    /// In the order of their times.
    fences: Vec<Fence>,
    /// The number of records at which they are next retired.
    limit: usize,
}

/// The access that is being checked.
struct Later<'a> {
    access: &'a Access<'a>,
    hull: Range<usize>,
    issuer: Option<usize>,
    threads: Mask,
    serial: u64,
}

impl<'a> ProxyCheck<'a> {
    pub fn is_needed(plan: &Plan) -> bool {
        plan.sites.iter().any(|site| site.queue.is_some())
    }

    pub fn new(plan: &'a Plan, workgroup: u64) -> ProxyCheck<'a> {
        let asynchronous_sites = plan.sites.iter().filter(|site| site.queue.is_some());
        ProxyCheck {
            plan,
            buffers: asynchronous_sites.map(|site| Some(site.buffer?.0)).collect(),
            order: HappensBefore::new(plan, Space::Workgroup, workgroup),
            generic: ReadsAndWrites::default(),
            asynchronous: ReadsAndWrites::default(),
            fences: Vec::new(),
            limit: MIN_RETIRED,
        }
    }

    pub fn restart(&mut self, workgroup: u64) {
        self.order = HappensBefore::new(self.plan, Space::Workgroup, workgroup);
        self.all_records().into_iter().for_each(Records::clear);
        self.fences.clear();
    }

    fn all_records(&mut self) -> [&mut Records; 4] {
        let ProxyCheck { generic, asynchronous, .. } = self;
        [&mut generic.reads, &mut generic.writes, &mut asynchronous.reads, &mut asynchronous.writes]
    }

    /// `serial` is what a [`Race`] calls the access.
    pub fn access(&mut self, access: &Access, serial: u64, mut report: impl FnMut(Race)) {
        let site = access.site;
        let writes = site.kind.writes();
        let is_recorded = match access.region.space {
            Space::Private => return,
            _ if self.buffers.as_ref().is_some_and(|buffers| !buffers.contains(&access.buffer)) => return,
            Space::Workgroup => true,
            Space::Global => writes && site.queue.is_some(),
        };
        if !is_recorded && !self.asynchronous.writes.list.iter().any(|record| record.buffer == access.buffer) {
            return;
        }
        let access = &Access { lanes: &site.demanded(access.lanes), ..*access };
        let Some(hull) = access.exact_hull() else { return };
        let issuer = site.is_offloaded.then_some(self.order.issuer);
        let later = Later { access, hull, issuer, threads: issuer.map_or(*access.lanes, Mask::of_lane), serial };

        let judge = Judge { sites: &self.plan.sites, order: &self.order, fences: &self.fences, later: &later };
        judge.check(&mut self.asynchronous.writes, &mut report);
        if writes {
            judge.check(&mut self.asynchronous.reads, &mut report);
        }
        if site.queue.is_some() {
            judge.check(&mut self.generic.writes, &mut report);
            if writes {
                judge.check(&mut self.generic.reads, &mut report);
            }
        }
        if writes && (site.queue.is_some() || site.kind.is_asynchronous()) {
            judge.note_replaced(&mut self.generic.writes);
        }

        if is_recorded {
            let proxy = if site.queue.is_some() { &mut self.asynchronous } else { &mut self.generic };
            let records = if writes { &mut proxy.writes } else { &mut proxy.reads };
            records.insert(Record::new(access, later.hull, issuer, self.order.now, serial));
        }
    }

    pub fn sync(&mut self, event: SyncEvent, lanes: &Mask) {
        let time = self.order.now;
        let commit =
            |is_in_queue: bool, commits: u32| is_in_queue.then_some(Progress::InFlight { commits: commits + 1 });
        let land =
            |is_in_queue: bool, commits, pending| (is_in_queue && commits > pending).then_some(Progress::Over(time));
        let sites = &self.plan.sites;
        match event {
            SyncEvent::AsyncCommit => self.generic.writes.advance(sites, lanes, |_, commits| commit(true, commits)),
            SyncEvent::AsyncWait { pending } => {
                self.generic.writes.advance(sites, lanes, |_, commits| land(true, commits, pending));
            }
            SyncEvent::Proxy(ProxySync::Commit(queue)) => {
                self.advance(lanes, |site, commits| commit(site.queue == Some(queue), commits));
            }
            SyncEvent::Proxy(ProxySync::Wait { queue, pending, only_reads }) => self.advance(lanes, |site, commits| {
                land(site.queue == Some(queue) && !(only_reads && site.kind.writes()), commits, pending)
            }),
            SyncEvent::CountOn { barrier } => self.advance(lanes, |site, _| {
                (site.queue == Some(Queue::Mbarrier)).then_some(Progress::CountedOn { barrier, time })
            }),
            SyncEvent::Proxy(ProxySync::Fence) => {
                for (_, lanes) in lanes.group_by(|lane| lane / self.plan.subgroup_size()) {
                    let clock = self.order.release_clock_of_all(&lanes);
                    self.fences.push(Fence { lanes, time: self.order.now, clock });
                }
            }
            SyncEvent::Barrier { fenced, .. } if fenced.workgroup => {
                self.order.sync(event, lanes);
                self.retire_if_many();
            }
            SyncEvent::Fence { .. } | SyncEvent::LoadEnded { .. } => {}
            _ => self.order.sync(event, lanes),
        }
    }

    fn advance(&mut self, threads: &Mask, next: impl Fn(&Site, u32) -> Option<Progress>) {
        self.asynchronous.reads.advance(&self.plan.sites, threads, &next);
        self.asynchronous.writes.advance(&self.plan.sites, threads, &next);
    }

    /// After a barrier, drops the records that nothing can race with any more.
    fn retire_if_many(&mut self) {
        let count = |check: &mut Self| check.all_records().iter().map(|records| records.list.len()).sum::<usize>();
        if count(self) < self.limit {
            return;
        }
        let ProxyCheck { plan, order, generic, asynchronous, fences, .. } = self;
        for records in [&mut generic.reads, &mut generic.writes, &mut asynchronous.reads, &mut asynchronous.writes] {
            records.retain(|record| {
                !precedes(order, record, &plan.lanes)
                    || !is_fenced(order, fences, record, &record.needs_fence, &plan.lanes)
            });
        }
        self.limit = MIN_RETIRED + 2 * count(self);
    }
}

/// Whether it is quick to see that all of the record happens before what each of `threads` does now.
fn precedes(order: &HappensBefore, record: &Record, threads: &Mask) -> bool {
    match record.progress {
        Progress::InFlight { .. } => false,
        Progress::CountedOn { barrier, time } => order.have_seen_phase(barrier, time, threads),
        Progress::Over(time) => order.all_precede(&record.threads(), time, threads),
    }
}

/// Whether a proxy fence lies between the writes of these lanes of the record and what each of `threads` does now.
fn is_fenced(order: &HappensBefore, fences: &[Fence], record: &Record, writers: &Mask, threads: &Mask) -> bool {
    let Progress::Over(written) = record.progress else { return writers.is_empty() };
    let mut later_fences = fences.iter().rev().take_while(|fence| fence.time > written);
    let mut unfenced = *writers;
    while !unfenced.is_empty() {
        let Some(fence) = later_fences.next() else { return false };
        let time = fence.time;
        let reaches = |thread| fence.lanes.lanes().any(|lane| order.precedes(lane, time, thread));
        let fenced = order.known_to(&fence.clock, &unfenced, written);
        if !fenced.is_empty() && (order.all_precede(&fence.lanes, time, threads) || threads.lanes().all(reaches)) {
            unfenced = unfenced - fenced;
        }
    }
    true
}

/// Compares one access with the records of earlier ones.
struct Judge<'a> {
    sites: &'a [Site],
    order: &'a HappensBefore,
    fences: &'a [Fence],
    later: &'a Later<'a>,
}

impl Judge<'_> {
    fn check(&self, records: &mut Records, report: &mut impl FnMut(Race)) {
        let Later { access, hull, threads, .. } = self.later;
        let reads_in_proxy = access.site.queue.is_some() && !access.site.kind.writes();
        for record in records.list.iter_mut().filter(|record| record.may_overlap(access.buffer, hull)) {
            if is_atomic(access.site) && is_atomic(&self.sites[record.site as usize]) {
                continue;
            }
            if !record.precedes.covers(threads) && precedes(self.order, record, threads) {
                record.precedes = record.precedes | *threads;
            }
            let is_ordered = record.precedes.covers(threads);
            let mut may_lack_fence =
                reads_in_proxy && !record.needs_fence.is_empty() && !record.fenced_for.covers(threads);
            if may_lack_fence && self.is_fenced_by_subgroup(record) {
                record.fenced_for = record.fenced_for | *threads;
                may_lack_fence = false;
            }
            if !is_ordered || may_lack_fence {
                self.check_lanes(record, may_lack_fence, report);
            }
        }
    }

    /// Each subgroup may rely on a fence of its own.
    fn is_fenced_by_subgroup(&self, record: &Record) -> bool {
        let mut subgroups = self.later.threads.group_by(|thread| self.order.subgroup_of(thread));
        subgroups.all(|(_, threads)| is_fenced(self.order, self.fences, record, &record.needs_fence, &threads))
    }

    fn check_lanes(&self, record: &Record, may_lack_fence: bool, report: &mut impl FnMut(Race)) {
        let Later { access, issuer, serial, .. } = *self.later;
        let order = self.order;
        record.for_each_overlap(self.sites, access, |lane, later_lane, address| {
            let earlier = record.thread(lane);
            let thread = issuer.unwrap_or(later_lane);
            let queue = self.sites[record.site as usize].queue;
            let lacks_fence = || {
                record.needs_fence.has(lane)
                    && !is_fenced(order, self.fences, record, &Mask::of_lane(lane), &Mask::of_lane(thread))
            };
            let cause = match record.progress {
                Progress::InFlight { .. } => queue.map_or(Cause::InFlight, Cause::InQueue),
                Progress::CountedOn { barrier, time }
                    if !order.have_seen_phase(barrier, time, &Mask::of_lane(thread)) =>
                {
                    Cause::InQueue(Queue::Mbarrier)
                }
                Progress::Over(time) if !order.precedes(earlier, time, thread) => {
                    if queue.is_some() {
                        Cause::WaitedElsewhere
                    } else {
                        Cause::NoBarrier
                    }
                }
                _ if may_lack_fence && lacks_fence() => Cause::NoProxyFence,
                _ => return,
            };
            let workgroup = order.workgroup;
            report(Race {
                earlier: Party { workgroup, thread: earlier, site: record.site, serial: record.serial },
                later: Party { workgroup, thread, site: access.site_index, serial },
                buffer: access.buffer,
                offset: address as i64,
                cause,
            });
        });
    }

    /// An ordinary write needs no fence once an asynchronous one has replaced its bytes.
    fn note_replaced(&self, writes: &mut Records) {
        let Later { access, hull, .. } = self.later;
        for record in &mut writes.list {
            if record.may_overlap(access.buffer, hull) && !record.needs_fence.is_empty() {
                let mut replaced = Mask::NONE;
                record.for_each_overlap(self.sites, access, |lane, _, _| replaced.insert(lane));
                record.needs_fence = record.needs_fence - replaced;
            }
        }
    }
}

/// Reports what a [`ProxyCheck`] of each workgroup finds.
pub struct ProxyRaces<'a> {
    sink: &'a dyn RaceSink,
    current: ProxyCheck<'a>,
    suspended: FxHashMap<u64, ProxyCheck<'a>>,
    serial: u64,
}

impl<'a> ProxyRaces<'a> {
    /// `None` for a plan that does not use the async proxy.
    pub fn new(plan: &'a Plan, sink: &'a dyn RaceSink) -> Option<ProxyRaces<'a>> {
        let races =
            || ProxyRaces { sink, current: ProxyCheck::new(plan, 0), suspended: FxHashMap::default(), serial: 0 };
        ProxyCheck::is_needed(plan).then(races)
    }
}

impl Observer for ProxyRaces<'_> {
    fn enter_workgroup(&mut self, number: u64) {
        match self.suspended.remove(&number) {
            Some(check) => self.current = check,
            None => self.current.restart(number),
        }
    }

    fn leave_workgroup(&mut self, why: Leaving) -> Observed {
        if why == Leaving::Suspended {
            let fresh = ProxyCheck::new(self.current.plan, 0);
            let check = std::mem::replace(&mut self.current, fresh);
            self.suspended.insert(check.order.workgroup, check);
        }
        Ok(())
    }

    fn before_access(&mut self, access: &AccessEvent, _: &mut Registers, _: &Step) -> Observed {
        self.current.access(access, self.serial, |race| self.sink.add(race));
        self.serial += 1;
        Ok(())
    }

    fn sync(&mut self, event: SyncEvent, lanes: &Mask) -> Observed {
        self.current.sync(event, lanes);
        Ok(())
    }
}
