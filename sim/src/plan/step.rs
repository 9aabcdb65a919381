//! The steps of a plan.

use super::site::Site;
use crate::exec::{Direct, Guard, Kernel, MatrixStep, Permutation, Reduction, Tiles};
use crate::mask::Mask;
use smallvec::SmallVec;
use std::sync::Arc;
use warpcheck_ir::{Expr, Fenced, FindingKind, Ordering, Scope, Span, Type, Value};

/// A register. While planning it is a virtual one of any class; in a finished plan it is an index into its class's
/// file, which for lanes counts chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u32);

impl Reg {
    /// The scalar that is always zero.
    pub const ZERO: Reg = Reg(0);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// 64 bits for the whole workgroup.
    Scalar,
    /// A bit for each lane.
    Mask,
    /// 32 bits for each lane.
    Lanes,
}

pub type Regs = SmallVec<[Reg; 4]>;

/// A place to jump to: a label while planning, and then a step's index.
pub type Target = u32;

pub struct Step {
    pub action: Action,
    pub outs: Regs,
    pub ins: Regs,
    /// In a finished plan, the first result and then the first operands again, where a kernel finds them with no check.
    pub first: [Reg; 5],
}

impl Step {
    pub fn new(action: Action, outs: &[Reg], ins: &[Reg]) -> Step {
        Step { action, outs: Regs::from_slice(outs), ins: Regs::from_slice(ins), first: [Reg::ZERO; 5] }
    }

    #[inline(always)]
    pub fn out(&self) -> Reg {
        self.first[0]
    }

    #[inline(always)]
    pub fn operand(&self, position: usize) -> Reg {
        self.first[1 + position]
    }
}

#[repr(u8)]
pub enum Action {
    /// Work in which each lane's results depend on its own operands alone, so that they may share registers.
    Lanewise(Kernel),
    /// Work that moves values between lanes.
    Across(Kernel),
    Copy(Class),
    /// `out = ins[0] * factor + ins[1] + constant`, on scalars.
    Linear {
        factor: i64,
        constant: i64,
    },
    Scalar(Formula),
    /// A formula that has no kernel, lane by lane. Each operand and the result are a low and a high register.
    LaneByLane(Formula),
    Guard(Box<Guard>),
    Reduce(Reduction),
    Permute(Arc<Permutation>),
    Matrix(Arc<MatrixStep>),
    /// What a tiled `Matrix` becomes once its registers are known.
    Tiles(Box<Tiles>),

    /// The index of a site. See [`Site`] for the operands.
    Access(u32),
    Direct(Direct),
    Free(Span),
    Renew,
    AsyncCommit,
    AsyncWait(u32),
    Fence {
        ordering: Ordering,
        scope: Scope,
        fenced: Fenced,
    },
    Barrier(Barrier),
    SubgroupSync {
        whole: bool,
        span: Span,
    },

    /// Marks a place to jump to, or where the life of its `outs` begins. A finished plan has none.
    Mark(Option<Target>),
    Jump(Target),
    JumpUnless(Target),
    /// Goes on with the active lanes that are in the operand. The others wait for the `Else` at `otherwise`,
    /// if that is not `end`, and all meet again at the `Join` at `end`.
    If {
        otherwise: Target,
        end: Target,
    },
    /// Goes on with the lanes that waited, or if there are none, at the `Join`.
    Else,
    Join,
    /// Makes these lanes the active ones, where the planner knows them.
    Activate(Box<(Mask, std::ops::Range<usize>)>),
    /// Begins a loop that lanes leave at different times. They meet again at the `Join` at `end`.
    Enter {
        end: Target,
    },
    /// Goes on with the lanes that leave the loop, which are not in the operand. The others wait for the `Else`
    /// at `stay`.
    Leave {
        stay: Target,
    },
    /// Like `Leave` and `Else`, in a loop that does not care where its lanes lie: others move into the places of those
    /// that leave. The operands are the condition, the lanes' first places, the `outs`' values, and what must move.
    /// The first of those values are `scalars`.
    Compact {
        end: Target,
        scalars: u32,
    },
    Repeat {
        head: Target,
        kind: LoopKind,
        /// A guess at how often the loop goes round.
        turns: u32,
        span: Span,
    },

