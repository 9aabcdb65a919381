//! Compares one access with the records of earlier ones.

use super::record::{Progress, Record, Records};
use crate::exec::Access;
use crate::mask::Mask;
use crate::observe::races::clock::Clock;
use crate::observe::races::happens_before::HappensBefore;
use crate::observe::races::race::{Cause, Race, RacingAccess};
use crate::step::Site;
use std::ops::Range;
use warpcheck_ir::Queue;

/// A proxy fence by some lanes of one subgroup.
pub struct Fence {
    pub lanes: Mask,
    pub time: u64,
    /// All that happens before it.
    pub clock: Clock,
}

/// The access that is being checked.
pub struct CurrentAccess<'a> {
    pub access: &'a Access<'a>,
    pub hull: Range<usize>,
    pub issuer: Option<usize>,
    pub threads: Mask,
    pub serial: u64,
}

/// Whether it is quick to see that all of the record happens before what each of `threads` does now.
pub fn precedes(order: &HappensBefore, record: &Record, threads: &Mask) -> bool {
    match record.progress {
        Progress::InFlight { .. } => false,
        Progress::CountedOn { barrier, time } => order.have_seen_phase(barrier, time, threads),
        Progress::Over(time) => order.all_precede(&record.threads(), time, threads),
    }
}

/// Whether a proxy fence lies between the writes of these lanes of the record and what each of `threads` does now.
pub fn is_fenced(order: &HappensBefore, fences: &[Fence], record: &Record, writers: &Mask, threads: &Mask) -> bool {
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
pub struct Comparison<'a> {
    pub sites: &'a [Site],
    pub order: &'a HappensBefore,
    pub fences: &'a [Fence],
    pub later: &'a CurrentAccess<'a>,
}

impl Comparison<'_> {
    pub fn check(&self, records: &mut Records, report: &mut impl FnMut(Race)) {
        let CurrentAccess { access, hull, threads, .. } = self.later;
        let reads_in_proxy = access.site.queue.is_some() && !access.site.kind.writes();
        for record in records.list.iter_mut().filter(|record| record.may_overlap(access.buffer, hull)) {
            if access.site.kind.is_atomic() && self.sites[record.site as usize].kind.is_atomic() {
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
        let CurrentAccess { access, issuer, serial, .. } = *self.later;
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
                earlier: RacingAccess { workgroup, thread: earlier, site: record.site, serial: record.serial },
                later: RacingAccess { workgroup, thread, site: access.site_index, serial },
                buffer: access.buffer,
                offset: address as i64,
                cause,
            });
        });
    }

    /// An ordinary write needs no fence once an asynchronous one has replaced its bytes.
    pub fn note_replaced(&self, writes: &mut Records) {
        let CurrentAccess { access, hull, .. } = self.later;
        for record in &mut writes.list {
            if record.may_overlap(access.buffer, hull) && !record.needs_fence.is_empty() {
                let mut replaced = Mask::NONE;
                record.for_each_overlap(self.sites, access, |lane, _, _| replaced.insert(lane));
                record.needs_fence = record.needs_fence - replaced;
            }
        }
    }
}
