//! Marks the code of a dispatch, so that a run can show what the host passes and what the kernel leaves.

use super::dispatch::Dispatch;
use crate::dialects::prelude::*;
use warpcheck_ir::{Block, Op, Trace, TracedBinding};

/// The ops that go before and after `code`, which runs `kernel` for `dispatch`.
pub fn markers(b: &mut Builder, dispatch: &Dispatch, kernel: &str, code: &Block) -> Result<[Op; 2]> {
    let mut bindings = Vec::new();
    for binding in &dispatch.bindings {
        let Pointer { buffer, offset, .. } = binding.start;
        let size = match &binding.tensor {
            Some(tensor) => tensor.extent_bytes(b)?,
            None => b.size_of(buffer),
        };
        let stored = code.first_stored(buffer).map(|value| b.type_of(value));
        bindings.push(TracedBinding { range: [buffer, offset, size], is_tensor: binding.tensor.is_some(), stored });
    }
    let workload = dispatch.workload.to_vec();
    let constants = Val::flatten(&dispatch.constants);
    let trace = Trace { kernel: kernel.into(), has_run: false, workload, constants, bindings };
    Ok([false, true].map(|has_run| Op::Trace(Box::new(Trace { has_run, ..trace.clone() }))))
}
