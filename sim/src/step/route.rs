//! Which groups of lanes can move their words to or from memory with one instruction.

use crate::mask::{CHUNK, Mask, low_bits, set_bits};
use crate::memory::{Offsets, Parts};
use fearless_simd::{Level, dispatch, i32x8, i32x16, mask32x16, prelude::*};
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
    /// Half a chunk, in no order.
    Scattered,
}

/// The groups of lanes that have one spacing.
pub struct Segment {
    pub spacing: Spacing,
    /// For each, which group of that many lanes it is, and where its first lane is or would be.
    pub groups: Vec<u8>,
    pub starts: Offsets,
}

impl Segment {
    fn new(spacing: Spacing) -> Segment {
        Segment { spacing, groups: Vec::new(), starts: Offsets::default() }
    }

    #[inline(always)]
    fn push(&mut self, group: usize, start: i32) {
        self.groups.push(group as u8);
        self.starts.push(start);
    }
}

/// How the words of an access are moved. A lane's *place* is its offset from the one that all lanes share, with the
/// start of its part of the buffer added.
pub struct Route {
    /// Each lane's place. A lane that takes no part has the place of one that does.
    pub places: Offsets,
    pub segments: Vec<Segment>,
    /// Whether all the lanes of its groups take part.
    pub solid: bool,
}

/// What an access allows its route.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Traffic {
    pub bytes: u32,
    pub loads: bool,
    /// How far a run may go on past the last byte that a lane touches.
    pub margin: u32,
}

impl Route {
    /// The route of the `lanes` that are known to be at these places.
    pub fn of_known(places: Vec<i32>, lanes: &Mask, traffic: Traffic) -> Route {
        let places = Offsets::new(places);
        let groups = Matcher { places: &places, lanes, traffic }.groups();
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
        Route { places, segments, solid }
    }

    /// Room for the routes of accesses whose places are only known as they run.
    pub fn spare(threads: u32) -> Route {
        let places = Offsets::new(vec![0; (threads as usize).next_multiple_of(CHUNK)]);
        Route { places, segments: [Spacing::HalfRun, Spacing::Scattered].map(Segment::new).into(), solid: false }
    }

    /// Takes the places of `lanes`, which lie in `chunks`, from their offsets.
    pub fn take_places(&mut self, level: Level, offsets: &[i32], chunks: Range<usize>, lanes: &Mask) {
        let leader = lanes.first().map_or(0, |lane| offsets[lane]);
        let sources = offsets.as_chunks::<CHUNK>().0[chunks.clone()].iter().zip(&lanes.chunk_bits()[chunks.clone()]);
        dispatch!(level, simd => self.places.rewrite(chunks.start * CHUNK..chunks.end * CHUNK, #[inline(always)] |places| {
            for (places, (own, &bits)) in places.as_chunks_mut().0.iter_mut().zip(sources) {
                let own = i32x16::load_array(simd, *own);
                *places = mask32x16::from_bitmask(simd, bits.into()).select(own, i32x16::splat(simd, leader)).to_array();
            }
        }));
    }

    /// Moves each place that was taken into its lane's part of the buffer.
    pub fn add_starts(&mut self, level: Level, chunks: Range<usize>, parts: Parts) {
        if parts != Parts::WHOLE {
            let lanes = chunks.start * CHUNK..chunks.end * CHUNK;
            dispatch!(level, _ => self.places.rewrite(lanes.clone(), #[inline(always)] |places| {
                for (i, place) in places.iter_mut().enumerate() {
                    *place = place.wrapping_add(parts.start(lanes.start + i));
                }
            }));
        }
    }

    /// About how many loads or stores it takes.
    pub fn instructions(&self) -> usize {
        let each = |spacing| match spacing {
            Spacing::ChunkRun | Spacing::ChunkSame => 2,
            Spacing::Transposed | Spacing::Scattered => HALF,
            _ => 1,
        };
        self.segments.iter().map(|segment| segment.groups.len() * each(segment.spacing)).sum()
    }

    /// Groups the places that were taken. Computed addresses often follow each other all the same.
    pub fn find_runs(&mut self, level: Level, chunks: Range<usize>, lanes: &Mask, bytes: u32) {
        let [runs, scattered] = &mut self.segments[..] else { unreachable!("it is a spare route") };
        runs.groups.clear();
        runs.starts.clear();
        scattered.groups.clear();
        let halves = self.places.as_slice().as_chunks::<HALF>().0;
        let active = bytemuck::bytes_of(&lanes.0);
        dispatch!(level, simd => {
            let steps = i32x8::load_array(simd, std::array::from_fn(|i| i as i32 * bytes as i32));
            for half in (2 * chunks.start..2 * chunks.end).filter(|&half| active[half] != 0) {
                let [start, .., last] = halves[half];
                if bytes <= 4 && i32x8::load_array(simd, halves[half]).simd_eq(steps + start).all_true() && start < last {
                    runs.push(half, start);
                } else {
                    scattered.groups.push(half as u8);
                }
            }
        });
    }
}

