//! A finished shader, and what its host must bind.

use crate::log::Log;

/// A compute shader, and what a host must bind to run it.
///
/// Binding 0 is a uniform buffer that holds a [`Dispatch`]. Workgroups are numbered with x fastest, and dispatched
/// along x alone.
#[derive(Clone, Debug)]
pub struct Shader {
    pub wgsl: String,
    /// The storage buffers, from binding 1 on.
    pub bindings: Vec<Binding>,
    pub workgroups: u32,
    /// The most workgroups that one dispatch may have.
    pub batch: u32,
    /// Whether a thread may wait for another, so that its workgroups should be dispatched together.
    pub spins: bool,
    /// Whether it takes its `bf16` matrix inputs to be exact as `f16`. If a run ends in any error, the host must undo
    /// its stores, and run a shader that was written without [`crate::Capabilities::bf16_matrices`].
    pub is_speculative: bool,
    pub log: Log,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub bytes: u64,
    pub writable: bool,
    pub contents: Contents,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents {
    Buffers(Vec<Member>),
    /// Workgroup and private memory that spills: it does not fit the adapter's own.
    Scratch,
    /// Starts as zeros, and is for [`Log::read`] afterwards.
    Log,
}

/// A global buffer in a binding, where it takes its [`padded_size`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its number on the host.
    pub number: u32,
    pub offset: u64,
    pub writable: bool,
}

/// The size of a global buffer on the adapter, which is whole cells of any type.
pub fn padded_size(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of(16)
}

/// What one dispatch is to do.
#[derive(Clone, Copy, Debug)]
pub enum Dispatch {
    /// Checks what the shader assumes of the subgroups, and leaves out the kernel.
    DryRun,
    From {
        first_workgroup: u32,
    },
}

impl Dispatch {
    pub const BYTES: usize = 16;

    /// As the struct of that name in `wgsl/launch.wgsl`.
    pub fn words(self) -> [u32; Dispatch::BYTES / 4] {
        match self {
            Dispatch::DryRun => [0, 0, 1, 0],
            Dispatch::From { first_workgroup } => [first_workgroup, 0, 0, 0],
        }
    }
}
