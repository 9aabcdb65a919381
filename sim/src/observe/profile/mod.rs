//! Counts, for each op, what a chip's memory system and matrix units would do.

mod counts;
mod memory_model;

pub use counts::{BankAccess, LaunchProfile, Place, Profile, Traffic};

use crate::exec::{AccessEvent, Observed, Observer};
use crate::mask::{Mask, set_bits};
use crate::step::{Plan, Registers, Role, Step};
use memory_model::{ADDRESS_PERIOD, MemoryModel, Request, WIDEST_ACCESS};
use rustc_hash::FxHashMap;
use warpcheck_ir::{Space, Target};

/// Past this many patterns, they are added to the profile and forgotten.
const MAX_PATTERNS: usize = 1 << 14;

/// All that decides what an access with a shape costs.
#[derive(PartialEq, Eq, Hash)]
struct Pattern {
    site: u32,
    space: Space,
    /// Modulo [`ADDRESS_PERIOD`].
    base: i64,
    /// `None` for all the lanes within the site's reach, which is quicker to hash.
    lanes: Option<Box<Mask>>,
}

/// The passes through one block.
#[derive(Clone, Copy, Default)]
struct Passes {
    subgroups: u64,
    lanes: u64,
}

pub struct Profiler<'a> {
    plan: &'a Plan,
    model: MemoryModel,
    /// By block.
    passes: Vec<Passes>,
    /// What each costs once, and how often it has come.
    patterns: FxHashMap<Pattern, (Traffic, u64)>,
    /// By site and space.
    traffic: FxHashMap<(u32, Space), Traffic>,
}

impl<'a> Profiler<'a> {
    pub fn new(plan: &'a Plan, target: &Target) -> Profiler<'a> {
        Profiler {
            plan,
            model: MemoryModel::new(target, plan.subgroup_size()),
            passes: vec![Passes::default(); plan.blocks.len()],
            patterns: FxHashMap::default(),
            traffic: FxHashMap::default(),
        }
    }

    pub fn finish(mut self) -> Profile {
        self.flush_patterns();
        let plan = self.plan;
        let mut profile = Profile::default();
        for (block, passes) in plan.blocks.iter().zip(&self.passes).filter(|(_, passes)| passes.subgroups > 0) {
            if block.is_loop_body {
                *profile.iterations.entry(block.loops.clone()).or_default() += passes.subgroups;
            }
            for &(op, instructions) in &block.instructions {
                let place = Place { op, loops: block.loops.clone() };
                *profile.instructions.entry(place).or_default() += instructions.times(passes.subgroups);
                profile.active_lanes += instructions.total() * passes.lanes;
                profile.issued_lanes += instructions.total() * passes.subgroups * plan.subgroup_size() as u64;
            }
        }
        for ((site, space), traffic) in self.traffic {
            let site = &plan.sites[site as usize];
            let place = Place { op: site.span, loops: plan.blocks[site.block as usize].loops.clone() };
            let by_place = if space == Space::Global { &mut profile.global } else { &mut profile.workgroup };
            by_place.entry(place).or_default().add(&traffic, 1);
        }
        profile
    }

    fn flush_patterns(&mut self) {
        for (pattern, (traffic, times)) in self.patterns.drain() {
            self.traffic.entry((pattern.site, pattern.space)).or_default().add(&traffic, times);
        }
    }
}

/// Each subgroup with an active lane makes one request for each [`WIDEST_ACCESS`] bytes of a lane.
fn traffic_of(access: &AccessEvent, model: &MemoryModel, plan: &Plan) -> Traffic {
    let site = access.site;
    let size = plan.subgroup_size();
    let mut traffic = Traffic::default();
    let mut lanes = Vec::with_capacity(size);
    for first in (0..plan.threads()).step_by(size).filter(|&first| access.lanes.part(first, size) != 0) {
        for start in (0..site.bytes).step_by(WIDEST_ACCESS as usize) {
            let address = |lane: usize| access.offset(first + lane) as u64 + u64::from(start);
            lanes.clear();
            lanes.extend(set_bits(access.lanes.part(first, size)).map(|lane| (lane, address(lane))));
            let request = Request {
                lanes: &lanes,
                bytes: (site.bytes - start).min(WIDEST_ACCESS),
                writes: site.kind.writes() || site.role == Role::Request { writes: true },
                is_unusual: site.kind.is_atomic(),
            };
            model.count(access.region.space, &request, &mut traffic);
        }
    }
    traffic
}

impl Observer for Profiler<'_> {
    fn after_access(&mut self, access: &AccessEvent, _: &Registers, _: &Step) -> Observed {
        let site = access.site;
        let space = access.region.space;
        // A compiler would keep these in registers.
        let holds_values = space == Space::Private || space == Space::Workgroup && access.region.temporary;
        if holds_values || site.role == Role::Emulation {
            return Ok(());
        }
        let count = || traffic_of(access, &self.model, self.plan);
        if site.shape.is_none() {
            self.traffic.entry((access.site_index, space)).or_default().add(&count(), 1);
            return Ok(());
        }
        let lanes = (*access.lanes != site.reach).then(|| Box::new(*access.lanes));
        let pattern = Pattern { site: access.site_index, space, base: access.base.rem_euclid(ADDRESS_PERIOD), lanes };
        let (_, times) = self.patterns.entry(pattern).or_insert_with(|| (count(), 0));
        *times += 1;
        if self.patterns.len() > MAX_PATTERNS {
            self.flush_patterns();
        }
        Ok(())
    }

    fn enter_block(&mut self, index: u32, lanes: &Mask) {
        let size = self.plan.subgroup_size();
        let subgroups = (0..self.plan.threads()).step_by(size).filter(|&first| lanes.part(first, size) != 0);
        let passes = &mut self.passes[index as usize];
        passes.subgroups += subgroups.count() as u64;
        passes.lanes += lanes.count();
    }
}
