//! Spreads workgroups over the cores.

use super::worker::Tally;
use super::workgroup::{Pause, Workgroup};
use super::{Job, Worker};
use crate::check::{Claims, Exact, Findings, Global, Monitor, Screen};
use crate::exec::Stop;
use crate::memory::Region;
use crate::plan::Mode;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;
use warpcheck_ir::{Finding, FindingKind, Result, Span};

/// The memory that workgroups may take while they wait for others.
const MOST_WAITING_BYTES: u64 = 2 << 30;
/// Workers take this share of the grid at a time.
const BATCHES: u64 = 64;

/// The workgroups, or the bundles, that have yet to start.
pub struct Queue<'a> {
    job: &'a Job<'a>,
    count: u64,
    /// Gives the number of each.
    nth: Box<dyn Fn(u64) -> u64 + Sync>,
    next: AtomicU64,
    batch: u64,
}

impl<'a> Queue<'a> {
    pub fn new(job: &'a Job, count: u64, nth: impl Fn(u64) -> u64 + Sync + 'static, cores: u64) -> Queue<'a> {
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

/// Runs all of the queues, with global memory screened if there are `claims`. Gives nothing if the screen gave up.
pub fn drain(queues: &[Queue], cores: u64, globals: &[Region], claims: Option<&Claims>) -> Result<Option<Tally>> {
    let (results, stopped) = (Mutex::new(Vec::new()), AtomicBool::new(false));
    let work = || {
        for queue in queues.iter().filter(|queue| !queue.is_empty()) {
            let result = work(queue, globals, claims, &stopped);
            results.lock().expect("no thread panics").push(result);
        }
    };
    rayon::in_place_scope(|scope| {
        (1..cores).for_each(|_| scope.spawn(|_| work()));
        work();
    });

    let (mut total, mut findings) = (Tally::default(), Vec::new());
    for result in results.into_inner().expect("no thread panics") {
        let Some(mut tally) = result? else { return Ok(None) };
        findings.push(std::mem::take(&mut tally.findings));
        total.merge(tally);
    }
    Ok(Some(Tally { findings: Findings::of_workers(findings), ..total }))
}

/// One worker's share of a queue.
fn work(queue: &Queue, globals: &[Region], claims: Option<&Claims>, stopped: &AtomicBool) -> Result<Option<Tally>> {
    let job = queue.job;
    let shapes = if job.mode == Mode::Screen { job.local_regions()? } else { Vec::new() };
    let monitor = match (job.mode, claims) {
        (Mode::Exact, _) => {
            let global = claims.map(|claims| Box::new(Global::new(job, globals, claims)));
            Monitor::Exact(Box::new(Exact::new(job, global.is_none())), global)
        }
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
