//! The places in a plan that touch memory.

use super::Shape;
use crate::mask::Mask;
use std::sync::Arc;
use warpcheck_ir::{Ordering, Scope, Space, Span, Type, Update};

/// A load, store or atomic.
///
/// Its step's first operands are the buffer, the scalar part of the offset, and the low and the high half of a part that
/// is only known as the lanes run. Then come the words to store, if any, and then their origins if those are tracked.
/// Its results are the words loaded, and likewise their origins.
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
    pub buffer_varies: bool,
    /// Whether the offsets in registers have a high half.
    pub wide_offsets: bool,
    /// Whether a load gives scalars.
    pub uniform: bool,
    /// Whether the checks need to hear of it.
    pub watched: bool,
    /// Whether it is a load that must have ended by the next barrier, whatever that fences. See [`super::settling`].
    pub settles: bool,
    /// Where origins are tracked, that of an unwritten byte which this reads.
    pub origin: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    Load,
    Store {
        asynchronous: bool,
    },
    /// The words of the value are followed by those of the expected value.
    Atomic {
        update: Update,
        ty: Type,
        ordering: Ordering,
        scope: Scope,
    },
}

impl Site {
    /// The operands that come before the words.
    pub const ADDRESS_OPERANDS: usize = 4;

    #[inline(always)]
    pub fn words(&self) -> usize {
        self.bytes.div_ceil(4) as usize
    }
}

impl SiteKind {
    /// What a thread does here, for a report.
    pub fn verb(self) -> &'static str {
        match self {
            SiteKind::Load => "reads",
            SiteKind::Store { asynchronous: false } => "writes",
            SiteKind::Store { asynchronous: true } => "asynchronously writes",
            SiteKind::Atomic { update: Update::Load, .. } => "atomically reads",
            SiteKind::Atomic { .. } => "atomically updates",
        }
    }

    #[inline(always)]
    pub fn is_asynchronous(self) -> bool {
        matches!(self, SiteKind::Store { asynchronous: true })
    }

    /// Whether it depends on what memory held.
    pub fn reads(self) -> bool {
        !matches!(self, SiteKind::Store { .. } | SiteKind::Atomic { update: Update::Store, .. })
    }

    pub fn writes(self) -> bool {
        !matches!(self, SiteKind::Load | SiteKind::Atomic { update: Update::Load, .. })
    }
}
