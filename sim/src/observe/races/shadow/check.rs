//! Checks one access against the records of its cells, and adds its own.

use super::cells::{Cells, Overflow, Page, Record, slot_bits, slots_of};
use super::executions::{Execution, Executions};
use super::{AccessKind, Retention};
use crate::mask::set_bits;
use crate::observe::races::happens_before::{Completion, HappensBefore, OrderedBy, Stamp};
use crate::observe::races::race::{Cause, Race, RacingAccess};
use crate::step::{Site, SiteKind};
use warpcheck_ir::{Scope, Span};

/// An overflow list of this length is worth pruning, or going through only once.
const LONG_OVERFLOW: usize = 32;

/// How the bytes that a lane stores compare with those that were there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overwrite {
    Same,
    Different,
    /// Nothing is known, except that the lanes of this one store agree with each other.
    Unknown,
}

/// Whether any two conflicting accesses were ordered by a vector clock alone, by where their threads are.
#[derive(Clone, Copy, Default)]
pub struct Reliance {
    pub within_workgroup: bool,
    pub between_workgroups: bool,
}

impl Reliance {
    pub fn add(&mut self, other: Reliance) {
        self.within_workgroup |= other.within_workgroup;
        self.between_workgroups |= other.between_workgroups;
    }
}

/// A long overflow list in which one lane has found no race. Another lane with the same vector clock need only look at
/// the records of its own workgroup.
pub struct CheckedOverflow {
    cell: usize,
    thread: usize,
    own_records: Vec<Record>,
}

/// One lane's access to one cell.
#[derive(Clone, Copy)]
pub struct CellAccess {
    pub address: usize,
    pub record: Record,
    pub overwrite: Overwrite,
}

/// The records that an access leaves without a slot, each with its kind.
type Displaced = smallvec::SmallVec<[(AccessKind, Record); 3]>;

/// Checks and records one execution of a site.
pub struct Check<'a> {
    pub sites: &'a [Site],
    pub retention: Retention,
    pub executions: &'a Executions,
    pub order: &'a HappensBefore,
    pub buffer: u32,
    pub kind: AccessKind,
    pub conflicting_slots: u64,
    /// The op that the current lane was last found to race with. A lane of several cells counts that race once.
    pub last_reported: Option<Span>,
    pub checked_overflow: Option<CheckedOverflow>,
    pub reliance_on_clocks: &'a mut Reliance,
}

