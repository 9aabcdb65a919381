//! One pass over a launch: its plan, its cores, and the observers of each core.

use super::independence::has_shared_output;
use super::kernel::PreparedKernel;
use super::observers::{ExactChecks, Extras};
use super::order::Order;
use super::queue::{Queue, drain, run_workgroups};
use super::state::{Run, Tally};
use super::workgroup::Worker;
use crate::exec::{Observer, Stop, WorkerState};
use crate::memory::GlobalBuffer;
use crate::observe::races::{RaceReporter, Reliance};
use crate::observe::{
    Claims, Context, Counts, FaultReporter, Findings, LastWriter, Profiler, Regions, Screen, Tasks, TouchedBytes, Work,
};
use crate::plan::{Instrumentation, Undefined};
use crate::step::Plan;
use std::cell::RefCell;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use warpcheck_ir::{Error, Result, Target};

pub struct Launch<'a> {
    pub run: &'a Run<'a>,
    pub kernel: &'a PreparedKernel,
    pub arguments: &'a [u64],
    /// Whether the host needs the bytes that it touches, since it may run beside other work.
    pub collects_touched_bytes: bool,
    /// The chip to count for, if it is profiled.
    pub profiled_for: Option<&'static Target>,
}

/// How a pass looks for faults.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checker {
    None,
    /// Proves the launch clean, or gives up.
    Screen,
    /// The exact checks, but with global memory screened for races, so that all cores can take part. It may give up.
    ExactWithinWorkgroups,
    /// The exact checks alone, on one core.
    Exact,
}

impl Launch<'_> {
    /// Runs the whole launch once. Gives nothing if the checker gave up.
    pub fn pass(&self, globals: &mut [GlobalBuffer], checker: Checker, order: Order) -> Result<Option<Tally>> {
        let plans = self.kernel.plans(self.instrumentation(checker, order), self.run, globals)?;
        let geometry = self.kernel.ir.geometry;
        let cores = self.cores(checker, &plans.single)?;
        let workgroups = geometry.workgroups();
        let nth = move |n| order.nth_workgroup(n, workgroups);
        let queues = match &plans.bundled {
            None => vec![Queue::new(&plans.single, workgroups, nth, cores)],
            Some(bundled) => {
                let bundle = bundled.bundle;
                let left_over = move |n| bundle.left_over(geometry, n);
                vec![
                    Queue::new(&plans.single, bundle.left_over_count(geometry), left_over, cores),
                    Queue::new(bundled, bundled.geometry.workgroups(), |n| n, cores),
                ]
            }
        };
        let pass = Pass { launch: self, globals, checker, order, claims: Mutex::default() };
        let tally = drain(&queues, cores, &|plan, numbers| pass.work(plan, numbers))?;
        let mut of_workers = pass.claims.into_inner().expect("no thread panics").into_iter();
        if let (Some(first), Some(_)) = (of_workers.next(), &tally) {
            let Some(claims) = of_workers.try_fold(first, Claims::merge) else { return Ok(None) };
            if checker == Checker::Screen {
                claims.define_written(globals);
            }
        }
        Ok(tally)
    }

    fn instrumentation(&self, checker: Checker, order: Order) -> Instrumentation {
        let options = self.run.options;
        let is_exact = matches!(checker, Checker::ExactWithinWorkgroups | Checker::Exact);
        let counts = options.count_work || self.profiled_for.is_some();
        let needs_each_access = counts || self.kernel.has_tasks || self.watched_byte().is_some();
        Instrumentation {
            checks: options.checks,
            undefined: if is_exact { Undefined::ThroughMemory } else { Undefined::InRegisters },
            assumes_no_poison: checker == Checker::Screen && !self.kernel.makes_poison.load(Relaxed),
            preserves_accesses: is_exact || needs_each_access,
            probes: false,
            all_accesses: needs_each_access || self.collects_touched_bytes,
            counts,
            separates_subgroups: order.separates_subgroups(),
        }
    }

    fn cores(&self, checker: Checker, plan: &Plan) -> Result<u64> {
        let options = self.run.options;
        let workgroups = plan.geometry.workgroups();
        let is_serial = workgroups == 1 || checker == Checker::Exact || self.must_run_in_order(plan);
        let available = if is_serial { 1 } else { options.threads.unwrap_or_else(rayon::current_num_threads) };
        let cores = (available as u64).clamp(1, workgroups);
        let bytes = self.kernel.workgroup_bytes(plan);
        if bytes.saturating_mul(cores) > options.memory_limit {
            let message = format!("a workgroup of this kernel needs {bytes} bytes, which is past the limit on memory");
            return Err(Error::unsupported(message).at(self.kernel.ir.span).hint("--max-memory raises it"));
        }
        Ok(cores)
    }

    /// Whether workgroups may wait for each other, or their order shows in the results.
    pub fn must_run_in_order(&self, plan: &Plan) -> bool {
        self.kernel.depends_on_order || plan.traits.spins && has_shared_output(&self.kernel.ir)
    }

    /// The watched buffer and byte, if the kernel writes that buffer.
    pub fn watched_byte(&self) -> Option<(u32, u64)> {
        self.run.watch.filter(|(watched, _)| self.kernel.ir.written_globals().any(|(number, _)| number == watched))
    }

    pub fn context<'a>(&self, plan: &'a Plan) -> Context<'a> {
        Context { plan, launch: Some(self.kernel.ir.geometry), checks: self.run.options.checks }
    }

    pub fn worker_state(&self, plan: &Plan, order: Order) -> WorkerState {
        let mut state = self.run.worker_state(plan);
        state.reverses_atomics = order.reverses_lanes();
        state
    }
}

