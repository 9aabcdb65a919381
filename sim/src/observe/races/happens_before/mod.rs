//! The happens-before order of one workgroup, in one address space.
//!
//! The workgroup has one clock, which ticks whenever any of its threads synchronise, and each access is stamped with
//! it. For a barrier, or an op of a whole subgroup, it is then enough to keep its time: all that those threads did at
//! an earlier time happens before what they do next. Vector clocks are needed only for what orders other sets of
//! threads, which is named barriers and atomics.
//!
//! This file holds the state and answers queries about single threads, and `sets` those about many. `sync` updates the
//! state at each event, and `release_acquire` keeps the vector clocks.

mod release_acquire;
mod sets;
mod sync;

use super::AsyncGroups;
use super::clock::{Clock, Threads};
use crate::mask::Mask;
use crate::step::{ALL_LOADS, ALL_STORES, Plan};
use rustc_hash::FxHashMap;
use warpcheck_ir::{Scope, Space, Span};

/// When and by whom an access was made.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub workgroup: u64,
    pub thread: usize,
    pub time: u64,
    pub completion: Completion,
}

/// When an access is over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Completion {
    /// As far as its own thread can tell, at once.
    InOrder,
    /// A load that any barrier orders, whatever that fences, after a [`crate::exec::SyncEvent::LoadEnded`] with this
    /// id.
    MayEndEarly(u32),
    /// An asynchronous store, by its number, which is over when its thread has waited for it.
    Asynchronous(u32),
}

/// What orders an earlier access before a later one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OrderedBy {
    Nothing,
    /// Program order, barriers of the whole workgroup, or subgroup ops.
    Structure,
    /// Named barriers or atomics.
    Clocks,
}

/// The scopes that reach other threads, narrowest first.
pub const SCOPES: [Scope; 3] = [Scope::Subgroup, Scope::Workgroup, Scope::Device];

#[derive(Clone, Default)]
pub struct ThreadClocks {
    /// What it knows to have happened in other threads.
    pub acquired: Clock,
    /// The part of that which it acquired at device scope. See [`HappensBefore::barrier`].
    pub acquired_from_device: Clock,
    /// For each of [`SCOPES`], what a release fence lets its later relaxed atomics release.
    pub fenced: [Option<Clock>; 3],
    /// For each of [`SCOPES`], what its relaxed atomics have read from, for an acquire fence to take.
    pub observed: [Clock; 3],
}

#[derive(Default)]
struct NamedBarrier {
    /// What the threads knew that have arrived in the current phase.
    arrived: Clock,
    /// What those of all finished phases knew.
    completed: Clock,
}

/// For one load and one thread, the times before which that thread's executions of it are over.
#[derive(Clone, Copy, Default)]
struct EndedLoad {
    /// As the thread itself knows.
    for_thread: u64,
    /// As it knew when it last arrived at a split barrier.
    at_arrival: u64,
    /// As the threads know that have waited for the last phase of that barrier.
    for_departed: u64,
    /// As every thread knows, since a barrier has come after.
    for_workgroup: u64,
}

pub struct HappensBefore {
    pub workgroup: u64,
    pub space: Space,
    pub now: u64,
    /// The thread that the offloaded accesses belong to.
    pub issuer: usize,
    lanes: Mask,
    threads: usize,
    subgroup_size: usize,

    /// The time of the last barrier that fenced this space.
    fencing_barrier: u64,
    /// The time and the place of the last barrier, if that did not fence this space.
    pub unfenced_barrier: Option<(u64, Span)>,
    /// For each subgroup, when all its lanes last met.
    subgroup_met: Vec<u64>,
    /// For each thread, when it last met each lane of its subgroup, perhaps through others. Empty until only some meet.
    lanes_met: Vec<[u64; 64]>,

    /// By thread. Empty until a named barrier, an atomic or a fence synchronises.
    clocks: Vec<ThreadClocks>,
    /// The lanes of the subgroups whose threads may have acquired different clocks.
    with_differing_clocks: Mask,
    named_barriers: FxHashMap<u32, NamedBarrier>,
    /// By load, and then by thread.
    ended_loads: FxHashMap<u32, Vec<EndedLoad>>,
    /// The threads that have waited for the last phase of a split barrier.
    departed: Mask,
    /// By thread, the numbers of its asynchronous stores in flight.
    in_flight: Vec<AsyncGroups<Vec<u32>>>,
    /// By asynchronous store, and then by thread, when it landed.
    landed: Vec<Vec<Option<u64>>>,
}

