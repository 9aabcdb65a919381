//! Runs a launch, and runs it again under a more exact checker each time that one gives up.

use super::confirm::confirm_racing_loads;
use super::independence::atomics_meet_undefined;
use super::order::Order;
use super::pass::{Checker, Launch};
use super::state::Tally;
use super::undo;
use crate::checks::Checks;
use crate::memory::{DefinedBytes, GlobalBuffer};
use crate::observe::Findings;
use crate::observe::races::Reliance;
use std::sync::atomic::Ordering::Relaxed;
use warpcheck_ir::{FindingKind, Result};

/// `earlier` has the findings of the program so far.
pub fn run_launch(launch: &Launch, globals: &mut [GlobalBuffer], earlier: &Findings) -> Result<Tally> {
    for (number, _) in launch.kernel.ir.written_globals() {
        globals[*number as usize].bytes.make_writable();
    }
    set_inputs_frozen(launch, globals, true);
    let tally = run_checked(launch, globals, earlier);
    set_inputs_frozen(launch, globals, false);

    let tracks_definedness = launch.run.options.checks.need_definedness();
    for (number, buffer) in launch.kernel.ir.written_globals() {
        let global = &mut globals[*number as usize];
        global.undo = None;
        if tracks_definedness {
            global.region.defined.drop_full_bitmap();
        } else {
            global.region.defined = DefinedBytes::new(buffer.bytes, true);
        }
    }
    tally
}

fn set_inputs_frozen(launch: &Launch, globals: &mut [GlobalBuffer], frozen: bool) {
    for (number, buffer) in launch.kernel.ir.globals() {
        if !buffer.usage.writes() {
            globals[*number as usize].bytes.set_frozen(frozen);
        }
    }
}

/// The checkers to try, cheapest first. The last never gives up.
fn checkers(launch: &Launch, globals: &[GlobalBuffer]) -> &'static [Checker] {
    let options = launch.run.options;
    let finds_races = options.checks.has(FindingKind::DataRace);
    if options.exact || launch.watched_byte().is_some() {
        &[Checker::Exact]
    } else if options.checks == Checks::NONE {
        &[Checker::None]
    } else if finds_races && !atomics_meet_undefined(&launch.kernel.ir, globals) {
        &[Checker::Screen, Checker::ExactWithinWorkgroups, Checker::Exact]
    } else {
        &[Checker::Screen, Checker::Exact]
    }
}

fn run_checked(launch: &Launch, globals: &mut [GlobalBuffer], earlier: &Findings) -> Result<Tally> {
    let mut checkers = checkers(launch, globals);
    loop {
        let checker = *checkers.first().expect("the last checker never gives up");
        let made_poison = launch.kernel.makes_poison.load(Relaxed);
        undo::start_logs(&launch.kernel.ir, globals, checker);
        if let Some(mut tally) = launch.pass(globals, checker, Order::Usual)? {
            resolve_open_races(launch, globals, &mut tally, earlier)?;
            return Ok(tally);
        }
        undo::undo(&launch.kernel.ir, globals);
        // The first poison only calls for another plan, which follows it to its uses.
        if launch.kernel.makes_poison.load(Relaxed) == made_poison {
            checkers = &checkers[1..];
        }
    }
}

/// Answers what one pass leaves open: whether the loads that race are used, and whether the order that atomics gave
/// was luck. The further passes start from memory as it was before the launch, and leave no trace in it.
fn resolve_open_races(
    launch: &Launch,
    globals: &mut [GlobalBuffer],
    tally: &mut Tally,
    earlier: &Findings,
) -> Result<()> {
    tally.findings.confirm_where(|key| earlier.contains(key));
    let other_orders = other_orders(tally.relied_on_atomics);
    let findings = &mut tally.findings;
    if findings.unconfirmed().next().is_none() && other_orders.is_empty() {
        return Ok(());
    }
    let kernel = &launch.kernel.ir;
    undo::before_last_pass(kernel, globals, |globals| {
        confirm_racing_loads(launch, globals, Order::Usual, findings)?;
        for order in other_orders {
            if findings.contains(&Findings::TIMEOUT) {
                break;
            }
            undo::start_logs(kernel, globals, Checker::Exact);
            let mut others = launch.pass(globals, Checker::Exact, order)?.unwrap_or_default().findings;
            undo::undo(kernel, globals);
            others.confirm_where(|key| findings.contains(key));
            confirm_racing_loads(launch, globals, order, &mut others)?;
            findings.add_new_races(others);
        }
        Ok(())
    })
}

/// The orders in which an acquire that came after its release may come before it.
fn other_orders(relied_on_atomics: Reliance) -> Vec<Order> {
    let mut orders = Vec::new();
    if relied_on_atomics.between_workgroups {
        orders.push(Order::LastWorkgroupFirst);
    }
    if relied_on_atomics.within_workgroup {
        orders.extend([Order::FirstSubgroupFirst, Order::LastSubgroupFirst]);
    }
    orders
}
