//! Finds the races of a launch exactly.

use super::deferred::{Context, Detector, Interval, Remembered};
use super::flight::InFlight;
use super::order::{Order, Released};
use super::race_report::report;
use super::races::Races;
use super::rivals::{self, Party};
use super::{Event, Findings};
use crate::mask::{Mask, low_bits};
use crate::plan::{Barrier, SiteKind};
use crate::schedule::Job;
use std::ops::Range;
use warpcheck_ir::{Fenced, Geometry, Op, Ordering, Scope, Space, Span, Update};

/// What the workgroups of a launch share.
pub struct Exact {
    geometry: Geometry,
    /// Whether atomics can order other accesses.
    synchronises: bool,
    /// Whether threads can be ordered in smaller sets than subgroups.
    subtle: bool,
    /// `None` where global memory can show no more races.
    global: Option<GlobalRaces>,
    /// Whether races in workgroup memory can wait for the next barrier to be found.
    defers: bool,
    remembered: Remembered,
}

struct GlobalRaces {
    races: Races,
    released: Released,
    parties: Vec<Party>,
}

/// One workgroup's past.
pub struct History {
    local: Detector,
    /// The accesses to workgroup memory that have yet to be checked. `None` while each is checked at once.
    interval: Option<Interval>,
    global: Order,
    follows_global: bool,
    /// For workgroup and for global memory, the last barrier that did not fence it, with its time.
    passed_over: [Option<(u64, Span)>; 2],
    /// For each thread, the moments of its asynchronous stores in flight.
    in_flight: Vec<InFlight<Vec<u64>>>,
}

impl Exact {
    pub fn new(job: &Job, follows_global: bool) -> Exact {
        let any = |test: &dyn Fn(&Op) -> bool| job.kernel.is_some_and(|kernel| kernel.function.body.any(&test));
        let orders = |op: &Op| {
            matches!(op, Op::Fence { .. }) || matches!(op, Op::Atomic(atomic) if atomic.ordering != Ordering::Relaxed)
        };
        let synchronises = any(&|op| matches!(op, Op::Atomic(_))) && any(&orders);
        let meets = |op: &Op| {
            matches!(op, Op::SubgroupSync { whole: false } | Op::Shuffle { .. } | Op::Ballot { .. } | Op::Reduce { .. })
        };
        let lands = any(&|op| matches!(op, Op::Store { asynchronous: true, .. }));
        let subtle = synchronises || lands || any(&|op| op.blocks().any(|block| block.any(&meets)));
        let global = follows_global.then(|| GlobalRaces {
            races: Races::new(subtle),
            released: Released::default(),
            parties: rivals::in_global_memory(&job.plan.sites),
        });
        Exact {
            geometry: job.geometry,
            synchronises,
            subtle,
            global,
            defers: !lands,
            remembered: Remembered::default(),
        }
    }

    /// Begins a workgroup, after those that made the `findings`.
    pub fn history(&mut self, workgroup: u64, findings: &Findings) -> History {
        self.global.take_if(|GlobalRaces { parties, .. }| {
            rivals::races_between(parties, parties).all(|key| findings.has_enough(&key))
        });
        let order = || Order::new(workgroup, self.geometry.threads() as usize, self.geometry.subgroup_size as usize);
        History {
            local: Detector {
                races: Races::new(self.subtle),
                order: order(),
                released: self.synchronises.then(Released::default),
            },
            interval: self.defers.then(|| Interval::new(self.geometry.threads() as usize)),
            global: order(),
            follows_global: self.global.is_some(),
            passed_over: [None; 2],
            in_flight: Vec::new(),
        }
    }

