//! Many offsets whose bounds are checked at once, by the lowest and the highest of them.

use super::{Bytes, Readable, Writable};
use crate::mask::CHUNK;
use crate::memory::Parts;
use bytemuck::Pod;
use fearless_simd::{i32x8, i32x16, prelude::*};
use std::marker::PhantomData;
use std::ops::Range;

/// A list of offsets. Those at the positions in `bounded` lie from `lowest` to `highest`.
pub struct Offsets {
    list: Vec<i32>,
    bounded: Range<usize>,
    lowest: i32,
    highest: i32,
}

impl Default for Offsets {
    fn default() -> Offsets {
        Offsets::new(Vec::new())
    }
}

impl Offsets {
    pub fn new(list: Vec<i32>) -> Offsets {
        let lowest = list.iter().copied().min().unwrap_or(i32::MAX);
        let highest = list.iter().copied().max().unwrap_or(i32::MIN);
        Offsets { bounded: 0..list.len(), list, lowest, highest }
    }

    /// Makes each offset of these chunks `index * scale` past the start of its lane's part. Gives the lowest and the
    /// highest product. The other chunks can then no longer be used for an access, and none can if it gives nothing,
    /// which it does on overflow.
    #[inline(always)]
    pub fn rewrite<S: Simd>(
        &mut self,
        simd: S,
        chunks: Range<usize>,
        scale: i32,
        parts: Parts,
        indices_of: impl Fn(usize) -> i32x16<S>,
    ) -> Option<[i32; 2]> {
        self.bounded = 0..0;
        let mut least = i32x16::splat(simd, i32::MAX);
        let mut greatest = i32x16::splat(simd, i32::MIN);
        let is_whole = parts == Parts::WHOLE;
        for (chunk, slot) in chunks.clone().zip(&mut self.list.as_chunks_mut().0[chunks.clone()]) {
            let indices = indices_of(chunk);
            least = least.min(indices);
            greatest = greatest.max(indices);
            let products = indices * scale;
            *slot = if is_whole { products } else { products + parts.starts(simd, chunk) }.to_array();
        }
        let lowest = least.reduce_min().checked_mul(scale).filter(|_| scale > 0)?;
        let highest = greatest.reduce_max().checked_mul(scale)?;
        self.lowest = lowest;
        self.highest = highest.checked_add(parts.last_start().try_into().ok()?)?;
        self.bounded = chunks.start * CHUNK..chunks.end * CHUNK;
        Some([lowest, highest])
    }

    #[inline(always)]
    pub fn push(&mut self, offset: i32) {
        assert_eq!(self.bounded.end, self.list.len(), "a list is either rewritten or added to");
        self.list.push(offset);
        self.bounded.end = self.list.len();
        self.lowest = self.lowest.min(offset);
        self.highest = self.highest.max(offset);
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[i32] {
        &self.list
    }

    /// The lowest and the highest.
    #[inline(always)]
    pub fn ends(&self) -> [i32; 2] {
        [self.lowest, self.highest]
    }
}

impl<'a, S: Readable> Bytes<'a, S> {
    /// The `T` at each of `offsets`, counted from `base`. Panics unless they are all in bounds.
    #[inline(always)]
    pub fn pointers<T: Pod>(self, base: i64, offsets: &'a Offsets) -> Pointers<'a, T, S> {
        let bounded = &offsets.list[offsets.bounded.clone()];
        if !bounded.is_empty() {
            // A length is under 2^63 and the ends are under 2^32 apart, so if both are in bounds, all between them are.
            self.checked::<T>(base.wrapping_add(offsets.lowest.into()) as usize);
            self.checked::<T>(base.wrapping_add(offsets.highest.into()) as usize);
        }
        let base = self.start.wrapping_offset(base as isize);
        Pointers { base, offsets: bounded, first: offsets.bounded.start, pointee: PhantomData }
    }
}

/// Addresses that are all in bounds.
#[derive(Clone, Copy)]
pub struct Pointers<'a, T, S> {
    base: *mut u8,
    offsets: &'a [i32],
    /// The position of the first of `offsets` in the whole list.
    first: usize,
    pointee: PhantomData<(T, S)>,
}

impl<'a, T: Pod, S: Readable> Pointers<'a, T, S> {
    #[inline(always)]
    fn at(self, offset: i32) -> Pointer<'a, T, S> {
        Pointer(self.base.wrapping_offset(offset as isize).cast(), PhantomData)
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Pointer<'a, T, S>> {
        self.offsets.iter().map(move |&offset| self.at(offset))
    }

    /// Takes the first `count` away.
    #[inline(always)]
    pub fn split_off(&mut self, count: usize) -> Pointers<'a, T, S> {
        let taken = Pointers { offsets: self.offsets.split_off(..count).expect("there are that many"), ..*self };
        self.first += count;
        taken
    }

    /// The `N` pointers from position `start` on.
    #[inline(always)]
    pub fn group<const N: usize>(self, start: usize) -> Group<'a, T, S, N> {
        let offsets = self.offsets[start.wrapping_sub(self.first)..].first_chunk().expect("it is a group");
        Group { pointers: self, offsets }
    }
}

/// A few pointers.
#[derive(Clone, Copy)]
pub struct Group<'a, T, S, const N: usize> {
    pointers: Pointers<'a, T, S>,
    offsets: &'a [i32; N],
}

