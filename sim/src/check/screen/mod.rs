//! Proves a launch clean, cheaply, or gives up.
//!
//! An access only adds its site and its scalar offset to a log. Workgroups repeat each other and themselves, so the
//! verdict on a log is remembered, and only a new log goes through the race detector.

mod claims;
mod global;
mod local;

pub use claims::Claims;
pub use global::Global;

use super::Event;
use super::log::Marker;
use crate::memory::Region;
use crate::schedule::Job;
use local::Local;
use warpcheck_ir::{Fenced, Space};

/// Each method that gives a `bool` tells whether the launch may still be clean.
pub struct Screen<'a> {
    workgroup: Local<'a>,
    private: Local<'a>,
    global: Global<'a>,
}

impl<'a> Screen<'a> {
    /// `locals` stand for those of any workgroup: only their shapes count.
    pub fn new(job: &'a Job<'a>, globals: &'a [Region], locals: &'a [Region], claims: &'a Claims) -> Screen<'a> {
        let local = |space| Local::new(job, globals.len() as u32, locals, space);
        Screen {
            workgroup: local(Space::Workgroup),
            private: local(Space::Private),
            global: Global::new(job, globals, claims),
        }
    }

    #[inline(always)]
    pub fn access(&mut self, event: &Event) -> bool {
        match event.region.space {
            Space::Workgroup => self.workgroup.access(event),
            _ if event.site.kind.is_asynchronous() => false,
            Space::Private => self.private.access(event),
            Space::Global => self.global.access(event),
        }
    }

    pub fn barrier(&mut self, fenced: Fenced) -> bool {
        self.global.barrier(fenced);
        !fenced.workgroup || self.workgroup.close(true)
    }

    /// Every subgroup meets, whole.
    pub fn subgroups_sync(&mut self) {
        self.workgroup.log.mark(Marker::SubgroupsSync);
        self.global.subgroups_sync();
    }

    /// Every thread closes a group of asynchronous stores.
    pub fn commit(&mut self) -> bool {
        self.workgroup.commit()
    }

    /// Every thread waits for its asynchronous stores.
    pub fn wait(&mut self, pending: u32) {
        self.workgroup.wait(pending);
    }

    pub fn renew(&mut self, number: u32) {
        self.private.log.mark(Marker::Renew(number));
    }

    pub fn end_workgroup(&mut self) -> bool {
        self.workgroup.end() && self.private.end() && self.global.end()
    }
}
