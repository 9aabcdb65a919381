//! Spreads workgroups over the cores, and lets those that wait for each other take turns.

use super::kernel::PreparedKernel;
use super::state::Tally;
use super::workgroup::{Pause, Worker, Workgroup};
use crate::exec::{GiveUp, Leaving, Observer, Stop};
use crate::observe::Findings;
use crate::step::Plan;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use warpcheck_ir::Result;

/// The memory that workgroups may take while they wait for others.
const MAX_WAITING_BYTES: u64 = 2 << 30;
/// What a workgroup takes beside its memory and its registers.
const WORKGROUP_OVERHEAD: u64 = 4096;
/// Each worker comes back to the queue about this often.
const BATCHES_PER_WORKER: u64 = 64;
const WORKGROUPS_PER_CLOCK_READ: usize = 16;

/// The workgroups, or the bundles, that have yet to start.
pub struct Queue<'a> {
    plan: &'a Plan,
    count: u64,
    /// Gives the number of each.
    nth: Box<dyn Fn(u64) -> u64 + Sync>,
    next: AtomicU64,
    batch: u64,
}

impl<'a> Queue<'a> {
    pub fn new(plan: &'a Plan, count: u64, nth: impl Fn(u64) -> u64 + Sync + 'static, cores: u64) -> Queue<'a> {
        let batch = (count / (BATCHES_PER_WORKER * cores)).clamp(1, 1024);
        Queue { plan, count, nth: Box::new(nth), next: AtomicU64::new(0), batch }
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

/// Runs the workgroups with these numbers. Gives nothing if its observer gave up.
type Job<'a> = dyn Fn(&Plan, &mut dyn Iterator<Item = u64>) -> Result<Option<Tally>> + Sync + 'a;

/// Has each core do `job` on its share of each queue. Gives nothing if any gave up.
pub fn drain(queues: &[Queue], cores: u64, job: &Job) -> Result<Option<Tally>> {
    let results = Mutex::new(Vec::new());
    let stopped = AtomicBool::new(false);
    let work = || {
        for queue in queues.iter().filter(|queue| !queue.is_empty()) {
            let result = job(queue.plan, &mut queue.numbers().take_while(|_| !stopped.load(Relaxed)));
            if !matches!(&result, Ok(Some(tally)) if !tally.findings.contains(&Findings::TIMEOUT)) {
                stopped.store(true, Relaxed);
            }
            results.lock().expect("no thread panics").push(result);
        }
    };
    if cores == 1 {
        work();
    } else {
        rayon::in_place_scope(|scope| {
            for _ in 1..cores {
                scope.spawn(|_| work());
            }
            work();
        });
    }
    let tallies: Result<Option<Vec<Tally>>> = results.into_inner().expect("no thread panics").into_iter().collect();
    Ok(tallies?.map(Tally::of_workers))
}

/// Runs workgroups until none is left, or until something stops the whole launch, which it then gives.
pub fn run_workgroups<O: Observer>(
    worker: &mut Worker<O>,
    kernel: &PreparedKernel,
    arguments: &[u64],
    numbers: &mut dyn Iterator<Item = u64>,
) -> Result<Option<Stop>> {
    let plan = worker.plan;
    let max_waiting = (MAX_WAITING_BYTES / (kernel.workgroup_bytes(plan) + WORKGROUP_OVERHEAD)).max(1) as usize;
    let mut spare = None;
    let mut waiting = Vec::new();
    for (started, number) in numbers.enumerate() {
        let mut group = match spare.take() {
            Some(group) => group,
            None => Workgroup::new(plan, kernel.local_buffers(plan)?),
        };
        group.start(plan, number, arguments, worker.order);
        match take_turn(worker, &mut group)? {
            Pause::Done => spare = Some(group),
            Pause::Waiting { .. } => waiting.push(group),
            Pause::Stopped(stop) => return Ok(Some(stop)),
        }
        if let Some(stop) = resume_waiting(worker, &mut waiting, max_waiting)? {
            return Ok(Some(stop));
        }
        if waiting.len() > max_waiting {
            break;
        }
        if started % WORKGROUPS_PER_CLOCK_READ == 0 && worker.state.is_past_deadline() {
            return Ok(Some(Stop::TimedOut(kernel.ir.span)));
        }
    }
    if let Some(stop) = resume_waiting(worker, &mut waiting, 0)? {
        return Ok(Some(stop));
    }
    waiting.sort_by_key(Workgroup::number);
    let hangs = waiting.iter().try_for_each(|group| {
        worker.observer.enter_workgroup(group.number());
        group.report_hang(plan, worker.observer)?;
        worker.observer.leave_workgroup(Leaving::Aborted)
    });
    Ok(hangs.err().map(Stop::from))
}

/// Runs a workgroup for as long as it can go on by itself. One that aborts counts as done.
fn take_turn<O: Observer>(worker: &mut Worker<O>, group: &mut Workgroup) -> Result<Pause> {
    worker.observer.enter_workgroup(group.number());
    let (leaving, pause) = match group.resume(worker)? {
        Pause::Done => (Leaving::Finished, Pause::Done),
        Pause::Stopped(Stop::Aborted) => (Leaving::Aborted, Pause::Done),
        pause @ Pause::Stopped(Stop::TimedOut(_)) => {
            // There is no time for another pass, so it does not matter if the observer gives up.
            _ = worker.observer.leave_workgroup(Leaving::Aborted);
            return Ok(pause);
        }
        pause @ Pause::Stopped(_) => return Ok(pause),
        pause @ Pause::Waiting { .. } => (Leaving::Suspended, pause),
    };
    Ok(worker.observer.leave_workgroup(leaving).map_or(Pause::Stopped(Stop::GaveUp), |()| pause))
}

/// Gives the waiting workgroups turns until at most `enough` are left, or none can go on.
#[inline]
fn resume_waiting<O: Observer>(
    worker: &mut Worker<O>,
    waiting: &mut Vec<Workgroup>,
    enough: usize,
) -> Result<Option<Stop>> {
    let mut progressed = true;
    while waiting.len() > enough && progressed {
        progressed = false;
        // Each round reverses the list. That settles a chain of waits in one or two rounds, whichever way it runs.
        for mut group in std::mem::take(waiting).into_iter().rev() {
            match take_turn(worker, &mut group)? {
                Pause::Done => progressed = true,
                Pause::Waiting { progressed: moved } => {
                    progressed |= moved;
                    waiting.push(group);
                }
                Pause::Stopped(stop) => return Ok(Some(stop)),
            }
        }
        if !progressed {
            for group in waiting.iter_mut() {
                worker.observer.enter_workgroup(group.number());
                let released = group.stop_waiting_to_reconverge(worker);
                match released.and_then(|any| worker.observer.leave_workgroup(Leaving::Suspended).map(|()| any)) {
                    Ok(any) => progressed |= any,
                    Err(GiveUp) => return Ok(Some(Stop::GaveUp)),
                }
            }
        }
    }
    Ok(None)
}
