//! How the lanes of an access lie in memory, worked out once so that moving them is quick.

use super::Site;
use crate::mask::{CHUNK, Mask, low_bits, set_bits};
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
    pub quarters: Groups,
    /// Chunks that read a 4×4 tile down its columns, each with the offsets of the tile's rows.
    pub transposed: Vec<(usize, [i32; 4])>,
    /// The numbers of the other half chunks that have a lane within reach.
    pub scattered: Vec<u32>,
    /// Those, and all the others that a store must write lane by lane, as they are in no run of eight.
    pub piecemeal: Vec<u32>,
    /// An offset in each cache line that it touches.
    pub lines: Vec<i32>,
    footprint: OnceLock<Footprint>,
}

/// Groups of lanes that each move a single word with one instruction.
#[derive(Default)]
pub struct Groups {
    /// The lanes of each follow each other.
    pub runs: Vec<Sweep>,
    /// The lanes of each are all at one place.
    pub broadcasts: Vec<Sweep>,
}

/// Consecutive groups, whose first lanes are evenly spaced from `offset` on.
#[derive(Clone)]
pub struct Sweep {
    pub groups: Range<usize>,
    pub offset: i64,
    pub step: i64,
}

impl Groups {
    fn add(&mut self, group: usize, (is_run, offset): (bool, i64)) {
        let sweeps = if is_run { &mut self.runs } else { &mut self.broadcasts };
        match sweeps.last_mut().filter(|last| last.groups.end == group) {
            Some(last) if last.groups.len() == 1 => (last.groups.end, last.step) = (group + 1, offset - last.offset),
            Some(last) if last.offset + last.step * last.groups.len() as i64 == offset => last.groups.end += 1,
            _ => sweeps.push(Sweep { groups: group..group + 1, offset, step: 0 }),
        }
    }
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

        // Whether a group is a run or else a broadcast, and its offset, if it is either.
        let classify = |group: usize, lanes: usize| {
            let within_reach = set_bits(reach.part(group * lanes, lanes));
            let leader = within_reach.clone().next().filter(|_| matches!(bytes, 1 | 2 | 4) && lane_stride == 0)?;
            [0, size].into_iter().find_map(|step| {
                let start = place(group * lanes + leader) - leader as i64 * step;
                let inside = start >= extent.start && start + (lanes as i64 - 1) * step + size <= extent.end;
                let even = within_reach.clone().all(|i| place(group * lanes + i) == start + i as i64 * step);
                (inside && even).then_some((step != 0, start))
            })
        };
        let ([mut chunks, mut halves, mut quarters], mut scattered): ([Groups; 3], _) =
            (Default::default(), Vec::new());
        let mut transposed = Vec::new();
        for chunk in 0..offsets.len() / CHUNK {
            if let Some(kind) = classify(chunk, CHUNK) {
                chunks.add(chunk, kind);
                continue;
            }
            let lane = |i: usize| place(chunk * CHUNK + i);
            let is_tile = matches!(bytes, 2 | 4) && reach.part(chunk * CHUNK, CHUNK) == low_bits(CHUNK);
            if is_tile && (4..CHUNK).all(|i| lane(i) == lane(i - 4) + size) {
                transposed.push((chunk, [0, 1, 2, 3].map(|row| lane(row) as i32)));
                continue;
            }
            for half in (2 * chunk..2 * chunk + 2).filter(|half| reach.part(half * CHUNK / 2, CHUNK / 2) != 0) {
                if let Some(kind) = classify(half, CHUNK / 2) {
                    halves.add(half, kind);
                } else if let Some((low, high)) = classify(2 * half, CHUNK / 4).zip(classify(2 * half + 1, CHUNK / 4)) {
                    quarters.add(2 * half, low);
                    quarters.add(2 * half + 1, high);
                } else {
                    scattered.push(half as u32);
                }
            }
        }
        let in_a_run = |groups: &Groups, group: usize| groups.runs.iter().any(|sweep| sweep.groups.contains(&group));
        let piecemeal = (0..2 * offsets.len() / CHUNK).filter(|&half| {
            reach.part(half * CHUNK / 2, CHUNK / 2) != 0 && !in_a_run(&chunks, half / 2) && !in_a_run(&halves, half)
        });
        let piecemeal = piecemeal.map(|half| half as u32).collect();
        Shape {
            offsets,
            extent,
            lane_stride,
            places,
            chunks,
            halves,
            quarters,
            transposed,
            scattered,
            piecemeal,
            lines,
            footprint: OnceLock::new(),
        }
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
