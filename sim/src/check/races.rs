//! The race detector.
//!
//! Memory is cut into cells, as large as the accesses so far allow. For each kind of access, a cell keeps two that are
//! not ordered with each other, as far apart as it has seen: whatever races with a third also races with one of them,
//! unless threads synchronise in smaller sets than subgroups and workgroups. A kernel that can do that keeps them all.

use super::Event;
use super::order::{IN_FLIGHT, Order, Stamp};
use crate::mask::set_bits;
use crate::plan::SiteKind;
use rustc_hash::FxHashMap;
use std::ops::Range;
use warpcheck_ir::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Read,
    Write,
    /// A write of a value that is no longer there, so that no later one can be said to store the same.
    Overwritten,
    AtomicRead,
    AtomicWrite,
}

const KINDS: usize = 5;

impl Kind {
    fn of(site: SiteKind) -> Kind {
        match site {
            SiteKind::Load => Kind::Read,
            SiteKind::Store { .. } => Kind::Write,
            _ if site.writes() => Kind::AtomicWrite,
            _ => Kind::AtomicRead,
        }
    }

    /// A bit for each of the two planes of each kind that it conflicts with.
    fn rivals(self) -> u16 {
        use Kind::*;
        let kinds: &[Kind] = match self {
            Read => &[Write, Overwritten, AtomicWrite],
            Write | Overwritten => &[Read, Write, Overwritten, AtomicRead, AtomicWrite],
            AtomicRead => &[Write, Overwritten],
            AtomicWrite => &[Read, Write, Overwritten],
        };
        kinds.iter().fold(0, |planes, &kind| planes | kind.planes())
    }

    fn planes(self) -> u16 {
        3 << (2 * self as u16)
    }
}

/// Whether two such accesses race, unless something orders them.
pub fn conflict(one: SiteKind, other: SiteKind) -> bool {
    Kind::of(one).rivals() & Kind::of(other).planes() != 0
}

/// One execution of a site.
#[derive(Clone, Copy)]
pub struct Moment {
    pub workgroup: u64,
    pub time: u64,
    pub span: Span,
    pub verb: &'static str,
    pub is_store: bool,
    settles: bool,
}

/// A moment's number above 16 bits of thread. Zero is none.
type Record = u64;

pub struct Conflict {
    pub earlier: Moment,
    pub earlier_thread: usize,
    pub thread: usize,
    pub offset: i64,
}

const PAGE: usize = 512;

#[derive(Default)]
struct Page {
    used: u16,
    planes: [Option<Box<[Record; PAGE]>>; 2 * KINDS],
}

impl Page {
    #[inline(always)]
    fn get(&self, plane: usize, cell: usize) -> Record {
        self.planes[plane].as_ref().map_or(0, |records| records[cell % PAGE])
    }

    #[inline(always)]
    fn set(&mut self, plane: usize, cell: usize, record: Record) {
        self.used |= 1 << plane;
        self.planes[plane].get_or_insert_with(|| Box::new([0; PAGE]))[cell % PAGE] = record;
    }
}

/// The cells of one buffer.
struct Shadow {
    /// The logarithm of a cell's bytes.
    shift: u32,
    pages: Vec<Option<Box<Page>>>,
    /// By cell, the records that had no room in a plane, with their kinds.
    spilled: FxHashMap<usize, [Vec<Record>; KINDS]>,
}

#[inline(always)]
fn page_of(pages: &mut Vec<Option<Box<Page>>>, cell: usize) -> &mut Page {
    if pages.len() <= cell / PAGE {
        pages.resize_with(cell / PAGE + 1, || None);
    }
    pages[cell / PAGE].get_or_insert_default()
}

