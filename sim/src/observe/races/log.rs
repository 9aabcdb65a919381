//! A compact record of what a workgroup did, which also serves as the key under which its verdict is remembered.
//!
//! An access with a known shape takes only its site and one offset. Workgroups repeat each other, and loops repeat
//! themselves, so most logs have been seen before.

use super::outline::{Entry, Outline, Packed};
use crate::exec::{Access, SyncEvent};
use crate::mask::{CHUNK, MAX_LANES, Mask};
use crate::observe::Regions;
use crate::step::{Footprint, Plan, Registers, Site, Step};
use std::borrow::Cow;
use std::ops::Range;

/// How far back a sync is compared with the ones before it.
const SYNCS_COMPARED: usize = 4;

/// All of a log but the values that it stored.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct LogKey {
    pub outline: Outline,
    /// In the order of their entries: each mask, and the places of each access that has no shape.
    pub details: Vec<u64>,
}

impl LogKey {
    /// In 64-bit words.
    pub fn size(&self) -> usize {
        self.outline.words().len() + self.details.len()
    }
}

pub struct Log<'a> {
    plan: &'a Plan,
    pub key: LogKey,
    /// If values are logged, each word of each store, for the chunks that have its lanes.
    stored: Vec<u32>,
}

/// An entry with its details.
pub enum Event<'a> {
    Access(LoggedAccess<'a>),
    /// With its lanes, unless all took part.
    Sync(SyncEvent, Option<Mask>),
    Renew(u32),
    Bytes {
        buffer: u32,
        bytes: Range<u64>,
        writes: bool,
    },
}

pub struct LoggedAccess<'a> {
    pub site: &'a Site,
    pub site_index: u32,
    pub buffer: u32,
    pub base: i64,
    pub places: &'a [i32],
    /// The active lanes, unless they were all those within the site's reach.
    pub mask: Option<Mask>,
    stored: &'a [u32],
    /// The lanes that `stored` has each word for.
    stored_lanes: Range<usize>,
}

impl LoggedAccess<'_> {
    pub fn lanes(&self) -> &Mask {
        self.mask.as_ref().unwrap_or(&self.site.reach)
    }

    /// The access as these lanes would make it.
    pub fn by<'a>(&'a self, lanes: &'a Mask, regions: Regions<'a>) -> Access<'a> {
        let LoggedAccess { site, site_index, buffer, base, places, .. } = *self;
        Access { site, site_index, buffer, region: regions.get(buffer), base, places, lanes }
    }

    /// The bytes that it touched, counted from its base. The lanes that never use what they load are left out.
    pub fn footprint(&self) -> Cow<'_, Footprint> {
        self.footprint_of(&self.site.demanded(self.lanes()))
    }

    /// The bytes that these lanes have at its places, counted from its base.
    pub fn footprint_of(&self, lanes: &Mask) -> Cow<'_, Footprint> {
        match &self.site.shape {
            Some(shape) if *lanes == self.site.reach => Cow::Borrowed(shape.footprint()),
            Some(shape) if self.site.reach.covers(lanes) => Cow::Owned(shape.footprint_of(lanes)),
            _ => Cow::Owned(Footprint::of(self.places, lanes, self.site.bytes)),
        }
    }

    /// One of the bytes that a lane stored. The log must have values.
    pub fn stored_byte(&self, lane: usize, index: usize) -> u8 {
        let word = self.stored[index / 4 * self.stored_lanes.len() + lane - self.stored_lanes.start];
        word.to_le_bytes()[index % 4]
    }
}

