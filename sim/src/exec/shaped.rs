//! Moves the words of an access along its [`Route`], which is in bounds.
//!
//! A load fills all the lanes of the route's groups, active or not.

use super::registers::Chunk;
use super::route::{HALF, Layout, Part, QUARTER, Route};
use crate::mask::{CHUNK, MAX_LANES, Mask, low_bits, set_bits};
use crate::memory::{Spots, View};
use crate::plan::Reg;
use bytemuck::Pod;
use fearless_simd::{Level, Simd, dispatch, mask32x16, prelude::*, u16x8, u32x4, u32x16, u64x2};
use std::cell::Cell;
use std::ops::Range;

/// An integer that a lane loads or stores by itself.
trait Word: Pod + Into<u32> {
    fn cut(word: u32) -> Self;
}

macro_rules! words {
    ($($ty:ty)*) => {$(
        impl Word for $ty {
            #[inline(always)]
            fn cut(word: u32) -> $ty {
                word as $ty
            }
        }
    )*};
}
words!(u8 u16 u32);

/// Where each lane's bytes are, or one piece of them.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub view: View<'a>,
    pub base: i64,
    pub route: &'a Route,
}

impl<'a> Piece<'a> {
    #[inline(always)]
    fn of_lanes<T: Pod>(self) -> Spots<'a, T> {
        self.view.spots(self.base, &self.route.places)
    }

    #[inline(always)]
    fn of_groups<T: Pod>(self, part: &'a Part) -> Spots<'a, T> {
        self.view.spots(self.base, &part.starts)
    }
}

type Lanes = [u32; MAX_LANES];

#[inline(always)]
fn lanes(file: &[Chunk], reg: Reg) -> &Lanes {
    bytemuck::cast_slice(&file[reg.index()..]).first_chunk().expect("the file is padded")
}

#[inline(always)]
fn lanes_mut(file: &mut [Chunk], reg: Reg) -> &mut Lanes {
    bytemuck::cast_slice_mut(&mut file[reg.index()..]).first_chunk_mut().expect("the file is padded")
}

/// The first lane of a group of `N`.
#[inline(always)]
fn first_lane<const N: usize>(group: u8) -> usize {
    usize::from(group) * N % MAX_LANES
}

#[inline(always)]
fn group<const N: usize>(lanes: &Lanes, group: u8) -> [u32; N] {
    lanes.as_chunks().0[first_lane::<N>(group) / N]
}

#[inline(always)]
fn set_group<const N: usize>(lanes: &mut Lanes, group: u8, values: [u32; N]) {
    lanes.as_chunks_mut().0[first_lane::<N>(group) / N] = values;
}

/// The lanes that store.
#[derive(Clone, Copy)]
pub struct Writers<'a> {
    pub lanes: &'a Mask,
    /// Whether they are all the lanes of the route's groups.
    pub all: bool,
    /// Whether no other worker sees the memory, so that writing its own bytes back is harmless.
    pub alone: bool,
}

impl Writers<'_> {
    #[inline(always)]
    fn of_half(self, half: u8) -> u8 {
        bytemuck::bytes_of(&self.lanes.0)[first_lane::<HALF>(half) / HALF]
    }

    /// Visits those in a half chunk, by their position there.
    #[inline(always)]
    fn each_in(self, half: u8, mut visit: impl FnMut(usize)) {
        match self.of_half(half) {
            u8::MAX => (0..HALF).for_each(visit),
            bits => set_bits(bits.into()).for_each(|i| visit(i % HALF)),
        }
    }
}

/// Calls `$move::<N or T>` on each piece of an access: four words, two, or a single integer.
macro_rules! each_piece {
    ($whole:ident, $bytes:ident, $regs:ident, $words:ident, $word:ident, ($($args:expr),*)) => {{
        let mut done = 0;
        while done < $bytes as usize {
            let (regs, piece) = (&$regs[done / 4..], Piece { base: $whole.base + done as i64, ..$whole });
            done += match $bytes as usize - done {
                16.. => $words::<4>($($args,)* regs, piece),
                8.. => $words::<2>($($args,)* regs, piece),
                4.. => $word::<u32>($($args,)* regs[0], piece),
                2 => $word::<u16>($($args,)* regs[0], piece),
                _ => $word::<u8>($($args,)* regs[0], piece),
            };
        }
    }};
}

#[inline(never)]
pub fn load(level: Level, file: &mut [Chunk], outs: &[Reg], whole: Piece, bytes: u32) {
    each_piece!(whole, bytes, outs, load_words, load_word, (level, &mut *file));
}

#[inline(never)]
pub fn store(level: Level, file: &[Chunk], words: &[Reg], whole: Piece, bytes: u32, writers: Writers) {
    each_piece!(whole, bytes, words, store_words, store_word, (level, file, writers));
}

/// [`load`] for a single whole word, in the caller's own code. Most accesses are such.
#[inline(always)]
pub fn load_one(simd: impl Simd, file: &mut [Chunk], out: Reg, piece: Piece) {
    gather::<_, u32>(simd, lanes_mut(file, out), piece);
}

