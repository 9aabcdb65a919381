//! What each kind of step does.

use super::compute::{Compaction, Guard, HopperProduct, Permutation, PlainProduct, Reduction, Tiles, Tiling};
use super::{Class, Direct, Formula, StepFn, Wait};
use crate::mask::Mask;
use std::ops::Range;
use std::sync::Arc;
use warpcheck_ir::{Fenced, FindingKind, MbarrierAction, Ordering, ProxySync, Scope, Span, Type};

/// A place to jump to: a label while planning, and then a step's index.
pub type JumpTarget = u32;

#[repr(u8)]
pub enum Action {
    // Steps that only compute.
    /// Each lane's results depend on its own operands alone, so that they may share registers.
    Lanewise(StepFn),
    /// Moves values between lanes.
    CrossLane(StepFn),
    /// The second operand in the lanes of the first, a mask, and the third in the others.
    Select,
    Copy(Class),
    /// Copies the first operand in the active lanes. The second is the result itself, which the others keep.
    Blend(Class),
    /// `out = ins[0] * factor + ins[1] + constant`, on scalars.
    Linear {
        factor: i64,
        constant: i64,
    },
    Scalar(Formula),
    /// A formula that has no SIMD code. Each operand and the result are a low and a high register.
    LaneByLane(Formula),
    Guard(Box<Guard>),
    Reduce(Reduction),
    Permute(Arc<Permutation>),
    PlainProduct(Arc<PlainProduct>),
    HopperProduct(Arc<HopperProduct>),
    /// Becomes `Tiles` once its registers are known.
    Tiling(Arc<Tiling>),
    Tiles(Box<Tiles>),

    // Memory and synchronisation.
    /// The index of a site. See [`super::Site`] for the operands.
    Access(u32),
    Direct(Direct),
    /// Ends the life of the private buffers that the operand's lanes name.
    Free(Span),
    /// Makes a private buffer live and unwritten again.
    Renew(u32),
    AsyncCommit,
    AsyncWait(u32),
    Fence {
        ordering: Ordering,
        scope: Scope,
        fenced: Fenced,
    },
    /// The active lanes have their values from the sites with this [`super::Site::load_id`], or have waited for
    /// [`ALL_LOADS`] or [`ALL_STORES`].
    LoadEnded(u32),
    Wait(Wait),
    /// Any action but a wait. The operands are the mbarrier's buffer, its offset and the action's own.
    Mbarrier(MbarrierAction, Span),
    Proxy(ProxySync),
    Task(TaskStep),

    // Control flow.
    /// Marks a place to jump to, or where the life of its `outs` begins. A finished plan has none.
    Mark(Option<JumpTarget>),
    Jump(JumpTarget),
    JumpUnless(JumpTarget),
    /// Goes on with the active lanes that are in the operand. The others wait for the `Else` at `otherwise`,
    /// if that is not `end`, and all meet again at the `Join` at `end`.
    If {
        otherwise: JumpTarget,
        end: JumpTarget,
    },
    /// Goes on with the lanes that waited, or if there are none, at the `Join`.
    Else,
    Join,
    /// Makes these lanes the active ones, where the planner knows them.
    Activate(Box<KnownLanes>),
    /// Begins a loop that lanes leave at different times. They meet again at the `Join` at `end`.
    Enter {
        end: JumpTarget,
    },
    /// Goes on with the lanes that leave the loop, which are not in the operand. The others wait for the `Else`
    /// at `stay`.
    Leave {
        stay: JumpTarget,
    },
    /// `Leave` and `Else` for a loop whose lanes change places.
    Compact {
        end: JumpTarget,
        compaction: Box<Compaction>,
    },
    /// The head of an offload. Takes the next of the lanes that were active at first, gives that lane's operands, each
    /// a low and a high register, as scalars, and activates all lanes. After the last, those first lanes go on at
    /// `end`.
    NextIssuer {
        end: JumpTarget,
    },
    /// The back edge of a loop.
    Repeat {
        head: JumpTarget,
        kind: LoopKind,
        /// A guess at the trip count.
        trips: u32,
        span: Span,
    },