/// What the workers of a pass share.
struct Pass<'a> {
    launch: &'a Launch<'a>,
    globals: &'a [GlobalBuffer],
    checker: Checker,
    order: Order,
    /// Where global memory is screened, the claims of each share that has ended.
    claims: Mutex<Vec<Claims>>,
}

impl Pass<'_> {
    /// One worker's share of a queue. Gives nothing if the checker gave up.
    fn work(&self, plan: &Plan, numbers: &mut dyn Iterator<Item = u64>) -> Result<Option<Tally>> {
        let launch = self.launch;
        let context = launch.context(plan);
        let findings = RefCell::new(Findings::default());
        let locals = launch.kernel.local_regions(plan);
        let regions = Regions { globals: self.globals, locals: &locals };
        let mut faults = FaultReporter::new(context, &launch.run.origins, &findings);
        let geometry = launch.kernel.ir.geometry;
        let mut extras = Extras {
            counts: launch.run.options.count_work.then(|| Counts { plan, work: Work::default() }),
            profiler: launch.profiled_for.map(|target| Profiler::new(plan, target)),
            last_writer: launch.watched_byte().map(|(buffer, byte)| LastWriter::new(geometry, buffer, byte)),
            tasks: launch.kernel.has_tasks.then(|| Tasks::new(context, &findings)),
            touched: launch.collects_touched_bytes.then(TouchedBytes::default),
        };
        let mut share = WorkerShare { pass: self, plan, numbers, state: launch.worker_state(plan, self.order) };

        let mut relied_on_atomics = Reliance::default();
        let screens_globals = matches!(self.checker, Checker::Screen | Checker::ExactWithinWorkgroups);
        let claims = screens_globals.then(|| Claims::new(&launch.kernel.claim_rules));
        let stop = match (self.checker, &claims) {
            (Checker::None, _) => share.run_beside(&mut faults, extras.observers())?,
            (Checker::Screen, Some(claims)) => {
                share.run_beside(&mut Screen::new(context, regions, claims), extras.observers())?
            }
            _ => {
                let races = RaceReporter { context, regions, findings: &findings };
                let mut exact = ExactChecks::new(faults, &races, claims.as_ref());
                let stop = share.run(&mut exact.observers_after(extras.observers()))?;
                relied_on_atomics = exact.reliance_on_atomics();
                stop
            }
        };
        self.claims.lock().expect("no thread panics").extend(claims);
        if share.state.made_poison {
            launch.kernel.makes_poison.store(true, Relaxed);
        }
        match stop {
            Some(Stop::GaveUp) => return Ok(None),
            Some(Stop::TimedOut(span)) => launch.run.report_timeout(&mut findings.borrow_mut(), span),
            _ => {}
        }
        Ok(Some(Tally {
            findings: findings.take(),
            printed: share.state.printed,
            work: extras.counts.map(|counts| counts.work).unwrap_or_default(),
            profile: extras.profiler.map(Profiler::finish).unwrap_or_default(),
            writer: extras.last_writer.and_then(|writer| writer.found),
            touched: extras.touched.unwrap_or_default(),
            relied_on_atomics,
        }))
    }
}

/// The workgroups that one worker takes from a queue.
struct WorkerShare<'a> {
    pass: &'a Pass<'a>,
    plan: &'a Plan,
    numbers: &'a mut dyn Iterator<Item = u64>,
    state: WorkerState,
}

impl WorkerShare<'_> {
    fn run(&mut self, observer: &mut impl Observer) -> Result<Option<Stop>> {
        let Pass { launch, globals, order, .. } = *self.pass;
        let mut worker = Worker { plan: self.plan, globals, observer, state: &mut self.state, order };
        run_workgroups(&mut worker, launch.kernel, launch.arguments, self.numbers)
    }

    /// With no `others`, the executor is monomorphised for the observer, so that its calls are inlined.
    fn run_beside(&mut self, observer: &mut impl Observer, others: Vec<&mut dyn Observer>) -> Result<Option<Stop>> {
        if others.is_empty() {
            return self.run(observer);
        }
        let mut all: Vec<&mut dyn Observer> = vec![observer];
        all.extend(others.into_iter().map(|other| other as &mut dyn Observer));
        self.run(&mut all)
    }
}
