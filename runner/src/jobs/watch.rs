//! Shows the values that SSA names take in a run, thread by thread.

use super::run::Run;
use crate::array::Array;
use crate::diagnostic::{Error, Result, Source};
use crate::engine::{Engine, SimOptions};
use crate::kernel::{Kernel, Launch};
use rustc_hash::FxHashMap;
use std::str::FromStr;
use std::sync::Arc;
use warpcheck_ir::{Block, Function, Geometry, Op, Type};
use warpcheck_mlir::Watched;
use warpcheck_sim::Trace;

/// Which values to show, and of which threads.
#[derive(Clone, Debug)]
pub struct Watch {
    pub targets: Vec<WatchTarget>,
    pub thread: Option<[u32; 3]>,
    pub workgroup: Option<[u32; 3]>,
    /// The most observations to keep.
    pub limit: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WatchTarget {
    /// Each value with a name such as `%57` or `%8#1`.
    Name(String),
    /// Each value that is defined on this line of the file.
    Line(usize),
}

impl FromStr for WatchTarget {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<WatchTarget, Self::Err> {
        if text.len() > 1 && text.starts_with('%') {
            return Ok(WatchTarget::Name(text.to_owned()));
        }
        text.parse().map(WatchTarget::Line).map_err(|_| "expected a value's name such as %57, or a line's number")
    }
}

/// What some threads, consecutive in one workgroup, all got from one execution of an op.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    pub name: Arc<str>,
    pub line: usize,
    /// Nothing on the host.
    pub threads: Option<Threads>,
    /// How often each of the threads had defined this value before.
    pub turn: u32,
    /// A vector's elements are in row-major order.
    pub elements: Vec<(Type, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threads {
    /// Counts the run's launches that have a watched value.
    pub launch: usize,
    pub workgroup: [u32; 3],
    pub first: [u32; 3],
    pub last: [u32; 3],
}

#[derive(Clone, Debug, Default)]
pub struct WatchOutcome {
    /// Those of the host, and then those of each launch in the order of their execution.
    pub observations: Vec<Observation>,
    /// Whether there may be more.
    pub is_cut_short: bool,
}

impl Engine {
    /// Runs `kernel` on the simulator, with the inputs that [`Engine::run`] gives it, for the values of `watch`.
    pub fn watch(&self, kernel: &Kernel, run: &Run, watch: &Watch) -> Result<WatchOutcome> {
        let prepared = self.prepare(kernel, run)?;
        let plan = prepared.guess.plan();
        watch.observe(plan.kernel, plan.arguments()?, &self.settings.sim)
    }
}

impl Watch {
    pub(super) fn observe(&self, kernel: &Kernel, arguments: Vec<Array>, options: &SimOptions) -> Result<WatchOutcome> {
        let probed = self.lower(kernel)?;
        let mut recording = probed.record(arguments, options)?;
        let mut collector = Collector { watch: self, source: &kernel.source, outcome: WatchOutcome::default() };
        if self.thread.is_none() && self.workgroup.is_none() {
            collector.add(&recording.host, &probed.program.host, None);
        }
        let launches = recording.launches.iter_mut().filter(|launch| has_probe(&launch.kernel().function.body));
        for (number, launch) in launches.enumerate() {
            if collector.outcome.is_cut_short {
                break;
            }
            let geometry = launch.kernel().geometry;
            let workgroups = match self.workgroup.map(|workgroup| flatten(workgroup, geometry.grid)) {
                Some(Some(only)) => only..only + 1,
                Some(None) => continue,
                None => 0..geometry.workgroups(),
            };
            let trace = launch.trace_among_all(workgroups).map_err(|error| Error::located(error, &kernel.source))?;
            collector.add(&trace, &launch.kernel().function, Some((number, geometry)));
        }
        collector.outcome.is_cut_short |= recording.is_cut_short;
        Ok(collector.outcome)
    }

    /// The kernel with a probe at each watched value. It is an error if a target names none.
    fn lower(&self, kernel: &Kernel) -> Result<Kernel> {
        let with_probes = |targets: &[WatchTarget]| {
            let watched = targets.iter().map(|target| target.in_source(&kernel.source)).collect();
            kernel.relowered(|launch| Launch { watched, ..kernel.with_constants_in(launch) })
        };
        for target in &self.targets {
            if !has_probe(&with_probes(std::slice::from_ref(target))?.program.host.body) {
                let place = match target {
                    WatchTarget::Name(name) => format!("is called `{name}`"),
                    WatchTarget::Line(line) => format!("is defined on line {line}"),
                };
                let message = format!("no value of `{}` that can be watched {place}", kernel.program.name);
                return Err(Error::invalid(message).hint("watch a number, a vector, or a tensor of static shape"));
            }
        }
        with_probes(&self.targets)
    }
}

impl WatchTarget {
    fn in_source(&self, source: &Source) -> Watched {
        match self {
            WatchTarget::Name(name) => Watched::Name(name.clone()),
            WatchTarget::Line(line) => Watched::Within(source.line_span(*line).unwrap_or_default()),
        }
    }
}

fn has_probe(block: &Block) -> bool {
    block.any(&|op| matches!(op, Op::Probe(_)))
}

struct Collector<'a> {
    watch: &'a Watch,
    source: &'a Source,
    outcome: WatchOutcome,
}

/// What a probe shows.
struct Subject {
    name: Arc<str>,
    line: usize,
    types: Vec<Type>,
}

impl Collector<'_> {
    fn subjects(&self, function: &Function) -> FxHashMap<u32, Subject> {
        let mut subjects = FxHashMap::default();
        function.body.walk(&mut |inst| {
            if let Op::Probe(probe) = &inst.op {
                subjects.entry(probe.id).or_insert_with(|| Subject {
                    name: probe.name.clone().unwrap_or_default(),
                    line: self.source.locate(inst.span, "").line,
                    types: probe.values.iter().map(|&value| function.type_of(value)).collect(),
                });
            }
        });
        subjects
    }

