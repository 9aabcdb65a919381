//! Bytes that the workers of a launch read and write at once.
//!
//! This module has the simulator's only unsafe code. Every access is checked against the length, and copies whole values in or
//! out, so no reference to the bytes exists while they are shared. Two workers touch the same bytes only if the kernel
//! itself has a race between workgroups. The values read are then arbitrary, but they are plain numbers, and each is
//! checked again before it serves as an address. With checks on, such a run is thrown away and replayed on one thread.
#![allow(unsafe_code)]

mod places;

pub use places::{Places, Spots};

use crate::Buffer;
use bytemuck::Pod;
use std::marker::PhantomData;
use warpcheck_ir::Result;

/// The bytes past the end of a workgroup's own buffer that belong to nothing, so that a SIMD access may run over them.
pub const MARGIN: usize = 64;

pub struct Cells {
    bytes: Vec<u8>,
    /// The bytes at the start that only serve to align the rest.
    skipped: usize,
}

impl Cells {
    pub fn new(bytes: Vec<u8>) -> Cells {
        Cells { bytes, skipped: 0 }
    }

    /// At least `len` zeros and a [`MARGIN`], from the start of a cache line.
    pub fn padded(len: usize) -> Result<Cells> {
        let bytes = Buffer::unwritten(len + 2 * MARGIN)?.bytes;
        Ok(Cells { skipped: bytes.as_ptr().addr().wrapping_neg() % MARGIN, bytes })
    }

    pub fn get_mut(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        // `as_ptr` hands out the vector's own pointer, without making a reference to its elements.
        let start = self.bytes.as_ptr().cast_mut().wrapping_add(self.skipped);
        View { start, len: self.bytes.len().saturating_sub(self.skipped), cells: PhantomData }
    }
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    start: *mut u8,
    len: usize,
    cells: PhantomData<&'a Cells>,
}

impl View<'_> {
    #[inline(always)]
    fn place<T>(self, offset: usize) -> *mut T {
        assert!(size_of::<T>() <= self.len && offset <= self.len - size_of::<T>(), "the access was checked");
        self.start.wrapping_add(offset).cast()
    }

    #[inline(always)]
    pub fn read<T: Pod>(self, offset: usize) -> T {
        // SAFETY: the place lies within the bytes, which outlive the view, and any bits are a `T`.
        unsafe { self.place::<T>(offset).read_unaligned() }
    }

    #[inline(always)]
    pub fn write<T: Pod>(self, offset: usize, value: T) {
        // SAFETY: the place lies within the bytes, which outlive the view, and nothing holds a reference to them.
        unsafe { self.place::<T>(offset).write_unaligned(value) }
    }

    /// Hints that the bytes at these offsets from `base`, which may be anywhere, will soon be needed.
    #[inline(always)]
    pub fn prefetch(self, base: i64, offsets: &[i32]) {
        #[cfg(target_arch = "x86_64")]
        for &offset in offsets {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            let place = self.start.wrapping_offset(base.wrapping_add(offset.into()) as isize);
            // SAFETY: every x86-64 processor has this instruction, and it reads nothing and never faults.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(place.cast()) }
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = (base, offsets);
    }

    /// Reads an unsigned integer of 1, 2, 3, 4 or 8 bytes.
    #[inline(always)]
    pub fn read_bits(self, offset: usize, bytes: usize) -> u64 {
        match bytes {
            1 => self.read::<u8>(offset).into(),
            2 => self.read::<u16>(offset).into(),
            3 => u64::from(self.read::<u16>(offset)) | u64::from(self.read::<u8>(offset + 2)) << 16,
            4 => self.read::<u32>(offset).into(),
            _ => self.read(offset),
        }
    }

    #[inline(always)]
    pub fn write_bits(self, offset: usize, bytes: usize, bits: u64) {
        match bytes {
            1 => self.write(offset, bits as u8),
            2 => self.write(offset, bits as u16),
            3 => self.write(offset, [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8]),
            4 => self.write(offset, bits as u32),
            _ => self.write(offset, bits),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unaligned_value_may_end_at_the_last_byte() {
        let cells = Cells::new(vec![0; 7]);
        cells.view().write(3, 0x0403_0201u32);
        assert_eq!(cells.view().read_bits(4, 3), 0x04_0302);
    }

    #[test]
    fn nothing_outside_can_be_reached() {
        for (len, offset) in [(7, 4), (3, 0), (8, usize::MAX - 1)] {
            assert!(std::panic::catch_unwind(|| Cells::new(vec![0; len]).view().read::<u32>(offset)).is_err());
            assert!(std::panic::catch_unwind(|| Cells::new(vec![0; len]).view().write(offset, 0u32)).is_err());
        }
    }
}
