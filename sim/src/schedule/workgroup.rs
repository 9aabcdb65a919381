//! Runs one workgroup for as long as it can make progress by itself.

use super::{Job, Worker};
use crate::check::{History, Monitor};
use crate::exec::{Machine, Stop, Strand};
use crate::mask::Mask;
use crate::memory::Region;
use crate::plan::{Barrier, LoopKind, coordinates};
use rustc_hash::FxHashMap;
use warpcheck_ir::{Fenced, Finding, FindingKind, Result, Span};

/// How long a strand runs between two looks at whether it is getting anywhere.
const PATIENCE: u32 = 4096;
/// How many such stretches a loop that waits on memory gets before others have their turn, even if it keeps busy.
const BUSY_STRETCHES: u32 = 256;
/// The longest cycle, in turns of loops, that counts as standing still.
const LONGEST_CYCLE: usize = 8;

/// What the strands of a workgroup share, apart from its memory.
#[derive(Default)]
pub struct Shared {
    pub number: u64,
    /// By private buffer, the lanes that have freed it, and where.
    pub freed: FxHashMap<u32, (Mask, Span)>,
    pub changed_memory: bool,
    /// Only where races are looked for exactly.
    pub history: Option<Box<History>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Ready,
    /// It goes round this loop and changes nothing.
    Stuck(LoopKind, Span),
    At(Barrier),
    Done,
}

/// Why a workgroup is not running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Done,
    /// It waits for other workgroups. It has `progressed` if it did anything since it last did so.
    Waiting {
        progressed: bool,
    },
    Stopped(Stop),
}

pub struct Workgroup {
    shared: Shared,
    locals: Vec<Region>,
    strands: Vec<(Strand, State)>,
}

impl Workgroup {
    pub fn new(job: &Job) -> Result<Workgroup> {
        let strand = Strand::new(&job.plan, job.geometry.threads() as usize);
        Ok(Workgroup { shared: Shared::default(), locals: job.local_regions()?, strands: vec![(strand, State::Done)] })
    }

    pub fn start(&mut self, worker: &mut Worker, number: u64) {
        let job = worker.job;
        worker.tally.findings.workgroup = number;
        self.strands.truncate(1);
        self.strands[0].0.start(&job.plan, job.lanes, coordinates(number, job.geometry.grid));
        self.strands[0].1 = State::Ready;
        self.locals.iter_mut().for_each(Region::clear);
        self.shared.number = number;
        self.shared.freed.clear();
        if let Monitor::Exact(exact, _) = &mut worker.monitor {
            self.shared.history = (job.is_kernel() && job.checks.has(FindingKind::DataRace))
                .then(|| Box::new(exact.history(number, &worker.tally.findings)));
        }
    }

    /// The host has only one.
    pub fn strand(&mut self) -> &mut Strand {
        &mut self.strands[0].0
    }

    pub fn resume(&mut self, worker: &mut Worker, globals: &[Region]) -> Pause {
        let pause = match self.run_strands(worker, globals).unwrap_or_else(Pause::Stopped) {
            // The screen follows only workgroups that come to their end.
            Pause::Stopped(Stop::Aborted) if worker.monitor.has_screen() => Pause::Stopped(Stop::Suspect),
            pause => pause,
        };
        worker.catch_up(&mut self.shared, [globals, &self.locals], pause == Pause::Done);
        pause
    }

    fn run_strands(&mut self, worker: &mut Worker, globals: &[Region]) -> Result<Pause, Stop> {
        let mut progressed = false;
        loop {
            let (mut moved, mut busy) = (false, false);
            for i in 0..self.strands.len() {
                if matches!(self.strands[i].1, State::Ready | State::Stuck(..)) {
                    moved |= self.advance(i, worker, globals)?;
                    busy |= self.strands[i].1 == State::Ready;
                }
            }
            progressed |= moved;
            if self.strands.iter().all(|(_, state)| *state == State::Done) {
                return if worker.monitor.end_workgroup() { Ok(Pause::Done) } else { Err(Stop::Suspect) };
            }
            // The screen follows one workgroup at a time, so it cannot let this one wait for others.
            let spins = |(_, state): &(Strand, State)| matches!(state, State::Ready | State::Stuck(..));
            if worker.monitor.has_screen() && self.strands.iter().any(spins) {
                return Err(Stop::Suspect);
            }
            if !self.split(worker.job) && !self.release_barrier(worker, globals)? && (busy || !moved) {
                return Ok(Pause::Waiting { progressed });
            }
        }
    }

    fn run(&mut self, i: usize, worker: &mut Worker, globals: &[Region], patience: u32) -> Stop {
        let Strand { registers, control } = &mut self.strands[i].0;
        Machine { worker, group: &mut self.shared, globals, locals: &self.locals, r: registers, control }.run(patience)
    }

