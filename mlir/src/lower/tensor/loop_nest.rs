//! Loop nests over arrays, as `linalg.generic` describes them.
//!
//! The parallel loops are distributed over threads. Each thread runs the reduction loops in the source's order, with its
//! accumulators in registers.

use super::Tensor;
use super::reduction::{ElementCache, Reduction};
use super::schedule::Schedule;
use crate::lower::{Lowering, Val, control, indexing, parallel};
use crate::syntax::{AffineExpr, AffineMap};
use warpcheck_ir::{Error, Result, Value, Values};

/// Each operand has an indexing map, from the loops' index to its own.
pub struct LoopNest {
    pub sizes: Values,
    pub inputs: Vec<(Tensor, AffineMap)>,
    /// The initial elements of each result. Get them with [`crate::lower::arrays::inits`].
    pub outputs: Vec<(Tensor, AffineMap)>,
}

/// Takes the loops' index, and an element of each input and then of each output. Returns the outputs' next elements.
pub(super) type Body<'a, 'm> = dyn FnMut(&mut Lowering<'m>, &[Value], &[Values]) -> Result<Vec<Values>> + 'a;

impl LoopNest {
    /// Lowers the nest and returns its results. `body` is thread-level code, and is lowered any number of times.
    pub fn lower<'m>(
        mut self,
        cx: &mut Lowering<'m>,
        mut body: impl FnMut(&mut Lowering<'m>, &[Value], &[Values]) -> Result<Vec<Values>>,
    ) -> Result<Vec<Tensor>> {
        for (tensor, map) in self.inputs.iter().chain(&self.outputs) {
            if map.dims != self.sizes.len() || map.symbols != 0 || map.results.len() != tensor.rank() {
                return Err(Error::invalid("an indexing map does not fit the loops, or the rank of its operand"));
            }
        }
        let outputs = self.outputs.len();
        let checked_body: &mut Body<'_, 'm> = &mut |cx, index, elements| {
            let next = body(cx, index, elements)?;
            if next.len() == outputs { Ok(next) } else { Err(Error::invalid("one value is needed for each output")) }
        };
        let parallel = self.parallel_loops();
        let reduction: Vec<usize> = (0..self.sizes.len()).filter(|dim| !parallel.contains(dim)).collect();
        if self.outputs.iter().any(|(_, map)| map.results.len() != parallel.len()) {
            return self.accumulate_in_memory(cx, &parallel, &reduction, checked_body);
        }
        let results: Vec<Tensor> = (0..outputs).map(|i| self.result_buffer(cx, i)).collect::<Result<_>>()?;
        let schedule = Schedule::choose(cx, &mut self, parallel, &reduction)?;
        self.accumulate_in_registers(cx, &schedule, &reduction, &results, checked_body)?;
        Ok(results)
    }

    /// The loops that are a dimension of every output, in the order of the first output's dimensions.
    fn parallel_loops(&self) -> Vec<usize> {
        let Some((_, first)) = self.outputs.first() else { return Vec::new() };
        let mut parallel = Vec::new();
        for dim in first.results.iter().filter_map(AffineExpr::as_dim) {
            let is_in_all = self.outputs.iter().all(|(_, map)| map.results.contains(&AffineExpr::Dim(dim)));
            if is_in_all && !parallel.contains(&dim) {
                parallel.push(dim);
            }
        }
        parallel
    }

    /// Memory for a result of which every element is written: its init's, if that is free and aliases no other operand.
    fn result_buffer(&self, cx: &mut Lowering, position: usize) -> Result<Tensor> {
        let (output, _) = &self.outputs[position];
        let mut others = self.inputs.iter().chain(&self.outputs[..position]).chain(&self.outputs[position + 1..]);
        if cx.buffers.can_overwrite(&cx.b, output) && !others.any(|(other, _)| other.may_alias(output)) {
            return Ok(output.clone());
        }
        Tensor::temporary(cx, &output.element, &output.sizes)
    }

    fn accumulate_in_registers<'m>(
        &self,
        cx: &mut Lowering<'m>,
        schedule: &Schedule,
        reduction_loops: &[usize],
        results: &[Tensor],
        body: &mut Body<'_, 'm>,
    ) -> Result<()> {
        let tile_counts = schedule.tile_counts(&mut cx.b, &self.sizes);
        parallel::distribute(cx, &tile_counts, schedule.max_threads, &mut |cx, tile| {
            let mut index = self.sizes.clone();
            set_dims(&mut index, &schedule.parallel, tile);
            let indices = schedule.indices_in_tile(&mut cx.b, index, &self.sizes);
            let mut initial = Vec::new();
            for index in &indices {
                let elements = ElementCache::default().elements_at(cx, &self.outputs, index)?;
                initial.extend(elements.into_iter().map(Val::from));
            }
            let mut reduction = Reduction { nest: self, indices, body };
            let totals = reduction.lower(cx, reduction_loops, initial)?;
            for (index, totals) in reduction.indices.iter().zip(totals.chunks(results.len().max(1))) {
                for ((result, (_, map)), total) in results.iter().zip(&self.outputs).zip(totals) {
                    let result_index = indexing::apply_map(&mut cx.b, map, index)?;
                    result.set(&mut cx.b, &result_index, &total.ir_values(), None)?;
                }
            }
            Ok(())
        })
    }

    /// For outputs that do not each have exactly one element for each index of the parallel loops.
    fn accumulate_in_memory<'m>(
        &self,
        cx: &mut Lowering<'m>,
        parallel_loops: &[usize],
        reduction_loops: &[usize],
        body: &mut Body<'_, 'm>,
    ) -> Result<Vec<Tensor>> {
        let (initial, maps): (Vec<_>, Vec<_>) = self.outputs.iter().cloned().unzip();
        let results = Tensor::all_writable(cx, &initial)?;
        let outputs: Vec<_> = results.iter().cloned().zip(maps).collect();
        let sizes_of = |dims: &[usize]| -> Values { dims.iter().map(|&dim| self.sizes[dim]).collect() };
        let mut index = self.sizes.clone();
        parallel::for_each(cx, &sizes_of(parallel_loops), |cx, outer| {
            set_dims(&mut index, parallel_loops, outer);
            control::serial_loops(cx, &sizes_of(reduction_loops), &mut |cx, inner| {
                set_dims(&mut index, reduction_loops, inner);
                let mut elements = ElementCache::default().elements_at(cx, &self.inputs, &index)?;
                elements.extend(ElementCache::default().elements_at(cx, &outputs, &index)?);
                for ((output, map), next) in outputs.iter().zip(body(cx, &index, &elements)?) {
                    let output_index = indexing::apply_map(&mut cx.b, map, &index)?;
                    output.set(&mut cx.b, &output_index, &next, None)?;
                }
                Ok(())
            })
        })?;
        Ok(results)
    }
}

fn set_dims(index: &mut [Value], dims: &[usize], values: &[Value]) {
    for (&dim, &value) in dims.iter().zip(values) {
        index[dim] = value;
    }
}
