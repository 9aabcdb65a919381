//! Decides what runs when: the host's program, a launch's workgroups over the cores, and a workgroup's strands.

mod host;
mod independence;
mod launch;
mod queue;
mod worker;
mod workgroup;

pub use host::run;
pub use worker::Worker;
pub use workgroup::Shared;

use crate::check::Origins;
use crate::mask::Mask;
use crate::memory::{Parts, Region};
use crate::plan::{Bundle, Mode, Plan, Setting, coordinates};
use crate::{Checks, Options};
use std::sync::{Mutex, RwLock};
use std::time::{Duration, Instant};
use warpcheck_ir::{Geometry, KernelBuffer, Result, Space, SpecialisedKernel};

/// What holds for a whole run.
pub struct Run<'a> {
    options: &'a Options,
    /// When the time is up, and how long that was.
    deadline: Option<(Instant, Duration)>,
    /// The watched byte, by its buffer's number.
    watch: Option<(u32, u64)>,
    pub origins: RwLock<Origins>,
}

/// A plan, with what all the workers that run it share.
pub struct Job<'a> {
    pub plan: Plan,
    pub run: &'a Run<'a>,
    pub kernel: Option<&'a SpecialisedKernel>,
    /// The launch, with each bundle taken for a workgroup.
    pub geometry: Geometry,
    pub bundle: Bundle,
    pub lanes: Mask,
    pub mode: Mode,
    pub checks: Checks,
    pub tracks_memory: bool,
    pub count_work: bool,
    /// Held for the whole of an atomic op on global memory.
    pub atomics: Mutex<()>,
}

impl<'a> Job<'a> {
    fn new(run: &'a Run<'a>, kernel: Option<&'a SpecialisedKernel>, setting: &Setting, plan: Plan) -> Job<'a> {
        let (geometry, Setting { bundle, mode, checks, count_work, .. }) = (setting.geometry(), *setting);
        let (lanes, tracks_memory) = (Mask::of_range(0..geometry.threads() as usize), setting.tracks_memory());
        Job {
            plan,
            run,
            kernel,
            geometry,
            bundle,
            lanes,
            mode,
            checks,
            tracks_memory,
            count_work,
            atomics: Mutex::new(()),
        }
    }

    pub fn is_kernel(&self) -> bool {
        self.kernel.is_some()
    }

    pub fn describe_thread(&self, number: u64, lane: usize) -> String {
        let Some(SpecialisedKernel { geometry, .. }) = self.kernel else { return "the host".into() };
        describe_thread(geometry, self.bundle.workgroup(*geometry, number, lane), self.bundle.thread(lane))
    }

    /// The kernel's own buffers, with how the lanes share each.
    fn local_buffers(&self) -> impl Iterator<Item = (&KernelBuffer, Parts)> {
        let buffers =
            self.kernel.iter().flat_map(|kernel| &kernel.buffers).filter(|(_, buffer)| buffer.space != Space::Global);
        buffers.map(|(_, buffer)| (buffer, self.bundle.parts(buffer, self.geometry.threads() as usize)))
    }

    fn local_regions(&self) -> Result<Vec<Region>> {
        self.local_buffers().map(|(buffer, parts)| Region::local(buffer, parts)).collect()
    }

    /// The memory and the registers of one workgroup.
    fn workgroup_bytes(&self) -> u64 {
        let memory: u64 = self.local_buffers().map(|(buffer, parts)| parts.total(buffer.bytes)).sum();
        memory + self.plan.lane_chunks as u64 * 64
    }
}

pub fn describe_thread(geometry: &Geometry, workgroup: u64, thread: usize) -> String {
    let ([x, y, z], [i, j, k]) = (coordinates(thread as u64, geometry.block), coordinates(workgroup, geometry.grid));
    format!("thread ({x}, {y}, {z}) of workgroup ({i}, {j}, {k})")
}
