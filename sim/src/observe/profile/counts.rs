//! What a profile holds.

use crate::step::Instructions;
use std::collections::BTreeMap;
use std::sync::Arc;
use warpcheck_ir::{Geometry, Span, SpecialisedKernel};

/// Sums over all the subgroups of all the launches that the program itself makes.
#[derive(Debug, Default)]
pub struct Profile {
    pub launches: Vec<LaunchProfile>,
    pub instructions: BTreeMap<Place, Instructions>,
    pub workgroup: BTreeMap<Place, Traffic>,
    pub global: BTreeMap<Place, Traffic>,
    /// For each loop, given with those around it.
    pub iterations: BTreeMap<Arc<[Span]>, u64>,
    /// Over all `instructions`, the lanes that were active, and all the lanes of their subgroups.
    pub active_lanes: u64,
    pub issued_lanes: u64,
}

/// A source op, and the loops around it, outermost first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub op: Span,
    pub loops: Arc<[Span]>,
}

/// The launches of one kernel at one size.
#[derive(Clone, Debug)]
pub struct LaunchProfile {
    pub name: Arc<str>,
    pub geometry: Geometry,
    pub workgroup_bytes: u64,
    pub count: u64,
}

/// The requests that subgroups make to one memory.
#[derive(Clone, Debug, Default)]
pub struct Traffic {
    pub requests: u64,
    /// Passes over the banks of workgroup memory, or cache lines of global memory.
    pub transactions: u64,
    /// The fewest transactions that could move as much.
    pub ideal: u64,
    /// Whether a rule was used that no source confirms.
    pub is_estimate: bool,
    /// Of the groups of lanes that are served together, one that takes the most passes, if that is more than one.
    pub conflict: Vec<BankAccess>,
    pub conflict_passes: u64,
}

/// A lane's access to one word of workgroup memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BankAccess {
    pub bank: u64,
    /// Which of the bank's words it is.
    pub row: u64,
    pub lane: usize,
}

impl Traffic {
    pub fn add(&mut self, other: &Traffic, times: u64) {
        self.requests += other.requests * times;
        self.transactions += other.transactions * times;
        self.ideal += other.ideal * times;
        self.is_estimate |= other.is_estimate;
        self.note_conflict(other.conflict_passes, &other.conflict);
    }

    /// Of two that are as bad it keeps the lesser, so that the choice does not depend on the order of workgroups.
    pub(super) fn note_conflict(&mut self, passes: u64, accesses: &[BankAccess]) {
        let is_worse = passes > self.conflict_passes || passes == self.conflict_passes && accesses < &self.conflict[..];
        if passes > 1 && is_worse {
            self.conflict_passes = passes;
            self.conflict = accesses.to_vec();
        }
    }
}

impl Profile {
    pub(crate) fn add_launch(&mut self, kernel: &SpecialisedKernel) {
        // A launch in a loop is usually among the last.
        let is_same = |known: &&mut LaunchProfile| known.name == kernel.name && known.geometry == kernel.geometry;
        if let Some(known) = self.launches.iter_mut().rev().find(is_same) {
            known.count += 1;
            return;
        }
        let workgroup_bytes = kernel.workgroup_bytes();
        self.launches.push(LaunchProfile {
            name: kernel.name.clone(),
            geometry: kernel.geometry,
            workgroup_bytes,
            count: 1,
        });
    }

    /// Adds the counts of a launch, or of one worker's share of it.
    pub(crate) fn merge(&mut self, other: Profile) {
        for (place, instructions) in other.instructions {
            *self.instructions.entry(place).or_default() += instructions;
        }
        for (own, theirs) in [(&mut self.workgroup, other.workgroup), (&mut self.global, other.global)] {
            for (place, traffic) in theirs {
                own.entry(place).or_default().add(&traffic, 1);
            }
        }
        for (loops, iterations) in other.iterations {
            *self.iterations.entry(loops).or_default() += iterations;
        }
        self.active_lanes += other.active_lanes;
        self.issued_lanes += other.issued_lanes;
    }
}
