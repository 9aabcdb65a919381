//! Attention, with the steps and the roundings that IREE decomposes it into.

use super::split;
use crate::dialects::linalg::nest::{Along, indexing_maps, over, over_indices};
use crate::dialects::linalg::with_loop_index;
use crate::dialects::prelude::*;
use crate::dialects::tensor::compute;
use crate::lower::Slice;
use std::f64::consts::LOG2_E;

/// How many scores to hold at a time.
const MOST_SCORES: i64 = 1 << 22;

#[derive(Clone)]
struct Attention<'a> {
    op: &'a Operation,
    query: Along,
    key: Along,
    value: Along,
    scale: Value,
    mask: Option<Along>,
    /// Whether the scores are in units of log2, so that the weights are powers of two.
    in_base_two: bool,
    /// The loop of which the operands hold only a part, and where that starts.
    origin: Option<(usize, Value)>,
}

/// Each row's sum of weighted values, largest score and sum of weights.
type Totals = [Along; 3];

pub fn lower(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let is_online = op.name.ends_with("online_attention");
    let (inputs, outputs) = split(op, if is_online { 3 } else { 1 })?;
    let maps = indexing_maps(op)?.filter(|maps| maps.len() == op.operands.len() && [4, 5].contains(&inputs.len()));
    let maps = maps.ok_or_else(|| op.invalid("needs a query, a key, a value, a scale, and a map for each operand"))?;
    let arrays = [arrays::operands(cx, op, inputs)?, arrays::inits(cx, op, outputs)?].concat();
    let mut operands = Vec::new();
    for (position, (array, map)) in arrays.into_iter().zip(maps).enumerate() {
        let is_mask = position == 4 && inputs.len() == 5;
        let is_real = array.element.scalar_count() == Some(1) && (is_mask || array.element.scalar()?.is_float());
        op.require(is_real && map.results.len() == array.rank(), "needs arrays of floats that fit their maps")?;
        operands
            .push(Along { array, loops: map.as_dims().ok_or_else(|| op.invalid("needs maps of plain dimensions"))? });
    }
    let totals = operands.split_off(inputs.len());
    let [query, key, value] = [0, 1, 2].map(|position| operands[position].clone());
    let in_base_two = op.attr("decomposition_config").and_then(|config| config.get("use_exp2")?.int()) != Some(0);
    let attention = Attention {
        op,
        query,
        key,
        value,
        scale: cx.operands(op).scalar(3)?,
        mask: operands.get(4).cloned(),
        in_base_two,
        origin: None,
    };
    let results = attention.in_parts(cx, totals)?;
    arrays::set_outputs(cx, op, outputs, results)
}

/// The part of an operand that lies from `start` on along the loop `dim`, for `length` places.
fn part(cx: &mut Lowering, operand: &Along, dim: usize, [start, length]: [Value; 2]) -> Result<Along> {
    let mut offsets = Values::from_elem(cx.b.index(0), operand.loops.len());
    let mut sizes = operand.array.sizes.clone();
    if let Some(position) = operand.loops.iter().position(|&other| other == dim) {
        offsets[position] = start;
        sizes[position] = length;
    }
    let slice = Slice::dense(&mut cx.b, &offsets, &sizes);
    Ok(Along::new(operand.array.slice(&mut cx.b, &slice)?, &operand.loops))
}

