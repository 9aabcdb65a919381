//! Which groups of lanes can move their words to or from memory with one instruction.

use crate::mask::{CHUNK, Mask, low_bits, set_bits};
use crate::memory::{Parts, Places};
use fearless_simd::{Level, dispatch, i32x8, i32x16, mask32x16, prelude::*};
use std::ops::Range;

pub const HALF: usize = CHUNK / 2;
pub const QUARTER: usize = CHUNK / 4;

/// How the lanes of a group lie in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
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

/// The groups of lanes that have one layout.
pub struct Part {
    pub layout: Layout,
    /// For each, which group of that many lanes it is, and where its first lane is or would be.
    pub groups: Vec<u8>,
    pub starts: Places,
}

impl Part {
    fn new(layout: Layout) -> Part {
        Part { layout, groups: Vec::new(), starts: Places::default() }
    }

    #[inline(always)]
    fn push(&mut self, group: usize, start: i32) {
        self.groups.push(group as u8);
        self.starts.push(start);
    }
}

/// Places count from the offset that all lanes share.
pub struct Route {
    /// Each lane's place. One that takes no part has another's.
    pub places: Places,
    pub parts: Vec<Part>,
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
        let (all_places, size) = (Places::new(places), i64::from(traffic.bytes));
        let (places, [lowest, highest]) = (all_places.offsets(), all_places.ends().map(i64::from));
        let is_word = matches!(size, 1 | 2 | 4);
        let even = |index: usize, width: usize, [same, run]: [Layout; 2]| {
            let (present, places) = (set_bits(lanes.part(index * width, width)), &places[index * width..][..width]);
            let leader = present.clone().next().filter(|_| is_word)?;
            [(same, 0), (run, size)].into_iter().skip(usize::from(!traffic.loads)).find_map(|(layout, step)| {
                let place = i64::from(places[leader]) - leader as i64 * step;
                let inside =
                    place >= lowest && place + (width as i64 - 1) * step <= highest + i64::from(traffic.margin);
                let fits = inside && present.clone().all(|i| i64::from(places[i]) == place + i as i64 * step);
                fits.then_some((layout, index, place as i32))
            })
        };
        let transposed = |chunk: usize| {
            let (places, whole) =
                (&places[chunk * CHUNK..][..CHUNK], lanes.part(chunk * CHUNK, CHUNK) == low_bits(CHUNK));
            let fits = traffic.loads && matches!(size, 2 | 4) && whole;
            (fits && (QUARTER..CHUNK).all(|i| i64::from(places[i]) == i64::from(places[i - QUARTER]) + size))
                .then_some((Layout::Transposed, chunk, places[0]))
        };

        let (mut parts, mut solid) = (Vec::<Part>::new(), true);
        let mut add = |(layout, index, start): (Layout, usize, i32), width: usize| {
            solid &= lanes.part(index * width, width) == low_bits(width);
            let at = parts.iter().position(|part| part.layout == layout).unwrap_or(parts.len());
            parts.extend((at == parts.len()).then(|| Part::new(layout)));
            parts[at].push(index, start);
            if layout == Layout::Transposed {
                places[index * CHUNK..][1..QUARTER].iter().for_each(|&row| parts[at].starts.push(row));
            }
        };
        for chunk in 0..places.len() / CHUNK {
            let halves = (2 * chunk..2 * chunk + 2).filter(|half| lanes.part(half * HALF, HALF) != 0);
            let whole = || even(chunk, CHUNK, [Layout::ChunkSame, Layout::ChunkRun]).or_else(|| transposed(chunk));
            if let Some(group) = (halves.clone().count() == 2).then(whole).flatten() {
                add(group, CHUNK);
                continue;
            }
            for half in halves {
                let quarter =
                    |index| even(index, QUARTER, [Layout::QuarterSame, Layout::QuarterRun]).filter(|_| traffic.loads);
                if let Some(group) = even(half, HALF, [Layout::HalfSame, Layout::HalfRun]) {
                    add(group, HALF);
                } else if let Some((low, high)) = quarter(2 * half).zip(quarter(2 * half + 1)) {
                    add(low, QUARTER);
                    add(high, QUARTER);
                } else {
                    add((Layout::Scattered, half, places[half * HALF]), HALF);
                }
            }
        }
        Route { places: all_places, parts, solid }
    }

    /// Room for the routes of accesses whose places are only known as they run.
    pub fn spare(threads: u32) -> Route {
        let places = Places::new(vec![0; (threads as usize).next_multiple_of(CHUNK)]);
        Route { places, parts: [Layout::HalfRun, Layout::Scattered].map(Part::new).into(), solid: false }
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
        let each = |layout| match layout {
            Layout::ChunkRun | Layout::ChunkSame => 2,
            Layout::Transposed | Layout::Scattered => HALF,
            _ => 1,
        };
        self.parts.iter().map(|part| part.groups.len() * each(part.layout)).sum()
    }

    /// Groups the places that were taken. Computed addresses often follow each other all the same.
    pub fn find_runs(&mut self, level: Level, chunks: Range<usize>, lanes: &Mask, bytes: u32) {
        let [runs, scattered] = &mut self.parts[..] else { unreachable!("it is a spare route") };
        runs.groups.clear();
        runs.starts.clear();
        scattered.groups.clear();
        let (halves, active) = (self.places.offsets().as_chunks::<HALF>().0, bytemuck::bytes_of(&lanes.0));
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
