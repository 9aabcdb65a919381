//! Screens global memory, a workgroup at a time.
//!
//! When a workgroup ends, it claims the bytes that it touched in bitmaps that all workers share. Only if its own accesses
//! overlap does their order matter, and then its log goes through the race detector.

use super::claims::{BufferClaims, Claims, Use};
use crate::check::Event;
use crate::check::log::{Entry, Log, Logged, Marker, Verdicts};
use crate::check::order::Order;
use crate::check::races::Races;
use crate::memory::Region;
use crate::plan::{Footprint, Mode};
use crate::schedule::Job;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;
use warpcheck_ir::Fenced;

const LONGEST_LOG: usize = 1 << 24;

pub struct Global<'a> {
    log: Log,
    /// Whether a read of unwritten bytes is for it to notice.
    finds_unwritten: bool,
    job: &'a Job<'a>,
    regions: &'a [Region],
    claims: &'a Claims,
    key: Vec<u64>,
    /// For each buffer, the base of the log's first access to it.
    anchors: FxHashMap<u32, i64>,
    /// What a log claims. `None` if its own accesses may be at fault.
    verdicts: Verdicts<Option<Rc<[Claim]>>>,
}

/// A buffer, and some bytes counted from its anchor.
type Claim = (u32, Range<i64>, Use);

impl Logged<'_> {
    fn footprint(&self) -> Cow<'_, Footprint> {
        match (&self.site.shape, &self.mask) {
            (Some(shape), None) => Cow::Borrowed(shape.footprint()),
            (Some(shape), Some(lanes)) => Cow::Owned(shape.footprint_of(lanes)),
            (None, _) => Cow::Owned(Footprint::of(self.places, self.lanes(), self.site.bytes)),
        }
    }
}

fn shifted(range: &Range<i64>, base: i64) -> Range<u64> {
    base.wrapping_add(range.start) as u64..base.wrapping_add(range.end) as u64
}