    /// Adds the records of the host, or of a launch with its number.
    fn add(&mut self, trace: &Trace, function: &Function, launch: Option<(usize, Geometry)>) {
        let subjects = self.subjects(function);
        let mut turns: FxHashMap<(u32, u64, u32), u32> = FxHashMap::default();
        for record in trace.records() {
            let Subject { name, line, types } = &subjects[&record.probe()];
            let mut previous_lane = None;
            for lane in record.lanes() {
                let threads = launch.map(|(launch, geometry)| {
                    let thread = unflatten(lane.into(), geometry.block);
                    Threads {
                        launch,
                        workgroup: unflatten(record.workgroup(), geometry.grid),
                        first: thread,
                        last: thread,
                    }
                });
                if self.watch.thread.is_some() && self.watch.thread != threads.map(|threads| threads.first) {
                    continue;
                }
                let count = turns.entry((record.probe(), record.workgroup(), lane)).or_default();
                let turn = *count;
                *count += 1;
                let elements = types.iter().enumerate().map(|(at, &ty)| (ty, record.value(at, lane))).collect();
                let follows = previous_lane.replace(lane).is_some_and(|previous| previous + 1 == lane);
                if !self.push(Observation { name: name.clone(), line: *line, threads, turn, elements }, follows) {
                    self.outcome.is_cut_short = true;
                    return;
                }
            }
        }
        self.outcome.is_cut_short |= trace.is_cut_short();
    }

    /// Joins it to the last one if it `follows` that as the next lane, with the same value. Fails past the limit.
    fn push(&mut self, observation: Observation, follows: bool) -> bool {
        let observations = &mut self.outcome.observations;
        if let Some(last) = observations.last_mut().filter(|_| follows)
            && last.turn == observation.turn
            && last.elements == observation.elements
            && let (Some(threads), Some(next)) = (&mut last.threads, observation.threads)
        {
            threads.last = next.last;
            return true;
        }
        let has_room = observations.len() < self.watch.limit;
        if has_room {
            observations.push(observation);
        }
        has_room
    }
}

/// The number of a place in a grid, with x fastest, if it lies inside.
fn flatten(place: [u32; 3], sizes: [u32; 3]) -> Option<u64> {
    let mut axes = place.into_iter().zip(sizes).rev();
    axes.try_fold(0, |number, (at, size)| (at < size).then(|| number * u64::from(size) + u64::from(at)))
}

fn unflatten(mut number: u64, sizes: [u32; 3]) -> [u32; 3] {
    sizes.map(|size| {
        let at = number % u64::from(size);
        number /= u64::from(size);
        at as u32
    })
}