#[inline(always)]
pub fn store_one(simd: impl Simd, file: &[Chunk], word: Reg, piece: Piece, writers: Writers) {
    scatter::<_, u32>(simd, lanes(file, word), writers, piece);
}

/// Adds to a word in memory for each writer, one after another.
#[inline(never)]
pub fn count(file: &[Chunk], amounts: Reg, halves: Range<usize>, piece: Piece, writers: Writers) {
    let (spots, amounts) = (piece.of_lanes::<u32>(), lanes(file, amounts));
    for half in halves.map(|half| half as u8) {
        let (spot, amounts) =
            (spots.group::<HALF>(first_lane::<HALF>(half)), &amounts[first_lane::<HALF>(half)..][..HALF]);
        writers.each_in(
            half,
            #[inline(always)]
            |i| spot(i).write(spot(i).read().wrapping_add(amounts[i])),
        );
    }
}

#[inline(always)]
fn load_runs<T: Word, const N: usize>(out: &mut Lanes, part: &Part, piece: Piece) {
    for (&group, spot) in part.groups.iter().zip(piece.of_groups::<[T; N]>(part).iter()) {
        let (values, mut wide) = (spot.read(), [0; N]);
        for i in 0..N {
            wide[i] = values[i].into();
        }
        set_group(out, group, wide);
    }
}

#[inline(always)]
fn load_same<T: Word, const N: usize>(out: &mut Lanes, part: &Part, piece: Piece) {
    for (&group, spot) in part.groups.iter().zip(piece.of_groups::<T>(part).iter()) {
        set_group(out, group, [spot.read().into(); N]);
    }
}

#[inline(always)]
fn load_transposed<S: Simd, T: Word>(simd: S, out: &mut Lanes, part: &Part, piece: Piece) {
    for (&chunk, start) in part.groups.iter().zip(0..) {
        let mut rows = [u32x4::splat(simd, 0); 4];
        for (i, row) in rows.iter_mut().enumerate() {
            *row = match size_of::<T>() {
                2 => {
                    u64x2::load_array(simd, [piece.of_groups(part).group::<4>(4 * start)(i).read(), 0])
                        .bitcast::<u16x8<_>>()
                        .widen()
                        .0
                }
                _ => u32x4::load_array(simd, piece.of_groups(part).group::<4>(4 * start)(i).read()),
            };
        }
        let [a, b, c, d] = transpose(rows, true);
        set_group(out, chunk, a.combine(b).combine(c.combine(d)).to_array());
    }
}

#[inline(always)]
fn load_scattered<T: Word>(out: &mut Lanes, part: &Part, piece: Piece) {
    let spots = piece.of_lanes::<T>();
    for &half in &part.groups {
        let (spot, mut values) = (spots.group::<HALF>(first_lane::<HALF>(half)), [0; HALF]);
        for (i, value) in values.iter_mut().enumerate() {
            *value = spot(i).read().into();
        }
        set_group(out, half, values);
    }
}

#[inline(always)]
fn gather<S: Simd, T: Word>(simd: S, out: &mut Lanes, piece: Piece) {
    for part in &piece.route.parts {
        match part.layout {
            Layout::ChunkRun => load_runs::<T, CHUNK>(out, part, piece),
            Layout::HalfRun => load_runs::<T, HALF>(out, part, piece),
            Layout::QuarterRun => load_runs::<T, QUARTER>(out, part, piece),
            Layout::ChunkSame => load_same::<T, CHUNK>(out, part, piece),
            Layout::HalfSame => load_same::<T, HALF>(out, part, piece),
            Layout::QuarterSame => load_same::<T, QUARTER>(out, part, piece),
            Layout::Transposed => load_transposed::<S, T>(simd, out, part, piece),
            Layout::Scattered => load_scattered::<T>(out, part, piece),
        }
    }
}

fn load_word<T: Word>(level: Level, file: &mut [Chunk], out: Reg, piece: Piece) -> usize {
    dispatch!(level, simd => gather::<_, T>(simd, lanes_mut(file, out), piece));
    size_of::<T>()
}

/// Turns `W` vectors that hold four lanes' words one lane after another into a vector for each word, or back.
#[inline(always)]
fn transpose<S: Simd, const W: usize>(mut vectors: [u32x4<S>; W], into_words: bool) -> [u32x4<S>; W] {
    if W == 2 && into_words {
        (vectors[0], vectors[1]) = vectors[0].deinterleave(vectors[1]);
        return vectors;
    }
    for _ in 0..W.ilog2() {
        let before = vectors;
        for i in 0..W / 2 {
            (vectors[2 * i], vectors[2 * i + 1]) = before[i].interleave(before[i + W / 2]);
        }
    }
    vectors
}

/// The halves of an access of several words, which are all scattered.
#[inline(always)]
fn halves(route: &Route) -> &[u8] {
    route.parts.last().map_or(&[], |part| &part.groups)
}

