//! Executes a plan, one step at a time for all the lanes of a [`Strand`], and tells an [`Observer`] what happens.
//!
//! The executor never waits. Where a strand cannot go on by itself it gives a [`Stop`], and the scheduler decides.

mod access;
mod direct;
mod effects;
mod event;
mod lane_by_lane;
mod mbarrier;
mod observer;
mod prefetch;
mod routed;
mod step_times;
mod strand;
mod sync;

pub use event::{Access, AccessEvent};
pub use lane_by_lane::{expected_value, stores_agree};
pub use mbarrier::{FIRST_MBARRIER, MbarrierOperands, MbarrierState, Mbarriers};
pub use observer::{Fault, GiveUp, Leaving, Observed, Observer, Stall, StalledOn, SyncEvent};
pub use strand::Strand;
pub use sync::{named_lanes, sync_members, sync_subgroups};

use crate::mask::{CHUNK, Mask};
use crate::memory::Memory;
use crate::step::compute::{LaneLists, lanes};
use crate::step::{Action, Class, LoopKind, Plan, Registers, Route, Wait};
use fearless_simd::{Simd, dispatch};
use prefetch::{Stream, Stride};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;
use step_times::StepTimes;
use strand::Control;
use warpcheck_ir::Span;

/// How many back edges are taken between two looks at the clock.
const BACK_EDGES_PER_CLOCK_READ: u32 = 1024;
/// The fuel that one iteration of a [`LoopKind::Spin`] takes, where that of an open loop takes 1.
const SPIN_FUEL: u32 = 64;

/// Why a strand is not running. It would go on from the step after the one that stopped it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Done,
    /// Its active lanes need others, which it does not have.
    Wait(Wait),
    /// The fuel ran out, and it stands at the top of this loop.
    OutOfFuel(LoopKind, Span),
    /// It is at an op that the scheduler carries out for the host.
    Host(u32),
    /// An assertion failed.
    Aborted,
    /// The time, or the limit on iterations, ran out in this loop.
    TimedOut(Span),
    /// The observer gave up.
    GaveUp,
}

impl From<GiveUp> for Stop {
    fn from(_: GiveUp) -> Stop {
        Stop::GaveUp
    }
}

type Flow = Result<(), Stop>;

/// What a worker keeps from one workgroup to the next.
pub struct WorkerState {
    pub printed: String,
    pub deadline: Option<Instant>,
    /// Once it is set, the deadline counts as passed.
    pub interrupt: Option<Arc<AtomicBool>>,
    /// The most back edges that one workgroup may take.
    pub iteration_limit: u64,
    /// Whether the lanes of an atomic update memory from the last to the first.
    pub reverses_atomics: bool,
    /// Whether it gave up at an [`Action::AssumeNone`].
    pub made_poison: bool,
    back_edges: u32,
    /// Scratch space for the route of an access that has no shape.
    route: Route,
    /// Scratch space for the old value of each lane's atomic.
    old_values: Vec<u64>,
    lane_lists: Option<Box<LaneLists>>,
    /// For each site.
    strides: Vec<Stride>,
    /// By buffer.
    streams: FxHashMap<u32, Stream>,
    step_times: Option<Box<StepTimes>>,
}

impl WorkerState {
    pub fn new(plan: &Plan, deadline: Option<Instant>, iteration_limit: Option<u64>) -> WorkerState {
        WorkerState {
            printed: String::new(),
            deadline,
            interrupt: None,
            iteration_limit: iteration_limit.unwrap_or(u64::MAX),
            reverses_atomics: false,
            made_poison: false,
            back_edges: 0,
            route: Route::spare(plan.geometry.threads()),
            old_values: vec![0; plan.threads().next_multiple_of(CHUNK)],
            lane_lists: None,
            strides: vec![Stride::default(); plan.sites.len()],
            streams: FxHashMap::default(),
            step_times: StepTimes::if_asked_for(plan).map(Box::new),
        }
    }

    pub fn is_past_deadline(&self) -> bool {
        let is_interrupted = self.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed));
        is_interrupted || self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }
}

/// What the strands of a workgroup share, apart from its memory.
#[derive(Default)]
pub struct WorkgroupState {
    /// By private buffer, the lanes that have freed it, and where.
    pub freed: FxHashMap<u32, (Mask, Span)>,
    pub mbarriers: Mbarriers,
    /// Set by any write, so that the scheduler can tell a loop that gets nowhere.
    pub changed_memory: bool,
    /// Each iteration of a loop that may never end takes some. At zero, the scheduler checks the strand for a cycle.
    /// It lasts across waits, so that a loop with a wait in it runs out too.
    pub fuel: u32,
    /// The back edges that its strands have taken.
    pub iterations: u64,
}

/// All that a strand can reach while it runs.
pub struct Environment<'a, O> {
    pub plan: &'a Plan,
    pub memory: Memory<'a>,
    pub observer: &'a mut O,
    pub worker: &'a mut WorkerState,
    pub workgroup: &'a mut WorkgroupState,
}

/// Runs a strand until it stops.
pub fn run<O: Observer>(strand: &mut Strand, environment: Environment<O>) -> Stop {
    let Environment { plan, memory, observer, worker, workgroup } = environment;
    let Strand { registers, control } = strand;
    let mut machine = Machine { plan, memory, observer, worker, workgroup, r: registers, control };
    dispatch!(machine.r.level, simd => machine.run_steps(simd))
}

