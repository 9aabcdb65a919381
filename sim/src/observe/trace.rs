//! Records the probes that some workgroups, or the host, pass.

use crate::exec::Observer;
use crate::mask::Mask;
use crate::step::{Registers, Step};
use std::ops::Range;
use warpcheck_ir::Type;

/// A trace stops growing at about this size.
const MAX_BYTES: usize = 128 << 20;

/// Each execution of a [`warpcheck_ir::Probe`], in order. A record's position is its *time*.
#[derive(Default)]
pub struct Trace {
    records: Vec<Entry>,
    masks: Vec<Mask>,
    /// For each value of each record, where it ends in `words`. It takes one word if all lanes agree.
    column_ends: Vec<u32>,
    words: Vec<u64>,
    is_cut_short: bool,
    /// The workgroups to record, if not all.
    wanted: Option<Range<u64>>,
    workgroup: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    probe: u32,
    workgroup: u64,
    mask: u32,
    first_column: u32,
}

/// One execution of a probe by some lanes.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    trace: &'a Trace,
    entry: Entry,
}

impl Trace {
    pub(crate) fn of(workgroups: Range<u64>) -> Trace {
        Trace { wanted: Some(workgroups), ..Trace::default() }
    }

    pub fn records(&self) -> impl ExactSizeIterator<Item = Record<'_>> {
        self.records.iter().map(|&entry| Record { trace: self, entry })
    }

    pub fn record(&self, time: u32) -> Record<'_> {
        Record { trace: self, entry: self.records[time as usize] }
    }

    /// Whether it reached its limit on size, so that the later records are missing.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    pub fn bytes(&self) -> usize {
        let records = size_of_val(&self.records[..]) + size_of_val(&self.masks[..]);
        records + size_of_val(&self.column_ends[..]) + size_of_val(&self.words[..])
    }

    fn push_column(&mut self, lanes: &Mask, bits: impl Fn(usize) -> u64) {
        let first = lanes.first().map_or(0, &bits);
        if lanes.lanes().all(|lane| bits(lane) == first) {
            self.words.push(first);
        } else {
            let last = lanes.lanes().last().unwrap_or(0);
            self.words.extend((0..=last).map(bits));
        }
        self.column_ends.push(self.words.len() as u32);
    }
}

impl<'a> Record<'a> {
    /// The id of its probe.
    pub fn probe(self) -> u32 {
        self.entry.probe
    }

    pub fn workgroup(self) -> u64 {
        self.entry.workgroup
    }

    pub fn has_lane(self, lane: u32) -> bool {
        self.trace.masks[self.entry.mask as usize].has(lane as usize)
    }

    pub fn lanes(self) -> impl Iterator<Item = u32> + 'a {
        self.trace.masks[self.entry.mask as usize].lanes().map(|lane| lane as u32)
    }

    /// The bits of the probe's value at `position`, in one of the record's lanes.
    pub fn value(self, position: usize, lane: u32) -> u64 {
        let ends = &self.trace.column_ends;
        let column = self.entry.first_column as usize + position;
        let start = if column == 0 { 0 } else { ends[column - 1] };
        let is_uniform = ends[column] == start + 1;
        self.trace.words[(if is_uniform { start } else { start + lane }) as usize]
    }
}

impl Observer for Trace {
    fn enter_workgroup(&mut self, number: u64) {
        self.workgroup = number;
    }

    fn probe(&mut self, id: u32, types: &[Type], registers: &Registers, step: &Step) {
        if self.wanted.as_ref().is_some_and(|wanted| !wanted.contains(&self.workgroup)) {
            return;
        }
        let lanes = &registers.active;
        self.is_cut_short |= self.bytes() > MAX_BYTES;
        if self.is_cut_short || lanes.is_empty() {
            return;
        }
        if self.masks.last() != Some(lanes) {
            self.masks.push(*lanes);
        }
        let mask = self.masks.len() as u32 - 1;
        self.records.push(Entry {
            probe: id,
            workgroup: self.workgroup,
            mask,
            first_column: self.column_ends.len() as u32,
        });
        for (ty, halves) in types.iter().zip(step.ins.chunks(2)) {
            self.push_column(lanes, |lane| registers.wide(halves, lane) & ty.mask());
        }
    }
}