impl HappensBefore {
    pub fn new(plan: &Plan, space: Space, workgroup: u64) -> HappensBefore {
        HappensBefore {
            workgroup,
            space,
            now: 0,
            issuer: 0,
            lanes: plan.lanes,
            threads: plan.threads(),
            subgroup_size: plan.subgroup_size(),
            fencing_barrier: 0,
            unfenced_barrier: None,
            subgroup_met: vec![0; plan.geometry.subgroups() as usize],
            lanes_met: Vec::new(),
            clocks: Vec::new(),
            with_differing_clocks: Mask::NONE,
            named_barriers: FxHashMap::default(),
            ended_loads: FxHashMap::default(),
            departed: Mask::NONE,
            in_flight: Vec::new(),
            landed: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn subgroup_of(&self, thread: usize) -> usize {
        thread >> self.subgroup_size.trailing_zeros()
    }

    /// What makes the access at `earlier` happen before what `thread` does now.
    #[inline(always)]
    pub fn order(&self, earlier: Stamp, thread: usize) -> OrderedBy {
        let Some(time) = self.time_when_over(earlier) else { return OrderedBy::Nothing };
        if earlier.workgroup == self.workgroup {
            let subgroup = self.subgroup_of(thread);
            let lanes_met = || self.lanes_met.get(thread).map_or(0, |met| met[earlier.thread % 64]);
            let have_met =
                || self.subgroup_of(earlier.thread) == subgroup && time < self.subgroup_met[subgroup].max(lanes_met());
            if earlier.thread == thread
                || time < self.fencing_barrier
                || have_met()
                || self.has_ended_for(earlier, thread)
            {
                return OrderedBy::Structure;
            }
        }
        let Some(clocks) = self.clocks.get(thread) else { return OrderedBy::Nothing };
        let sets = [
            Threads::All,
            Threads::Subgroup(self.subgroup_of(earlier.thread) as u16),
            Threads::One(earlier.thread as u16),
        ];
        let is_acquired = sets.into_iter().any(|threads| time < clocks.acquired.time_of(earlier.workgroup, threads));
        if is_acquired { OrderedBy::Clocks } else { OrderedBy::Nothing }
    }

    /// Whether it is quick to see that two threads know the same of other workgroups.
    pub fn share_a_clock(&self, one: usize, other: usize) -> bool {
        self.clocks.is_empty() || self.clocks[one].acquired.is_shared_with(&self.clocks[other].acquired)
    }

    /// `None` for an asynchronous store that is still in flight.
    #[inline(always)]
    pub fn time_when_over(&self, access: Stamp) -> Option<u64> {
        match access.completion {
            Completion::Asynchronous(store) if access.workgroup == self.workgroup => {
                self.landed[store as usize][access.thread]
            }
            _ => Some(access.time),
        }
    }

    /// Whether the access had ended before a barrier that `thread` has passed.
    fn has_ended_for(&self, access: Stamp, thread: usize) -> bool {
        let has_ended = |id| {
            let Some(ended) = self.ended_loads.get(&id).map(|ended| ended[access.thread]) else { return false };
            access.time < ended.for_workgroup || access.time < ended.for_departed && self.departed.has(thread)
        };
        match access.completion {
            Completion::MayEndEarly(load) => has_ended(load) || has_ended(ALL_LOADS),
            Completion::InOrder => has_ended(ALL_STORES),
            Completion::Asynchronous(_) => false,
        }
    }

    /// Whether a barrier of any kind has come since this time.
    pub fn has_passed_barrier_since(&self, time: u64) -> bool {
        time < self.unfenced_barrier.map_or(self.fencing_barrier, |(barrier, _)| barrier)
    }

    /// The lanes start an asynchronous store.
    pub fn start_asynchronous(&mut self, lanes: &Mask) -> Completion {
        let store = self.landed.len() as u32;
        self.landed.push(vec![None; self.threads]);
        self.in_flight.resize_with(self.threads, AsyncGroups::default);
        for thread in lanes.lanes() {
            self.in_flight[thread].open.push(store);
        }
        Completion::Asynchronous(store)
    }

    pub fn has_stores_in_flight(&self) -> bool {
        self.in_flight.iter().any(|groups| groups.closed.iter().chain([&groups.open]).any(|stores| !stores.is_empty()))
    }

    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }
}
