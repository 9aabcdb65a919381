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
mod check;
mod executions;
mod kind;
mod retention;

pub use check::{Overwrite, Reliance};
pub use kind::AccessKind;
pub use retention::Retention;

use super::happens_before::{Completion, HappensBefore};
use super::race::Race;
use crate::exec::Access;
use crate::step::Site;
use cells::{Cells, Record, slot_bits};
use check::{CellAccess, Check};
use executions::{Execution, Executions};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The base-2 logarithm of the bytes of the largest cell.
const MAX_CELL_LOG2: u32 = 4;

pub struct ShadowMemory<'a> {
    sites: &'a [Site],
    retention: Retention,
    executions: Executions,
    buffers: FxHashMap<u32, Cells>,
    pub reliance_on_clocks: Reliance,
}

impl<'a> ShadowMemory<'a> {
    pub fn new(sites: &'a [Site], retention: Retention) -> ShadowMemory<'a> {
        let executions = Executions::new();
        ShadowMemory {
            sites,
            retention,
            executions,
            buffers: FxHashMap::default(),
            reliance_on_clocks: Reliance::default(),
        }
    }

    /// Forgets every access so far. All later ones must be known to happen after them.
    pub fn forget(&mut self) {
        self.executions.forget_all();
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
        let access = &Access { lanes: &site.demanded(access.lanes), ..*access };
        let completion = match site.load_id {
            Some(load) => Completion::MayEndEarly(load),
            None if site.kind.is_asynchronous() => order.start_asynchronous(access.lanes),
            None => Completion::InOrder,
        };
        self.executions.sweep_if_long(&mut self.buffers);
        let number = self.executions.push(Execution {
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
        let issuer = site.is_offloaded.then_some(order.issuer);
        let mut check = Check {
            sites: self.sites,
            retention: self.retention,
            executions: &self.executions,
            order,
            buffer: access.buffer,
            kind,
            conflicting_slots: conflicting.fold(0, |slots, other| slots | slot_bits(other)),
            last_reported: None,
            checked_overflow: None,
            reliance_on_clocks: &mut self.reliance_on_clocks,
        };
        let cell_bytes = 1 << cells.size_log2;
        for (lane, address) in access.addresses() {
            let thread = issuer.unwrap_or(lane);
            check.last_reported = None;
            for at in (0..site.bytes as usize).step_by(cell_bytes) {
                let overwrite = if kind == AccessKind::Write {
                    overwrite(lane, address, at..at + cell_bytes)
                } else {
                    Overwrite::Different
                };
                check.cell(
                    cells,
                    CellAccess { address: address + at, record: Record::new(number, thread), overwrite },
                    &mut report,
                );
            }
        }
    }
}
