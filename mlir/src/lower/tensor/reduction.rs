//! The loops that one lane runs in order, with its totals in registers.

use super::structured::Body;
use super::{Structured, Tensor};
use crate::dialects::affine;
use crate::lower::{Lowering, MemRef, Val};
use crate::syntax::AffineMap;
use warpcheck_ir::{Binary, Compare, Result, Value, Values};

/// The bytes of an input that a lane loads at once, where its elements follow each other.
const RUN_BYTES: i64 = 64;
/// The most copies of a body in one turn of a loop.
const MOST_COPIES: i64 = 64;
/// A loop is unrolled only if it then has this many turns.
const FEWEST_TURNS: i64 = 8;

/// The elements that have been read, by the position of their operand and their index.
type Loaded = Vec<((usize, Values), Values)>;

impl<'m> Lowering<'m> {
    /// Runs the loops `ordered` for the rows at `indices` at once, from their `totals` so far.
    pub(super) fn reduce(
        &mut self,
        nest: &Structured,
        ordered: &[usize],
        indices: &mut [Values],
        totals: &[Val],
        body: &mut Body<'_, 'm>,
    ) -> Result<Vec<Val>> {
        let [dim, inner @ ..] = ordered else { return self.step(nest, indices, totals, &mut Vec::new(), body) };
        let (dim, size, zero, one) = (*dim, nest.sizes[*dim], self.b.index(0), self.b.index(1));
        let (mut first, mut totals) = (zero, totals.to_vec());
        let length = if inner.is_empty() { self.run_length(nest, dim, indices.len()) } else { 1 };
        if length > 1 {
            let (rest, step) = (self.b.with_constant(Binary::RemU, size, length), self.b.index(length));
            first = self.b.sub(size, rest);
            totals = self.counted_loop([zero, first, step], Compare::LtS, &totals, |cx, start, mut totals| {
                let counters: Values = (0..length).map(|i| cx.b.with_constant(Binary::Add, start, i)).collect();
                let mut loaded = cx.load_runs(nest, dim, indices, &counters)?;
                for counter in counters {
                    indices.iter_mut().for_each(|index| index[dim] = counter);
                    totals = cx.step(nest, indices, &totals, &mut loaded, body)?;
                }
                Ok(totals)
            })?;
        }
        let mut turn = |cx: &mut Self, counter: Value, totals: Vec<Val>| {
            indices.iter_mut().for_each(|index| index[dim] = counter);
            cx.nested(|cx| cx.reduce(nest, inner, indices, &totals, body))
        };
        match size {
            _ if size == first => Ok(totals),
            _ if size == one => turn(self, zero, totals),
            _ => self.counted_loop([first, size, one], Compare::LtS, &totals, turn),
        }
    }

    /// The memory of an input whose elements follow each other along the loop `dim`.
    pub(super) fn run_of<'a>(&self, input: &'a Tensor, map: &AffineMap, dim: usize) -> Option<&'a MemRef> {
        let memref = input.memory().filter(|memref| !memref.packed)?;
        let mut walked = map.results.iter().zip(&memref.strides).filter(|(result, _)| result.uses_dim(dim));
        let (result, &stride) = walked.next()?;
        let is_run = result.as_dim() == Some(dim) && self.b.as_int(stride) == Some(1) && walked.next().is_none();
        is_run.then_some(memref)
    }

    /// How many steps of the loop `dim` to take in one turn.
    fn run_length(&self, nest: &Structured, dim: usize, rows: usize) -> i64 {
        let runs = nest.inputs.iter().filter_map(|(input, map)| self.run_of(input, map, dim)?.element_bits().ok());
        let longest = runs.max().map_or(1, |bits| (RUN_BYTES * 8 / bits).min(MOST_COPIES / rows as i64)).max(1);
        // A buffer resource bounds a wide load by its words, so a run must not end within one.
        let longest = 1 << longest.ilog2();
        if self.estimate(nest.sizes[dim]) >= longest * FEWEST_TURNS { longest } else { 1 }
    }

    /// Loads at once what the steps `counters` of the loop `dim` read of each input whose elements follow each other.
    fn load_runs(&mut self, nest: &Structured, dim: usize, indices: &[Values], counters: &[Value]) -> Result<Loaded> {
        let mut loaded = Loaded::new();
        for (position, (input, map)) in nest.inputs.iter().enumerate() {
            let Some(memref) = self.run_of(input, map, dim) else { continue };
            for mut index in indices.iter().cloned() {
                let place = |&counter: &Value| {
                    index[dim] = counter;
                    Ok((position, affine::apply(self, map, &index)?))
                };
                let places: Vec<_> = counters.iter().map(place).collect::<Result<_>>()?;
                if !loaded.iter().any(|(known, _)| *known == places[0]) {
                    let (start, parts) = (self.position(memref, &places[0].1)?, memref.scalars()?.1);
                    let scalars = self.load_at(memref, start, parts * places.len(), None)?;
                    loaded.extend(places.into_iter().zip(scalars.chunks(parts).map(Values::from)));
                }
            }
        }
        Ok(loaded)
    }

    /// Runs the body once for each row.
    fn step(
        &mut self,
        nest: &Structured,
        indices: &[Values],
        totals: &[Val],
        loaded: &mut Loaded,
        body: &mut Body<'_, 'm>,
    ) -> Result<Vec<Val>> {
        let (mut next, mut totals) = (Vec::new(), totals.iter());
        for index in indices {
            let mut elements = self.elements_at(&nest.inputs, index, loaded)?;
            let so_far = totals.by_ref().take(nest.outputs.len());
            elements.extend(so_far.map(|total| Values::from(Val::flatten(std::slice::from_ref(total)))));
            next.extend(body(self, index, &elements)?.into_iter().map(Val::from));
        }
        Ok(next)
    }

    /// The element of each operand at the loops' `index`. What is in `loaded` is not read again.
    pub(super) fn elements_at(
        &mut self,
        operands: &[(Tensor, AffineMap)],
        index: &[Value],
        loaded: &mut Loaded,
    ) -> Result<Vec<Values>> {
        let element = |(position, (tensor, map)): (usize, &(Tensor, AffineMap))| {
            let key = (position, affine::apply(self, map, index)?);
            if let Some((_, element)) = loaded.iter().find(|(known, _)| *known == key) {
                return Ok(element.clone());
            }
            let element = tensor.get(self, &key.1)?;
            loaded.push((key, element.clone()));
            Ok(element)
        };
        operands.iter().enumerate().map(element).collect()
    }
}
