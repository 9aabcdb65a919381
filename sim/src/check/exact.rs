//! Finds the races of a launch exactly, and describes them.

use super::deferred::{Context, Interval, Remembered};
use super::order::{IN_FLIGHT, Order, Released};
use super::races::{Conflict, Races};
use super::{Event, Findings};
use crate::mask::{Mask, low_bits};
use crate::plan::{Barrier, SiteKind, coordinates};
use std::collections::VecDeque;
use std::ops::Range;
use warpcheck_ir::{Fenced, Finding, FindingKind, Geometry, Kernel, Op, Ordering, Scope, Space, Span, Update};

/// What the workgroups of a launch share.
pub struct Exact {
    geometry: Geometry,
    /// Whether atomics can order other accesses.
    synchronises: bool,
    /// Whether threads can be ordered in smaller sets than subgroups.
    subtle: bool,
    global: Races,
    released: Released,
    /// Whether races in workgroup memory can wait for the next barrier to be found.
    defers: bool,
    remembered: Remembered,
}

/// One workgroup's past. The arrays are for workgroup and for global memory.
pub struct History {
    orders: [Order; 2],
    /// The last barrier that did not fence the memory, with its time.
    passed_over: [Option<(u64, Span)>; 2],
    local: Races,
    /// The accesses to workgroup memory that have yet to be checked. `None` while each is checked at once.
    interval: Option<Interval>,
    released: Released,
    synchronises: bool,
    /// For each thread, the moments of its asynchronous stores in flight, by group. The last group is open.
    in_flight: Vec<VecDeque<Vec<u64>>>,
}

impl Exact {
    pub fn new(kernel: Option<&Kernel>, geometry: Geometry) -> Exact {
        let any = |test: &dyn Fn(&Op) -> bool| kernel.is_some_and(|kernel| kernel.function.body.any(&test));
        let orders = |op: &Op| {
            matches!(op, Op::Fence { .. }) || matches!(op, Op::Atomic(atomic) if atomic.ordering != Ordering::Relaxed)
        };
        let synchronises = any(&|op| matches!(op, Op::Atomic(_))) && any(&orders);
        let meets = |op: &Op| {
            matches!(op, Op::SubgroupSync { whole: false } | Op::Shuffle { .. } | Op::Ballot { .. } | Op::Reduce { .. })
        };
        let lands = |op: &Op| matches!(op, Op::Store { asynchronous: true, .. });
        let subtle = synchronises || any(&lands) || any(&|op| op.blocks().any(|block| block.any(&meets)));
        let (defers, remembered) = (!synchronises && !any(&lands), Remembered::default());
        Exact {
            geometry,
            synchronises,
            subtle,
            global: Races::new(subtle),
            released: Released::default(),
            defers,
            remembered,
        }
    }

    pub fn history(&self, workgroup: u64) -> History {
        let order = || Order::new(workgroup, self.geometry.threads() as usize, self.geometry.subgroup_size as usize);
        History {
            orders: [order(), order()],
            passed_over: [None; 2],
            local: Races::new(self.subtle),
            interval: self.defers.then(|| Interval::new(self.geometry.threads() as usize)),
            released: Released::default(),
            synchronises: self.synchronises,
            in_flight: Vec::new(),
        }
    }

    /// Checks an access, before it happens. `word` gives a lane's words of a store.
    pub fn access(
        &mut self,
        history: &mut History,
        event: &Event,
        writers: &Mask,
        word: impl Fn(usize, usize) -> u32,
        findings: &mut Findings,
    ) {
        if let (Some(interval), Space::Workgroup) = (&mut history.interval, event.region.space) {
            return interval.push(event, word);
        }
        // Whether a store is a race depends on what it overwrites, so the lanes must store one by one.
        let view = event.region.cells.view();
        let store = |lane: usize, place: usize, part: Range<usize>| {
            Some(part.clone().step_by(4).fold(true, |same, at| {
                let bytes = (part.end - at).min(4);
                let new = u64::from(word(lane, at / 4) >> (at % 4 * 8)) & low_bits(bytes * 8);
                let old = view.read_bits(place + at, bytes);
                view.write_bits(place + at, bytes, new);
                same && old == new
            }))
        };
        let mut check = |exact: &mut Exact, history: &mut History, lanes: &Mask| {
            let (event, space) = (Event { lanes, ..*event }, usize::from(event.region.space == Space::Global));
            let races = if space == 0 { &mut history.local } else { &mut exact.global };
            let (order, passed_over) = (&history.orders[space], history.passed_over[space]);
            races.access(order, &event, store, |conflict| {
                report(&exact.geometry, order, passed_over, &event, &conflict, findings)
            });
        };
        let alone = |lane: usize| Mask::of_range(lane..lane + 1);
        match event.site.kind {
            _ if event.region.space == Space::Private => {}
            SiteKind::Atomic { update, ordering, scope, .. } if self.synchronises => {
                let scope = if event.region.space == Space::Global { scope } else { scope.min(Scope::Workgroup) };
                for lane in event.lanes.lanes() {
                    let location = (event.number, event.offset(lane));
                    if update != Update::Store {
                        history.orders[0].observe(lane, &history.released, location, ordering, scope);
                        history.orders[1].observe(lane, &self.released, location, ordering, scope);
                    }
                    check(self, history, &alone(lane));
                    if writers.has(lane) {
                        // Other workgroups have a location of the same name in their own memory.
                        let continues = update != Update::Store;
                        history.orders[0].publish(lane, &mut history.released, location, (ordering, scope), continues);
                        let continues = continues || event.region.space != Space::Global;
                        history.orders[1].publish(lane, &mut self.released, location, (ordering, scope), continues);
                    }
                }
            }
            SiteKind::Store { asynchronous: true } if event.region.space == Space::Workgroup => {
                history.in_flight.resize(self.geometry.threads() as usize, VecDeque::from([Vec::new()]));
                for lane in event.lanes.lanes() {
                    history.in_flight[lane].back_mut().expect("one is open").push(history.local.next_moment());
                    check(self, history, &alone(lane));
                }
            }
            _ => check(self, history, event.lanes),
        }
    }
    /// Checks the accesses that have been put off. Unless they are `complete`, later ones may race with them, and are
    /// checked at once until the next barrier.
    pub fn catch_up(&mut self, history: &mut History, context: Context, complete: bool, findings: &mut Findings) {
        let detector = (&mut history.local, &mut history.orders[0]);
        match &mut history.interval {
            Some(interval) if complete => {
                self.remembered.check(interval, context, detector, findings);
                interval.clear();
            }
            Some(interval) => {
                interval.replay(context, detector, true, findings);
                history.interval = None;
            }
            None => {
                history.interval = (complete && self.defers).then(|| Interval::new(self.geometry.threads() as usize))
            }
        }
    }
}

