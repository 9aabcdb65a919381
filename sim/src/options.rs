//! How to run a program.

use std::time::Duration;
use warpcheck_ir::FindingKind;

/// The kinds of finding to look for. A hang or a failed assertion stops a run, so those are always reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks(u16);

impl Checks {
    pub const ALL: Checks = Checks(u16::MAX);
    pub const NONE: Checks = Checks(0);

    pub fn with(self, kind: FindingKind) -> Checks {
        Checks(self.0 | 1 << kind as u16)
    }

    /// Whether they need to know which bytes of memory are defined.
    pub(crate) fn track_memory(self) -> bool {
        self.has(FindingKind::Uninitialized) || self.has(FindingKind::UndefinedBehavior)
    }

    pub fn has(self, kind: FindingKind) -> bool {
        self.0 >> kind as u16 & 1 != 0 || matches!(kind, FindingKind::Hang | FindingKind::Assertion)
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    pub checks: Checks,
    /// By default, one for each core.
    pub threads: Option<usize>,
    pub timeout: Option<Duration>,
    /// The most bytes that the program may hold in buffers of its own making.
    pub memory_limit: u64,
    /// The most threads that one launch may have in all.
    pub launch_limit: u64,
    /// Fills in [`crate::Outcome::work`], at some cost in speed.
    pub count_work: bool,
    /// Fills in [`crate::Outcome::writer`] for a byte, given by its argument's position and its offset there.
    pub watch: Option<(usize, u64)>,
    /// Runs every launch under the exact checks, without first trying to prove it clean.
    pub exact: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            checks: Checks::ALL,
            threads: None,
            timeout: None,
            memory_limit: 16 << 30,
            launch_limit: 1 << 36,
            count_work: false,
            watch: None,
            exact: false,
        }
    }
}
