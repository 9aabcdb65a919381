//! Runs GPU kernels (MLIR, IREE, Triton, LLVM IR) without their GPU, and finds their races and wrong numbers.
//!
//! A [`Source`] is lowered to a [`Kernel`], which an [`Engine`] runs on [`Array`]s. Each command of the `warpcheck`
//! program is a method of the engine: [`Engine::run`], [`Engine::compare`], [`Engine::bisect`] and [`Engine::fuzz`].
//! A fault in a kernel is a [`Finding`], and is part of the result. An [`Error`] means that it could not run.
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
//!
//! # The modules
//!
//! Each imports only those above it in this table. The command uses only what this crate exports.
//!
//! | module | job |
//! |---|---|
//! | `diagnostic` | source text, locations, findings and errors |
//! | `files` | finds and reads sources, and writes files atomically |
//! | `array` | arrays: `.npy` files, `--input` specs, random values |
//! | `kernel` | a lowered program, its parameters and its data dependences |
//! | `gpu` | the wgpu device |
//! | `engine` | one run on either back end, and the report |
//! | `inputs` | makes the arguments that the user left out |
//! | `numerics` | decides whether two arrays agree, by measuring the noise of rounding |
//! | `explain` | finds the op at which two kernels' values first differ |
//! | `jobs` | the work of each command, which returns its outcome as data |
//! | `render` | turns that data into text |
//! | `cli` | the command: its flags, and what it prints |

mod array;
pub mod cli;
mod diagnostic;
mod engine;
mod explain;
mod files;
pub mod gpu;
mod inputs;
mod jobs;
mod kernel;
mod numerics;
mod render;

pub use array::{Array, ArrayType, Draw, Signs, Spec};
pub use diagnostic::{Error, Finding, Location, Result, Source};
pub use engine::{
    AvoidedFinding, Backend, Choice, Choices, ChosenArgument, Coverage, Engine, Execution, KnownFindings, Output,
    PlannedKernel, Report, Settings, SimOptions, Timing,
};
pub use files::{ParameterFile, discard_drafts};
pub use inputs::{Inputs, describe_inputs, parse_input};
pub use jobs::bench::{Bench, BenchOutcome, Measurement};
pub use jobs::bisect::{Banner, BisectOutcome, Bisection, CompileFailure, LaterFault, Mended, NotRun, Role, Verdict};
pub use jobs::case::Case;
pub use jobs::compare::{Closeness, Comparison, ComparisonOutcome, DifferingDispatch, DrawOutcome};
pub use jobs::counterparts::SelectedPair;
pub use jobs::fuzz::{FailingInput, Fuzz, FuzzOutcome, Oracle, Reduction};
pub use jobs::profile::{
    BankConflict, KernelProfile, LaunchCounts, LineCounts, LoopCounts, MemoryCounts, Occupancy, Totals,
};
pub use jobs::reduce::{Reduce, Reduced};
pub use jobs::run::{Expectation, Run};
pub use jobs::selection::{KernelName, LeftOut, Selected, Selection};
pub use jobs::self_test::SelfTestOutcome;
pub use jobs::tally::{KernelOutcome, Tally};
pub use jobs::watch::{Observation, Threads, Watch, WatchOutcome, WatchTarget};
pub use kernel::{Kernel, Key, Launch, stack_size};
pub use numerics::Tolerance;
pub use render::{printable, profile_summary, table};
pub use warpcheck_ir::{ErrorKind, FindingKind, Float, Parameter, ParameterKind, Target, Type};
pub use warpcheck_mlir::{Limits, TensorMapArgument, TensorMapLayout, View};
pub use warpcheck_sim::{Buffer, Checks};
