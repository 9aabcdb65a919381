//! Finds the last store to one byte. The workgroups must run in order, and not in bundles.

use crate::exec::{AccessEvent, Observed, Observer};
use crate::step::{Registers, Step, coordinates};
use warpcheck_ir::{Geometry, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Writer {
    pub workgroup: [u32; 3],
    pub thread: [u32; 3],
    pub span: Span,
}

pub struct LastWriter {
    geometry: Geometry,
    buffer: u32,
    byte: u64,
    workgroup: u64,
    pub found: Option<Writer>,
}

impl LastWriter {
    pub fn new(geometry: Geometry, buffer: u32, byte: u64) -> LastWriter {
        LastWriter { geometry, buffer, byte, workgroup: 0, found: None }
    }
}

impl Observer for LastWriter {
    fn enter_workgroup(&mut self, number: u64) {
        self.workgroup = number;
    }

    fn after_access(&mut self, access: &AccessEvent, registers: &Registers, step: &Step) -> Observed {
        if access.buffer != self.buffer {
            return Ok(());
        }
        let writers = access.writers(registers, step);
        let covers_byte = |&lane: &usize| self.byte.wrapping_sub(access.offset(lane) as u64) < access.site.bytes.into();
        if let Some(lane) = writers.lanes().filter(covers_byte).last() {
            let workgroup = coordinates(self.workgroup, self.geometry.grid);
            let thread = coordinates(lane as u64, self.geometry.block);
            self.found = Some(Writer { workgroup, thread, span: access.site.span });
        }
        Ok(())
    }
}