    // Output.
    Print(Box<Text>),
    /// Shows the observer values of these types. Each is a low and a high register.
    Probe {
        id: u32,
        types: Box<[Type]>,
    },
    /// Reports the active lanes.
    Check {
        kind: FindingKind,
        text: Box<Text>,
    },
    /// Reports the active lanes whose origin, the operand, is not zero. `purpose` completes "an undefined value is".
    Use {
        purpose: &'static str,
        span: Span,
    },
    /// Gives up if an active lane is in the operand, a mask. The plan assumes that no lane makes poison there.
    AssumeNone,
    /// The active lanes run the block with this index in [`super::Plan::blocks`].
    EnterBlock(u32),
    /// An op that only the scheduler can carry out for the host, by its index among the host's.
    Host(u32),
}

/// The id by which an [`Action::LoadEnded`] names every load of global memory.
pub const ALL_LOADS: u32 = 0;
/// The same for every store and atomic.
pub const ALL_STORES: u32 = 1;
/// The ids of single loads start here.
pub const FIRST_LOAD_ID: u32 = 2;

/// See [`warpcheck_ir::Task`]. A token is the step's operand or its result.
#[derive(Clone, Copy, Debug)]
pub enum TaskStep {
    Begin(Span),
    End,
    Await,
    AwaitChildren,
    Reuse(u32),
    ReuseAll(warpcheck_ir::Space),
}

pub struct KnownLanes {
    pub lanes: Mask,
    pub chunks: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    /// It is sure to end.
    Counted,
    /// It may never end, but no other thread can end it.
    Open,
    /// It ends on what it reads from memory that others write.
    Spin,
}

/// A format whose arguments are a step's operands, each a low and a high register.
pub struct Text {
    pub format: Arc<str>,
    pub types: Vec<Type>,
    pub span: Span,
}

impl Action {
    /// Whether it can be removed if nothing uses its results.
    pub fn is_pure(&self) -> bool {
        use Action::*;
        let crosses_lanes =
            matches!(self, CrossLane(_) | Reduce(_) | Permute(_) | PlainProduct(_) | HopperProduct(_) | Tiling(_));
        crosses_lanes || self.is_lane_local()
    }

    /// Whether it is pure, and each lane's results depend only on that lane's operands.
    pub fn is_lane_local(&self) -> bool {
        self.works_in_place() || matches!(self, Action::Blend(_) | Action::Guard(_))
    }

    /// Whether a result may have the register of an operand, and a lane may be moved to another's place.
    pub fn works_in_place(&self) -> bool {
        use Action::*;
        matches!(self, Lanewise(_) | Select | Copy(_) | Linear { .. } | Scalar(_) | LaneByLane(_))
    }

    /// Whether the steps after it may run without those before it, or for other lanes.
    pub fn is_control_flow(&self) -> bool {
        use Action::*;
        let jumps = matches!(self, Mark(_) | Jump(_) | JumpUnless(_) | NextIssuer { .. } | Repeat { .. });
        jumps || matches!(self, Activate(_) | If { .. } | Else | Join | Enter { .. } | Leave { .. } | Compact { .. })
    }

    /// The index of its site, if it touches memory.
    pub fn site(&self) -> Option<usize> {
        match self {
            Action::Access(site) | Action::Direct(Direct { site, .. }) => Some(*site as usize),
            _ => None,
        }
    }

    pub fn targets_mut(&mut self) -> [Option<&mut JumpTarget>; 2] {
        use Action::*;
        match self {
            If { otherwise, end } => [Some(otherwise), Some(end)],
            Jump(to) | JumpUnless(to) | Enter { end: to } | Leave { stay: to } => [Some(to), None],
            Compact { end: to, .. } | NextIssuer { end: to } | Repeat { head: to, .. } => [Some(to), None],
            _ => [None, None],
        }
    }
}
