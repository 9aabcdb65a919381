//! Moves the words of an access along its [`Route`], which is in bounds.
//!
//! A load may also fill lanes that are not active.

use crate::mask::{CHUNK, MAX_LANES, Mask, low_bits, set_bits};
use crate::memory::{Bytes, Group, Pointer, Pointers, Readable, View, Writable};
use crate::step::{CACHE_LINE, Chunk, HALF, Halves, QUARTER, Reg, Registers, Route, Segment, Spacing};
use bytemuck::Pod;
use fearless_simd::{
    Bytes as _, Level, Simd, dispatch, mask32x16, prelude::*, u8x64, u16x8, u32x4, u32x8, u32x16, u64x2,
};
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

    /// Visits each group of a segment, with the pointer to its start.
    #[inline(always)]
    fn each_group<T: Pod>(self, segment: &'a Segment, mut visit: impl FnMut(usize, Pointer<'a, T, M>)) {
        let mut pointers = self.of_groups::<T>(segment);
        for groups in &segment.groups {
            for (group, pointer) in groups.clone().zip(pointers.split_off(groups.len()).iter()) {
                visit(group, pointer);
            }
        }
    }

    /// Visits the scattered halves that have some of `lanes`.
    #[inline(always)]
    fn each_scattered(self, simd: impl Simd, lanes: &Mask, mut visit: impl FnMut(usize)) {
        let bytes = bytemuck::bytes_of(&lanes.0).as_chunks().0;
        for (word, (&scattered, &bytes)) in self.route.scattered.iter().zip(bytes).enumerate() {
            let idle = u8x64::load_array(simd, bytes).simd_eq(0).to_bitmask();
            for bit in set_bits(scattered & !idle) {
                visit(64 * word + bit);
            }
        }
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
fn first_lane<const N: usize>(group: usize) -> usize {
    group * N % MAX_LANES
}

#[inline(always)]
fn group<const N: usize>(lanes: &Lanes, group: usize) -> [u32; N] {
    lanes.as_chunks().0[first_lane::<N>(group) / N]
}

#[inline(always)]
fn set_group<const N: usize>(lanes: &mut Lanes, group: usize, values: [u32; N]) {
    lanes.as_chunks_mut().0[first_lane::<N>(group) / N] = values;
}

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
    let active = &r.active;
    match whole.bytes.frozen() {
        Some(frozen) => {
            each_piece!(whole.typed(frozen), bytes, outs, load_words, load_integer, (level, &mut *file, active))
        }
        None => {
            each_piece!(
                whole.typed(whole.bytes.shared()),
                bytes,
                outs,
                load_words,
                load_integer,
                (level, &mut *file, active)
            )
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
        Some(frozen) => gather::<_, _, u32>(simd, lanes_mut(&mut r.lanes, out), &r.active, addresses.typed(frozen)),
        None => gather::<_, _, u32>(
            simd,
            lanes_mut(&mut r.lanes, out),
            &r.active,
            addresses.typed(addresses.bytes.shared()),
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

#[inline(always)]
fn load_runs<M: Readable, T: Word, const N: usize>(out: &mut Lanes, segment: &Segment, piece: Typed<M>) {
    piece.each_group::<[T; N]>(
        segment,
        #[inline(always)]
        |group, pointer| set_group(out, group, widened(pointer.read())),
    );
}

#[inline(always)]
fn widened<T: Word, const N: usize>(values: [T; N]) -> [u32; N] {
    let mut wide = [0; N];
    for i in 0..N {
        wide[i] = values[i].into();
    }
    wide
}

#[inline(always)]
fn load_same<M: Readable, T: Word, const N: usize>(out: &mut Lanes, segment: &Segment, piece: Typed<M>) {
    piece.each_group::<T>(
        segment,
        #[inline(always)]
        |group, pointer| set_group(out, group, [pointer.read().into(); N]),
    );
}

#[inline(always)]
fn load_transposed<S: Simd, M: Readable, T: Word>(simd: S, out: &mut Lanes, segment: &Segment, piece: Typed<M>) {
    for (start, chunk) in segment.groups.iter().cloned().flatten().enumerate() {
        let mut rows = [u32x4::splat(simd, 0); 4];
        for (i, row) in rows.iter_mut().enumerate() {
            *row = match size_of::<T>() {
                2 => {
                    u64x2::load_array(simd, [piece.of_groups(segment).group::<4>(4 * start).get(i).read(), 0])
                        .bitcast::<u16x8<_>>()
                        .widen()
                        .0
                }
                _ => u32x4::load_array(simd, piece.of_groups(segment).group::<4>(4 * start).get(i).read()),
            };
        }
        let [a, b, c, d] = transpose(rows);
        set_group(out, chunk, a.combine(b).combine(c.combine(d)).to_array());
    }
}

#[inline(always)]
fn load_scattered<S: Simd, M: Readable, T: Word>(simd: S, out: &mut Lanes, active: &Mask, piece: Typed<M>) {
    let pointers = piece.of_lanes::<T>();
    piece.each_scattered(
        simd,
        active,
        #[inline(always)]
        |half| {
            let pointers = pointers.group::<HALF>(first_lane::<HALF>(half));
            if let Some(run) = pointers.as_run() {
                // The next workgroup usually goes on from there.
                run.prefetch_ahead(2 * CACHE_LINE as usize);
                return set_group(out, half, widened(run.read()));
            }
            if let Some(same) = pointers.as_same() {
                return set_group(out, half, [same.read().into(); HALF]);
            }
            for (i, value) in out[first_lane::<HALF>(half)..][..HALF].iter_mut().enumerate() {
                *value = pointers.get(i).read().into();
            }
        },
    );
}

#[inline(always)]
fn gather<S: Simd, M: Readable, T: Word>(simd: S, out: &mut Lanes, active: &Mask, piece: Typed<M>) {
    for segment in &piece.route.segments {
        match segment.spacing {
            Spacing::ChunkRun => load_runs::<M, T, CHUNK>(out, segment, piece),
            Spacing::HalfRun => load_runs::<M, T, HALF>(out, segment, piece),
            Spacing::QuarterRun => load_runs::<M, T, QUARTER>(out, segment, piece),
            Spacing::ChunkSame => load_same::<M, T, CHUNK>(out, segment, piece),
            Spacing::HalfSame => load_same::<M, T, HALF>(out, segment, piece),
            Spacing::QuarterSame => load_same::<M, T, QUARTER>(out, segment, piece),
            Spacing::Transposed => load_transposed::<S, M, T>(simd, out, segment, piece),
        }
    }
    if piece.route.scattered != Halves::default() {
        load_scattered::<S, M, T>(simd, out, active, piece);
    }
}

fn load_integer<M: Readable, T: Word>(
    level: Level,
    file: &mut [Chunk],
    active: &Mask,
    out: Reg,
    piece: Typed<M>,
) -> usize {
    dispatch!(level, simd => gather::<_, M, T>(simd, lanes_mut(file, out), active, piece));
    size_of::<T>()
}

/// Turns `W` vectors that hold four lanes' words one lane after another into a vector for each word.
#[inline(always)]
fn transpose<S: Simd, const W: usize>(mut vectors: [u32x4<S>; W]) -> [u32x4<S>; W] {
    if W == 2 {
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

/// Turns the words of lanes that follow each other into the lanes of each word.
#[inline(always)]
fn split_words<S: Simd, const W: usize>(simd: S, by_lane: [[u32; W]; HALF]) -> [[u32; HALF]; W] {
    let mut words: [[u32; HALF]; W] = bytemuck::cast(by_lane);
    for _ in 0..W.ilog2() {
        let before = words;
        for i in 0..W / 2 {
            let (even, odd) =
                u32x8::load_array(simd, before[2 * i]).deinterleave(u32x8::load_array(simd, before[2 * i + 1]));
            words[i] = even.to_array();
            words[i + W / 2] = odd.to_array();
        }
    }
    words
}

/// The inverse of [`split_words`].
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

/// [`split_words`] for lanes that lie apart.
#[inline(always)]
fn gather_words<S: Simd, M: Readable, const W: usize>(simd: S, pointers: Group<[u32; W], M, HALF>) -> [[u32; HALF]; W] {
    let mut quarters = [[u32x4::splat(simd, 0); W]; 2];
    for (quarter, vectors) in quarters.iter_mut().enumerate() {
        for (i, vector) in vectors.iter_mut().enumerate() {
            let first = 4 * quarter + 4 / W * i;
            *vector = match W {
                2 => u64x2::load_array(
                    simd,
                    [bytemuck::cast(pointers.get(first).read()), bytemuck::cast(pointers.get(first + 1).read())],
                )
                .bitcast(),
                _ => u32x4::load_array(simd, bytemuck::cast(pointers.get(first).read())),
            };
        }
        *vectors = transpose(*vectors);
    }
    let mut words = [[0; HALF]; W];
    for (i, word) in words.iter_mut().enumerate() {
        *word = quarters[0][i].combine(quarters[1][i]).to_array();
    }
    words
}

/// The lanes of an access of several words are all scattered.
#[inline(always)]
fn load_words<M: Readable, const W: usize>(
    level: Level,
    file: &mut [Chunk],
    active: &Mask,
    outs: &[Reg],
    piece: Typed<M>,
) -> usize {
    dispatch!(level, simd => {
        let file = Cell::from_mut(bytemuck::cast_slice_mut(file)).as_slice_of_cells();
        // A copy can stay in registers, which the captured value cannot.
        let piece = { piece };
        let outs: [&[Cell<[u32; HALF]>]; W] = std::array::from_fn(|i| &file[2 * outs[i].index()..][..MAX_LANES / HALF]);
        let pointers = piece.of_lanes::<[u32; W]>();
        piece.each_scattered(simd, active, #[inline(always)] |half| {
            let pointers = pointers.group::<HALF>(first_lane::<HALF>(half));
            let mut words = [[0; HALF]; W];
            if let Some(same) = pointers.as_same() {
                let same = same.read();
                for i in 0..W {
                    words[i] = [same[i]; HALF];
                }
            } else if let Some(run) = pointers.as_run() {
                words = split_words(simd, run.read());
            } else {
                words = gather_words(simd, pointers);
            }
            for i in 0..W {
                outs[i][first_lane::<HALF>(half) / HALF].set(words[i]);
            }
        });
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
            _ => unreachable!("only loads have the other spacings"),
        }
    }
    if piece.route.scattered != Halves::default() {
        let pointers = piece.of_lanes::<T>();
        piece.each_scattered(
            simd,
            writers.lanes,
            #[inline(always)]
            |half| store_half(word, half, writers, pointers),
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
            |index, pointer| pointer.write(group(word, index).map(T::cut)),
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
                pointer.write(values.first_chunk().expect("a group is at most a chunk").map(T::cut));
            },
        );
    } else {
        piece.each_group::<[T; N]>(
            segment,
            #[inline(always)]
            |index, pointer| match writers.lanes.part(first_lane::<N>(index), N) {
                0 => {}
                bits if bits == low_bits(N) => pointer.write(group(word, index).map(T::cut)),
                _ => store_halves::<M, T>(word, index * N / HALF..(index + 1) * N / HALF, writers, piece),
            },
        );
    }
}

#[inline(never)]
fn store_halves<M: Writable, T: Word>(word: &Lanes, halves: Range<usize>, writers: Writers, piece: Typed<M>) {
    let pointers = piece.of_lanes::<T>();
    for half in halves {
        store_half(word, half, writers, pointers);
    }
}

#[inline(always)]
fn store_half<M: Writable, T: Word>(word: &Lanes, half: usize, writers: Writers, pointers: Pointers<T, M>) {
    let pointers = pointers.group::<HALF>(first_lane::<HALF>(half));
    write_half(pointers, writers.of_half(half), group::<HALF>(word, half).map(T::cut));
}

/// Writes the values whose bits are set.
#[inline(always)]
fn write_half<M: Writable, T: Pod>(pointers: Group<T, M, HALF>, bits: u8, values: [T; HALF]) {
    if bits != u8::MAX {
        pointers.write_some(bits, values);
    } else if let Some(run) = pointers.as_run() {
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
            write_half(pointers, writers.of_half(half), join_words(simd, of_half));
        });
    });
    4 * W
}
