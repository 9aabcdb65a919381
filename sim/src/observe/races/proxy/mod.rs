//! Finds the races in which an access of the async proxy takes part: a TMA copy, or a `wgmma`'s read.
//!
//! Those move whole tiles, and stay in flight across barriers, so neither shadow cells nor logs of barrier intervals
//! suit them. Each execution of a site is one record instead. Two records are first compared by their ranges and as
//! sets of threads, and lane by lane only if that leaves a doubt. That is exact, and quick enough for the screen too.
//!
//! In global memory it only keeps the asynchronous writes. To the other checks, an access there is one that the
//! issuing thread makes at once.

mod compare;
mod observer;
mod record;

pub use observer::ProxyRaces;

use super::Race;
use super::happens_before::HappensBefore;
use crate::exec::{Access, SyncEvent};
use crate::mask::Mask;
use crate::step::{Plan, Site};
use compare::{Comparison, CurrentAccess, Fence, is_fenced, precedes};
use record::{Progress, Record, Records};
use rustc_hash::FxHashSet;
use warpcheck_ir::{ProxySync, Queue, Space};

/// Records are not worth retiring while there are fewer.
const MIN_RETIRED: usize = 1024;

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
        let later =
            CurrentAccess { access, hull, issuer, threads: issuer.map_or(*access.lanes, Mask::of_lane), serial };

        let comparison =
            Comparison { sites: &self.plan.sites, order: &self.order, fences: &self.fences, later: &later };
        comparison.check(&mut self.asynchronous.writes, &mut report);
        if writes {
            comparison.check(&mut self.asynchronous.reads, &mut report);
        }
        if site.queue.is_some() {
            comparison.check(&mut self.generic.writes, &mut report);
            if writes {
                comparison.check(&mut self.generic.reads, &mut report);
            }
        }
        if writes && (site.queue.is_some() || site.kind.is_asynchronous()) {
            comparison.note_replaced(&mut self.generic.writes);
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
