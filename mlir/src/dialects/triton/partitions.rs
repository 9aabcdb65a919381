//! The teams of a program: the one that runs its body, and one for each partition of a `ttg.warp_specialize`.
//!
//! Layouts change no value, so the teams' sizes are chosen for the simulator's speed, and not by `ttg.num-warps`.

use super::exchange;
use super::tile::{Tile, team_of};
use crate::dialects::prelude::*;
use crate::lower::team::{Membership, Team};
use crate::syntax::Region;
use ir::Id;

/// With about this many elements in each thread, a matrix product is quickest and the code stays short.
const ELEMENTS_PER_THREAD: u64 = 16;
/// A larger team's registers do not stay in the cache.
const USUAL_MOST_THREADS: u64 = 256;
/// A tensor with more elements in each thread gets a larger team all the same.
const MOST_ELEMENTS_PER_THREAD: u64 = 256;
const MOST_THREADS: u32 = 1024;

const SPECIALIZE: &str = "ttg.warp_specialize";

/// The regions of the partitions, and their captures. Generic form holds them in an op of their own.
fn partitions_of(op: &Operation) -> (&[Region], &[ValueId]) {
    let holder = op.regions.get(1).and_then(|region| region.blocks.first()?.ops.first());
    match holder.filter(|holder| &*holder.name == "ttg.warp_specialize.partitions") {
        Some(holder) if !holder.operands.is_empty() => (&holder.regions, &holder.operands),
        Some(holder) => (&holder.regions, &op.operands),
        None => (op.regions.get(1..).unwrap_or_default(), &op.operands),
    }
}

/// The sizes of the teams.
#[derive(Clone, Copy)]
pub struct Teams {
    main: u32,
    /// The most partitions that run at once, and the threads of each.
    partitions: u32,
    partition: u32,
}

impl Teams {
    /// Sizes the teams by the module's largest tensors, for a workgroup of at most `available` threads.
    pub fn choose(cx: &Lowering, available: Option<u32>) -> Option<Teams> {
        let mut largest = 0;
        let mut largest_in_partition = 0;
        let mut partitions = 0;
        cx.tree.walk(&mut |op| {
            largest = largest.max(largest_result(op));
            if &*op.name == SPECIALIZE {
                let (regions, _) = partitions_of(op);
                partitions = partitions.max(regions.len() as u32);
                for inner in regions.iter().flat_map(|region| &region.blocks).flat_map(|block| &block.ops) {
                    inner.walk(&mut |op| largest_in_partition = largest_in_partition.max(largest_result(op)));
                }
            }
        });
        let least = cx.execution.subgroup_size;
        let share = available.unwrap_or(MOST_THREADS) / (partitions + 1);
        let most = 1 << share.checked_ilog2().filter(|_| share >= least)?;
        let threads_for = |elements: u64| {
            let wanted =
                (elements / ELEMENTS_PER_THREAD).min(USUAL_MOST_THREADS).max(elements / MOST_ELEMENTS_PER_THREAD);
            wanted.next_power_of_two().clamp(least.into(), most) as u32
        };
        Some(Teams { main: threads_for(largest), partitions, partition: threads_for(largest_in_partition) })
    }

    pub fn threads(self) -> u32 {
        self.main + self.partitions * self.partition
    }
}

fn largest_result(op: &Operation) -> u64 {
    op.results.iter().filter_map(|result| result.ty.shaped()?.count()).max().unwrap_or(0).min(1 << 20)
}

#[derive(Default)]
struct State {
    partition_threads: u32,
    /// The warps that the current region has on the chip.
    warps: i64,
}

fn state<'a>(cx: &'a mut Lowering) -> &'a mut State {
    cx.dialect_state.get_or_default()
}

pub fn warps(cx: &mut Lowering) -> i64 {
    state(cx).warps
}

fn set_team(cx: &mut Lowering, team: Team) {
    if let Some(launch) = &mut cx.execution.launch {
        launch.team = Some(team);
    }
}

/// Sets up the team of a kernel's body.
pub fn begin_kernel(cx: &mut Lowering, warps: i64) -> Result<()> {
    let threads = cx.execution.workgroup_threads()?;
    let teams = Teams::choose(cx, Some(threads)).filter(|_| threads.is_multiple_of(cx.execution.subgroup_size));
    let unfit = || Error::invalid(format!("this kernel cannot run on {threads} threads")).hint("leave out --block");
    let teams = Teams::choose(cx, None).filter(|teams| teams.threads() == threads).or(teams).ok_or_else(unfit)?;
    let membership = if teams.main == threads { Membership::WholeWorkgroup } else { Membership::WithFollowers };
    set_team(cx, Team { first: 0, threads: teams.main, membership });
    *state(cx) = State { partition_threads: teams.partition, warps };
    Ok(())
}