#[inline(always)]
fn load_words<const W: usize>(level: Level, file: &mut [Chunk], outs: &[Reg], piece: Piece) -> usize {
    dispatch!(level, simd => {
        let (file, piece) = (Cell::from_mut(bytemuck::cast_slice_mut(file)).as_slice_of_cells(), { piece });
        let outs: [&[Cell<[u32; HALF]>]; W] = std::array::from_fn(|i| &file[2 * outs[i].index()..][..MAX_LANES / HALF]);
        let spots = piece.of_lanes::<[u32; W]>();
        for &half in halves(piece.route) {
            let (spot, mut quarters) = (spots.group::<HALF>(first_lane::<HALF>(half)), [[u32x4::splat(simd, 0); W]; 2]);
            for (quarter, vectors) in quarters.iter_mut().enumerate() {
                for (i, vector) in vectors.iter_mut().enumerate() {
                    *vector = match W {
                        2 => u64x2::load_array(simd, [bytemuck::cast(spot(4 * quarter + 2 * i).read()), bytemuck::cast(spot(4 * quarter + 2 * i + 1).read())]).bitcast(),
                        _ => u32x4::load_array(simd, bytemuck::cast(spot(4 * quarter + i).read())),
                    };
                }
                *vectors = transpose(*vectors, true);
            }
            for i in 0..W {
                outs[i][first_lane::<HALF>(half) / HALF].set(quarters[0][i].combine(quarters[1][i]).to_array());
            }
        }
    });
    4 * W
}

fn store_word<T: Word>(level: Level, file: &[Chunk], writers: Writers, word: Reg, piece: Piece) -> usize {
    dispatch!(level, simd => scatter::<_, T>(simd, lanes(file, word), writers, piece));
    size_of::<T>()
}

#[inline(always)]
fn scatter<S: Simd, T: Word>(simd: S, word: &Lanes, writers: Writers, piece: Piece) {
    for part in &piece.route.parts {
        match part.layout {
            Layout::ChunkRun => store_runs::<S, T, CHUNK>(simd, word, part, writers, piece),
            Layout::HalfRun => store_runs::<S, T, HALF>(simd, word, part, writers, piece),
            _ => store_scattered::<T>(word, &part.groups, writers, piece),
        }
    }
}

#[inline(always)]
fn store_runs<S: Simd, T: Word, const N: usize>(simd: S, word: &Lanes, part: &Part, writers: Writers, piece: Piece) {
    let groups = part.groups.iter().zip(piece.of_groups::<[T; N]>(part).iter());
    if writers.all {
        for (&index, spot) in groups {
            spot.write(group(word, index).map(T::cut));
        }
    } else if size_of::<T>() == 4 && writers.alone {
        for (&index, spot) in groups {
            let (mut new, mut old) = ([0; CHUNK], [0; CHUNK]);
            new[..N].copy_from_slice(&group::<N>(word, index));
            old[..N].copy_from_slice(&spot.read().map(T::into));
            let bits = writers.lanes.chunk_bits()[first_lane::<N>(index) / CHUNK] >> (first_lane::<N>(index) % CHUNK);
            let (new, old) = (u32x16::load_array(simd, new), u32x16::load_array(simd, old));
            let values = mask32x16::from_bitmask(simd, bits.into()).select(new, old).to_array();
            spot.write(values.first_chunk().expect("a group is at most a chunk").map(T::cut));
        }
    } else {
        for (&index, spot) in groups {
            if writers.lanes.part(first_lane::<N>(index), N) == low_bits(N) {
                spot.write(group(word, index).map(T::cut));
            } else {
                let first = (first_lane::<N>(index) / HALF) as u8;
                store_scattered::<T>(word, &[first, first + 1][..N / HALF], writers, piece);
            }
        }
    }
}

#[inline(never)]
fn store_scattered<T: Word>(word: &Lanes, halves: &[u8], writers: Writers, piece: Piece) {
    let spots = piece.of_lanes::<T>();
    for &half in halves {
        let (spot, values) = (spots.group::<HALF>(first_lane::<HALF>(half)), &word[first_lane::<HALF>(half)..][..HALF]);
        writers.each_in(
            half,
            #[inline(always)]
            |i| spot(i).write(T::cut(values[i])),
        );
    }
}

#[inline(always)]
fn store_words<const W: usize>(level: Level, file: &[Chunk], writers: Writers, words: &[Reg], piece: Piece) -> usize {
    dispatch!(level, simd => {
        let (words, writers): ([&Lanes; W], _) = (std::array::from_fn(|i| lanes(file, words[i])), { writers });
        let spots = piece.of_lanes::<[u32; W]>();
        for &half in halves(piece.route) {
            let (spot, mut by_lane) = (spots.group::<HALF>(first_lane::<HALF>(half)), [[[0; 4]; W]; 2]);
            for (quarter, by_lane) in (0..).zip(&mut by_lane) {
                let mut vectors = [u32x4::splat(simd, 0); W];
                for i in 0..W {
                    vectors[i] = u32x4::load_array(simd, group(words[i], 2 * half + quarter));
                }
                *by_lane = transpose(vectors, false).map(|vector| vector.to_array());
            }
            let by_lane = by_lane.as_flattened().as_flattened().as_chunks::<W>().0;
            writers.each_in(half, #[inline(always)] |i| spot(i).write(by_lane[i]));
        }
    });
    4 * W
}
