//! What a plan must let its observers see. This is all that the planner knows of them.

use crate::checks::Checks;
use warpcheck_ir::FindingKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instrumentation {
    /// The faults that are looked for. The steps and the sites that only others need are left out.
    pub checks: Checks,
    pub undefined: Undefined,
    /// Whether the plan gives up as soon as a flag such as `nsw` makes poison, and so need not follow that to its uses.
    pub assumes_no_poison: bool,
    /// Whether each thread must do each of its accesses as written: no CSE of loads, no bundles and no compaction.
    pub preserves_accesses: bool,
    /// Whether probes are planned.
    pub probes: bool,
    /// Whether every access is observed, and not only those that the checks need.
    pub all_accesses: bool,
    /// Whether each pass through a block, and each barrier, is observed.
    pub counts: bool,
    /// Whether the scheduler may run each subgroup by itself from the start.
    pub separates_subgroups: bool,
}

/// How far a plan follows undefined values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Undefined {
    /// In registers only. To store one anywhere counts as a use, so that memory never holds one.
    InRegisters,
    /// Through workgroup, private and temporary memory too.
    ThroughMemory,
    /// Through workgroup and private memory, and the observer may also make the value of a load that races undefined.
    FromRacingLoads,
}

impl Instrumentation {
    pub const NONE: Instrumentation = Instrumentation {
        checks: Checks::NONE,
        undefined: Undefined::InRegisters,
        assumes_no_poison: false,
        preserves_accesses: false,
        probes: false,
        all_accesses: false,
        counts: false,
        separates_subgroups: false,
    };

    pub fn looks_for(&self, kind: FindingKind) -> bool {
        self.checks.has(kind)
    }

    pub fn finds_races(&self) -> bool {
        self.looks_for(FindingKind::DataRace)
    }

    /// Whether it matters which bytes of memory are defined.
    pub fn tracks_definedness(&self) -> bool {
        self.checks.need_definedness() || self.undefined == Undefined::FromRacingLoads
    }

    /// Whether loads and stores carry the shadows of their words.
    pub fn moves_shadows(&self) -> bool {
        self.tracks_definedness() && self.undefined != Undefined::InRegisters
    }

    pub fn observes_barriers(&self) -> bool {
        self.checks != Checks::NONE || self.counts
    }
}
