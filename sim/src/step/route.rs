//! Which groups of lanes can move their words to or from memory with one instruction.

use crate::mask::{CHUNK, MAX_LANES, Mask, low_bits, set_bits};
use crate::memory::{Ends, Offsets, Parts};
use fearless_simd::{Level, dispatch, i32x16, mask32x16, prelude::*};
use std::ops::Range;

pub const HALF: usize = CHUNK / 2;
pub const QUARTER: usize = CHUNK / 4;

/// How the lanes of a group lie in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spacing {
    /// They follow each other.
    ChunkRun,
    HalfRun,
    QuarterRun,
    /// They are all at one place.
    ChunkSame,
    HalfSame,
    QuarterSame,
    /// A chunk that reads a 4×4 tile down its columns. It has a start for each of the tile's rows.
    Transposed,
}

/// The groups of lanes that have one spacing.
pub struct Segment {
    pub spacing: Spacing,
    /// Which groups of that many lanes they are. As ranges, they give the address of a register's lanes without a load,
    /// which matters where the processor lets no load pass a store whose address is unknown.
    pub groups: Vec<Range<usize>>,
    /// Where the first lane of each is, or would be.
    pub starts: Offsets,
}

impl Segment {
    fn new(spacing: Spacing) -> Segment {
        Segment { spacing, groups: Vec::new(), starts: Offsets::default() }
    }

    fn push(&mut self, group: usize, start: i32) {
        match self.groups.last_mut() {
            Some(last) if last.end == group => last.end += 1,
            _ => self.groups.push(group..group + 1),
        }
        self.starts.push(start);
    }
}

/// A bit for each half of a chunk.
pub type Halves = [u64; MAX_LANES / HALF / 64];

/// How the words of an access are moved. A lane's *place* is its offset from the one that all lanes share, with the
/// start of its part of the buffer added.
pub struct Route {
    /// Each lane's place. A lane that takes no part has the place of one that does.
    pub places: Offsets,
    pub segments: Vec<Segment>,
    /// The halves of chunks that are in no segment, and whose lanes are moved one by one unless they turn out to be a
    /// run.
    pub scattered: Halves,
    /// Whether all the lanes of its segments take part.
    pub solid: bool,
}

/// What an access allows its route.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RouteConstraints {
    pub bytes: u32,
    pub loads: bool,
    /// How far a run may go on past the last byte that a lane touches.
    pub margin: u32,
}

impl Route {
    /// The route of the `lanes` that are known to be at these places.
    pub fn of_known(places: Vec<i32>, lanes: &Mask, constraints: RouteConstraints) -> Route {
        let places = Offsets::new(places);
        let (groups, scattered) = Matcher { places: &places, lanes, constraints }.groups();
        let solid = groups.iter().all(|group| lanes.part(group.first_lane(), group.width) == low_bits(group.width));
        let mut segments: Vec<Segment> = Vec::new();
        for group in groups {
            let at = segments.iter().position(|segment| segment.spacing == group.spacing).unwrap_or_else(|| {
                segments.push(Segment::new(group.spacing));
                segments.len() - 1
            });
            segments[at].push(group.index, group.start);
            if group.spacing == Spacing::Transposed {
                for &row in &places.as_slice()[group.first_lane()..][1..QUARTER] {
                    segments[at].starts.push(row);
                }
            }
        }
        Route { places, segments, scattered, solid }
    }

    /// A scratch route, for the accesses whose places are only known as they run.
    pub fn spare(threads: u32) -> Route {
        let places = Offsets::new(vec![0; (threads as usize).next_multiple_of(CHUNK)]);
        Route { places, segments: Vec::new(), scattered: [u64::MAX; _], solid: false }
    }

    /// Takes the places of `lanes`, which lie in `chunks`. Each offset is an index times `scale`, cut to 32 bits.
    /// Gives the lowest and the highest offset.
    pub fn take_places(
        &mut self,
        level: Level,
        indices: &[i32],
        scale: i32,
        parts: Parts,
        chunks: Range<usize>,
        lanes: &Mask,
    ) -> [i32; 2] {
        let leader = lanes.first().map_or(0, |lane| indices[lane]);
        let indices = indices.as_chunks::<CHUNK>().0;
        dispatch!(level, simd => {
            let mut ends = Ends::new(simd);
            self.places.rewrite(simd, chunks, #[inline(always)] |chunk| {
                let takes_part = mask32x16::from_bitmask(simd, lanes.chunk_bits()[chunk].into());
                let offsets = takes_part.select(i32x16::load_array(simd, indices[chunk]), i32x16::splat(simd, leader)) * scale;
                if parts == Parts::WHOLE {
                    return offsets;
                }
                ends.add(offsets);
                offsets + parts.starts(simd, chunk)
            });
            if parts == Parts::WHOLE { self.places.ends() } else { ends.finish() }
        })
    }

    /// About how many loads or stores it takes.
    pub fn instructions(&self) -> usize {
        let each = |spacing| match spacing {
            Spacing::ChunkRun | Spacing::ChunkSame => 2,
            Spacing::Transposed => HALF / QUARTER,
            _ => 1,
        };
        let in_groups: usize =
            self.segments.iter().map(|segment| segment.starts.as_slice().len() * each(segment.spacing)).sum();
        in_groups + HALF * self.scattered.iter().map(|bits| bits.count_ones() as usize).sum::<usize>()
    }
}

