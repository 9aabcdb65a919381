//! Loads along a route. They may also fill lanes that are not active.

use super::{Addresses, Lanes, Typed, Word, busy_chunks, first_lane, group, lanes_mut, set_group};
use crate::mask::{CHUNK, MAX_LANES, Mask, set_bits};
use crate::memory::{Group, Readable, View};
use crate::step::{Chunk, HALF, QUARTER, Reg, Registers, Segment, Spacing};
use fearless_simd::{Bytes as _, Level, Simd, dispatch, prelude::*, u16x8, u32x4, u32x8, u64x2};
use std::cell::Cell;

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
    let route = piece.route;
    let pointers = piece.of_lanes::<T>();
    // An active chunk may repeat one that is not.
    let wanted = if route.repeats.is_empty() { busy_chunks(simd, active) } else { u64::MAX };
    for chunk in set_bits(route.scattered_chunks & wanted) {
        let pointers = pointers.group::<CHUNK>(first_lane::<CHUNK>(chunk));
        if let Some(run) = pointers.as_run(simd) {
            set_group(out, chunk, widened(run.read()));
        } else if let Some(same) = pointers.as_same(simd) {
            set_group(out, chunk, [same.read().into(); CHUNK]);
        } else {
            // Storing each value at once keeps the compiler from using a gather instruction, which is often slower.
            for (i, value) in out[first_lane::<CHUNK>(chunk)..][..CHUNK].iter_mut().enumerate() {
                *value = pointers.get(i).read().into();
            }
        }
    }
    for repeat in &route.repeats {
        set_group(out, repeat.chunk, group::<CHUNK>(out, repeat.original));
    }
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
    if piece.route.scattered_chunks != 0 {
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
            if let Some(same) = pointers.as_same(simd) {
                let same = same.read();
                for i in 0..W {
                    words[i] = [same[i]; HALF];
                }
            } else if let Some(run) = pointers.as_run(simd) {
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
