//! The kinds of access, and which of them conflict.

use crate::step::SiteKind;
use warpcheck_ir::Space;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Read,
    Write,
    /// A write whose value is no longer in memory, so that no later one can be excused for storing the same.
    Overwritten,
    AtomicRead,
    AtomicWrite,
    /// An atomic whose scope leaves out some of the threads that can reach its memory.
    NarrowAtomicRead,
    NarrowAtomicWrite,
}

use AccessKind::*;

impl AccessKind {
    pub const ALL: [AccessKind; 7] =
        [Read, Write, Overwritten, AtomicRead, AtomicWrite, NarrowAtomicRead, NarrowAtomicWrite];

    pub fn of(site: SiteKind, space: Space) -> AccessKind {
        match (site, site.is_narrow_atomic(space), site.writes()) {
            (SiteKind::Load, ..) => Read,
            (SiteKind::Store { .. }, ..) => Write,
            (SiteKind::Atomic(_), false, false) => AtomicRead,
            (SiteKind::Atomic(_), false, true) => AtomicWrite,
            (SiteKind::Atomic(_), true, false) => NarrowAtomicRead,
            (SiteKind::Atomic(_), true, true) => NarrowAtomicWrite,
        }
    }

    /// The kind for races between tasks, where an atomic of any scope counts as atomic.
    pub fn between_tasks(site: SiteKind) -> AccessKind {
        match AccessKind::of(site, Space::Global) {
            NarrowAtomicRead => AtomicRead,
            NarrowAtomicWrite => AtomicWrite,
            kind => kind,
        }
    }

    pub fn writes(self) -> bool {
        !matches!(self, Read | AtomicRead | NarrowAtomicRead)
    }

    pub fn is_atomic(self) -> bool {
        !matches!(self, Read | Write | Overwritten)
    }

    /// Whether two such accesses to one byte may conflict. Whether they do also depends on their values and scopes.
    pub fn may_conflict(self, other: AccessKind) -> bool {
        let covers_all_threads = |kind| matches!(kind, AtomicRead | AtomicWrite);
        (self.writes() || other.writes()) && !(covers_all_threads(self) && covers_all_threads(other))
    }
}