impl Attention<'_> {
    fn sizes(&self, loops: &[usize]) -> Result<Values> {
        let operands = [&self.query, &self.key, &self.value];
        let dims = || operands.into_iter().flat_map(|operand| operand.loops.iter().zip(&operand.array.sizes));
        let size = |wanted| dims().find(|(dim, _)| *dim == wanted).map(|(_, &size)| size);
        loops
            .iter()
            .map(size)
            .collect::<Option<_>>()
            .ok_or_else(|| self.op.invalid("has a dimension that no input has"))
    }

    /// An array of `ty` along `loops` that is all `value`.
    fn filled(&self, cx: &mut Lowering, loops: &[usize], ty: ir::Type, value: f64) -> Result<Along> {
        Ok(Along::new(Tensor::splat(&ty.into(), &self.sizes(loops)?, &[cx.b.number(ty, value)]), loops))
    }

    /// Takes a few heads or queries at a time, where all scores together would fill too much memory.
    fn in_parts(&self, cx: &mut Lowering, outputs: Vec<Along>) -> Result<Vec<Tensor>> {
        let loops = self.score_loops(&outputs[0]);
        let sizes: Vec<i64> = self.sizes(&loops)?.iter().map(|&size| cx.b.as_int(size).unwrap_or(1)).collect();
        let scores = sizes.iter().fold(1i64, |all, &size| all.saturating_mul(size));
        let is_free = |&(dim, &size): &(&usize, &i64)| size > 1 && outputs.iter().all(|out| out.loops.contains(dim));
        let Some((&dim, &size)) = loops.iter().zip(&sizes).find(is_free).filter(|_| scores > MOST_SCORES) else {
            return self.results(cx, outputs);
        };
        let step = (MOST_SCORES / (scores / size)).max(1);
        let whole = Tensor::all_writable(cx, &outputs.iter().map(|output| output.array.clone()).collect::<Vec<_>>())?;
        let range = [0, size, step].map(|number| cx.b.index(number));
        control::counted_loop(cx, range, Compare::LtS, &[], |cx, start, _| {
            let rest = cx.b.sub(range[1], start);
            let length = if size % step == 0 { range[2] } else { cx.b.binary(Binary::MinS, rest, range[2]) };
            let mut some = Attention { origin: Some((dim, start)), ..self.clone() };
            let mut targets: Vec<_> =
                whole.iter().zip(&outputs).map(|(all, out)| Along::new(all.clone(), &out.loops)).collect();
            let inputs = [&mut some.query, &mut some.key, &mut some.value].into_iter().chain(&mut some.mask);
            for operand in inputs.chain(&mut targets) {
                *operand = part(cx, operand, dim, [start, length])?;
            }
            for (target, result) in targets.iter().zip(some.results(cx, targets.clone())?) {
                target.array.copy_from(cx, &result)?;
            }
            Ok(Vec::new())
        })?;
        Ok(whole)
    }

    fn results(&self, cx: &mut Lowering, outputs: Vec<Along>) -> Result<Vec<Tensor>> {
        Ok(match Totals::try_from(outputs) {
            Ok(totals) => self.extend(cx, totals)?.map(|total| total.array).into(),
            Err(mut outputs) => vec![self.whole(cx, outputs.remove(0))?.array],
        })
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
        let ty = narrow.arithmetic();
        let mut rows = self.score_loops(&output);
        rows.retain(|dim| output.loops.contains(dim));
        let weighted = self.filled(cx, &output.loops, ty, 0.0)?;
        let sum = self.filled(cx, &rows, ty, 0.0)?;
        let largest = self.filled(cx, &rows, ty, f32::MIN.into())?;
        let [weighted, _, sum] = self.extend(cx, [weighted, largest, sum])?;
        over(cx, self.op, [&weighted, &sum], output, |b, [weighted, sum], _| {
            let mean = b.binary(Binary::FDiv, weighted, sum);
            b.resize(mean, narrow, true)
        })
    }

    /// Adds these keys to the totals of earlier ones.
    fn extend(&self, cx: &mut Lowering, [weighted, old_largest, sum]: Totals) -> Result<Totals> {
        let op = self.op;
        let ty = weighted.array.element.scalar()?;
        let scores = self.scores(cx, &self.score_loops(&weighted), ty)?;
        let largest = Along { array: old_largest.array.copy(cx)?, ..old_largest.clone() };
        let largest =
            over(cx, op, [&scores], largest, |b, [score], largest| mixed(b, Binary::Maximum, largest, score))?;
        let power = if self.in_base_two { Unary::Exp2 } else { Unary::Exp };
        let weigh = |b: &mut Builder, [largest]: [Value; 1], score| {
            let below = mixed(b, Binary::FSub, score, largest);
            b.unary(power, below)
        };
        let decay = over(cx, op, [&largest], old_largest, weigh)?;
        let weights = over(cx, op, [&largest], scores, weigh)?;
        let shrink = |b: &mut Builder, [decay]: [Value; 1], total| mixed(b, Binary::FMul, total, decay);
        let sum = over(cx, op, [&decay], sum, shrink)?;
        let weighted = over(cx, op, [&decay], weighted, shrink)?;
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
        let op = self.op;
        let narrow = self.query.array.element.scalar()?;
        let unit = cx.b.number(ir::Type::F64, if self.in_base_two { LOG2_E } else { 1.0 });
        let scale = mixed(&mut cx.b, Binary::FMul, self.scale, unit);
        // Eight bits are too few to scale the query in.
        let scales_late = narrow.bits() <= 8;
        let query = self.filled(cx, &self.query.loops, ty, 0.0)?;
        let zeros = self.filled(cx, loops, ty, 0.0)?;
        let query = over(cx, op, [&self.query], query, |b, [query], _| {
            let query = if scales_late { query } else { mixed(b, Binary::FMul, query, scale) };
            b.resize(query, ty, true)
        })?;
        let key = widened(cx, op, &self.key, ty)?;
        let scores = over(cx, op, [&query, &key], zeros, add_product)?;
        let mut sorted = loops.to_vec();
        sorted.sort_unstable();
        over_indices(cx, op, self.mask.as_ref().as_slice(), scores, |cx, index, elements| {
            let place = |dim: &usize| {
                let within = *index.get(sorted.binary_search(dim).ok()?)?;
                Some(self.origin.filter(|(split, _)| split == dim).map_or(within, |(_, start)| cx.b.add(start, within)))
            };
            let index = loops.iter().filter_map(place).collect();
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
        let ty = cx.b.type_of(score);
        let score = cx.b.resize(score, block.args.first().map_or(Ok(ty), |argument| argument.ty.scalar())?, true);
        let yielded = with_loop_index(cx, &index, |cx| compute(cx, self.op, &[score]))?;
        let [score] = yielded[..] else { return Err(self.op.invalid("must yield one score")) };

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
        let keeps = b.bits(mask, 0, ir::Type::BOOL);
        let [zero, lowest] = [0.0, f64::NEG_INFINITY].map(|x| b.number(ty, x));
        b.select(keeps, zero, lowest)
    };
    b.binary(Binary::FAdd, score, bias)
}
