//! Screens workgroup or private memory, from one barrier to the next.
//!
//! Which bytes are written is a state with a number, so a remembered verdict is a step from one state to another.

use crate::check::Event;
use crate::check::flight::InFlight;
use crate::check::log::{Entry, Log, Logged, Marker, Verdicts};
use crate::check::order::Order;
use crate::check::races::Races;
use crate::memory::{Bitmap, Region};
use crate::plan::SiteKind;
use crate::schedule::Job;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;
use warpcheck_ir::{FindingKind, Space};

/// A log longer than this is checked without waiting for a barrier.
const LONGEST_LOG: usize = 1 << 18;
/// More groups of asynchronous stores in flight than any pipeline has.
const MOST_GROUPS: usize = 64;
const MOST_STATE_WORDS: usize = 1 << 20;

pub struct Local<'a> {
    pub log: Log,
    /// Each log begins with these, so that its verdict depends on nothing else.
    in_flight: InFlight<Log>,
    has_asynchronous: bool,
    job: &'a Job<'a>,
    first_number: u32,
    regions: &'a [Region],
    /// Where each region of this space lies in a state.
    extents: Vec<Range<u64>>,
    finds_races: bool,
    races: Races,
    order: Order,
    /// Whether a part of the accesses since the last barrier has been checked already.
    partly_checked: bool,
    state: u32,
    states: Vec<Rc<[u64]>>,
    state_numbers: FxHashMap<Rc<[u64]>, u32>,
    /// The state that a log leads to. `None` if its outline alone does not prove it clean.
    verdicts: Verdicts<Option<u32>>,
    key: Vec<u64>,
}

