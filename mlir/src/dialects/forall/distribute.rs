//! Hands the iterations of an `scf.forall` to workgroups, subgroups or threads.

use super::level::{asks_for_thread, is_unspread};
use super::mapping::{Mapping, Workers};
use crate::dialects::prelude::*;
use crate::lower::{LoopBody, SHARING_BLOCK};
use warpcheck_ir::{Fenced, Id, Op};

/// Runs `body` for each index of `counts`.
pub fn run<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    mapping: &Mapping,
    counts: &[Value],
    body: &mut LoopBody<'_, 'm>,
) -> Result<()> {
    if mapping.workers == Workers::Any {
        return run_unmapped(cx, op, counts, body);
    }
    if mapping.workers == Workers::Workgroups && cx.kernel.as_ref().is_some_and(|kernel| kernel.in_workgroup_loop) {
        return cx.serially(counts, &mut |cx, index| body(cx, index).map(|()| end_turn(cx)));
    }
    let ordered: Values = mapping.order.iter().map(|&(dim, _)| counts[dim]).collect();
    let total = cx.product(counts);
    let mut numbered = |cx: &mut Lowering<'m>, number: Value| {
        let mut index = Values::from(counts);
        for (&(dim, _), position) in mapping.order.iter().zip(cx.delinearize(number, &ordered)) {
            index[dim] = position;
        }
        if mapping.workers != Workers::Workgroups {
            return body(cx, &index);
        }
        cx.kernel.iter_mut().for_each(|kernel| kernel.in_workgroup_loop = true);
        body(cx, &index)?;
        cx.kernel.iter_mut().for_each(|kernel| kernel.in_workgroup_loop = false);
        Ok(())
    };
    let mut grid = [cx.b.index(1); 3];
    if mapping.workers != Workers::Workgroups {
        if cx.level == Level::Host {
            return launch(cx, op, grid, |cx| within_workgroup(cx, op, mapping, total, &mut numbered));
        }
        return within_workgroup(cx, op, mapping, total, &mut numbered);
    }
    mapping.order.iter().for_each(|&(dim, axis)| grid[axis] = cx.b.mul(grid[axis], counts[dim]));
    if cx.level == Level::Host {
        return launch(cx, op, grid, |cx| {
            let number = workgroup_number(cx, grid);
            numbered(cx, number)
        });
    }
    if !op.results.is_empty() {
        return Err(op.unsupported("over workgroups with shared outputs, in a kernel"));
    }
    let grid = launched_grid(cx, grid);
    let (number, workgroups) = (workgroup_number(cx, grid), cx.product(&grid));
    share(cx, [number, workgroups, total], true, &mut numbered)
}

/// A loop with no mapping keeps its order if it prints, calls, allocates or holds mapped loops.
fn run_unmapped<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    counts: &[Value],
    body: &mut LoopBody<'_, 'm>,
) -> Result<()> {
    let holds = |test: &dyn Fn(&Operation) -> bool| op.children().any(|child| child.any(&test));
    let has_order = |op: &Operation| ["print", "call", "launch", "alloc"].iter().any(|word| op.name.contains(word));
    let holds_loops = holds(&|inner| Workers::of(inner).is_some());
    if holds(&has_order) || holds_loops || cx.level != Level::Host && holds(&is_unspread) {
        return cx.serially(counts, body);
    }
    if cx.level != Level::Host || !holds(&|inner| inner.name.contains("linalg")) {
        return cx.for_each(counts, body);
    }
    let (total, one) = (cx.product(counts), cx.b.index(1));
    launch(cx, op, [total, one, one], |cx| {
        let number = cx.b.id(Id::Workgroup(0));
        let index = cx.delinearize(number, counts);
        body(cx, &index)
    })
}

fn launch<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    grid: [Value; 3],
    mut body: impl FnMut(&mut Lowering<'m>) -> Result<()>,
) -> Result<()> {
    let block = cx.stated_block.unwrap_or(SHARING_BLOCK).map(|size| cx.b.index(size.into()));
    let is_spread = Workers::of(op) <= Some(Workers::Workgroups) && asks_for_thread(op);
    let level = if is_spread { Level::Thread } else { Level::Workgroup };
    let (name, zero, workgroups) =
        (cx.function().map_or("", |function| function.name), cx.b.index(0), cx.product(&grid));
    let any = cx.b.compare(Compare::LtS, zero, workgroups);
    cx.when(any, |cx| cx.launch(name, [grid, block], level, true, &mut body))
}

