//! How lanes divide a buffer between them.

use crate::mask::CHUNK;
use fearless_simd::{i32x16, prelude::*};

/// A private buffer has a part for each lane, and a bundle's workgroup buffer has one for each workgroup.
/// The parts lie side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parts {
    count: usize,
    /// The base-2 logarithm of the consecutive lanes that use one part.
    shift: u32,
    stride: u64,
}

impl Parts {
    pub const WHOLE: Parts = Parts { count: 1, shift: 0, stride: 0 };
    /// No part may start further in than this, so that offsets fit in 32 bits.
    pub const MAX_START: u64 = 1 << 30;

    /// `count` parts of `bytes` each. Lane `l` uses part `l / grain % count`. `grain` is a power of two, and so is
    /// `count` unless there are only `count * grain` lanes.
    pub fn new(count: usize, grain: usize, bytes: u64) -> Parts {
        if count == 1 { Parts::WHOLE } else { Parts { count, shift: grain.ilog2(), stride: bytes } }
    }

    pub fn count(self) -> usize {
        self.count
    }

    /// Which part a lane uses. A lane that only pads a chunk gets the part of another.
    #[inline(always)]
    pub fn of_lane(self, lane: usize) -> usize {
        (lane >> self.shift & (self.count.next_power_of_two() - 1)).min(self.count - 1)
    }

    /// Where a lane's part starts.
    #[inline(always)]
    pub fn start(self, lane: usize) -> i32 {
        self.of_lane(lane) as i32 * self.stride as i32
    }

    /// [`Parts::start`] for each lane of a chunk.
    #[inline(always)]
    pub fn starts<S: Simd>(self, simd: S, chunk: usize) -> i32x16<S> {
        let lanes = i32x16::load_array(simd, std::array::from_fn(|i| i as i32)) + (chunk * CHUNK) as i32;
        let parts = (lanes >> self.shift) & (self.count.next_power_of_two() - 1) as i32;
        parts.min(self.count as i32 - 1) * self.stride as i32
    }

    #[inline(always)]
    pub fn last_start(self) -> u64 {
        (self.count as u64 - 1) * self.stride
    }

    /// The bytes of all the parts, if one has `bytes`.
    pub fn total(self, bytes: u64) -> u64 {
        self.last_start() + bytes
    }
}
