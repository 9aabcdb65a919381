//! Decides whether workgroups run in a [`Bundle`], and in which.

use super::{Cost, Origins, Request, plan};
use crate::mask::MAX_LANES;
use crate::step::{Bundle, Plan, Splitting};
use warpcheck_ir::{Geometry, Op};

/// A bundle's registers and memory should stay near the first-level cache.
const MAX_BYTES: u64 = 48 << 10;
/// Enough to keep the cores busy.
const MIN_BUNDLES: u64 = 32;

/// A plan for bundles, if that is quicker than the plan for `single` workgroups, which each take this many bytes.
pub fn plan_bundles(request: &Request, single: &Plan, bytes: u64, origins: &mut Origins) -> Option<Plan> {
    let uses_async_proxy = single.sites.iter().any(|site| site.queue.is_some());
    if request.instrumentation.preserves_accesses || uses_async_proxy || single.traits.splitting != Splitting::Never {
        return None;
    }
    let bundle = largest_bundle(request, bytes)?;
    let size = f64::from(bundle.size);
    let cost = Cost::of(single, &request.instrumentation);
    let saved = cost.fixed * (1.0 - 1.0 / size);
    let repays_planning = saved * request.launch.workgroups() as f64 >= 4.0 * cost.planning * size;
    if saved < cost.total() / 8.0 || !repays_planning {
        return None;
    }
    // What was the same in all lanes may now differ, so that a copy becomes a gather or a barrier may be missed.
    let (bundled, _) = plan(&Request { bundle, ..*request }, origins);
    let is_quicker = Cost::of(&bundled, &request.instrumentation).total() < cost.total() * size;
    let stays_in_step = !bundled.traits.has_divergent_barrier && bundled.traits.splitting == Splitting::Never;
    (is_quicker && stays_in_step).then_some(bundled)
}

/// The largest bundle that fits, for workgroups that each take this many bytes.
fn largest_bundle(request: &Request, bytes: u64) -> Option<Bundle> {
    let launch @ Geometry { grid, subgroup_size, .. } = request.launch;
    let grain = subgroup_size.min(1 << launch.threads().trailing_zeros());
    let needs_subgroups =
        |op: &Op| op.moves_values_between_lanes() || matches!(op, Op::SubgroupSync { .. } | Op::MemberSync { .. });
    if grain < subgroup_size && request.function.body.any(&needs_subgroups) {
        return None;
    }
    let most = (MAX_LANES as u64 / u64::from(launch.threads()))
        .min(MAX_BYTES / bytes.max(1))
        .min(launch.workgroups() / MIN_BUNDLES);
    let sizes = (1..=most.checked_ilog2()?).rev().map(|power| 1 << power);
    let mut bundles = sizes.flat_map(|size| (0..3).map(move |axis| Bundle { size, grain, axis }));
    // The workgroups that are left over run one by one, so there may only be a few.
    bundles.find(|bundle| grid[bundle.axis] % bundle.size <= grid[bundle.axis] / 8)
}
