//! Writes warpcheck's kernel IR as WGSL.
//!
//! [`write()`] legalises a kernel, analyses it, plans its memory and its matrix instructions, and then writes the text.
//! A module imports only from those in the rows above its own:
//!
//! | modules | job |
//! |---|---|
//! | `capabilities`, `code`, `formula`, `log`, `repr` | the adapter, lines of WGSL, index arithmetic, messages to the host, WGSL's scalar types |
//! | `analysis` | alignment, uniformity, and the other dataflow analyses |
//! | `shader`, `cell`, `library`, `source_lines` | the result, the types of arrays, the helper routines in `wgsl/`, comments that quote the source |
//! | `prepare` | legalises the kernel: rewrites it into the part of the IR that WGSL can express |
//! | `facts`, `allocator` | the prepared kernel with its analyses; WGSL arrays and bindings |
//! | `buffers`, `lockstep` | the array that each buffer needs; which threads go through a branch together |
//! | `matrix` | how each matrix instruction is done |
//! | `plan` | where everything lies in memory |
//! | `write` | the text of each op |

mod allocator;
mod analysis;
mod buffers;
mod capabilities;
mod cell;
mod code;
mod facts;
mod formula;
mod library;
mod lockstep;
mod log;
mod matrix;
mod plan;
mod prepare;
mod repr;
mod shader;
mod source_lines;
mod write;

pub use capabilities::Capabilities;
pub use log::{Header, Log, Logged, Subgroups};
pub use shader::{Binding, Contents, Dispatch, Member, Shader, padded_size};

use facts::Facts;
use plan::Plan;
use warpcheck_ir::{Error, Op, Result, SpecialisedKernel};
use write::Writer;

/// Writes `kernel` for an adapter. Comments quote the lines of `source`, which may be empty.
pub fn write(kernel: &SpecialisedKernel, adapter: &Capabilities, source: &str) -> Result<Shader> {
    let threads = kernel.geometry.threads();
    if threads > adapter.threads {
        let message = format!("a workgroup has {threads} threads, and the adapter allows {}", adapter.threads);
        return Err(Error::unsupported(message));
    }
    let workgroups = u32::try_from(kernel.geometry.workgroups())
        .map_err(|_| Error::unsupported("a shader cannot number 2^32 workgroups or more"))?;
    let function = prepare::prepare(kernel, adapter)?;
    let facts = Facts::new(kernel, &function, adapter);
    if let Some(side) = adapter.matrix_size
        && function.body.any(&|op| matches!(op, Op::Matrix(_)))
    {
        let fused = matrix::fusion::run(&facts, side)?;
        let facts = Facts::new(kernel, &fused, adapter);
        if let Some(plan) = Plan::with_cooperative_matrices(&facts, side)? {
            return Writer::new(&facts, &plan, source).shader(workgroups);
        }
    }
    Writer::new(&facts, &Plan::new(&facts)?, source).shader(workgroups)
}
