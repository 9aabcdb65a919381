//! A bit for each byte of a buffer.

use crate::mask::low_bits;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

#[derive(Debug)]
pub struct Bitmap(Box<[AtomicU64]>);

impl Bitmap {
    pub fn new(len: u64, set: bool) -> Bitmap {
        Bitmap((0..len.div_ceil(64)).map(|_| AtomicU64::new(if set { u64::MAX } else { 0 })).collect())
    }

    pub fn from_words(words: &[u64]) -> Bitmap {
        Bitmap(words.iter().map(|&word| AtomicU64::new(word)).collect())
    }

    pub fn to_words(&self) -> Vec<u64> {
        self.0.iter().map(|word| word.load(Relaxed)).collect()
    }

    /// Whether `test` holds for each word that `bytes` lie in, given the bits of theirs in it.
    #[inline(always)]
    fn every(&self, bytes: Range<u64>, mut test: impl FnMut(&AtomicU64, u64) -> bool) -> bool {
        if bytes.is_empty() {
            return true;
        }
        let (head, tail) = (u64::MAX << (bytes.start % 64), low_bits(((bytes.end - 1) % 64 + 1) as usize));
        match &self.0[(bytes.start / 64) as usize..=((bytes.end - 1) / 64) as usize] {
            [first, middle @ .., last] => {
                test(first, head) && middle.iter().all(|word| test(word, u64::MAX)) && test(last, tail)
            }
            only => test(&only[0], head & tail),
        }
    }

    pub fn all(&self, bytes: Range<u64>) -> bool {
        self.every(bytes, |word, bits| word.load(Relaxed) & bits == bits)
    }

    pub fn none(&self, bytes: Range<u64>) -> bool {
        self.every(bytes, |word, bits| word.load(SeqCst) & bits == 0)
    }

    /// Sets or clears bits. No other thread may be changing the map.
    pub fn put(&self, bytes: Range<u64>, set: bool) {
        self.every(bytes, |word, bits| {
            word.store(if set { word.load(Relaxed) | bits } else { word.load(Relaxed) & !bits }, Relaxed);
            true
        });
    }

    /// The bits of up to 32 bytes, the first lowest, and then some that mean nothing.
    #[inline]
    pub fn marks(&self, first: usize) -> u32 {
        let word = |at: usize| u128::from(self.0.get(at).map_or(0, |word| word.load(Relaxed)));
        ((word(first / 64) | word(first / 64 + 1) << 64) >> (first % 64)) as u32
    }

    /// Replaces the bits of up to 32 bytes. Other threads may be changing others.
    #[inline]
    pub fn put_marks(&self, bytes: Range<usize>, marks: u32) {
        let spread = u64::from(marks).rotate_left(bytes.start as u32 % 64);
        self.every(bytes.start as u64..bytes.end as u64, |word, bits| {
            let changes = (word.load(Relaxed) ^ spread) & bits;
            if changes != 0 {
                word.fetch_xor(changes, Relaxed);
            }
            true
        });
    }

    /// Sets bits that no other thread is looking at, though it may be changing others.
    pub fn set_own(&self, bytes: Range<u64>) {
        self.every(bytes, |word, bits| {
            if bits == u64::MAX {
                word.store(bits, Relaxed);
            } else {
                word.fetch_or(bits, Relaxed);
            }
            true
        });
    }

    /// Sets bits beside other threads.
    pub fn share(&self, bytes: Range<u64>) {
        self.every(bytes, |word, bits| {
            if word.load(SeqCst) & bits != bits {
                word.fetch_or(bits, SeqCst);
            }
            true
        });
    }

    /// Sets bits beside other threads, and gives up with `false` at one that was set already.
    pub fn claim(&self, bytes: Range<u64>) -> bool {
        self.every(bytes, |word, bits| {
            (if bits == u64::MAX { word.swap(bits, SeqCst) } else { word.fetch_or(bits, SeqCst) }) & bits == 0
        })
    }
}

impl Clone for Bitmap {
    fn clone(&self) -> Bitmap {
        Bitmap::from_words(&self.to_words())
    }
}

/// Which bytes of a buffer hold a defined value. It takes no memory while they all agree.
#[derive(Clone, Debug, Default)]
pub struct Written {
    len: u64,
    at_first: bool,
    bits: OnceLock<Bitmap>,
}

impl Written {
    pub fn new(len: u64, written: bool) -> Written {
        Written { len, at_first: written, bits: OnceLock::new() }
    }

    pub fn reset(&mut self) {
        *self = Written::new(self.len, false);
    }

    /// Whether all bytes are written or none is, if that is known without looking.
    #[inline(always)]
    pub fn uniform(&self) -> Option<bool> {
        self.bits.get().is_none().then_some(self.at_first)
    }

    pub fn covers(&self, bytes: Range<u64>) -> bool {
        self.bits.get().map_or(self.at_first || bytes.is_empty(), |bits| bits.all(bytes))
    }

    pub fn put(&self, bytes: Range<u64>, written: bool) {
        if self.uniform() != Some(written) {
            self.bitmap().put(bytes, written);
        }
    }

    pub fn bitmap(&self) -> &Bitmap {
        self.bits.get_or_init(|| Bitmap::new(self.len, self.at_first))
    }

    pub fn add(&mut self, mut more: Bitmap) {
        if self.uniform() == Some(true) {
            return;
        }
        if let Some(before) = self.bits.take() {
            more.0.iter_mut().zip(before.0).for_each(|(word, before)| *word.get_mut() |= before.into_inner());
        }
        self.bits = more.into();
        self.settle();
    }

    /// Drops the map if it is full.
    pub fn settle(&mut self) {
        if self.covers(0..self.len) {
            *self = Written::new(self.len, true);
        }
    }
}
