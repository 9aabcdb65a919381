//! Decides whether workgroups run in a [`Bundle`], in which, and with which buffers [`Interleaved`].

use super::interleaving::interleavable;
use super::{Cost, Origins, Request, plan};
use crate::mask::MAX_LANES;
use crate::step::{Bundle, HALF, Interleaved, Plan, Splitting};
use warpcheck_ir::{Geometry, Op, Space};

/// A bundle's registers and memory should stay near the first-level cache.
const MAX_BYTES: u64 = 48 << 10;
/// Interleaved memory is used in whole cache lines, so the second-level cache is quick enough.
const MAX_INTERLEAVED_BYTES: u64 = 128 << 10;
/// Enough to keep the cores busy.
const MIN_BUNDLES: u64 = 32;

/// A way to run a launch that may be quicker than one workgroup at a time.
struct Candidate {
    bundle: Bundle,
    interleaved: Vec<Interleaved>,
    /// A guess at the cycles that it saves each workgroup.
    saved: f64,
}

/// A plan for bundles, if that is quicker than the plan for `single` workgroups, which each take this many bytes.
pub fn plan_bundles(request: &Request, single: &Plan, bytes: u64, origins: &mut Origins) -> Option<Plan> {
    let uses_async_proxy = single.sites.iter().any(|site| site.queue.is_some());
    if request.instrumentation.preserves_accesses || uses_async_proxy || single.traits.splitting != Splitting::Never {
        return None;
    }
    let cost = Cost::of(single, &request.instrumentation);
    let mut least_cycles = cost.total();
    let mut quickest = None;
    let candidates = [side_by_side(request, cost, bytes), interleaving(request, single, cost, bytes)];
    for Candidate { bundle, interleaved, saved } in candidates.into_iter().flatten() {
        let size = f64::from(bundle.size);
        let repays_planning = saved * request.launch.workgroups() as f64 >= 4.0 * cost.planning * size;
        if saved < cost.total() / 8.0 || !repays_planning {
            continue;
        }
        // What was the same in all lanes may now differ, so that a copy becomes a gather or a barrier may be missed.
        let (bundled, _) = plan(&Request { bundle, interleaved: &interleaved, ..*request }, origins);
        let cycles = Cost::of(&bundled, &request.instrumentation).total() / size;
        let stays_in_step = !bundled.traits.has_divergent_barrier && bundled.traits.splitting == Splitting::Never;
        if stays_in_step && cycles < least_cycles {
            least_cycles = cycles;
            quickest = Some(bundled);
        }
    }
    quickest
}

/// Keeps as many threads of a workgroup together as it can, so that its runs in memory stay runs.
fn side_by_side(request: &Request, cost: Cost, bytes: u64) -> Option<Candidate> {
    let launch = request.launch;
    let grain = launch.subgroup_size.min(1 << launch.threads().trailing_zeros());
    let bundle = largest_bundle(request, grain, MAX_BYTES / bytes.max(1))?;
    Some(Candidate { bundle, interleaved: Vec::new(), saved: fixed_cost_saved(cost, bundle) })
}

/// Gives neighbouring lanes neighbouring parts: the same thread of several workgroups, or for private memory, any
/// threads.
fn interleaving(request: &Request, single: &Plan, cost: Cost, bytes: u64) -> Option<Candidate> {
    if cost.local_gathers < cost.lanes / 4.0 {
        return None;
    }
    let mut interleaved = interleavable(request, single);
    let is_private = |interleaved: &Interleaved| {
        request.buffer(interleaved.buffer.into()).is_some_and(|buffer| buffer.space == Space::Private)
    };
    let across_workgroups = largest_bundle(request, 1, MAX_INTERLEAVED_BYTES / bytes.max(1))
        .filter(|bundle| bundle.size as usize >= HALF && !interleaved.iter().all(is_private));
    let bundle = across_workgroups.unwrap_or_else(|| {
        interleaved.retain(is_private);
        side_by_side(request, cost, bytes).map_or(Bundle::SINGLE, |candidate| candidate.bundle)
    });
    let saved = cost.local_gathers + fixed_cost_saved(cost, bundle);
    (!interleaved.is_empty()).then_some(Candidate { bundle, interleaved, saved })
}

fn fixed_cost_saved(cost: Cost, bundle: Bundle) -> f64 {
    cost.fixed * (1.0 - 1.0 / f64::from(bundle.size))
}

/// The largest bundle with this grain, of at most `limit` workgroups.
fn largest_bundle(request: &Request, grain: u32, limit: u64) -> Option<Bundle> {
    let launch @ Geometry { grid, subgroup_size, .. } = request.launch;
    let needs_subgroups =
        |op: &Op| op.moves_values_between_lanes() || matches!(op, Op::SubgroupSync { .. } | Op::MemberSync { .. });
    if grain < subgroup_size && request.function.body.any(&needs_subgroups) {
        return None;
    }
    let most = (MAX_LANES as u64 / u64::from(launch.threads())).min(limit).min(launch.workgroups() / MIN_BUNDLES);
    let sizes = (1..=most.checked_ilog2()?).rev().map(|power| 1 << power);
    let mut bundles = sizes.flat_map(|size| (0..3).map(move |axis| Bundle { size, grain, axis }));
    // The workgroups that are left over run one by one, so there may only be a few.
    bundles.find(|bundle| grid[bundle.axis] % bundle.size <= grid[bundle.axis] / 8)
}
