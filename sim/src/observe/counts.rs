//! Counts what kernels do.

use crate::exec::{AccessEvent, Observed, Observer, SyncEvent};
use crate::mask::Mask;
use crate::step::{Plan, Registers, Step};
use std::ops::AddAssign;
use warpcheck_ir::Space;

/// What the kernels did, summed over their threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Float operations, and those of matrix instructions. A multiply and add counts as two.
    pub operations: u64,
    pub global_bytes: u64,
    pub workgroup_bytes: u64,
    /// One for each workgroup that passes one.
    pub barriers: u64,
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Work) {
        self.operations += other.operations;
        self.global_bytes += other.global_bytes;
        self.workgroup_bytes += other.workgroup_bytes;
        self.barriers += other.barriers;
    }
}

pub struct Counts<'a> {
    pub plan: &'a Plan,
    pub work: Work,
}

impl Observer for Counts<'_> {
    fn after_access(&mut self, access: &AccessEvent, _: &Registers, _: &Step) -> Observed {
        let bytes = access.lanes.count() * u64::from(access.site.bytes);
        match access.region.space {
            Space::Global => self.work.global_bytes += bytes,
            Space::Workgroup => self.work.workgroup_bytes += bytes,
            Space::Private => {}
        }
        Ok(())
    }

    fn sync(&mut self, event: SyncEvent, _: &Mask) -> Observed {
        if matches!(event, SyncEvent::Barrier { .. } | SyncEvent::CompletePhase { .. }) {
            self.work.barriers += 1;
        }
        Ok(())
    }

    fn enter_block(&mut self, index: u32, lanes: &Mask) {
        self.work.operations += self.plan.blocks[index as usize].float_operations * lanes.count();
    }
}
