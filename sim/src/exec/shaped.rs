//! Moves the words of an access whose [`Shape`] is known and in bounds.
//!
//! A load fills all the lanes within its reach, active or not.

use super::registers::Chunk;
use crate::check::Event;
use crate::mask::{CHUNK, set_bits};
use crate::memory::View;
use crate::plan::{Groups, Reg, Shape, Sweep};
use bytemuck::Pod;
use fearless_simd::{Level, Simd, dispatch, mask32x8, prelude::*, u16x8, u32x4, u32x8, u64x2};
use warpcheck_ir::Space;

const HALF: usize = CHUNK / 2;
type Half = [u32; HALF];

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

/// Where one piece of each lane's bytes is.
#[derive(Clone, Copy)]
struct Piece<'a> {
    view: View<'a>,
    base: i64,
    shape: &'a Shape,
}

impl Piece<'_> {
    #[inline(always)]
    fn at(self, offset: i32) -> usize {
        self.base.wrapping_add(offset.into()) as usize
    }

    /// The place of each group of a sweep, and on without end.
    #[inline(always)]
    fn along(self, sweep: &Sweep) -> impl Iterator<Item = usize> + use<> {
        let (mut next, step) = (self.base.wrapping_add(sweep.offset), sweep.step);
        std::iter::repeat_with(move || {
            next = next.wrapping_add(step);
            next.wrapping_sub(step) as usize
        })
    }
}

