//! The places in a plan that touch memory.

use super::{Reg, Registers, Shape, Step};
use crate::mask::Mask;
use crate::memory::Parts;
use std::sync::Arc;
use warpcheck_ir::{Fenced, Ordering, Queue, Scope, Space, Span, Type, Update};

/// A load, store or atomic. It moves 32-bit words, of which the last may be short.
///
/// | its step's | are |
/// |---|---|
/// | operands | the buffer; the scalar part of the offset; two for the part that varies by lane; the home lanes; the words to store |
/// | results | the words loaded |
///
/// Where it has an `origin`, both lists go on with the origin of each of their words, and then the defined bits of
/// each.
pub struct Site {
    pub kind: SiteKind,
    pub span: Span,
    /// The number and the space of its buffer, if that is always the same.
    pub buffer: Option<(u32, Space)>,
    pub bytes: u32,
    /// Added to the offset.
    pub constant: i64,
    /// `None` where the lanes' offsets are in registers.
    pub shape: Option<Arc<Shape>>,
    /// The lanes that may be active.
    pub reach: Mask,
    /// For a load whose value some lanes within reach never use, the lanes that may use it. Only those can race.
    pub demanded_lanes: Option<Box<Mask>>,
    pub buffer_varies: bool,
    /// The unit in which it would allow its buffer to be [`super::Interleaved`].
    pub unit: Option<u32>,
    pub lane_offsets: LaneOffsets,
    /// Whether it is observed in a compacted loop. An operand then gives each lane's home: the lane of its thread.
    pub is_compacted: bool,
    /// Whether it gives scalars.
    pub uniform: bool,
    /// Whether the observer hears of it.
    pub observed: bool,
    /// For a load of global memory that an [`super::Action::LoadEnded`] names.
    pub load_id: Option<u32>,
    /// Where undefined values are followed through memory, the origin of an unwritten byte that this reads.
    pub origin: Option<u32>,
    /// Present for an access in the async proxy.
    pub queue: Option<Queue>,
    /// Whether its lanes are a copy engine's, which all work for one thread. See [`warpcheck_ir::Op::Offload`].
    pub is_offloaded: bool,
    pub role: Role,
    /// Where work is counted, its index in [`super::Plan::blocks`].
    pub block: u32,
}

/// How the operands of a site without a shape give the part of the offset that varies by lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LaneOffsets {
    /// The first is a 32-bit index, which is extended and multiplied by `scale`.
    Scaled { scale: i32, unsigned: bool },
    /// They are a low and a high half.
    Wide,
}

impl LaneOffsets {
    /// Signed offsets of 32 bits.
    pub const NARROW: LaneOffsets = LaneOffsets::Scaled { scale: 1, unsigned: false };

    /// A greater offset might not fit in 32 bits once the start of a part is added.
    pub const MAX_NEAR: i32 = (Parts::MAX_START - 1) as i32;

    /// What the first operand is multiplied by, to give the low half of the offset.
    #[inline(always)]
    pub fn scale(self) -> i32 {
        if let LaneOffsets::Scaled { scale, .. } = self { scale } else { 1 }
    }

    /// Whether the offsets of all the active lanes are within [`LaneOffsets::MAX_NEAR`] of zero.
    #[inline(always)]
    pub fn are_near(self, r: &Registers, step: &Step) -> bool {
        // A shift in place of a division leaves out a few offsets that are near, which is safe.
        let greatest = LaneOffsets::MAX_NEAR >> (self.scale() as u32).next_power_of_two().ilog2();
        let least = if self.is_unsigned() { 0 } else { -greatest };
        self.lack_high_half(r, step) && r.is_within(step.operand(2), least, greatest)
    }

    #[inline(always)]
    pub fn is_unsigned(self) -> bool {
        matches!(self, LaneOffsets::Scaled { unsigned: true, .. })
    }

    /// Whether the first operand alone gives the offsets of the active lanes.
    #[inline(always)]
    pub fn lack_high_half(self, r: &Registers, step: &Step) -> bool {
        self != LaneOffsets::Wide || r.is_sign_of(step.operand(3), step.operand(2))
    }

    pub fn of_lane(self, r: &Registers, step: &Step, lane: usize) -> i64 {
        let index = r.of(step.operand(2))[lane];
        match self {
            LaneOffsets::Scaled { scale, unsigned: true } => i64::from(index) * i64::from(scale),
            LaneOffsets::Scaled { scale, unsigned: false } => i64::from(index as i32) * i64::from(scale),
            LaneOffsets::Wide => r.wide(&step.ins[2..], lane) as i64,
        }
    }
}

/// What a site is to a profile. See [`warpcheck_ir::Op::Request`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The chip would make this access as it stands.
    Plain,
    /// A load that stands for the chip's request, and whose value is dropped.
    Request {
        writes: bool,
    },
    Emulation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    Load,
    Store {
        asynchronous: bool,
    },
    /// The words of the value are followed by those of the expected value.
    Atomic(Atomicity),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atomicity {
    pub update: Update,
    pub ty: Type,
    pub ordering: Ordering,
    /// That of a compare-and-exchange which fails.
    pub failure_ordering: Ordering,
    pub scope: Scope,
    /// The memory that it orders.
    pub fenced: Fenced,
    /// Whether the value that it reads may decide a branch or an address, so that the thread can depend on what came
    /// before it.
    pub result_is_polled: bool,
}

