//! How lanes divide a buffer between them.

/// A private buffer has a part for each lane, and a bundle's workgroup buffer one for each workgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parts {
    count: usize,
    /// The logarithm of the lanes that one part serves before the next has its turn.
    shift: u32,
    stride: u64,
}

impl Parts {
    pub const WHOLE: Parts = Parts { count: 1, shift: 0, stride: 0 };
    /// No part starts further in than this.
    pub const FURTHEST: u64 = 1 << 30;

    /// `count` parts of `bytes` each, which serve `grain` lanes in turn. If they get a second turn, `count` is a power
    /// of two, as `grain` always is.
    pub fn new(count: usize, grain: usize, bytes: u64) -> Parts {
        if count == 1 { Parts::WHOLE } else { Parts { count, shift: grain.ilog2(), stride: bytes } }
    }

    /// Where a lane's part starts. A lane that only pads a chunk gets one of the others'.
    #[inline(always)]
    pub fn start(self, lane: usize) -> i32 {
        let part = (lane >> self.shift & (self.count.next_power_of_two() - 1)).min(self.count - 1);
        part as i32 * self.stride as i32
    }

    pub fn last_start(self) -> u64 {
        (self.count as u64 - 1) * self.stride
    }

    /// The bytes of all the parts, if one has `bytes`.
    pub fn total(self, bytes: u64) -> u64 {
        self.last_start() + bytes
    }
}
