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
    /// Each value of each record has a column for its low half and one for its high half. This is where each ends in
    /// `words`. A column takes one word if all lanes agree.
    column_ends: Vec<u32>,
    words: Vec<u32>,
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

    /// Adds the `bits` of a register that hold a value. The lanes outside `active` are of no interest.
    fn push_column(&mut self, register: &[u32], active: Range<usize>, bits: u32) {
        let first = register[active.start];
        // Without an early exit, this is vectorised.
        let differences = || register[active.clone()].iter().fold(0, |all, word| all | (word ^ first));
        if bits == 0 || differences() & bits == 0 {
            self.words.push(first & bits);
        } else {
            self.words.extend(register[..active.end].iter().map(|word| word & bits));
        }
        self.column_ends.push(self.words.len() as u32);
    }

    fn word(&self, column: usize, lane: u32) -> u32 {
        let start = if column == 0 { 0 } else { self.column_ends[column - 1] };
        let is_uniform = self.column_ends[column] == start + 1;
        self.words[(if is_uniform { start } else { start + lane }) as usize]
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
        let column = self.entry.first_column as usize + 2 * position;
        let low = self.trace.word(column, lane);
        let high = self.trace.word(column + 1, lane);
        u64::from(low) | u64::from(high) << 32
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
        let Some(active) = lanes.hull().filter(|_| !self.is_cut_short) else { return };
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
            self.push_column(registers.of(halves[0]), active.clone(), ty.mask() as u32);
            self.push_column(registers.of(halves[1]), active.clone(), (ty.mask() >> 32) as u32);
        }
    }
}
