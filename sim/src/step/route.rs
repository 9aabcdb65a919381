//! Which groups of lanes can move their words to or from memory with one instruction.

use crate::mask::{CHUNK, MAX_LANES, Mask, low_bits, set_bits};
use crate::memory::{Offsets, Parts};
use fearless_simd::{i32x16, mask32x16, prelude::*};
use smallvec::SmallVec;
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
#[derive(Default)]
pub struct Route {
    /// Each lane's place. A lane that takes no part has the place of one that does.
    pub places: Offsets,
    pub segments: Vec<Segment>,
    /// The halves of chunks that are in no segment, and whose lanes are moved one by one unless they turn out to be a
    /// run.
    pub scattered: Halves,
    /// The chunks that have such a half.
    pub scattered_chunks: u64,
    /// The chunks that need not load, since a scattered one before them has the same places.
    pub repeats: Vec<Repeat>,
    /// Whether all the lanes of its segments take part.
    pub solid: bool,
}

#[derive(Clone, Copy)]
pub struct Repeat {
    pub chunk: usize,
    pub original: usize,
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
        let Matches { groups, scattered, repeats } = Matcher { places: &places, lanes, constraints }.matches();
        let has_scattered_half = |chunk: &usize| scattered[2 * chunk / 64] >> (2 * chunk % 64) & 0b11 != 0;
        let scattered_chunks = (0..MAX_LANES / CHUNK).filter(has_scattered_half).map(|chunk| 1 << chunk).sum();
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
        Route { places, segments, scattered, scattered_chunks, repeats, solid }
    }

    /// A scratch route, for the accesses whose places are only known as they run.
    pub fn spare(threads: u32) -> Route {
        let places = Offsets::new(vec![0; (threads as usize).next_multiple_of(CHUNK)]);
        Route { places, scattered: [u64::MAX; _], scattered_chunks: u64::MAX, ..Route::default() }
    }

    /// Takes the places of `lanes`, which lie in `chunks`. Each offset is an index times `scale`. Gives the lowest and
    /// the highest offset, unless a place does not fit in 32 bits.
    #[inline(always)]
    pub fn take_places(
        &mut self,
        simd: impl Simd,
        indices: &[i32],
        scale: i32,
        parts: Parts,
        chunks: Range<usize>,
        lanes: &Mask,
    ) -> Option<[i32; 2]> {
        let leader = i32x16::splat(simd, indices[lanes.first()?]);
        let indices = &indices.as_chunks::<CHUNK>().0[..chunks.end];
        let bits = &lanes.chunk_bits()[..chunks.end];
        self.places.rewrite(
            simd,
            chunks,
            scale,
            parts,
            #[inline(always)]
            |chunk| {
                let takes_part = mask32x16::from_bitmask(simd, bits[chunk].into());
                takes_part.select(i32x16::load_array(simd, indices[chunk]), leader)
            },
        )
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
        let scattered_halves: u32 = self.scattered.iter().map(|bits| bits.count_ones()).sum();
        in_groups + 2 * self.repeats.len() + HALF * scattered_halves as usize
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

#[derive(Default)]
struct Matches {
    groups: Vec<LaneGroup>,
    scattered: Halves,
    repeats: Vec<Repeat>,
}

/// Finds the widest groups among known places.
struct Matcher<'a> {
    places: &'a Offsets,
    lanes: &'a Mask,
    constraints: RouteConstraints,
}

impl Matcher<'_> {
    fn matches(&self) -> Matches {
        let mut matches = Matches::default();
        let chunks = self.places.as_slice().as_chunks::<CHUNK>().0;
        let loads_one_word = self.constraints.loads && self.constraints.bytes <= 4;
        let mut scattered_so_far: Vec<usize> = Vec::new();
        for (chunk, places) in chunks.iter().enumerate() {
            let halves = (2 * chunk..2 * chunk + 2).filter(|half| self.lanes.part(half * HALF, HALF) != 0);
            let whole = || self.evenly_spaced(chunk, CHUNK).or_else(|| self.transposed(chunk));
            if halves.clone().count() == 2
                && let Some(group) = whole()
            {
                matches.groups.push(group);
            } else if let Some(groups) = self.groups_of_halves(halves.clone()) {
                matches.groups.extend(groups);
            } else if let Some(&original) = scattered_so_far.iter().find(|&&earlier| chunks[earlier] == *places) {
                matches.repeats.push(Repeat { chunk, original });
            } else {
                scattered_so_far.extend(loads_one_word.then_some(chunk));
                for half in halves {
                    matches.scattered[half / 64] |= 1 << (half % 64);
                }
            }
        }
        matches
    }

    /// Gives nothing unless the groups cover all of these halves.
    fn groups_of_halves(&self, halves: impl Iterator<Item = usize>) -> Option<SmallVec<[LaneGroup; 4]>> {
        let quarter = |index| self.evenly_spaced(index, QUARTER).filter(|_| self.constraints.loads);
        let mut groups = SmallVec::new();
        for half in halves {
            match self.evenly_spaced(half, HALF) {
                Some(group) => groups.push(group),
                None => groups.extend([quarter(2 * half)?, quarter(2 * half + 1)?]),
            }
        }
        Some(groups)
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
