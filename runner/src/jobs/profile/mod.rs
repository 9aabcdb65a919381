//! Counts what a chip would do for each line of a kernel, and for each iteration of its loops.

mod occupancy;

pub use occupancy::Occupancy;

use crate::diagnostic::{Error, Location, Result};
use crate::engine::{Choices, Engine, Report, SimOptions, without_checks};
use crate::inputs::{Fit, InputPlan, Inputs};
use crate::kernel::Kernel;
use serde::Serialize;
use std::collections::BTreeMap;
use warpcheck_ir::{Span, Target};
use warpcheck_sim::{BankAccess, Instructions, Place, Profile, Traffic};

/// Counts are summed over all subgroups.
#[derive(Clone, Debug, Serialize)]
pub struct KernelProfile {
    pub file: String,
    pub target: &'static str,
    pub launches: Vec<LaunchCounts>,
    pub totals: Totals,
    /// Of the lanes that instructions were issued for, the share that was active.
    pub active_lanes: f64,
    /// In the order of the source.
    pub loops: Vec<LoopCounts>,
    pub lines: Vec<LineCounts>,
    /// For each line and memory, with the most wasted transactions first.
    #[serde(skip)]
    pub memory: Vec<MemoryCounts>,
    #[serde(skip)]
    pub choices: Choices,
}

