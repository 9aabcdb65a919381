//! Many offsets whose bounds are checked at once.

use super::View;
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::Range;

/// A list of offsets. Those at the positions in `bounded` lie from `lowest` to `highest`.
pub struct Places {
    offsets: Vec<i32>,
    bounded: Range<usize>,
    lowest: i32,
    highest: i32,
}

impl Default for Places {
    fn default() -> Places {
        Places::new(Vec::new())
    }
}

impl Places {
    pub fn new(offsets: Vec<i32>) -> Places {
        let mut places = Places { offsets, bounded: 0..0, lowest: 0, highest: 0 };
        places.rewrite(0..places.offsets.len(), |_| {});
        places
    }

    /// Lets `write` change the offsets at these positions. The others can then no longer be used for an access.
    #[inline(always)]
    pub fn rewrite(&mut self, positions: Range<usize>, write: impl FnOnce(&mut [i32])) {
        self.bounded = 0..0;
        let (offsets, mut lowest, mut highest) = (&mut self.offsets[positions.clone()], i32::MAX, i32::MIN);
        write(offsets);
        for &offset in &*offsets {
            (lowest, highest) = (lowest.min(offset), highest.max(offset));
        }
        (self.bounded, self.lowest, self.highest) = (positions, lowest, highest);
    }

    pub fn clear(&mut self) {
        self.offsets.clear();
        self.rewrite(0..0, |_| {});
    }

    #[inline(always)]
    pub fn push(&mut self, offset: i32) {
        assert_eq!(self.bounded.end, self.offsets.len(), "a list is either rewritten or added to");
        self.offsets.push(offset);
        (self.bounded.end, self.lowest, self.highest) =
            (self.offsets.len(), self.lowest.min(offset), self.highest.max(offset));
    }

    #[inline(always)]
    pub fn offsets(&self) -> &[i32] {
        &self.offsets
    }

    #[inline(always)]
    pub fn ends(&self) -> [i32; 2] {
        [self.lowest, self.highest]
    }
}

impl<'a> View<'a> {
    /// The `T` at each of `places`, counted from `base`. They must all be in bounds.
    #[inline(always)]
    pub fn spots<T: Pod>(self, base: i64, places: &'a Places) -> Spots<'a, T> {
        let offsets = &places.offsets[places.bounded.clone()];
        if !offsets.is_empty() {
            // A length is under 2^63, so two sums that are less than 2^32 apart are both in bounds only in their order.
            self.place::<T>(base.wrapping_add(places.lowest.into()) as usize);
            self.place::<T>(base.wrapping_add(places.highest.into()) as usize);
        }
        Spots { base: self.start.wrapping_offset(base as isize), offsets, first: places.bounded.start, of: PhantomData }
    }
}

#[derive(Clone, Copy)]
pub struct Spots<'a, T> {
    base: *mut u8,
    offsets: &'a [i32],
    /// The position of the first offset.
    first: usize,
    of: PhantomData<T>,
}

impl<'a, T: Pod> Spots<'a, T> {
    #[inline(always)]
    fn spot(self, offset: i32) -> Spot<'a, T> {
        Spot(self.base.wrapping_offset(offset as isize).cast(), PhantomData)
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Spot<'a, T>> {
        self.offsets.iter().map(move |&offset| self.spot(offset))
    }

    /// Gives those of the `N` from position `start` on, by their position among them.
    #[inline(always)]
    pub fn group<const N: usize>(self, start: usize) -> impl Fn(usize) -> Spot<'a, T> {
        let offsets: &[i32; N] = self.offsets[start.wrapping_sub(self.first)..].first_chunk().expect("it is a group");
        move |i| self.spot(offsets[i % N])
    }
}

/// A place that lies between two which [`View::spots`] has checked.
#[derive(Clone, Copy)]
pub struct Spot<'a, T>(*mut T, PhantomData<View<'a>>);

impl<T: Pod> Spot<'_, T> {
    #[inline(always)]
    pub fn read(self) -> T {
        // SAFETY: the place lies within the bytes, which outlive the view, and any bits are a `T`.
        unsafe { self.0.read_unaligned() }
    }

    #[inline(always)]
    pub fn write(self, value: T) {
        // SAFETY: the place lies within the bytes, which outlive the view, and nothing holds a reference to them.
        unsafe { self.0.write_unaligned(value) }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Cells;
    use super::*;
    use std::panic::catch_unwind;

    fn read(base: i64, places: &Places) -> Vec<u16> {
        Cells::new((0..8).collect()).view().spots(base, places).iter().map(Spot::read).collect()
    }

    #[test]
    fn places_may_reach_both_ends() {
        assert_eq!(read(2, &Places::new(vec![4, -2, 0])), [0x0706, 0x0100, 0x0302]);
    }

    #[test]
    fn no_place_outside_can_be_reached() {
        for base in [1, 3, i64::MAX, i64::MIN] {
            assert!(catch_unwind(|| read(base, &Places::new(vec![4, -2, 0]))).is_err());
        }
        let mut places = Places::new(vec![0]);
        places.push(7);
        assert!(catch_unwind(|| read(0, &places)).is_err());
    }

    #[test]
    fn places_left_over_from_before_a_rewrite_cannot_be_used() {
        let mut places = Places::new(vec![100, 100, 100]);
        places.rewrite(1..2, |offsets| offsets[0] = 2);
        assert_eq!(read(0, &places), [0x0302]);
        for start in [0, 2] {
            assert!(
                catch_unwind(|| Cells::new(vec![0; 8]).view().spots::<u8>(0, &places).group::<1>(start)(0).read())
                    .is_err()
            );
        }
    }
}