impl<'a> Global<'a> {
    pub fn new(job: &'a Job<'a>, regions: &'a [Region], claims: &'a Claims) -> Global<'a> {
        let log = Log::new(job.geometry.threads() as usize);
        let finds_unwritten = job.tracks_memory && job.mode == Mode::Screen;
        Global {
            log,
            finds_unwritten,
            job,
            regions,
            claims,
            key: Vec::new(),
            anchors: FxHashMap::default(),
            verdicts: Verdicts::default(),
        }
    }

    #[inline(always)]
    pub fn access(&mut self, event: &Event) -> bool {
        let Some(claims) = self.claims.of(event.number) else { return !self.finds_unwritten || event.is_defined() };
        if claims.flag_bytes.is_some_and(|bytes| event.site.kind.writes() && event.alignment() < bytes.ilog2()) {
            return false;
        }
        self.log.push(event);
        self.log.words() < LONGEST_LOG
    }

    pub fn barrier(&mut self, fenced: Fenced) {
        self.log.mark(Marker::Barrier { fences: fenced.global });
    }

    pub fn subgroups_sync(&mut self) {
        self.log.mark(Marker::SubgroupsSync);
    }

    pub fn end(&mut self) -> bool {
        let clean = self.check();
        self.log.clear();
        clean
    }

    fn accesses(log: &'a Log, job: &'a Job) -> impl Iterator<Item = Logged<'a>> {
        log.entries(&job.plan.sites)
            .filter_map(|entry| if let Entry::Access(access) = entry { Some(access) } else { None })
    }

    fn check(&mut self) -> bool {
        if self.log.outline.is_empty() {
            return true;
        }
        let needy = self.reads_of_unwritten();
        self.make_key(&needy);
        let verdict = self.verdicts.get(&self.key).unwrap_or_else(|| {
            let (claims, overlaps) = self.merged_claims();
            let verdict = (if overlaps { self.is_ordered(&needy) } else { needy.is_empty() }).then(|| claims.into());
            self.verdicts.insert(
                &self.key,
                verdict.clone(),
                verdict.as_ref().map_or(0, |claims: &Rc<[Claim]>| 3 * claims.len()),
            );
            verdict
        });
        let claim = |wanted: &[Claim]| {
            let (claims, anchor) = (self.claims_of(wanted[0].0), self.anchor(wanted[0].0));
            wanted.iter().all(|(_, range, purpose)| claims.claim(shifted(range, anchor), *purpose))
        };
        verdict.is_some_and(|claims| claims.chunk_by(|one, next| one.0 == next.0).all(claim))
    }

    /// The accesses, by their order, that read bytes which were not written before the launch.
    fn reads_of_unwritten(&self) -> Vec<u64> {
        let is_needy = |access: &Logged| {
            let written = &self.regions[access.number as usize].written;
            let is_covered = |range| written.covers(shifted(range, access.base));
            access.site.kind.reads()
                && written.uniform() != Some(true)
                && !access.footprint().ranges.iter().all(is_covered)
        };
        let accesses = Global::accesses(&self.log, self.job).zip(0..).take_while(|_| self.finds_unwritten);
        accesses.filter(|(access, _)| is_needy(access)).map(|(_, order)| order).collect()
    }

    /// A verdict does not depend on where in each buffer the accesses lie, so the key counts from the first one's base.
    fn make_key(&mut self, needy: &[u64]) {
        self.key.clear();
        self.anchors.clear();
        self.key.extend([self.log.outline.len() as u64, needy.len() as u64]);
        for (entry, &[tag, base]) in self.log.entries(&self.job.plan.sites).zip(&self.log.outline) {
            let anchor = match entry {
                Entry::Access(access) => *self.anchors.entry(access.number).or_insert(access.base),
                _ => 0,
            };
            self.key.extend([tag, base.wrapping_sub(anchor as u64)]);
        }
        self.key.extend(needy.iter().chain(&self.log.details));
    }

    fn claims_of(&self, number: u32) -> &BufferClaims {
        self.claims.of(number).expect("only written buffers are logged")
    }

    fn anchor(&self, number: u32) -> i64 {
        self.anchors[&number]
    }

    /// The fewest claims that cover the log, and whether a store shares a byte with another access.
    fn merged_claims(&self) -> (Vec<Claim>, bool) {
        let mut ranges: Vec<Claim> = Vec::new();
        for access in Global::accesses(&self.log, self.job) {
            let (number, base, purpose) = (
                access.number,
                access.base.wrapping_sub(self.anchor(access.number)),
                self.claims_of(access.number).purpose(access.site.kind),
            );
            ranges.extend(
                access.footprint().ranges.iter().map(|range| (number, base + range.start..base + range.end, purpose)),
            );
        }
        if ranges.is_sorted_by(|(one, before, _), (other, after, _)| (one, before.end) < (other, after.start)) {
            return (ranges, false);
        }

        // The starts and ends of ranges: a buffer, an offset, whether it is a start, and a use.
        let edges = ranges.into_iter().flat_map(|(number, range, purpose)| {
            [(number, range.start, true, purpose), (number, range.end, false, purpose)]
        });
        let mut edges: Vec<_> = edges.collect();
        edges.sort_by_key(|&(number, offset, starts, _)| (number, offset, starts));

        let (mut claims, mut open, mut overlaps) = (Vec::<Claim>::new(), [0u32; 3], false);
        for pair in edges.windows(2) {
            let [(number, start, starts, purpose), (_, end, ..)] = [pair[0], pair[1]];
            open[purpose as usize] = if starts { open[purpose as usize] + 1 } else { open[purpose as usize] - 1 };
            let purpose = match open {
                [0, 0, 0] => continue,
                [_, 0, 0] => Use::Read,
                [0, _, 0] => Use::Joint,
                _ => Use::Own,
            };
            overlaps |= purpose == Use::Own && open != [0, 0, 1] && start < end;
            match claims.last_mut() {
                _ if start == end => {}
                Some((same, range, alike)) if (*same, range.end, *alike) == (number, start, purpose) => range.end = end,
                _ => claims.push((number, start..end, purpose)),
            }
        }
        (claims, overlaps)
    }

    fn is_ordered(&self, needy: &[u64]) -> bool {
        let mut races = Races::new(false);
        (0..self.job.bundle.size).all(|member| self.is_member_ordered(member, needy, &mut races))
    }

    /// Takes one workgroup of a bundle at a time, as a barrier orders only the threads of its own.
    fn is_member_ordered(&self, member: u32, needy: &[u64], races: &mut Races) -> bool {
        let (geometry, own) = (self.job.geometry, self.job.lanes.filter(|lane| self.job.bundle.member(lane) == member));
        let mut order = Order::new(member.into(), geometry.threads() as usize, geometry.subgroup_size as usize);
        let (mut written, mut clean, mut count) = (FxHashSet::default(), true, 0);
        for entry in self.log.entries(&self.job.plan.sites) {
            match entry {
                Entry::Marker(Marker::Barrier { fences }) => order.barrier(fences),
                Entry::LanesMeet { .. } | Entry::Fence { .. } | Entry::Relay(_) => {}
                Entry::Marker(_) => order.subgroups_sync(),
                Entry::Access(access) => {
                    let lanes = *access.lanes() & own;
                    let event = access.event(&self.regions[access.number as usize], &lanes);
                    let mut bytes = event.lane_places().flat_map(|(_, place)| {
                        (place..place + event.site.bytes as usize).map(|byte| (event.number, byte))
                    });
                    if needy.binary_search(&count).is_ok() {
                        clean &= bytes.all(|byte| written.contains(&byte));
                    } else if !needy.is_empty() && event.site.kind.writes() {
                        written.extend(bytes);
                    }
                    races.access(&order, &event, |_, _, _| None, |_| clean = false);
                    count += 1;
                }
            }
        }
        clean
    }
}
