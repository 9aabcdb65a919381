//! The SIMT interpreter of warpcheck, and its checks.
//!
//! Each module imports only those in the rows above it.
//!
//! | module | job |
//! |---|---|
//! | `checks`, `mask` | sets of finding kinds, and sets of lanes |
//! | `memory` | buffers, their shadow memory, and the log that undoes a launch |
//! | `step` | the steps, sites and registers that a plan is made of |
//! | `plan`, `exec` | make a plan from a kernel; run it for all of a workgroup's lanes at once, in SIMD |
//! | `observe` | the checks, and all else that watches a run; `observe::races` defines a race |
//! | `options`, `outcome` | the input and the output of a run |
//! | `schedule` | runs the host, chooses the observers of each launch, and lets threads wait for each other |

mod checks;
mod exec;
mod mask;
mod memory;
mod observe;
mod options;
mod outcome;
mod plan;
mod schedule;
mod step;

pub use checks::Checks;
pub use memory::Buffer;
pub use observe::{BankAccess, LaunchProfile, Place, Profile, Record, Trace, Traffic, Work, Writer};
pub use options::Options;
pub use outcome::{Argument, CopyBytes, Device, Launched, Outcome, Tracer};
pub use schedule::{PlannedProgram, RecordedLaunch, Recording, record, run, run_traced};
pub use step::Instructions;