    /// Runs a strand until it ends, waits or is stuck, and tells whether it got anywhere.
    fn advance(&mut self, i: usize, worker: &mut Worker, globals: &[Region]) -> Result<bool, Stop> {
        let was_stuck = matches!(self.strands[i].1, State::Stuck(..));
        let (mut stop, mut stretches) = (None, 0);
        let state = loop {
            if was_stuck || stretches > 0 {
                let before = self.strands[i].0.clone();
                self.shared.changed_memory = false;
                for _ in 0..LONGEST_CYCLE {
                    stop = Some(self.run(i, worker, globals, 1));
                    let Some(Stop::Looping(kind, span)) = stop.filter(|_| !self.shared.changed_memory) else { break };
                    if self.strands[i].0.is_as(&before) {
                        self.strands[i].1 = State::Stuck(kind, span);
                        return Ok(!was_stuck || stretches > 0);
                    }
                }
            }
            match stop {
                Some(Stop::Done) => break State::Done,
                Some(Stop::Barrier(barrier)) => break State::At(barrier),
                Some(Stop::Looping(LoopKind::Waiting, _)) if stretches >= BUSY_STRETCHES => break State::Ready,
                Some(Stop::Looping(..)) | None => {}
                Some(stop) => return Err(stop),
            }
            match self.run(i, worker, globals, PATIENCE) {
                Stop::Done => break State::Done,
                Stop::Barrier(barrier) => break State::At(barrier),
                Stop::Looping(..) => stretches += 1,
                stop => return Err(stop),
            }
        };
        self.strands[i].1 = state;
        Ok(true)
    }

    /// Lets whole subgroups that could run go their own way, where others in their strand hold them up.
    fn split(&mut self, job: &Job) -> bool {
        let (size, count) = (job.geometry.subgroup_size as usize, self.strands.len());
        for i in 0..count {
            let (strand, state) = &self.strands[i];
            let holds_up = match state {
                State::At(barrier) => barrier.counts_arrivals,
                State::Stuck(kind, _) => *kind == LoopKind::Waiting,
                State::Ready => true,
                State::Done => false,
            };
            let (lanes, active) = (strand.control.lanes, strand.registers.active);
            if !holds_up || lanes == active {
                continue;
            }
            let idle = lanes.filter(|lane| active.part(lane / size * size, size) == 0);
            if !idle.is_empty() {
                let mut freed = strand.clone();
                freed.keep(idle);
                self.strands[i].0.keep(lanes - idle);
                self.strands.push((freed, State::Ready));
            }
        }
        self.strands.len() > count
    }

    /// If no strand can run, lets those at barriers go on, and reports the threads that are missing there.
    fn release_barrier(&mut self, worker: &mut Worker, globals: &[Region]) -> Result<bool, Stop> {
        let (mut arrived, mut barriers) = (Mask::NONE, Vec::new());
        for (strand, state) in &self.strands {
            match *state {
                State::At(barrier) => {
                    let pairs_up = |first: &(Barrier, usize)| {
                        first.1 == strand.control.next || first.0.counts_arrivals && barrier.counts_arrivals
                    };
                    arrived =
                        if barriers.first().is_none_or(pairs_up) { arrived | strand.registers.active } else { arrived };
                    barriers.push((barrier, strand.control.next));
                }
                State::Done => {}
                State::Ready | State::Stuck(..) => return Ok(false),
            }
        }
        let (job, mut barrier) = (worker.job, barriers[0].0);
        if let Some(missing) = (job.lanes - arrived).first() {
            worker.report((FindingKind::BarrierDivergence, barrier.span, barrier.span), 1, || {
                let (here, all, who) = (arrived.count(), job.lanes.count(), job.describe_thread(self.shared.number, missing));
                let message = format!("only {here} of a workgroup's {all} threads reach this barrier; {who} does not");
                Finding::new(FindingKind::BarrierDivergence, message)
                    .label(barrier.span, "")
                    .hint("every thread must pass it equally often: move it out of the branch or loop, or above the early return")
            })?;
        }
        let all = |fences: fn(Fenced) -> bool| barriers.iter().all(|(barrier, _)| fences(barrier.fenced));
        barrier.fenced = Fenced { workgroup: all(|fenced| fenced.workgroup), global: all(|fenced| fenced.global) };
        worker.pass_barrier(&mut self.shared, [globals, &self.locals], &barrier)?;
        self.strands.iter_mut().filter(|(_, state)| *state != State::Done).for_each(|(_, state)| *state = State::Ready);
        Ok(true)
    }

    /// Reports the loops that the workgroup is stuck in for good.
    pub fn report_hang(&self, worker: &mut Worker) {
        for (strand, state) in &self.strands {
            let (State::Stuck(kind, span), active) = (*state, strand.registers.active) else { continue };
            let who = worker.job.describe_thread(self.shared.number, active.first().unwrap_or(0));
            worker.tally.findings.add((FindingKind::Hang, span, span), active.count(), || {
                let why = if kind == LoopKind::Waiting {
                    "waits for a store that no thread is left to make"
                } else {
                    "is in a loop that changes nothing"
                };
                Finding::new(FindingKind::Hang, format!("{who} {why}")).label(span, "this loop never ends")
            });
        }
    }
}
