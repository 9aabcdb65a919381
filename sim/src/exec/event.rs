//! What an observer is told of a memory access.

use super::expected_value;
use crate::mask::{Mask, set_bits};
use crate::memory::{Region, View};
use crate::step::{Atomicity, Registers, Shape, Site, SiteKind, Step};
use std::ops::{Deref, Range};
use warpcheck_ir::Update;

/// Where the lanes of one execution of a site are. Except in a fault, they are all in bounds.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub site: &'a Site,
    pub site_index: u32,
    /// The buffer's number.
    pub buffer: u32,
    pub region: &'a Region,
    /// The offset that all lanes share.
    pub base: i64,
    /// Each lane's offset from `base`, with the start of its part of the buffer added.
    pub places: &'a [i32],
    pub lanes: &'a Mask,
}

/// An access as it happens, when its buffer's bytes can be looked at too.
#[derive(Clone, Copy)]
pub struct AccessEvent<'a> {
    pub access: Access<'a>,
    pub view: View<'a>,
}

impl<'a> Deref for AccessEvent<'a> {
    type Target = Access<'a>;

    #[inline(always)]
    fn deref(&self) -> &Access<'a> {
        &self.access
    }
}

impl<'a> AccessEvent<'a> {
    /// The same access, made by these lanes only.
    pub fn by<'b>(&self, lanes: &'b Mask) -> AccessEvent<'b>
    where
        'a: 'b,
    {
        AccessEvent { access: Access { lanes, ..self.access }, view: self.view }
    }
}

/// A byte that lies inside the buffer, of an access that is partly out of bounds.
pub struct ByteInside {
    pub lane: usize,
    /// Its position in the lane's bytes.
    pub index: usize,
    pub address: usize,
}

impl Access<'_> {
    /// Where a lane is in its own part of the buffer.
    #[inline(always)]
    pub fn offset(&self, lane: usize) -> i64 {
        self.base.wrapping_add(self.places[lane].wrapping_sub(self.region.parts.start(lane)).into())
    }

    /// Each lane with its *address*: the position of its first byte among those of all the buffer's parts.
    #[inline(always)]
    pub fn addresses(&self) -> impl Iterator<Item = (usize, usize)> {
        let Access { base, places, .. } = *self;
        self.lanes.lanes().map(move |lane| (lane, base.wrapping_add(places[lane].into()) as usize))
    }

    /// Visits [`Access::addresses`], faster where whole words of lanes are active.
    #[inline(always)]
    pub fn for_each_address(&self, mut visit: impl FnMut(usize, usize)) {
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

    /// The bytes of the lane that has this address.
    #[inline(always)]
    pub fn bytes_at(&self, address: usize) -> Range<u64> {
        address as u64..address as u64 + u64::from(self.site.bytes)
    }

    /// Visits ranges that together are the bytes of the active lanes.
    pub fn for_each_range(&self, mut visit: impl FnMut(Range<u64>)) {
        match self.ranges_within_reach() {
            Some(ranges) if self.lanes.covers(&self.site.reach) => ranges.for_each(visit),
            _ => self.for_each_address(|_, address| visit(self.bytes_at(address))),
        }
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

    /// A range that holds all its bytes.
    pub fn hull(&self) -> Range<u64> {
        let ends = self.shape_in_bounds().map_or_else(|| self.ends_of_places(), |shape| shape.route.places.ends());
        let [first, last] = ends.map(|end| self.base.wrapping_add(end.into()) as u64);
        first..last + u64::from(self.site.bytes)
    }

    fn ends_of_places(&self) -> [i32; 2] {
        let mut lowest = i32::MAX;
        let mut highest = i32::MIN;
        self.for_each_address(|_, address| {
            let place = (address as i64).wrapping_sub(self.base) as i32;
            lowest = lowest.min(place);
            highest = highest.max(place);
        });
        [lowest, highest]
    }

    /// From the first byte of the active lanes to their last, if there are any.
    pub fn exact_hull(&self) -> Option<Range<usize>> {
        if self.lanes.covers(&self.site.reach) && self.shape_in_bounds().is_some() {
            let hull = self.hull();
            return Some(hull.start as usize..hull.end as usize);
        }
        let mut first = usize::MAX;
        let mut last = 0;
        self.for_each_address(|_, address| {
            first = first.min(address);
            last = last.max(address);
        });
        (first <= last).then(|| first..last + self.site.bytes as usize)
    }

    /// The base-2 logarithm of the largest power of two that divides each lane's address.
    pub fn alignment_log2(&self) -> u32 {
        let mut bits = 0;
        self.for_each_address(|_, address| bits |= address);
        bits.trailing_zeros()
    }

    /// After the access, the lanes that have written. Those of a compare-and-exchange that failed have not.
    pub fn writers(&self, registers: &Registers, step: &Step) -> Mask {
        let site = self.site;
        let SiteKind::Atomic(Atomicity { update: Update::CompareExchange { .. }, ty, .. }) = site.kind else {
            return if site.kind.writes() { *self.lanes } else { Mask::NONE };
        };
        let found = |lane: usize| {
            let word = |reg| if site.uniform { registers.scalar(reg) as u32 } else { registers.of(reg)[lane] };
            site.loaded(step).values.iter().rev().fold(0, |bits, &reg| bits << 32 | u64::from(word(reg)))
        };
        self.lanes.filter(|lane| found(lane) == expected_value(registers, site.stored(step).values, ty, lane))
    }

    /// The bytes inside the buffer of a load or a store that is out of bounds. Those are still moved.
    pub fn bytes_inside(&self) -> Vec<ByteInside> {
        let mut inside = Vec::new();
        for lane in self.lanes.lanes() {
            for index in 0..self.site.bytes as usize {
                let offset = self.offset(lane).wrapping_add(index as i64) as u64;
                if offset < self.region.size && !self.site.kind.is_atomic() {
                    let address = offset as usize + self.region.parts.start(lane) as usize;
                    inside.push(ByteInside { lane, index, address });
                }
            }
        }
        inside
    }
}