/// Some consecutive lanes that move together.
#[derive(Clone, Copy)]
struct LaneGroup {
    spacing: Spacing,
    width: usize,
    /// Which group of `width` lanes it is.
    index: usize,
    /// Where its first lane is, or would be if that took part.
    start: i32,
}

impl LaneGroup {
    fn first_lane(self) -> usize {
        self.index * self.width
    }
}

/// Finds the widest groups among known places.
struct Matcher<'a> {
    places: &'a Offsets,
    lanes: &'a Mask,
    constraints: RouteConstraints,
}

impl Matcher<'_> {
    /// Also gives the halves that are in none.
    fn groups(&self) -> (Vec<LaneGroup>, Halves) {
        let mut groups = Vec::new();
        let mut scattered = Halves::default();
        for chunk in 0..self.places.as_slice().len() / CHUNK {
            let halves = (2 * chunk..2 * chunk + 2).filter(|half| self.lanes.part(half * HALF, HALF) != 0);
            let whole = || self.evenly_spaced(chunk, CHUNK).or_else(|| self.transposed(chunk));
            if halves.clone().count() == 2
                && let Some(group) = whole()
            {
                groups.push(group);
                continue;
            }
            for half in halves {
                let quarter = |index| self.evenly_spaced(index, QUARTER).filter(|_| self.constraints.loads);
                if let Some(group) = self.evenly_spaced(half, HALF) {
                    groups.push(group);
                } else if let (Some(low), Some(high)) = (quarter(2 * half), quarter(2 * half + 1)) {
                    groups.extend([low, high]);
                } else {
                    scattered[half / 64] |= 1 << (half % 64);
                }
            }
        }
        (groups, scattered)
    }

    /// The group, if its lanes are all at one place or follow each other.
    fn evenly_spaced(&self, index: usize, width: usize) -> Option<LaneGroup> {
        let size = i64::from(self.constraints.bytes);
        if !matches!(size, 1 | 2 | 4) {
            return None;
        }
        let present = set_bits(self.lanes.part(index * width, width));
        let leader = present.clone().next()?;
        let places = &self.places.as_slice()[index * width..][..width];
        let [lowest, highest] = self.places.ends().map(i64::from);
        let with_stride = |stride: i64, spacing: Spacing| {
            let start = i64::from(places[leader]) - leader as i64 * stride;
            // The lanes that take no part are moved too, so they must not leave the bytes that were checked.
            let inside =
                start >= lowest && start + (width as i64 - 1) * stride <= highest + i64::from(self.constraints.margin);
            let fits = inside && present.clone().all(|i| i64::from(places[i]) == start + i as i64 * stride);
            fits.then_some(LaneGroup { spacing, width, index, start: start as i32 })
        };
        let [same, run] = match width {
            CHUNK => [Spacing::ChunkSame, Spacing::ChunkRun],
            HALF => [Spacing::HalfSame, Spacing::HalfRun],
            _ => [Spacing::QuarterSame, Spacing::QuarterRun],
        };
        let broadcast = if self.constraints.loads { with_stride(0, same) } else { None };
        broadcast.or_else(|| with_stride(size, run))
    }

    fn transposed(&self, chunk: usize) -> Option<LaneGroup> {
        let size = i64::from(self.constraints.bytes);
        let places = &self.places.as_slice()[chunk * CHUNK..][..CHUNK];
        let fits = self.constraints.loads
            && matches!(size, 2 | 4)
            && self.lanes.part(chunk * CHUNK, CHUNK) == low_bits(CHUNK)
            && (QUARTER..CHUNK).all(|i| i64::from(places[i]) == i64::from(places[i - QUARTER]) + size);
        fits.then_some(LaneGroup { spacing: Spacing::Transposed, width: CHUNK, index: chunk, start: places[0] })
    }
}
