//! What orders one thread's access before another's, in one kind of memory.
//!
//! A workgroup has one clock, which ticks whenever any of its threads synchronise. A barrier or a whole subgroup's op
//! then needs only its time kept. Vector clocks appear once lanes synchronise in part, or through atomics.

use super::Event;
use super::clock::{Clock, Threads};
use crate::mask::{Mask, set_bits};
use crate::plan::SiteKind;
use rustc_hash::FxHashMap;
use warpcheck_ir::{Ordering, Scope, Space, Update};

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

/// The threads within a scope. The numbers are a workgroup's, and then a subgroup's within it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Party {
    Device,
    Workgroup(u64),
    Subgroup(u64, usize),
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
        let sets = [Threads::All, Threads::Subgroup(self.subgroup_of(other) as u16), Threads::One(other as u16)];
        sets.into_iter().any(|threads| time < self.clocks[thread].acquired.time_of(workgroup, threads))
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
        let subgroup = self.subgroup_of(thread);
        let whole = [(Threads::All, self.barrier), (Threads::Subgroup(subgroup as u16), self.subgroups[subgroup])];
        let met = self.pairs.get(thread);
        let peers = if met.is_some() {
            subgroup * self.subgroup_size..(subgroup + 1) * self.subgroup_size
        } else {
            thread..thread + 1
        };
        let time_of = |peer: usize| if peer == thread { now } else { met.map_or(0, |met| met[peer % 64]) };
        let times = whole.into_iter().chain(peers.map(|peer| (Threads::One(peer as u16), time_of(peer))));
        clock.learn(self.workgroup, &times.filter(|&(_, time)| time > 0).collect());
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

    /// Carries out an atomic lane by lane: each acquires, is `check`ed, and releases if it is among the `writers`.
    /// `released` is shared with other workgroups if it is `of_launch`.
    pub fn synchronise(
        &mut self,
        (released, of_launch): (&mut Released, bool),
        event: &Event,
        writers: &Mask,
        mut check: impl FnMut(&Order, &Event),
    ) {
        let SiteKind::Atomic { update, ordering, scope, .. } = event.site.kind else { return check(self, event) };
        let is_global = event.region.space == Space::Global;
        let scope = if is_global { scope } else { scope.min(Scope::Workgroup) };
        // Other workgroups have a location of the same name in their own memory.
        let continues = update != Update::Store || of_launch && !is_global;
        for lane in event.lanes.lanes() {
            let location = (event.number, event.offset(lane));
            if update != Update::Store {
                self.observe(lane, released, location, ordering, scope);
            }
            check(self, &Event { lanes: &Mask::of_range(lane..lane + 1), ..*event });
            if writers.has(lane) {
                self.publish(lane, released, location, (ordering, scope), continues);
            }
        }
    }

    /// Forgets what atomics have told the threads, which a barrier has told them too.
    pub fn forget_clocks(&mut self) {
        self.clocks.clear();
    }

    /// `thread` reads an atomic location.
    fn observe(&mut self, thread: usize, released: &Released, location: (u32, i64), ordering: Ordering, scope: Scope) {
        let Some(clocks) = released.0.get(&location) else { return };
        for (i, party) in self.parties(thread, scope).enumerate() {
            let (own, Some(clock)) = (self.clocks_of(thread), clocks.get(&party)) else { continue };
            if ordering.acquires() { &mut own.acquired } else { &mut own.observed[i] }.join(clock);
        }
    }

    /// `thread` writes an atomic location. Unless it `continues` what was there by updating it, that is lost.
    fn publish(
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
