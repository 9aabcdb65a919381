//! Legalises a kernel: rewrites it into the part of the IR that WGSL can express.
//!
//! Afterwards every access names its buffer by a constant, has no window, and is masked wherever it may leave the
//! buffer. Every atomic is relaxed and one that WGSL has, and the only checks are assertions.

mod accesses;
mod atomics;
mod ops;
mod schedule;
mod unroll;

use crate::analysis::float_sums;
use crate::capabilities::Capabilities;
use warpcheck_ir::passes::remove_dead_code;
use warpcheck_ir::{Function, Result, SpecialisedKernel};

pub fn prepare(kernel: &SpecialisedKernel, adapter: &Capabilities) -> Result<Function> {
    let mut function = ops::run(&kernel.function)?;
    function = unroll::run(&function, &kernel.geometry)?;
    remove_dead_code(&mut function);
    function = accesses::run(kernel, &function)?;
    remove_dead_code(&mut function);
    let native_sums = if adapter.f32_atomics { float_sums(kernel, &function) } else { Default::default() };
    function = atomics::run(&function, native_sums)?;
    remove_dead_code(&mut function);
    schedule::run(&function)
}
