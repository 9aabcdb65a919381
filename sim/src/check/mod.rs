//! The checks.
//!
//! A launch first runs under the [`Screen`], on all cores. That can only prove it clean or give up. If it gives up, the
//! launch runs again from the start under the [`Exact`] checks, which write the report. They too use all cores as long as
//! the screen finds no race in global memory, and else take the workgroups in order.

mod clock;
mod deferred;
pub mod definedness;
mod exact;
mod findings;
mod flight;
mod log;
mod monitor;
mod order;
mod origins;
mod race_report;
mod races;
mod rivals;
mod screen;

pub use deferred::Context;
pub use exact::{Exact, History};
pub use findings::{Findings, Key, double_free};
pub use monitor::Monitor;
pub use origins::{Origins, Source};
pub use screen::{Claims, Global, Screen};

use crate::mask::{Mask, set_bits};
use crate::memory::Region;
use crate::plan::{Shape, Site};
use std::ops::Range;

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
    /// Each lane's offset from `base`, with the start of its part of the buffer.
    pub places: &'a [i32],
    pub lanes: &'a Mask,
}

impl Event<'_> {
    /// Where a lane is in its own part of the buffer.
    #[inline(always)]
    pub fn offset(&self, lane: usize) -> i64 {
        self.base.wrapping_add(self.places[lane].wrapping_sub(self.region.parts.start(lane)).into())
    }

    /// The site's shape, if it is known and all of it is in bounds.
    fn shape_in_bounds(&self) -> Option<&Shape> {
        self.site.shape.as_deref().filter(|shape| shape.fits(self.base, self.region.size))
    }

    /// The bytes of all the lanes within the site's reach, if they are known and in bounds.
    pub fn ranges_within_reach(&self) -> Option<impl Iterator<Item = Range<u64>> + Clone> {
        let ranges = &self.shape_in_bounds()?.footprint().ranges;
        Some(ranges.iter().map(|range| (self.base + range.start) as u64..(self.base + range.end) as u64))
    }

    /// The logarithm of the largest power of two that divides each lane's place.
    pub fn alignment(&self) -> u32 {
        let mut bits = 0;
        self.each_place(|_, place| bits |= place);
        bits.trailing_zeros()
    }

    /// Whether all the bytes from the first that it may touch to the last are defined.
    pub fn is_amid_defined(&self) -> bool {
        let written = &self.region.written;
        if written.uniform() == Some(true) {
            return true;
        }
        let hull = match self.shape_in_bounds() {
            Some(shape) => {
                let [first, last] = shape.route.places.ends().map(|end| (self.base + i64::from(end)) as u64);
                first..last + u64::from(self.site.bytes)
            }
            None => 0..self.region.parts.total(self.region.size),
        };
        // To look through more would take longer than to look at each lane.
        hull.end - hull.start <= 1 << 16 && written.covers(hull)
    }

    /// Whether every byte that it touches is defined.
    pub fn is_defined(&self) -> bool {
        let written = &self.region.written;
        self.is_amid_defined()
            || self.ranges_within_reach().is_some_and(|mut ranges| ranges.all(|range| written.covers(range)))
            || self
                .lane_places()
                .all(|(_, place)| written.covers(place as u64..place as u64 + u64::from(self.site.bytes)))
    }

    /// Visits [`Event::lane_places`], faster where whole words of lanes are active.
    #[inline(always)]
    pub fn each_place(&self, mut visit: impl FnMut(usize, usize)) {
        let base = self.base;
        for ((places, &bits), first) in self.places.chunks(64).zip(&self.lanes.0).zip((0..).step_by(64)) {
            if bits == u64::MAX {
                for (i, &place) in places.iter().enumerate() {
                    visit(first + i, base.wrapping_add(place.into()) as usize);
                }
            } else {
                for i in set_bits(bits) {
                    visit(first + i, base.wrapping_add(places[i].into()) as usize);
                }
            }
        }
    }

    /// Each lane, with the place of its first byte among the region's cells.
    #[inline(always)]
    pub fn lane_places(&self) -> impl Iterator<Item = (usize, usize)> {
        let (base, places) = (self.base, self.places);
        self.lanes.lanes().map(move |lane| (lane, base.wrapping_add(places[lane].into()) as usize))
    }
}