    Print(Box<Text>),
    /// Reports the active lanes.
    Check {
        kind: FindingKind,
        text: Box<Text>,
    },
    /// Reports the active lanes whose origin, the operand, is not zero.
    Use {
        purpose: &'static str,
        span: Span,
    },
    /// Counts this many operations for each active lane.
    Count(u64),
    /// An op that only the host's driver can carry out, by its index among the plan's.
    Host(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Barrier {
    pub fenced: Fenced,
    pub counts_arrivals: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    /// It is sure to end.
    Counted,
    Open,
    /// It ends on what it reads from memory that others write.
    Waiting,
}

impl LoopKind {
    /// How much of a strand's patience one turn uses up.
    #[inline(always)]
    pub fn weight(self) -> u32 {
        match self {
            LoopKind::Counted => 0,
            LoopKind::Open => 1,
            LoopKind::Waiting => 64,
        }
    }
}

/// An expression on the operands [`A`], [`B`] and [`C`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    pub expr: Expr,
    pub operands: [Type; 3],
    pub result: Type,
}

pub const A: Value = Value::operand(0);
pub const B: Value = Value::operand(1);
pub const C: Value = Value::operand(2);

impl Formula {
    /// The operands may have stray bits above their types. The result is canonical.
    #[inline(always)]
    pub fn evaluate(&self, operands: [u64; 3]) -> i64 {
        let operand = |value: Value| {
            let i = value.as_u32() as usize;
            Some((self.operands[i], operands[i] & self.operands[i].mask()))
        };
        canonical(self.result, warpcheck_ir::eval::expr(self.expr, self.result, operand).unwrap_or(0))
    }
}

/// Bits as scalars and patterns keep them: sign-extended, but 0 or 1 for an `i1`.
#[inline(always)]
pub fn canonical(ty: Type, bits: u64) -> i64 {
    if ty == Type::BOOL { bits as i64 & 1 } else { ty.signed(bits) }
}

/// A format whose arguments are a step's last operands, each a low and a high register.
pub struct Text {
    pub format: Arc<str>,
    pub types: Vec<Type>,
    pub span: Span,
}

/// A function, ready to run on workgroups of one size.
pub struct Plan {
    pub steps: Vec<Step>,
    pub sites: Vec<Site>,
    /// What the registers hold before the first step.
    pub scalars: Vec<u64>,
    pub masks: Vec<Mask>,
    pub constant_lanes: Vec<(Reg, Vec<u32>)>,
    pub lane_chunks: usize,
    /// The scalars that take the workgroup's id.
    pub workgroup_id: [Reg; 3],
    pub can_wait: bool,
    /// Whether there is a barrier that some lanes might miss.
    pub has_doubtful_barrier: bool,
}

impl Action {
    /// Whether it can go if nothing uses its results.
    pub fn is_pure(&self) -> bool {
        use Action::*;
        matches!(
            self,
            Lanewise(_)
                | Across(_)
                | Copy(_)
                | Linear { .. }
                | Scalar(_)
                | LaneByLane(_)
                | Guard(_)
                | Reduce(_)
                | Permute(_)
                | Matrix(_)
        )
    }

    pub fn works_in_place(&self) -> bool {
        use Action::*;
        matches!(self, Lanewise(_) | Copy(_) | Linear { .. } | Scalar(_) | LaneByLane(_))
    }

    /// Whether the steps after it may run without those before it, or for other lanes.
    pub fn steers(&self) -> bool {
        use Action::*;
        let jumps = matches!(self, Mark(_) | Jump(_) | JumpUnless(_) | Repeat { .. });
        jumps || matches!(self, Activate(_) | If { .. } | Else | Join | Enter { .. } | Leave { .. } | Compact { .. })
    }

    pub fn targets_mut(&mut self) -> [Option<&mut Target>; 2] {
        use Action::*;
        match self {
            If { otherwise, end } => [Some(otherwise), Some(end)],
            Jump(to) | JumpUnless(to) | Enter { end: to } | Leave { stay: to } => [Some(to), None],
            Compact { end: to, .. } | Repeat { head: to, .. } => [Some(to), None],
            _ => [None, None],
        }
    }
}
