//! Asks about the order of whole sets of threads of the workgroup, a subgroup at a time.

use super::{Completion, HappensBefore, OrderedBy, Stamp};
use crate::mask::{Mask, set_bits};
use crate::observe::races::clock::{Clock, Threads};

impl HappensBefore {
    /// Each subgroup that has some of the threads, with a bit for each of those.
    pub(super) fn subgroups_in(&self, threads: &Mask) -> impl Iterator<Item = (usize, u64)> {
        let size = self.subgroup_size;
        let subgroups =
            (0..self.subgroup_met.len()).map(move |subgroup| (subgroup, threads.part(subgroup * size, size)));
        subgroups.filter(|&(_, lanes)| lanes != 0)
    }

    /// Some of the threads, which stand for all of them in what they have acquired.
    fn representatives(&self, threads: &Mask) -> impl Iterator<Item = usize> {
        self.subgroups_in(threads).flat_map(|(subgroup, lanes)| {
            let first = subgroup * self.subgroup_size;
            let count = if self.with_differing_clocks.has(first) { self.subgroup_size } else { 1 };
            set_bits(lanes).take(count).map(move |lane| first + lane)
        })
    }

    fn acquired_time(&self, thread: usize, of: Threads) -> u64 {
        self.clocks.get(thread).map_or(0, |clocks| clocks.acquired.time_of(self.workgroup, of))
    }

    /// Whether what `earlier` did at `time` happens before what `thread` does now.
    pub fn precedes(&self, earlier: usize, time: u64, thread: usize) -> bool {
        let stamp = Stamp { workgroup: self.workgroup, thread: earlier, time, completion: Completion::InOrder };
        self.order(stamp, thread) != OrderedBy::Nothing
    }

    /// Whether it is quick to see that [`HappensBefore::precedes`] holds for every pair of the two sets.
    pub fn all_precede(&self, earlier: &Mask, time: u64, threads: &Mask) -> bool {
        if time < self.fencing_barrier {
            return true;
        }
        self.representatives(threads).all(|thread| {
            let has_acquired = |of| time < self.acquired_time(thread, of);
            let has_subgroup = |(subgroup, lanes): (usize, u64)| {
                subgroup == self.subgroup_of(thread) && time < self.subgroup_met[subgroup]
                    || has_acquired(Threads::Subgroup(subgroup as u16))
                    || set_bits(lanes)
                        .all(|lane| has_acquired(Threads::One((subgroup * self.subgroup_size + lane) as u16)))
            };
            self.subgroups_in(earlier).all(has_subgroup)
        })
    }

    /// Whether each thread has acquired the end of the phase that the mbarrier was in at `time`.
    pub fn have_seen_phase(&self, barrier: u32, time: u64, threads: &Mask) -> bool {
        self.representatives(threads).all(|thread| time < self.acquired_time(thread, Threads::CountedOn(barrier)))
    }

    /// Those of the threads whose accesses at `time` the clock includes.
    pub fn known_to(&self, clock: &Clock, threads: &Mask, time: u64) -> Mask {
        let includes = |of| time < clock.time_of(self.workgroup, of);
        if includes(Threads::All) {
            return *threads;
        }
        let mut known = Mask::NONE;
        for (subgroup, lanes) in self.subgroups_in(threads) {
            let first = subgroup * self.subgroup_size;
            let is_whole = includes(Threads::Subgroup(subgroup as u16));
            for thread in set_bits(lanes).map(|lane| first + lane) {
                if is_whole || includes(Threads::One(thread as u16)) {
                    known.insert(thread);
                }
            }
        }
        known
    }
}
