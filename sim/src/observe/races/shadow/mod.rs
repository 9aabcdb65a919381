//! Shadow memory: for each cell of memory, records of the accesses that a later one might race with.
//!
//! # Why two records of each kind are enough
//!
//! A record is dropped when a newer one of its kind **supersedes** it, that is, happens after it. Whatever is unordered
//! with the old access is then unordered with the new one too, so the race is still found.
//!
//! That leaves records that are not ordered with each other, such as the reads of all the threads of a broadcast. In
//! most kernels threads synchronise only as whole subgroups and whole workgroups. There a later access is ordered after
//! all of those records if and only if it is ordered after the two that are **farthest apart**: in different
//! workgroups if any are, or else in different subgroups. Whatever orders those two has taken in all the others. So a
//! cell keeps only two, and a race on it is never missed, though not every pair of ops that race there need be named.
//!
//! Where threads can synchronise in other sets, the argument fails, and the cell keeps them all: see [`Retention`].

mod cells;
mod kind;

pub use kind::AccessKind;

use super::happens_before::{Completion, HappensBefore, OrderedBy, Stamp};
use super::race::{Cause, Party, Race};
use super::releases::orders_through_atomics;
use crate::exec::Access;
use crate::mask::set_bits;
use crate::step::{Plan, Site, SiteKind};
use cells::{Cells, Overflow, Page, Record, slot_bits, slots_of};
use rustc_hash::FxHashMap;
use std::ops::Range;
use warpcheck_ir::{Scope, Span};

/// The base-2 logarithm of the bytes of the largest cell.
const MAX_CELL_LOG2: u32 = 4;
/// An overflow list of this length is worth pruning.
const LONG_OVERFLOW: usize = 32;

/// Which records a cell keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retention {
    /// Of each kind, the two that are farthest apart.
    FarthestTwo,
    /// All that have not been superseded.
    Unordered,
    /// Superseded reads too, so that every load that races is named.
    EveryRead,
}

impl Retention {
    /// The least that finds a race on every cell that has one.
    pub fn for_plan(plan: &Plan) -> Retention {
        let is_irregular = |site: &Site| match site.kind {
            SiteKind::Atomic(atomic) => atomic.scope < Scope::Workgroup,
            kind => kind.is_asynchronous(),
        };
        let keeps_all =
            plan.traits.has_partial_sync || plan.sites.iter().any(is_irregular) || orders_through_atomics(plan);
        if keeps_all { Retention::Unordered } else { Retention::FarthestTwo }
    }
}

/// How the bytes that a lane stores compare with those that were there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overwrite {
    Same,
    Different,
    /// Nothing is known, except that the lanes of this one store agree with each other.
    Unknown,
}

/// One execution of a site, by any number of lanes.
#[derive(Clone, Copy)]
struct Execution {
    site: u32,
    workgroup: u64,
    time: u64,
    completion: Completion,
    serial: u64,
}

/// The executions that records can still refer to.
struct Executions {
    first_number: u64,
    list: Vec<Execution>,
}

impl Executions {
    fn next_number(&self) -> u64 {
        self.first_number + self.list.len() as u64
    }

    #[inline(always)]
    fn get(&self, record: Record) -> Option<(&Execution, Stamp)> {
        let execution = self.list.get(record.execution().wrapping_sub(self.first_number) as usize)?;
        let Execution { workgroup, time, completion, .. } = *execution;
        Some((execution, Stamp { workgroup, thread: record.thread(), time, completion }))
    }
}

pub struct ShadowMemory<'a> {
    sites: &'a [Site],
    retention: Retention,
    executions: Executions,
    buffers: FxHashMap<u32, Cells>,
    /// Whether a vector clock has ever been all that ordered two accesses that matter.
    pub has_relied_on_clocks: bool,
}

