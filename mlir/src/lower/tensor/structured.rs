//! Loop nests over arrays, as `linalg.generic` describes them.
//!
//! Lanes lie along the output's last dimension, and each runs its reductions in the source's order, in registers. Where
//! rows of the output read the same input, a lane takes several rows and loads that input once for all of them.

use super::Tensor;
use crate::dialects::affine;
use crate::lower::{Level, Lowering, Val};
use crate::syntax::{AffineExpr, AffineMap};
use warpcheck_ir::{Binary, Error, Result, Value, Values};

/// The most rows that a lane takes.
const MOST_ROWS: i64 = 16;
/// A row this long has enough lanes on its own, and they then share whatever does not vary along it.
const LONG_ROW: i64 = 128;
/// An input is laid out afresh for the lanes if each of its elements is read at least this often.
const WORTH_A_COPY: i64 = 32;

/// Each operand has a map from the loops' index to its own. Loops that no output tells apart run in order.
pub struct Structured {
    pub sizes: Values,
    pub inputs: Vec<(Tensor, AffineMap)>,
    /// What each result starts as. Get them with [`Lowering::take`].
    pub outputs: Vec<(Tensor, AffineMap)>,
}

/// Takes the loops' index and an element of each input and then each output. Gives the outputs' next elements.
pub(super) type Body<'a, 'm> = dyn FnMut(&mut Lowering<'m>, &[Value], &[Values]) -> Result<Vec<Values>> + 'a;

/// The rows that one lane takes along the loop `dim`.
#[derive(Clone, Copy)]
struct Rows {
    dim: usize,
    count: i64,
}

impl Structured {
    /// The loops that every output has as a dimension, in the order of the first, and then the others.
    fn split_loops(&self) -> (Vec<usize>, Vec<usize>) {
        let in_all = |dim: &usize| self.outputs.iter().all(|(_, map)| map.results.contains(&AffineExpr::Dim(*dim)));
        let mut parallel = Vec::new();
        for dim in self.outputs.iter().take(1).flat_map(|(_, map)| &map.results).filter_map(AffineExpr::as_dim) {
            if in_all(&dim) && !parallel.contains(&dim) {
                parallel.push(dim);
            }
        }
        let ordered = (0..self.sizes.len()).filter(|dim| !parallel.contains(dim)).collect();
        (parallel, ordered)
    }

    fn sizes_of(&self, dims: &[usize]) -> Values {
        dims.iter().map(|&dim| self.sizes[dim]).collect()
    }
}

fn uses(map: &AffineMap, dim: usize) -> bool {
    map.results.iter().any(|result| result.uses_dim(dim))
}

fn scatter(index: &mut [Value], dims: &[usize], values: &[Value]) {
    dims.iter().zip(values).for_each(|(&dim, &value)| index[dim] = value);
}

impl<'m> Lowering<'m> {
    /// Runs a loop nest and gives its results. `body` is thread-level code, and is lowered any number of times.
    pub fn structured(
        &mut self,
        mut nest: Structured,
        mut body: impl FnMut(&mut Self, &[Value], &[Values]) -> Result<Vec<Values>>,
    ) -> Result<Vec<Tensor>> {
        let fits = |(tensor, map): &(Tensor, AffineMap)| {
            (map.dims, map.symbols, map.results.len()) == (nest.sizes.len(), 0, tensor.rank())
        };
        if !nest.inputs.iter().chain(&nest.outputs).all(fits) {
            return Err(Error::invalid("an indexing map does not fit the loops, or the rank of its operand"));
        }
        let count = nest.outputs.len();
        let body: &mut Body<'_, 'm> = &mut |cx, index, elements| {
            let next = body(cx, index, elements)?;
            if next.len() == count { Ok(next) } else { Err(Error::invalid("one value is needed for each output")) }
        };
        let (mut parallel, ordered) = nest.split_loops();
        if nest.outputs.iter().any(|(_, map)| map.results.len() != parallel.len()) {
            return self.accumulate_in_memory(&nest, &parallel, &ordered, body);
        }
        let results: Vec<Tensor> = (0..count).map(|i| self.place_for_output(&nest, i)).collect::<Result<_>>()?;
        if self.level == Level::Host && !ordered.is_empty() {
            self.put_long_loop_last(&nest, &mut parallel);
        }
        let along = parallel.iter().copied().rfind(|&dim| self.b.as_int(nest.sizes[dim]) != Some(1));
        let (mut rows, mut lanes) = (None, self.team_size()?);
        if let Some(along) = along.filter(|_| !ordered.is_empty() && self.level != Level::Thread) {
            self.lay_inputs_along(&mut nest, along)?;
            if self.level == Level::Host && self.estimate(nest.sizes[along]) >= LONG_ROW {
                lanes = self.estimate(nest.sizes[along]).min(lanes.into()) as u32;
            }
            let is_strided = |(input, map): &(Tensor, AffineMap)| {
                uses(map, along) && ordered.last().is_some_and(|&dim| self.run_of(input, map, dim).is_some())
            };
            if self.level == Level::Host && nest.inputs.iter().any(is_strided) {
                lanes = lanes.min(LONG_ROW as u32);
            }
            rows = self.choose_rows(&nest, &parallel, along, lanes);
        }
        let mut groups = nest.sizes.clone();
        if let Some(Rows { dim, count }) = rows {
            let count = self.b.index(count);
            groups[dim] = self.divide_up(groups[dim], count);
        }
        let groups: Values = parallel.iter().map(|&dim| groups[dim]).collect();
        self.spread(&groups, lanes, &mut |cx, group| {
            let mut index = nest.sizes.clone();
            scatter(&mut index, &parallel, group);
            let mut indices = rows.map_or(vec![index.clone()], |rows| cx.rows_of(&index, rows, &nest.sizes));
            let mut initial = Vec::new();
            for index in &indices {
                initial.extend(cx.elements_at(&nest.outputs, index, &mut Vec::new())?.into_iter().map(Val::from));
            }
            let totals = cx.reduce(&nest, &ordered, &mut indices, &initial, body)?;
            for (index, totals) in indices.iter().zip(totals.chunks(count.max(1))) {
                for ((result, (_, map)), total) in results.iter().zip(&nest.outputs).zip(totals) {
                    let place = affine::apply(cx, map, index)?;
                    result.set(cx, &place, &Val::flatten(std::slice::from_ref(total)), None)?;
                }
            }
            Ok(())
        })?;
        Ok(results)
    }

    /// Memory for an output of which every element is written.
    fn place_for_output(&mut self, nest: &Structured, position: usize) -> Result<Tensor> {
        let output = &nest.outputs[position].0;
        let others = nest.outputs.iter().enumerate().filter(|&(i, _)| i != position).map(|(_, other)| other);
        if self.is_spare(output) && !nest.inputs.iter().chain(others).any(|(other, _)| other.overlaps(output)) {
            return Ok(output.clone());
        }
        self.temporary(&output.element, &output.sizes)
    }

    /// A size, or a guess at it for choosing a layout.
    pub(super) fn estimate(&self, size: Value) -> i64 {
        self.upper_bound(size).unwrap_or(1 << 10).max(1)
    }

    /// A short last dimension makes better rows than lanes, if another is long and its inputs are worth laying out.
    fn put_long_loop_last(&self, nest: &Structured, parallel: &mut Vec<usize>) {
        let size = |&dim: &usize| self.estimate(nest.sizes[dim]);
        let (Some(last), Some(longest)) = (parallel.last().copied(), parallel.iter().copied().max_by_key(size)) else {
            return;
        };
        let is_shared = nest.inputs.iter().all(|(_, map)| !(uses(map, longest) && uses(map, last)));
        if is_shared && (WORTH_A_COPY..LONG_ROW).contains(&size(&last)) && size(&longest) >= 4 * LONG_ROW {
            parallel.retain(|&dim| dim != longest);
            parallel.push(longest);
        }
    }

    /// Stores the inputs that are read many times, so that neighbouring lanes read neighbouring elements.
    fn lay_inputs_along(&mut self, nest: &mut Structured, along: usize) -> Result<()> {
        for (input, map) in &mut nest.inputs {
            let others = (0..nest.sizes.len()).filter(|&dim| !uses(map, dim));
            let reads = others.fold(1i64, |reads, dim| reads.saturating_mul(self.estimate(nest.sizes[dim])));
            let lane_dim = map.results.iter().rposition(|result| result.uses_dim(along));
            let is_laid = |memref: &crate::lower::MemRef| {
                lane_dim.is_none_or(|dim| self.b.as_int(memref.strides[dim]).is_some_and(|stride| stride <= 1))
            };
            if reads < WORTH_A_COPY || input.memory().map_or(input.rules() == 0, is_laid) {
                continue;
            }
            let order: Vec<usize> = (0..input.rank()).filter(|&dim| Some(dim) != lane_dim).chain(lane_dim).collect();
            let reordered = input.permuted(self, &order);
            *input = self.copy_of(&reordered)?;
            map.results = order.iter().map(|&dim| map.results[dim].clone()).collect();
        }
        Ok(())
    }

    /// The longest parallel loop along which some input that differs between lanes stays the same.
    fn choose_rows(&self, nest: &Structured, parallel: &[usize], along: usize, lanes: u32) -> Option<Rows> {
        let is_shared = |dim: &usize| nest.inputs.iter().any(|(_, map)| uses(map, along) && !uses(map, *dim));
        let dim = parallel.iter().copied().filter(is_shared).max_by_key(|&dim| self.estimate(nest.sizes[dim]))?;
        let outputs = parallel.iter().fold(1i64, |all, &dim| all.saturating_mul(self.estimate(nest.sizes[dim])));
        let size = self.estimate(nest.sizes[dim]);
        let most = (outputs / i64::from(lanes)).min(MOST_ROWS).min(size);
        let count = ((most + 1) / 2..=most).rfind(|&count| count > 1 && size % count == 0).unwrap_or(most);
        (count > 1).then_some(Rows { dim, count })
    }

    /// The index of each row of the group at `index`. Rows past the end repeat the last, and store the same values.
    fn rows_of(&mut self, index: &Values, Rows { dim, count }: Rows, sizes: &[Value]) -> Vec<Values> {
        let first = self.b.with_constant(Binary::Mul, index[dim], count);
        let last = self.b.with_constant(Binary::Add, sizes[dim], -1);
        let divides = self.b.as_int(sizes[dim]).is_some_and(|size| size % count == 0);
        let row = |row| {
            let (mut index, row) = (index.clone(), self.b.with_constant(Binary::Add, first, row));
            index[dim] = if divides { row } else { self.b.binary(Binary::MinS, row, last) };
            index
        };
        (0..count).map(row).collect()
    }

    /// For outputs that do not each have one element for each parallel index.
    fn accumulate_in_memory(
        &mut self,
        nest: &Structured,
        parallel: &[usize],
        ordered: &[usize],
        body: &mut Body<'_, 'm>,
    ) -> Result<Vec<Tensor>> {
        let (initial, maps): (Vec<_>, Vec<_>) = nest.outputs.iter().cloned().unzip();
        let results = self.all_writable(&initial)?;
        let outputs: Vec<_> = results.iter().cloned().zip(maps).collect();
        let mut index = nest.sizes.clone();
        self.for_each(&nest.sizes_of(parallel), |cx, outer| {
            scatter(&mut index, parallel, outer);
            cx.serially(&nest.sizes_of(ordered), &mut |cx, inner| {
                scatter(&mut index, ordered, inner);
                let mut elements = cx.elements_at(&nest.inputs, &index, &mut Vec::new())?;
                elements.extend(cx.elements_at(&outputs, &index, &mut Vec::new())?);
                for ((output, map), next) in outputs.iter().zip(body(cx, &index, &elements)?) {
                    let place = affine::apply(cx, map, &index)?;
                    output.set(cx, &place, &next, None)?;
                }
                Ok(())
            })
        })?;
        Ok(results)
    }
}
