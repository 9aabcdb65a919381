//! The bytes of a buffer. This module has the simulator's only unsafe code, except for [`crate::Buffer::lent`].
//!
//! A kernel with a race between workgroups makes two workers touch the same bytes, and that must not be a data race in
//! Rust. So bytes are reached in one of three ways, and the types enforce which:
//!
//! | bytes | while | are moved by |
//! |---|---|---|
//! | [`Owned`] | always, for workgroup and private memory, which is not `Sync` | plain reads and writes |
//! | [`Frozen`] | a launch only reads a global buffer, or it is constant data that was never written | plain reads |
//! | [`Shared`] | a global buffer may be written | [`relaxed`] atomics |
//!
//! Every access is checked against the length, and copies whole values in or out, so no reference to the bytes exists
//! while they can change. A racing read gives an arbitrary number, which is checked like any other if it then serves as
//! an address.
#![allow(unsafe_code)]

mod allocation;
mod offsets;
mod relaxed;

pub use allocation::Allocation;
pub use offsets::{Group, Offsets, Pointer, Pointers};

use super::buffer::filled_with;
use bytemuck::Pod;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use warpcheck_ir::Result;

/// The spare bytes after a workgroup's own buffer, so that a SIMD access may run past its end.
pub const MARGIN: usize = 64;
const CACHE_LINE: usize = 64;

pub struct GlobalBytes {
    /// Unset for as long as the bytes are the `original` ones.
    writable: OnceLock<Allocation>,
    original: Arc<[u8]>,
    frozen: bool,
}

impl GlobalBytes {
    pub fn new(bytes: Allocation) -> GlobalBytes {
        GlobalBytes { writable: bytes.into(), original: Arc::default(), frozen: false }
    }

    /// Shares `original` until the first write. A model's weights are large, and are never written.
    pub fn copy_on_write(original: Arc<[u8]>) -> GlobalBytes {
        GlobalBytes { writable: OnceLock::new(), original, frozen: false }
    }

    /// Must come before a view that is written.
    #[inline(always)]
    pub fn make_writable(&self) {
        self.writable.get_or_init(|| self.original.to_vec().into());
    }

    pub fn get_mut(&mut self) -> &mut Allocation {
        self.make_writable();
        self.writable.get_mut().expect("it was just set")
    }

    pub fn take(&mut self) -> Allocation {
        std::mem::take(self.get_mut())
    }

    /// Frozen bytes are quicker to read, and a write to them panics. No view outlives this call.
    pub fn set_frozen(&mut self, frozen: bool) {
        self.frozen = frozen;
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let Some(bytes) = self.writable.get() else {
            let start = self.original.as_ptr().cast_mut();
            return View { start, len: self.original.len(), sharing: Sharing::Frozen, borrow: PhantomData };
        };
        let sharing = if self.frozen { Sharing::Frozen } else { Sharing::Shared };
        View { start: bytes.start.as_ptr(), len: bytes.len, sharing, borrow: PhantomData }
    }
}

pub struct LocalBytes {
    bytes: Vec<Cell<u8>>,
    /// The bytes at the start that only serve to align the rest.
    padding: usize,
}

impl LocalBytes {
    /// At least `len` zeros and a [`MARGIN`], from the start of a cache line.
    pub fn zeroed(len: usize) -> Result<LocalBytes> {
        let bytes = filled_with(CACHE_LINE + len + MARGIN, Cell::new(0))?;
        Ok(LocalBytes { padding: bytes.as_ptr().addr().wrapping_neg() % CACHE_LINE, bytes })
    }

    pub fn clear(&mut self) {
        self.bytes.fill(Cell::new(0));
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let start = self.bytes.as_ptr().wrapping_add(self.padding).cast_mut().cast();
        View { start, len: self.bytes.len() - self.padding, sharing: Sharing::Owned, borrow: PhantomData }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sharing {
    Owned,
    Frozen,
    Shared,
}

/// The bytes of any buffer. Its own methods move single values; for more, take the [`Bytes`] that suit it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    start: *mut u8,
    len: usize,
    sharing: Sharing,
    borrow: PhantomData<&'a [Cell<u8>]>,
}

impl<'a> View<'a> {
    #[inline(always)]
    fn typed<S>(self) -> Bytes<'a, S> {
        Bytes { start: self.start, len: self.len, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn owned(self) -> Option<Bytes<'a, Owned>> {
        (self.sharing == Sharing::Owned).then(|| self.typed())
    }

