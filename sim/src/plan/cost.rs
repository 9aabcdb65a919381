//! A rough estimate of how long a plan takes, good enough to choose between two.

use super::Instrumentation;
use crate::checks::Checks;
use crate::mask::CHUNK;
use crate::step::{Action, BoundedShape, Plan, Site};
use warpcheck_ir::Space;

/// A larger buffer is taken to come from main memory.
const CACHED_BYTES: u64 = 32 << 20;

/// In processor cycles, for one workgroup.
#[derive(Clone, Copy)]
pub struct Cost {
    /// What does not depend on the number of lanes.
    pub fixed: f64,
    /// What grows with it.
    pub lanes: f64,
    /// The part of `lanes` that gathers or scatters in workgroup or private memory.
    pub local_gathers: f64,
    /// Making the plan, once.
    pub planning: f64,
}

impl Cost {
    pub fn of(plan: &Plan, instrumentation: &Instrumentation) -> Cost {
        let planning = (plan.steps.len() * (plan.threads() + 64)) as f64 * 20.0;
        let mut cost = Cost { fixed: 200.0, lanes: 0.0, local_gathers: 0.0, planning };
        let mut chunks = plan.threads().div_ceil(CHUNK) as f64;
        let is_checked = instrumentation.checks != Checks::NONE;
        for (step, runs) in plan.steps.iter().zip(runs_of_each_step(plan)) {
            let (fixed, for_lanes) = match &step.action {
                Action::Activate(known) => {
                    chunks = known.chunks.len() as f64;
                    (10.0, 0.0)
                }
                Action::Direct(direct) => {
                    let (checking, moving) = access(&plan.sites[direct.site as usize], chunks, is_checked);
                    let is_in_main_memory = |bounded: &&BoundedShape| direct.is_global && bounded.slack > CACHED_BYTES;
                    let missing = direct.bounded_shape.as_ref().filter(is_in_main_memory);
                    let waiting = 25.0 * missing.map_or(0, |bounded| bounded.shape.lines.len()) as f64;
                    let starting = if direct.bounded_shape.is_some() { 40.0 } else { 100.0 };
                    (starting + checking, moving + waiting)
                }
                &Action::Access(site) => {
                    let (checking, moving) = access(&plan.sites[site as usize], chunks, is_checked);
                    (150.0 + checking, moving)
                }
                Action::Linear { .. } | Action::Jump(_) | Action::JumpUnless(_) | Action::Repeat { .. } => (5.0, 0.0),
                Action::Scalar(_) | Action::Guard(_) => (25.0, 0.0),
                Action::LaneByLane(_) => (25.0, 400.0 * chunks),
                Action::Reduce(_) => (25.0, 40.0 * chunks),
                Action::PlainProduct(_) | Action::HopperProduct(_) | Action::Tiles(_) => (25.0, 100.0 * chunks),
                action if action.is_pure() => (25.0, 3.0 * chunks),
                _ => (40.0, 0.0),
            };
            cost.fixed += fixed * runs;
            cost.lanes += for_lanes * runs;
            if step.action.site().is_some_and(|site| is_local_gather(&plan.sites[site])) {
                cost.local_gathers += for_lanes * runs;
            }
        }
        cost
    }

    pub fn total(&self) -> f64 {
        self.fixed + self.lanes
    }
}

fn runs_of_each_step(plan: &Plan) -> Vec<f64> {
    let mut runs = vec![1.0; plan.steps.len()];
    for (end, step) in plan.steps.iter().enumerate() {
        if let Action::Repeat { head, trips, .. } = step.action {
            for runs in &mut runs[head as usize..=end] {
                *runs *= f64::from(trips);
            }
        }
    }
    runs
}

fn is_local_gather(site: &Site) -> bool {
    let is_local = site.buffer.is_some_and(|(_, space)| space != Space::Global);
    is_local && site.shape.as_ref().is_some_and(|shape| shape.route.scattered_chunks != 0)
}

/// The cycles to check an access, and those to move its words.
fn access(site: &Site, chunks: f64, is_checked: bool) -> (f64, f64) {
    let checking = if is_checked && site.observed { 60.0 } else { 0.0 };
    let moving = match &site.shape {
        _ if site.uniform => 0.0,
        Some(shape) => shape.route.instructions() as f64 * 1.5,
        None => 20.0 * chunks,
    };
    (checking, moving)
}
