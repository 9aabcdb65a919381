//! The happens-before order of one workgroup, in one address space.
//!
//! The workgroup has one clock, which ticks whenever any of its threads synchronise, and each access is stamped with
//! it. For a barrier, or an op of a whole subgroup, it is then enough to keep its time: all that those threads did at
//! an earlier time happens before what they do next. Vector clocks are needed only for what orders other sets of
//! threads, which is named barriers and atomics.

mod sets;

use super::AsyncGroups;
use super::clock::{Clock, Threads};
use crate::exec::{FIRST_MBARRIER, SyncEvent};
use crate::mask::{Mask, set_bits};
use crate::step::{ALL_LOADS, ALL_STORES, Plan};
use rustc_hash::FxHashMap;
use warpcheck_ir::{Ordering, Scope, Space, Span};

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
    /// A load that any barrier orders, whatever that fences, after a [`SyncEvent::LoadEnded`] with this id.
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
    /// Whole subgroups. In all the others, every thread has acquired the same.
    uneven: Mask,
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
            uneven: Mask::NONE,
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
            if earlier.thread == thread
                || time < self.fencing_barrier
                || self.subgroup_of(earlier.thread) == subgroup && time < self.subgroup_met[subgroup].max(lanes_met())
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

    pub fn sync(&mut self, event: SyncEvent, lanes: &Mask) {
        match event {
            SyncEvent::Barrier { fenced, span } => self.barrier(fenced.includes(self.space), span),
            SyncEvent::Subgroups => self.subgroups_meet(lanes),
            SyncEvent::Arrive { barrier, fenced } if fenced.includes(self.space) => {
                let arrived = self.release_clock_of_all(lanes);
                self.named_barriers.entry(barrier).or_default().arrived.join(&arrived);
            }
            SyncEvent::Arrive { .. } => {
                for ended in self.ended_loads.values_mut() {
                    for thread in lanes.lanes() {
                        ended[thread].at_arrival = ended[thread].for_thread;
                    }
                }
            }
            SyncEvent::CompletePhase { barrier } => {
                // Only AMD's split barrier leaves memory unfenced, and every thread waits for each of its phases.
                for ended in self.ended_loads.values_mut().flatten() {
                    ended.for_workgroup = ended.for_workgroup.max(ended.for_departed);
                    ended.for_departed = ended.at_arrival;
                }
                self.departed = Mask::NONE;
                let counted = (barrier >= FIRST_MBARRIER).then(|| (Threads::CountedOn(barrier), self.tick()));
                let barrier = self.named_barriers.entry(barrier).or_default();
                barrier.completed.join(&std::mem::take(&mut barrier.arrived));
                if let Some(counted) = counted {
                    barrier.completed.join_workgroup(self.workgroup, &[counted].into());
                }
            }
            SyncEvent::Depart { barrier } => {
                self.departed = self.departed | *lanes;
                let completed = self.named_barriers.entry(barrier).or_default().completed.clone();
                self.acquire_all(lanes, &completed);
            }
            SyncEvent::Fence { ordering, scope, fenced } if fenced.includes(self.space) => {
                for thread in lanes.lanes() {
                    self.fence(thread, ordering, scope);
                }
            }
            SyncEvent::Issue => self.issuer = lanes.first().unwrap_or(0),
            SyncEvent::Fence { .. } | SyncEvent::Proxy(_) | SyncEvent::CountOn { .. } => {}
            SyncEvent::AsyncCommit => {
                self.in_flight.resize_with(self.threads, AsyncGroups::default);
                for thread in lanes.lanes() {
                    self.in_flight[thread].commit(Vec::new());
                }
            }
            SyncEvent::AsyncWait { pending } => {
                for (thread, groups) in self.in_flight.iter_mut().enumerate().filter(|(thread, _)| lanes.has(*thread)) {
                    for store in groups.wait(pending).flatten() {
                        self.landed[store as usize][thread] = Some(self.now);
                    }
                }
            }
            SyncEvent::LoadEnded { .. } if self.space != Space::Global => {}
            SyncEvent::LoadEnded { load } => {
                let now = self.tick();
                let ended = self.ended_loads.entry(load).or_insert_with(|| vec![EndedLoad::default(); self.threads]);
                for thread in lanes.lanes() {
                    ended[thread].for_thread = now;
                }
            }
        }
    }

    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    /// Even a barrier that does not fence this space orders the loads that have ended. It also hands on what a thread
    /// has acquired at device scope, since such an acquire refreshes the cache that the whole workgroup reads through.
    fn barrier(&mut self, fences: bool, span: Span) {
        let now = self.tick();
        let lanes = self.lanes;
        if fences {
            self.fencing_barrier = now;
            self.unfenced_barrier = None;
            self.share_clocks(&lanes, |clocks| &clocks.acquired);
            self.uneven = Mask::NONE;
            return;
        }
        self.unfenced_barrier = Some((now, span));
        self.share_clocks(&lanes, |clocks| &clocks.acquired_from_device);
        for ended in self.ended_loads.values_mut().flatten() {
            ended.for_workgroup = ended.for_thread;
        }
    }

    fn subgroups_meet(&mut self, lanes: &Mask) {
        let now = self.tick();
        for subgroup in 0..self.subgroup_met.len() {
            let first = subgroup * self.subgroup_size;
            let present = lanes.part(first, self.subgroup_size);
            if present == 0 {
                continue;
            }
            let is_whole = present == self.lanes.part(first, self.subgroup_size);
            if is_whole {
                self.subgroup_met[subgroup] = now;
            } else {
                self.some_lanes_meet(set_bits(present).map(|lane| first + lane));
            }
            if self.uneven.has(first) {
                let whole = Mask::of_range(first..first + self.subgroup_size);
                self.share_clocks(&(*lanes & whole), |clocks| &clocks.acquired);
                if is_whole {
                    self.uneven = self.uneven - whole;
                }
            }
        }
    }

    fn some_lanes_meet(&mut self, threads: impl Iterator<Item = usize> + Clone) {
        self.lanes_met.resize(self.threads, [0; 64]);
        let mut met = [0; 64];
        for thread in threads.clone() {
            for (met, &known) in met.iter_mut().zip(&self.lanes_met[thread]) {
                *met = known.max(*met);
            }
            met[thread % 64] = self.now;
        }
        for thread in threads {
            self.lanes_met[thread] = met;
        }
    }

    /// Each of the threads acquires the `shared` clock of all of them.
    fn share_clocks(&mut self, threads: &Mask, shared: impl Fn(&ThreadClocks) -> &Clock) {
        if self.clocks.is_empty() {
            return;
        }
        let all = self.join_of(threads, shared);
        self.acquire_all(threads, &all);
    }

    fn join_of(&self, threads: &Mask, part: impl Fn(&ThreadClocks) -> &Clock) -> Clock {
        let mut all = Clock::default();
        let mut last = &Clock::default();
        for clock in threads.lanes().filter_map(|thread| self.clocks.get(thread)).map(part) {
            if !clock.is_shared_with(last) {
                all.join(clock);
                last = clock;
            }
        }
        all
    }

    fn acquire_all(&mut self, threads: &Mask, all: &Clock) {
        self.clocks.resize_with(self.threads, ThreadClocks::default);
        let left_out = (threads.whole_groups(self.subgroup_size) & self.lanes) - *threads;
        self.uneven = self.uneven | left_out.whole_groups(self.subgroup_size);
        // Threads that knew the same before then share one clock, which makes them quick to compare.
        let mut last: Option<(Clock, Clock)> = None;
        for thread in threads.lanes() {
            let acquired = &mut self.clocks[thread].acquired;
            match &last {
                _ if acquired.is_shared_with(all) => {}
                Some((before, after)) if acquired.is_shared_with(before) => *acquired = after.clone(),
                _ => {
                    let before = acquired.clone();
                    acquired.join(all);
                    last = Some((before, acquired.clone()));
                }
            }
        }
    }

    fn fence(&mut self, thread: usize, ordering: Ordering, scope: Scope) {
        let levels = SCOPES.iter().take_while(|&&within| within <= scope).count();
        if ordering.acquires() {
            for (level, &within) in SCOPES[..levels].iter().enumerate() {
                let observed = self.clocks_of(thread).observed[level].clone();
                self.acquire(thread, &observed, within);
            }
        }
        if ordering.releases() {
            let release_clock = self.release_clock(thread);
            self.clocks_of(thread).fenced[..levels].fill(Some(release_clock));
        }
    }

    pub fn acquire(&mut self, thread: usize, released: &Clock, scope: Scope) {
        let is_global = self.space == Space::Global;
        self.uneven = self.uneven | Mask::of_lane(thread).whole_groups(self.subgroup_size);
        let clocks = self.clocks_of(thread);
        clocks.acquired.join(released);
        if is_global && scope == Scope::Device {
            clocks.acquired_from_device.join(released);
        }
    }

    pub fn clocks_of(&mut self, thread: usize) -> &mut ThreadClocks {
        self.clocks.resize_with(self.threads, ThreadClocks::default);
        &mut self.clocks[thread]
    }

    /// All that happens before what any of `threads` does next.
    pub fn release_clock_of_all(&mut self, threads: &Mask) -> Clock {
        let in_part =
            ((threads.whole_groups(self.subgroup_size) & self.lanes) - *threads).whole_groups(self.subgroup_size);
        let in_whole_subgroups = *threads - in_part;
        let mut clock = self.join_of(&in_whole_subgroups, |clocks| &clocks.acquired);
        for thread in (*threads & in_part).lanes() {
            clock.join(&self.release_clock(thread));
        }
        let now = self.tick();
        let subgroups =
            self.subgroups_in(&in_whole_subgroups).map(|(subgroup, _)| (Threads::Subgroup(subgroup as u16), now));
        let times = [(Threads::All, self.fencing_barrier)].into_iter().chain(subgroups).collect();
        clock.join_workgroup(self.workgroup, &times);
        clock
    }

    /// All that happens before what `thread` does next, as a vector clock.
    pub fn release_clock(&mut self, thread: usize) -> Clock {
        let now = self.tick();
        let subgroup = self.subgroup_of(thread);
        let mut times = vec![
            (Threads::All, self.fencing_barrier),
            (Threads::Subgroup(subgroup as u16), self.subgroup_met[subgroup]),
        ];
        match self.lanes_met.get(thread) {
            Some(met) => {
                let peers = subgroup * self.subgroup_size..(subgroup + 1) * self.subgroup_size;
                times.extend(
                    peers.map(|peer| (Threads::One(peer as u16), if peer == thread { now } else { met[peer % 64] })),
                );
            }
            None => times.push((Threads::One(thread as u16), now)),
        }
        times.retain(|&(_, time)| time > 0);
        let mut clock = self.clocks_of(thread).acquired.clone();
        clock.join_workgroup(self.workgroup, &times.into());
        clock
    }
}
