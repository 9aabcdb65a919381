//! The SIMT interpreter of warpcheck, and its checks.
//!
//! - `plan` specialises a kernel for one launch into a flat list of steps.
//! - `exec` runs those steps, each for a whole workgroup's lanes at once, in SIMD.
//! - `check` watches: a cheap screen that can only prove a launch clean, and exact checks that write reports.
//! - `schedule` runs the host program, spreads workgroups over the cores, and lets those that wait take turns.

mod buffer;
mod check;
mod exec;
mod mask;
mod memory;
mod options;
mod plan;
mod schedule;

pub use buffer::Buffer;
pub use options::{Checks, Options};
pub use schedule::run;

use std::time::Duration;
use warpcheck_ir::{Finding, Result, Span, SpecialisedKernel};

/// One value of a program's parameter or result.
#[derive(Clone, Debug)]
pub enum Argument {
    Scalar(u64),
    Buffer(Buffer),
}

/// What a run came to. The arguments' buffers hold what the program left in them.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The program's own findings and those of the run, each distinct one once, in a fixed order.
    pub findings: Vec<Finding>,
    pub printed: String,
    /// The values of the program's results. Empty if it was stopped by a hang or an assertion.
    pub results: Vec<Argument>,
    pub elapsed: Duration,
    /// Only with [`Options::count_work`].
    pub work: Work,
    /// The last store to the byte of [`Options::watch`].
    pub writer: Option<Writer>,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Writer {
    pub workgroup: [u32; 3],
    pub thread: [u32; 3],
    pub span: Span,
}

/// Another back end, which runs the launches of a host program in the simulator's place.
pub trait Device {
    /// Runs `kernel` on its global buffers, given in its order.
    fn launch(&mut self, kernel: &SpecialisedKernel, buffers: &mut [&mut Buffer]) -> Result<Launched>;
}

/// What a launch on a [`Device`] came to.
#[derive(Debug, Default)]
pub struct Launched {
    pub printed: String,
    /// Failed assertions, or a hang. They count as they do in a simulated launch.
    pub findings: Vec<Finding>,
}