    /// Checks an access, before it happens. `word` gives each word of a store, for all lanes.
    pub fn access<'r>(
        &mut self,
        history: &mut History,
        event: &Event,
        writers: &Mask,
        word: impl Fn(usize) -> &'r [u32],
        findings: &mut Findings,
    ) {
        let (space, view) = (event.region.space, event.region.cells.view());
        if space == Space::Private {
            return;
        }
        // Whether a store is a race depends on what it overwrites, so the lanes must store one by one.
        let store = |lane: usize, place: usize, part: Range<usize>| {
            let (mut at, mut same) = (part.start, true);
            while at < part.end {
                let bytes = (part.end - at).min(4);
                let new = u64::from(word(at / 4)[lane] >> (at % 4 * 8)) & low_bits(bytes * 8);
                same &= view.read_bits(place + at, bytes) == new;
                view.write_bits(place + at, bytes, new);
                at += 4;
            }
            Some(same)
        };
        let passed_over = history.passed_over[usize::from(space == Space::Global)];
        let mut check = |races: &mut Races, order: &Order, event: &Event| {
            races.access(order, event, store, |conflict| {
                report(&self.geometry, order, passed_over, event, &conflict, findings)
            });
        };

        // An atomic in either memory may order the other.
        match &mut self.global {
            Some(GlobalRaces { races, released, .. }) if self.synchronises => {
                history.global.synchronise((released, true), event, writers, |order, event| {
                    if space == Space::Global {
                        check(races, order, event);
                    }
                });
            }
            Some(global) if space == Space::Global => check(&mut global.races, &history.global, event),
            _ => {}
        }
        match &mut history.interval {
            _ if space == Space::Global
                && !(self.synchronises && matches!(event.site.kind, SiteKind::Atomic { .. })) => {}
            Some(interval) if space == Space::Global => interval.log.relay(event),
            None if space == Space::Global => history.local.access(event, writers, |_, _, _| {}),
            Some(interval) => interval.push(event, &word),
            None if event.site.kind.is_asynchronous() => {
                let Detector { races, order, .. } = &mut history.local;
                history.in_flight.resize(self.geometry.threads() as usize, InFlight::new(Vec::new()));
                for lane in event.lanes.lanes() {
                    history.in_flight[lane].open.push(races.next_moment());
                    check(races, order, &Event { lanes: &Mask::of_range(lane..lane + 1), ..*event });
                }
            }
            None => history.local.access(event, writers, check),
        }
    }

    /// Checks the accesses that have been put off. Unless they are `complete`, later ones may race with them, and are
    /// checked at once until the next barrier.
    pub fn catch_up(&mut self, history: &mut History, context: Context, complete: bool, findings: &mut Findings) {
        match &mut history.interval {
            Some(interval) if complete => {
                self.remembered.check(interval, context, &mut history.local, findings);
                interval.clear();
            }
            Some(interval) => {
                interval.replay(context, &mut history.local, true, findings);
                history.interval = None;
            }
            None => {
                history.interval = (complete && self.defers).then(|| Interval::new(self.geometry.threads() as usize))
            }
        }
    }
}

impl History {
    /// Whether the accesses that have been put off must be checked before this one.
    pub fn must_catch_up(&self, event: &Event) -> bool {
        // A log does not say which lanes of such an atomic wrote.
        let eludes = matches!(event.site.kind, SiteKind::Atomic { update: Update::CompareExchange { .. }, .. });
        self.interval.as_ref().is_some_and(|interval| interval.is_full() || eludes && self.local.released.is_some())
    }

    pub fn barrier(&mut self, barrier: &Barrier) {
        let spaces = [(&mut self.local.order, barrier.fenced.workgroup), (&mut self.global, barrier.fenced.global)];
        for ((order, fenced), passed_over) in spaces.into_iter().zip(&mut self.passed_over) {
            order.barrier(fenced);
            if !fenced {
                *passed_over = Some((order.now, barrier.span));
            }
        }
        let has_landed = |groups: &InFlight<Vec<u64>>| groups.closed().iter().chain([&groups.open]).all(Vec::is_empty);
        if barrier.fenced.workgroup && self.in_flight.iter().all(has_landed) {
            self.local.forget();
        }
    }

    pub fn subgroup_sync(&mut self, first: usize, bits: u64, whole: bool) {
        match &mut self.interval {
            Some(interval) => interval.log.meet(first, bits, whole),
            None => self.local.order.subgroup_sync(first, bits, whole),
        }
        self.global.subgroup_sync(first, bits, whole);
    }

    pub fn fence(&mut self, lanes: &Mask, ordering: Ordering, scope: Scope, fenced: Fenced) {
        if self.local.released.is_none() {
            return;
        }
        match &mut self.interval {
            _ if !fenced.workgroup => {}
            Some(interval) => interval.log.fence(lanes, ordering, scope),
            None => self.local.order.fence(lanes, ordering, scope),
        }
        if fenced.global && self.follows_global {
            self.global.fence(lanes, ordering, scope);
        }
    }

    pub fn commit(&mut self, lanes: &Mask) {
        lanes
            .lanes()
            .for_each(|lane| self.in_flight.get_mut(lane).into_iter().for_each(|groups| groups.commit(Vec::new())));
    }

    pub fn wait(&mut self, lanes: &Mask, pending: u32) {
        for lane in lanes.lanes() {
            let Some(groups) = self.in_flight.get_mut(lane) else { return };
            groups.wait(pending).flatten().for_each(|moment| self.local.races.land(moment, self.local.order.now));
        }
    }
}
