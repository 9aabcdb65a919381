//! What orders one thread's access before another's, in one kind of memory.
//!
//! A workgroup has one clock, which ticks whenever any of its threads synchronise. A barrier or a whole subgroup's op
//! then needs only its time kept. Vector clocks appear once lanes synchronise in part, or through atomics.

use crate::mask::{Mask, set_bits};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use warpcheck_ir::{Ordering, Scope};

/// When and by whom an access was made.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub workgroup: u64,
    pub thread: usize,
    pub time: u64,
    /// Whether any barrier orders it, whatever that fences.
    pub settles: bool,
}

/// The time of an asynchronous store that has not been waited for.
pub const IN_FLIGHT: u64 = u64::MAX;

/// A set of threads. The numbers are a workgroup's, and then a subgroup's or a thread's within it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Party {
    Device,
    Workgroup(u64),
    Subgroup(u64, usize),
    Thread(u64, usize),
}

/// For each party, a time before which all of its accesses are known to have happened.
#[derive(Clone, Default)]
struct Clock(Option<Arc<FxHashMap<Party, u64>>>);

impl Clock {
    fn learn(&mut self, party: Party, time: u64) {
        if self.time_of(party) < time {
            Arc::make_mut(self.0.get_or_insert_default()).insert(party, time);
        }
    }

    fn join(&mut self, other: &Clock) {
        match (&self.0, &other.0) {
            (None, _) => *self = other.clone(),
            (Some(own), Some(times)) if !Arc::ptr_eq(own, times) => {
                times.iter().for_each(|(&party, &time)| self.learn(party, time))
            }
            _ => {}
        }
    }

    fn time_of(&self, party: Party) -> u64 {
        self.0.as_ref().and_then(|times| times.get(&party).copied()).unwrap_or(0)
    }
}

/// What has been released through each atomic location, which is a buffer and an offset, and to whom.
#[derive(Default)]
pub struct Released(FxHashMap<(u32, i64), FxHashMap<Party, Clock>>);

#[derive(Clone, Default)]
struct ThreadClocks {
    acquired: Clock,
    /// What its last release fence lets later atomics release, and how widely.
    fenced: Option<(Clock, Scope)>,
    /// What its relaxed atomics have seen, for an acquire fence of each scope to take.
    observed: [Clock; 3],
}

pub struct Order {
    pub workgroup: u64,
    pub now: u64,
    threads: usize,
    subgroup_size: usize,
    barrier: u64,
    /// The time of the last barrier of any kind.
    any_barrier: u64,
    /// For each subgroup, when all its lanes last met.
    subgroups: Vec<u64>,
    /// For each thread, when it last met each lane of its subgroup. Empty until only some lanes meet.
    pairs: Vec<[u64; 64]>,
    /// Empty until an atomic or a fence synchronises.
    clocks: Vec<ThreadClocks>,
}

const SCOPES: [Scope; 3] = [Scope::Subgroup, Scope::Workgroup, Scope::Device];

