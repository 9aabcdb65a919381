//! Watches the dispatches of one of IREE's programs.

use super::execution::Execution;
use super::settings::SimOptions;
use crate::array::Array;
use crate::diagnostic::Result;
use crate::kernel::Kernel;
use warpcheck_ir::{Trace, TracedBinding};
use warpcheck_sim::CopyBytes;

/// A dispatch, just before or just after its kernel runs.
pub(crate) struct DispatchEvent<'a> {
    pub kernel: &'a str,
    pub has_run: bool,
    pub workload: Vec<i64>,
    pub constants: Vec<u32>,
    pub bindings: &'a [TracedBinding],
    /// For each binding, its buffer, its offset and its size.
    ranges: &'a [[u64; 3]],
    copy_bytes: &'a mut CopyBytes<'a>,
}

impl DispatchEvent<'_> {
    /// The bytes of a binding.
    pub fn read(&mut self, ordinal: usize) -> Vec<u8> {
        let [buffer, offset, size] = self.ranges[ordinal];
        (self.copy_bytes)(buffer, offset..offset.saturating_add(size))
    }
}

impl Kernel {
    /// Simulates a program that was lowered with `traces_dispatches`, and calls `visit` around each dispatch.
    pub(crate) fn trace(
        &self,
        arrays: Vec<Array>,
        options: &SimOptions,
        visit: &mut dyn FnMut(DispatchEvent),
    ) -> Result<Execution> {
        let mut tracer = |trace: &Trace, operands: &[u64], copy_bytes: &mut CopyBytes| {
            let (workload, rest) = operands.split_at(trace.workload.len());
            let (constants, ranges) = rest.split_at(trace.constants.len());
            visit(DispatchEvent {
                kernel: &trace.kernel,
                has_run: trace.has_run,
                workload: workload.iter().map(|&bits| bits as i64).collect(),
                constants: constants.iter().map(|&bits| bits as u32).collect(),
                bindings: &trace.bindings,
                ranges: ranges.as_chunks().0,
                copy_bytes,
            });
        };
        self.execute_traced(arrays, options, None, &mut tracer)
    }
}