impl Shadow {
    /// Cuts the cells to `1 << shift` bytes.
    #[cold]
    fn refine(&mut self, shift: u32) {
        let finer = std::mem::replace(&mut self.shift, shift) - shift;
        let parts = |cell: usize| cell << finer..(cell + 1) << finer;
        for (number, page) in
            std::mem::take(&mut self.pages).into_iter().enumerate().filter_map(|(number, page)| Some((number, page?)))
        {
            for (plane, cell) in set_bits(page.used.into()).flat_map(|plane| (0..PAGE).map(move |cell| (plane, cell))) {
                let record = page.get(plane, cell);
                parts(number * PAGE + cell)
                    .filter(|_| record != 0)
                    .for_each(|part| page_of(&mut self.pages, part).set(plane, part, record));
            }
        }
        let spilled = std::mem::take(&mut self.spilled).into_iter();
        self.spilled =
            spilled.flat_map(|(cell, records)| parts(cell).map(move |part| (part, records.clone()))).collect();
    }
}

/// The moments that records can still refer to.
struct Moments {
    first: u64,
    list: Vec<Moment>,
}

impl Moments {
    #[inline(always)]
    fn get(&self, record: Record) -> Option<(&Moment, Stamp)> {
        let moment = self.list.get((record >> 16).wrapping_sub(self.first) as usize)?;
        Some((
            moment,
            Stamp {
                workgroup: moment.workgroup,
                thread: record as u16 as usize,
                time: moment.time,
                settles: moment.settles,
            },
        ))
    }

    /// Keeps `record` in one of the two planes of `kind`, or else gives back the one for which there is no room.
    #[inline(always)]
    fn keep(&self, order: &Order, page: &mut Page, kind: Kind, cell: usize, record: Record) -> Option<Record> {
        let (plane, (_, new)) = (2 * kind as usize, self.get(record)?);
        let is_own = new.workgroup == order.workgroup;
        let rival = |plane: usize| {
            let (_, stamp) = self.get(page.get(plane, cell))?;
            // An overwritten record is not new, so what precedes its thread by now may not precede it.
            let in_time = kind != Kind::Overwritten || stamp.time <= new.time;
            let covered = is_own && in_time && (stamp.settles || !new.settles) && order.precedes(stamp, new.thread);
            (!covered).then_some(stamp)
        };
        let Some(first) = rival(plane) else {
            page.set(plane, cell, record);
            return None;
        };
        let Some(second) = rival(plane + 1) else {
            page.set(plane + 1, cell, record);
            return None;
        };
        let distance = |other: Stamp| {
            (other.workgroup != first.workgroup, order.subgroup_of(other.thread) != order.subgroup_of(first.thread))
        };
        if distance(new) <= distance(second) {
            return Some(record);
        }
        let displaced = page.get(plane + 1, cell);
        page.set(plane + 1, cell, record);
        Some(displaced)
    }
}

pub struct Races {
    moments: Moments,
    shadows: FxHashMap<u32, Shadow>,
    keeps_all: bool,
}

impl Races {
    pub fn new(keeps_all: bool) -> Races {
        Races { moments: Moments { first: 1, list: Vec::new() }, shadows: FxHashMap::default(), keeps_all }
    }

    /// Forgets every access so far, which all later ones must be known to follow.
    pub fn forget(&mut self) {
        self.moments.first += self.moments.list.len() as u64;
        self.moments.list.clear();
        self.shadows.values_mut().for_each(|shadow| shadow.spilled.clear());
    }

    /// Makes it as it was when new. Cells that earlier accesses have cut finer would change some counts.
    pub fn reset(&mut self) {
        *self = Races::new(self.keeps_all);
    }

    /// The number that the next access gets.
    pub fn next_moment(&self) -> u64 {
        self.moments.first + self.moments.list.len() as u64
    }

    /// An asynchronous store has landed.
    pub fn land(&mut self, moment: u64, time: u64) {
        self.moments.list[(moment - self.moments.first) as usize].time = time;
    }

