//! What is remembered of one execution of a site.

use crate::exec::Access;
use crate::mask::Mask;
use crate::step::Site;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// How far an access has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// Its thread has closed this many groups since it began.
    InFlight { commits: u32 },
    /// It is over with the phase that this mbarrier was in at this time.
    CountedOn { barrier: u32, time: u64 },
    /// Its thread has known since this time that it is over.
    Over(u64),
}

#[derive(Clone)]
pub struct Record {
    pub buffer: u32,
    /// From its first byte to its last.
    pub hull: Range<usize>,
    pub progress: Progress,
    pub site: u32,
    pub serial: u64,
    /// The thread that offloaded it. Otherwise each lane is a thread.
    pub issuer: Option<usize>,
    pub lanes: Mask,
    bytes: usize,
    base: i64,
    /// Empty where the site's shape has them.
    places: Vec<i32>,
    /// The threads that it is known to happen before.
    pub precedes: Mask,
    /// For an ordinary write, the lanes whose bytes no asynchronous write has replaced, and so need a proxy fence.
    pub needs_fence: Mask,
    /// The threads for which those lanes are known to be fenced.
    pub fenced_for: Mask,
}

impl Record {
    pub fn new(access: &Access, hull: Range<usize>, issuer: Option<usize>, now: u64, serial: u64) -> Record {
        let site = access.site;
        let is_asynchronous = site.queue.is_some() || site.kind.is_asynchronous();
        // Triton 3.3 has no fence between a `cp.async` that has landed and a `wgmma`, so none is asked for.
        let needs_fence = site.kind.writes() && !is_asynchronous;
        Record {
            buffer: access.buffer,
            hull,
            progress: if is_asynchronous { Progress::InFlight { commits: 0 } } else { Progress::Over(now) },
            site: access.site_index,
            serial,
            issuer,
            lanes: *access.lanes,
            bytes: site.bytes as usize,
            base: access.base,
            places: if site.shape.is_some() { Vec::new() } else { access.places.to_vec() },
            precedes: Mask::NONE,
            needs_fence: if needs_fence { *access.lanes } else { Mask::NONE },
            fenced_for: Mask::NONE,
        }
    }

    pub fn thread(&self, lane: usize) -> usize {
        self.issuer.unwrap_or(lane)
    }

    pub fn threads(&self) -> Mask {
        self.issuer.map_or(self.lanes, Mask::of_lane)
    }

    #[inline(always)]
    pub fn may_overlap(&self, buffer: u32, hull: &Range<usize>) -> bool {
        self.buffer == buffer && self.hull.start < hull.end && hull.start < self.hull.end
    }

    /// Visits each of its lanes that shares a byte with a lane of `access`, with that lane and that byte's address.
    pub fn for_each_overlap(&self, sites: &[Site], access: &Access, mut visit: impl FnMut(usize, usize, usize)) {
        let places = sites[self.site as usize].shape.as_ref().map_or(&self.places[..], |shape| shape.places());
        let address = |lane: usize| self.base.wrapping_add(places[lane].into()) as usize;
        let mut starts: Vec<(usize, usize)> = self.lanes.lanes().map(|lane| (address(lane), lane)).collect();
        starts.sort_unstable();
        for (other_lane, other_start) in access.addresses() {
            let first = starts.partition_point(|&(start, _)| start + self.bytes <= other_start);
            let other_end = other_start + access.site.bytes as usize;
            for &(start, lane) in starts[first..].iter().take_while(|&&(start, _)| start < other_end) {
                visit(lane, other_lane, start.max(other_start));
            }
        }
    }

    fn is_same_access(&self, other: &Record) -> bool {
        self.issuer == other.issuer
            && self.lanes == other.lanes
            && self.base == other.base
            && (self.places == other.places || self.lanes.lanes().all(|lane| self.places[lane] == other.places[lane]))
    }

    fn key(&self) -> RecordKey {
        (self.site, self.buffer, self.hull.start, self.threads().first())
    }
}

/// The site, the buffer, the first byte and the first thread.
type RecordKey = (u32, u32, usize, Option<usize>);

/// A loop makes the same accesses again and again, and only the last of each is kept: it is over no sooner.
#[derive(Default)]
pub struct Records {
    pub list: Vec<Record>,
    positions: FxHashMap<RecordKey, usize>,
}

impl Records {
    pub fn clear(&mut self) {
        self.list.clear();
        self.positions.clear();
    }

    pub fn insert(&mut self, record: Record) {
        match self.positions.get(&record.key()) {
            Some(&position) if self.list[position].is_same_access(&record) => self.list[position] = record,
            _ => {
                self.positions.insert(record.key(), self.list.len());
                self.list.push(record);
            }
        }
    }

    pub fn retain(&mut self, keep: impl FnMut(&Record) -> bool) {
        self.list.retain(keep);
        self.positions = self.list.iter().enumerate().map(|(position, record)| (record.key(), position)).collect();
    }

    /// Moves on the accesses of `threads` that are in flight. `next` is given the site and the commits of each.
    pub fn advance(&mut self, sites: &[Site], threads: &Mask, next: impl Fn(&Site, u32) -> Option<Progress>) {
        for position in 0..self.list.len() {
            let record = &mut self.list[position];
            let Progress::InFlight { commits } = record.progress else { continue };
            let Some(progress) = next(&sites[record.site as usize], commits) else { continue };
            let own = record.threads();
            if threads.covers(&own) {
                record.progress = progress;
            } else if !(own & *threads).is_empty() {
                let moved = Record { lanes: own & *threads, progress, ..record.clone() };
                record.lanes = own - *threads;
                self.list.push(moved);
            }
        }
    }
}