impl<'a> Local<'a> {
    pub fn new(job: &'a Job<'a>, first_number: u32, regions: &'a [Region], space: Space) -> Local<'a> {
        let (threads, mut end) = (job.geometry.threads() as usize, 0);
        let extent = |region: &Region| {
            let start = end;
            end += if region.space == space { region.parts.total(region.size) } else { 0 };
            start..end
        };
        let extents = regions.iter().map(extent).collect();
        let unwritten: Rc<[u64]> = Bitmap::new(end, !job.tracks_memory).to_words().into();
        let has_asynchronous = job.plan.sites.iter().any(|site| site.kind.is_asynchronous());
        Local {
            log: Log::new(threads),
            in_flight: InFlight::new(Log::new(threads)),
            has_asynchronous,
            job,
            first_number,
            regions,
            extents,
            finds_races: space == Space::Workgroup && job.checks.has(FindingKind::DataRace),
            races: Races::new(has_asynchronous),
            order: Order::new(0, threads, job.geometry.subgroup_size as usize),
            partly_checked: false,
            state: 0,
            states: vec![unwritten.clone()],
            state_numbers: [(unwritten, 0)].into_iter().collect(),
            verdicts: Verdicts::default(),
            key: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn access(&mut self, event: &Event) -> bool {
        self.log.push(event);
        if event.site.kind.is_asynchronous() {
            self.in_flight.open.push(event);
        }
        self.log.words() < LONGEST_LOG || !self.has_asynchronous && self.close(!self.finds_races)
    }

    pub fn commit(&mut self) -> bool {
        self.log.mark(Marker::Commit);
        self.in_flight.commit(Log::new(self.job.geometry.threads() as usize));
        self.in_flight.closed().len() <= MOST_GROUPS
    }

    pub fn wait(&mut self, pending: u32) {
        self.log.mark(Marker::Wait(pending));
        self.in_flight.wait(pending).for_each(drop);
    }

    pub fn end(&mut self) -> bool {
        if self.has_asynchronous {
            self.in_flight = InFlight::new(Log::new(self.job.geometry.threads() as usize));
        }
        let clean = self.close(true);
        self.state = 0;
        if self.states.len() * self.states[0].len() > MOST_STATE_WORDS {
            self.forget_states();
        }
        clean
    }

    /// Checks the log. If it is `complete`, later accesses cannot race with those in it.
    pub fn close(&mut self, complete: bool) -> bool {
        if self.log.outline.is_empty() && !self.partly_checked {
            return true;
        }
        let next = if complete && !self.partly_checked {
            self.remembered(false).or_else(|| (!self.log.details.is_empty()).then(|| self.remembered(true))?)
        } else {
            self.partly_checked = true;
            self.check(true)
        };
        self.partly_checked = !complete;
        if complete {
            self.races.forget();
        }
        self.log.clear();
        if self.has_asynchronous {
            for group in self.in_flight.closed() {
                self.log.append(group);
                self.log.mark(Marker::Commit);
            }
            self.log.append(&self.in_flight.open);
        }
        self.state = next.unwrap_or(0);
        if self.states.len() * self.states[0].len() > 4 * MOST_STATE_WORDS {
            self.forget_states();
        }
        next.is_some()
    }

    /// Keeps only the first state and the present one.
    fn forget_states(&mut self) {
        let present = self.states[self.state as usize].clone();
        self.states.truncate(1);
        self.state_numbers.retain(|_, number| *number == 0);
        self.verdicts = Verdicts::default();
        self.state = self.number_of(&present);
    }

    fn number_of(&mut self, state: &[u64]) -> u32 {
        self.state_numbers.get(state).copied().unwrap_or_else(|| {
            self.states.push(state.into());
            let number = self.states.len() as u32 - 1;
            self.state_numbers.insert(self.states[number as usize].clone(), number);
            number
        })
    }

    fn remembered(&mut self, detailed: bool) -> Option<u32> {
        self.key.clear();
        self.key.push(u64::from(self.state) << 32 | (self.log.outline.len() as u64) << 1 | u64::from(detailed));
        self.key.extend(self.log.outline.as_flattened());
        self.key.extend(if detailed { &self.log.details[..] } else { &[] });
        self.verdicts.get(&self.key).unwrap_or_else(|| {
            self.races.forget();
            let verdict = self.check(detailed);
            self.verdicts.insert(&self.key, verdict, 0);
            verdict
        })
    }

    /// The state after the log, if that is clean. Unless it is `detailed`, the verdict must hold whatever the masks and
    /// the offsets in its details are.
    fn check(&mut self, detailed: bool) -> Option<u32> {
        let (written, sites) = (Bitmap::from_words(&self.states[self.state as usize]), &self.job.plan.sites);
        let (contested, mut moments) = (self.contested(), InFlight::new(Vec::new()));
        for entry in self.log.entries(sites) {
            let access = match entry {
                Entry::Access(access) => access,
                Entry::Marker(Marker::Renew(number)) => {
                    written.put(self.extents[(number - self.first_number) as usize].clone(), !self.job.tracks_memory);
                    continue;
                }
                Entry::Marker(Marker::Commit) => {
                    moments.commit(Vec::new());
                    continue;
                }
                Entry::Marker(Marker::Wait(pending)) => {
                    moments.wait(pending).flatten().for_each(|moment| self.races.land(moment, self.order.now));
                    continue;
                }
                Entry::LanesMeet { .. } | Entry::Fence { .. } | Entry::Relay(_) => continue,
                Entry::Marker(_) => {
                    self.order.subgroups_sync();
                    continue;
                }
            };
            let at = (access.number - self.first_number) as usize;
            let (region, extent, site) = (&self.regions[at], &self.extents[at], access.site);
            let all_written = written.all(extent.clone());
            if !detailed && site.shape.is_none() {
                (all_written && !contested[at]).then_some(())?;
                continue;
            }
            let event = access.event(region, if detailed { access.lanes() } else { &site.reach });
            let inside = |lane: usize| (0..=region.size as i64 - i64::from(site.bytes)).contains(&event.offset(lane));
            (detailed || access.mask.is_none() || event.lanes.lanes().all(inside)).then_some(())?;

            let may_not_happen = !detailed && access.mask.is_some();
            for (_, place) in event.lane_places().take_while(|_| !all_written) {
                let bytes = extent.start + place as u64..extent.start + place as u64 + u64::from(site.bytes);
                if site.kind.reads() || may_not_happen {
                    written.all(bytes).then_some(())?
                } else {
                    written.put(bytes, true)
                }
            }
            let mut races = false;
            if contested[at] {
                moments.open.extend(site.kind.is_asynchronous().then(|| self.races.next_moment()));
                self.races.access(&self.order, &event, |_, _, _| None, |_| races = true);
            }
            (!races).then_some(())?;
        }
        Some(self.number_of(&written.to_words()))
    }

    /// For each region, whether the log has accesses of kinds that could race.
    fn contested(&self) -> Vec<bool> {
        let mut kinds = vec![[false; 3]; self.regions.len()];
        for entry in self.log.entries(&self.job.plan.sites) {
            if let Entry::Access(Logged { site, number, .. }) = entry {
                let kind = match site.kind {
                    SiteKind::Load => 0,
                    SiteKind::Store { .. } => 1,
                    SiteKind::Atomic { .. } => 2,
                };
                kinds[(number - self.first_number) as usize][kind] = true;
            }
        }
        kinds
            .iter()
            .map(|&[loads, stores, atomics]| self.finds_races && (self.partly_checked || stores || loads && atomics))
            .collect()
    }
}