struct Machine<'a, O> {
    plan: &'a Plan,
    memory: Memory<'a>,
    observer: &'a mut O,
    worker: &'a mut WorkerState,
    workgroup: &'a mut WorkgroupState,
    r: &'a mut Registers,
    control: &'a mut Control,
}

impl<O: Observer> Machine<'_, O> {
    #[inline(always)]
    fn run_steps(&mut self, simd: impl Simd) -> Stop {
        let steps = &self.plan.steps[..];
        let mut next = self.control.next;
        // Like `?`, but it leaves only the loop, after which the position is saved.
        macro_rules! or_stop {
            ($flow:expr) => {
                if let Err(stop) = $flow {
                    break stop;
                }
            };
        }
        let is_timed = self.worker.step_times.is_some();
        let stop = loop {
            if is_timed {
                self.time_step(next);
            }
            let Some(step) = steps.get(next) else { break Stop::Done };
            next += 1;
            let r = &mut *self.r;
            match &step.action {
                Action::Lanewise(function) | Action::CrossLane(function) => function(r, step),
                Action::Select => lanes::select(r, step),
                Action::Copy(Class::Lanes) => lanes::copy(r, step),
                Action::Copy(Class::Mask) => r.masks[step.out().index()] = r.masks[step.operand(0).index()],
                Action::Copy(Class::Scalar) | Action::Blend(Class::Scalar) => {
                    r.scalars[step.out().index()] = r.scalar(step.operand(0));
                }
                Action::Blend(Class::Lanes) => lanes::blend(r, step),
                Action::Blend(Class::Mask) => lanes::blend_mask(r, step),
                &Action::Linear { factor, constant } => {
                    let product = r.scalar(step.operand(0)).wrapping_mul(factor as u64);
                    r.scalars[step.out().index()] =
                        product.wrapping_add(r.scalar(step.operand(1))).wrapping_add(constant as u64);
                }
                Action::Scalar(formula) => lanes::scalar(r, step, formula),
                Action::LaneByLane(formula) => lanes::lane_by_lane(r, step, formula),
                Action::Guard(guard) => guard.run(r, step),
                Action::Reduce(reduction) => reduction.run(r, step),
                Action::Permute(permutation) => permutation.run(r, step),
                Action::PlainProduct(product) => product.run(r, step),
                Action::HopperProduct(product) => product.run(r, step),
                Action::Tiles(tiles) => tiles.run(r),

                Action::Direct(direct) => or_stop!(self.direct(simd, direct, step)),
                &Action::Access(site) => or_stop!(self.access(site, step)),
                Action::Wait(Wait::Barrier(barrier)) => or_stop!(self.barrier(barrier)),

                Action::AssumeNone => {
                    if !(r.active & r.masks[step.operand(0).index()]).is_empty() {
                        self.worker.made_poison = true;
                        break Stop::GaveUp;
                    }
                }

                Action::Activate(known) => {
                    r.active = known.lanes;
                    r.chunks = known.chunks.clone();
                }
                &Action::Jump(target) => next = target as usize,
                &Action::JumpUnless(target) => {
                    if r.scalar(step.operand(0)) & 1 == 0 {
                        next = target as usize;
                    }
                }
                &Action::Compact { end, ref compaction } => {
                    if !compaction.run(simd, r, step, self.worker.lane_lists.get_or_insert_default()) {
                        next = end as usize;
                    }
                }
                Action::If { .. } | Action::Else | Action::Join | Action::Enter { .. } | Action::Leave { .. } => {
                    if let Some(target) = self.control.diverge_or_join(r, step) {
                        next = target as usize;
                    }
                }
                &Action::NextIssuer { end } => match self.control.next_issuer(r, step, self.plan) {
                    Some(issuer) => or_stop!(self.issue(issuer)),
                    None => next = end as usize,
                },
                &Action::Repeat { head, kind, span, .. } => {
                    next = head as usize;
                    or_stop!(self.back_edge(kind, span));
                }
                _ => or_stop!(self.effect(step)),
            }
        };
        self.control.next = next;
        stop
    }

    #[cold]
    #[inline(never)]
    fn time_step(&mut self, index: usize) {
        if let Some(times) = &mut self.worker.step_times {
            times.begin(index, self.r);
        }
    }

    #[inline(always)]
    fn back_edge(&mut self, kind: LoopKind, span: Span) -> Flow {
        self.worker.back_edges = self.worker.back_edges.wrapping_add(1);
        self.workgroup.iterations += 1;
        let reads_clock = self.worker.back_edges.is_multiple_of(BACK_EDGES_PER_CLOCK_READ);
        let is_past_limit = self.workgroup.iterations > self.worker.iteration_limit;
        if is_past_limit || (reads_clock && self.worker.is_past_deadline()) {
            return Err(Stop::TimedOut(span));
        }
        let used = match kind {
            LoopKind::Counted => return Ok(()),
            LoopKind::Open => 1,
            LoopKind::Spin => SPIN_FUEL,
        };
        let fuel = &mut self.workgroup.fuel;
        *fuel = fuel.saturating_sub(used);
        if *fuel == 0 { Err(Stop::OutOfFuel(kind, span)) } else { Ok(()) }
    }
}
