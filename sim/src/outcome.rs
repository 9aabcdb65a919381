//! What goes into a run and what comes out of it.

use crate::memory::Buffer;
use crate::observe::{Profile, Work, Writer};
use std::ops::Range;
use std::time::Duration;
use warpcheck_ir::{Finding, Result, SpecialisedKernel, Trace};

/// One value of a program's parameter or result.
#[derive(Clone, Debug)]
pub enum Argument {
    Scalar(u64),
    Buffer(Buffer),
}

/// The result of a run. The arguments' buffers hold what the program left in them.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The program's own findings and those of the run, each distinct one once, in a fixed order.
    pub findings: Vec<Finding>,
    pub printed: String,
    /// The values of the program's results. Empty if it was stopped by a hang or an assertion.
    pub results: Vec<Argument>,
    pub elapsed: Duration,
    /// Only with [`crate::Options::count_work`].
    pub work: Work,
    /// Only with [`crate::Options::profile`].
    pub profile: Profile,
    /// The last store to the byte of [`crate::Options::watch`].
    pub writer: Option<Writer>,
}

/// Another back end, which runs the launches of a host program in the simulator's place.
///
/// It keeps its own copies of the host's buffers, by their numbers, from one launch to the next.
pub trait Device {
    /// Makes or replaces its copy of a buffer.
    fn upload(&mut self, number: u32, bytes: Vec<u8>);

    /// Runs `kernel` on its copies. Each of the kernel's global buffers must have been uploaded.
    fn launch(&mut self, kernel: &SpecialisedKernel) -> Result<Launched>;

    /// The bytes of its copy, or `None` if it has nothing newer than what was uploaded.
    fn download(&mut self, number: u32) -> Result<Option<Vec<u8>>>;

    fn release(&mut self, number: u32);

    /// Runs `kernel` on its global `buffers`, given in its order, and keeps no copies.
    fn launch_once(&mut self, kernel: &SpecialisedKernel, buffers: &mut [Vec<u8>]) -> Result<Launched> {
        for (&(number, _), bytes) in kernel.globals().zip(&*buffers) {
            self.upload(number, bytes.clone());
        }
        let launched = self.launch(kernel)?;
        for (&(number, _), bytes) in kernel.globals().zip(buffers) {
            if let Some(newer) = self.download(number)? {
                *bytes = newer;
            }
            self.release(number);
        }
        Ok(launched)
    }
}

/// The result of a launch on a [`Device`].
#[derive(Debug, Default)]
pub struct Launched {
    pub printed: String,
    /// Failed assertions, or a hang. They count as they do in a simulated launch.
    pub findings: Vec<Finding>,
}

/// Gets each [`Trace`] op, with the bits of its operands and a way to copy bytes out of the buffers among them.
pub type Tracer<'a> = dyn FnMut(&Trace, &[u64], &mut CopyBytes) + 'a;

/// Copies a range of the buffer with this number, clamped to the buffer's size.
pub type CopyBytes<'a> = dyn FnMut(u64, Range<u64>) -> Vec<u8> + 'a;
