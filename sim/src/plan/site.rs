//! The places in a plan that touch memory.

use crate::mask::Mask;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use warpcheck_ir::{Ordering, Scope, Span, Type, Update};

/// A load, store or atomic.
///
/// Its step's first operands are the buffer, the scalar part of the offset, and the low and the high half of a part that
/// is only known as the lanes run. Then come the words to store, if any, and then their origins if those are tracked.
/// Its results are the words loaded, and likewise their origins.
pub struct Site {
    pub kind: SiteKind,
    pub span: Span,
    pub bytes: u32,
    /// Added to the offset.
    pub constant: i64,
    /// `None` where the lanes' offsets are in registers.
    pub shape: Option<Arc<Shape>>,
    /// The lanes that may be active.
    pub reach: Mask,
    pub buffer_varies: bool,
    /// Whether a load gives scalars.
    pub uniform: bool,
    /// Whether the checks need to hear of it.
    pub watched: bool,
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

/// Eight lanes, and where the first one's bytes are.
#[derive(Clone, Copy)]
pub struct Group {
    pub first_lane: u32,
    pub offset: i32,
}

impl Group {
    pub const LANES: usize = 8;
}

/// How the lanes of an access lie in memory, from the offset that they share.
pub struct Shape {
    pub offsets: Arc<[i64]>,
    /// The bytes that the lanes within reach touch, with those that their groups cover.
    pub extent: Range<i64>,
    /// The distance between the lanes' parts of a private buffer. The groups include it.
    pub lane_stride: u64,
    /// Groups whose lanes follow each other, and groups whose lanes are all at one place. Only for single words.
    pub runs: Vec<Group>,
    pub broadcasts: Vec<Group>,
    /// The first lanes of the other groups that have a lane within reach.
    pub scattered: Vec<u32>,
    /// Each lane's offset with its part of a private buffer. One out of reach takes another's.
    pub places: Vec<i32>,
    footprint: OnceLock<Footprint>,
}

/// The bytes that a set of lanes touch.
#[derive(Clone, Default)]
pub struct Footprint {
    /// In order, and apart from each other.
    pub ranges: Vec<Range<i64>>,
    /// Whether two lanes share a byte.
    pub overlaps: bool,
}

impl Footprint {
    pub fn of(offsets: &[i64], lanes: &Mask, bytes: u32) -> Footprint {
        let mut starts: Vec<i64> = lanes.lanes().map(|lane| offsets[lane]).collect();
        starts.sort_unstable();
        let mut footprint = Footprint::default();
        for start in starts {
            match footprint.ranges.last_mut() {
                Some(last) if start <= last.end => {
                    footprint.overlaps |= start < last.end;
                    last.end = start + i64::from(bytes);
                }
                _ => footprint.ranges.push(start..start + i64::from(bytes)),
            }
        }
        footprint
    }
}

impl Shape {
    /// The offsets, with the lanes' parts of a private buffer, must fit in 31 bits.
    pub fn new(offsets: Arc<[i64]>, reach: &Mask, bytes: u32, lane_stride: u64) -> Shape {
        let (first, size) = (reach.first().unwrap_or(0), i64::from(bytes));
        let mut extent = offsets[first]..offsets[first] + size;
        let mut cover = |start: i64, len: i64| extent = extent.start.min(start)..extent.end.max(start + len);
        reach.lanes().for_each(|lane| cover(offsets[lane], size));

        let place = |lane: usize| offsets[lane] + (lane as u64 * lane_stride) as i64;
        let places = (0..offsets.len()).map(|lane| place(if reach.has(lane) { lane } else { first }) as i32).collect();
        let (mut runs, mut broadcasts, mut scattered) = (Vec::new(), Vec::new(), Vec::new());
        for first_lane in (0..offsets.len()).step_by(Group::LANES) {
            let lanes = || crate::mask::set_bits(reach.part(first_lane, Group::LANES));
            let Some(leader) = lanes().next() else { continue };
            let start = |step: i64| {
                let start = place(first_lane + leader) - leader as i64 * step;
                let fits = matches!(bytes, 1 | 2 | 4) && lane_stride == 0;
                (fits && lanes().all(|i| place(first_lane + i) == start + i as i64 * step)).then_some(start)
            };
            let group = |offset: i64| Group { first_lane: first_lane as u32, offset: offset as i32 };
            if let Some(offset) = start(0) {
                broadcasts.push(group(offset));
            } else if let Some(offset) = start(size) {
                cover(offset, size * Group::LANES as i64);
                runs.push(group(offset));
            } else {
                scattered.push(first_lane as u32);
            }
        }
        Shape { offsets, extent, lane_stride, runs, broadcasts, scattered, places, footprint: OnceLock::new() }
    }

    /// That of all the lanes within a site's reach.
    pub fn footprint(&self, site: &Site) -> &Footprint {
        self.footprint.get_or_init(|| Footprint::of(&self.offsets, &site.reach, site.bytes))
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

    /// Whether it depends on what memory held.
    pub fn reads(self) -> bool {
        !matches!(self, SiteKind::Store { .. } | SiteKind::Atomic { update: Update::Store, .. })
    }

    pub fn writes(self) -> bool {
        !matches!(self, SiteKind::Load | SiteKind::Atomic { update: Update::Load, .. })
    }
}
