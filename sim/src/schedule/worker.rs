//! What one CPU thread keeps while it runs workgroups.

use super::{Job, Shared};
use crate::check::{Context, Event, Findings, Key, Monitor};
use crate::exec::{Route, Stop, Stride};
use crate::mask::{CHUNK, Mask};
use crate::memory::Region;
use crate::plan::{Barrier, Mode, coordinates};
use crate::{Work, Writer};
use std::time::Instant;
use warpcheck_ir::{Finding, Space};

/// How many turns of loops pass between looks at the clock.
const TURNS_PER_LOOK: u32 = 1024;

/// What a launch, or the whole run, has come to so far.
#[derive(Default)]
pub struct Tally {
    pub findings: Findings,
    pub printed: String,
    pub work: Work,
    pub writer: Option<Writer>,
}

impl Tally {
    pub fn merge(&mut self, other: Tally) {
        self.findings.merge(other.findings);
        self.printed.push_str(&other.printed);
        self.writer = other.writer.or(self.writer);
        self.work.operations += other.work.operations;
        self.work.global_bytes += other.work.global_bytes;
        self.work.workgroup_bytes += other.work.workgroup_bytes;
        self.work.barriers += other.work.barriers;
    }
}

pub struct Worker<'j> {
    pub job: &'j Job<'j>,
    pub monitor: Monitor<'j>,
    pub tally: Tally,
    /// Room for the route of an access with no shape, and for what each lane's atomic found.
    pub route: Option<Route>,
    pub old_values: Vec<u64>,
    /// For each site.
    pub strides: Vec<Stride>,
    turns: u32,
}

impl<'j> Worker<'j> {
    pub fn new(job: &'j Job<'j>, monitor: Monitor<'j>) -> Worker<'j> {
        let lanes = (job.geometry.threads() as usize).next_multiple_of(CHUNK);
        Worker {
            job,
            monitor,
            tally: Tally::default(),
            route: None,
            old_values: vec![0; lanes],
            strides: vec![Stride::default(); job.plan.sites.len()],
            turns: 0,
        }
    }

    /// Notes a finding, if its kind is looked for. The screen only gives up.
    pub fn report(&mut self, key: Key, count: u64, describe: impl FnOnce() -> Finding) -> Result<(), Stop> {
        match (self.job.checks.has(key.0), self.job.mode) {
            (true, Mode::Screen) => return Err(Stop::Suspect),
            (true, _) => self.tally.findings.add(key, count, describe),
            (false, _) => {}
        }
        Ok(())
    }

    #[inline(always)]
    pub fn pass_barrier(&mut self, group: &mut Shared, regions: [&[Region]; 2], barrier: &Barrier) -> Result<(), Stop> {
        self.tally.work.barriers += 1;
        if group.history.is_some() {
            self.catch_up(group, regions, barrier.fenced.workgroup);
            group.history.iter_mut().for_each(|history| history.barrier(barrier));
        }
        self.monitor.barrier(barrier.fenced).then_some(()).ok_or(Stop::Suspect)
    }

    /// See [`crate::check::Exact::catch_up`].
    pub fn catch_up(&mut self, group: &mut Shared, [globals, locals]: [&[Region]; 2], complete: bool) {
        if let (Monitor::Exact(exact, _), Some(history)) = (&mut self.monitor, &mut group.history) {
            let context = Context { geometry: &self.job.geometry, sites: &self.job.plan.sites, globals, locals };
            exact.catch_up(history, context, complete, &mut self.tally.findings);
        }
    }

    #[inline(always)]
    pub fn is_out_of_time(&mut self) -> bool {
        self.turns = self.turns.wrapping_add(1);
        self.turns.is_multiple_of(TURNS_PER_LOOK)
            && self.job.run.deadline.is_some_and(|(deadline, _)| Instant::now() > deadline)
    }

    pub fn count_bytes(&mut self, event: &Event) {
        let bytes = event.lanes.count() * u64::from(event.site.bytes);
        match event.region.space {
            Space::Global => self.tally.work.global_bytes += bytes,
            Space::Workgroup => self.tally.work.workgroup_bytes += bytes,
            Space::Private => {}
        }
    }

    #[inline]
    pub fn note_writer(&mut self, event: &Event, writers: &Mask, workgroup: u64) {
        let Some((_, byte)) = self.job.run.watch.filter(|&(number, _)| number == event.number) else { return };
        let covers = |&lane: &usize| byte.wrapping_sub(event.offset(lane) as u64) < event.site.bytes.into();
        if let Some(lane) = writers.lanes().filter(covers).last() {
            let geometry = self.job.geometry;
            let (workgroup, thread) = (coordinates(workgroup, geometry.grid), coordinates(lane as u64, geometry.block));
            self.tally.writer = Some(Writer { workgroup, thread, span: event.site.span });
        }
    }
}
