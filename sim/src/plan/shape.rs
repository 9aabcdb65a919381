//! How the lanes of an access lie in memory, worked out once so that moving them is quick.

use super::Site;
use crate::mask::{CHUNK, Mask, set_bits};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub const CACHE_LINE: i64 = 64;

/// All offsets count from the one that the lanes share.
pub struct Shape {
    pub offsets: Arc<[i64]>,
    /// The bytes that the lanes within reach touch.
    pub extent: Range<i64>,
    /// The distance between the lanes' parts of a private buffer.
    pub lane_stride: u64,
    /// Each lane's offset with its part of a private buffer. One out of reach takes another's.
    pub places: Vec<i32>,
    pub chunks: Groups,
    pub halves: Groups,
    /// The numbers of the other half chunks that have a lane within reach.
    pub scattered: Vec<u32>,
    /// An offset in each cache line that it touches.
    pub lines: Vec<i32>,
    footprint: OnceLock<Footprint>,
}

/// Groups of lanes that move a single word with one instruction. Each has its number, and its first lane's offset.
#[derive(Default)]
pub struct Groups {
    /// The lanes follow each other.
    pub runs: Vec<(u32, i32)>,
    /// The lanes are all at one place.
    pub broadcasts: Vec<(u32, i32)>,
}

impl Shape {
    /// The offsets, with the lanes' parts of a private buffer, must fit in 31 bits.
    pub fn new(offsets: Arc<[i64]>, reach: &Mask, bytes: u32, lane_stride: u64) -> Shape {
        let (first, size) = (reach.first().unwrap_or(0), i64::from(bytes));
        let widen =
            |extent: Range<i64>, lane: usize| extent.start.min(offsets[lane])..extent.end.max(offsets[lane] + size);
        let extent = reach.lanes().fold(offsets[first]..offsets[first], widen);
        let place = |lane: usize| offsets[lane] + (lane as u64 * lane_stride) as i64;
        let places = (0..offsets.len()).map(|lane| place(if reach.has(lane) { lane } else { first }) as i32).collect();
        let mut lines: Vec<i32> = reach.lanes().map(|lane| (offsets[lane] & -CACHE_LINE) as i32).collect();
        lines.dedup();
        lines.sort_unstable();
        lines.dedup();

        // Adds a group to those that it fits, if it has lanes and fits any.
        let sort = |number: usize, lanes: usize, groups: &mut Groups| {
            let within_reach = set_bits(reach.part(number * lanes, lanes));
            let Some(leader) = within_reach.clone().next() else { return true };
            let fits = |step: i64, list: &mut Vec<(u32, i32)>| {
                let start = place(number * lanes + leader) - leader as i64 * step;
                let inside = start >= extent.start && start + (lanes as i64 - 1) * step + size <= extent.end;
                let fits = inside && within_reach.clone().all(|i| place(number * lanes + i) == start + i as i64 * step);
                list.extend(fits.then_some((number as u32, start as i32)));
                fits
            };
            matches!(bytes, 1 | 2 | 4)
                && lane_stride == 0
                && (fits(0, &mut groups.broadcasts) || fits(size, &mut groups.runs))
        };
        let (mut chunks, mut halves) = Default::default();
        let uneven = (0..offsets.len() / CHUNK).filter(|&chunk| !sort(chunk, CHUNK, &mut chunks));
        let scattered =
            uneven.flat_map(|chunk| [2 * chunk, 2 * chunk + 1]).filter(|&half| !sort(half, CHUNK / 2, &mut halves));
        let scattered = scattered.map(|half| half as u32).collect();
        Shape { offsets, extent, lane_stride, places, chunks, halves, scattered, lines, footprint: OnceLock::new() }
    }

    /// Whether all its bytes are in a buffer of this size, when the lanes share the offset `base`.
    #[inline(always)]
    pub fn fits(&self, base: i64, size: u64) -> bool {
        let start = base.wrapping_add(self.extent.start) as u64;
        start <= size && start + (self.extent.end - self.extent.start) as u64 <= size
    }

    /// That of all the lanes within a site's reach.
    pub fn footprint(&self, site: &Site) -> &Footprint {
        self.footprint.get_or_init(|| Footprint::of(&self.offsets, &site.reach, site.bytes))
    }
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
