//! A bit for each byte of a buffer, which several workers may change at once.

use crate::mask::low_bits;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Debug)]
pub struct Bitmap(Box<[AtomicU64]>);

impl Bitmap {
    pub fn new(len: u64, set: bool) -> Bitmap {
        let word = if set { u64::MAX } else { 0 };
        Bitmap((0..len.div_ceil(64)).map(|_| AtomicU64::new(word)).collect())
    }

    pub fn from_words(words: &[u64]) -> Bitmap {
        Bitmap(words.iter().map(|&word| AtomicU64::new(word)).collect())
    }

    pub fn to_words(&self) -> Vec<u64> {
        self.0.iter().map(|word| word.load(Relaxed)).collect()
    }

    pub(super) fn words(&self) -> &[AtomicU64] {
        &self.0
    }

    /// Whether `test` holds for each word that has bits of `bytes`. It is given the word and a mask of those bits.
    #[inline(always)]
    fn all_words(&self, bytes: Range<u64>, mut test: impl FnMut(&AtomicU64, u64) -> bool) -> bool {
        if bytes.is_empty() {
            return true;
        }
        let last_byte = bytes.end - 1;
        let head = u64::MAX << (bytes.start % 64);
        let tail = low_bits((last_byte % 64 + 1) as usize);
        match &self.0[(bytes.start / 64) as usize..=(last_byte / 64) as usize] {
            [first, middle @ .., last] => {
                test(first, head) && middle.iter().all(|word| test(word, u64::MAX)) && test(last, tail)
            }
            only => test(&only[0], head & tail),
        }
    }

    #[inline(always)]
    fn for_each_word(&self, bytes: Range<u64>, mut visit: impl FnMut(&AtomicU64, u64)) {
        self.all_words(bytes, |word, bits| {
            visit(word, bits);
            true
        });
    }

    pub fn all(&self, bytes: Range<u64>) -> bool {
        self.all_words(bytes, |word, bits| word.load(Relaxed) & bits == bits)
    }

    /// Whether no bit is set.
    pub fn none(&self, bytes: Range<u64>) -> bool {
        self.all_words(bytes, |word, bits| word.load(Relaxed) & bits == 0)
    }

    /// Whether some bit is set in both.
    pub fn intersects(&self, other: &Bitmap) -> bool {
        self.0.iter().zip(&other.0).any(|(own, theirs)| own.load(Relaxed) & theirs.load(Relaxed) != 0)
    }

    /// Sets the bits that are set in `other`, a map of the bytes from `start`, which is a multiple of 64. No other
    /// worker may be changing this map.
    pub fn add_unshared(&self, start: u64, other: &Bitmap) {
        for (word, added) in self.0[start as usize / 64..].iter().zip(&other.0) {
            word.store(word.load(Relaxed) | added.load(Relaxed), Relaxed);
        }
    }

    /// The first of `bytes` whose bit has this value.
    pub fn find(&self, bytes: Range<u64>, set: bool) -> Option<u64> {
        let mut word_start = bytes.start / 64 * 64;
        let mut found = None;
        self.all_words(bytes, |word, bits| {
            let matching = if set { word.load(Relaxed) } else { !word.load(Relaxed) } & bits;
            if matching != 0 {
                found = Some(word_start + u64::from(matching.trailing_zeros()));
            }
            word_start += 64;
            found.is_none()
        });
        found
    }

    /// Sets or clears bits of a map that no other worker is changing.
    pub fn put_unshared(&self, bytes: Range<u64>, set: bool) {
        self.for_each_word(bytes, |word, bits| {
            let old = word.load(Relaxed);
            word.store(if set { old | bits } else { old & !bits }, Relaxed);
        });
    }

    /// The bits of up to four bytes, the first lowest.
    #[inline]
    pub fn word_bits(&self, bytes: Range<usize>) -> u32 {
        let word = |at: usize| u128::from(self.0.get(at).map_or(0, |word| word.load(Relaxed)));
        let pair = word(bytes.start / 64) | word(bytes.start / 64 + 1) << 64;
        (pair >> (bytes.start % 64)) as u32 & low_bits(bytes.len()) as u32
    }

    /// Replaces the bits of up to four bytes, while other workers may be changing the bits of other bytes.
    #[inline]
    pub fn set_word_bits(&self, bytes: Range<usize>, values: u32) {
        let in_place = u64::from(values).rotate_left(bytes.start as u32 % 64);
        self.for_each_word(bytes.start as u64..bytes.end as u64, |word, bits| {
            let changes = (word.load(Relaxed) ^ in_place) & bits;
            if changes != 0 {
                word.fetch_xor(changes, Relaxed);
            }
        });
    }

    /// Sets bits, while other workers may be changing the bits of other bytes.
    pub fn set(&self, bytes: Range<u64>) {
        self.for_each_word(bytes, |word, bits| {
            if bits == u64::MAX {
                word.store(bits, Relaxed);
            } else {
                word.fetch_or(bits, Relaxed);
            }
        });
    }
}

impl Clone for Bitmap {
    fn clone(&self) -> Bitmap {
        Bitmap::from_words(&self.to_words())
    }
}
