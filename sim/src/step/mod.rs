//! What a plan is made of. The planner writes these, the executor runs them, and the observers read their sites.
//!
//! A [`Plan`] is a flat list of [`Step`]s on three files of [`Registers`]. Each step acts for all the active lanes of
//! a workgroup at once. The steps that only compute are in [`compute`], each with the code that runs it.
//!
//! These words say where an access is, in bytes:
//!
//! | word | meaning |
//! |---|---|
//! | offset | from the start of the buffer, as the thread sees it |
//! | part | one thread's or one workgroup's copy of a buffer; all the parts lie side by side |
//! | address | from the start of the first part |
//! | base | what the addresses of all the lanes share, which is a scalar |
//! | place | a lane's address less the base |
//!
//! A step's *reach* is the set of lanes that may be active there.

mod action;
mod block;
mod bundle;
pub mod compute;
mod formula;
mod listing;
mod registers;
mod route;
mod shape;
mod site;
mod wait;

pub use action::{ALL_LOADS, ALL_STORES, Action, FIRST_LOAD_ID, JumpTarget, KnownLanes, LoopKind, TaskStep, Text};
pub use block::{BlockSummary, Instructions};
pub use bundle::{Bundle, Interleaved, coordinates};
pub use formula::{A, B, C, Formula, canonical};
pub use registers::{Chunk, Class, Reg, Registers, Regs, StepFn};
pub use route::{HALF, QUARTER, Route, RouteConstraints, Segment, Spacing};
pub use shape::{CACHE_LINE, Footprint, Shape};
pub use site::{Atomicity, BoundedShape, Direct, DirectKind, LaneOffsets, Role, Site, SiteKind, Words};
pub use wait::{Barrier, Splitting, Wait};

use crate::mask::Mask;
use std::ops::Range;
use std::sync::Arc;
use warpcheck_ir::{Expr, Geometry};

/// A function, ready to run on workgroups of one size.
pub struct Plan {
    pub steps: Vec<Step>,
    pub sites: Vec<Site>,
    /// Empty unless work is counted.
    pub blocks: Vec<BlockSummary>,
    /// The launch, with each bundle taken for a workgroup.
    pub geometry: Geometry,
    pub bundle: Bundle,
    pub interleaved: Vec<Interleaved>,
    /// All the lanes of a workgroup.
    pub lanes: Mask,
    pub registers: RegisterLayout,
    pub traits: Traits,
}

/// The registers of a plan, and what they hold before its first step.
#[derive(Default)]
pub struct RegisterLayout {
    pub scalars: Vec<u64>,
    /// For each scalar, the steps at which its value may still be needed.
    pub scalar_lifetimes: Vec<Range<usize>>,
    pub masks: Vec<Mask>,
    pub constant_lanes: Vec<(Reg, Vec<u32>)>,
    pub lane_chunks: usize,
    /// The scalars that take the workgroup's id.
    pub workgroup_id: Vec<Reg>,
    /// The scalars that take the kernel's parameters.
    pub parameters: Vec<Reg>,
}

/// What the scheduler and the observers need to know of a plan as a whole.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub splitting: Splitting,
    /// Whether it has a [`LoopKind::Spin`].
    pub spins: bool,
    /// Whether it has a barrier that some lanes might miss.
    pub has_divergent_barrier: bool,
    /// Whether it can order threads in other sets than whole subgroups, all at once, and whole workgroups.
    pub has_partial_sync: bool,
    pub has_tasks: bool,
}

impl Plan {
    pub fn threads(&self) -> usize {
        self.geometry.threads() as usize
    }

    pub fn subgroup_size(&self) -> usize {
        self.geometry.subgroup_size as usize
    }
}

pub struct Step {
    pub action: Action,
    pub outs: Regs,
    pub ins: Regs,
    /// In a finished plan, the first result and the first operands again, where reading them needs no bounds check.
    pub inline: [Reg; 5],
    /// The lanes that may be active here.
    pub reach: Arc<Mask>,
    /// The expression that it helps to compute, which names it in a listing.
    pub source: Option<Expr>,
}

impl Step {
    pub fn is_blend(&self) -> bool {
        matches!(self.action, Action::Blend(_))
    }

    #[inline(always)]
    pub fn out(&self) -> Reg {
        self.inline[0]
    }

    #[inline(always)]
    pub fn operand(&self, position: usize) -> Reg {
        self.inline[1 + position]
    }
}
