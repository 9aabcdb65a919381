//! Moves the words of an access along its [`Route`], which is in bounds.
//!
//! A load fills all the lanes of the route's groups, active or not.

use crate::mask::{CHUNK, MAX_LANES, Mask, low_bits, set_bits};
use crate::memory::{Bytes, Pointers, Readable, View, Writable};
use crate::step::{Chunk, HALF, QUARTER, Reg, Registers, Route, Segment, Spacing};
use bytemuck::Pod;
use fearless_simd::{Bytes as _, Level, Simd, dispatch, mask32x16, prelude::*, u16x8, u32x4, u32x16, u64x2};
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

/// Where each lane's bytes are. `B` is a [`View`], until it is known how those may be moved.
#[derive(Clone, Copy)]
pub struct Addresses<'a, B> {
    pub bytes: B,
    pub base: i64,
    pub route: &'a Route,
}

type Typed<'a, M> = Addresses<'a, Bytes<'a, M>>;

impl<'a> Addresses<'a, View<'a>> {
    #[inline(always)]
    fn typed<M>(self, bytes: Bytes<'a, M>) -> Typed<'a, M> {
        Addresses { bytes, base: self.base, route: self.route }
    }
}

impl<'a, M: Readable> Typed<'a, M> {
    #[inline(always)]
    fn of_lanes<T: Pod>(self) -> Pointers<'a, T, M> {
        self.bytes.pointers(self.base, &self.route.places)
    }

    #[inline(always)]
    fn of_groups<T: Pod>(self, segment: &'a Segment) -> Pointers<'a, T, M> {
        self.bytes.pointers(self.base, &segment.starts)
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

/// Moves an access piece by piece: `$words` takes four words or two, and `$integer` a word or less.
macro_rules! each_piece {
    ($whole:expr, $bytes:ident, $regs:ident, $words:ident, $integer:ident, ($($args:expr),*)) => {{
        let whole = $whole;
        let mut done = 0;
        while done < $bytes as usize {
            let regs = &$regs[done / 4..];
            let piece = Addresses { base: whole.base + done as i64, ..whole };
            done += match $bytes as usize - done {
                16.. => $words::<_, 4>($($args,)* regs, piece),
                8.. => $words::<_, 2>($($args,)* regs, piece),
                4.. => $integer::<_, u32>($($args,)* regs[0], piece),
                2 => $integer::<_, u16>($($args,)* regs[0], piece),
                _ => $integer::<_, u8>($($args,)* regs[0], piece),
            };
        }
    }};
}

#[inline(never)]
pub fn load(r: &mut Registers, outs: &[Reg], whole: Addresses<View>, bytes: u32) {
    let level = r.level;
    let file = &mut r.lanes[..];
    match whole.bytes.frozen() {
        Some(frozen) => each_piece!(whole.typed(frozen), bytes, outs, load_words, load_integer, (level, &mut *file)),
        None => {
            each_piece!(whole.typed(whole.bytes.shared()), bytes, outs, load_words, load_integer, (level, &mut *file))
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

/// [`load`] for a single whole word, as most accesses are, in the caller's own code.
#[inline(always)]
pub fn load_word(simd: impl Simd, r: &mut Registers, out: Reg, addresses: Addresses<View>) {
    match addresses.bytes.frozen() {
        Some(frozen) => gather::<_, _, u32>(simd, lanes_mut(&mut r.lanes, out), addresses.typed(frozen)),
        None => load(r, &[out], addresses, 4),
    }
}

/// [`store`] for a single whole word, in the caller's own code.
#[inline(always)]
pub fn store_word(simd: impl Simd, r: &Registers, word: Reg, addresses: Addresses<View>, writers: Writers) {
    match addresses.bytes.owned() {
        Some(owned) => scatter::<_, _, u32>(simd, lanes(&r.lanes, word), writers, addresses.typed(owned)),
        None => store(r, &[word], addresses, 4, writers),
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
    for half in halves.map(|half| half as u8) {
        let pointer = pointers.group::<HALF>(first_lane::<HALF>(half));
        let amounts = &amounts[first_lane::<HALF>(half)..][..HALF];
        writers.each_in(
            half,
            #[inline(always)]
            |i| pointer(i).write(pointer(i).read().wrapping_add(amounts[i])),
        );
    }
}

#[inline(always)]
fn load_runs<M: Readable, T: Word, const N: usize>(out: &mut Lanes, segment: &Segment, piece: Typed<M>) {
    for (&group, pointer) in segment.groups.iter().zip(piece.of_groups::<[T; N]>(segment).iter()) {
        let values = pointer.read();
        let mut wide = [0; N];
        for i in 0..N {
            wide[i] = values[i].into();
        }
        set_group(out, group, wide);
    }
}

#[inline(always)]
fn load_same<M: Readable, T: Word, const N: usize>(out: &mut Lanes, segment: &Segment, piece: Typed<M>) {
    for (&group, pointer) in segment.groups.iter().zip(piece.of_groups::<T>(segment).iter()) {
        set_group(out, group, [pointer.read().into(); N]);
    }
}

#[inline(always)]
fn load_transposed<S: Simd, M: Readable, T: Word>(simd: S, out: &mut Lanes, segment: &Segment, piece: Typed<M>) {
    for (&chunk, start) in segment.groups.iter().zip(0..) {
        let mut rows = [u32x4::splat(simd, 0); 4];
        for (i, row) in rows.iter_mut().enumerate() {
            *row = match size_of::<T>() {
                2 => {
                    u64x2::load_array(simd, [piece.of_groups(segment).group::<4>(4 * start)(i).read(), 0])
                        .bitcast::<u16x8<_>>()
                        .widen()
                        .0
                }
                _ => u32x4::load_array(simd, piece.of_groups(segment).group::<4>(4 * start)(i).read()),
            };
        }
        let [a, b, c, d] = transpose(rows, true);
        set_group(out, chunk, a.combine(b).combine(c.combine(d)).to_array());
    }
}

#[inline(always)]
fn load_scattered<M: Readable, T: Word>(out: &mut Lanes, segment: &Segment, piece: Typed<M>) {
    let pointers = piece.of_lanes::<T>();
    for &half in &segment.groups {
        let pointer = pointers.group::<HALF>(first_lane::<HALF>(half));
        let mut values = [0; HALF];
        for (i, value) in values.iter_mut().enumerate() {
            *value = pointer(i).read().into();
        }
        set_group(out, half, values);
    }
}

#[inline(always)]
fn gather<S: Simd, M: Readable, T: Word>(simd: S, out: &mut Lanes, piece: Typed<M>) {
    for segment in &piece.route.segments {
        match segment.spacing {
            Spacing::ChunkRun => load_runs::<M, T, CHUNK>(out, segment, piece),
            Spacing::HalfRun => load_runs::<M, T, HALF>(out, segment, piece),
            Spacing::QuarterRun => load_runs::<M, T, QUARTER>(out, segment, piece),
            Spacing::ChunkSame => load_same::<M, T, CHUNK>(out, segment, piece),
            Spacing::HalfSame => load_same::<M, T, HALF>(out, segment, piece),
            Spacing::QuarterSame => load_same::<M, T, QUARTER>(out, segment, piece),
            Spacing::Transposed => load_transposed::<S, M, T>(simd, out, segment, piece),
            Spacing::Scattered => load_scattered::<M, T>(out, segment, piece),
        }
    }
}

fn load_integer<M: Readable, T: Word>(level: Level, file: &mut [Chunk], out: Reg, piece: Typed<M>) -> usize {
    dispatch!(level, simd => gather::<_, M, T>(simd, lanes_mut(file, out), piece));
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
    route.segments.last().map_or(&[], |segment| &segment.groups)
}

#[inline(always)]
fn load_words<M: Readable, const W: usize>(level: Level, file: &mut [Chunk], outs: &[Reg], piece: Typed<M>) -> usize {
    dispatch!(level, simd => {
        let file = Cell::from_mut(bytemuck::cast_slice_mut(file)).as_slice_of_cells();
        // A copy can stay in registers, which the captured value cannot.
        let piece = { piece };
        let outs: [&[Cell<[u32; HALF]>]; W] = std::array::from_fn(|i| &file[2 * outs[i].index()..][..MAX_LANES / HALF]);
        let pointers = piece.of_lanes::<[u32; W]>();
        for &half in halves(piece.route) {
            let pointer = pointers.group::<HALF>(first_lane::<HALF>(half));
            let mut quarters = [[u32x4::splat(simd, 0); W]; 2];
            for (quarter, vectors) in quarters.iter_mut().enumerate() {
                for (i, vector) in vectors.iter_mut().enumerate() {
                    *vector = match W {
                        2 => u64x2::load_array(simd, [bytemuck::cast(pointer(4 * quarter + 2 * i).read()), bytemuck::cast(pointer(4 * quarter + 2 * i + 1).read())]).bitcast(),
                        _ => u32x4::load_array(simd, bytemuck::cast(pointer(4 * quarter + i).read())),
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
            _ => store_scattered::<M, T>(word, &segment.groups, writers, piece),
        }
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
    let groups = segment.groups.iter().zip(piece.of_groups::<[T; N]>(segment).iter());
    if writers.all {
        for (&index, pointer) in groups {
            pointer.write(group(word, index).map(T::cut));
        }
    } else if size_of::<T>() == 4 && M::IS_EXCLUSIVE {
        for (&index, pointer) in groups {
            let mut new = [0; CHUNK];
            let mut old = [0; CHUNK];
            new[..N].copy_from_slice(&group::<N>(word, index));
            old[..N].copy_from_slice(&pointer.read().map(T::into));
            let bits = writers.lanes.chunk_bits()[first_lane::<N>(index) / CHUNK] >> (first_lane::<N>(index) % CHUNK);
            let new = u32x16::load_array(simd, new);
            let old = u32x16::load_array(simd, old);
            let values = mask32x16::from_bitmask(simd, bits.into()).select(new, old).to_array();
            pointer.write(values.first_chunk().expect("a group is at most a chunk").map(T::cut));
        }
    } else {
        for (&index, pointer) in groups {
            if writers.lanes.part(first_lane::<N>(index), N) == low_bits(N) {
                pointer.write(group(word, index).map(T::cut));
            } else {
                let first = (first_lane::<N>(index) / HALF) as u8;
                store_scattered::<M, T>(word, &[first, first + 1][..N / HALF], writers, piece);
            }
        }
    }
}

#[inline(never)]
fn store_scattered<M: Writable, T: Word>(word: &Lanes, halves: &[u8], writers: Writers, piece: Typed<M>) {
    let pointers = piece.of_lanes::<T>();
    for &half in halves {
        let pointer = pointers.group::<HALF>(first_lane::<HALF>(half));
        let values = &word[first_lane::<HALF>(half)..][..HALF];
        writers.each_in(
            half,
            #[inline(always)]
            |i| pointer(i).write(T::cut(values[i])),
        );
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
        for &half in halves(piece.route) {
            let pointer = pointers.group::<HALF>(first_lane::<HALF>(half));
            let mut by_lane = [[[0; 4]; W]; 2];
            for (quarter, by_lane) in (0..).zip(&mut by_lane) {
                let mut vectors = [u32x4::splat(simd, 0); W];
                for i in 0..W {
                    vectors[i] = u32x4::load_array(simd, group(words[i], 2 * half + quarter));
                }
                *by_lane = transpose(vectors, false).map(|vector| vector.to_array());
            }
            let by_lane = by_lane.as_flattened().as_flattened().as_chunks::<W>().0;
            writers.each_in(half, #[inline(always)] |i| pointer(i).write(by_lane[i]));
        }
    });
    4 * W
}
