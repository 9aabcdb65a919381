//! How the lanes of an access lie in memory, worked out once so that moving them is quick.

use super::{Route, RouteConstraints};
use crate::mask::{Mask, set_bits};
use crate::memory::Parts;
use std::ops::Range;
use std::sync::OnceLock;

pub const CACHE_LINE: i64 = 64;

/// All offsets count from the one that the lanes share.
pub struct Shape {
    /// The lanes that may be active, and the bytes that each moves.
    pub reach: Mask,
    pub bytes: u32,
    /// The bytes that the lanes within reach touch, each in its own part of the buffer.
    pub extent: Range<i64>,
    /// Each lane's offset within its own part of the buffer.
    offsets: Vec<i32>,
    pub route: Route,
    /// An offset in each cache line that it touches.
    pub lines: Vec<i32>,
    /// The lanes within reach, in the order of their places.
    ascending: OnceLock<Vec<usize>>,
    footprint: OnceLock<Footprint>,
}

impl Shape {
    /// The offsets must fit in 30 bits.
    pub fn new(offsets: &[i64], reach: Mask, constraints: RouteConstraints, parts: Parts) -> Shape {
        let first = reach.first().unwrap_or(0);
        let mut places = vec![offsets[first] as i32 + parts.start(first); offsets.len()];
        let mut lines = Vec::new();
        let mut lowest = offsets[first];
        let mut highest = offsets[first];
        for lane in reach.lanes() {
            lowest = lowest.min(offsets[lane]);
            highest = highest.max(offsets[lane]);
            places[lane] = offsets[lane] as i32 + parts.start(lane);
            let line = (offsets[lane] & -CACHE_LINE) as i32;
            if lines.last() != Some(&line) {
                lines.push(line);
            }
        }
        lines.sort_unstable();
        lines.dedup();
        let extent = lowest..highest + i64::from(constraints.bytes);
        let route = Route::of_known(places, &reach, constraints);
        Shape {
            reach,
            bytes: constraints.bytes,
            extent,
            offsets: offsets.iter().map(|&offset| offset as i32).collect(),
            route,
            lines,
            ascending: OnceLock::new(),
            footprint: OnceLock::new(),
        }
    }

    /// Whether all the lanes within reach have the same offset.
    pub fn is_one_place(&self) -> bool {
        self.extent.end - self.extent.start == i64::from(self.bytes)
    }

    pub fn offsets(&self) -> &[i32] {
        &self.offsets
    }

    #[inline(always)]
    pub fn places(&self) -> &[i32] {
        self.route.places.as_slice()
    }

    /// Whether all its bytes are in a buffer of this size, when the lanes share the offset `base`.
    #[inline(always)]
    pub fn fits(&self, base: i64, size: u64) -> bool {
        let start = base.wrapping_add(self.extent.start) as u64;
        start <= size && start + (self.extent.end - self.extent.start) as u64 <= size
    }

    /// The bytes of all the lanes within reach.
    pub fn footprint(&self) -> &Footprint {
        self.footprint.get_or_init(|| self.footprint_of(&self.reach))
    }

    pub fn footprint_of(&self, lanes: &Mask) -> Footprint {
        let ascending = self.ascending.get_or_init(|| {
            let mut lanes: Vec<usize> = self.reach.lanes().collect();
            lanes.sort_by_key(|&lane| self.places()[lane]);
            lanes
        });
        Footprint::of_ascending(
            ascending.iter().filter(|&&lane| lanes.has(lane)).map(|&lane| self.places()[lane]),
            self.bytes,
        )
    }
}

/// The bytes that a set of lanes touch.
#[derive(Clone, Default)]
pub struct Footprint {
    /// Sorted, with gaps between them.
    pub ranges: Vec<Range<i64>>,
    /// Whether two lanes share a byte.
    pub overlaps: bool,
}

impl Footprint {
    pub fn of(places: &[i32], lanes: &Mask, bytes: u32) -> Footprint {
        let mut starts = Vec::with_capacity(places.len());
        for (places, &bits) in places.chunks(64).zip(&lanes.0) {
            match bits {
                u64::MAX => starts.extend_from_slice(places),
                _ => starts.extend(set_bits(bits).map(|i| places[i])),
            }
        }
        starts.sort_unstable();
        Footprint::of_ascending(starts.into_iter(), bytes)
    }

    fn of_ascending(starts: impl Iterator<Item = i32>, bytes: u32) -> Footprint {
        let mut footprint = Footprint::default();
        let mut starts = starts.map(i64::from);
        let Some(first) = starts.next() else { return footprint };
        let mut last = first..first + i64::from(bytes);
        for start in starts {
            footprint.overlaps |= start < last.end;
            if start > last.end {
                footprint.ranges.push(last.clone());
                last.start = start;
            }
            last.end = start + i64::from(bytes);
        }
        footprint.ranges.push(last);
        footprint
    }
}