impl<'a> ShadowMemory<'a> {
    pub fn new(sites: &'a [Site], retention: Retention) -> ShadowMemory<'a> {
        let executions = Executions { first_number: 1, list: Vec::new() };
        ShadowMemory { sites, retention, executions, buffers: FxHashMap::default(), has_relied_on_clocks: false }
    }

    /// Forgets every access so far. All later ones must be known to happen after them.
    pub fn forget(&mut self) {
        self.executions.first_number = self.executions.next_number();
        self.executions.list.clear();
        for cells in self.buffers.values_mut() {
            cells.overflow.clear();
        }
    }

    /// Records an access, and reports the earlier ones that it races with. `serial` is what a [`Race`] calls it.
    ///
    /// For a store, `overwrite` is given each lane, its address, and a range of its bytes.
    pub fn access(
        &mut self,
        order: &mut HappensBefore,
        access: &Access,
        serial: u64,
        mut overwrite: impl FnMut(usize, usize, Range<usize>) -> Overwrite,
        mut report: impl FnMut(Race),
    ) {
        let site = access.site;
        let users = site.users.as_deref().map_or(*access.lanes, |users| *users & *access.lanes);
        let access = &Access { lanes: &users, ..*access };
        let completion = match site.load_id {
            Some(load) => Completion::MayEndEarly(load),
            None if site.kind.is_asynchronous() => order.start_asynchronous(access.lanes),
            None => Completion::InOrder,
        };
        let number = self.executions.next_number();
        self.executions.list.push(Execution {
            site: access.site_index,
            workgroup: order.workgroup,
            time: order.now,
            completion,
            serial,
        });

        let size_log2 = access.alignment_log2().min(site.bytes.trailing_zeros()).min(MAX_CELL_LOG2);
        let cells = self.buffers.entry(access.buffer).or_insert_with(|| Cells::new(size_log2));
        if size_log2 < cells.size_log2 {
            cells.refine(size_log2);
        }
        let kind = AccessKind::of(site.kind, order.space);
        let conflicting = AccessKind::ALL.into_iter().filter(|&other| kind.may_conflict(other));
        let mut check = Check {
            sites: self.sites,
            retention: self.retention,
            executions: &self.executions,
            order,
            buffer: access.buffer,
            kind,
            conflicting_slots: conflicting.fold(0, |slots, other| slots | slot_bits(other)),
            last_reported: None,
            has_relied_on_clocks: &mut self.has_relied_on_clocks,
        };
        let cell_bytes = 1 << cells.size_log2;
        for (thread, address) in access.addresses() {
            check.last_reported = None;
            for at in (0..site.bytes as usize).step_by(cell_bytes) {
                let overwrite = if kind == AccessKind::Write {
                    overwrite(thread, address, at..at + cell_bytes)
                } else {
                    Overwrite::Different
                };
                check.cell(
                    cells,
                    Touch { address: address + at, record: Record::new(number, thread), overwrite },
                    &mut report,
                );
            }
        }
    }
}

/// One lane's access to one cell.
#[derive(Clone, Copy)]
struct Touch {
    address: usize,
    record: Record,
    overwrite: Overwrite,
}

/// Checks and records one execution of a site.
struct Check<'a> {
    sites: &'a [Site],
    retention: Retention,
    executions: &'a Executions,
    order: &'a HappensBefore,
    buffer: u32,
    kind: AccessKind,
    conflicting_slots: u64,
    /// The op that the current lane was last found to race with. A lane of several cells counts that race once.
    last_reported: Option<Span>,
    has_relied_on_clocks: &'a mut bool,
}

