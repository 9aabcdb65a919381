//! Runs MLIR and IREE GPU kernels without their GPU, and finds their races and wrong numbers.

mod array;
mod bench;
mod bisect;
mod case;
mod compare;
mod diagnostic;
mod engine;
mod files;
mod flow;
mod fuzz;
pub mod gpu;
mod inputs;
mod kernel;
mod progress;
mod render;
mod report;
mod run;
mod source;

pub use array::{Array, Spec};
pub use bench::{Bench, Measurement};
pub use bisect::{Banner, Bisection, Mended, NotRun, Verdict};
pub use case::Case;
pub use compare::{Comparison, Tolerance};
pub use diagnostic::{Error, Finding, Location, Result};
pub use engine::{Backend, Engine, Execution, Output, Settings};
pub use fuzz::{Fuzz, Oracle, Reduction};
pub use inputs::{Inputs, Key};
pub use kernel::{Kernel, stack_size};
pub use render::printable;
pub use report::{Report, Timing};
pub use run::{Expectation, Run};
pub use source::Source;
pub use warpcheck_ir::{ErrorKind, FindingKind, Float, Target, Type};
pub use warpcheck_mlir::{Limits, Options as Launch};
pub use warpcheck_sim::{Checks, Options as SimOptions};
