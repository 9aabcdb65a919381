//! The kinds of finding that a run looks for.

use warpcheck_ir::FindingKind;

/// A set of kinds of finding. A hang stops the run and a failed assertion its workgroup, so both are in every set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Checks(u16);

impl Checks {
    pub const ALL: Checks = Checks(u16::MAX);
    pub const NONE: Checks = Checks(0);

    pub fn with(self, kind: FindingKind) -> Checks {
        Checks(self.0 | 1 << kind as u16)
    }

    pub fn has(self, kind: FindingKind) -> bool {
        self.0 & (1 << kind as u16) != 0 || matches!(kind, FindingKind::Hang | FindingKind::Assertion)
    }

    /// Whether they need to know which bytes of memory are defined.
    pub(crate) fn need_definedness(self) -> bool {
        self.has(FindingKind::Uninitialized) || self.has(FindingKind::UndefinedBehavior)
    }
}
