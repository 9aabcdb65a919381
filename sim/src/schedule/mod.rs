//! Decides what runs when, and under which observers. From the outside in:
//!
//! | part | job |
//! |---|---|
//! | `host`, `heap` | run the host program, and hold its buffers |
//! | `residency` | moves buffers to and from a device that runs the launches |
//! | `kernel_cache`, `kernel` | keep specialised kernels and their plans from one launch to the next |
//! | `launch`, `pass`, `observers`, `undo`, `replay`, `confirm` | run a launch: once if the screen finds it clean, and again if it does not |
//! | `recording` | keeps the state before each launch, to trace single workgroups afterwards |
//! | `order`, `queue` | spread workgroups over the cores, and let those that wait take turns |
//! | `workgroup` | runs the strands of one workgroup against its barriers |

mod confirm;
mod geometry;
mod heap;
mod host;
mod independence;
mod kernel;
mod kernel_cache;
mod launch;
mod observers;
mod order;
mod pass;
mod queue;
mod recording;
mod replay;
mod residency;
mod state;
mod undo;
mod workgroup;

pub use host::{PlannedProgram, record, run, run_traced};
pub use recording::{RecordedLaunch, Recording};
