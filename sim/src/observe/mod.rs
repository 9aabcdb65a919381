//! The observers: the checks, and what else watches a run.
//!
//! | observer | does |
//! |---|---|
//! | [`Screen`] | proves a launch clean, cheaply, or gives up |
//! | [`FaultReporter`] | puts the faults that the executor meets into words |
//! | [`Definedness`] | keeps the shadow memory of undefined values |
//! | [`OnlineRaces`], [`DeferredRaces`] | find the races between threads; start with [`races`] |
//! | [`races::ProxyRaces`] | finds the races of TMA copies and `wgmma` |
//! | [`RacingLoads`] | finds out whether the value of a load that races is used |
//! | [`Tasks`], [`TouchedBytes`] | find the races between loop iterations and between asynchronous ops |
//! | [`Trace`], [`Writers`] | record the values at probes, and which workgroups write each byte |
//! | [`Counts`], [`Profiler`] | count work in all, and for each op |
//! | [`LastWriter`] | finds the store that wrote a byte |
//!
//! The scheduler chooses among them for each run of a launch.

mod counts;
mod deadlock;
mod definedness;
mod faults;
mod findings;
mod last_writer;
mod profile;
pub mod races;
mod screen;
mod tasks;
mod trace;
mod writers;

pub use counts::{Counts, Work};
pub use definedness::Definedness;
pub use faults::FaultReporter;
pub use findings::{Findings, Key};
pub use last_writer::{LastWriter, Writer};
pub use profile::{BankAccess, LaunchProfile, Place, Profile, Profiler, Traffic};
pub use races::{DeferredRaces, OnlineRaces, RacingLoads};
pub use screen::{ClaimRules, Claims, GlobalScreen, Screen};
pub use tasks::{Tasks, TouchedBytes};
pub use trace::{Record, Trace};
pub use writers::Writers;

use crate::checks::Checks;
use crate::memory::{GlobalBuffer, Region};
use crate::step::{Plan, coordinates};
use warpcheck_ir::Geometry;

/// What is being observed.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub plan: &'a Plan,
    /// The launch as it was asked for, without bundles. `None` for the host.
    pub launch: Option<Geometry>,
    pub checks: Checks,
}

impl Context<'_> {
    /// Names the thread in a lane of a workgroup, or of a bundle.
    pub fn describe_thread(&self, workgroup: u64, lane: usize) -> String {
        let Some(launch) = self.launch else { return "the host".into() };
        let [i, j, k] = coordinates(self.plan.bundle.workgroup(launch, workgroup, lane), launch.grid);
        format!("{} of workgroup ({i}, {j}, {k})", self.describe_lane(lane))
    }

    /// Names a thread within its workgroup.
    pub fn describe_lane(&self, lane: usize) -> String {
        let Some(launch) = self.launch else { return "the host".into() };
        let [x, y, z] = coordinates(self.plan.bundle.thread(lane) as u64, launch.block);
        format!("thread ({x}, {y}, {z})")
    }
}

/// The buffers of a launch by number, for an observer that looks at an access after its workgroup has moved on.
#[derive(Clone, Copy)]
pub struct Regions<'a> {
    pub globals: &'a [GlobalBuffer],
    /// They stand for those of any workgroup, so only their names and sizes count.
    pub locals: &'a [Region],
}

impl<'a> Regions<'a> {
    pub fn get(self, number: u32) -> &'a Region {
        match self.globals.get(number as usize) {
            Some(global) => &global.region,
            None => &self.locals[number as usize - self.globals.len()],
        }
    }
}
