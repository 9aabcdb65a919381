//! Stores and atomic additions along a route.

use super::{Addresses, Lanes, Typed, Word, first_lane, group, lanes};
use crate::mask::{CHUNK, Mask, low_bits, set_bits};
use crate::memory::{Group, Pointers, View, Writable};
use crate::step::{Chunk, HALF, Reg, Registers, Segment, Spacing};
use bytemuck::Pod;
use fearless_simd::{Level, Simd, dispatch, mask32x16, prelude::*, u32x8, u32x16};
use std::ops::Range;

/// The lanes that store.
#[derive(Clone, Copy)]
pub struct Writers<'a> {
    pub lanes: &'a Mask,
    /// Whether they are all the lanes of the route's segments.
    pub all: bool,
}

impl Writers<'_> {
    #[inline(always)]
    fn of_half(self, half: usize) -> u8 {
        bytemuck::bytes_of(&self.lanes.0)[first_lane::<HALF>(half) / HALF]
    }

    /// Visits those in a half chunk, by their position there.
    #[inline(always)]
    fn each_in(self, half: usize, mut visit: impl FnMut(usize)) {
        match self.of_half(half) {
            u8::MAX => (0..HALF).for_each(visit),
            bits => set_bits(bits.into()).for_each(|i| visit(i % HALF)),
        }
    }
}

#[inline(never)]
pub fn store(r: &Registers, words: &[Reg], whole: Addresses<View>, bytes: u32, writers: Writers) {
    let level = r.level;
    let file = &r.lanes[..];
    match whole.bytes.owned() {
        Some(owned) => {
            each_piece!(whole.typed(owned), bytes, words, store_words, store_integer, (level, file, writers))
        }
        None => each_piece!(
            whole.typed(whole.bytes.shared()),
            bytes,
            words,
            store_words,
            store_integer,
            (level, file, writers)
        ),
    }
}

/// [`store`] for a single whole word, in the caller's own code.
#[inline(always)]
pub fn store_word(simd: impl Simd, r: &Registers, word: Reg, addresses: Addresses<View>, writers: Writers) {
    match addresses.bytes.owned() {
        Some(owned) => scatter::<_, _, u32>(simd, lanes(&r.lanes, word), writers, addresses.typed(owned)),
        None => scatter::<_, _, u32>(simd, lanes(&r.lanes, word), writers, addresses.typed(addresses.bytes.shared())),
    }
}

/// Adds to a word in memory for each writer, one after another.
#[inline(never)]
pub fn add(r: &Registers, amounts: Reg, addresses: Addresses<View>, writers: Writers) {
    let amounts = lanes(&r.lanes, amounts);
    let halves = 2 * r.chunks.start..2 * r.chunks.end;
    match addresses.bytes.owned() {
        Some(owned) => add_words(amounts, halves, addresses.typed(owned), writers),
        None => add_words(amounts, halves, addresses.typed(addresses.bytes.shared()), writers),
    }
}

#[inline(always)]
fn add_words<M: Writable>(amounts: &Lanes, halves: Range<usize>, piece: Typed<M>, writers: Writers) {
    let pointers = piece.of_lanes::<u32>();
    for half in halves {
        let pointers = pointers.group::<HALF>(first_lane::<HALF>(half)).all();
        let amounts = group::<HALF>(amounts, half);
        writers.each_in(
            half,
            #[inline(always)]
            |i| pointers[i].write(pointers[i].read().wrapping_add(amounts[i])),
        );
    }
}

fn store_integer<M: Writable, T: Word>(
    level: Level,
    file: &[Chunk],
    writers: Writers,
    word: Reg,
    piece: Typed<M>,
) -> usize {
    dispatch!(level, simd => scatter::<_, M, T>(simd, lanes(file, word), writers, piece));
    size_of::<T>()
}

#[inline(always)]
fn scatter<S: Simd, M: Writable, T: Word>(simd: S, word: &Lanes, writers: Writers, piece: Typed<M>) {
    for segment in &piece.route.segments {
        match segment.spacing {
            Spacing::ChunkRun => store_runs::<S, M, T, CHUNK>(simd, word, segment, writers, piece),
            Spacing::HalfRun => store_runs::<S, M, T, HALF>(simd, word, segment, writers, piece),
            _ => unreachable!("only loads have the other spacings"),
        }
    }
    if piece.route.scattered_chunks != 0 {
        let pointers = piece.of_lanes::<T>();
        piece.each_scattered(
            simd,
            writers.lanes,
            #[inline(always)]
            |half| store_half(simd, word, half, writers, pointers),
        );
    }
}

