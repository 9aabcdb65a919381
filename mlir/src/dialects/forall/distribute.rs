//! Hands the iterations of an `scf.forall` to workgroups, subgroups or threads.

use crate::dialects::distribution::{Mapping, Workers, has_thread_level_body, is_undistributed};
use crate::dialects::prelude::*;
use crate::lower::GridSource;
use crate::lower::control::LoopBody;
use crate::lower::launch::{DEFAULT_BLOCK, HostLaunch};
use tasks::Iterations;
use warpcheck_ir::{Fenced, Id, Op, Space};

/// Lowers the iteration with this linear number.
type Iteration<'a, 'm> = dyn FnMut(&mut Lowering<'m>, Value) -> Result<()> + 'a;

/// Whether the open launch is inside a loop over workgroups, which leaves none for an inner loop.
#[derive(Default)]
struct InWorkgroupLoop(bool);

fn is_in_workgroup_loop(cx: &Lowering) -> bool {
    let state = cx.execution.launch.as_ref().and_then(|launch| launch.dialect_state.get());
    matches!(state, Some(InWorkgroupLoop(true)))
}

fn set_in_workgroup_loop(cx: &mut Lowering, inside: bool) {
    if let Some(launch) = &mut cx.execution.launch {
        *launch.dialect_state.get_or_default() = InWorkgroupLoop(inside);
    }
}

/// Runs `body` for each index below the trip `counts`.
pub fn run<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    mapping: &Mapping,
    counts: &[Value],
    body: &mut LoopBody<'_, 'm>,
) -> Result<()> {
    match mapping.workers {
        Workers::Any => unmapped(cx, op, counts, body),
        Workers::Workgroups if is_in_workgroup_loop(cx) => {
            serial(cx, WORKGROUP_OWN_SPACES, counts, &mut |cx, index| {
                body(cx, index)?;
                separate_iterations(cx);
                Ok(())
            })
        }
        Workers::Workgroups => over_workgroups(cx, op, mapping, counts, body),
        Workers::Subgroups | Workers::Threads | Workers::Lanes => {
            let total = indexing::product(&mut cx.b, counts);
            let mut iteration = |cx: &mut Lowering<'m>, number| {
                let index = mapping.index_of(&mut cx.b, number, counts);
                body(cx, &index)
            };
            if cx.execution.level != Level::Host {
                return within_workgroup(cx, op, mapping, total, &mut iteration);
            }
            let grid = [cx.b.index(1); 3];
            launch(cx, op, grid, |cx| within_workgroup(cx, op, mapping, total, &mut iteration))
        }
    }
}

/// The memory that each iteration of a loop over workgroups has to itself, even if several fall to one workgroup.
const WORKGROUP_OWN_SPACES: &[Space] = &[Space::Workgroup, Space::Private];
/// The same for a loop over subgroups or threads.
const THREAD_OWN_SPACES: &[Space] = &[Space::Private];

/// Runs the iterations one after another. Each has the memory of `own_spaces` to itself.
fn serial<'m>(
    cx: &mut Lowering<'m>,
    own_spaces: &'static [Space],
    counts: &[Value],
    body: &mut LoopBody<'_, 'm>,
) -> Result<()> {
    let total = indexing::product(&mut cx.b, counts);
    let one = cx.b.index(1);
    let are_several = cx.b.compare(Compare::LtS, one, total);
    let iterations = Iterations::concurrent_if(are_several).each_with_own(own_spaces);
    iterations
        .all(cx, |cx| control::serial_loops(cx, counts, &mut |cx, index| iterations.one(cx, |cx| body(cx, index))))
}

/// A loop with no mapping is serial if it prints, calls, launches, allocates or contains mapped loops.
fn unmapped<'m>(cx: &mut Lowering<'m>, op: &Operation, counts: &[Value], body: &mut LoopBody<'_, 'm>) -> Result<()> {
    let contains = |test: fn(&Operation) -> bool| op.children().any(|child| child.any(&test));
    let has_effect = |op: &Operation| ["print", "call", "launch", "alloc"].iter().any(|word| op.name.contains(word));
    let on_host = cx.execution.level == Level::Host;
    let has_mapped_loop = contains(|inner| Workers::of(inner).is_some());
    let needs_whole_team = !on_host && contains(is_undistributed);
    if contains(has_effect) || has_mapped_loop || needs_whole_team {
        return serial(cx, &[], counts, body);
    }
    if !on_host {
        // A thread may get several iterations.
        let iterations = Iterations::concurrent(&mut cx.b);
        return iterations
            .all(cx, |cx| parallel::for_each(cx, counts, |cx, index| iterations.one(cx, |cx| body(cx, index))));
    }
    if !contains(|inner| inner.name.contains("linalg")) {
        return parallel::for_each(cx, counts, body);
    }
    // Each iteration has enough work for a workgroup.
    let total = indexing::product(&mut cx.b, counts);
    let one = cx.b.index(1);
    launch(cx, op, [total, one, one], |cx| {
        let number = cx.b.id(Id::Workgroup(0));
        let index = indexing::delinearize(&mut cx.b, number, counts);
        body(cx, &index)
    })
}

