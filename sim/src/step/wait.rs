//! The steps at which lanes may have to wait for others.

use warpcheck_ir::{BarrierAction, Fenced, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Barrier(Barrier),
    /// The operands are the barrier's id and, if its phases do not take the whole workgroup, their threads.
    NamedBarrier {
        action: BarrierAction,
        fenced: Fenced,
        span: Span,
    },
    /// For a phase of an mbarrier. The operands are its buffer, its offset and the parity. One that `may_fail` gives
    /// the mask of the lanes in which it did not.
    Mbarrier {
        may_fail: bool,
        span: Span,
    },
    /// For the lanes that the operand's member mask names. See [`warpcheck_ir::Op::MemberSync`].
    Members {
        exchanges: bool,
        span: Span,
    },
    /// The active lanes of each subgroup meet. They wait only if the scheduler has let them run apart.
    /// With `whole`, no lane may be missing.
    Subgroup {
        whole: bool,
        span: Span,
    },
}

/// A barrier for the whole workgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Barrier {
    pub fenced: Fenced,
    /// Whether it is hardware barrier 0, at which subgroups may meet from different ops.
    pub counts_arrivals: bool,
    pub span: Span,
}

/// How finely the scheduler may have to split a workgroup, so that some of it runs while the rest waits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Splitting {
    #[default]
    Never,
    Subgroups,
    /// Independent thread scheduling, as on `sm_70` and later.
    Lanes,
}
