//! A kernel, specialised for one launch.

use crate::{Function, Space, Span, Type};
use std::sync::Arc;

/// The sizes of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Geometry {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub subgroup_size: u32,
}

impl Geometry {
    /// The threads of one workgroup.
    pub fn threads(&self) -> u32 {
        self.block.iter().product()
    }

    /// The subgroups of one workgroup, of which the last may be partial.
    pub fn subgroups(&self) -> u32 {
        self.threads().div_ceil(self.subgroup_size)
    }

    pub fn workgroups(&self) -> u64 {
        self.grid.iter().map(|&size| u64::from(size)).product()
    }
}

/// What a kernel may do to a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub loads: bool,
    pub stores: bool,
    pub atomics: bool,
}

impl Usage {
    pub fn writes(self) -> bool {
        self.stores || self.atomics
    }
}

#[derive(Clone, Debug)]
pub struct KernelBuffer {
    pub space: Space,
    /// For each workgroup or each thread, where the space gives each its own.
    pub bytes: u64,
    pub name: Arc<str>,
    pub element: Type,
    /// See [`crate::Alloc::temporary`].
    pub temporary: bool,
    pub usage: Usage,
}

/// A global buffer that the host holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostBuffer {
    pub bytes: u64,
    pub name: Arc<str>,
    pub element: Type,
    pub temporary: bool,
}

/// A launch's body with what the host knows folded in. Its function has no `Alloc`, and asks for no size of the launch.
/// Nearly every access names its buffer by a constant.
#[derive(Clone, Debug)]
pub struct SpecialisedKernel {
    pub name: Arc<str>,
    /// The launch in the source.
    pub span: Span,
    pub function: Function,
    pub geometry: Geometry,
    /// By number, in order: the host's buffers that it may touch, and then its own.
    pub buffers: Vec<(u32, KernelBuffer)>,
}

impl SpecialisedKernel {
    /// The global buffers that it may write, with their numbers.
    pub fn written_globals(&self) -> impl Iterator<Item = &(u32, KernelBuffer)> {
        self.globals().filter(|(_, buffer)| buffer.usage.writes())
    }

    /// The host's buffers that it can reach, with their numbers.
    pub fn globals(&self) -> impl Iterator<Item = &(u32, KernelBuffer)> {
        self.buffers.iter().filter(|(_, buffer)| buffer.space == Space::Global)
    }

    /// The workgroup memory that it would take on a chip, which leaves out lowering's temporaries.
    pub fn workgroup_bytes(&self) -> u64 {
        let buffers = self.buffers.iter().map(|(_, buffer)| buffer);
        let shared = buffers.filter(|buffer| buffer.space == Space::Workgroup && !buffer.temporary);
        shared.map(|buffer| buffer.bytes).sum()
    }

    pub fn buffer(&self, number: u32) -> Option<&KernelBuffer> {
        self.buffers.binary_search_by_key(&number, |(number, _)| *number).ok().map(|i| &self.buffers[i].1)
    }
}
