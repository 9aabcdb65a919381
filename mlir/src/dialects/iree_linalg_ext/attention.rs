//! Attention, with the steps and the roundings that IREE decomposes it into.

use super::split;
use crate::dialects::linalg::nest::{Along, indexing_maps, over, over_indices};
use crate::dialects::prelude::*;
use crate::dialects::tensor::compute;
use crate::lower::Tensor;
use std::f64::consts::LOG2_E;

struct Attention<'a> {
    op: &'a Operation,
    query: Along,
    key: Along,
    value: Along,
    scale: Value,
    mask: Option<Along>,
    /// Whether the scores are in units of log2, so that the weights are powers of two.
    in_base_two: bool,
}

/// Each row's sum of weighted values, largest score and sum of weights.
type Totals = [Along; 3];

pub fn lower(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let is_online = op.name.ends_with("online_attention");
    let (inputs, outputs) = split(op, if is_online { 3 } else { 1 })?;
    let maps = indexing_maps(op)?.filter(|maps| maps.len() == op.operands.len() && [4, 5].contains(&inputs.len()));
    let maps = maps.ok_or_else(|| op.invalid("needs a query, a key, a value, a scale, and a map for each operand"))?;
    let arrays = [cx.arrays(op, inputs)?, cx.destinations(op, outputs)?].concat();
    let mut operands = Vec::new();
    for (position, (array, map)) in arrays.into_iter().zip(maps).enumerate() {
        let is_mask = position == 4 && inputs.len() == 5;
        let is_real = array.element.scalar_count() == Some(1) && (is_mask || array.element.scalar()?.is_float());
        op.require(is_real && map.results.len() == array.rank(), "needs arrays of floats that fit their maps")?;
        operands
            .push(Along { array, loops: map.as_dims().ok_or_else(|| op.invalid("needs maps of plain dimensions"))? });
    }
    let mut totals = operands.split_off(inputs.len());
    let [query, key, value] = [0, 1, 2].map(|position| operands[position].clone());
    let in_base_two = op.attr("decomposition_config").and_then(|config| config.get("use_exp2")?.int()) != Some(0);
    let attention =
        Attention { op, query, key, value, scale: cx.scalar(op, 3)?, mask: operands.get(4).cloned(), in_base_two };
    let results = match Totals::try_from(totals.clone()) {
        Ok(totals) => attention.extend(cx, totals)?.to_vec(),
        Err(_) => vec![attention.whole(cx, totals.remove(0))?],
    };
    cx.deliver(op, outputs, results.into_iter().map(|result| result.array).collect())
}

