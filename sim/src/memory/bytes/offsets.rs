//! Many offsets whose bounds are checked at once, by the lowest and the highest of them.

use super::{Bytes, Readable, Writable};
use bytemuck::Pod;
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
        let mut offsets = Offsets { list, bounded: 0..0, lowest: 0, highest: 0 };
        offsets.rewrite(0..offsets.list.len(), |_| {});
        offsets
    }

    /// Lets `write` change the offsets at these positions. The others can then no longer be used for an access.
    #[inline(always)]
    pub fn rewrite(&mut self, positions: Range<usize>, write: impl FnOnce(&mut [i32])) {
        // If `write` panics, no offset may count as bounded.
        self.bounded = 0..0;
        let offsets = &mut self.list[positions.clone()];
        write(offsets);
        let mut lowest = i32::MAX;
        let mut highest = i32::MIN;
        for &offset in &*offsets {
            lowest = lowest.min(offset);
            highest = highest.max(offset);
        }
        self.lowest = lowest;
        self.highest = highest;
        self.bounded = positions;
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.rewrite(0..0, |_| {});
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

    /// The `N` pointers from position `start` on, as a function of their position among those.
    #[inline(always)]
    pub fn group<const N: usize>(self, start: usize) -> impl Fn(usize) -> Pointer<'a, T, S> {
        let offsets: &[i32; N] = self.offsets[start.wrapping_sub(self.first)..].first_chunk().expect("it is a group");
        move |i| self.at(offsets[i % N])
    }
}

/// An address between two that [`Bytes::pointers`] has checked.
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
    use std::panic::catch_unwind;

    fn read(base: i64, offsets: &Offsets) -> Vec<u16> {
        let bytes = GlobalBytes::new((0..8).collect());
        bytes.view().shared().pointers(base, offsets).iter().map(Pointer::read).collect()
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
        let mut offsets = Offsets::new(vec![100, 100, 100]);
        offsets.rewrite(1..2, |offsets| offsets[0] = 2);
        assert_eq!(read(0, &offsets), [0x0302]);
        let bytes = GlobalBytes::new(vec![0; 8]);
        for start in [0, 2] {
            let read = || bytes.view().shared().pointers::<u8>(0, &offsets).group::<1>(start)(0).read();
            assert!(catch_unwind(read).is_err());
        }
    }
}