/// Calls `$move::<N or T>` on each piece of an access: four words, two, or a single integer.
macro_rules! each_piece {
    ($event:ident, $shape:ident, $regs:ident, $words:ident, $word:ident, ($($args:expr),*)) => {{
        let (bytes, mut done) = ($event.site.bytes as usize, 0);
        while done < bytes {
            let (regs, piece) = (&$regs[done / 4..], Piece { view: $event.region.cells.view(), base: $event.base + done as i64, shape: $shape });
            done += match bytes - done {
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
pub fn load(level: Level, file: &mut [Chunk], outs: &[Reg], event: &Event, shape: &Shape) {
    each_piece!(event, shape, outs, load_words, load_word, (level, &mut *file));
}

#[inline(never)]
pub fn store(level: Level, file: &[Chunk], words: &[Reg], event: &Event, shape: &Shape) {
    each_piece!(event, shape, words, store_words, store_word, (level, file, event));
}

/// [`load`] for a single whole word, in the caller's own code. Most accesses are such.
#[inline(always)]
pub fn load_one(simd: impl Simd, file: &mut [Chunk], out: Reg, event: &Event, shape: &Shape) {
    gather::<_, u32>(
        simd,
        &mut file[out.index()..],
        Piece { view: event.region.cells.view(), base: event.base, shape },
    );
}

#[inline(always)]
pub fn store_one(simd: impl Simd, file: &[Chunk], word: Reg, event: &Event, shape: &Shape) {
    scatter::<_, u32>(
        simd,
        &file[word.index()..],
        event,
        Piece { view: event.region.cells.view(), base: event.base, shape },
    );
}

#[inline(always)]
fn load_groups<T: Word, const N: usize>(out: &mut [u32], groups: &Groups, piece: Piece) {
    let out = out.as_chunks_mut::<N>().0;
    for sweep in &groups.runs {
        for (out, place) in out[sweep.groups.clone()].iter_mut().zip(piece.along(sweep)) {
            let (values, mut wide) = (piece.view.read::<[T; N]>(place), [0; N]);
            for i in 0..N {
                wide[i] = values[i].into();
            }
            *out = wide;
        }
    }
    for sweep in &groups.broadcasts {
        for (out, place) in out[sweep.groups.clone()].iter_mut().zip(piece.along(sweep)) {
            *out = [piece.view.read::<T>(place).into(); N];
        }
    }
}

#[inline(always)]
fn gather<S: Simd, T: Word>(simd: S, out: &mut [Chunk], piece: Piece) {
    for (chunk, places) in &piece.shape.transposed {
        let mut rows = [u32x4::splat(simd, 0); 4];
        for (row, &place) in rows.iter_mut().zip(places) {
            *row = match size_of::<T>() {
                2 => u64x2::load_array(simd, [piece.view.read(piece.at(place)), 0]).bitcast::<u16x8<_>>().widen().0,
                _ => u32x4::load_array(simd, piece.view.read(piece.at(place))),
            };
        }
        for (out, column) in out[*chunk].0.as_chunks_mut().0.iter_mut().zip(transpose(rows, true)) {
            *out = column.to_array();
        }
    }
    let out: &mut [u32] = bytemuck::cast_slice_mut(out);
    load_groups::<T, CHUNK>(out, &piece.shape.chunks, piece);
    load_groups::<T, HALF>(out, &piece.shape.halves, piece);
    load_groups::<T, { HALF / 2 }>(out, &piece.shape.quarters, piece);
    let (all_places, out) = (piece.shape.places.as_chunks::<HALF>().0, out.as_chunks_mut::<HALF>().0);
    for &half in &piece.shape.scattered {
        let (places, mut values) = (&all_places[half as usize], [0; HALF]);
        for i in 0..HALF {
            values[i] = piece.view.read::<T>(piece.at(places[i])).into();
        }
        out[half as usize] = values;
    }
}

fn load_word<T: Word>(level: Level, file: &mut [Chunk], out: Reg, piece: Piece) -> usize {
    dispatch!(level, simd => gather::<_, T>(simd, &mut file[out.index()..], piece));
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

#[inline(always)]
fn load_words<const W: usize>(level: Level, file: &mut [Chunk], outs: &[Reg], piece: Piece) -> usize {
    dispatch!(level, simd => {
        let (file, piece): (&mut [[[u32; 4]; 2]], _) = (bytemuck::cast_slice_mut(file), { piece });
        let outs: [Reg; W] = *outs.first_chunk().expect("there are that many");
        let all_places: &[[[i32; 4]; 2]] = bytemuck::cast_slice(&piece.shape.places);
        for &half in &piece.shape.scattered {
            let mut words = [[[0; 4]; 2]; W];
            for (quarter, places) in all_places[half as usize].iter().enumerate() {
                let mut vectors = [u32x4::splat(simd, 0); W];
                for i in 0..W {
                    vectors[i] = match W {
                        2 => u64x2::load_array(simd, [piece.view.read(piece.at(places[2 * i])), piece.view.read(piece.at(places[2 * i + 1]))]).bitcast(),
                        _ => u32x4::load_array(simd, piece.view.read(piece.at(places[i]))),
                    };
                }
                let vectors = transpose(vectors, true);
                for i in 0..W {
                    words[i][quarter] = vectors[i].to_array();
                }
            }
            for i in 0..W {
                file[2 * outs[i].index() + half as usize] = words[i];
            }
        }
    });
    4 * W
}

fn store_word<T: Word>(level: Level, file: &[Chunk], event: &Event, word: Reg, piece: Piece) -> usize {
    dispatch!(level, simd => scatter::<_, T>(simd, &file[word.index()..], event, piece));
    size_of::<T>()
}

#[inline(always)]
fn scatter<S: Simd, T: Word>(simd: S, word: &[Chunk], event: &Event, piece: Piece) {
    let halves: &[Half] = bytemuck::cast_slice(word);
    let (shape, active) = (piece.shape, bytemuck::bytes_of(&event.lanes.0));
    let all_places = shape.places.as_chunks::<HALF>().0;
    // No other worker sees this memory, so writing its own bytes back is harmless.
    let can_blend = size_of::<T>() == 4 && event.region.space != Space::Global;
    let one_by_one = always(
        #[inline(always)]
        |half: usize| {
            let (places, values) = (&all_places[half], &halves[half]);
            for i in set_bits(active[half].into()) {
                piece.view.write(piece.at(places[i % HALF]), T::cut(values[i % HALF]));
            }
        },
    );
    let run = always(
        #[inline(always)]
        |half: usize, place: usize| {
            let (bits, values) = (active[half], halves[half]);
            if can_blend {
                let (new, old) = (u32x8::load_array(simd, values), u32x8::load_array(simd, piece.view.read(place)));
                let chosen = mask32x8::from_bitmask(simd, bits.into()).to_vector().cast_unsigned();
                piece.view.write(place, (old ^ ((old ^ new) & chosen)).to_array());
            } else if bits == u8::MAX {
                piece.view.write(place, values.map(T::cut));
            } else {
                one_by_one(half);
            }
        },
    );
    for sweep in &shape.chunks.runs {
        for (chunk, place) in sweep.groups.clone().zip(piece.along(sweep)) {
            run(2 * chunk, place);
            run(2 * chunk + 1, place + HALF * size_of::<T>());
        }
    }
    for sweep in &shape.halves.runs {
        for (half, place) in sweep.groups.clone().zip(piece.along(sweep)) {
            run(half, place);
        }
    }
    for &half in &shape.piecemeal {
        one_by_one(half as usize);
    }
}

/// Lets a closure that is bound to a name carry an attribute.
#[inline(always)]
fn always<F>(closure: F) -> F {
    closure
}

#[inline(always)]
fn store_words<const W: usize>(level: Level, file: &[Chunk], event: &Event, words: &[Reg], piece: Piece) -> usize {
    dispatch!(level, simd => {
        let (file, piece): (&[[[u32; 4]; 2]], _) = (bytemuck::cast_slice(file), { piece });
        let (words, active): ([Reg; W], _) = (*words.first_chunk().expect("there are that many"), bytemuck::bytes_of(&event.lanes.0));
        let all_places: &[[[i32; 4]; 2]] = bytemuck::cast_slice(&piece.shape.places);
        for &half in &piece.shape.scattered {
            for (quarter, places) in all_places[half as usize].iter().enumerate() {
                let mut vectors = [u32x4::splat(simd, 0); W];
                for i in 0..W {
                    vectors[i] = u32x4::load_array(simd, file[2 * words[i].index() + half as usize][quarter]);
                }
                let (vectors, bits) = (transpose(vectors, false), active[half as usize] >> (4 * quarter));
                for lane in 0..4 {
                    match W {
                        _ if bits >> lane & 1 == 0 => {}
                        2 => piece.view.write(piece.at(places[lane]), vectors[lane / 2].bitcast::<u64x2<_>>()[lane % 2]),
                        _ => piece.view.write(piece.at(places[lane]), vectors[lane % W].to_array()),
                    }
                }
            }
        }
    });
    4 * W
}