/// The registers of some words, and of their shadows where the site has those.
pub struct Words<'a> {
    pub values: &'a [Reg],
    pub origins: &'a [Reg],
    pub defined_bits: &'a [Reg],
}

impl Site {
    /// The operands that come before the words.
    pub const ADDRESS_OPERANDS: usize = 5;

    /// See [`Site::is_compacted`].
    #[inline(always)]
    pub fn home_lanes<'a>(&self, r: &'a Registers, step: &Step) -> Option<&'a [u32]> {
        self.is_compacted.then(|| r.of(step.ins[4]))
    }

    /// What [`LaneOffsets::scale`] multiplies, for each lane.
    #[inline(always)]
    pub fn indices<'a>(&'a self, r: &'a Registers, step: &Step) -> &'a [i32] {
        match &self.shape {
            Some(shape) => shape.offsets(),
            None => bytemuck::cast_slice(r.of(step.operand(2))),
        }
    }

    /// What a thread does here, for the report of a race.
    pub fn verb(&self) -> &'static str {
        match (self.queue, self.kind) {
            (None, kind) => kind.verb(),
            (Some(_), SiteKind::Load) => "asynchronously reads",
            (Some(_), SiteKind::Store { .. }) => "asynchronously writes",
            (Some(_), SiteKind::Atomic(_)) => "asynchronously updates",
        }
    }

    /// Those of `lanes` whose access matters to the checks.
    #[inline(always)]
    pub fn demanded(&self, lanes: &Mask) -> Mask {
        self.demanded_lanes.as_deref().map_or(*lanes, |demanded| *demanded & *lanes)
    }

    #[inline(always)]
    pub fn words(&self) -> usize {
        self.bytes.div_ceil(4) as usize
    }

    #[inline(always)]
    pub fn stored<'a>(&self, step: &'a Step) -> Words<'a> {
        self.words_in(&step.ins[Site::ADDRESS_OPERANDS..])
    }

    #[inline(always)]
    pub fn loaded<'a>(&self, step: &'a Step) -> Words<'a> {
        self.words_in(&step.outs)
    }

    #[inline(always)]
    pub fn words_in<'a>(&self, regs: &'a [Reg]) -> Words<'a> {
        let count = if self.origin.is_some() { regs.len() / 3 } else { regs.len() };
        let (values, shadows) = regs.split_at(count);
        let (origins, defined_bits) = shadows.split_at(shadows.len() / 2);
        Words { values, origins, defined_bits }
    }
}

impl SiteKind {
    /// What a thread does here, for a report.
    pub fn verb(self) -> &'static str {
        match self {
            SiteKind::Load => "reads",
            SiteKind::Store { asynchronous: false } => "writes",
            SiteKind::Store { asynchronous: true } => "asynchronously writes",
            SiteKind::Atomic(Atomicity { update: Update::Load, .. }) => "atomically reads",
            SiteKind::Atomic(Atomicity { update: Update::Store, .. }) => "atomically writes",
            SiteKind::Atomic(_) => "atomically updates",
        }
    }

    #[inline(always)]
    pub fn is_store(self) -> bool {
        matches!(self, SiteKind::Store { .. })
    }

    #[inline(always)]
    pub fn is_atomic(self) -> bool {
        matches!(self, SiteKind::Atomic(_))
    }

    #[inline(always)]
    pub fn is_asynchronous(self) -> bool {
        matches!(self, SiteKind::Store { asynchronous: true })
    }

    /// Whether it depends on what memory held.
    pub fn reads(self) -> bool {
        !matches!(self, SiteKind::Store { .. } | SiteKind::Atomic(Atomicity { update: Update::Store, .. }))
    }

    #[inline(always)]
    pub fn writes(self) -> bool {
        !matches!(self, SiteKind::Load | SiteKind::Atomic(Atomicity { update: Update::Load, .. }))
    }

    /// Whether it is an atomic whose scope leaves out some of the threads that can reach memory of this space.
    pub fn is_narrow_atomic(self, space: Space) -> bool {
        let widest = if space == Space::Global { Scope::Device } else { Scope::Workgroup };
        matches!(self, SiteKind::Atomic(atomic) if atomic.scope < widest)
    }
}

/// The fast path for a load or a store whose buffer the planner knows.
pub struct Direct {
    pub site: u32,
    pub buffer: u32,
    pub bytes: u32,
    pub kind: DirectKind,
    pub is_global: bool,
    pub observed: bool,
    /// Whether it is in a loop that lanes leave at different times, where each usually walks a list of its own.
    pub walks_lists: bool,
    /// Added to the scalar offset.
    pub constant: i64,
    pub bounded_shape: Option<BoundedShape>,
}

/// A shape whose bounds one comparison checks.
pub struct BoundedShape {
    pub shape: Arc<Shape>,
    /// The least scalar offset that is in bounds.
    pub lowest: i64,
    /// How far above `lowest` the greatest one is.
    pub slack: u64,
}

/// Selects the code that moves the words of a [`Direct`] access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DirectKind {
    LoadScalars,
    LoadWord,
    Load,
    StoreWord,
    Store,
}
