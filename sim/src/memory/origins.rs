//! Where the undefined bytes of a buffer came from.

use rustc_hash::FxHashMap;
use std::ops::Range;

const PAGE: usize = 1024;

/// A byte with at least one undefined bit.
#[derive(Clone, Copy, Default)]
pub struct UndefinedByte(u32);

impl UndefinedByte {
    /// `origin` has at most 24 bits.
    pub fn new(origin: u32, defined_bits: u8) -> UndefinedByte {
        UndefinedByte(origin << 8 | u32::from(defined_bits))
    }

    /// The origin of the value that was stored there, or zero if nothing was.
    pub fn origin(self) -> u32 {
        self.0 >> 8
    }

    pub fn defined_bits(self) -> u8 {
        self.0 as u8
    }
}

/// Only the pages to which an undefined value was stored take memory.
#[derive(Clone, Default)]
pub struct ByteOrigins(FxHashMap<usize, Box<[UndefinedByte; PAGE]>>);

impl ByteOrigins {
    #[inline]
    pub fn get(&self, byte: usize) -> UndefinedByte {
        self.0.get(&(byte / PAGE)).map(|page| page[byte % PAGE]).unwrap_or_default()
    }

    #[inline]
    pub fn set(&mut self, byte: usize, value: UndefinedByte) {
        let page = self.0.entry(byte / PAGE).or_insert_with(|| Box::new([UndefinedByte::default(); PAGE]));
        page[byte % PAGE] = value;
    }

    pub fn clear(&mut self, bytes: Range<u64>) {
        for (number, within) in super::split_at_pages(bytes, PAGE as u64) {
            if let Some(page) = self.0.get_mut(&number) {
                page[within.start as usize..within.end as usize].fill(UndefinedByte::default());
            }
        }
    }

    /// A copy of the pages that `bytes` lie in.
    pub(super) fn save(&self, bytes: Range<u64>) -> ByteOrigins {
        let numbers = super::split_at_pages(bytes, PAGE as u64).map(|(number, _)| number);
        ByteOrigins(numbers.filter_map(|number| Some((number, self.0.get(&number)?.clone()))).collect())
    }

    pub(super) fn restore(&mut self, bytes: Range<u64>, saved: ByteOrigins) {
        self.clear(bytes);
        self.0.extend(saved.0);
    }
}
