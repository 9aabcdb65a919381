//! Runs a launch: spreads its workgroups over the cores, and replays it if the screen cannot prove it clean.

use super::worker::Tally;
use super::workgroup::{Pause, Workgroup};
use super::{Job, Run, Worker};
use crate::check::{Claims, Exact, Monitor, Screen};
use crate::exec::Stop;
use crate::memory::{Parts, Region, Written};
use crate::plan::{Bundle, Mode, Setting, plan, plan_bundles};
use crate::{Buffer, Checks};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, RwLock};
use std::time::Instant;
use warpcheck_ir::{Error, Finding, FindingKind, Kernel, Op, Result, Space, Span, Update, ValueMap};

/// The memory that workgroups may take while they wait for others.
const MOST_WAITING_BYTES: u64 = 2 << 30;
/// Workers take this share of the grid at a time.
const BATCHES: u64 = 64;

pub fn launch(run: &Run, kernel: &Kernel, globals: &mut [Region]) -> Result<Tally> {
    let (options, threads) = (run.options, kernel.geometry.threads() as usize);
    if let Some((_, buffer)) =
        kernel.buffers.iter().find(|(_, buffer)| Bundle::SINGLE.parts(buffer, threads).last_start() > Parts::FURTHEST)
    {
        let message = format!("the threads of a workgroup need more than 1 GiB in all for {}", buffer.name);
        return Err(Error::unsupported(message).at(kernel.span));
    }
    let written = kernel.buffers.iter().filter(|(_, buffer)| buffer.space == Space::Global && buffer.usage.writes());
    let watches = run.watch.is_some_and(|(watched, _)| written.clone().any(|(number, _)| *number == watched));
    let mode = match options.checks {
        _ if watches || options.exact => Mode::Exact,
        Checks::NONE => Mode::Unchecked,
        _ => Mode::Screen,
    };
    // A replay needs only those buffers back that it reads.
    let replayed =
        written.clone().filter(|(_, buffer)| mode == Mode::Screen && (buffer.usage.loads || buffer.usage.atomics));
    let saved = replayed.map(|&(number, _)| Ok((number as usize, globals[number as usize].snapshot()?)));
    let saved: Vec<(usize, Option<Buffer>)> = saved.collect::<Result<_>>()?;

    let tally = match attempt(run, kernel, globals, mode)? {
        Some(tally) => tally,
        None => {
            saved.into_iter().for_each(|(number, contents)| globals[number].restore(contents));
            attempt(run, kernel, globals, Mode::Exact)?.expect("the exact checks never give up")
        }
    };
    let tracked = options.checks.track_memory();
    for (number, buffer) in written {
        let written = &mut globals[*number as usize].written;
        if tracked { written.settle() } else { *written = Written::new(buffer.bytes, true) }
    }
    Ok(tally)
}