#[inline(always)]
fn store_runs<S: Simd, M: Writable, T: Word, const N: usize>(
    simd: S,
    word: &Lanes,
    segment: &Segment,
    writers: Writers,
    piece: Typed<M>,
) {
    if writers.all {
        piece.each_group::<[T; N]>(
            segment,
            #[inline(always)]
            |index, pointer| pointer.write(group(word, index).map(T::truncate)),
        );
    } else if size_of::<T>() == 4 && M::IS_EXCLUSIVE {
        piece.each_group::<[T; N]>(
            segment,
            #[inline(always)]
            |index, pointer| {
                let mut new = [0; CHUNK];
                let mut old = [0; CHUNK];
                new[..N].copy_from_slice(&group::<N>(word, index));
                old[..N].copy_from_slice(&pointer.read().map(T::into));
                let bits =
                    writers.lanes.chunk_bits()[first_lane::<N>(index) / CHUNK] >> (first_lane::<N>(index) % CHUNK);
                let new = u32x16::load_array(simd, new);
                let old = u32x16::load_array(simd, old);
                let values = mask32x16::from_bitmask(simd, bits.into()).select(new, old).to_array();
                pointer.write(values.first_chunk().expect("a group is at most a chunk").map(T::truncate));
            },
        );
    } else {
        piece.each_group::<[T; N]>(
            segment,
            #[inline(always)]
            |index, pointer| match writers.lanes.part(first_lane::<N>(index), N) {
                0 => {}
                bits if bits == low_bits(N) => pointer.write(group(word, index).map(T::truncate)),
                _ => write_some_halves::<M, T>(word, index * N / HALF..(index + 1) * N / HALF, writers, piece),
            },
        );
    }
}

#[inline(never)]
fn write_some_halves<M: Writable, T: Word>(word: &Lanes, halves: Range<usize>, writers: Writers, piece: Typed<M>) {
    let pointers = piece.of_lanes::<T>();
    for half in halves {
        let values = group::<HALF>(word, half).map(T::truncate);
        pointers.group::<HALF>(first_lane::<HALF>(half)).write_some(writers.of_half(half), values);
    }
}

#[inline(always)]
fn store_half<M: Writable, T: Word>(
    simd: impl Simd,
    word: &Lanes,
    half: usize,
    writers: Writers,
    pointers: Pointers<T, M>,
) {
    let pointers = pointers.group::<HALF>(first_lane::<HALF>(half));
    write_half(simd, pointers, writers.of_half(half), group::<HALF>(word, half).map(T::truncate));
}

/// Writes the values whose bits are set.
#[inline(always)]
fn write_half<M: Writable, T: Pod>(simd: impl Simd, pointers: Group<T, M, HALF>, bits: u8, values: [T; HALF]) {
    if bits != u8::MAX {
        pointers.write_some(bits, values);
    } else if let Some(run) = pointers.as_run(simd) {
        run.write(values);
    } else {
        for (i, pointer) in pointers.all().iter().enumerate() {
            pointer.write(values[i]);
        }
    }
}

#[inline(always)]
fn store_words<M: Writable, const W: usize>(
    level: Level,
    file: &[Chunk],
    writers: Writers,
    words: &[Reg],
    piece: Typed<M>,
) -> usize {
    dispatch!(level, simd => {
        let words: [&Lanes; W] = std::array::from_fn(|i| lanes(file, words[i]));
        // A copy can stay in registers, which the captured value cannot.
        let writers = { writers };
        let pointers = piece.of_lanes::<[u32; W]>();
        piece.each_scattered(simd, writers.lanes, #[inline(always)] |half| {
            let pointers = pointers.group::<HALF>(first_lane::<HALF>(half));
            let mut of_half = [[0; HALF]; W];
            for i in 0..W {
                of_half[i] = group(words[i], half);
            }
            write_half(simd, pointers, writers.of_half(half), join_words(simd, of_half));
        });
    });
    4 * W
}

/// Turns the lanes of each word into the words of lanes that follow each other.
#[inline(always)]
fn join_words<S: Simd, const W: usize>(simd: S, mut words: [[u32; HALF]; W]) -> [[u32; W]; HALF] {
    for _ in 0..W.ilog2() {
        let before = words;
        for i in 0..W / 2 {
            let (low, high) = u32x8::load_array(simd, before[i]).interleave(u32x8::load_array(simd, before[i + W / 2]));
            words[2 * i] = low.to_array();
            words[2 * i + 1] = high.to_array();
        }
    }
    bytemuck::cast(words)
}