impl Check<'_> {
    #[inline(always)]
    fn cell(&mut self, cells: &mut Cells, touch: Touch, report: &mut impl FnMut(Race)) {
        let cell = touch.address >> cells.size_log2;
        let page = cells.table.page_of(cell);
        // Most cells of an output are touched once.
        let is_forgotten = |slot: usize| page.get(slot, cell).execution() < self.executions.first_number;
        if cells.overflow.is_empty() && set_bits(page.used_slots).all(is_forgotten) {
            page.set(slots_of(self.kind)[0], cell, touch.record);
            return;
        }

        let mut slots = self.conflicting_slots;
        if touch.overwrite == Overwrite::Same {
            slots &= !slot_bits(AccessKind::Write);
        }
        for slot in set_bits(page.used_slots & slots) {
            self.report_if_race(page.get(slot, cell), touch, report);
        }
        let mut overflow = if cells.overflow.is_empty() { None } else { cells.overflow.get_mut(&cell) };
        if let Some(overflow) = &mut overflow {
            self.check_overflow(overflow, slots, touch, report);
        }

        let mut displaced = smallvec::SmallVec::<[(AccessKind, Record); 3]>::new();
        if self.kind == AccessKind::Write && touch.overwrite != Overwrite::Same {
            for slot in slots_of(AccessKind::Write) {
                let old = page.get(slot, cell);
                if old == Record::NONE
                    || touch.overwrite == Overwrite::Unknown && old.execution() == touch.record.execution()
                {
                    continue;
                }
                page.set(slot, cell, Record::NONE);
                displaced.extend(
                    self.insert(page, cell, AccessKind::Overwritten, old)
                        .map(|record| (AccessKind::Overwritten, record)),
                );
            }
            if let Some(overflow) = overflow {
                let writes = std::mem::take(&mut overflow[AccessKind::Write as usize]);
                overflow[AccessKind::Overwritten as usize].extend(writes);
            }
        }
        displaced.extend(self.insert(page, cell, self.kind, touch.record).map(|record| (self.kind, record)));
        if self.retention != Retention::FarthestTwo {
            for (kind, record) in displaced {
                self.spill(&mut cells.overflow.entry(cell).or_default()[kind as usize], kind, record);
            }
        }
    }

    fn check_overflow(&mut self, overflow: &mut Overflow, slots: u64, touch: Touch, report: &mut impl FnMut(Race)) {
        for kind in AccessKind::ALL.into_iter().filter(|&kind| slots & slot_bits(kind) != 0) {
            let records = &mut overflow[kind as usize];
            if self.keeps_every(kind) {
                // A read needs naming only once. After a plain write, it could race only with one of the same value.
                let drops_all = self.kind == AccessKind::Write && records.len() >= LONG_OVERFLOW;
                records.retain(|&earlier| !self.report_if_race(earlier, touch, report) && !drops_all);
            } else {
                records.iter().any(|&earlier| self.report_if_race(earlier, touch, report));
            }
        }
    }

    fn keeps_every(&self, kind: AccessKind) -> bool {
        self.retention == Retention::EveryRead && !kind.writes()
    }

    /// `earlier` is of a kind that may conflict.
    #[inline(always)]
    fn report_if_race(&mut self, earlier: Record, touch: Touch, report: &mut impl FnMut(Race)) -> bool {
        let Some((execution, stamp)) = self.executions.get(earlier) else { return false };
        let thread = touch.record.thread();
        let is_same_execution = earlier.execution() == touch.record.execution();
        if is_same_execution && touch.overwrite == Overwrite::Unknown {
            return false;
        }
        let site = &self.sites[execution.site as usize];
        let own = self.executions.list.last().expect("it was added");
        let own_site = &self.sites[own.site as usize];
        let scopes = match (site.kind, own_site.kind) {
            (SiteKind::Atomic(one), SiteKind::Atomic(other)) => Some(one.scope.min(other.scope)),
            _ => None,
        };
        if scopes.is_some_and(|scope| scope >= self.scope_between(stamp, self.order.workgroup, thread)) {
            return false;
        }
        match self.order.order(stamp, thread) {
            OrderedBy::Structure => return false,
            OrderedBy::Clocks => {
                *self.has_relied_on_clocks = true;
                return false;
            }
            OrderedBy::Nothing => {}
        }
        if self.last_reported.replace(site.span) == Some(site.span) && self.retention != Retention::EveryRead {
            return true;
        }
        let cause = match self.order.unfenced_barrier {
            _ if scopes.is_some() => Cause::NarrowScope,
            _ if stamp.workgroup != self.order.workgroup => Cause::OtherWorkgroup,
            _ if self.order.time_when_over(stamp).is_none() => Cause::InFlight,
            Some((time, span)) if stamp.time < time => Cause::UnfencedBarrier(span),
            _ if is_same_execution => Cause::SameStore,
            _ => Cause::NoBarrier,
        };
        let party = |execution: &Execution, thread| Party {
            workgroup: execution.workgroup,
            thread,
            site: execution.site,
            serial: execution.serial,
        };
        report(Race {
            earlier: party(execution, stamp.thread),
            later: party(own, thread),
            buffer: self.buffer,
            offset: touch.address as i64,
            cause,
        });
        true
    }

    /// The narrowest scope that holds both the thread of `access` and this one.
    fn scope_between(&self, access: Stamp, workgroup: u64, thread: usize) -> Scope {
        if access.workgroup != workgroup {
            Scope::Device
        } else if self.order.subgroup_of(access.thread) != self.order.subgroup_of(thread) {
            Scope::Workgroup
        } else if access.thread != thread {
            Scope::Subgroup
        } else {
            Scope::Thread
        }
    }

    /// Puts a record into one of the two slots of its kind. Gives the record for which there is no room, if any.
    #[inline(always)]
    fn insert(&mut self, page: &mut Page, cell: usize, kind: AccessKind, record: Record) -> Option<Record> {
        let (_, new) = self.executions.get(record)?;
        let slots = slots_of(kind);
        let mut kept = [new; 2];
        for (slot, kept) in slots.into_iter().zip(&mut kept) {
            match self.executions.get(page.get(slot, cell)) {
                Some((_, old)) if !self.supersedes(kind, new, old) => *kept = old,
                _ => {
                    page.set(slot, cell, record);
                    return None;
                }
            }
        }
        let [first, second] = kept;
        let distance = |other: Stamp| self.scope_between(first, other.workgroup, other.thread);
        if distance(new) <= distance(second) {
            return Some(record);
        }
        let displaced = page.get(slots[1], cell);
        page.set(slots[1], cell, record);
        Some(displaced)
    }

    #[inline(always)]
    fn supersedes(&mut self, kind: AccessKind, new: Stamp, old: Stamp) -> bool {
        // The order is only known as of now, and for this workgroup, and an overwritten record may be older than that.
        let is_current =
            new.workgroup == self.order.workgroup && (kind != AccessKind::Overwritten || old.time <= new.time);
        // A barrier that orders a load which has ended early need not order the loads before it.
        let may_end_sooner = matches!(new.completion, Completion::MayEndEarly(_))
            && (new.completion, new.thread) != (old.completion, old.thread);
        if !is_current || may_end_sooner || self.keeps_every(kind) {
            return false;
        }
        let ordered_by = self.order.order(old, new.thread);
        *self.has_relied_on_clocks |= ordered_by == OrderedBy::Clocks && !kind.is_atomic();
        ordered_by != OrderedBy::Nothing
    }

    /// Before a list has to grow, it drops all but each thread's last record of each site.
    fn spill(&self, records: &mut Vec<Record>, kind: AccessKind, record: Record) {
        if records.len() >= LONG_OVERFLOW && records.len() == records.capacity() && !self.keeps_every(kind) {
            let source = |record: &Record| {
                let (execution, stamp) = self.executions.get(*record)?;
                let asynchronous = matches!(stamp.completion, Completion::Asynchronous(_)).then_some(*record);
                Some((stamp.workgroup, stamp.thread, execution.site, asynchronous))
            };
            records.sort_unstable_by_key(|record| (source(record), std::cmp::Reverse(*record)));
            records.dedup_by_key(|record| source(record));
            records.reserve(records.len());
        }
        records.push(record);
    }
}
