//! Guesses which bytes of global memory will be needed next. A step waits for its own misses, so the processor's
//! prefetchers see too little of what is coming.

use crate::memory::View;
use crate::step::CACHE_LINE;
use std::ops::Range;

/// A buffer of up to this size is taken to stay in the cache.
pub const CACHED_BYTES: u64 = 1 << 20;
/// An access with more bytes than this between its lanes, on average, is taken to leave those unused.
const MAX_GAP: i64 = 256;

/// How a site's base has been moving.
#[derive(Clone, Copy, Default)]
pub struct Stride {
    base: i64,
    last: i64,
    usual: i64,
}

impl Stride {
    /// A guess at the base after this one, if that is in another cache line. A single jump, as to the next workgroup,
    /// does not change the usual stride.
    #[inline(always)]
    pub fn next_base(&mut self, base: i64) -> Option<i64> {
        let distance = base.wrapping_sub(self.base);
        let usual = if distance == self.last { distance } else { self.usual };
        *self = Stride { base, last: distance, usual };
        Some(base.wrapping_add(usual)).filter(|next| (next ^ base) as u64 >= CACHE_LINE as u64)
    }
}

/// The bytes of a buffer that accesses at computed addresses are working their way through, as over the rows of a
/// sparse matrix.
#[derive(Default)]
pub struct Stream {
    fetched: Range<i64>,
}

impl Stream {
    /// Notes that an access of this many lanes lies within `hull`, and fetches as much again after that.
    pub fn advance(&mut self, view: View, hull: Range<i64>, lanes: usize) {
        let size = hull.end - hull.start;
        let wanted = hull.end + size;
        if size > MAX_GAP * lanes as i64 {
            return;
        }
        if !(self.fetched.start..=self.fetched.end + CACHE_LINE).contains(&hull.start) {
            self.fetched = hull;
            return;
        }
        while self.fetched.end < wanted {
            view.prefetch(self.fetched.end, &[0]);
            self.fetched.end += CACHE_LINE;
        }
    }
}
