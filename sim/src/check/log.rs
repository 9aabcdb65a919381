//! A compact record of accesses, which also serves as the key to remember its verdict by.

use crate::check::Event;
use crate::mask::Mask;
use crate::plan::Site;
use warpcheck_ir::{Ordering, Scope};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    Barrier {
        fences: bool,
    },
    SubgroupsSync,
    Renew(u32),
    /// Every thread closes a group of asynchronous stores, or waits until this many groups are left.
    Commit,
    Wait(u32),
}

pub enum Entry<'a> {
    Marker(Marker),
    LanesMeet {
        first: usize,
        bits: u64,
        whole: bool,
    },
    Fence {
        lanes: Mask,
        ordering: Ordering,
        scope: Scope,
    },
    Access(Logged<'a>),
    /// An atomic on other memory, which counts only for the order that it makes.
    Relay(Logged<'a>),
}

pub struct Logged<'a> {
    pub site: &'a Site,
    pub index: u32,
    pub number: u32,
    pub base: i64,
    pub places: &'a [i32],
    /// The active lanes, if they were not all those within the site's reach.
    pub mask: Option<Mask>,
}

impl Logged<'_> {
    pub fn lanes(&self) -> &Mask {
        self.mask.as_ref().unwrap_or(&self.site.reach)
    }

    pub fn event<'a>(&'a self, region: &'a crate::memory::Region, lanes: &'a Mask) -> Event<'a> {
        Event {
            site: self.site,
            index: self.index,
            number: self.number,
            region,
            base: self.base,
            places: self.places,
            lanes,
        }
    }
}

const MASKED: u64 = 1;
const MARKER: u64 = 2;
const MEETING: u64 = 3;
const RELAY: u64 = 1 << 31;
const FENCE: u64 = MARKER | 4;
/// Both in the order in which they are declared.
const SCOPES: [Scope; 4] = [Scope::Thread, Scope::Subgroup, Scope::Workgroup, Scope::Device];
const ORDERINGS: [Ordering; 4] = [Ordering::Relaxed, Ordering::Acquire, Ordering::Release, Ordering::AcquireRelease];

pub struct Log {
    /// For each entry a tag, which holds the site, the buffer and flags, and then the base.
    pub outline: Vec<[u64; 2]>,
    /// The masks and the places that are not known from the sites.
    pub details: Vec<u64>,
    threads: usize,
}

impl Log {
    pub fn new(threads: usize) -> Log {
        Log { outline: Vec::new(), details: Vec::new(), threads }
    }

    pub fn clear(&mut self) {
        self.outline.clear();
        self.details.clear();
    }

    pub fn append(&mut self, other: &Log) {
        self.outline.extend(&other.outline);
        self.details.extend(&other.details);
    }

    /// The words of a mask that have lanes.
    #[inline(always)]
    pub fn mask_words(&self) -> usize {
        self.threads.div_ceil(64)
    }

    pub fn words(&self) -> usize {
        2 * self.outline.len() + self.details.len()
    }

    #[inline(always)]
    pub fn push(&mut self, event: &Event) {
        let masked = !event.lanes.covers(&event.site.reach);
        self.outline
            .push([u64::from(event.index) << 32 | u64::from(event.number) << 2 | u64::from(masked), event.base as u64]);
        if masked {
            self.details.extend(&event.lanes.0[..self.mask_words()]);
        }
        if event.site.shape.is_none() {
            self.details.extend(
                bytemuck::cast_slice(&event.places[..self.threads.next_multiple_of(2)])
                    .iter()
                    .map(|&pair| bytemuck::cast::<[i32; 2], u64>(pair)),
            );
        }
    }

    #[inline(always)]
    pub fn mark(&mut self, marker: Marker) {
        let entry = match marker {
            Marker::Barrier { fences } => [MARKER, !u64::from(fences)],
            Marker::SubgroupsSync => [MARKER, !2],
            Marker::Renew(number) => [MARKER, number.into()],
            Marker::Commit => return self.outline.push([MARKER, !3]),
            Marker::Wait(pending) => return self.outline.push([MARKER, !(4 + u64::from(pending))]),
        };
        // One marker says all that a repeat of it would, and so does a pair, as a loop makes them.
        let mut trailing = self.outline.iter().rev().take_while(|[tag, _]| *tag == MARKER);
        if !trailing.any(|earlier| *earlier == entry) {
            self.outline.push(entry);
        }
    }

