//! Parallel loops, which are distributed over the team of the current [`Level`].

use super::control::{self, LoopBody};
use super::execution::GENERATED_THREADS;
use super::launch::HostLaunch;
use super::{Level, Lowering, indexing};
use warpcheck_ir::{Binary, Builder, Compare, Fenced, Id, Op, Result, Value, Values};

/// Runs `body`, as thread-level code, once for each index of `sizes` and in no order. Neighbouring lanes take
/// neighbouring indices along the last dimension. The team synchronises before and after.
pub fn for_each<'m>(
    cx: &mut Lowering<'m>,
    sizes: &[Value],
    mut body: impl FnMut(&mut Lowering<'m>, &[Value]) -> Result<()>,
) -> Result<()> {
    distribute(cx, sizes, GENERATED_THREADS, &mut body)
}

/// Runs `body` on one thread of the team.
pub fn once<'m>(cx: &mut Lowering<'m>, mut body: impl FnMut(&mut Lowering<'m>) -> Result<()>) -> Result<()> {
    match cx.execution.level {
        Level::Host | Level::Thread => body(cx),
        Level::Workgroup | Level::Subgroup => for_each(cx, &[], |cx, _| body(cx)),
    }
}

/// A barrier for the team, which orders all of its memory accesses.
pub fn synchronise(cx: &mut Lowering) {
    match cx.execution.level {
        Level::Workgroup => cx.b.effect(Op::Barrier { fenced: Fenced::ALL, counts_arrivals: false }),
        Level::Subgroup => cx.b.effect(Op::SubgroupSync { whole: false }),
        Level::Host | Level::Thread => {}
    }
}

/// [`for_each`], in tiles of at most `max_threads` iterations. The host launches a workgroup for each tile, and a team
/// in a kernel loops over the tiles.
pub(super) fn distribute<'m>(
    cx: &mut Lowering<'m>,
    sizes: &[Value],
    max_threads: u32,
    body: &mut LoopBody<'_, 'm>,
) -> Result<()> {
    let level = cx.execution.level;
    if level == Level::Thread {
        return control::serial_loops(cx, sizes, body);
    }
    cx.budget.check_depth(sizes.len())?;
    let team_size = cx.execution.team_size()?;
    let tiling = Tiling::new(&mut cx.b, sizes, max_threads.min(team_size), level);
    let threads = indexing::product(&mut cx.b, &tiling.tile);
    if level == Level::Host {
        let one = cx.b.index(1);
        let workgroups = indexing::product(&mut cx.b, &tiling.counts);
        let launch = HostLaunch {
            name: cx.calls.current_name(),
            grid: [workgroups, one, one],
            block: [threads, one, one],
            level: Level::Thread,
            generated: true,
        };
        return launch.lower_unless_empty(cx, workgroups, |cx| {
            let workgroup = cx.b.id(Id::Workgroup(0));
            let thread = cx.b.id(Id::FlatThread);
            let tile = indexing::delinearize(&mut cx.b, workgroup, &tiling.counts);
            tiling.run_tile(cx, &tile, thread, body)
        });
    }
    let thread = if level == Level::Subgroup { cx.b.lane_id() } else { cx.b.id(Id::FlatThread) };
    let takes_part = match cx.b.as_int(threads) {
        Some(threads) if threads >= team_size.into() => cx.b.bool(true),
        _ => cx.b.compare(Compare::LtS, thread, threads),
    };
    synchronise(cx);
    cx.at_level(Level::Thread, |cx| {
        control::when(cx, takes_part, |cx| {
            control::serial_loops(cx, &tiling.counts, &mut |cx, tile| tiling.run_tile(cx, tile, thread, body))
        })
    })?;
    synchronise(cx);
    Ok(())
}

/// An iteration space, cut into tiles that have one iteration for each thread.
struct Tiling {
    sizes: Values,
    /// The sizes of a tile.
    tile: Values,
    /// How many tiles there are along each dimension.
    counts: Values,
}

impl Tiling {
    /// The last dimension gets all the threads that it can use, and leaves the rest to those before it.
    fn new(b: &mut Builder, sizes: &[Value], max_threads: u32, level: Level) -> Tiling {
        let sizes: Values = sizes.iter().map(|&size| b.with_constant(Binary::MaxS, size, 0)).collect();
        let mut threads_left = b.index(max_threads.into());
        let mut tile = sizes.clone();
        for size in tile.iter_mut().rev() {
            // The host can size a launch as it runs. In a kernel the tile must be a constant.
            let largest = if level == Level::Host {
                *size
            } else {
                indexing::upper_bound(b, *size).map_or(threads_left, |bound| b.index(bound))
            };
            let fewest_tiles = indexing::ceil_div(b, largest, threads_left);
            let balanced = indexing::ceil_div(b, largest, fewest_tiles);
            *size = b.with_constant(Binary::MaxS, balanced, 1);
            threads_left = b.binary(Binary::DivU, threads_left, *size);
        }
        let counts = sizes.iter().zip(&tile).map(|(&size, &tile)| indexing::ceil_div(b, size, tile)).collect();
        Tiling { sizes, tile, counts }
    }

    /// Runs the iteration that `thread` has in the tile at `tile_index`, unless that is past the edge.
    fn run_tile<'m>(
        &self,
        cx: &mut Lowering<'m>,
        tile_index: &[Value],
        thread: Value,
        body: &mut LoopBody<'_, 'm>,
    ) -> Result<()> {
        let b = &mut cx.b;
        let mut index = indexing::delinearize(b, thread, &self.tile);
        let mut in_bounds = b.bool(true);
        for dim in 0..self.sizes.len() {
            let origin = b.mul(tile_index[dim], self.tile[dim]);
            index[dim] = b.add(origin, index[dim]);
            if b.mul(self.counts[dim], self.tile[dim]) != self.sizes[dim] {
                let below = b.compare(Compare::LtS, index[dim], self.sizes[dim]);
                in_bounds = b.and(in_bounds, below);
            }
        }
        control::when(cx, in_bounds, |cx| body(cx, &index))
    }
}
