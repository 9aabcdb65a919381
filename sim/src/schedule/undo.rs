//! Takes back what a pass wrote to global memory.

use super::pass::Checker;
use crate::memory::{GlobalBuffer, UndoLog};
use warpcheck_ir::SpecialisedKernel;

/// Must come before a pass that may be undone.
pub fn start_logs(kernel: &SpecialisedKernel, globals: &mut [GlobalBuffer], checker: Checker) {
    for (number, buffer) in kernel.written_globals() {
        let global = &mut globals[*number as usize];
        let is_read = buffer.usage.loads || buffer.usage.atomics;
        global.undo = match checker {
            Checker::None => None,
            // The screen does not change which bytes are defined, and the next pass needs back only those that it
            // reads.
            Checker::Screen => is_read.then(|| UndoLog::new(global, false)),
            Checker::ExactWithinWorkgroups | Checker::Exact => Some(UndoLog::new(global, true)),
        };
    }
}

fn take_logs(kernel: &SpecialisedKernel, globals: &mut [GlobalBuffer]) -> Vec<(usize, UndoLog)> {
    let numbers = kernel.written_globals().map(|(number, _)| *number as usize);
    numbers.filter_map(|number| Some((number, globals[number].undo.take()?))).collect()
}

pub fn undo(kernel: &SpecialisedKernel, globals: &mut [GlobalBuffer]) {
    for (number, log) in take_logs(kernel, globals) {
        log.undo(&mut globals[number]);
    }
}

/// Does `work` on memory as it was before the last pass, and then brings the writes of that pass back. `work` must undo
/// its own.
pub fn before_last_pass<T>(
    kernel: &SpecialisedKernel,
    globals: &mut [GlobalBuffer],
    work: impl FnOnce(&mut [GlobalBuffer]) -> T,
) -> T {
    let mut redo_logs = Vec::new();
    for (number, log) in take_logs(kernel, globals) {
        redo_logs.push((number, log.undo_with_redo(&mut globals[number])));
    }
    let result = work(globals);
    for (number, log) in redo_logs {
        log.undo(&mut globals[number]);
    }
    result
}
