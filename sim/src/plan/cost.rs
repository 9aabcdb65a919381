//! A rough estimate of how long a plan takes, good enough to choose between two.

use super::{Action, Mode, Plan, Setting, Site};
use crate::mask::CHUNK;

/// A larger buffer is taken to come from main memory.
const CACHED_BYTES: u64 = 32 << 20;

/// In processor cycles, for one run of the plan.
pub struct Cost {
    /// What does not depend on the number of lanes.
    pub fixed: f64,
    pub lanes: f64,
    /// Making the plan.
    pub planning: f64,
}

impl Cost {
    pub fn of(plan: &Plan, setting: &Setting) -> Cost {
        let mut runs = vec![1.0; plan.steps.len()];
        for (end, step) in plan.steps.iter().enumerate() {
            if let Action::Repeat { head, turns, .. } = step.action {
                runs[head as usize..=end].iter_mut().for_each(|runs| *runs *= f64::from(turns));
            }
        }
        let lanes = setting.geometry().threads() as usize;
        let (mut chunks, screened) = (lanes.div_ceil(CHUNK) as f64, setting.mode == Mode::Screen);
        let mut cost = Cost { fixed: 200.0, lanes: 0.0, planning: (plan.steps.len() * (lanes + 64)) as f64 * 20.0 };
        for (step, runs) in plan.steps.iter().zip(runs) {
            let (fixed, for_lanes) = match &step.action {
                Action::Activate(active) => {
                    chunks = active.1.len() as f64;
                    (10.0, 0.0)
                }
                Action::Direct(direct) => {
                    let (fixed, moves) = access(&plan.sites[direct.site as usize], 40.0, chunks, screened);
                    let streams = direct.is_global && direct.leeway > CACHED_BYTES;
                    (fixed, moves + if streams { 25.0 * direct.shape.lines.len() as f64 } else { 0.0 })
                }
                &Action::Access(site) => access(&plan.sites[site as usize], 150.0, chunks, screened),
                Action::Linear { .. } | Action::Jump(_) | Action::JumpUnless(_) | Action::Repeat { .. } => (5.0, 0.0),
                Action::Scalar(_) | Action::Guard(_) => (25.0, 0.0),
                Action::LaneByLane(_) => (25.0, 400.0 * chunks),
                Action::Reduce(_) => (25.0, 40.0 * chunks),
                Action::Matrix(_) | Action::Tiles(_) => (25.0, 100.0 * chunks),
                action if action.is_pure() => (25.0, 3.0 * chunks),
                _ => (40.0, 0.0),
            };
            (cost.fixed, cost.lanes) = (cost.fixed + fixed * runs, cost.lanes + for_lanes * runs);
        }
        cost
    }

    pub fn total(&self) -> f64 {
        self.fixed + self.lanes
    }
}

fn access(site: &Site, fixed: f64, chunks: f64, screened: bool) -> (f64, f64) {
    let moves = match &site.shape {
        _ if site.uniform => 0.0,
        Some(shape) => shape.route.instructions() as f64 * 1.5,
        None => 40.0 * chunks,
    };
    (fixed + if screened && site.watched { 60.0 } else { 0.0 }, moves)
}
