//! Finds the races in workgroup memory exactly, but only at each barrier, from a log.
//!
//! A faulty loop makes the same log over and over, and then its races need only be counted again. That holds unless
//! two stores meet, as whether those race depends on their values.

use super::exact::report;
use super::log::{Entry, Log, Verdicts};
use super::order::Order;
use super::races::Races;
use super::{Event, Findings, Key};
use crate::memory::Region;
use crate::plan::{Site, SiteKind};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;
use warpcheck_ir::Geometry;

/// What a workgroup has done since its last barrier.
pub struct Interval {
    pub log: Log,
    /// For each store, each word of each active lane.
    stored: Vec<u32>,
}

/// Where an interval's log points.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub geometry: &'a Geometry,
    pub sites: &'a [Site],
    pub first_number: u32,
    pub regions: &'a [Region],
}

impl Interval {
    /// Past this many words, the log must be checked without waiting for a barrier.
    const LONGEST: usize = 1 << 20;

    pub fn new(threads: usize) -> Interval {
        Interval { log: Log::new(threads), stored: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.log.words() + self.stored.len() > Self::LONGEST
    }

    /// `word` gives a lane's words of a store.
    pub fn push(&mut self, event: &Event, word: impl Fn(usize, usize) -> u32) {
        self.log.push(event);
        if matches!(event.site.kind, SiteKind::Store { .. }) {
            event.lanes.lanes().for_each(|lane| self.stored.extend((0..event.site.words()).map(|i| word(lane, i))));
        }
    }

    pub fn clear(&mut self) {
        self.log.clear();
        self.stored.clear();
    }

    /// Runs the log through the detector, and tells whether two stores met. They agree only if the values `count`.
    pub fn replay(
        &self,
        context: Context,
        (races, order): (&mut Races, &mut Order),
        values_count: bool,
        findings: &mut Findings,
    ) -> bool {
        let (mut stored, mut stores_met) = (&self.stored[..], false);
        let mut memory: FxHashMap<u32, Vec<u8>> = FxHashMap::default();
        for entry in self.log.entries(context.sites) {
            let access = match entry {
                Entry::Access(access) => access,
                Entry::LanesMeet { first, bits, whole } => {
                    order.subgroup_sync(first, bits, whole);
                    continue;
                }
                Entry::Marker(_) => continue,
            };
            let event = access.event(&context.regions[(access.number - context.first_number) as usize], access.lanes());
            let (is_store, words) = (matches!(event.site.kind, SiteKind::Store { .. }), event.site.words());
            let own = stored
                .split_off(..if is_store { event.lanes.count() as usize * words } else { 0 })
                .expect("it was logged");
            let (mut lanes, mut current) = (event.lanes.lanes().zip(own.chunks(words)), None);
            let store = |lane: usize, place: usize, part: Range<usize>| {
                if !values_count {
                    return Some(false);
                }
                current = current.filter(|&(at, _)| at == lane).or_else(|| lanes.next());
                let new = &bytemuck::cast_slice::<u32, u8>(current?.1)[part.clone()];
                let memory = memory.entry(event.number).or_insert_with(|| vec![0; event.region.size as usize]);
                let old = &mut memory[place + part.start..place + part.end];
                let same = old == new;
                old.copy_from_slice(new);
                Some(same)
            };
            races.access(order, &event, store, |conflict| {
                stores_met |= is_store && conflict.earlier.is_store;
                report(context.geometry, order, None, &event, &conflict, findings);
            });
        }
        stores_met
    }

    /// Whether there would be no race even if every lane within each site's reach were active.
    fn is_clean_under_any_masks(&self, context: Context, (races, order): (&mut Races, &mut Order)) -> bool {
        let mut clean = true;
        for entry in self.log.entries(context.sites) {
            let Entry::Access(access) = entry else { continue };
            let event =
                access.event(&context.regions[(access.number - context.first_number) as usize], &access.site.reach);
            clean &= event.ranges_within_reach().is_some();
            if clean {
                races.access(order, &event, |_, _, _| Some(false), |_| clean = false);
            }
        }
        races.forget();
        clean
    }
}

type Counts = Rc<[(Key, u64)]>;

#[derive(Default)]
pub struct Remembered {
    clean_outlines: Verdicts<bool>,
    /// The races of each log so far. `None` where they depend on the values stored.
    races: Verdicts<Option<Counts>>,
}

impl Remembered {
    /// Reports the races of a whole interval, with a detector that has forgotten all before it.
    pub fn check(
        &mut self,
        interval: &Interval,
        context: Context,
        (races, order): (&mut Races, &mut Order),
        findings: &mut Findings,
    ) {
        let log = &interval.log;
        let is_clean = self.clean_outlines.get(log.outline.as_flattened()).unwrap_or_else(|| {
            let is_clean = interval.is_clean_under_any_masks(context, (races, order));
            self.clean_outlines.insert(log.outline.as_flattened(), is_clean);
            is_clean
        });
        if is_clean {
            return;
        }
        let key = [&[log.outline.len() as u64], log.outline.as_flattened(), &log.details].concat();
        match self.races.get(&key) {
            Some(Some(known)) => return known.iter().for_each(|&(key, count)| findings.count_again(key, count)),
            Some(None) => {}
            None => {
                let mut found = Findings::default();
                let stores_met = interval.replay(context, (races, order), false, &mut found);
                self.races.insert(&key, (!stores_met).then(|| found.counts().collect()));
                if !stores_met {
                    return findings.merge(found);
                }
                races.forget();
            }
        }
        interval.replay(context, (races, order), true, findings);
    }
}