impl<'a> Log<'a> {
    pub fn new(plan: &'a Plan) -> Log<'a> {
        Log { plan, key: LogKey::default(), stored: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.key.outline.words().is_empty()
    }

    /// In 64-bit words.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.key.size() + self.stored.len() / 2
    }

    pub fn clear(&mut self) {
        self.key.outline.clear();
        self.key.details.clear();
        self.stored.clear();
    }

    pub fn append(&mut self, other: &Log) {
        self.key.outline.append(&other.key.outline);
        self.key.details.extend(&other.key.details);
        self.stored.extend(&other.stored);
    }

    #[inline(always)]
    fn mask_words(&self) -> usize {
        self.plan.threads().div_ceil(64)
    }

    fn lanes_of_chunks(&self, lanes: &Mask) -> Range<usize> {
        let chunks = lanes.chunks(self.mask_words());
        chunks.start * CHUNK..chunks.end * CHUNK
    }

    #[inline(always)]
    pub fn push_access(&mut self, access: &Access) {
        let masked = !access.lanes.covers(&access.site.reach);
        let Access { site_index: site, buffer, base, .. } = *access;
        self.key.outline.push(Packed::of(Entry::Access { site, buffer, base, masked }));
        if masked {
            self.key.details.extend(&access.lanes.0[..self.mask_words()]);
        }
        if access.site.shape.is_none() {
            let pairs = access.places[..self.plan.threads().next_multiple_of(2)].as_chunks().0;
            self.key.details.extend(pairs.iter().map(|&pair| bytemuck::cast::<[i32; 2], u64>(pair)));
        }
    }

    /// [`Log::push_access`] for lanes that may have changed places, and are then logged at their `homes`.
    #[inline(always)]
    pub fn push_moved_access(&mut self, access: &Access, homes: Option<&[u32]>) {
        match homes {
            Some(homes) => self.push_at_homes(access, homes),
            None => self.push_access(access),
        }
    }

    #[inline(never)]
    fn push_at_homes(&mut self, access: &Access, homes: &[u32]) {
        let mut lanes = Mask::NONE;
        let mut places = [0; MAX_LANES];
        for lane in access.lanes.lanes() {
            lanes.insert(homes[lane] as usize);
            places[homes[lane] as usize] = access.places[lane];
        }
        self.push_access(&Access { lanes: &lanes, places: &places, ..*access });
    }

    /// [`Log::push_access`], with the values of a store. A log must have the values of all its stores, or of none.
    pub fn push_access_with_values(&mut self, access: &Access, registers: &Registers, step: &Step) {
        self.push_access(access);
        if access.site.kind.is_store() {
            let lanes = self.lanes_of_chunks(access.lanes);
            for &word in access.site.stored(step).values {
                self.stored.extend_from_slice(&registers.of(word)[lanes.clone()]);
            }
        }
    }

    #[inline(always)]
    pub fn push_sync(&mut self, event: SyncEvent, lanes: &Mask) {
        let masked = !lanes.covers(&self.plan.lanes);
        let entry = Packed::of(Entry::Sync { event, masked });
        let mask = if masked { &lanes.0[..self.mask_words()] } else { &[] };
        if !self.would_be_redundant(entry, mask) {
            self.key.outline.push(entry);
            self.key.details.extend(mask);
        }
    }

    /// To repeat a barrier or a subgroup op with no access in between orders nothing new, and loops do that often.
    #[inline(always)]
    fn would_be_redundant(&self, entry: Packed, mask: &[u64]) -> bool {
        if !entry.only_orders() {
            return false;
        }
        let mut earlier = self.key.outline.entries().rev();
        if !mask.is_empty() {
            return earlier.next() == Some(entry) && self.key.details.ends_with(mask);
        }
        earlier.take_while(|earlier| earlier.only_orders()).take(SYNCS_COMPARED).any(|earlier| earlier == entry)
    }

    /// Logs only which bytes an access to the workgroup's own memory needs or makes defined, which takes far fewer
    /// words than its places do. A read is taken to need all of its hull.
    pub fn push_bytes(&mut self, access: &Access) {
        let Some(hull) = access.exact_hull() else { return };
        let writes = access.site.kind.is_store();
        let mut push = |bytes: Range<u64>| {
            let entry =
                Entry::Bytes { buffer: access.buffer, start: bytes.start as u32, end: bytes.end as u32, writes };
            self.key.outline.push(Packed::of(entry));
        };
        // The lanes of a copy never overlap.
        let is_dense = hull.len() as u64 == access.lanes.count() * u64::from(access.site.bytes);
        if is_dense || !writes { push(hull.start as u64..hull.end as u64) } else { access.for_each_range(push) }
    }

    pub fn push_renew(&mut self, buffer: u32) {
        self.key.outline.push(Packed::of(Entry::Renew { buffer }));
    }

    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        let mut details = &self.key.details[..];
        let mut stored = &self.stored[..];
        self.key.outline.entries().map(move |entry| {
            let mut take = |words: usize| details.split_off(..words).expect("it was logged");
            match entry.unpack() {
                Entry::Renew { buffer } => Event::Renew(buffer),
                Entry::Bytes { buffer, start, end, writes } => {
                    Event::Bytes { buffer, bytes: start.into()..end.into(), writes }
                }
                Entry::Sync { event, masked } => {
                    Event::Sync(event, masked.then(|| Mask::of_words(take(self.mask_words()))))
                }
                Entry::Access { site: site_index, buffer, base, masked } => {
                    let site = &self.plan.sites[site_index as usize];
                    let mask = masked.then(|| Mask::of_words(take(self.mask_words())));
                    let places = match &site.shape {
                        Some(shape) => shape.places(),
                        None => bytemuck::cast_slice(take(self.plan.threads().div_ceil(2))),
                    };
                    let has_values = site.kind.is_store() && !stored.is_empty();
                    let stored_lanes =
                        if has_values { self.lanes_of_chunks(mask.as_ref().unwrap_or(&site.reach)) } else { 0..0 };
                    let stored = stored.split_off(..stored_lanes.len() * site.words()).expect("it was logged");
                    Event::Access(LoggedAccess { site, site_index, buffer, base, places, mask, stored, stored_lanes })
                }
            }
        })
    }

    pub fn accesses(&self) -> impl Iterator<Item = LoggedAccess<'_>> {
        self.events().filter_map(|event| if let Event::Access(access) = event { Some(access) } else { None })
    }
}
