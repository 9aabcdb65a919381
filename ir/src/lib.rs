//! The kernel IR that warpcheck's front end writes and its back ends run.
//!
//! A [`Program`] is one host [`Function`] with every call inlined. The host has one lane. Each [`Op::Launch`] in it
//! holds a kernel's body, which may use any value that the host has at that point. When the host reaches a launch,
//! [`SpecialisedKernel::specialise`] turns the body and those values into a kernel that a back end can run on its own.
//!
//! - **Values are scalars**, in SSA form. A lane's vectors are lists of values; only loads, stores and matrix
//!   instructions take several at once. A value is its bits, zero-extended to a `u64`. Constants belong to no block.
//! - **Control flow is structured**: [`Op::If`] and [`Op::Loop`]. Lanes reconverge at the end of each.
//! - **Memory is bytes.** An [`Access`] names a buffer and a byte offset.
//! - **Arithmetic is done in `i32`, `i64`, `f32` and `f64`.** The [`Builder`] widens the operands of any other type
//!   and narrows the result, so a back end needs only conversions for those. [`eval`] defines what each op computes.
//! - **Faults are explicit.** [`Op::Check`] and [`Expr::Taint`] say what would be wrong and change no value, so a
//!   back end that does not check ignores them.

mod builder;
pub mod dataflow;
mod diagnostic;
pub mod eval;
mod float;
mod function;
mod kernel;
pub mod matrix;
mod op;
pub mod passes;
mod print;
mod printf;
mod program;
pub mod range;
mod specialise;
mod target;
mod types;
mod verify;

pub use builder::{Builder, Denormal, DenormalMode, DenormalModes, OpenLoop, PendingAccesses};
pub use diagnostic::{Error, ErrorKind, Finding, FindingKind, Label, Result, Span, closest};
pub use float::Float;
pub use function::{Block, Function, Inst, Value, ValueMap, Values};
pub use kernel::{Geometry, HostBuffer, KernelBuffer, SpecialisedKernel, Usage};
pub use op::*;
pub use printf::Message;
pub use program::{Parameter, ParameterKind, Program};
pub use specialise::LaunchRequest;
pub use target::{Chips, Generation, Target, Vendor};
pub use types::Type;
