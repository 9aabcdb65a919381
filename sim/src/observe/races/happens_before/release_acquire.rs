//! Keeps the vector clocks of the threads: what a release publishes, and what an acquire takes in.

use super::{HappensBefore, SCOPES, ThreadClocks};
use crate::mask::Mask;
use crate::observe::races::clock::{Clock, Threads};
use warpcheck_ir::{Ordering, Scope, Space};

impl HappensBefore {
    /// All the lanes of each subgroup that has some of `threads` and some other thread.
    fn partly_covered_subgroups(&self, threads: &Mask) -> Mask {
        let left_out = (threads.whole_groups(self.subgroup_size) & self.lanes) - *threads;
        left_out.whole_groups(self.subgroup_size)
    }

    /// Each of the threads acquires the `shared` clock of all of them.
    pub(super) fn share_clocks(&mut self, threads: &Mask, shared: impl Fn(&ThreadClocks) -> &Clock) {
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

    pub(super) fn acquire_all(&mut self, threads: &Mask, all: &Clock) {
        self.clocks.resize_with(self.threads, ThreadClocks::default);
        self.with_differing_clocks = self.with_differing_clocks | self.partly_covered_subgroups(threads);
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

    pub(super) fn fence(&mut self, thread: usize, ordering: Ordering, scope: Scope) {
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
        self.with_differing_clocks =
            self.with_differing_clocks | Mask::of_lane(thread).whole_groups(self.subgroup_size);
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
        let in_part = self.partly_covered_subgroups(threads);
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
