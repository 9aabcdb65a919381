//! What the records of all cells share: a record names only an execution and a thread.

use super::cells::{Cells, Record};
use crate::observe::races::happens_before::{Completion, Stamp};
use rustc_hash::FxHashMap;

/// The list is never swept before it is this long.
const MIN_SWEPT: usize = 1 << 16;

/// One execution of a site, by any number of lanes.
#[derive(Clone, Copy)]
pub struct Execution {
    pub site: u32,
    pub workgroup: u64,
    pub time: u64,
    pub completion: Completion,
    pub serial: u64,
}

/// The executions that records can still refer to, numbered in the order in which they came.
pub struct Executions {
    first_number: u64,
    list: Vec<Execution>,
    /// The length at which the list is next swept.
    limit: usize,
}

impl Executions {
    pub fn new() -> Executions {
        Executions { first_number: 1, list: Vec::new(), limit: MIN_SWEPT }
    }

    /// Gives its number.
    pub fn push(&mut self, execution: Execution) -> u64 {
        self.list.push(execution);
        self.first_number + self.list.len() as u64 - 1
    }

    pub fn forget_all(&mut self) {
        self.first_number += self.list.len() as u64;
        self.list.clear();
    }

    #[inline(always)]
    pub fn is_forgotten(&self, record: Record) -> bool {
        record.execution() < self.first_number
    }

    #[inline(always)]
    pub fn get(&self, record: Record) -> Option<(&Execution, Stamp)> {
        let execution = self.list.get(record.execution().wrapping_sub(self.first_number) as usize)?;
        let Execution { workgroup, time, completion, .. } = *execution;
        Some((execution, Stamp { workgroup, thread: record.thread(), time, completion }))
    }

    /// Once the list is long, drops the executions that no record refers to, so that a long loop takes no more memory
    /// than its cells do.
    #[inline]
    pub fn sweep_if_long(&mut self, buffers: &mut FxHashMap<u32, Cells>) {
        if self.list.len() < self.limit {
            return;
        }
        let first = self.first_number;
        let position = |record: Record| record.execution().checked_sub(first).map(|position| position as usize);
        let mut is_used = vec![false; self.list.len()];
        let mut records = 0;
        for record in buffers.values_mut().flat_map(Cells::records_mut) {
            records += 1;
            if let Some(position) = position(*record) {
                is_used[position] = true;
            }
        }
        let mut new_numbers = Vec::with_capacity(is_used.len());
        for (execution, is_used) in std::mem::take(&mut self.list).into_iter().zip(is_used) {
            new_numbers.push(if is_used { self.push(execution) } else { 0 });
        }
        for record in buffers.values_mut().flat_map(Cells::records_mut) {
            if let Some(position) = position(*record) {
                *record = Record::new(new_numbers[position], record.thread());
            }
        }
        self.limit = MIN_SWEPT + 2 * self.list.len() + records / 4;
    }
}
