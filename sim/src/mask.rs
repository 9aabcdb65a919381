//! Sets of a workgroup's lanes.

use std::ops::{BitAnd, BitOr, Range, Sub};

/// The most threads that a workgroup can have.
pub const MAX_LANES: usize = 1024;
/// The lanes that one SIMD step works on.
pub const CHUNK: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(align(32))]
pub struct Mask(pub [u64; MAX_LANES / 64]);

impl Mask {
    pub const NONE: Mask = Mask([0; MAX_LANES / 64]);
    pub const ALL: Mask = Mask([u64::MAX; MAX_LANES / 64]);

    #[inline]
    pub fn of_range(lanes: Range<usize>) -> Mask {
        let below = |end: usize, word: usize| low_bits(end.saturating_sub(word * 64).min(64));
        Mask(std::array::from_fn(|word| below(lanes.end, word) & !below(lanes.start, word)))
    }

    pub fn of_words(words: &[u64]) -> Mask {
        let mut mask = Mask::NONE;
        mask.0[..words.len()].copy_from_slice(words);
        mask
    }

    #[inline(always)]
    pub fn has(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, has: bool) {
        let word = &mut self.0[lane / 64];
        *word = *word & !(1 << (lane % 64)) | u64::from(has) << (lane % 64);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Whether it has all the lanes of `other`.
    #[inline(always)]
    pub fn covers(&self, other: &Mask) -> bool {
        (*other - *self).is_empty()
    }

    #[inline(always)]
    pub fn count(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    #[inline(always)]
    pub fn lanes(&self) -> Lanes<'_> {
        Lanes { words: &self.0, next: 0, bits: 0 }
    }

    pub fn of_lane(lane: usize) -> Mask {
        Mask::of_range(lane..lane + 1)
    }

    /// All the lanes of each group of `size` that has one of these.
    pub fn whole_groups(&self, size: usize) -> Mask {
        Mask(self.0.map(|word| {
            let groups = (0..64).step_by(size).map(|first| low_bits(size) << first);
            groups.filter(|group| word & group != 0).fold(0, |all, group| all | group)
        }))
    }

    /// Divides the lanes into sets that have the same `key`, in the order of their first lanes.
    pub fn group_by<K: PartialEq>(self, key: impl Fn(usize) -> K) -> impl Iterator<Item = (K, Mask)> {
        let mut remaining = self;
        std::iter::from_fn(move || {
            let first = key(remaining.first()?);
            let alike = remaining.filter(|lane| key(lane) == first);
            remaining = remaining - alike;
            Some((first, alike))
        })
    }

    #[inline]
    pub fn first(&self) -> Option<usize> {
        self.lanes().next()
    }

    /// From its first lane to its last, unless it is empty.
    pub fn hull(&self) -> Option<Range<usize>> {
        let last_word = self.0.iter().rposition(|&word| word != 0)?;
        Some(self.first()?..64 * last_word + bit_length(self.0[last_word]))
    }

    #[inline(always)]
    pub fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> Mask {
        let mut kept = Mask::NONE;
        for (word, &bits) in self.0.iter().enumerate() {
            kept.0[word] = set_bits(bits).fold(0, |kept, bit| kept | u64::from(keep(word * 64 + bit)) << bit);
        }
        kept
    }

    /// The bits of `size` lanes from `first`, which is a multiple of `size`, a power of two up to 64.
    #[inline(always)]
    pub fn part(&self, first: usize, size: usize) -> u64 {
        self.0[first / 64] >> (first % 64) & low_bits(size)
    }

    #[inline(always)]
    pub fn chunk_bits(&self) -> &[u16; MAX_LANES / CHUNK] {
        bytemuck::cast_ref(&self.0)
    }

    #[inline(always)]
    pub fn chunk_bits_mut(&mut self) -> &mut [u16; MAX_LANES / CHUNK] {
        bytemuck::cast_mut(&mut self.0)
    }

    /// The chunks from the first lane's to the last lane's, all of which lie in the first `words` words.
    #[inline(always)]
    pub fn chunks(&self, words: usize) -> Range<usize> {
        let words = &self.0[..words];
        let Some(first) = words.iter().position(|&word| word != 0) else { return 0..0 };
        let last = words.iter().rposition(|&word| word != 0).unwrap_or(first);
        let start = first * 64 + words[first].trailing_zeros() as usize;
        let end = last * 64 + bit_length(words[last]);
        start / CHUNK..end.div_ceil(CHUNK)
    }

    #[inline(always)]
    pub fn zip(&self, other: &Mask, f: impl Fn(u64, u64) -> u64) -> Mask {
        let mut result = *self;
        for word in 0..result.0.len() {
            result.0[word] = f(self.0[word], other.0[word]);
        }
        result
    }
}

#[inline(always)]
pub fn low_bits(count: usize) -> u64 {
    u64::MAX.checked_shr(64 - count as u32).unwrap_or(0)
}

/// One more than the position of the highest set bit, or zero if none is set.
#[inline(always)]
pub fn bit_length(bits: u64) -> usize {
    64 - bits.leading_zeros() as usize
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

pub struct Lanes<'a> {
    words: &'a [u64; MAX_LANES / 64],
    next: usize,
    bits: u64,
}

impl Iterator for Lanes<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.bits = *self.words.get(self.next)?;
            self.next += 1;
        }
        let lane = (self.next - 1) * 64 + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(lane)
    }
}

impl FromIterator<usize> for Mask {
    fn from_iter<I: IntoIterator<Item = usize>>(lanes: I) -> Mask {
        let mut mask = Mask::NONE;
        for lane in lanes {
            mask.insert(lane);
        }
        mask
    }
}

impl BitAnd for Mask {
    type Output = Mask;

    #[inline(always)]
    fn bitand(self, other: Mask) -> Mask {
        self.zip(&other, |a, b| a & b)
    }
}

impl BitOr for Mask {
    type Output = Mask;

    #[inline(always)]
    fn bitor(self, other: Mask) -> Mask {
        self.zip(&other, |a, b| a | b)
    }
}

impl Sub for Mask {
    type Output = Mask;

    #[inline(always)]
    fn sub(self, other: Mask) -> Mask {
        self.zip(&other, |a, b| a & !b)
    }
}
