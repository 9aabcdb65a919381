//! Moves the words of an access along its [`Route`], which is in bounds. This file has what loads and stores share.

use crate::mask::{MAX_LANES, Mask, set_bits};
use crate::memory::{Bytes, Pointer, Pointers, Readable, View};
use crate::step::{Chunk, Reg, Route, Segment};
use bytemuck::Pod;
use fearless_simd::{Simd, prelude::*, u8x64, u16x32};

/// An integer that a lane loads or stores by itself.
trait Word: Pod + Into<u32> {
    fn truncate(word: u32) -> Self;
}

macro_rules! words {
    ($($ty:ty)*) => {$(
        impl Word for $ty {
            #[inline(always)]
            fn truncate(word: u32) -> $ty {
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

/// A bit for each chunk that has some of `lanes`.
#[inline(always)]
fn busy_chunks(simd: impl Simd, lanes: &Mask) -> u64 {
    let (low, high) = lanes.chunk_bits().split_at(32);
    let idle_low = u16x32::from_slice(simd, low).simd_eq(0).to_bitmask();
    let idle_high = u16x32::from_slice(simd, high).simd_eq(0).to_bitmask();
    !(idle_low | idle_high << 32)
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

// These come after the macro, which they use.
mod load;
mod store;

pub use load::{load, load_word};
pub use store::{Writers, add, store, store_word};
