//! Writes warpcheck's kernel IR as WGSL.
//!
//! [`write`] goes in three steps. `prepare` rewrites the kernel into the part of the IR that WGSL has words for.
//! `analysis` and `layout` decide how its threads keep in step and where its buffers lie. Then `write` and `matrix` give
//! each op its lines, and `library` adds the helper routines that those name.

mod analysis;
mod capabilities;
mod code;
mod layout;
mod library;
mod log;
mod matrix;
mod prepare;
mod write;

pub use capabilities::Capabilities;
pub use log::{Log, Logged};

use warpcheck_ir::{Error, Result, SpecialisedKernel};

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
    /// Workgroup and private memory that does not fit on the chip.
    Scratch,
    /// Starts as zeros, and is for [`Log::read`] afterwards.
    Log,
}

/// Writes `kernel` for an adapter. Comments quote the lines of `source`, which may be empty.
pub fn write(kernel: &SpecialisedKernel, adapter: &Capabilities, source: &str) -> Result<Shader> {
    let (threads, most) = (kernel.geometry.threads(), adapter.threads);
    if threads > most {
        return Err(Error::unsupported(format!("a workgroup has {threads} threads, and the adapter allows {most}")));
    }
    let workgroups = u32::try_from(kernel.geometry.workgroups())
        .map_err(|_| Error::unsupported("a shader cannot number 2^32 workgroups or more"))?;
    let function = prepare::prepare(kernel)?;
    write::Writer::new(kernel, &function, adapter, source).shader(workgroups)
}