#[derive(Clone, Debug, Serialize)]
pub struct LaunchCounts {
    pub kernel: String,
    pub count: u64,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub subgroups: u64,
    pub workgroup_bytes: u64,
    pub occupancy: Occupancy,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Totals {
    pub matrix_instructions: u64,
    pub memory_requests: u64,
    /// Scalar ops of warpcheck's IR, which only approximate a chip's instructions.
    pub other_instructions: u64,
    pub barriers: u64,
    pub bank_passes: u64,
    pub ideal_bank_passes: u64,
    pub global_transactions: u64,
    pub ideal_global_transactions: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct LineCounts {
    #[serde(flatten)]
    pub location: Location,
    #[serde(flatten)]
    pub totals: Totals,
}

#[derive(Clone, Debug, Serialize)]
pub struct LoopCounts {
    #[serde(flatten)]
    pub location: Location,
    /// The loops around it.
    pub depth: usize,
    pub iterations: u64,
    /// With those of the loops inside it.
    #[serde(flatten)]
    pub totals: Totals,
}

#[derive(Clone, Debug, Serialize)]
pub struct MemoryCounts {
    #[serde(flatten)]
    pub location: Location,
    /// `workgroup` or `global`.
    pub space: &'static str,
    pub requests: u64,
    /// Passes over the banks, or cache lines.
    pub transactions: u64,
    pub ideal: u64,
    /// Whether it rests on a rule that no source confirms.
    pub estimate: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflict: Vec<BankConflict>,
}

/// One bank, in the group of lanes that takes a line's most passes.
#[derive(Clone, Debug, Serialize)]
pub struct BankConflict {
    pub bank: u64,
    /// For each word of the bank that is asked for, and so for each pass, the lanes that ask.
    pub passes: Vec<Vec<usize>>,
}

const WORKGROUP: &str = "workgroup";
const GLOBAL: &str = "global";

impl Engine {
    /// Runs `kernel` once, without checks, on `inputs` and random values. A hang or a failed assertion goes to `report`.
    pub fn profile(&self, kernel: &Kernel, inputs: &Inputs, report: &mut Report) -> Result<KernelProfile> {
        let target = kernel.program.target.ok_or_else(|| {
            let message = format!("{} names no chip, and the counts depend on one", kernel.source.name());
            Error::invalid(message).hint("give it, as in `--target gfx942` or `--target sm_90`")
        })?;
        let guess = Fit::guess_for(&InputPlan::new(kernel, inputs, &self.settings), &self.settings.sim)?;
        let plan = guess.plan();
        let arguments = plan.arguments()?;
        let choices = plan.choices(&arguments);
        let options = SimOptions { profile: Some(target), ..without_checks(&self.settings.sim) };
        let execution = plan.kernel.simulate(arguments, &options)?;
        report.record(&execution);
        if execution.profile.launches.is_empty() {
            let message = format!("{} launches no GPU kernel, so there is nothing to count", kernel.source.name());
            return Err(Error::invalid(message).hint("take a stage at which the work has been spread over threads"));
        }
        Ok(KernelProfile::new(plan.kernel, target, &execution.profile, choices))
    }
}

impl Totals {
    fn add_instructions(&mut self, instructions: Instructions) {
        self.matrix_instructions += instructions.matrix;
        self.other_instructions += instructions.other;
        self.barriers += instructions.barriers;
    }

    fn add_traffic(&mut self, space: &str, traffic: &Traffic) {
        self.memory_requests += traffic.requests;
        if space == WORKGROUP {
            self.bank_passes += traffic.transactions;
            self.ideal_bank_passes += traffic.ideal;
        } else {
            self.global_transactions += traffic.transactions;
            self.ideal_global_transactions += traffic.ideal;
        }
    }
}

/// The sums of a profile over its lines and its loops.
struct Sums<'a> {
    kernel: &'a Kernel,
    all: Totals,
    lines: BTreeMap<usize, LineCounts>,
    loops: BTreeMap<&'a [Span], Totals>,
}

impl<'a> Sums<'a> {
    /// Applies `add` to each sum that `place` is a part of, and gives its line.
    fn add(&mut self, place: &'a Place, add: impl Fn(&mut Totals)) -> usize {
        let location = self.kernel.source.locate(place.op, "");
        let line = location.line;
        add(&mut self.all);
        add(&mut self.lines.entry(line).or_insert(LineCounts { location, totals: Totals::default() }).totals);
        for depth in 0..place.loops.len() {
            add(self.loops.entry(&place.loops[..=depth]).or_default());
        }
        line
    }
}

impl KernelProfile {
    fn new(kernel: &Kernel, target: &'static Target, profile: &Profile, choices: Choices) -> KernelProfile {
        let mut sums = Sums { kernel, all: Totals::default(), lines: BTreeMap::new(), loops: BTreeMap::new() };
        for (place, &instructions) in &profile.instructions {
            sums.add(place, |totals| totals.add_instructions(instructions));
        }
        let mut traffic_by_line = BTreeMap::<(usize, &str), Traffic>::new();
        for (space, by_place) in [(WORKGROUP, &profile.workgroup), (GLOBAL, &profile.global)] {
            for (place, traffic) in by_place {
                let line = sums.add(place, |totals| totals.add_traffic(space, traffic));
                traffic_by_line.entry((line, space)).or_default().add(traffic, 1);
            }
        }

        let mut memory = Vec::new();
        for ((line, space), traffic) in traffic_by_line {
            let Traffic { requests, transactions, ideal, is_estimate, .. } = traffic;
            let location = sums.lines[&line].location.clone();
            let conflict = by_bank(&traffic.conflict);
            memory.push(MemoryCounts {
                location,
                space,
                requests,
                transactions,
                ideal,
                estimate: is_estimate,
                conflict,
            });
        }
        memory.sort_by_key(|counts| std::cmp::Reverse(counts.transactions - counts.ideal));

        let loops = profile.iterations.iter().map(|(nest, &iterations)| LoopCounts {
            location: kernel.source.locate(nest[nest.len() - 1], ""),
            depth: nest.len() - 1,
            iterations,
            totals: sums.loops.get(&nest[..]).copied().unwrap_or_default(),
        });
        let launches = profile.launches.iter().map(|launch| {
            let geometry = launch.geometry;
            let subgroups_each = u64::from(geometry.subgroups());
            LaunchCounts {
                kernel: launch.name.to_string(),
                count: launch.count,
                grid: geometry.grid,
                block: geometry.block,
                subgroups: launch.count * geometry.workgroups() * subgroups_each,
                workgroup_bytes: launch.workgroup_bytes,
                occupancy: Occupancy::of(target, geometry, launch.workgroup_bytes),
            }
        });
        KernelProfile {
            file: kernel.source.name().into(),
            target: target.name,
            launches: launches.collect(),
            totals: sums.all,
            active_lanes: if profile.issued_lanes == 0 {
                1.0
            } else {
                profile.active_lanes as f64 / profile.issued_lanes as f64
            },
            loops: loops.collect(),
            lines: sums.lines.into_values().collect(),
            memory,
            choices,
        }
    }
}

/// `accesses` are sorted.
fn by_bank(accesses: &[BankAccess]) -> Vec<BankConflict> {
    let conflict = |bank: &[BankAccess]| {
        let words = bank.chunk_by(|a, b| a.row == b.row);
        let passes = words.map(|word| word.iter().map(|access| access.lane).collect()).collect();
        BankConflict { bank: bank[0].bank, passes }
    };
    accesses.chunk_by(|a, b| a.bank == b.bank).map(conflict).collect()
}
