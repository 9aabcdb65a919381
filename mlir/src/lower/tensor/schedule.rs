//! Chooses how a loop nest is mapped to threads. The choice affects only the simulator's speed.
//!
//! Neighbouring lanes take neighbouring indices of one parallel loop, the *lane loop*. Where several rows of the output
//! read the same input, each thread takes a register tile of rows and loads that input once for all of them.

use super::{LoopNest, Tensor};
use crate::lower::{Level, Lowering, MemRef, indexing};
use crate::syntax::AffineMap;
use warpcheck_ir::{Binary, Builder, Result, Value, Values};

const MOST_TILE_ROWS: i64 = 16;
/// A lane loop this long fills a workgroup alone. What does not vary along it is then uniform, and is computed once.
const LONG_LOOP: i64 = 128;
/// An input is repacked for the lanes if each of its elements is read at least this often.
const READS_WORTH_A_COPY: i64 = 32;

/// The size that a dynamic loop is assumed to have.
const GUESSED_SIZE: i64 = 1 << 10;

pub(super) struct Schedule {
    /// The parallel loops, outermost first.
    pub parallel: Vec<usize>,
    pub max_threads: u32,
    tile: Option<RegisterTile>,
}

/// Each thread takes `rows` consecutive iterations of the loop `dim`.
#[derive(Clone, Copy)]
struct RegisterTile {
    dim: usize,
    rows: i64,
}

impl Schedule {
    /// This may replace inputs of `nest` by repacked copies.
    pub fn choose(
        cx: &mut Lowering,
        nest: &mut LoopNest,
        parallel: Vec<usize>,
        reduction: &[usize],
    ) -> Result<Schedule> {
        let level = cx.execution.level;
        let mut schedule = Schedule { parallel, max_threads: cx.execution.team_size()?, tile: None };
        let Some(&innermost) = reduction.last() else { return Ok(schedule) };
        if level == Level::Thread {
            return Ok(schedule);
        }
        if level == Level::Host {
            schedule.move_long_loop_innermost(&cx.b, nest);
        }
        let lane_loop = schedule.parallel.iter().copied().rfind(|&dim| cx.b.as_int(nest.sizes[dim]) != Some(1));
        let Some(lane_loop) = lane_loop else { return Ok(schedule) };
        repack_inputs(cx, nest, lane_loop)?;
        if level == Level::Host {
            let length = estimate(&cx.b, nest.sizes[lane_loop]);
            if length >= LONG_LOOP {
                schedule.max_threads = length.min(schedule.max_threads.into()) as u32;
            }
            // Where each lane walks a row of its own, fewer lanes keep those rows in the cache.
            let has_row_per_lane = |(input, map): &(Tensor, AffineMap)| {
                map.uses_dim(lane_loop) && contiguous_along(&cx.b, input, map, innermost).is_some()
            };
            if nest.inputs.iter().any(has_row_per_lane) {
                schedule.max_threads = schedule.max_threads.min(LONG_LOOP as u32);
            }
        }
        schedule.tile = schedule.choose_tile(&cx.b, nest, lane_loop);
        Ok(schedule)
    }

    /// A short last dimension makes a better register tile than a lane loop, if another parallel loop is long.
    fn move_long_loop_innermost(&mut self, b: &Builder, nest: &LoopNest) {
        let size = |dim: usize| estimate(b, nest.sizes[dim]);
        let Some(&last) = self.parallel.last() else { return };
        let Some(longest) = self.parallel.iter().copied().max_by_key(|&dim| size(dim)) else { return };
        let no_input_uses_both = nest.inputs.iter().all(|(_, map)| !(map.uses_dim(longest) && map.uses_dim(last)));
        let is_last_short = (READS_WORTH_A_COPY..LONG_LOOP).contains(&size(last));
        if no_input_uses_both && is_last_short && size(longest) >= 4 * LONG_LOOP {
            self.parallel.retain(|&dim| dim != longest);
            self.parallel.push(longest);
        }
    }

