//! Runs some workgroups of a launch again, only to watch them.

use super::order::Order;
use super::pass::{Checker, Launch};
use super::queue::run_workgroups;
use super::undo;
use super::workgroup::Worker;
use crate::exec::{Observer, Stop};
use crate::memory::GlobalBuffer;
use crate::step::Plan;
use warpcheck_ir::Result;

/// Runs the workgroups on one core, and undoes what they write. Gives what stopped them early, if anything did.
pub fn replay(
    launch: &Launch,
    plan: &Plan,
    globals: &mut [GlobalBuffer],
    order: Order,
    workgroups: &mut dyn Iterator<Item = u64>,
    mut observers: Vec<&mut dyn Observer>,
) -> Result<Option<Stop>> {
    undo::start_logs(&launch.kernel.ir, globals, Checker::Exact);
    let state = &mut launch.worker_state(plan, order);
    let mut worker = Worker { plan, globals, observer: &mut observers, state, order };
    let stop = run_workgroups(&mut worker, launch.kernel, launch.arguments, workgroups);
    undo::undo(&launch.kernel.ir, globals);
    stop
}
