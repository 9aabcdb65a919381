//! Runs a log through the happens-before order and the shadow memory.
//!
//! A log does not say what its atomics read, so no order is taken from those.

use super::happens_before::HappensBefore;
use super::shadow::{Overwrite, ShadowMemory};
use super::{Event, Log, LoggedAccess, Race, Retention};
use crate::mask::Mask;
use crate::observe::Regions;
use crate::step::Plan;
use rustc_hash::FxHashMap;
use std::ops::Range;
use warpcheck_ir::Space;

/// How to read a log.
#[derive(Clone, Copy)]
pub struct Replay<'a> {
    pub masks: Masks,
    pub values: StoredValues,
    /// Whether to look at the accesses to a buffer.
    pub includes: &'a dyn Fn(u32) -> bool,
}

#[derive(Clone, Copy)]
pub enum Masks {
    /// The logged lanes that are among these.
    AsLogged(Mask),
    /// The worst that they could be: every lane within reach makes an access, and a sync with a mask orders nothing.
    /// All the accesses that are looked at must have shapes.
    Worst,
}

#[derive(Clone, Copy)]
pub enum StoredValues {
    /// The lanes of each store have been seen to agree with each other, and any two stores may differ.
    AgreeWithinEachStore,
    AllDifferent,
    AsLogged,
}

/// The state of the race check between two logs that it is given.
pub struct Replayer<'a> {
    plan: &'a Plan,
    regions: Regions<'a>,
    shadow: ShadowMemory<'a>,
    order: HappensBefore,
    /// By buffer, what the logged stores have left there.
    contents: FxHashMap<u32, Vec<u8>>,
}

impl<'a> Replayer<'a> {
    pub fn new(
        plan: &'a Plan,
        regions: Regions<'a>,
        space: Space,
        retention: Retention,
        workgroup: u64,
    ) -> Replayer<'a> {
        let shadow = ShadowMemory::new(&plan.sites, retention);
        Replayer {
            plan,
            regions,
            shadow,
            order: HappensBefore::new(plan, space, workgroup),
            contents: FxHashMap::default(),
        }
    }

    /// Goes on with the log of another workgroup, which is not ordered with those before.
    pub fn switch_workgroup(&mut self, workgroup: u64) {
        self.order = HappensBefore::new(self.plan, self.order.space, workgroup);
    }

    /// Goes on after a barrier that orders all that has been replayed.
    pub fn forget(&mut self) {
        self.shadow.forget();
        self.switch_workgroup(self.order.workgroup);
    }

    pub fn replay(&mut self, log: &Log, how: Replay, mut report: impl FnMut(Race)) {
        for event in log.events() {
            match (event, how.masks) {
                (Event::Sync(event, lanes), Masks::AsLogged(among)) => {
                    self.order.sync(event, &(lanes.unwrap_or(self.plan.lanes) & among))
                }
                (Event::Sync(event, None), Masks::Worst) => self.order.sync(event, &self.plan.lanes),
                (Event::Sync(_, Some(_)), Masks::Worst) => {}
                (Event::Access(access), _) if !(how.includes)(access.buffer) => {}
                (Event::Access(access), Masks::AsLogged(among)) => {
                    self.access(&access, &(*access.lanes() & among), how.values, &mut report)
                }
                (Event::Access(access), Masks::Worst) => {
                    self.access(&access, &access.site.reach, how.values, &mut report)
                }
                // Only private memory is renewed, and that has no races.
                (Event::Renew(_), _) => {}
                (Event::Bytes { .. }, _) => {}
            }
        }
    }

    fn access(&mut self, logged: &LoggedAccess, lanes: &Mask, values: StoredValues, report: impl FnMut(Race)) {
        let access = logged.by(lanes, self.regions);
        let overwrite = |lane: usize, address: usize, bytes: Range<usize>| match values {
            StoredValues::AgreeWithinEachStore => Overwrite::Unknown,
            StoredValues::AllDifferent => Overwrite::Different,
            StoredValues::AsLogged => {
                let contents =
                    self.contents.entry(access.buffer).or_insert_with(|| vec![0; access.region.total_size() as usize]);
                let mut overwrite = Overwrite::Same;
                for index in bytes {
                    let new = logged.stored_byte(lane, index);
                    if std::mem::replace(&mut contents[address + index], new) != new {
                        overwrite = Overwrite::Different;
                    }
                }
                overwrite
            }
        };
        self.shadow.access(&mut self.order, &access, 0, overwrite, report);
    }
}
