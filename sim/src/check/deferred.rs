//! Finds the races in workgroup memory exactly, but only at each barrier, from a log.
//!
//! A faulty loop makes the same log over and over, and then its races need only be counted again. That holds unless
//! two stores meet, as whether those race depends on their values.

use super::log::{Entry, Log, Verdicts};
use super::order::{Order, Released};
use super::race_report::report;
use super::races::Races;
use super::rivals;
use super::{Event, Findings, Key};
use crate::mask::{CHUNK, Mask};
use crate::memory::Region;
use crate::plan::{Site, SiteKind};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;
use warpcheck_ir::Geometry;

/// What a workgroup has done since its last barrier.
pub struct Interval {
    pub log: Log,
    /// For each word of each store, the chunks that the active lanes lie in.
    stored: Vec<u32>,
}

/// Where an interval's log points.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub geometry: &'a Geometry,
    pub sites: &'a [Site],
    pub globals: &'a [Region],
    pub locals: &'a [Region],
}

impl<'a> Context<'a> {
    pub fn region(self, number: u32) -> &'a Region {
        Region::numbered(self.globals, self.locals, number).expect("a logged access has a buffer")
    }
}

/// The race detector for one workgroup's own memory.
pub struct Detector {
    pub races: Races,
    pub order: Order,
    /// Only where atomics can order other accesses.
    pub released: Option<Released>,
}

impl Detector {
    /// Has an access `check`ed, in the order that atomics have made so far.
    pub fn access(&mut self, event: &Event, writers: &Mask, mut check: impl FnMut(&mut Races, &Order, &Event)) {
        let Detector { races, order, released } = self;
        match released {
            Some(released) => {
                order.synchronise((released, false), event, writers, |order, event| check(races, order, event))
            }
            None => check(races, order, event),
        }
    }

    /// Forgets all that has happened, which all that is to come must be known to follow.
    pub fn forget(&mut self) {
        self.races.forget();
        self.order.forget_clocks();
        self.released.iter_mut().for_each(|released| *released = Released::default());
    }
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

    /// `word` gives each word of a store, for all lanes.
    pub fn push<'r>(&mut self, event: &Event, word: impl Fn(usize) -> &'r [u32]) {
        self.log.push(event);
        if matches!(event.site.kind, SiteKind::Store { .. }) {
            let lanes = self.span(event.lanes);
            (0..event.site.words()).for_each(|i| self.stored.extend_from_slice(&word(i)[lanes.clone()]));
        }
    }

    fn span(&self, lanes: &Mask) -> Range<usize> {
        let chunks = lanes.chunks(self.log.mask_words());
        chunks.start * CHUNK..chunks.end * CHUNK
    }

    pub fn clear(&mut self) {
        self.log.clear();
        self.stored.clear();
    }

    /// Runs the log through the detector, from its start, and tells whether two stores met. They agree only if the values `count`.
    pub fn replay(
        &self,
        context: Context,
        detector: &mut Detector,
        values_count: bool,
        findings: &mut Findings,
    ) -> bool {
        detector.races.reset();
        let (mut stored, mut stores_met) = (&self.stored[..], false);
        let mut memory: FxHashMap<u32, Vec<u8>> = FxHashMap::default();
        for entry in self.log.entries(context.sites) {
            let access = match entry {
                Entry::Access(access) => access,
                Entry::LanesMeet { first, bits, whole } => {
                    detector.order.subgroup_sync(first, bits, whole);
                    continue;
                }
                Entry::Fence { lanes, ordering, scope } => {
                    detector.order.fence(&lanes, ordering, scope);
                    continue;
                }
                Entry::Relay(atomic) => {
                    let event = atomic.event(context.region(atomic.number), atomic.lanes());
                    detector.access(&event, writers(&event), |_, _, _| {});
                    continue;
                }
                Entry::Marker(_) => continue,
            };
            let event = access.event(context.region(access.number), access.lanes());
            let (is_store, words) = (matches!(event.site.kind, SiteKind::Store { .. }), event.site.words());
            let lanes = self.span(event.lanes);
            let own = stored.split_off(..if is_store { lanes.len() * words } else { 0 }).expect("it was logged");
            let mut store = |lane: usize, place: usize, part: Range<usize>| {
                if !values_count {
                    return Some(false);
                }
                let memory = memory.entry(event.number).or_insert_with(|| vec![0; event.region.size as usize]);
                let mut same = true;
                for at in part {
                    let new = own[at / 4 * lanes.len() + lane - lanes.start].to_le_bytes()[at % 4];
                    same &= std::mem::replace(&mut memory[place + at], new) == new;
                }
                Some(same)
            };
            detector.access(&event, writers(&event), |races, order, event| {
                races.access(order, event, &mut store, |conflict| {
                    stores_met |= is_store && conflict.earlier.is_store;
                    report(context.geometry, order, None, event, &conflict, findings);
                });
            });
        }
        stores_met
    }
}

fn writers<'a>(event: &Event<'a>) -> &'a Mask {
    if event.site.kind.writes() { event.lanes } else { &Mask::NONE }
}

type Counts = Rc<[(Key, u64)]>;

#[derive(Default)]
pub struct Remembered {
    /// The races that a log with each outline could have.
    possible: Verdicts<Rc<[Key]>>,
    /// The races of each log so far. `None` where they depend on the values stored.
    races: Verdicts<Option<Counts>>,
}

impl Remembered {
    /// Reports the races of a whole interval, with a detector that has forgotten all before it.
    pub fn check(&mut self, interval: &Interval, context: Context, detector: &mut Detector, findings: &mut Findings) {
        let log = &interval.log;
        let possible = self.possible.get(log.outline.as_flattened()).unwrap_or_else(|| {
            let possible: Rc<[Key]> = rivals::races_in(log, context).into();
            self.possible.insert(log.outline.as_flattened(), possible.clone(), 3 * possible.len());
            possible
        });
        if possible.iter().all(|key| findings.has_enough(key)) {
            return;
        }
        let key = [&[log.outline.len() as u64], log.outline.as_flattened(), &log.details].concat();
        match self.races.get(&key) {
            Some(Some(known)) => return known.iter().for_each(|&(key, count)| findings.count_again(key, count)),
            Some(None) => {}
            None => {
                let mut found = Findings::default();
                let stores_met = interval.replay(context, detector, false, &mut found);
                self.races.insert(&key, (!stores_met).then(|| found.counts().collect()), 4 * found.counts().count());
                if !stores_met {
                    return findings.merge(found);
                }
                detector.forget();
            }
        }
        interval.replay(context, detector, true, findings);
    }
}
