//! The checks.
//!
//! A launch first runs under the [`Screen`], on all cores. That can only prove it clean or give up. If it gives up, the
//! launch runs again from the start, in a fixed order, under the [`Exact`] checks, which write the report.

pub mod definedness;
mod exact;
mod findings;
mod order;
mod origins;
mod races;
mod screen;

pub use exact::{Exact, History};
pub use findings::{Findings, Key, double_free};
pub use origins::{Origins, Source};
pub use screen::{Claims, Screen};

use crate::mask::{Mask, set_bits};
use crate::memory::Region;
use crate::plan::Site;

pub enum Monitor<'a> {
    Off,
    Screen(Box<Screen<'a>>),
    Exact(Box<Exact>),
}

/// One execution of a site, by lanes that are all within bounds.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub site: &'a Site,
    /// The site's index.
    pub index: u32,
    /// The buffer's number.
    pub number: u32,
    pub region: &'a Region,
    pub base: i64,
    pub offsets: &'a [i64],
    pub lanes: &'a Mask,
}

impl Event<'_> {
    #[inline(always)]
    pub fn offset(&self, lane: usize) -> i64 {
        self.base.wrapping_add(self.offsets[lane])
    }

    /// Visits [`Event::places`], faster where whole words of lanes are active.
    #[inline(always)]
    pub fn each_place(&self, mut visit: impl FnMut(usize, usize)) {
        let (base, stride) = (self.base, self.region.lane_stride() as usize);
        for ((offsets, &bits), first) in self.offsets.chunks(64).zip(&self.lanes.0).zip((0..).step_by(64)) {
            if bits == u64::MAX && stride == 0 {
                for (i, &offset) in offsets.iter().enumerate() {
                    visit(first + i, base.wrapping_add(offset) as usize);
                }
            } else {
                for i in set_bits(bits) {
                    visit(first + i, base.wrapping_add(offsets[i]) as usize + (first + i) * stride);
                }
            }
        }
    }

    /// Each lane, with the place of its first byte among the region's cells.
    #[inline(always)]
    pub fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        let (base, offsets, stride) = (self.base, self.offsets, self.region.lane_stride() as usize);
        self.lanes.lanes().map(move |lane| (lane, base.wrapping_add(offsets[lane]) as usize + lane * stride))
    }
}
