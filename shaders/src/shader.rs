//! A finished shader, and what its host must bind.

use crate::log::Log;

/// A compute shader, and what a host must bind to run it.
///
/// Binding 0 is a uniform buffer of two `u32`s: the number of the dispatch's first workgroup, and zero. Workgroups are
/// numbered with x fastest, and dispatched along x alone.
#[derive(Clone, Debug)]
pub struct Shader {
    pub wgsl: String,
    /// The storage buffers, from binding 1 on.
    pub bindings: Vec<Binding>,
    /// The most workgroups that one dispatch may have.
    pub batch: u32,
    /// Whether a thread may wait for another, so that its workgroups should be dispatched together.
    pub spins: bool,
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
    /// Global buffers, each as its position among the kernel's and the offset at which it lies.
    Buffers(Vec<(usize, u64)>),
    /// Workgroup and private memory that spills: it does not fit the adapter's own.
    Scratch,
    /// Starts as zeros, and is for [`Log::read`] afterwards.
    Log,
}