/// Runs the whole launch once. Gives nothing if the screen gave up.
fn attempt(run: &Run, kernel: &Kernel, globals: &mut [Region], mode: Mode) -> Result<Option<Tally>> {
    let (options, geometry) = (run.options, kernel.geometry);
    let (checks, count_work) = (options.checks, options.count_work);
    let (function, bundle) = (&kernel.function, Bundle::SINGLE);
    let setting =
        Setting { function, kernel: Some(kernel), launch: geometry, bundle, globals, mode, checks, count_work };
    // The screen reports nothing, and must leave no trace in how a replay numbers its origins.
    let origins = if mode == Mode::Screen { &RwLock::default() } else { &run.origins };
    let (plan, _) = plan(&setting, &[], &mut origins.write().expect("no thread panics"));
    let single = Job::new(run, Some(kernel), &setting, plan);

    let in_order = mode == Mode::Exact || single.plan.can_wait && has_shared_output(kernel) || depends_on_order(kernel);
    let cores = if in_order { 1 } else { options.threads.unwrap_or_else(rayon::current_num_threads).max(1) as u64 };
    let bytes = single.workgroup_bytes();
    if bytes.saturating_mul(cores.min(geometry.workgroups())) > options.memory_limit {
        let message = format!("a workgroup of this kernel needs {bytes} bytes, which is past the limit on memory");
        return Err(Error::unsupported(message).at(kernel.span).hint("--max-memory raises it"));
    }
    let bundled = (!in_order).then(|| plan_bundles(&setting, &single.plan, bytes)).flatten();
    let bundled = bundled.map(|(setting, plan)| Job::new(run, Some(kernel), &setting, plan));

    let queues = match &bundled {
        None => vec![Queue::new(&single, geometry.workgroups(), |number| number, cores)],
        Some(bundled) => {
            let (left_over, nth) = bundled.bundle.left_over(geometry);
            vec![
                Queue::new(&single, left_over, nth, cores),
                Queue::new(bundled, bundled.geometry.workgroups(), |number| number, cores),
            ]
        }
    };
    let (claims, stopped) = ((mode == Mode::Screen).then(|| Claims::new(kernel)), AtomicBool::new(false));
    let results = Mutex::new(Vec::new());
    let work = || {
        for queue in queues.iter().filter(|queue| !queue.is_empty()) {
            let result = work(queue, globals, claims.as_ref(), &stopped);
            results.lock().expect("no thread panics").push(result);
        }
    };
    rayon::in_place_scope(|scope| {
        (1..cores.min(geometry.workgroups())).for_each(|_| scope.spawn(|_| work()));
        work();
    });

    let mut total = Tally::default();
    for result in results.into_inner().expect("no thread panics") {
        let Some(tally) = result? else { return Ok(None) };
        total.merge(tally);
    }
    claims.into_iter().for_each(|claims| claims.settle(globals));
    Ok(Some(total))
}

/// Whether one workgroup can read what another writes.
fn has_shared_output(kernel: &Kernel) -> bool {
    let shared = |usage: warpcheck_ir::Usage| usage.atomics || usage.loads && usage.stores;
    kernel.buffers.iter().any(|(_, buffer)| buffer.space == Space::Global && shared(buffer.usage))
}

/// Whether the order of workgroups shows in what a kernel with no race prints or computes.
fn depends_on_order(kernel: &Kernel) -> bool {
    let function = &kernel.function;
    let (mut used, mut atomics, mut depends) = (ValueMap::<bool>::new(), Vec::new(), false);
    let mut updates = rustc_hash::FxHashMap::default();
    function.body.walk(&mut |inst| {
        inst.op.for_each_operand(|value| used[value] = true);
        inst.op.blocks().flat_map(|block| &block.results).for_each(|&value| used[value] = true);
        match &inst.op {
            Op::Print(_) | Op::Check { kind: FindingKind::Assertion, .. } => depends = true,
            Op::Atomic(atomic) => {
                let number = function.constant(atomic.access.buffer);
                if number
                    .and_then(|number| kernel.buffer(number as u32))
                    .is_none_or(|buffer| buffer.space == Space::Global)
                {
                    let commutes = matches!(atomic.update, Update::Combine(op) if op.commutes());
                    depends |= !commutes
                        || number.is_none()
                        || *updates.entry(number).or_insert(atomic.update) != atomic.update;
                    atomics.push(inst.results[0]);
                }
            }
            _ => {}
        }
    });
    depends || atomics.into_iter().any(|old| used[old])
}

/// The workgroups, or the bundles, that have yet to start.
struct Queue<'a> {
    job: &'a Job<'a>,
    count: u64,
    /// Gives the number of each.
    nth: Box<dyn Fn(u64) -> u64 + Sync>,
    next: AtomicU64,
    batch: u64,
}

impl<'a> Queue<'a> {
    fn new(job: &'a Job, count: u64, nth: impl Fn(u64) -> u64 + Sync + 'static, cores: u64) -> Queue<'a> {
        let batch = (count / (BATCHES * cores)).clamp(1, 1024);
        Queue { job, count, nth: Box::new(nth), next: AtomicU64::new(0), batch }
    }

    fn is_empty(&self) -> bool {
        self.next.load(Relaxed) >= self.count
    }

    fn numbers(&self) -> impl Iterator<Item = u64> {
        let batches =
            std::iter::repeat_with(|| self.next.fetch_add(self.batch, Relaxed)).take_while(|&first| first < self.count);
        batches.flat_map(|first| first..self.count.min(first + self.batch)).map(&self.nth)
    }
}