    /// Notes an access, and reports the earlier ones that it races with.
    ///
    /// For a store, `store` is given each lane, its place and a part of its bytes, and tells whether memory held those
    /// already. If it cannot tell, only the lanes of this same store are taken to agree.
    pub fn access(
        &mut self,
        order: &Order,
        event: &Event,
        mut store: impl FnMut(usize, usize, Range<usize>) -> Option<bool>,
        mut report: impl FnMut(Conflict),
    ) {
        let (site, number) = (event.site, self.next_moment());
        let (kind, bytes) = (Kind::of(site.kind), site.bytes as usize);
        let time = if site.kind.is_asynchronous() { IN_FLIGHT } else { order.now };
        self.moments.list.push(Moment {
            workgroup: order.workgroup,
            time,
            span: site.span,
            verb: site.kind.verb(),
            is_store: kind == Kind::Write,
            settles: site.settles,
        });

        let shift = event.alignment().min((bytes | 16).trailing_zeros());
        let shadow = self.shadows.entry(event.number).or_insert_with(|| Shadow {
            shift,
            pages: Vec::new(),
            spilled: FxHashMap::default(),
        });
        if shift < shadow.shift {
            shadow.refine(shift);
        }
        let (moments, shift, all_rivals) = (&self.moments, shadow.shift, kind.rivals());
        for (thread, place) in event.lane_places() {
            let mut reported = None;
            for at in (0..bytes >> shift).map(|cell| cell << shift) {
                let (cell, same) = (
                    (place + at) >> shift,
                    if kind == Kind::Write { store(thread, place, at..at + (1 << shift)) } else { Some(false) },
                );
                let page = page_of(&mut shadow.pages, cell);
                // Most cells of an output are touched once.
                if set_bits(page.used.into()).all(|plane| page.get(plane, cell) < moments.first << 16)
                    && shadow.spilled.is_empty()
                {
                    page.set(2 * kind as usize, cell, number << 16 | thread as u64);
                    continue;
                }
                let spilled = if shadow.spilled.is_empty() { None } else { shadow.spilled.get_mut(&cell) };
                let rivals = if same == Some(true) { all_rivals & !Kind::Write.planes() } else { all_rivals };
                let mut check = |record: Record| {
                    let Some((&earlier, stamp)) = moments.get(record) else { return false };
                    let races = !order.precedes(stamp, thread) && (same.is_some() || record >> 16 != number);
                    if races && reported.replace(earlier.span) != Some(earlier.span) {
                        report(Conflict { earlier, earlier_thread: stamp.thread, thread, offset: (place + at) as i64 });
                    }
                    races
                };
                set_bits((page.used & rivals).into()).for_each(|plane| _ = check(page.get(plane, cell)));
                for (_, records) in spilled
                    .iter()
                    .flat_map(|kinds| kinds.iter().enumerate())
                    .filter(|(kind, _)| rivals >> (2 * kind) & 1 != 0)
                {
                    _ = records.iter().any(|&record| check(record));
                }

                let mut homeless = smallvec::SmallVec::<[(Kind, Record); 3]>::new();
                if kind == Kind::Write && same != Some(true) && page.used & Kind::Write.planes() != 0 {
                    for plane in set_bits((page.used & Kind::Write.planes()).into()) {
                        let old = page.get(plane, cell);
                        if same.is_none() && old >> 16 == number {
                            continue;
                        }
                        homeless.extend(
                            moments
                                .keep(order, page, Kind::Overwritten, cell, old)
                                .map(|record| (Kind::Overwritten, record)),
                        );
                        page.set(plane, cell, 0);
                    }
                    if let Some([_, writes, overwritten, ..]) = spilled {
                        overwritten.append(writes);
                    }
                }
                homeless.extend(
                    moments.keep(order, page, kind, cell, number << 16 | thread as u64).map(|record| (kind, record)),
                );
                for (kind, record) in homeless.into_iter().filter(|_| self.keeps_all) {
                    shadow.spilled.entry(cell).or_default()[kind as usize].push(record);
                }
            }
        }
    }
}