/// Some consecutive lanes that move together.
#[derive(Clone, Copy)]
struct Group {
    spacing: Spacing,
    width: usize,
    /// Which group of `width` lanes it is.
    index: usize,
    /// Where its first lane is, or would be if that took part.
    start: i32,
}

impl Group {
    fn first_lane(self) -> usize {
        self.index * self.width
    }
}

/// Finds the widest groups among known places.
struct Matcher<'a> {
    places: &'a Offsets,
    lanes: &'a Mask,
    traffic: Traffic,
}

impl Matcher<'_> {
    fn groups(&self) -> Vec<Group> {
        let mut groups = Vec::new();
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
                let quarter = |index| self.evenly_spaced(index, QUARTER).filter(|_| self.traffic.loads);
                if let Some(group) = self.evenly_spaced(half, HALF) {
                    groups.push(group);
                } else if let (Some(low), Some(high)) = (quarter(2 * half), quarter(2 * half + 1)) {
                    groups.extend([low, high]);
                } else {
                    let start = self.places.as_slice()[half * HALF];
                    groups.push(Group { spacing: Spacing::Scattered, width: HALF, index: half, start });
                }
            }
        }
        groups
    }

    /// The group, if its lanes are all at one place or follow each other.
    fn evenly_spaced(&self, index: usize, width: usize) -> Option<Group> {
        let size = i64::from(self.traffic.bytes);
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
                start >= lowest && start + (width as i64 - 1) * stride <= highest + i64::from(self.traffic.margin);
            let fits = inside && present.clone().all(|i| i64::from(places[i]) == start + i as i64 * stride);
            fits.then_some(Group { spacing, width, index, start: start as i32 })
        };
        let [same, run] = match width {
            CHUNK => [Spacing::ChunkSame, Spacing::ChunkRun],
            HALF => [Spacing::HalfSame, Spacing::HalfRun],
            _ => [Spacing::QuarterSame, Spacing::QuarterRun],
        };
        let broadcast = if self.traffic.loads { with_stride(0, same) } else { None };
        broadcast.or_else(|| with_stride(size, run))
    }

    fn transposed(&self, chunk: usize) -> Option<Group> {
        let size = i64::from(self.traffic.bytes);
        let places = &self.places.as_slice()[chunk * CHUNK..][..CHUNK];
        let fits = self.traffic.loads
            && matches!(size, 2 | 4)
            && self.lanes.part(chunk * CHUNK, CHUNK) == low_bits(CHUNK)
            && (QUARTER..CHUNK).all(|i| i64::from(places[i]) == i64::from(places[i - QUARTER]) + size);
        fits.then_some(Group { spacing: Spacing::Transposed, width: CHUNK, index: chunk, start: places[0] })
    }
}