impl Order {
    pub fn new(workgroup: u64, threads: usize, subgroup_size: usize) -> Order {
        let subgroups = vec![0; threads.div_ceil(subgroup_size)];
        Order {
            workgroup,
            now: 0,
            threads,
            subgroup_size,
            barrier: 0,
            any_barrier: 0,
            subgroups,
            pairs: Vec::new(),
            clocks: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn subgroup_of(&self, thread: usize) -> usize {
        thread >> self.subgroup_size.trailing_zeros()
    }

    /// Whether the access at `earlier` is sure to come before what `thread` does now.
    #[inline(always)]
    pub fn precedes(&self, earlier: Stamp, thread: usize) -> bool {
        if earlier.workgroup == self.workgroup && earlier.time != IN_FLIGHT {
            let subgroup = self.subgroup_of(thread);
            let met = || self.pairs.get(thread).map_or(0, |met| met[earlier.thread % 64]).max(self.subgroups[subgroup]);
            if earlier.thread == thread
                || earlier.time < if earlier.settles { self.any_barrier } else { self.barrier }
                || self.subgroup_of(earlier.thread) == subgroup && earlier.time < met()
            {
                return true;
            }
        }
        !self.clocks.is_empty() && self.has_acquired(earlier, thread)
    }

    fn has_acquired(&self, earlier: Stamp, thread: usize) -> bool {
        let Stamp { workgroup, thread: other, time, .. } = earlier;
        let parties = [
            Party::Workgroup(workgroup),
            Party::Subgroup(workgroup, self.subgroup_of(other)),
            Party::Thread(workgroup, other),
        ];
        parties.into_iter().any(|party| time < self.clocks[thread].acquired.time_of(party))
    }

    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    pub fn barrier(&mut self, fences: bool) {
        self.any_barrier = self.tick();
        if fences {
            self.barrier = self.now;
            self.share_clocks(0..self.threads);
        }
    }

    /// The lanes in `bits`, counted from the thread `first`, meet.
    pub fn subgroup_sync(&mut self, first: usize, bits: u64, whole: bool) {
        let (now, threads) = (self.tick(), || set_bits(bits).map(move |lane| first + lane));
        if whole {
            self.subgroups[first / self.subgroup_size] = now;
        } else {
            self.pairs.resize(self.threads, [0; 64]);
            let mut met = [0; 64];
            threads().for_each(|thread| {
                met.iter_mut().zip(&self.pairs[thread]).for_each(|(met, &own)| *met = own.max(*met))
            });
            threads().for_each(|thread| met[thread % 64] = now);
            threads().for_each(|thread| self.pairs[thread] = met);
        }
        self.share_clocks(threads());
    }

    pub fn subgroups_sync(&mut self) {
        let now = self.tick();
        self.subgroups.fill(now);
    }

    fn share_clocks(&mut self, threads: impl Iterator<Item = usize> + Clone) {
        if !self.clocks.is_empty() {
            let mut shared = Clock::default();
            threads.clone().for_each(|thread| shared.join(&self.clocks[thread].acquired));
            threads.for_each(|thread| self.clocks[thread].acquired = shared.clone());
        }
    }

    fn clocks_of(&mut self, thread: usize) -> &mut ThreadClocks {
        self.clocks.resize(self.threads, ThreadClocks::default());
        &mut self.clocks[thread]
    }

    /// All that `thread` knows to have happened.
    fn knowledge(&mut self, thread: usize) -> Clock {
        let (mut clock, now) = (self.clocks_of(thread).acquired.clone(), self.tick());
        let (workgroup, subgroup) = (self.workgroup, self.subgroup_of(thread));
        clock.learn(Party::Workgroup(workgroup), self.barrier);
        clock.learn(Party::Subgroup(workgroup, subgroup), self.subgroups[subgroup]);
        for other in (subgroup * self.subgroup_size..).take(self.subgroup_size) {
            clock.learn(Party::Thread(workgroup, other), self.pairs.get(thread).map_or(0, |met| met[other % 64]));
        }
        clock.learn(Party::Thread(workgroup, thread), now);
        clock
    }

    /// The party that `thread` belongs to in each of [`SCOPES`] up to `widest`.
    fn parties(&self, thread: usize, widest: Scope) -> impl Iterator<Item = Party> + use<> {
        let parties = [
            Party::Subgroup(self.workgroup, self.subgroup_of(thread)),
            Party::Workgroup(self.workgroup),
            Party::Device,
        ];
        parties.into_iter().zip(SCOPES).filter(move |&(_, scope)| scope <= widest).map(|(party, _)| party)
    }

    /// `thread` reads an atomic location.
    pub fn observe(
        &mut self,
        thread: usize,
        released: &Released,
        location: (u32, i64),
        ordering: Ordering,
        scope: Scope,
    ) {
        let Some(clocks) = released.0.get(&location) else { return };
        for (i, party) in self.parties(thread, scope).enumerate() {
            let (own, Some(clock)) = (self.clocks_of(thread), clocks.get(&party)) else { continue };
            if ordering.acquires() { &mut own.acquired } else { &mut own.observed[i] }.join(clock);
        }
    }

    /// `thread` writes an atomic location. Unless it `continues` what was there by updating it, that is lost.
    pub fn publish(
        &mut self,
        thread: usize,
        released: &mut Released,
        location: (u32, i64),
        (ordering, scope): (Ordering, Scope),
        continues: bool,
    ) {
        if !continues {
            released.0.remove(&location);
        }
        let fenced = self.clocks.get(thread).and_then(|own| own.fenced.clone());
        let release = if ordering.releases() { Some((self.knowledge(thread), scope)) } else { fenced };
        if let Some((clock, widest)) = release {
            let clocks = released.0.entry(location).or_default();
            self.parties(thread, widest.min(scope)).for_each(|party| clocks.entry(party).or_default().join(&clock));
        }
    }

    pub fn fence(&mut self, lanes: &Mask, ordering: Ordering, scope: Scope) {
        for thread in lanes.lanes() {
            if ordering.acquires() {
                let ThreadClocks { acquired, observed, .. } = self.clocks_of(thread);
                observed
                    .iter()
                    .zip(SCOPES)
                    .filter(|&(_, within)| within <= scope)
                    .for_each(|(clock, _)| acquired.join(clock));
            }
            // A narrower fence, such as the one beside a barrier, must not undo a wider one.
            if ordering.releases() && self.clocks_of(thread).fenced.as_ref().is_none_or(|&(_, wider)| wider <= scope) {
                self.clocks_of(thread).fenced = Some((self.knowledge(thread), scope));
            }
        }
    }
}