impl Check<'_> {
    #[inline(always)]
    pub fn cell(&mut self, cells: &mut Cells, access: CellAccess, report: &mut impl FnMut(Race)) {
        let cell = access.address >> cells.size_log2;
        let page = cells.table.page_of(cell);
        // Most cells of an output are touched once.
        let is_forgotten = |slot: usize| self.executions.is_forgotten(page.get(slot, cell));
        if cells.overflow.is_empty() && set_bits(page.used_slots).all(is_forgotten) {
            page.set(slots_of(self.kind)[0], cell, access.record);
            return;
        }

        let mut slots = self.conflicting_slots;
        if access.overwrite == Overwrite::Same {
            slots &= !slot_bits(AccessKind::Write);
        }
        for slot in set_bits(page.used_slots & slots) {
            self.report_if_race(page.get(slot, cell), access, report);
        }
        let mut overflow = if cells.overflow.is_empty() { None } else { cells.overflow.get_mut(&cell) };
        if let Some(overflow) = &mut overflow {
            let last_writes = slots_of(AccessKind::Write).map(|slot| page.get(slot, cell));
            if self.kind.writes() {
                self.check_before_write(overflow, last_writes, access, report);
            }
            self.check_overflow(overflow, cell, slots, access, report);
        }

        let mut displaced = Displaced::new();
        if self.kind == AccessKind::Write && access.overwrite != Overwrite::Same {
            self.mark_overwritten(page, overflow, cell, access, &mut displaced);
        }
        displaced.extend(self.insert(page, cell, self.kind, access.record).map(|record| (self.kind, record)));
        if self.retention != Retention::FarthestTwo {
            for (kind, record) in displaced {
                self.spill(&mut cells.overflow.entry(cell).or_default().by_kind[kind as usize], kind, record);
            }
        }
    }

    /// Changes the kind of the cell's writes, since `access` replaces their value.
    #[inline(always)]
    fn mark_overwritten(
        &mut self,
        page: &mut Page,
        overflow: Option<&mut Overflow>,
        cell: usize,
        access: CellAccess,
        displaced: &mut Displaced,
    ) {
        for slot in slots_of(AccessKind::Write) {
            let old = page.get(slot, cell);
            let is_same_store = access.overwrite == Overwrite::Unknown && old.execution() == access.record.execution();
            if old == Record::NONE || is_same_store {
                continue;
            }
            page.set(slot, cell, Record::NONE);
            if let Some(record) = self.insert(page, cell, AccessKind::Overwritten, old) {
                displaced.push((AccessKind::Overwritten, record));
            }
        }
        if let Some(overflow) = overflow {
            let writes = std::mem::take(&mut overflow.by_kind[AccessKind::Write as usize]);
            overflow.by_kind[AccessKind::Overwritten as usize].extend(writes);
        }
    }

    fn check_overflow(
        &mut self,
        overflow: &mut Overflow,
        cell: usize,
        slots: u64,
        access: CellAccess,
        report: &mut impl FnMut(Race),
    ) {
        let thread = access.record.thread();
        if let Some(checked_overflow) = self.checked_overflow.take()
            && checked_overflow.cell == cell
            && self.order.share_a_clock(checked_overflow.thread, thread)
        {
            checked_overflow.own_records.iter().any(|&earlier| self.report_if_race(earlier, access, report));
            self.checked_overflow = Some(checked_overflow);
            return;
        }
        let kinds = || AccessKind::ALL.into_iter().filter(|&kind| slots & slot_bits(kind) != 0);
        let mut has_race = false;
        for kind in kinds() {
            let records = &mut overflow.by_kind[kind as usize];
            let first_race = if self.keeps_every(kind) {
                // A read that has been named in a race is of no further use.
                records.retain(|&earlier| !self.report_if_race(earlier, access, report));
                None
            } else {
                records.iter().position(|&earlier| self.report_if_race(earlier, access, report))
            };
            has_race |= first_race.is_some();
            if self.kind == AccessKind::Write && kind != AccessKind::Write {
                let ordered = ..first_race.unwrap_or(records.len());
                overflow.before_write.extend(records.drain(ordered));
            }
        }

        // The lanes of an access that does not conflict with itself all meet the same records.
        let lists = || kinds().map(|kind| &overflow.by_kind[kind as usize]);
        let is_reusable =
            !has_race && !self.kind.may_conflict(self.kind) && !kinds().any(|kind| self.keeps_every(kind));
        if is_reusable && lists().any(|records| records.len() >= LONG_OVERFLOW) {
            let is_own = |record: &Record| {
                self.executions.get(*record).is_some_and(|(_, stamp)| stamp.workgroup == self.order.workgroup)
            };
            self.checked_overflow = Some(CheckedOverflow {
                cell,
                thread,
                own_records: lists().flatten().copied().filter(is_own).collect(),
            });
        }
    }

    /// A write that happens after the last one happens after what came before that, too. So only one that is
    /// concurrent with the last, as one of the same value may be without a race, needs to look at those accesses.
    fn check_before_write(
        &mut self,
        overflow: &mut Overflow,
        last_writes: [Record; 2],
        access: CellAccess,
        report: &mut impl FnMut(Race),
    ) {
        let is_concurrent = |record: &Record| {
            let earlier = self.executions.get(*record);
            earlier.is_some_and(|(_, stamp)| self.order.order(stamp, access.record.thread()) == OrderedBy::Nothing)
        };
        if !overflow.before_write.is_empty() && last_writes.iter().any(is_concurrent) {
            overflow.before_write.retain(|&earlier| !self.report_if_race(earlier, access, report));
        }
    }

    fn note_reliance_on_clocks(&mut self, earlier: Stamp) {
        if earlier.workgroup == self.order.workgroup {
            self.reliance_on_clocks.within_workgroup = true;
        } else {
            self.reliance_on_clocks.between_workgroups = true;
        }
    }

    fn keeps_every(&self, kind: AccessKind) -> bool {
        self.retention == Retention::EveryRead && !kind.writes()
    }

    /// `earlier` is of a kind that may conflict.
    #[inline(always)]
    fn report_if_race(&mut self, earlier: Record, access: CellAccess, report: &mut impl FnMut(Race)) -> bool {
        let Some((execution, stamp)) = self.executions.get(earlier) else { return false };
        let thread = access.record.thread();
        let is_same_execution = earlier.execution() == access.record.execution();
        if is_same_execution && access.overwrite == Overwrite::Unknown {
            return false;
        }
        let site = &self.sites[execution.site as usize];
        let (own, _) = self.executions.get(access.record).expect("it was added");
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
                self.note_reliance_on_clocks(stamp);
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
        let racing_access = |execution: &Execution, thread| RacingAccess {
            workgroup: execution.workgroup,
            thread,
            site: execution.site,
            serial: execution.serial,
        };
        report(Race {
            earlier: racing_access(execution, stamp.thread),
            later: racing_access(own, thread),
            buffer: self.buffer,
            offset: access.address as i64,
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
        // `order` compares with the present of the running workgroup. An overwritten record comes here late, so it
        // must also be no older than the one that it replaces.
        let is_current =
            new.workgroup == self.order.workgroup && (kind != AccessKind::Overwritten || old.time <= new.time);
        // A barrier that orders a load which has ended early need not order the loads before it.
        let may_end_sooner = matches!(new.completion, Completion::MayEndEarly(_))
            && (new.completion, new.thread) != (old.completion, old.thread);
        if !is_current || may_end_sooner || self.keeps_every(kind) {
            return false;
        }
        let ordered_by = self.order.order(old, new.thread);
        if ordered_by == OrderedBy::Clocks && !kind.is_atomic() {
            self.note_reliance_on_clocks(old);
        }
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
