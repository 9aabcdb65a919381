//! Finds the races in workgroup memory exactly, but only at each barrier, from a log.
//!
//! A faulty loop makes the same log over and over, and then its races need only be counted again. That holds unless
//! two stores meet, since whether those race depends on their values.

use super::releases::orders_through_atomics;
use super::{
    Log, LogKey, Masks, Outline, RaceReporter, RaceSink, Replay, Replayer, Retention, StoredValues, Verdicts, possible,
};
use crate::exec::{AccessEvent, Leaving, Observed, Observer, SyncEvent};
use crate::mask::Mask;
use crate::observe::{Findings, Key};
use crate::step::{Plan, Registers, Step};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use warpcheck_ir::Space;

/// A log of more words than this is replayed without waiting for a barrier.
const MAX_LOG_SIZE: usize = 1 << 20;

/// What a workgroup has done since its last barrier.
struct Interval<'a> {
    workgroup: u64,
    log: Log<'a>,
    /// Present if a part of the interval has been replayed already.
    replayer: Option<Replayer<'a>>,
}

/// The races of a log.
#[derive(Clone)]
enum Verdict {
    Counts(Rc<[(Key, u64)]>),
    DependsOnValues,
}

pub struct DeferredRaces<'a> {
    reporter: RaceReporter<'a>,
    retention: Retention,
    current: Interval<'a>,
    suspended: FxHashMap<u64, Interval<'a>>,
    /// The races that a log with each outline could have, unless there are too many to list.
    possible: Verdicts<Outline, Option<Rc<[Key]>>>,
    verdicts: Verdicts<LogKey, Verdict>,
}

impl<'a> DeferredRaces<'a> {
    /// Whether each interval between two barriers can be judged from its own log.
    pub fn suits(plan: &Plan) -> bool {
        !orders_through_atomics(plan) && !plan.sites.iter().any(|site| site.kind.is_asynchronous())
    }

    pub fn new(reporter: RaceReporter<'a>) -> DeferredRaces<'a> {
        let plan = reporter.context.plan;
        DeferredRaces {
            reporter,
            retention: Retention::for_plan(plan),
            current: Interval { workgroup: 0, log: Log::new(plan), replayer: None },
            suspended: FxHashMap::default(),
            possible: Verdicts::default(),
            verdicts: Verdicts::default(),
        }
    }

    /// The size of shadow cells affects counts, so each interval starts afresh, whatever the worker has seen before.
    fn new_replayer(&self) -> Replayer<'a> {
        Replayer::new(
            self.reporter.context.plan,
            self.reporter.regions,
            Space::Workgroup,
            self.retention,
            self.current.workgroup,
        )
    }

    fn how(&self, values: StoredValues) -> Replay<'static> {
        Replay { masks: Masks::AsLogged(self.reporter.context.plan.lanes), values, includes: &|_| true }
    }

    /// Reports the races of the log so far, and keeps what later accesses may race with.
    fn replay_with_values(&mut self) {
        let mut replayer = self.current.replayer.take().unwrap_or_else(|| self.new_replayer());
        replayer.replay(&self.current.log, self.how(StoredValues::AsLogged), |race| self.reporter.add(race));
        self.current.replayer = Some(replayer);
        self.current.log.clear();
    }

    fn replay_if_long(&mut self) {
        if self.current.log.size() > MAX_LOG_SIZE {
            self.replay_with_values();
        }
    }

    fn end_interval(&mut self) {
        if self.current.replayer.is_some() {
            self.replay_with_values();
        } else if self.may_show_more() {
            let is_reported = self.report_without_values();
            if !is_reported {
                self.replay_with_values();
            }
        }
        self.current.log.clear();
        self.current.replayer = None;
    }

    /// Whether the log could have a race that has not yet been counted often enough.
    fn may_show_more(&mut self) -> bool {
        let log = &self.current.log;
        let possible = self.possible.get(&log.key.outline).unwrap_or_else(|| {
            let possible: Option<Rc<[Key]>> = possible::keys_in_log(log, self.reporter.regions).map(Rc::from);
            let size = log.key.size() + possible.as_ref().map_or(0, |keys| 3 * keys.len());
            self.possible.insert(log.key.outline.clone(), possible.clone(), size);
            possible
        });
        possible.is_none_or(|keys| keys.iter().any(|key| self.reporter.wants(key)))
    }

    /// Reports the races of a whole interval, unless they depend on the values that it stored.
    fn report_without_values(&mut self) -> bool {
        let log = &self.current.log;
        match self.verdicts.get(&log.key) {
            Some(Verdict::DependsOnValues) => return false,
            Some(Verdict::Counts(counts)) => {
                for &(key, count) in counts.iter() {
                    self.reporter.findings.borrow_mut().count_again(key, count);
                }
                return true;
            }
            None => {}
        }
        let sites = &self.reporter.context.plan.sites;
        let found = RefCell::new(Findings::default());
        let mut stores_meet = false;
        self.new_replayer().replay(log, self.how(StoredValues::AllDifferent), |race| {
            stores_meet |= [race.earlier, race.later].iter().all(|access| sites[access.site as usize].kind.is_store());
            RaceReporter { findings: &found, ..self.reporter }.add(race);
        });
        if stores_meet {
            self.verdicts.insert(log.key.clone(), Verdict::DependsOnValues, log.key.size());
            return false;
        }
        let counts = found.borrow().counts();
        let size = log.key.size() + 4 * counts.len();
        self.verdicts.insert(log.key.clone(), Verdict::Counts(counts.into()), size);
        self.reporter.findings.borrow_mut().merge(found.into_inner());
        true
    }
}

impl Observer for DeferredRaces<'_> {
    fn enter_workgroup(&mut self, number: u64) {
        if let Some(interval) = self.suspended.remove(&number) {
            self.current = interval;
        }
        self.current.workgroup = number;
    }

    fn leave_workgroup(&mut self, why: Leaving) -> Observed {
        if why == Leaving::Suspended {
            let fresh = Interval { workgroup: 0, log: Log::new(self.reporter.context.plan), replayer: None };
            let interval = std::mem::replace(&mut self.current, fresh);
            self.suspended.insert(interval.workgroup, interval);
        } else {
            self.end_interval();
        }
        Ok(())
    }

    fn after_access(&mut self, access: &AccessEvent, registers: &Registers, step: &Step) -> Observed {
        if access.region.space == Space::Workgroup && access.site.queue.is_none() {
            self.current.log.push_access_with_values(access, registers, step);
            self.replay_if_long();
        }
        Ok(())
    }

    fn sync(&mut self, event: SyncEvent, lanes: &Mask) -> Observed {
        match event {
            SyncEvent::Barrier { fenced, .. } if fenced.workgroup => self.end_interval(),
            SyncEvent::Fence { .. } | SyncEvent::LoadEnded { .. } => {}
            SyncEvent::Proxy(_) | SyncEvent::CountOn { .. } | SyncEvent::Issue => {}
            _ => {
                self.current.log.push_sync(event, lanes);
                self.replay_if_long();
            }
        }
        Ok(())
    }
}
