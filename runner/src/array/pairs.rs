//! Walks two arrays side by side.

use super::Array;
use super::element::{bits_at, specialised};
use std::ops::Range;
use warpcheck_ir::Type;

/// How many elements are compared as bytes at a time.
const BLOCK: usize = 256;

/// The bits of a computed and of an expected array at one index.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub element: Type,
    pub index: usize,
    pub got: u64,
    pub want: u64,
}

impl Pair {
    #[inline(always)]
    pub fn at(got: &Array, want: &Array, index: usize) -> Pair {
        Pair { element: want.element, index, got: got.bits(index), want: want.bits(index) }
    }

    /// Visits the elements at `indices` of two arrays of one type. It may skip those that are written and equal.
    #[inline(always)]
    pub fn for_each(got: &Array, want: &Array, indices: Range<usize>, mut visit: impl FnMut(Pair)) {
        if got.is_packed() || want.is_packed() {
            for index in indices {
                visit(Pair::at(got, want, index));
            }
            return;
        }
        for first in indices.clone().step_by(BLOCK) {
            let end = indices.end.min(first + BLOCK);
            let bytes = got.offset(first)..got.offset(end);
            let got_bytes = &got.bytes()[bytes.clone()];
            let want_bytes = &want.bytes()[bytes.clone()];
            if got_bytes == want_bytes && got.buffer.is_written(bytes) {
                continue;
            }
            specialised(
                got.element,
                #[inline(always)]
                |element| {
                    for i in 0..end - first {
                        let got = bits_at(element, got_bytes, i);
                        let want = bits_at(element, want_bytes, i);
                        visit(Pair { element, index: first + i, got, want });
                    }
                },
            );
        }
    }
}
