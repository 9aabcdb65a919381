//! The SIMT interpreter of warpcheck, and its checks.

mod buffer;
mod options;

pub use buffer::Buffer;
pub use options::{Checks, Options};

use std::time::Duration;
use warpcheck_ir::{Error, Finding, Kernel, Program, Result, Span};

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
    fn launch(&mut self, kernel: &Kernel, buffers: &mut [&mut Buffer]) -> Result<Launched>;
}

/// What a launch on a [`Device`] came to.
#[derive(Debug, Default)]
pub struct Launched {
    pub printed: String,
    /// Failed assertions, or a hang. They count as they do in a simulated launch.
    pub findings: Vec<Finding>,
}

/// Runs `program`. There is one argument for each parameter of its host function.
pub fn run(
    _program: &Program,
    _arguments: &mut [Argument],
    _options: &Options,
    _device: Option<&mut dyn Device>,
) -> Result<Outcome> {
    Err(Error::unsupported("the simulator cannot run programs yet"))
}
