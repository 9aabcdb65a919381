//! The reduction loops of a nest, which one thread runs in order with its accumulators in registers.

use super::loop_nest::Body;
use super::schedule::{contiguous_along, estimate};
use super::{LoopNest, Tensor};
use crate::lower::{Lowering, Val, control, indexing};
use crate::syntax::AffineMap;
use warpcheck_ir::{Binary, Builder, Compare, Result, Value, Values};

/// The bytes of a contiguous input that a thread loads at once.
const WIDE_LOAD_BYTES: i64 = 64;
/// The most copies of the body in one iteration of an unrolled loop.
const MOST_COPIES: i64 = 64;
/// A loop is unrolled only if it then still has this many iterations.
const FEWEST_ITERATIONS: i64 = 8;

pub(super) struct Reduction<'a, 'b, 'm> {
    pub nest: &'a LoopNest,
    /// The loops' index for each row of the thread's register tile.
    pub indices: Vec<Values>,
    pub body: &'a mut Body<'b, 'm>,
}

impl<'m> Reduction<'_, '_, 'm> {
    /// Lowers the nested `loops`. There is an accumulator for each row and each output, in that order.
    pub fn lower(&mut self, cx: &mut Lowering<'m>, loops: &[usize], mut accumulators: Vec<Val>) -> Result<Vec<Val>> {
        let Some((&dim, inner)) = loops.split_first() else {
            return self.step(cx, &accumulators, &mut ElementCache::default());
        };
        let size = self.nest.sizes[dim];
        let zero = cx.b.index(0);
        let one = cx.b.index(1);

        let mut start = zero;
        let factor = if inner.is_empty() { self.unroll_factor(&cx.b, dim) } else { 1 };
        if factor > 1 {
            let remainder = cx.b.with_constant(Binary::RemU, size, factor);
            start = cx.b.sub(size, remainder);
            accumulators = self.unrolled_loop(cx, dim, start, factor, &accumulators)?;
        }

        let mut iteration = |cx: &mut Lowering<'m>, counter: Value, accumulators: Vec<Val>| {
            self.set_counter(dim, counter);
            cx.nested(|cx| self.lower(cx, inner, accumulators))
        };
        if size == start {
            Ok(accumulators)
        } else if size == one {
            iteration(cx, zero, accumulators)
        } else {
            control::counted_loop(cx, [start, size, one], Compare::LtS, &accumulators, iteration)
        }
    }

    fn set_counter(&mut self, dim: usize, counter: Value) {
        for index in &mut self.indices {
            index[dim] = counter;
        }
    }

    fn unroll_factor(&self, b: &Builder, dim: usize) -> i64 {
        let contiguous = self.nest.inputs.iter().filter_map(|(input, map)| contiguous_along(b, input, map, dim));
        let Some(widest) = contiguous.filter_map(|memref| memref.element_bits().ok()).max() else { return 1 };
        let most = (WIDE_LOAD_BYTES * 8 / widest).min(MOST_COPIES / self.indices.len() as i64).max(1);
        // A power of two, since a buffer resource checks a wide load word by word, and so it must not end within a word.
        let factor = 1 << most.ilog2();
        if estimate(b, self.nest.sizes[dim]) >= factor * FEWEST_ITERATIONS { factor } else { 1 }
    }

    /// The iterations of the innermost loop `dim` below `end`, which is a multiple of `factor`.
    fn unrolled_loop(
        &mut self,
        cx: &mut Lowering<'m>,
        dim: usize,
        end: Value,
        factor: i64,
        initial: &[Val],
    ) -> Result<Vec<Val>> {
        let range = [cx.b.index(0), end, cx.b.index(factor)];
        control::counted_loop(cx, range, Compare::LtS, initial, |cx, first, mut accumulators| {
            let counters: Values = (0..factor).map(|i| cx.b.with_constant(Binary::Add, first, i)).collect();
            let mut cache = self.load_wide(&mut cx.b, dim, &counters)?;
            for counter in counters {
                self.set_counter(dim, counter);
                accumulators = self.step(cx, &accumulators, &mut cache)?;
            }
            Ok(accumulators)
        })
    }

    /// Loads, with one access for each contiguous input and row, what the iterations `counters` of the loop `dim` read.
    fn load_wide(&self, b: &mut Builder, dim: usize, counters: &[Value]) -> Result<ElementCache> {
        let mut cache = ElementCache::default();
        for (operand, (input, map)) in self.nest.inputs.iter().enumerate() {
            let Some(memref) = contiguous_along(b, input, map, dim) else { continue };
            for mut loop_index in self.indices.iter().cloned() {
                let mut indices = Vec::new();
                for &counter in counters {
                    loop_index[dim] = counter;
                    indices.push(indexing::apply_map(b, map, &loop_index)?);
                }
                if cache.find(operand, &indices[0]).is_some() {
                    continue;
                }
                let start = memref.position(b, &indices[0])?;
                let width = memref.element_scalars()?;
                let scalars = memref.load_at(b, start, width * indices.len(), None)?;
                for (index, element) in indices.into_iter().zip(scalars.chunks(width)) {
                    cache.0.push(CachedElement { operand, index, element: element.into() });
                }
            }
        }
        Ok(cache)
    }

    /// Lowers the body once for each row.
    fn step(&mut self, cx: &mut Lowering<'m>, accumulators: &[Val], cache: &mut ElementCache) -> Result<Vec<Val>> {
        let mut next = Vec::new();
        let mut accumulators = accumulators.iter();
        for index in &self.indices {
            let mut elements = cache.elements_at(cx, &self.nest.inputs, index)?;
            for accumulator in accumulators.by_ref().take(self.nest.outputs.len()) {
                elements.push(accumulator.ir_values().into());
            }
            next.extend((self.body)(cx, index, &elements)?.into_iter().map(Val::from));
        }
        Ok(next)
    }
}

/// The elements of a list of operands that have been loaded.
#[derive(Default)]
pub(super) struct ElementCache(Vec<CachedElement>);

struct CachedElement {
    operand: usize,
    index: Values,
    element: Values,
}

impl ElementCache {
    fn find(&self, operand: usize, index: &Values) -> Option<&Values> {
        let cached = self.0.iter().find(|cached| cached.operand == operand && cached.index == *index)?;
        Some(&cached.element)
    }

    /// The element of each operand at the loops' index.
    pub fn elements_at(
        &mut self,
        cx: &mut Lowering,
        operands: &[(Tensor, AffineMap)],
        loop_index: &[Value],
    ) -> Result<Vec<Values>> {
        let mut elements = Vec::new();
        for (operand, (tensor, map)) in operands.iter().enumerate() {
            let index = indexing::apply_map(&mut cx.b, map, loop_index)?;
            if let Some(element) = self.find(operand, &index) {
                elements.push(element.clone());
                continue;
            }
            let element = tensor.get(cx, &index)?;
            elements.push(element.clone());
            self.0.push(CachedElement { operand, index, element });
        }
        Ok(elements)
    }
}