impl Attention<'_> {
    /// An array of `ty` along `loops` that is all `value`.
    fn filled(&self, cx: &mut Lowering, loops: &[usize], ty: ir::Type, value: f64) -> Result<Along> {
        let operands = [&self.query, &self.key, &self.value];
        let mut dims = operands.into_iter().flat_map(|operand| operand.loops.iter().zip(&operand.array.sizes));
        let size = |wanted| dims.clone().find(|(dim, _)| *dim == wanted).map(|(_, &size)| size);
        let sizes = loops.iter().map(size).collect::<Option<Values>>().filter(|_| dims.next().is_some());
        let sizes = sizes.ok_or_else(|| self.op.invalid("has a dimension that no input has"))?;
        Ok(Along::new(Tensor::splat(&ty.into(), &sizes, &[cx.b.number(ty, value)]), loops))
    }

    /// The loops of the scores: those of the batch, then of the queries, then of the keys.
    fn score_loops(&self, output: &Along) -> Vec<usize> {
        let has = |operand: &Along, dim: usize| operand.loops.contains(&dim);
        let class = |dim| match (has(&self.query, dim), has(&self.key, dim), has(&self.value, dim), has(output, dim)) {
            (true, _, true, _) | (_, true, _, true) => Some((0, dim)),
            (true, false, ..) => Some((1, dim)),
            (false, true, ..) => Some((2, dim)),
            _ => None,
        };
        let mut loops: Vec<_> = self.query.loops.iter().chain(&self.key.loops).copied().filter_map(class).collect();
        loops.sort_unstable();
        loops.dedup();
        loops.into_iter().map(|(_, dim)| dim).collect()
    }

    /// Attends to all keys, with sums in f32 or wider.
    fn whole(&self, cx: &mut Lowering, output: Along) -> Result<Along> {
        let narrow = output.array.element.scalar()?;
        let (ty, mut rows) = (narrow.arithmetic(), self.score_loops(&output));
        rows.retain(|dim| output.loops.contains(dim));
        let (weighted, sum) = (self.filled(cx, &output.loops, ty, 0.0)?, self.filled(cx, &rows, ty, 0.0)?);
        let largest = self.filled(cx, &rows, ty, f32::MIN.into())?;
        let [weighted, _, sum] = self.extend(cx, [weighted, largest, sum])?;
        over(cx, self.op, [&weighted, &sum], output, |b, [weighted, sum], _| {
            let mean = b.binary(Binary::FDiv, weighted, sum);
            b.resize(mean, narrow, true)
        })
    }

    /// Adds these keys to the totals of earlier ones.
    fn extend(&self, cx: &mut Lowering, [weighted, old_largest, sum]: Totals) -> Result<Totals> {
        let (op, ty) = (self.op, weighted.array.element.scalar()?);
        let scores = self.scores(cx, &self.score_loops(&weighted), ty)?;
        let largest = Along { array: cx.copy_of(&old_largest.array)?, ..old_largest.clone() };
        let largest =
            over(cx, op, [&scores], largest, |b, [score], largest| mixed(b, Binary::Maximum, largest, score))?;
        let power = if self.in_base_two { Unary::Exp2 } else { Unary::Exp };
        let weigh = |b: &mut Builder, [largest]: [Value; 1], score| {
            let below = mixed(b, Binary::FSub, score, largest);
            b.unary(power, below)
        };
        let (decay, weights) =
            (over(cx, op, [&largest], old_largest, weigh)?, over(cx, op, [&largest], scores, weigh)?);
        let shrink = |b: &mut Builder, [decay]: [Value; 1], total| mixed(b, Binary::FMul, total, decay);
        let (sum, weighted) = (over(cx, op, [&decay], sum, shrink)?, over(cx, op, [&decay], weighted, shrink)?);
        let sum = over(cx, op, [&weights], sum, |b, [weight], sum| mixed(b, Binary::FAdd, sum, weight))?;
        let narrow = self.value.array.element.scalar()?;
        let weights = over(cx, op, [], weights, |b, [], weight| {
            let rounded = b.resize(weight, narrow, true);
            b.resize(rounded, ty, true)
        })?;
        let value = widened(cx, op, &self.value, ty)?;
        Ok([over(cx, op, [&weights, &value], weighted, add_product)?, largest, sum])
    }

    fn scores(&self, cx: &mut Lowering, loops: &[usize], ty: ir::Type) -> Result<Along> {
        let (op, narrow) = (self.op, self.query.array.element.scalar()?);
        let unit = cx.b.number(ir::Type::F64, if self.in_base_two { LOG2_E } else { 1.0 });
        let scale = mixed(&mut cx.b, Binary::FMul, self.scale, unit);
        // Eight bits are too few to scale the query in.
        let scales_late = narrow.bits() <= 8;
        let (query, zeros) = (self.filled(cx, &self.query.loops, ty, 0.0)?, self.filled(cx, loops, ty, 0.0)?);
        let query = over(cx, op, [&self.query], query, |b, [query], _| {
            let query = if scales_late { query } else { mixed(b, Binary::FMul, query, scale) };
            b.resize(query, ty, true)
        })?;
        let key = widened(cx, op, &self.key, ty)?;
        let scores = over(cx, op, [&query, &key], zeros, add_product)?;
        let mut sorted = loops.to_vec();
        sorted.sort_unstable();
        over_indices(cx, op, self.mask.as_ref().as_slice(), scores, |cx, index, elements| {
            let index = loops.iter().filter_map(|dim| index.get(sorted.binary_search(dim).ok()?)).copied().collect();
            let mut score = self.modified(cx, index, elements[elements.len() - 1])?;
            if let (true, ir::Type::Float(format)) = (scales_late, narrow) {
                let offset = cx.b.number(ty, 1.0 / format.to_f64(format.largest()));
                score = mixed(&mut cx.b, Binary::FMul, score, scale);
                score = cx.b.binary(Binary::FAdd, score, offset);
            }
            Ok(if self.mask.is_some() { masked(&mut cx.b, score, elements[0], unit) } else { score })
        })
    }

    /// What the op's region makes of a score.
    fn modified(&self, cx: &mut Lowering, index: Values, score: Value) -> Result<Value> {
        let Some(block) = self.op.regions.first().and_then(|region| region.blocks.first()) else { return Ok(score) };
        let (ty, outer) = (cx.b.type_of(score), std::mem::replace(&mut cx.loop_index, index));
        let score = cx.b.resize(score, block.args.first().map_or(Ok(ty), |argument| argument.ty.scalar())?, true);
        let [score] = compute(cx, self.op, &[score])?[..] else { return Err(self.op.invalid("must yield one score")) };
        cx.loop_index = outer;
        Ok(cx.b.resize(score, ty, true))
    }
}

/// `op` in the type of `a`.
fn mixed(b: &mut Builder, op: Binary, a: Value, other: Value) -> Value {
    let other = b.resize(other, b.type_of(a), true);
    b.binary(op, a, other)
}

fn add_product(b: &mut Builder, [x, y]: [Value; 2], sum: Value) -> Value {
    let product = b.binary(Binary::FMul, x, y);
    b.binary(Binary::FAdd, product, sum)
}

fn widened(cx: &mut Lowering, op: &Operation, operand: &Along, ty: ir::Type) -> Result<Along> {
    let wide = Along::new(Tensor::undefined(&ty.into(), &operand.array.sizes), &operand.loops);
    over(cx, op, [operand], wide, |b, [narrow], _| b.resize(narrow, ty, true))
}

/// A mask of floats is added to the scores, in their `unit`. One of integers says which to keep.
fn masked(b: &mut Builder, score: Value, mask: Value, unit: Value) -> Value {
    let ty = b.type_of(score);
    let bias = if b.type_of(mask).is_float() {
        let mask = b.resize(mask, ty, true);
        mixed(b, Binary::FMul, mask, unit)
    } else {
        let (keeps, [zero, lowest]) =
            (b.bits(mask, 0, ir::Type::BOOL), [0.0, f64::NEG_INFINITY].map(|x| b.number(ty, x)));
        b.select(keeps, zero, lowest)
    };
    b.binary(Binary::FAdd, score, bias)
}
