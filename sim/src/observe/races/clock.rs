//! Vector clocks: what a thread knows to have happened in other threads.

use imbl::ordmap::{DiffItem, OrdMap};
use std::rc::Rc;

/// Some of a workgroup's threads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Threads {
    All,
    Subgroup(u16),
    One(u16),
    /// The copies that this mbarrier counts.
    CountedOn(u32),
}

/// Sorted by the threads: a time before which all of their accesses have happened.
type Times = Rc<[(Threads, u64)]>;

/// The times of each workgroup. A chain of atomics makes clocks as large as the grid, so they share their entries.
#[derive(Clone, Default)]
pub struct Clock(OrdMap<u64, Times>);

impl Clock {
    pub fn time_of(&self, workgroup: u64, threads: Threads) -> u64 {
        let times = self.0.get(&workgroup).map_or(&[][..], |times| times);
        times.binary_search_by_key(&threads, |&(threads, _)| threads).map_or(0, |at| times[at].1)
    }

    pub fn join_workgroup(&mut self, workgroup: u64, times: &Times) {
        let latest = self.0.get(&workgroup).map_or_else(|| times.clone(), |known| latest(known, times));
        self.0.insert(workgroup, latest);
    }

    /// Whether it is quick to see that the two are equal.
    pub fn is_shared_with(&self, other: &Clock) -> bool {
        self.0.ptr_eq(&other.0) || self.0.is_empty() && other.0.is_empty()
    }

    pub fn join(&mut self, other: &Clock) {
        if self.is_shared_with(other) {
            return;
        }
        let mut smaller = other.0.clone();
        if smaller.len() > self.0.len() {
            std::mem::swap(&mut smaller, &mut self.0);
        }
        if smaller.len() <= self.0.len() / 2 {
            for (&workgroup, times) in &smaller {
                self.join_workgroup(workgroup, times);
            }
            return;
        }
        // Clocks of like size usually share most of their entries, which `diff` skips.
        for difference in self.0.clone().diff(&smaller) {
            if let DiffItem::Add(&workgroup, times) | DiffItem::Update { new: (&workgroup, times), .. } = difference {
                self.join_workgroup(workgroup, times);
            }
        }
    }
}

/// Merges two sorted lists.
fn latest(mut some: &[(Threads, u64)], mut others: &[(Threads, u64)]) -> Times {
    let mut merged = Vec::with_capacity(some.len() + others.len());
    while let (Some(&one), Some(&other)) = (some.first(), others.first()) {
        merged.push(if one.0 == other.0 { (one.0, one.1.max(other.1)) } else { one.min(other) });
        some = &some[usize::from(one.0 <= other.0)..];
        others = &others[usize::from(other.0 <= one.0)..];
    }
    merged.extend([some, others].into_iter().flatten());
    merged.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_join_keeps_the_later_time_of_each() {
        let mut one = Clock::default();
        let mut other = Clock::default();
        one.join_workgroup(0, &[(Threads::All, 2), (Threads::One(1), 9), (Threads::One(5), 3)].into());
        other.join_workgroup(0, &[(Threads::One(1), 4), (Threads::One(2), 6), (Threads::One(5), 7)].into());
        other.join_workgroup(8, &[(Threads::All, 1)].into());
        one.join(&other);
        assert_eq!([1, 2, 3, 5].map(|thread| one.time_of(0, Threads::One(thread))), [9, 6, 0, 7]);
        assert_eq!([0, 7, 8].map(|workgroup| one.time_of(workgroup, Threads::All)), [2, 0, 1]);
    }
}