fn over_workgroups<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    mapping: &Mapping,
    counts: &[Value],
    body: &mut LoopBody<'_, 'm>,
) -> Result<()> {
    let total = indexing::product(&mut cx.b, counts);
    let mut iteration = |cx: &mut Lowering<'m>, number| {
        let index = mapping.index_of(&mut cx.b, number, counts);
        set_in_workgroup_loop(cx, true);
        body(cx, &index)?;
        set_in_workgroup_loop(cx, false);
        Ok(())
    };
    let grid = mapping.grid(&mut cx.b, counts);
    if cx.execution.level == Level::Host {
        return launch(cx, op, grid, |cx| {
            let number = workgroup_number(&mut cx.b, grid);
            iteration(cx, number)
        });
    }
    if !op.results.is_empty() {
        return Err(op.unsupported("over workgroups with shared outputs, in a kernel"));
    }
    let grid = request_grid(cx, grid);
    let worker = workgroup_number(&mut cx.b, grid);
    let workers = indexing::product(&mut cx.b, &grid);
    Cyclic { worker, workers, total, workers_are_workgroups: true }.lower(cx, &mut iteration)
}

fn launch<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    grid: [Value; 3],
    body: impl FnMut(&mut Lowering<'m>) -> Result<()>,
) -> Result<()> {
    let is_over_workgroups = matches!(Workers::of(op), None | Some(Workers::Workgroups));
    let is_distributed = is_over_workgroups && has_thread_level_body(op);
    let launch = HostLaunch {
        name: cx.calls.current_name(),
        grid,
        block: cx.execution.stated_block.unwrap_or(DEFAULT_BLOCK).map(|size| cx.b.index(size.into())),
        level: if is_distributed { Level::Thread } else { Level::Workgroup },
        generated: true,
    };
    let workgroups = indexing::product(&mut cx.b, &grid);
    launch.lower_unless_empty(cx, workgroups, body)
}

/// The grid of the open launch. If that is still to be decided and `wanted` is a constant, it becomes `wanted`.
fn request_grid(cx: &mut Lowering, wanted: [Value; 3]) -> [Value; 3] {
    let wanted = wanted.map(|size| cx.b.with_constant(Binary::MaxS, size, 1));
    let is_constant = wanted.iter().all(|&size| cx.b.as_int(size).is_some());
    match cx.execution.launch.as_mut().map(|launch| &mut launch.grid) {
        Some(GridSource::Stated(grid)) => grid.map(|size| cx.b.index(size.into())),
        Some(GridSource::Requested(grid)) if is_constant => *grid.get_or_insert(wanted),
        _ => [0, 1, 2].map(|axis| cx.b.id(Id::GridSize(axis))),
    }
}

fn workgroup_number(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let mut id = |axis, size| if b.as_int(size) == Some(1) { b.index(0) } else { b.id(Id::Workgroup(axis)) };
    let ids = [id(2, z), id(1, y), id(0, x)];
    indexing::linearize(b, &ids, &[z, y, x])
}

fn within_workgroup<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    mapping: &Mapping,
    total: Value,
    iteration: &mut Iteration<'_, 'm>,
) -> Result<()> {
    cx.at_level(mapping.outer_level(cx.execution.level), |cx| {
        let threads = cx.execution.team_size()?;
        let over_subgroups = mapping.workers == Workers::Subgroups;
        let threads_per_worker = if over_subgroups { cx.execution.subgroup_size } else { 1 };
        let worker_count = (threads / threads_per_worker).max(1);
        let workers = cx.b.index(worker_count.into());
        let worker = match cx.execution.level {
            _ if over_subgroups => cx.b.subgroup_id(),
            Level::Subgroup => cx.b.lane_id(),
            _ => cx.b.id(Id::FlatThread),
        };
        // A partial subgroup at the end of the workgroup takes no part.
        let has_partial_subgroup = worker_count * threads_per_worker < threads;
        let takes_part =
            if has_partial_subgroup { cx.b.compare(Compare::LtS, worker, workers) } else { cx.b.bool(true) };
        let body_level = if over_subgroups && !has_thread_level_body(op) { Level::Subgroup } else { Level::Thread };
        let cyclic = Cyclic { worker, workers, total, workers_are_workgroups: false };
        parallel::synchronise(cx);
        cx.at_level(body_level, |cx| control::when(cx, takes_part, |cx| cyclic.lower(cx, iteration)))?;
        parallel::synchronise(cx);
        Ok(())
    })
}

/// A cyclic distribution: `worker` runs the iterations `worker`, `worker + workers` and so on, below `total`.
struct Cyclic {
    worker: Value,
    workers: Value,
    total: Value,
    workers_are_workgroups: bool,
}

impl Cyclic {
    fn lower<'m>(&self, cx: &mut Lowering<'m>, iteration: &mut Iteration<'_, 'm>) -> Result<()> {
        let constants = cx.b.as_int(self.workers).zip(cx.b.as_int(self.total));
        let is_even = constants.is_some_and(|(workers, total)| total > 0 && total.checked_rem(workers) == Some(0));
        let rounds = match constants {
            Some((workers, total)) if total <= workers => cx.b.index(1),
            _ => indexing::ceil_div(&mut cx.b, self.total, self.workers),
        };
        let own_spaces = if self.workers_are_workgroups { WORKGROUP_OWN_SPACES } else { THREAD_OWN_SPACES };
        serial(cx, own_spaces, &[rounds], &mut |cx, round| {
            let first = cx.b.mul(round[0], self.workers);
            let number = cx.b.add(first, self.worker);
            let has_work = if is_even { cx.b.bool(true) } else { cx.b.compare(Compare::LtS, number, self.total) };
            control::when(cx, has_work, |cx| iteration(cx, number))?;
            if self.workers_are_workgroups && cx.b.as_int(rounds) != Some(1) {
                separate_iterations(cx);
            }
            Ok(())
        })
    }
}

/// Each iteration over workgroups is meant to have its own workgroup memory, so two in one workgroup must not overlap.
fn separate_iterations(cx: &mut Lowering) {
    cx.b.effect(Op::Barrier { fenced: Fenced::WORKGROUP, counts_arrivals: false });
}
