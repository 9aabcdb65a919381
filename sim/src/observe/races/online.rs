//! Checks each access to one address space as it happens.

use super::happens_before::HappensBefore;
use super::possible::{self, AccessClass};
use super::releases::{Releases, orders_through_atomics};
use super::shadow::{Overwrite, ShadowMemory};
use super::{RaceSink, Reliance, Retention};
use crate::exec::{AccessEvent, Leaving, Observed, Observer, SyncEvent};
use crate::mask::{Mask, low_bits};
use crate::step::{Plan, Reg, Registers, SiteKind, Step};
use rustc_hash::FxHashMap;
use std::ops::Range;
use warpcheck_ir::Space;

/// What is known of the accesses to one instance of an address space.
struct History<'a> {
    shadow: ShadowMemory<'a>,
    releases: Releases,
}

struct WorkgroupOrder<'a> {
    order: HappensBefore,
    /// Present where the space is workgroup memory.
    own_history: Option<History<'a>>,
}

/// For global memory, one of these must see all the workgroups of the launch.
pub struct OnlineRaces<'a> {
    plan: &'a Plan,
    space: Space,
    retention: Retention,
    sink: &'a dyn RaceSink,
    orders_through_atomics: bool,
    classes: Vec<AccessClass>,
    /// Used where the space is global memory.
    global_history: History<'a>,
    /// `None` once no race is left to look for.
    current: Option<WorkgroupOrder<'a>>,
    suspended: FxHashMap<u64, WorkgroupOrder<'a>>,
    serial: u64,
    reliance_on_clocks: Reliance,
}

impl<'a> OnlineRaces<'a> {
    pub fn new(plan: &'a Plan, space: Space, retention: Retention, sink: &'a dyn RaceSink) -> OnlineRaces<'a> {
        OnlineRaces {
            plan,
            space,
            retention,
            sink,
            orders_through_atomics: orders_through_atomics(plan),
            classes: possible::classes_in(&plan.sites, space),
            global_history: History::new(plan, retention),
            current: None,
            suspended: FxHashMap::default(),
            serial: 0,
            reliance_on_clocks: Reliance::default(),
        }
    }

    /// Where two accesses were ordered by atomics alone, so that another order of the atomics might show a race.
    pub fn reliance_on_atomics(&self) -> Reliance {
        if self.orders_through_atomics { self.reliance_on_clocks } else { Reliance::default() }
    }

    fn state(&mut self) -> Option<(&mut HappensBefore, &mut History<'a>)> {
        let WorkgroupOrder { order, own_history } = self.current.as_mut()?;
        Some((order, own_history.as_mut().unwrap_or(&mut self.global_history)))
    }
}

impl<'a> History<'a> {
    fn new(plan: &'a Plan, retention: Retention) -> History<'a> {
        History { shadow: ShadowMemory::new(&plan.sites, retention), releases: Releases::default() }
    }
}

impl Observer for OnlineRaces<'_> {
    fn enter_workgroup(&mut self, number: u64) {
        self.current = self.suspended.remove(&number);
        // A faulty launch is quick from the point where each race that it could have has been counted often enough.
        if self.current.is_none()
            && possible::keys_between(&self.classes, &self.classes).any(|key| self.sink.wants(&key))
        {
            let own_history = (self.space == Space::Workgroup).then(|| History::new(self.plan, self.retention));
            self.current =
                Some(WorkgroupOrder { order: HappensBefore::new(self.plan, self.space, number), own_history });
        }
    }

    fn leave_workgroup(&mut self, why: Leaving) -> Observed {
        let reliance = self.state().map(|(_, history)| history.shadow.reliance_on_clocks);
        self.reliance_on_clocks.add(reliance.unwrap_or_default());
        if let Some(workgroup) = self.current.take().filter(|_| why == Leaving::Suspended) {
            self.suspended.insert(workgroup.order.workgroup, workgroup);
        }
        Ok(())
    }

    fn before_access(&mut self, access: &AccessEvent, registers: &mut Registers, step: &Step) -> Observed {
        let serial = self.serial;
        self.serial += 1;
        let sink = self.sink;
        let is_left_to_proxy_check = self.space == Space::Workgroup && access.site.queue.is_some();
        let is_checked = access.region.space == self.space
            && !is_left_to_proxy_check
            && self.classes.iter().any(|class| class.may_write(access.buffer));
        if let Some((order, history)) = self.state().filter(|_| is_checked) {
            let words = access.site.stored(step).values;
            let overwrite = |lane, address, bytes| store_early(access, registers, words, lane, address, bytes);
            history.shadow.access(order, access, serial, overwrite, |race| sink.add(race));
        }
        Ok(())
    }

    /// An atomic in either address space may order the accesses to both. It does not order its own, so this comes
    /// after.
    fn after_access(&mut self, access: &AccessEvent, registers: &Registers, step: &Step) -> Observed {
        if let SiteKind::Atomic(atomic) = access.site.kind
            && self.orders_through_atomics
            && access.region.space != Space::Private
            && let Some((order, history)) = self.state()
        {
            history.releases.atomic(order, access, atomic, &access.writers(registers, step));
        }
        Ok(())
    }

    fn sync(&mut self, event: SyncEvent, lanes: &Mask) -> Observed {
        if matches!(event, SyncEvent::Fence { .. }) && !self.orders_through_atomics {
            return Ok(());
        }
        let Some(WorkgroupOrder { order, own_history }) = &mut self.current else { return Ok(()) };
        order.sync(event, lanes);
        if let (SyncEvent::Barrier { fenced, .. }, Some(history)) = (event, own_history)
            && fenced.workgroup
            && !order.has_stores_in_flight()
        {
            history.shadow.forget();
        }
        Ok(())
    }
}

/// Whether a store races depends on what it overwrites, which may be what another of its own lanes has stored. So each
/// lane's bytes are stored here, ahead of the executor, which then stores the same again.
fn store_early(
    access: &AccessEvent,
    r: &Registers,
    words: &[Reg],
    lane: usize,
    address: usize,
    bytes: Range<usize>,
) -> Overwrite {
    let mut overwrite = Overwrite::Same;
    for at in bytes.clone().step_by(4) {
        let count = (bytes.end - at).min(4);
        let new = u64::from(r.of(words[at / 4])[lane] >> (at % 4 * 8)) & low_bits(count * 8);
        if access.view.read_bits(address + at, count) != new {
            access.view.write_bits(address + at, count, new);
            overwrite = Overwrite::Different;
        }
    }
    overwrite
}
