//! Legalises a kernel: rewrites it into the part of the IR that WGSL can express.
//!
//! Afterwards every access names its buffer by a constant, has no window, and is masked wherever it may leave the
//! buffer. Every atomic is relaxed and one that WGSL has, and the only checks are assertions.

mod accesses;
mod atomics;
mod schedule;
mod unroll;

use warpcheck_ir::passes::remove_dead_code;
use warpcheck_ir::{Function, Result, SpecialisedKernel};

pub fn prepare(kernel: &SpecialisedKernel) -> Result<Function> {
    let mut function = unroll::run(kernel)?;
    remove_dead_code(&mut function);
    function = accesses::run(kernel, &function)?;
    remove_dead_code(&mut function);
    function = atomics::run(&function)?;
    remove_dead_code(&mut function);
    schedule::run(&function)
}