    /// The lanes in `bits`, counted from the thread `first`, meet.
    pub fn meet(&mut self, first: usize, bits: u64, whole: bool) {
        let entry = [(first as u64) << 32 | u64::from(whole) << 2 | MEETING, bits];
        let mut trailing = self.outline.iter().rev().take_while(|[tag, _]| tag & 3 == MEETING && tag & 4 != 0);
        if !(whole && trailing.any(|earlier| *earlier == entry)) {
            self.outline.push(entry);
        }
    }

    /// Its base is a detail, so that workgroups still share an outline.
    pub fn relay(&mut self, event: &Event) {
        self.push(&Event { base: 0, ..*event });
        self.outline.last_mut().into_iter().for_each(|[tag, _]| *tag |= RELAY);
        self.details.push(event.base as u64);
    }

    pub fn fence(&mut self, lanes: &Mask, ordering: Ordering, scope: Scope) {
        self.outline.push([FENCE, (ordering as u64) << 2 | scope as u64]);
        self.details.extend(&lanes.0[..self.mask_words()]);
    }

    pub fn entries<'a>(&'a self, sites: &'a [Site]) -> impl Iterator<Item = Entry<'a>> {
        let mut details = &self.details[..];
        self.outline.iter().map(move |&[tag, base]| {
            if tag & 3 == MEETING {
                return Entry::LanesMeet { first: (tag >> 32) as usize, bits: base, whole: tag & 4 != 0 };
            }
            let mut take = |words: usize| details.split_off(..words).expect("it was logged");
            if tag == FENCE {
                let lanes = Mask::of_words(take(self.mask_words()));
                return Entry::Fence {
                    lanes,
                    ordering: ORDERINGS[base as usize >> 2],
                    scope: SCOPES[base as usize & 3],
                };
            }
            if tag & MARKER != 0 {
                return Entry::Marker(match !base {
                    fences @ (0 | 1) => Marker::Barrier { fences: fences == 1 },
                    2 => Marker::SubgroupsSync,
                    3 => Marker::Commit,
                    wait @ 4..=0x1_0000_0003 => Marker::Wait((wait - 4) as u32),
                    _ => Marker::Renew(base as u32),
                });
            }

            let (index, mask) =
                ((tag >> 32) as u32, (tag & MASKED != 0).then(|| Mask::of_words(take(self.mask_words()))));
            let site = &sites[index as usize];
            let places = site
                .shape
                .as_ref()
                .map_or_else(|| bytemuck::cast_slice(take(self.threads.div_ceil(2))), |shape| shape.places());
            let access = Logged { site, index, number: (tag & !RELAY) as u32 >> 2, base: base as i64, places, mask };
            if tag & RELAY == 0 {
                Entry::Access(access)
            } else {
                Entry::Relay(Logged { base: take(1)[0] as i64, ..access })
            }
        })
    }
}

/// Verdicts on logs. It starts afresh when it grows large.
pub struct Verdicts<T> {
    known: rustc_hash::FxHashMap<Box<[u64]>, T>,
    words: usize,
}

impl<T> Default for Verdicts<T> {
    fn default() -> Self {
        Verdicts { known: rustc_hash::FxHashMap::default(), words: 0 }
    }
}

impl<T: Clone> Verdicts<T> {
    const MOST_WORDS: usize = 1 << 20;

    pub fn get(&self, key: &[u64]) -> Option<T> {
        self.known.get(key).cloned()
    }

    /// The verdict holds on to this many `words`.
    pub fn insert(&mut self, key: &[u64], verdict: T, words: usize) {
        if self.words > Self::MOST_WORDS {
            self.known.clear();
            self.words = 0;
        }
        self.words += key.len() + words + 4;
        self.known.insert(key.into(), verdict);
    }
}
