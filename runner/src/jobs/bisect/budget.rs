//! Keeps the sizes that warpcheck chooses small enough to run dozens of dumps.

use super::calls::Calls;
use super::history::Role;
use super::versions::Versions;
use crate::diagnostic::Result;
use crate::inputs::{Fit, InputPlan};
use crate::kernel::{Kernel, Launch};

/// The limit on the *work* of one run: its threads times its instructions.
const MAX_WORK: u64 = 1 << 29;
/// With more threads or more work than this, running every dump would take longer than a user waits. IREE gives that
/// many threads even to a small product whose shape is dynamic.
const LARGE_LAUNCH: u64 = 1 << 20;
const LARGE_WORK: u64 = 1 << 26;
/// With more work than this, one run takes about a second, and several with the checks on.
const HUGE_WORK: u64 = 1 << 28;
/// A dimension of size 2 still exposes a wrong index.
const LEAST_SIZE: u64 = 2;

/// The cost of one choice of sizes, measured on the fully lowered kernels.
#[derive(Default)]
pub(super) struct Cost {
    /// Zero for a program, whose kernels are each judged by their own cost.
    threads: u64,
    /// Threads times instructions.
    work: u64,
    /// For a program, the dispatches that it makes at these sizes.
    pub calls: Calls,
}

impl Cost {
    /// `kernels` are those that a program may dispatch. It costs as much as the most expensive of them.
    pub fn of(versions: &Versions, kernels: &[Versions], plan: &InputPlan) -> Cost {
        if versions.history.role != Role::Program {
            return Cost::of_last(versions, &plan.kernel.with_constants_in(versions.launch.clone()));
        }
        let calls = Calls::record(versions, plan);
        let mut work = 0;
        // Where there is no size to shrink, that is not worth lowering the kernels for.
        if plan.has_guessed_shapes() {
            for kernel in kernels {
                for call in calls.of(kernel.history.name) {
                    work = work.max(Cost::of_last(kernel, &call.launch(kernel.launch.clone())).work);
                }
            }
        }
        Cost { threads: 0, work, calls }
    }

    pub fn is_large(&self) -> bool {
        self.threads > LARGE_LAUNCH || (self.threads > 0 && self.work > LARGE_WORK)
    }

    pub fn is_huge(&self) -> bool {
        self.work > HUGE_WORK
    }

    fn of_last(versions: &Versions, launch: &Launch) -> Cost {
        let last = versions.last(launch);
        let threads = last.as_ref().map_or(0, Kernel::static_threads);
        let work = threads.saturating_mul(last.as_ref().map_or(0, Kernel::instruction_count));
        Cost { threads, work, ..Cost::default() }
    }
}

/// Shrinks the guessed sizes that make too much work.
pub(super) fn shrink(versions: &Versions, kernels: &[Versions], fit: &mut Fit) -> Result<Cost> {
    let mut cost = Cost::of(versions, kernels, &fit.guess()?.plan());
    for group in 0..fit.groups.len() {
        if cost.work <= MAX_WORK {
            break;
        }
        let mut smaller = fit.clone();
        smaller.resize(group, (fit.size_of(group) * MAX_WORK / cost.work).max(LEAST_SIZE));
        let Ok(guess) = smaller.guess() else { continue };
        let smaller_cost = Cost::of(versions, kernels, &guess.plan());
        if (1..cost.work).contains(&smaller_cost.work) && smaller.fits(&versions.engine.settings.sim) {
            *fit = smaller;
            cost = smaller_cost;
        }
    }
    Ok(cost)
}
