//! Finds which workgroups write each byte of global memory. They must not run in bundles.

use crate::exec::{AccessEvent, Observed, Observer};
use crate::step::{Registers, Step};
use warpcheck_ir::Space;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct WrittenRange {
    buffer: u32,
    start: u64,
    end: u64,
    workgroup: u64,
}

#[derive(Default)]
pub struct Writers {
    workgroup: u64,
    ranges: Vec<WrittenRange>,
    longest: u64,
}

impl Writers {
    /// Prepares for [`Writers::of_byte`], once the launch has run.
    pub fn sort(&mut self) {
        self.ranges.sort_unstable();
        self.ranges.dedup();
    }

    /// In ascending order.
    pub fn of_byte(&self, buffer: u32, byte: u64) -> Vec<u64> {
        let past = self.ranges.partition_point(|range| (range.buffer, range.start) <= (buffer, byte));
        let is_near = |range: &&WrittenRange| range.buffer == buffer && range.start + self.longest > byte;
        let covering = self.ranges[..past].iter().rev().take_while(is_near).filter(|range| range.end > byte);
        let mut workgroups: Vec<u64> = covering.map(|range| range.workgroup).collect();
        workgroups.sort_unstable();
        workgroups.dedup();
        workgroups
    }

    fn add(&mut self, mut range: WrittenRange) {
        let is_continued = |last: &mut WrittenRange| {
            last.buffer == range.buffer && last.workgroup == range.workgroup && last.end == range.start
        };
        if let Some(last) = self.ranges.pop_if(is_continued) {
            range.start = last.start;
        }
        self.longest = self.longest.max(range.end - range.start);
        self.ranges.push(range);
    }
}

impl Observer for Writers {
    fn enter_workgroup(&mut self, number: u64) {
        self.workgroup = number;
    }

    fn after_access(&mut self, access: &AccessEvent, registers: &Registers, step: &Step) -> Observed {
        if access.region.space != Space::Global {
            return Ok(());
        }
        let lanes = access.writers(registers, step);
        let workgroup = self.workgroup;
        access.by(&lanes).for_each_range(|bytes| {
            self.add(WrittenRange { buffer: access.buffer, start: bytes.start, end: bytes.end, workgroup });
        });
        Ok(())
    }
}