/// One worker's share of a queue.
fn work(queue: &Queue, globals: &[Region], claims: Option<&Claims>, stopped: &AtomicBool) -> Result<Option<Tally>> {
    let job = queue.job;
    let shapes = if claims.is_some() { job.local_regions()? } else { Vec::new() };
    let monitor = match (job.mode, claims) {
        (Mode::Exact, _) => Monitor::Exact(Box::new(Exact::new(job.kernel, job.geometry))),
        (_, Some(claims)) => Monitor::Screen(Box::new(Screen::new(job, globals, &shapes, claims))),
        _ => Monitor::Off,
    };
    let mut worker = Worker::new(job, monitor);
    let stop = run_workgroups(&mut worker, globals, queue.numbers().take_while(|_| !stopped.load(Relaxed)));
    if !matches!(stop, Ok(None)) {
        stopped.store(true, Relaxed);
    }
    match stop? {
        Some(Stop::Suspect) => return Ok(None),
        Some(Stop::TimedOut(span)) => report_timeout(&mut worker, span),
        _ => {}
    }
    Ok(Some(worker.tally))
}

pub fn report_timeout(worker: &mut Worker, span: Span) {
    let seconds = worker.job.run.deadline.map_or(0.0, |(_, allowed)| allowed.as_secs_f64());
    worker.tally.findings.add((FindingKind::Hang, Span::default(), Span::default()), 1, || {
        let finding = Finding::new(FindingKind::Hang, format!("the program is still running after {seconds} s"));
        finding.label(span, "it was here").hint("if it is only slow, raise --timeout")
    });
}

/// Runs workgroups until none is left, or something stops the whole launch.
fn run_workgroups(worker: &mut Worker, globals: &[Region], numbers: impl Iterator<Item = u64>) -> Result<Option<Stop>> {
    let (job, mut spare, mut waiting) = (worker.job, None, Vec::new());
    let span = job.kernel.map(|kernel| kernel.span).unwrap_or_default();
    let most_waiting = (MOST_WAITING_BYTES / (job.workgroup_bytes() + 4096)).max(1) as usize;
    for number in numbers {
        let mut group = spare.take().map_or_else(|| Workgroup::new(job), Ok)?;
        group.start(worker, number);
        match group.resume(worker, globals) {
            Pause::Done | Pause::Stopped(Stop::Aborted) => spare = Some(group),
            Pause::Stopped(stop) => return Ok(Some(stop)),
            Pause::Waiting { .. } => waiting.push(group),
        }
        if waiting.len() > most_waiting {
            if let Some(stop) = resume_waiting(worker, globals, &mut waiting, most_waiting) {
                return Ok(Some(stop));
            }
            if waiting.len() > most_waiting {
                break;
            }
        }
        if number % 16 == 0 && job.run.deadline.is_some_and(|(deadline, _)| Instant::now() > deadline) {
            return Ok(Some(Stop::TimedOut(span)));
        }
    }
    let stop = resume_waiting(worker, globals, &mut waiting, 0);
    if stop.is_none() {
        waiting.iter().for_each(|group| group.report_hang(worker));
    }
    Ok(stop)
}

/// Gives the waiting workgroups turns until at most `enough` are left, or none can go on.
fn resume_waiting(
    worker: &mut Worker,
    globals: &[Region],
    waiting: &mut Vec<Workgroup>,
    enough: usize,
) -> Option<Stop> {
    let (mut progressed, mut stopped, mut reversed) = (true, None, false);
    while waiting.len() > enough && std::mem::take(&mut progressed) && stopped.is_none() {
        // Going back and forth settles a chain of waits in one or two rounds, whichever way it runs.
        waiting.reverse();
        reversed = !reversed;
        waiting.retain_mut(|group| {
            let pause =
                if stopped.is_some() { Pause::Waiting { progressed: false } } else { group.resume(worker, globals) };
            progressed |= pause != Pause::Waiting { progressed: false };
            if let Pause::Stopped(stop) = pause {
                stopped = Some(stop).filter(|&stop| stop != Stop::Aborted);
            }
            matches!(pause, Pause::Waiting { .. })
        });
    }
    if reversed {
        waiting.reverse();
    }
    stopped
}
