//! The sets of observers that a worker runs under.

use crate::exec::Observer;
use crate::observe::races::{ProxyRaces, RaceReporter, Reliance, Retention};
use crate::observe::{
    Claims, Counts, DeferredRaces, Definedness, FaultReporter, GlobalScreen, LastWriter, OnlineRaces, Profiler, Tasks,
    TouchedBytes,
};
use warpcheck_ir::{FindingKind, Space};

/// The observers that write reports. Each space has at most one of its two race checks.
pub struct ExactChecks<'a> {
    faults: FaultReporter<'a>,
    definedness: Option<Definedness<'a>>,
    global_screen: Option<GlobalScreen<'a>>,
    global_races: Option<OnlineRaces<'a>>,
    deferred_workgroup_races: Option<DeferredRaces<'a>>,
    online_workgroup_races: Option<OnlineRaces<'a>>,
    proxy_races: Option<ProxyRaces<'a>>,
}

impl<'a> ExactChecks<'a> {
    pub fn new(faults: FaultReporter<'a>, races: &'a RaceReporter<'a>, claims: Option<&'a Claims>) -> ExactChecks<'a> {
        let RaceReporter { context, regions, .. } = *races;
        let plan = context.plan;
        let finds_races = context.checks.has(FindingKind::DataRace);
        let finds_workgroup_races = finds_races && regions.locals.iter().any(|region| region.space == Space::Workgroup);
        let can_defer = DeferredRaces::suits(plan);
        let online = |space| OnlineRaces::new(plan, space, Retention::for_plan(plan), races);
        ExactChecks {
            faults,
            definedness: context.checks.need_definedness().then(|| Definedness::new(Some(faults))),
            global_screen: claims.map(|claims| GlobalScreen::new(context, regions, claims, false)),
            global_races: (finds_races && claims.is_none()).then(|| online(Space::Global)),
            deferred_workgroup_races: (finds_workgroup_races && can_defer).then(|| DeferredRaces::new(*races)),
            online_workgroup_races: (finds_workgroup_races && !can_defer).then(|| online(Space::Workgroup)),
            proxy_races: ProxyRaces::new(plan, races).filter(|_| finds_races),
        }
    }

    /// An online race check stores early, so whatever looks at the old bytes comes before it.
    pub fn observers_after<'s>(&'s mut self, first: Vec<&'s mut dyn Observer>) -> Vec<&'s mut dyn Observer> {
        let checks = [
            Some(&mut self.faults as &mut dyn Observer),
            as_dyn(&mut self.definedness),
            as_dyn(&mut self.global_screen),
            as_dyn(&mut self.global_races),
            as_dyn(&mut self.deferred_workgroup_races),
            as_dyn(&mut self.online_workgroup_races),
            as_dyn(&mut self.proxy_races),
        ];
        first.into_iter().chain(checks.into_iter().flatten()).collect()
    }

    pub fn reliance_on_atomics(&self) -> Reliance {
        let mut reliance = Reliance::default();
        for races in [&self.global_races, &self.online_workgroup_races].into_iter().flatten() {
            reliance.add(races.reliance_on_atomics());
        }
        reliance
    }
}

/// The observers that a pass may have beside its checker.
pub struct Extras<'a> {
    pub counts: Option<Counts<'a>>,
    pub profiler: Option<Profiler<'a>>,
    pub last_writer: Option<LastWriter>,
    pub tasks: Option<Tasks<'a>>,
    pub touched: Option<TouchedBytes>,
}

impl Extras<'_> {
    pub fn observers(&mut self) -> Vec<&mut dyn Observer> {
        let Extras { counts, profiler, last_writer, tasks, touched } = self;
        [as_dyn(tasks), as_dyn(counts), as_dyn(profiler), as_dyn(last_writer), as_dyn(touched)]
            .into_iter()
            .flatten()
            .collect()
    }
}

pub fn as_dyn<O: Observer>(observer: &mut Option<O>) -> Option<&mut dyn Observer> {
    observer.as_mut().map(|observer| observer as &mut dyn Observer)
}