    /// Tiles the longest parallel loop along which some input that differs between lanes is invariant.
    fn choose_tile(&self, b: &Builder, nest: &LoopNest, lane_loop: usize) -> Option<RegisterTile> {
        let size = |dim: usize| estimate(b, nest.sizes[dim]);
        let has_reuse = |&dim: &usize| nest.inputs.iter().any(|(_, map)| map.uses_dim(lane_loop) && !map.uses_dim(dim));
        let dim = self.parallel.iter().copied().filter(has_reuse).max_by_key(|&dim| size(dim))?;
        let outputs = self.parallel.iter().fold(1i64, |outputs, &dim| outputs.saturating_mul(size(dim)));
        let most = (outputs / i64::from(self.max_threads)).min(MOST_TILE_ROWS).min(size(dim));
        // A somewhat smaller tile that divides the loop has no edge to handle.
        let rows = ((most + 1) / 2..=most).rfind(|&rows| rows > 1 && size(dim) % rows == 0).unwrap_or(most);
        (rows > 1).then_some(RegisterTile { dim, rows })
    }

    /// How many register tiles there are along each parallel loop.
    pub fn tile_counts(&self, b: &mut Builder, sizes: &[Value]) -> Values {
        let mut counts = Values::from(sizes);
        if let Some(RegisterTile { dim, rows }) = self.tile {
            let rows = b.index(rows);
            counts[dim] = indexing::ceil_div(b, counts[dim], rows);
        }
        self.parallel.iter().map(|&dim| counts[dim]).collect()
    }

    /// The loops' index for each row of a register tile. Rows past the edge repeat the last, and store the same values.
    pub fn indices_in_tile(&self, b: &mut Builder, tile_index: Values, sizes: &[Value]) -> Vec<Values> {
        let Some(RegisterTile { dim, rows }) = self.tile else { return vec![tile_index] };
        let first = b.with_constant(Binary::Mul, tile_index[dim], rows);
        let last = b.with_constant(Binary::Add, sizes[dim], -1);
        let divides = b.as_int(sizes[dim]).is_some_and(|size| size % rows == 0);
        let mut indices = vec![tile_index; rows as usize];
        for (offset, index) in (0..).zip(&mut indices) {
            let row = b.with_constant(Binary::Add, first, offset);
            index[dim] = if divides { row } else { b.binary(Binary::MinS, row, last) };
        }
        indices
    }
}

/// Copies the inputs that are read many times, so that neighbouring lanes read neighbouring elements.
fn repack_inputs(cx: &mut Lowering, nest: &mut LoopNest, lane_loop: usize) -> Result<()> {
    for (input, map) in &mut nest.inputs {
        let unused_loops = (0..nest.sizes.len()).filter(|&dim| !map.uses_dim(dim));
        let reads = unused_loops.fold(1i64, |reads, dim| reads.saturating_mul(estimate(&cx.b, nest.sizes[dim])));
        let lane_dim = map.results.iter().rposition(|result| result.uses_dim(lane_loop));
        let is_cheap_to_read = match (input.memory(), lane_dim) {
            (Some(memref), Some(dim)) => cx.b.as_int(memref.strides[dim]).is_some_and(|stride| stride <= 1),
            (Some(_), None) => true,
            (None, _) => input.lazy_views() == 0,
        };
        if reads < READS_WORTH_A_COPY || is_cheap_to_read {
            continue;
        }
        let order: Vec<usize> = (0..input.rank()).filter(|&dim| Some(dim) != lane_dim).chain(lane_dim).collect();
        *input = input.permuted(&mut cx.b, &order).copy(cx)?;
        map.results = order.iter().map(|&dim| map.results[dim].clone()).collect();
    }
    Ok(())
}

/// The memory of an input, if consecutive iterations of the loop `dim` read consecutive elements of it.
pub(super) fn contiguous_along<'a>(b: &Builder, input: &'a Tensor, map: &AffineMap, dim: usize) -> Option<&'a MemRef> {
    let memref = input.memory().filter(|memref| !memref.packed)?;
    let mut varying = map.results.iter().zip(&memref.strides).filter(|(result, _)| result.uses_dim(dim));
    let (result, &stride) = varying.next()?;
    let is_contiguous = result.as_dim() == Some(dim) && b.as_int(stride) == Some(1) && varying.next().is_none();
    is_contiguous.then_some(memref)
}

/// A size, or a guess at one that is dynamic.
pub(super) fn estimate(b: &Builder, size: Value) -> i64 {
    indexing::upper_bound(b, size).unwrap_or(GUESSED_SIZE).max(1)
}