    /// For reading, where no other worker can write.
    #[inline(always)]
    pub fn frozen(self) -> Option<Bytes<'a, Frozen>> {
        (self.sharing != Sharing::Shared).then(|| self.typed())
    }

    /// Suits any bytes that may be written.
    #[inline(always)]
    pub fn shared(self) -> Bytes<'a, Shared> {
        assert!(self.sharing != Sharing::Frozen, "only buffers that a kernel never writes are frozen");
        self.typed()
    }

    /// Reads an unsigned integer of 1, 2, 3, 4 or 8 bytes.
    #[inline(always)]
    pub fn read_bits(self, offset: usize, bytes: usize) -> u64 {
        let any = self.typed::<Shared>();
        match bytes {
            1 => any.read::<u8>(offset).into(),
            2 => any.read::<u16>(offset).into(),
            3 => u64::from(any.read::<u16>(offset)) | u64::from(any.read::<u8>(offset + 2)) << 16,
            4 => any.read::<u32>(offset).into(),
            _ => any.read(offset),
        }
    }

    #[inline(always)]
    pub fn write_bits(self, offset: usize, bytes: usize, bits: u64) {
        let writable = self.shared();
        match bytes {
            1 => writable.write(offset, bits as u8),
            2 => writable.write(offset, bits as u16),
            3 => writable.write(offset, [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8]),
            4 => writable.write(offset, bits as u32),
            _ => writable.write(offset, bits),
        }
    }

    pub fn to_vec(self, range: Range<usize>) -> Vec<u8> {
        let any = self.typed::<Shared>();
        let lines = range.clone().step_by(CACHE_LINE).take(range.len() / CACHE_LINE);
        let mut copy = lines.map(|at| any.read::<[u8; CACHE_LINE]>(at)).collect::<Vec<_>>().into_flattened();
        let rest = range.start + copy.len()..range.end;
        copy.extend(rest.map(|at| any.read::<u8>(at)));
        copy
    }

    /// Overwrites the first bytes with these.
    pub fn copy_from(self, bytes: &[u8]) {
        let writable = self.shared();
        let (lines, rest) = bytes.as_chunks::<CACHE_LINE>();
        for (at, &line) in (0..).step_by(CACHE_LINE).zip(lines) {
            writable.write(at, line);
        }
        for (at, &byte) in (lines.len() * CACHE_LINE..).zip(rest) {
            writable.write(at, byte);
        }
    }

    /// Hints that the bytes at these offsets from `base`, which may be anywhere, will soon be needed.
    #[inline(always)]
    pub fn prefetch(self, base: i64, offsets: &[i32]) {
        for &offset in offsets {
            prefetch(self.start.wrapping_offset(base.wrapping_add(offset.into()) as isize));
        }
    }
}

#[inline(always)]
fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this instruction, and it reads nothing and never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Bytes that are moved in the way that `S` says.
#[derive(Clone, Copy)]
pub struct Bytes<'a, S> {
    start: *mut u8,
    len: usize,
    borrow: PhantomData<(&'a [Cell<u8>], S)>,
}

impl<S: Readable> Bytes<'_, S> {
    /// Panics unless a `T` at this offset is in bounds.
    #[inline(always)]
    fn checked<T>(self, offset: usize) -> *mut T {
        assert!(size_of::<T>() <= self.len && offset <= self.len - size_of::<T>(), "the access was checked");
        self.start.wrapping_add(offset).cast()
    }

    #[inline(always)]
    fn read<T: Pod>(self, offset: usize) -> T {
        // SAFETY: it is in bounds, and the view gave these bytes only for a way that suits them.
        unsafe { S::read(self.checked(offset)) }
    }

    #[inline(always)]
    fn write<T: Pod>(self, offset: usize, value: T)
    where
        S: Writable,
    {
        // SAFETY: it is in bounds, and the view gave these bytes only for a way that suits them.
        unsafe { S::write(self.checked(offset), value) }
    }
}

