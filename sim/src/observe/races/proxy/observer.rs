//! The observer that runs a [`ProxyCheck`] on each workgroup.

use super::ProxyCheck;
use crate::exec::{AccessEvent, Leaving, Observed, Observer, SyncEvent};
use crate::mask::Mask;
use crate::observe::races::RaceSink;
use crate::step::{Plan, Registers, Step};
use rustc_hash::FxHashMap;

/// Reports what a [`ProxyCheck`] of each workgroup finds.
pub struct ProxyRaces<'a> {
    sink: &'a dyn RaceSink,
    current: ProxyCheck<'a>,
    suspended: FxHashMap<u64, ProxyCheck<'a>>,
    serial: u64,
}

impl<'a> ProxyRaces<'a> {
    /// `None` for a plan that does not use the async proxy.
    pub fn new(plan: &'a Plan, sink: &'a dyn RaceSink) -> Option<ProxyRaces<'a>> {
        let races =
            || ProxyRaces { sink, current: ProxyCheck::new(plan, 0), suspended: FxHashMap::default(), serial: 0 };
        ProxyCheck::is_needed(plan).then(races)
    }
}

impl Observer for ProxyRaces<'_> {
    fn enter_workgroup(&mut self, number: u64) {
        match self.suspended.remove(&number) {
            Some(check) => self.current = check,
            None => self.current.restart(number),
        }
    }

    fn leave_workgroup(&mut self, why: Leaving) -> Observed {
        if why == Leaving::Suspended {
            let fresh = ProxyCheck::new(self.current.plan, 0);
            let check = std::mem::replace(&mut self.current, fresh);
            self.suspended.insert(check.order.workgroup, check);
        }
        Ok(())
    }

    fn before_access(&mut self, access: &AccessEvent, _: &mut Registers, _: &Step) -> Observed {
        self.current.access(access, self.serial, |race| self.sink.add(race));
        self.serial += 1;
        Ok(())
    }

    fn sync(&mut self, event: SyncEvent, lanes: &Mask) -> Observed {
        self.current.sync(event, lanes);
        Ok(())
    }
}