/// The grid of the open launch. A bare kernel that has none yet gets the one that is `wanted`, if the host knows that.
fn launched_grid(cx: &mut Lowering, wanted: [Value; 3]) -> [Value; 3] {
    let wanted = wanted.map(|size| cx.b.with_constant(Binary::MaxS, size, 1));
    let is_known = wanted.iter().all(|&size| cx.b.as_int(size).is_some());
    match cx.kernel.as_mut() {
        Some(kernel) if let Some(given) = kernel.given_grid => given.map(|size| cx.b.index(size.into())),
        Some(kernel) if kernel.is_bare && is_known => *kernel.wanted_grid.get_or_insert(wanted),
        _ => [0, 1, 2].map(|axis| cx.b.id(Id::GridSize(axis))),
    }
}

fn workgroup_number(cx: &mut Lowering, [x, y, z]: [Value; 3]) -> Value {
    let ids = [(2, z), (1, y), (0, x)].map(|(axis, size)| match cx.b.as_int(size) {
        Some(1) => cx.b.index(0),
        _ => cx.b.id(Id::Workgroup(axis)),
    });
    cx.linearize(&ids, &[z, y, x])
}

fn within_workgroup<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    mapping: &Mapping,
    total: Value,
    body: &mut dyn FnMut(&mut Lowering<'m>, Value) -> Result<()>,
) -> Result<()> {
    cx.at_level(mapping.sharers(cx.level), |cx| {
        let lanes = cx.team_size()?;
        let (number, workers, level) = match (mapping.workers, cx.level) {
            (Workers::Subgroups, _) => {
                let level = if asks_for_thread(op) { Level::Thread } else { Level::Subgroup };
                (cx.b.subgroup_id(), (lanes / cx.subgroup_size).max(1), level)
            }
            (_, Level::Subgroup) => (cx.b.lane_id(), lanes, Level::Thread),
            _ => (cx.b.id(Id::FlatThread), lanes, Level::Thread),
        };
        // A subgroup that the workgroup only starts has too few lanes to take part.
        let has_spare = mapping.workers == Workers::Subgroups && workers * cx.subgroup_size < lanes;
        let workers = cx.b.index(workers.into());
        let takes_part = if has_spare { cx.b.compare(Compare::LtS, number, workers) } else { cx.b.bool(true) };
        cx.synchronise();
        cx.at_level(level, |cx| cx.when(takes_part, |cx| share(cx, [number, workers, total], false, body)))?;
        cx.synchronise();
        Ok(())
    })
}

/// Gives worker `number` of `workers` its share of `total` iterations.
fn share<'m>(
    cx: &mut Lowering<'m>,
    [number, workers, total]: [Value; 3],
    reuses_workgroup: bool,
    body: &mut dyn FnMut(&mut Lowering<'m>, Value) -> Result<()>,
) -> Result<()> {
    let known = cx.b.as_int(workers).zip(cx.b.as_int(total));
    let is_even = known.is_some_and(|(workers, total)| total > 0 && total.checked_rem(workers) == Some(0));
    let turns = match known {
        Some((workers, total)) if total <= workers => cx.b.index(1),
        _ => cx.divide_up(total, workers),
    };
    cx.serially(&[turns], &mut |cx, turn| {
        let first = cx.b.mul(turn[0], workers);
        let number = cx.b.add(first, number);
        let has_work = if is_even { cx.b.bool(true) } else { cx.b.compare(Compare::LtS, number, total) };
        cx.when(has_work, |cx| body(cx, number))?;
        if reuses_workgroup && cx.b.as_int(turns) != Some(1) {
            end_turn(cx);
        }
        Ok(())
    })
}

/// Each iteration is meant to have workgroup memory of its own, so the next must wait for this one.
fn end_turn(cx: &mut Lowering) {
    cx.b.effect(Op::Barrier { fenced: Fenced::WORKGROUP, counts_arrivals: false });
}