impl History {
    pub fn must_catch_up(&self) -> bool {
        self.interval.as_ref().is_some_and(Interval::is_full)
    }

    pub fn barrier(&mut self, barrier: &Barrier) {
        for (space, fenced) in [barrier.fenced.workgroup, barrier.fenced.global].into_iter().enumerate() {
            self.orders[space].barrier(fenced);
            if !fenced {
                self.passed_over[space] = Some((self.orders[space].now, barrier.span));
            }
        }
        if barrier.fenced.workgroup && self.in_flight.iter().flatten().all(Vec::is_empty) {
            self.local.forget();
        }
    }

    pub fn subgroup_sync(&mut self, first: usize, bits: u64, whole: bool) {
        match &mut self.interval {
            Some(interval) => interval.log.meet(first, bits, whole),
            None => self.orders[0].subgroup_sync(first, bits, whole),
        }
        self.orders[1].subgroup_sync(first, bits, whole);
    }

    pub fn fence(&mut self, lanes: &Mask, ordering: Ordering, scope: Scope, fenced: Fenced) {
        for (order, fenced) in self.orders.iter_mut().zip([fenced.workgroup, fenced.global]) {
            if fenced && self.synchronises {
                order.fence(lanes, ordering, scope);
            }
        }
    }

    pub fn commit(&mut self, lanes: &Mask) {
        lanes
            .lanes()
            .for_each(|lane| self.in_flight.get_mut(lane).into_iter().for_each(|groups| groups.push_back(Vec::new())));
    }

    pub fn wait(&mut self, lanes: &Mask, pending: u32) {
        for lane in lanes.lanes() {
            let Some(groups) = self.in_flight.get_mut(lane) else { return };
            let landed = (groups.len() - 1).saturating_sub(pending as usize);
            groups.drain(..landed).flatten().for_each(|moment| self.local.land(moment, self.orders[0].now));
        }
    }
}

pub fn report(
    geometry: &Geometry,
    order: &Order,
    passed_over: Option<(u64, Span)>,
    event: &Event,
    conflict: &Conflict,
    findings: &mut Findings,
) {
    let spans = [event.site.span, conflict.earlier.span];
    let key = (FindingKind::DataRace, spans[0].min(spans[1]), spans[0].max(spans[1]));
    findings.add(key, 1, || describe(geometry, order, passed_over, event, conflict));
}

fn describe(
    geometry: &Geometry,
    order: &Order,
    passed_over: Option<(u64, Span)>,
    event: &Event,
    conflict: &Conflict,
) -> Finding {
    let Conflict { earlier, earlier_thread, thread, offset } = *conflict;
    let who = |workgroup: u64, thread: usize| crate::schedule::describe_thread(geometry, workgroup, thread);
    let (first, second, verb) =
        (who(earlier.workgroup, earlier_thread), who(order.workgroup, thread), event.site.kind.verb());
    let message = format!(
        "{first} {} {} and {second} {verb} it, with nothing to order them",
        earlier.verb,
        event.region.describe(offset)
    );
    let thread_at =
        |thread: usize| format!("thread {:?}", <(u32, u32, u32)>::from(coordinates(thread as u64, geometry.block)));
    let mut finding = Finding::new(FindingKind::DataRace, message);
    finding = if earlier.span == event.site.span && earlier.verb == verb {
        finding.label(earlier.span, format!("each of them {verb} it here"))
    } else {
        finding
            .label(event.site.span, format!("{} {verb} it here", thread_at(thread)))
            .label(earlier.span, format!("{} {} it here", thread_at(earlier_thread), earlier.verb))
    };

    let memory = if event.region.space == Space::Global { "global" } else { "workgroup" };
    let same_moment = earlier.span == event.site.span && earlier.time == order.now;
    match passed_over.filter(|&(time, _)| earlier.time < time) {
        _ if earlier.workgroup != order.workgroup => {
            finding.hint("no barrier orders two workgroups: give each its own elements, or use atomics, or a release and an acquire at device scope")
        }
        _ if earlier.time == IN_FLIGHT => finding.hint("the copy may still be in flight: wait for it, and then pass a barrier before another thread uses it"),
        Some((_, span)) => finding.label(span, format!("this barrier does not fence {memory} memory")).hint(format!("make that barrier fence {memory} memory")),
        None if same_moment => finding.hint("they store different values: let one thread store, or use an atomic"),
        None if earlier.span > event.site.span => {
            finding.hint(format!("if they are in different turns of a loop, a barrier that fences {memory} memory at the end of its body would order them"))
        }
        None => finding.hint(format!("a barrier that fences {memory} memory, just before {} {verb} it, would order them", thread_at(thread))),
    }
}
