//! Runs a launch, and replays it under closer watch for as long as the screen gives up.

use super::independence::{atomics_meet_undefined, depends_on_order, has_shared_output};
use super::queue::{Queue, drain};
use super::worker::Tally;
use super::{Job, Run};
use crate::Checks;
use crate::check::Claims;
use crate::memory::{Parts, Region, Written};
use crate::plan::{Bundle, Mode, Setting, plan, plan_bundles};
use std::sync::RwLock;
use warpcheck_ir::{Error, FindingKind, Result, SpecialisedKernel};

/// A way to run a launch.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Attempt {
    Unchecked,
    Screened,
    /// Under the exact checks, but with races in global memory screened, so that all cores can take part.
    Apart,
    /// Under the exact checks alone, which never give up.
    InOrder,
}

pub fn launch(run: &Run, kernel: &SpecialisedKernel, globals: &mut [Region]) -> Result<Tally> {
    refuse_vast_private_memory(kernel)?;
    let options = run.options;
    let watches = run.watch.is_some_and(|(watched, _)| kernel.written_globals().any(|(number, _)| *number == watched));
    let can_part = options.checks.has(FindingKind::DataRace) && !atomics_meet_undefined(kernel, globals);
    let attempts: &[Attempt] = match options.checks {
        _ if watches || options.exact => &[Attempt::InOrder],
        Checks::NONE => &[Attempt::Unchecked],
        _ if can_part => &[Attempt::Screened, Attempt::Apart, Attempt::InOrder],
        _ => &[Attempt::Screened, Attempt::InOrder],
    };
    let mut saved = Vec::new();
    for (number, buffer) in kernel.written_globals().filter(|_| attempts.len() > 1) {
        // A replay needs only those bytes back that it reads.
        let is_read = buffer.usage.loads || buffer.usage.atomics;
        saved.push((*number as usize, globals[*number as usize].snapshot(is_read)?));
    }

    let mut attempts = attempts.iter();
    let tally = loop {
        if let Some(tally) = attempt(run, kernel, globals, *attempts.next().expect("the last does not give up"))? {
            break tally;
        }
        saved.iter().for_each(|(number, snapshot)| globals[*number].restore(snapshot));
    };
    let tracked = options.checks.track_memory();
    for (number, buffer) in kernel.written_globals() {
        let written = &mut globals[*number as usize].written;
        if tracked { written.settle() } else { *written = Written::new(buffer.bytes, true) }
    }
    Ok(tally)
}

/// Runs the whole launch once. Gives nothing if the screen gave up.
fn attempt(run: &Run, kernel: &SpecialisedKernel, globals: &mut [Region], attempt: Attempt) -> Result<Option<Tally>> {
    let (options, geometry, function) = (run.options, kernel.geometry, &kernel.function);
    let mode = match attempt {
        Attempt::Unchecked => Mode::Unchecked,
        Attempt::Screened => Mode::Screen,
        Attempt::Apart | Attempt::InOrder => Mode::Exact,
    };
    let (checks, count_work, bundle) = (options.checks, options.count_work, Bundle::SINGLE);
    let setting =
        Setting { function, kernel: Some(kernel), launch: geometry, bundle, globals, mode, checks, count_work };
    // The screen reports nothing, and must leave no trace in how a replay numbers its origins.
    let origins = if mode == Mode::Screen { &RwLock::default() } else { &run.origins };
    let (plan, _) = plan(&setting, &[], &mut origins.write().expect("no thread panics"));
    let single = Job::new(run, Some(kernel), &setting, plan);

    let in_order =
        attempt == Attempt::InOrder || single.plan.can_wait && has_shared_output(kernel) || depends_on_order(kernel);
    let cores = if in_order { 1 } else { options.threads.unwrap_or_else(rayon::current_num_threads).max(1) as u64 };
    let (cores, bytes) = (cores.min(geometry.workgroups()), single.workgroup_bytes());
    if bytes.saturating_mul(cores) > options.memory_limit {
        let message = format!("a workgroup of this kernel needs {bytes} bytes, which is past the limit on memory");
        return Err(Error::unsupported(message).at(kernel.span).hint("--max-memory raises it"));
    }

    let bundled = (!in_order).then(|| plan_bundles(&setting, &single.plan, bytes)).flatten();
    let bundled = bundled.map(|(setting, plan)| Job::new(run, Some(kernel), &setting, plan));
    let all_of = |job| Queue::new(job, job.geometry.workgroups(), |number| number, cores);
    let queues = match &bundled {
        None => vec![all_of(&single)],
        Some(bundled) => {
            let (left_over, nth) = bundled.bundle.left_over(geometry);
            vec![Queue::new(&single, left_over, nth, cores), all_of(bundled)]
        }
    };
    let claims = matches!(attempt, Attempt::Screened | Attempt::Apart).then(|| Claims::new(kernel));
    let tally = drain(&queues, cores, globals, claims.as_ref())?;
    if let Some(claims) = claims.filter(|_| attempt == Attempt::Screened && tally.is_some()) {
        claims.settle(globals);
    }
    Ok(tally)
}

fn refuse_vast_private_memory(kernel: &SpecialisedKernel) -> Result<()> {
    let threads = kernel.geometry.threads() as usize;
    let mut buffers = kernel.buffers.iter().map(|(_, buffer)| buffer);
    buffers.find(|buffer| Bundle::SINGLE.parts(buffer, threads).last_start() > Parts::FURTHEST).map_or(
        Ok(()),
        |buffer| {
            let message = format!("the threads of a workgroup need more than 1 GiB in all for {}", buffer.name);
            Err(Error::unsupported(message).at(kernel.span))
        },
    )
}
