//! Runs kernels on a real GPU, through wgpu.
//!
//! The simulator still runs a program's host code, and hands each launch to a [`Gpu`] or to a [`ShaderText`].

mod adapter;
mod device;
mod launch;
mod matrix_probe;
mod overrides;
mod pacing;
mod pipeline;
mod probe;
mod queue;
mod resident;
mod text;

pub use adapter::{Adapter, adapters};
pub use device::{Gpu, GpuTiming};
pub use text::ShaderText;
pub use warpcheck_shaders::Capabilities;
