//! Finds out whether the value of a load that races is used.
//!
//! As in LLVM's memory model, such a load gives an undefined value, which is harmless until it reaches a store to
//! global memory, an address, a branch or a print. The write that it races with may come long after it, so that takes
//! two runs. The first lists the loads. The second makes their values undefined, and watches for uses. Both run one
//! plan on one core from the same memory, and an observer changes no value, so the two make the same accesses in the
//! same order, and an access is known by its serial number.

use super::{Race, RaceSink};
use crate::exec::{AccessEvent, Fault, Observed, Observer};
use crate::mask::Mask;
use crate::observe::Key;
use crate::plan::Origins;
use crate::step::{Registers, Site, SiteKind, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use warpcheck_ir::Space;

/// Past this many races, a load is taken for the last one that has its key.
const MAX_RACES: usize = 1 << 16;

/// The loads that race. It is the sink of the first run.
pub struct RacingLoads<'a> {
    sites: &'a [Site],
    found: RefCell<Found>,
}

#[derive(Default)]
struct Found {
    races: Vec<Race>,
    last_with_key: FxHashMap<Key, u32>,
    /// By the serial number of an access, its threads that race, each with the position of its race.
    loads: FxHashMap<u64, Vec<(u16, u32)>>,
    /// The races that are known to stand: those between two writes, and those whose load has been used.
    confirmed: Vec<Race>,
    confirmed_keys: FxHashSet<Key>,
}

impl Found {
    fn confirm(&mut self, race: Race, key: Key) {
        if self.confirmed_keys.insert(key) {
            self.confirmed.push(race);
        }
    }
}

impl RaceSink for RacingLoads<'_> {
    fn add(&self, race: Race) {
        let found = &mut *self.found.borrow_mut();
        let key = race.key(self.sites);
        let Some(load) = race.load(self.sites) else { return found.confirm(race, key) };
        if found.races.len() < MAX_RACES || !found.last_with_key.contains_key(&key) {
            found.last_with_key.insert(key, found.races.len() as u32);
            found.races.push(race);
        }
        found.loads.entry(load.serial).or_default().push((load.thread as u16, found.last_with_key[&key]));
    }

    fn wants(&self, _: &Key) -> bool {
        true
    }
}

impl<'a> RacingLoads<'a> {
    pub fn new(sites: &'a [Site]) -> RacingLoads<'a> {
        RacingLoads { sites, found: RefCell::default() }
    }

    /// For each key that stands, a race whose load is used.
    pub fn confirmed(&self) -> Vec<Race> {
        self.found.borrow().confirmed.clone()
    }

    pub fn has_unconfirmed(&self) -> bool {
        let found = self.found.borrow();
        found.last_with_key.keys().any(|key| !found.confirmed_keys.contains(key))
    }

    /// The observer of a later run, which must come after the one that keeps the shadows of undefined values.
    ///
    /// A value has only one origin, so one race can hide another. A further run leaves the confirmed ones out.
    pub fn tracer(&self) -> impl Observer {
        Tracer { loads: self, left_out: self.found.borrow().confirmed_keys.clone(), serial: 0 }
    }
}

struct Tracer<'l, 'a> {
    loads: &'l RacingLoads<'a>,
    left_out: FxHashSet<Key>,
    serial: u64,
}

impl Tracer<'_, '_> {
    /// The origins of racing loads come after all others, and so prevail where two values are combined.
    fn note_use(&self, origin: u32) {
        let Some(position) = origin.checked_sub(Origins::LIMIT) else { return };
        let found = &mut *self.loads.found.borrow_mut();
        let race = found.races[position as usize];
        found.confirm(race, race.key(self.loads.sites));
    }
}

impl Observer for Tracer<'_, '_> {
    fn before_access(&mut self, access: &AccessEvent, registers: &mut Registers, step: &Step) -> Observed {
        let site = access.site;
        // The planner finds these uses itself, unless the buffer is only known as the kernel runs.
        if site.kind != SiteKind::Load && access.region.space == Space::Global {
            for &origins in site.stored(step).origins {
                for lane in access.lanes.lanes() {
                    self.note_use(registers.of(origins)[lane]);
                }
            }
        }
        let found = self.loads.found.borrow();
        for &(thread, position) in found.loads.get(&self.serial).into_iter().flatten() {
            if self.left_out.contains(&found.races[position as usize].key(self.loads.sites)) {
                continue;
            }
            let loaded = site.loaded(step);
            for (&origins, &defined_bits) in loaded.origins.iter().zip(loaded.defined_bits) {
                registers.of_mut(origins)[usize::from(thread)] = Origins::LIMIT + position;
                registers.of_mut(defined_bits)[usize::from(thread)] = 0;
            }
        }
        self.serial += 1;
        Ok(())
    }

    fn fault(&mut self, fault: &Fault, _: &Mask) -> Observed {
        if let Fault::UndefinedUse { origin, .. } = *fault {
            self.note_use(origin);
        }
        Ok(())
    }
}