impl<'a, T: Pod, S: Readable, const N: usize> Group<'a, T, S, N> {
    #[inline(always)]
    pub fn get(&self, i: usize) -> Pointer<'a, T, S> {
        self.pointers.at(self.offsets[i % N])
    }

    /// For stores, so that each need not wait for the offset of the one before it.
    #[inline(always)]
    pub fn all(&self) -> [Pointer<'a, T, S>; N] {
        let mut all = [self.get(0); N];
        for (i, pointer) in all.iter_mut().enumerate() {
            *pointer = self.get(i);
        }
        all
    }

    /// Whether each offset is this many bytes after the one before it. `N` is a chunk or half of one.
    #[inline(always)]
    fn has_stride(&self, simd: impl Simd, stride: usize) -> bool {
        let first = self.offsets[0];
        // This also rules out offsets that wrap round.
        if i64::from(self.offsets[N - 1]) - i64::from(first) != ((N - 1) * stride) as i64 {
            return false;
        }
        let distance = |i: usize| (i * stride) as i32;
        if N == CHUNK {
            i32x16::from_slice(simd, self.offsets).simd_eq(i32x16::from_fn(simd, distance) + first).all_true()
        } else {
            i32x8::from_slice(simd, self.offsets).simd_eq(i32x8::from_fn(simd, distance) + first).all_true()
        }
    }

    /// One pointer to all the values, if they follow each other.
    #[inline(always)]
    pub fn as_run(&self, simd: impl Simd) -> Option<Pointer<'a, [T; N], S>> {
        self.has_stride(simd, size_of::<T>()).then(|| Pointer(self.get(0).0.cast(), PhantomData))
    }

    /// The pointer that they all are, if there is one.
    #[inline(always)]
    pub fn as_same(&self, simd: impl Simd) -> Option<Pointer<'a, T, S>> {
        self.has_stride(simd, 0).then(|| self.get(0))
    }

    /// Writes the values whose bits are set. The others go to a spare place, as a branch would often be mispredicted.
    #[inline(always)]
    pub fn write_some(&self, bits: u8, values: [T; N])
    where
        S: Writable,
    {
        let mut spare = T::zeroed();
        let spare = std::hint::black_box(&raw mut spare);
        let pointers = self.all();
        for i in 0..N {
            let to = std::hint::select_unpredictable(bits >> i & 1 != 0, pointers[i].0, spare);
            Pointer::<T, S>(to, PhantomData).write(values[i]);
        }
    }
}

/// An address between two that [`Bytes::pointers`] has checked, or that of a local variable.
#[derive(Clone, Copy)]
pub struct Pointer<'a, T, S>(*mut T, PhantomData<Bytes<'a, S>>);

impl<T: Pod, S: Readable> Pointer<'_, T, S> {
    #[inline(always)]
    pub fn read(self) -> T {
        // SAFETY: it is in bounds, and the view gave these bytes only for a way that suits them.
        unsafe { S::read(self.0) }
    }

    #[inline(always)]
    pub fn write(self, value: T)
    where
        S: Writable,
    {
        // SAFETY: it is in bounds, and the view gave these bytes only for a way that suits them.
        unsafe { S::write(self.0, value) }
    }
}

#[cfg(test)]
mod tests {
    use super::super::GlobalBytes;
    use super::*;
    use fearless_simd::{Level, dispatch};
    use std::panic::catch_unwind;

    fn read(base: i64, offsets: &Offsets) -> Vec<u16> {
        let bytes = GlobalBytes::new(Vec::from_iter(0..8).into());
        bytes.view().shared().pointers(base, offsets).iter().map(Pointer::read).collect()
    }

    /// Gives the second chunk this index.
    fn rewrite(offsets: &mut Offsets, index: i32, scale: i32, parts: Parts) -> Option<[i32; 2]> {
        dispatch!(Level::new(), simd => offsets.rewrite(simd, 1..2, scale, parts, |_| i32x16::splat(simd, index)))
    }

    #[test]
    fn offsets_that_overflow_cannot_be_used() {
        for (index, scale, parts) in [(1 << 30, 4, Parts::WHOLE), (i32::MAX, 1, Parts::new(2, 1, 4))] {
            let mut offsets = Offsets::new(vec![0; 2 * CHUNK]);
            assert_eq!(rewrite(&mut offsets, index, scale, parts), None);
            assert_eq!(read(0, &offsets), []);
        }
    }

    #[test]
    fn offsets_may_reach_both_ends() {
        assert_eq!(read(2, &Offsets::new(vec![4, -2, 0])), [0x0706, 0x0100, 0x0302]);
    }

    #[test]
    fn no_offset_outside_can_be_reached() {
        for base in [1, 3, i64::MAX, i64::MIN] {
            assert!(catch_unwind(|| read(base, &Offsets::new(vec![4, -2, 0]))).is_err());
        }
        let mut offsets = Offsets::new(vec![0]);
        offsets.push(7);
        assert!(catch_unwind(|| read(0, &offsets)).is_err());
    }

    #[test]
    fn offsets_left_over_from_before_a_rewrite_cannot_be_used() {
        let mut offsets = Offsets::new(vec![100; 3 * CHUNK]);
        assert_eq!(rewrite(&mut offsets, 1, 2, Parts::WHOLE), Some([2, 2]));
        assert_eq!(read(0, &offsets), [0x0302; CHUNK]);
        let bytes = GlobalBytes::new(vec![0; 8].into());
        for start in [CHUNK - 1, 2 * CHUNK] {
            let read = || bytes.view().shared().pointers::<u8>(0, &offsets).group::<1>(start).get(0).read();
            assert!(catch_unwind(read).is_err());
        }
    }
}
