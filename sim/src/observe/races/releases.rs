//! The order that atomics make: an acquire that reads from a release, where each thread is within the other's scope.
//!
//! The simulator runs atomics in one order, and a GPU may choose another. So an acquire counts only if the thread
//! *polls*: if what it reads can decide what it does next. One whose result decides nothing might just as well have
//! come before the release.

use super::clock::Clock;
use super::happens_before::{HappensBefore, SCOPES};
use crate::exec::Access;
use crate::mask::Mask;
use crate::step::{Action, Atomicity, Plan, SiteKind, Wait};
use rustc_hash::{FxHashMap, FxHashSet};
use warpcheck_ir::{Fenced, Ordering, Scope, Space, Update};

/// Whether the plan's atomics can order any of its other accesses.
pub fn orders_through_atomics(plan: &Plan) -> bool {
    let atomics = || {
        plan.sites.iter().filter_map(|site| if let SiteKind::Atomic(atomic) = site.kind { Some(atomic) } else { None })
    };
    let has_step = |test: fn(&Action) -> bool| plan.steps.iter().any(|step| test(&step.action));
    let releases = atomics().any(|atomic| atomic.ordering != Ordering::Relaxed)
        || has_step(|action| matches!(action, Action::Fence { .. }));
    let has_weak_barrier =
        has_step(|action| matches!(action, Action::Wait(Wait::Barrier(barrier)) if barrier.fenced != Fenced::ALL));
    releases && atomics().any(|atomic| atomic.result_is_polled || has_weak_barrier)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Location {
    buffer: u32,
    offset: i64,
    /// Whose workgroup memory it is in.
    owner: Option<u64>,
}

/// The threads of one instance of a scope.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ScopeInstance {
    Subgroup { workgroup: u64, subgroup: usize },
    Workgroup(u64),
    Device,
}

/// The release sequences that an atomic read of a location would read from.
#[derive(Default)]
struct Released {
    clocks: FxHashMap<ScopeInstance, Clock>,
    /// The workgroup and the time of the last release.
    workgroup: u64,
    time: u64,
}

#[derive(Default)]
pub struct Releases {
    locations: FxHashMap<Location, Released>,
    /// The locations that a thread of each workgroup has polled. Coherence keeps a later read from seeing less.
    polled: FxHashSet<(u64, Location)>,
}

impl Releases {
    /// An atomic has happened, lane by lane, and the `writers` among its lanes have written.
    pub fn atomic(&mut self, order: &mut HappensBefore, access: &Access, atomic: Atomicity, writers: &Mask) {
        let is_global = access.region.space == Space::Global;
        let scope = if is_global { atomic.scope } else { atomic.scope.min(Scope::Workgroup) };
        for thread in access.lanes.lanes() {
            let owner = (!is_global).then_some(order.workgroup);
            let location = Location { buffer: access.buffer, offset: access.offset(thread), owner };
            let has_failed = matches!(atomic.update, Update::CompareExchange { .. }) && !writers.has(thread);
            let ordering = if !atomic.fenced.includes(order.space) {
                Ordering::Relaxed
            } else if has_failed {
                atomic.failure_ordering
            } else {
                atomic.ordering
            };
            if atomic.update == Update::Store {
                // Only an update continues a release sequence.
                self.locations.remove(&location);
            } else {
                self.read(order, thread, location, Atomicity { ordering, scope, ..atomic });
            }
            if writers.has(thread) {
                self.write(order, thread, location, Atomicity { ordering, scope, ..atomic });
            }
        }
    }

    fn read(&mut self, order: &mut HappensBefore, thread: usize, location: Location, atomic: Atomicity) {
        if atomic.result_is_polled {
            self.polled.insert((order.workgroup, location));
        }
        let Some(released) = self.locations.get(&location) else { return };
        let follows_barrier = released.workgroup == order.workgroup && order.has_passed_barrier_since(released.time);
        let widest = if self.polled.contains(&(order.workgroup, location)) {
            atomic.scope
        } else if follows_barrier {
            atomic.scope.min(Scope::Workgroup)
        } else {
            return;
        };
        for (level, instance) in scope_instances(order, thread, widest) {
            let Some(clock) = released.clocks.get(&instance) else { continue };
            if atomic.ordering.acquires() {
                order.acquire(thread, clock, SCOPES[level]);
            } else {
                order.clocks_of(thread).observed[level].join(clock);
            }
        }
    }

    fn write(&mut self, order: &mut HappensBefore, thread: usize, location: Location, atomic: Atomicity) {
        let release_clock = atomic.ordering.releases().then(|| order.release_clock(thread));
        for (level, instance) in scope_instances(order, thread, atomic.scope) {
            let Some(clock) = release_clock.clone().or_else(|| order.clocks_of(thread).fenced[level].clone()) else {
                continue;
            };
            let released = self.locations.entry(location).or_default();
            released.clocks.entry(instance).or_default().join(&clock);
            released.workgroup = order.workgroup;
            released.time = order.now;
        }
    }
}

/// The instance that `thread` is in for each of [`SCOPES`] up to `widest`, with the position of that scope.
fn scope_instances(
    order: &HappensBefore,
    thread: usize,
    widest: Scope,
) -> impl Iterator<Item = (usize, ScopeInstance)> + use<> {
    let workgroup = order.workgroup;
    let subgroup = ScopeInstance::Subgroup { workgroup, subgroup: order.subgroup_of(thread) };
    [subgroup, ScopeInstance::Workgroup(workgroup), ScopeInstance::Device]
        .into_iter()
        .enumerate()
        .filter(move |&(level, _)| SCOPES[level] <= widest)
}
