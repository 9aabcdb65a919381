//! Runs several workgroups side by side as one, so that they share the fixed cost of each step.

use super::cost::Cost;
use super::{Mode, Plan, Setting, coordinates, plan};
use crate::check::Origins;
use crate::mask::MAX_LANES;
use crate::memory::Parts;
use warpcheck_ir::{Geometry, KernelBuffer, Op, Space};

/// A bundle's registers and memory should stay near the first-level cache.
const MOST_BYTES: u64 = 48 << 10;
/// Enough to keep the cores busy.
const FEWEST_BUNDLES: u64 = 32;

/// Which workgroups run as one: `size` that follow each other along an axis of the grid.
///
/// They take turns in the lanes, `grain` threads at a time. The same few threads of each then lie close together, so a
/// branch that only those take stays cheap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bundle {
    /// Both are powers of two.
    pub size: u32,
    grain: u32,
    pub axis: usize,
}

impl Bundle {
    pub const SINGLE: Bundle = Bundle { size: 1, grain: 1, axis: 0 };

    /// Which of the bundle's workgroups a lane belongs to.
    pub fn member(self, lane: usize) -> u32 {
        lane as u32 >> self.grain.ilog2() & (self.size - 1)
    }

    pub fn thread(self, lane: usize) -> usize {
        let within = self.grain as usize - 1;
        lane >> self.size.ilog2() & !within | lane & within
    }

    /// The launch with each whole bundle taken for a workgroup.
    pub fn geometry(self, mut launch: Geometry) -> Geometry {
        if self.size > 1 {
            launch.grid[self.axis] /= self.size;
            launch.block = [launch.threads() * self.size, 1, 1];
        }
        launch
    }

    /// The number of the workgroup that a lane of a bundle belongs to.
    pub fn workgroup(self, launch: Geometry, bundle: u64, lane: usize) -> u64 {
        let mut at = coordinates(bundle, self.geometry(launch).grid);
        at[self.axis] = at[self.axis] * self.size + self.member(lane);
        number(at, launch.grid)
    }

    /// How many workgroups are in no whole bundle, and the number of each.
    pub fn left_over(self, launch: Geometry) -> (u64, impl Fn(u64) -> u64) {
        let mut rest = launch;
        rest.grid[self.axis] %= self.size;
        let nth = move |n: u64| {
            let mut at = coordinates(n, rest.grid);
            at[self.axis] += launch.grid[self.axis] - rest.grid[self.axis];
            number(at, launch.grid)
        };
        (rest.workgroups(), nth)
    }

    /// How this many lanes share a buffer.
    pub fn parts(self, buffer: &KernelBuffer, lanes: usize) -> Parts {
        match buffer.space {
            Space::Global => Parts::WHOLE,
            Space::Workgroup => Parts::new(self.size as usize, self.grain as usize, buffer.bytes),
            Space::Private => Parts::new(lanes, 1, buffer.bytes),
        }
    }

    /// The largest bundle that fits, for workgroups that each take this many bytes.
    fn largest(setting: &Setting, bytes: u64) -> Option<Bundle> {
        let launch @ Geometry { grid, subgroup_size, .. } = setting.launch;
        let grain = subgroup_size.min(1 << launch.threads().trailing_zeros());
        let crosses_lanes = |op: &Op| {
            matches!(
                op,
                Op::Shuffle { .. } | Op::Ballot { .. } | Op::Reduce { .. } | Op::Matrix(_) | Op::SubgroupSync { .. }
            )
        };
        if grain < subgroup_size && setting.function.body.any(&crosses_lanes) {
            return None;
        }
        let most = (MAX_LANES as u64 / u64::from(launch.threads()))
            .min(MOST_BYTES / bytes.max(1))
            .min(launch.workgroups() / FEWEST_BUNDLES);
        let sizes = (1..=most.checked_ilog2()?).rev().map(|power| 1 << power);
        let mut bundles = sizes.flat_map(|size| (0..3).map(move |axis| Bundle { size, grain, axis }));
        bundles.find(|bundle| grid[bundle.axis] % bundle.size <= grid[bundle.axis] / 8)
    }
}

fn number([x, y, z]: [u32; 3], grid: [u32; 3]) -> u64 {
    (u64::from(z) * u64::from(grid[1]) + u64::from(y)) * u64::from(grid[0]) + u64::from(x)
}

/// A plan for bundles, if that is quicker than the plan for `single` workgroups, which each take this many bytes.
pub fn plan_bundles<'a>(setting: &Setting<'a>, single: &Plan, bytes: u64) -> Option<(Setting<'a>, Plan)> {
    if setting.mode == Mode::Exact || setting.count_work || single.can_wait {
        return None;
    }
    let (bundle, before) = (Bundle::largest(setting, bytes)?, Cost::of(single, setting));
    let size = f64::from(bundle.size);
    let saved = before.fixed * (1.0 - 1.0 / size);
    if saved < before.total() / 4.0 || saved * (setting.launch.workgroups() as f64) < 4.0 * before.planning * size {
        return None;
    }
    // What was the same in all lanes may now differ, so that a copy becomes a gather or a barrier may be missed.
    let setting = Setting { bundle, ..*setting };
    let (bundled, _) = plan(&setting, &[], &mut Origins::default());
    let pays = Cost::of(&bundled, &setting).total() < before.total() * size;
    (pays && !bundled.has_doubtful_barrier && !bundled.can_wait).then_some((setting, bundled))
}
