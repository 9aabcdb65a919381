//! How to run a program.

use crate::checks::Checks;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use warpcheck_ir::Target;

#[derive(Clone, Debug)]
pub struct Options {
    pub checks: Checks,
    /// By default, one for each core.
    pub threads: Option<usize>,
    pub timeout: Option<Duration>,
    /// Once another thread sets this, the run ends with an error.
    pub interrupt: Option<Arc<AtomicBool>>,
    /// A timeout that does not depend on the machine: the most loop iterations of one workgroup, or of the host.
    pub iteration_limit: Option<u64>,
    /// The most bytes that the program may hold in buffers of its own making.
    pub memory_limit: u64,
    /// The most threads that one launch may have in all.
    pub launch_limit: u64,
    /// Fills in [`crate::Outcome::work`], at some cost in speed.
    pub count_work: bool,
    /// Fills in [`crate::Outcome::profile`] for this chip.
    pub profile: Option<&'static Target>,
    /// Fills in [`crate::Outcome::writer`] for a byte, given by its argument's position and its offset there.
    pub watch: Option<(usize, u64)>,
    /// Runs every launch under the exact checks, without first trying to prove it clean.
    pub exact: bool,
}

impl Options {
    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            checks: Checks::ALL,
            threads: None,
            timeout: None,
            interrupt: None,
            iteration_limit: None,
            memory_limit: 16 << 30,
            launch_limit: 1 << 36,
            count_work: false,
            profile: None,
            watch: None,
            exact: false,
        }
    }
}
