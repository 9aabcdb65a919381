//! Runs MLIR and IREE GPU kernels without their GPU, and finds their races and wrong numbers.
//!
//! A [`Source`] is lowered to a [`Kernel`], which an [`Engine`] runs on [`Array`]s. Each command of the `warpcheck`
//! program is a method of the engine: [`Engine::run`], [`Engine::compare`], [`Engine::bisect`] and [`Engine::fuzz`].
//! A fault in a kernel is a [`Finding`], and only a reason that it cannot run is an [`Error`].
//!
//! ```
//! use warpcheck::{Engine, FindingKind, Kernel, Launch, Run, Source};
//!
//! let text = "gpu.module @m {
//!   gpu.func @last_writer(%out: memref<index>) kernel {
//!     %tid = gpu.thread_id x
//!     memref.store %tid, %out[] : memref<index>
//!     gpu.return
//!   }
//! }";
//! let launch = Launch { block: Some([64, 1, 1]), ..Launch::default() };
//! let kernel = Kernel::new(Source::new("kernel.mlir", text), &launch)?;
//! let execution = Engine::default().run(&kernel, &Run::default())?;
//! assert_eq!(execution.findings[0].kind, FindingKind::DataRace);
//! # Ok::<(), warpcheck::Error>(())
//! ```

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