pub fn parse(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "( $captures ) default region")?;
    let mut warps = Vec::new();
    while p.eat(&format!("partition{}", warps.len())) {
        p.format(state, "arguments num_warps (")?;
        warps.push(p.integer()?);
        p.format(state, ") region")?;
    }
    state.set("partitionNumWarps", Attr::of_ints(warps));
    p.format(state, ": functional")
}

/// Lowers `region` for the threads of `team`. In the other threads, its results are zero.
fn run_as(cx: &mut Lowering, team: Team, region: &Region, arguments: &[Val]) -> Result<Vec<Val>> {
    set_team(cx, team);
    let b = &mut cx.b;
    let thread = b.id(Id::FlatThread);
    let within = b.with_constant(Binary::Add, thread, -i64::from(team.first));
    let size = b.index(team.threads.into());
    let is_member = b.compare(Compare::LtU, within, size);
    let mut results: Vec<Val> = Vec::new();
    control::branch(cx, is_member, |cx, is_member| {
        if is_member {
            results = cx.lower_region(region, arguments)?;
            return Ok(results.clone());
        }
        Ok(results.iter().map(|val| val.map(&mut |value| cx.b.constant(cx.b.type_of(value), 0))).collect())
    })
}

pub fn specialize(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let outer = team_of(cx, op)?;
    op.require(!matches!(outer.membership, Membership::Partition { .. }), "cannot be inside another")?;
    let (regions, captures) = partitions_of(op);
    let captures = cx.values.get_all(captures)?;
    let warps = op.ints("partitionNumWarps")?;
    op.require(warps.len() == regions.len(), "needs a number of warps for each partition")?;
    let State { partition_threads: threads, warps: outer_warps } = *state(cx);

    team::barrier(cx, outer);
    // A partition cannot capture a tensor that is spread over other threads, so each gets it in its own layout.
    let mut arguments = vec![Vec::new(); regions.len()];
    let team_of_partition = |number: u32| Team {
        first: outer.threads + number * threads,
        threads,
        membership: Membership::Partition { barrier: number + 2 },
    };
    for (val, &id) in captures.iter().zip(partitions_of(op).1) {
        let ty = cx.operands(op).type_of(id)?;
        let tile = Tile::of_val(val, ty.shape()).filter(|_| ty.is_tensor());
        let arrays = tile.as_ref().map(|tile| exchange::stage(cx, outer, &tile.planes, tile.count())).transpose()?;
        for (number, arguments) in (0..).zip(&mut arguments) {
            arguments.push(match (&tile, &arrays) {
                (Some(tile), Some(arrays)) => {
                    exchange::read_in_order(&mut cx.b, team_of_partition(number), arrays, &tile.shape).to_val(ty)
                }
                _ => val.clone(),
            });
        }
    }
    team::barrier(cx, outer);

    let results = run_as(cx, Team { membership: Membership::Partition { barrier: 1 }, ..outer }, op.region(0)?, &[])?;
    for (number, ((region, arguments), warps)) in (0..).zip(regions.iter().zip(&arguments).zip(warps)) {
        state(cx).warps = warps;
        run_as(cx, team_of_partition(number), region, arguments)?;
    }
    state(cx).warps = outer_warps;
    set_team(cx, outer);
    team::barrier(cx, outer);

    let mut shared_results = Vec::new();
    for (val, result) in results.iter().zip(&op.results) {
        shared_results.push(to_followers(cx, outer, val, &result.ty)?);
    }
    cx.set_results(op, &shared_results)
}

/// Gives the threads that ran the partitions a result of the default region.
fn to_followers(cx: &mut Lowering, team: Team, val: &Val, ty: &Type) -> Result<Val> {
    if let Some(tile) = Tile::of_val(val, ty.shape()).filter(|_| ty.is_tensor()) {
        return Ok(exchange::from_owners(cx, team, tile)?.to_val(ty));
    }
    let planes = val.ir_values().into_iter().map(|value| vec![value]).collect();
    let values = exchange::from_owners(cx, team, Tile { shape: Vec::new(), planes })?.element(0);
    Ok(Val::rebuild(std::slice::from_ref(val), &values).remove(0))
}
