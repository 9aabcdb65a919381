//! Finds data races between the threads of a launch.
//!
//! # What a race is
//!
//! Two accesses **conflict** if they touch a common byte and at least one of them writes it. Two atomics do not
//! conflict if each thread is within the other's scope, and two plain stores do not if they store the same value.
//!
//! One access **happens before** another if a chain of these leads from the first to the second: program order within
//! a thread; a barrier that fences their address space; a subgroup op among the lanes that take part; a release and
//! an acquire that reads from it. An asynchronous store starts no chain until its thread has waited for it. That the
//! simulator ran one first orders nothing.
//!
//! A **race** is two accesses that conflict, of which neither happens before the other. If one of them is a load, it
//! counts only if that load's value is used.
//!
//! # How one is found
//!
//! 1. `happens_before` follows the synchronisation of one workgroup in one address space, with `releases` for atomics.
//!    It answers one question: does that earlier access happen before what this thread does now?
//! 2. `shadow` remembers earlier accesses for each cell of memory. For each new access it puts that question about
//!    those that conflict, and each "no" is a [`Race`]. It opens by saying why two records of each kind are enough.
//! 3. Accesses reach the shadow in one of two ways. [`OnlineRaces`] passes each on as it happens. The others write a
//!    [`Log`], which the [`Replayer`] passes on later, and only if no equal log has been judged before: so do
//!    [`DeferredRaces`], which reports races, and the screen, which only wants to know that there are none.
//! 4. [`RacingLoads`] then runs the launch again, with the values of the loads that race made undefined, and sees
//!    whether any of them is used.
//!
//! The accesses of TMA and `wgmma` to workgroup memory stay out of the shadow. `proxy` checks those.

mod async_groups;
mod clock;
mod deferred;
mod happens_before;
mod log;
mod online;
mod outline;
mod possible;
mod proxy;
mod race;
mod racing_loads;
mod releases;
mod replay;
mod report;
mod shadow;
mod verdicts;

pub use async_groups::AsyncGroups;
pub use deferred::DeferredRaces;
pub use log::{Event, Log, LogKey, LoggedAccess};
pub use online::OnlineRaces;
pub use outline::Outline;
pub use proxy::{ProxyCheck, ProxyRaces};
pub use race::{Race, RaceSink};
pub use racing_loads::RacingLoads;
pub use replay::{Masks, Replay, Replayer, StoredValues};
pub use report::RaceReporter;
pub use shadow::{AccessKind, Reliance, Retention};
pub use verdicts::Verdicts;