/// No other worker can reach the bytes.
#[derive(Clone, Copy)]
pub struct Owned;

/// No other worker can write the bytes.
#[derive(Clone, Copy)]
pub struct Frozen;

/// Other workers may write the bytes.
#[derive(Clone, Copy)]
pub struct Shared;

pub trait Readable: Copy {
    /// # Safety
    /// The bytes must be alive, and shared no more widely than this type says.
    #[inline(always)]
    unsafe fn read<T: Pod>(from: *const T) -> T {
        // SAFETY: no other worker writes them, and any bits are a `T`.
        unsafe { from.read_unaligned() }
    }
}

pub trait Writable: Readable {
    /// Whether it is harmless to write back bytes that were just read.
    const IS_EXCLUSIVE: bool;

    /// # Safety
    /// As for [`Readable::read`]. The bytes must be cells, or those of an [`Allocation`].
    unsafe fn write<T: Pod>(to: *mut T, value: T);
}

impl Readable for Owned {}

impl Readable for Frozen {}

impl Readable for Shared {
    #[inline(always)]
    unsafe fn read<T: Pod>(from: *const T) -> T {
        // SAFETY: other workers write these bytes only through `relaxed`.
        unsafe { relaxed::read(from) }
    }
}

impl Writable for Owned {
    const IS_EXCLUSIVE: bool = true;

    #[inline(always)]
    unsafe fn write<T: Pod>(to: *mut T, value: T) {
        // SAFETY: the bytes are cells of this worker's own.
        unsafe { to.write_unaligned(value) }
    }
}

impl Writable for Shared {
    const IS_EXCLUSIVE: bool = false;

    #[inline(always)]
    unsafe fn write<T: Pod>(to: *mut T, value: T) {
        // SAFETY: other workers reach these bytes only through `relaxed`.
        unsafe { relaxed::write(to, value) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::panic::catch_unwind;

    #[test]
    fn an_unaligned_value_may_end_at_the_last_byte() {
        let bytes = GlobalBytes::new(vec![0; 7].into());
        bytes.view().write_bits(3, 4, 0x0403_0201);
        assert_eq!(bytes.view().read_bits(4, 3), 0x04_0302);
    }

    #[test]
    fn a_copy_has_whole_lines_and_the_rest() {
        let bytes = GlobalBytes::new(Vec::from_iter(0..200).into());
        assert_eq!(bytes.view().to_vec(3..150), (3..150).collect::<Vec<u8>>());
    }

    #[test]
    fn shared_bytes_are_copied_only_for_a_write() {
        let original: Arc<[u8]> = Arc::new([1, 2]);
        let bytes = GlobalBytes::copy_on_write(original.clone());
        assert_eq!(bytes.view().start.cast_const(), original.as_ptr());
        bytes.make_writable();
        bytes.view().write_bits(0, 1, 7);
        assert_eq!(bytes.view().to_vec(0..2), [7, 2]);
        assert_eq!(*original, [1, 2]);
    }

    #[test]
    fn nothing_outside_can_be_reached() {
        for (len, offset) in [(7, 4), (3, 0), (8, usize::MAX - 1)] {
            assert!(catch_unwind(|| GlobalBytes::new(vec![0; len].into()).view().read_bits(offset, 4)).is_err());
            assert!(catch_unwind(|| GlobalBytes::new(vec![0; len].into()).view().write_bits(offset, 4, 0)).is_err());
        }
    }

    #[test]
    fn global_bytes_are_either_written_or_read_plainly() {
        let mut bytes = GlobalBytes::new(vec![0; 4].into());
        assert!(bytes.view().frozen().is_none() && bytes.view().owned().is_none());
        bytes.set_frozen(true);
        assert!(bytes.view().frozen().is_some() && bytes.view().owned().is_none());
        assert!(catch_unwind(|| bytes.view().write_bits(0, 4, 0)).is_err());
    }
}
