//! Runs a launch again, to find out whether the loads that race are used. See [`RacingLoads`].

use super::observers::as_dyn;
use super::order::Order;
use super::pass::Launch;
use super::replay::replay;
use crate::checks::Checks;
use crate::exec::{Observer, Stop};
use crate::memory::GlobalBuffer;
use crate::observe::races::{ProxyRaces, RaceReporter, Retention};
use crate::observe::{Definedness, Findings, OnlineRaces, RacingLoads, Regions};
use crate::plan::{Instrumentation, Undefined};
use crate::step::Plan;
use std::cell::RefCell;
use warpcheck_ir::{FindingKind, Result, Space};

/// Where this many passes have each found another used load, the launch is at fault, and its other races stand too.
const MAX_TRACING_PASSES: usize = 4;

/// Drops the races of `findings` whose loads are not used. Memory must be as it was before the launch.
pub fn confirm_racing_loads(
    launch: &Launch,
    globals: &mut [GlobalBuffer],
    order: Order,
    findings: &mut Findings,
) -> Result<()> {
    let mut involved: Vec<u64> = findings.unconfirmed().flat_map(|(_, workgroups)| workgroups).collect();
    if involved.is_empty() || findings.contains(&Findings::TIMEOUT) {
        findings.drop_unconfirmed();
        return Ok(());
    }
    let instrumentation = Instrumentation {
        checks: Checks::NONE.with(FindingKind::DataRace),
        undefined: Undefined::FromRacingLoads,
        preserves_accesses: true,
        separates_subgroups: order.separates_subgroups(),
        ..Instrumentation::NONE
    };
    let plan = &launch.kernel.plans(instrumentation, launch.run, globals)?.single;
    let mut tracing = Tracing { launch, plan, globals, order, findings };

    // The workgroups of each race's first occurrence usually show its use, and are much quicker than the whole launch.
    involved.sort_unstable();
    involved.dedup();
    let workgroups = plan.geometry.workgroups();
    if (involved.len() as u64) < workgroups && !launch.must_run_in_order(plan) {
        tracing.trace(Workgroups { count: involved.len() as u64, number: &|n| involved[n as usize] })?;
    }
    if tracing.findings.unconfirmed().next().is_some() {
        tracing.trace(Workgroups { count: workgroups, number: &|n| n })?;
    }
    findings.drop_unconfirmed();
    Ok(())
}

/// Some of a launch's workgroups, in ascending order.
#[derive(Clone, Copy)]
struct Workgroups<'a> {
    count: u64,
    number: &'a dyn Fn(u64) -> u64,
}

struct Tracing<'a> {
    launch: &'a Launch<'a>,
    plan: &'a Plan,
    globals: &'a mut [GlobalBuffer],
    order: Order,
    findings: &'a mut Findings,
}

impl Tracing<'_> {
    /// Confirms the races whose loads are used when these workgroups run.
    fn trace(&mut self, workgroups: Workgroups) -> Result<()> {
        let plan = self.plan;
        let loads = RacingLoads::new(&plan.sites);
        let [mut global, mut workgroup] =
            [Space::Global, Space::Workgroup].map(|space| OnlineRaces::new(plan, space, Retention::EveryRead, &loads));
        let mut proxy = ProxyRaces::new(plan, &loads);
        let mut checks: Vec<&mut dyn Observer> = vec![&mut global, &mut workgroup];
        checks.extend(as_dyn(&mut proxy));
        self.pass(workgroups, checks)?;

        let mut passes = 0;
        let mut is_finding_more = true;
        while is_finding_more && loads.has_unconfirmed() && passes < MAX_TRACING_PASSES {
            let confirmed_before = loads.confirmed().len();
            self.pass(workgroups, vec![&mut Definedness::new(None), &mut loads.tracer()])?;
            is_finding_more = loads.confirmed().len() > confirmed_before;
            passes += 1;
        }

        let locals = self.launch.kernel.local_regions(plan);
        let regions = Regions { globals: self.globals, locals: &locals };
        let reporter = RaceReporter { context: self.launch.context(plan), regions, findings: &RefCell::default() };
        for race in loads.confirmed() {
            self.findings.confirm(race.key(&plan.sites), reporter.describe(&race));
        }
        if is_finding_more && passes == MAX_TRACING_PASSES {
            self.findings.presume_used();
        }
        Ok(())
    }

    fn pass(&mut self, workgroups: Workgroups, observers: Vec<&mut dyn Observer>) -> Result<()> {
        let Tracing { launch, plan, order, .. } = *self;
        let mut numbers = (0..workgroups.count).map(|n| (workgroups.number)(order.nth_workgroup(n, workgroups.count)));
        let stop = replay(launch, plan, self.globals, order, &mut numbers, observers)?;
        if let Some(Stop::TimedOut(span)) = stop {
            launch.run.report_timeout(self.findings, span);
        }
        Ok(())
    }
}
