//! Which bytes of a buffer hold a defined value.

use super::Bitmap;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

/// A bit for each byte. There is no bitmap, and so no cost, while all bytes are defined or none is.
#[derive(Clone, Debug, Default)]
pub struct DefinedBytes {
    len: u64,
    /// What holds for every byte until there is a bitmap.
    initially: bool,
    bitmap: OnceLock<Bitmap>,
    /// Where [`DefinedBytes::drop_full_bitmap`] last found an undefined byte.
    last_gap: u64,
}

impl DefinedBytes {
    pub fn new(len: u64, defined: bool) -> DefinedBytes {
        DefinedBytes { len, initially: defined, bitmap: OnceLock::new(), last_gap: 0 }
    }

    /// Whether all bytes are known to be defined without a look at any.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.initially && self.bitmap.get().is_none()
    }

    /// A copy for a buffer of `len` bytes, in which any new ones are defined.
    pub(super) fn resized(&self, len: u64) -> DefinedBytes {
        let resized = DefinedBytes::new(len, true);
        let kept = len.min(self.len);
        let mut start = 0;
        while !self.is_full()
            && let Some(gap) = self.bitmap().find(start..kept, false)
        {
            start = self.bitmap().find(gap..kept, true).unwrap_or(kept);
            resized.put_unshared(gap..start, false);
        }
        resized
    }

    /// Whether nothing has been stored yet.
    pub fn is_untouched(&self) -> bool {
        !self.initially && self.bitmap.get().is_none()
    }

    pub fn covers(&self, bytes: Range<u64>) -> bool {
        match self.bitmap.get() {
            Some(bitmap) => bitmap.all(bytes),
            None => self.initially || bytes.is_empty(),
        }
    }

    pub fn first_undefined(&self) -> Option<u64> {
        match self.bitmap.get() {
            Some(bitmap) => bitmap.find(0..self.len, false),
            None => (!self.initially && self.len > 0).then_some(0),
        }
    }

    /// See [`Bitmap::put_unshared`].
    pub fn put_unshared(&self, bytes: Range<u64>, defined: bool) {
        if self.bitmap.get().is_some() || self.initially != defined {
            self.bitmap().put_unshared(bytes, defined);
        }
    }

    pub fn bitmap(&self) -> &Bitmap {
        self.bitmap.get_or_init(|| Bitmap::new(self.len, self.initially))
    }

    /// Defines the bytes that are set in `page`, whose first bit stands for the byte `start`, a multiple of 64.
    pub fn add_page(&mut self, start: u64, page: &Bitmap) {
        if !self.is_full() {
            self.bitmap().add_unshared(start, page);
        }
    }

    /// Drops the bitmap if every byte is defined. The search starts at the last gap, so that many launches which each
    /// fill a little of a buffer scan it once between them.
    pub fn drop_full_bitmap(&mut self) {
        let Some(bitmap) = self.bitmap.get() else { return };
        match bitmap.find(self.last_gap..self.len, false).or_else(|| bitmap.find(0..self.last_gap, false)) {
            Some(gap) => self.last_gap = gap,
            None => *self = DefinedBytes::new(self.len, true),
        }
    }

    /// The words of the bitmap that stand for `bytes`, which start at a multiple of 64.
    pub(super) fn save(&self, bytes: Range<u64>) -> Vec<u64> {
        let words = bytes.start as usize / 64..bytes.end.div_ceil(64) as usize;
        match self.bitmap.get() {
            Some(bitmap) => bitmap.words()[words].iter().map(|word| word.load(Relaxed)).collect(),
            None => vec![if self.initially { u64::MAX } else { 0 }; words.len()],
        }
    }

    pub(super) fn restore(&mut self, start: u64, saved: &[u64]) {
        // With no bitmap, nothing has changed since the words were saved.
        let Some(bitmap) = self.bitmap.get() else { return };
        for (word, &saved) in bitmap.words()[start as usize / 64..].iter().zip(saved) {
            word.store(saved, Relaxed);
        }
    }
}
