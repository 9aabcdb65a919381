//! Decides what runs when: the host's program, a launch's workgroups over the cores, and a workgroup's strands.

mod host;
mod launch;
mod worker;
mod workgroup;

pub use host::run;
pub use worker::Worker;
pub use workgroup::Shared;

use crate::check::Origins;
use crate::mask::Mask;
use crate::plan::{Mode, Plan, Setting, coordinates};
use crate::{Checks, Options};
use std::sync::{Mutex, RwLock};
use std::time::{Duration, Instant};
use warpcheck_ir::{Geometry, Kernel};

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
    pub kernel: Option<&'a Kernel>,
    pub geometry: Geometry,
    pub lanes: Mask,
    pub mode: Mode,
    pub checks: Checks,
    pub tracks_memory: bool,
    pub count_work: bool,
    /// Held for the whole of an atomic op on global memory.
    pub atomics: Mutex<()>,
}

impl<'a> Job<'a> {
    fn new(run: &'a Run<'a>, kernel: Option<&'a Kernel>, setting: &Setting, plan: Plan) -> Job<'a> {
        let Setting { geometry, mode, checks, count_work, .. } = *setting;
        let (lanes, tracks_memory) = (Mask::of_range(0..geometry.threads() as usize), setting.tracks_memory());
        Job { plan, run, kernel, geometry, lanes, mode, checks, tracks_memory, count_work, atomics: Mutex::new(()) }
    }

    pub fn is_kernel(&self) -> bool {
        self.kernel.is_some()
    }

    pub fn describe_thread(&self, workgroup: u64, thread: usize) -> String {
        if self.is_kernel() { describe_thread(&self.geometry, workgroup, thread) } else { "the host".into() }
    }
}

pub fn describe_thread(geometry: &Geometry, workgroup: u64, thread: usize) -> String {
    let ([x, y, z], [i, j, k]) = (coordinates(thread as u64, geometry.block), coordinates(workgroup, geometry.grid));
    format!("thread ({x}, {y}, {z}) of workgroup ({i}, {j}, {k})")
}
