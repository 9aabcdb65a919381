//! Attention, with the steps and the roundings that IREE decomposes it into.

use super::inputs_and_outputs;
use crate::dialects::linalg::nest::{LoopOperand, indexing_maps, stage, stage_with_index};
use crate::dialects::linalg::with_loop_index;
use crate::dialects::prelude::*;
use crate::lower::Slice;
use std::f64::consts::LOG2_E;

/// How many scores to hold at a time.
const MOST_SCORES: i64 = 1 << 22;

#[derive(Clone)]
struct Attention<'a> {
    op: &'a Operation,
    query: LoopOperand,
    key: LoopOperand,
    value: LoopOperand,
    scale: Value,
    mask: Option<LoopOperand>,
    /// Whether the scores are in units of log2, so that the weights are powers of two.
    in_base_two: bool,
    /// If the operands are one tile of the op's: the loop that is tiled, and where the tile starts.
    tile: Option<TileOrigin>,
}

#[derive(Clone, Copy)]
struct TileOrigin {
    dim: usize,
    start: Value,
}

/// The running state of online softmax, for each row.
struct Totals {
    /// The sum of the values, each times its weight.
    weighted: LoopOperand,
    largest_score: LoopOperand,
    /// The sum of the weights.
    sum: LoopOperand,
}

pub fn lower(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let is_online = op.name.ends_with("online_attention");
    let (inputs, outputs) = inputs_and_outputs(op, if is_online { 3 } else { 1 })?;
    let maps = indexing_maps(op)?.filter(|maps| maps.len() == op.operands.len() && [4, 5].contains(&inputs.len()));
    let maps = maps.ok_or_else(|| op.invalid("needs a query, a key, a value, a scale, and a map for each operand"))?;
    let arrays = [arrays::operands(cx, op, inputs)?, arrays::inits(cx, op, outputs)?].concat();
    let mut operands = Vec::new();
    for (position, (array, map)) in arrays.into_iter().zip(maps).enumerate() {
        let is_mask = position == 4 && inputs.len() == 5;
        let is_real = array.element.scalar_count() == Some(1) && (is_mask || array.element.scalar()?.is_float());
        op.require(is_real && map.results.len() == array.rank(), "needs arrays of floats that fit their maps")?;
        let loops = map.as_dims().ok_or_else(|| op.invalid("needs maps of plain dimensions"))?;
        operands.push(LoopOperand { array, loops });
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
        tile: None,
    };
    let results = attention.lower_in_tiles(cx, totals)?;
    arrays::set_outputs(cx, op, outputs, results)
}

/// The slice of an operand for `length` iterations of the loop `dim`, from `start` on.
fn slice_along(
    cx: &mut Lowering,
    operand: &LoopOperand,
    dim: usize,
    start: Value,
    length: Value,
) -> Result<LoopOperand> {
    let mut offsets = Values::from_elem(cx.b.index(0), operand.loops.len());
    let mut sizes = operand.array.sizes.clone();
    if let Some(position) = operand.loops.iter().position(|&other| other == dim) {
        offsets[position] = start;
        sizes[position] = length;
    }
    let slice = Slice::dense(&mut cx.b, &offsets, &sizes);
    Ok(LoopOperand::new(operand.array.slice(&mut cx.b, &slice)?, &operand.loops))
}

impl Attention<'_> {
    fn sizes(&self, loops: &[usize]) -> Result<Values> {
        let operands = [&self.query, &self.key, &self.value];
        let dims = || operands.into_iter().flat_map(|operand| operand.loops.iter().zip(&operand.array.sizes));
        let size = |wanted| dims().find(|(dim, _)| *dim == wanted).map(|(_, &size)| size);
        let sizes: Option<Values> = loops.iter().map(size).collect();
        sizes.ok_or_else(|| self.op.invalid("has a dimension that no input has"))
    }

    /// An array of `ty` along `loops` that is all `value`.
    fn filled(&self, cx: &mut Lowering, loops: &[usize], ty: ir::Type, value: f64) -> Result<LoopOperand> {
        Ok(LoopOperand::new(Tensor::splat(&ty.into(), &self.sizes(loops)?, &[cx.b.number(ty, value)]), loops))
    }

    /// Takes a few heads or queries at a time, where all scores together would fill too much memory.
    fn lower_in_tiles(&self, cx: &mut Lowering, outputs: Vec<LoopOperand>) -> Result<Vec<Tensor>> {
        let loops = self.score_loops(&outputs[0]);
        let sizes: Vec<i64> = self.sizes(&loops)?.iter().map(|&size| cx.b.as_int(size).unwrap_or(1)).collect();
        let scores = sizes.iter().fold(1i64, |all, &size| all.saturating_mul(size));
        let is_parallel =
            |&(dim, &size): &(&usize, &i64)| size > 1 && outputs.iter().all(|out| out.loops.contains(dim));
        let Some((&dim, &size)) = loops.iter().zip(&sizes).find(is_parallel).filter(|_| scores > MOST_SCORES) else {
            return self.results(cx, outputs);
        };
        let step = (MOST_SCORES / (scores / size)).max(1);
        let whole = Tensor::all_writable(cx, &outputs.iter().map(|output| output.array.clone()).collect::<Vec<_>>())?;
        let range = [0, size, step].map(|number| cx.b.index(number));
        control::counted_loop(cx, range, Compare::LtS, &[], |cx, start, _| {
            let rest = cx.b.sub(range[1], start);
            let length = if size % step == 0 { range[2] } else { cx.b.binary(Binary::MinS, rest, range[2]) };
            let mut tile = Attention { tile: Some(TileOrigin { dim, start }), ..self.clone() };
            let mut targets: Vec<_> =
                whole.iter().zip(&outputs).map(|(all, out)| LoopOperand::new(all.clone(), &out.loops)).collect();
            let inputs = [&mut tile.query, &mut tile.key, &mut tile.value].into_iter().chain(&mut tile.mask);
            for operand in inputs.chain(&mut targets) {
                *operand = slice_along(cx, operand, dim, start, length)?;
            }
            for (target, result) in targets.iter().zip(tile.results(cx, targets.clone())?) {
                target.array.copy_from(cx, &result)?;
            }
            Ok(Vec::new())
        })?;
        Ok(whole)
    }

    fn results(&self, cx: &mut Lowering, outputs: Vec<LoopOperand>) -> Result<Vec<Tensor>> {
        match <[LoopOperand; 3]>::try_from(outputs) {
            Ok([weighted, largest_score, sum]) => {
                let totals = self.online_step(cx, Totals { weighted, largest_score, sum })?;
                Ok(vec![totals.weighted.array, totals.largest_score.array, totals.sum.array])
            }
            Err(mut outputs) => Ok(vec![self.normalised(cx, outputs.remove(0))?.array]),
        }
    }

    /// The loops of the scores: those of the batch, then of the queries, then of the keys.
    fn score_loops(&self, output: &LoopOperand) -> Vec<usize> {
        let mut loops = [&self.query.loops[..], &self.key.loops].concat();
        loops.sort_unstable();
        loops.dedup();
        let mut batch = Vec::new();
        let mut queries = Vec::new();
        let mut keys = Vec::new();
        for dim in loops {
            let in_query = self.query.loops.contains(&dim);
            let in_key = self.key.loops.contains(&dim);
            if in_query && self.value.loops.contains(&dim) || in_key && output.loops.contains(&dim) {
                batch.push(dim);
            } else if !in_key {
                queries.push(dim);
            } else if !in_query {
                keys.push(dim);
            }
        }
        [batch, queries, keys].concat()
    }

    /// Attends to all keys, with sums in f32 or wider.
    fn normalised(&self, cx: &mut Lowering, output: LoopOperand) -> Result<LoopOperand> {
        let narrow = output.array.element.scalar()?;
        let ty = narrow.arithmetic();
        let mut rows = self.score_loops(&output);
        rows.retain(|dim| output.loops.contains(dim));
        let weighted = self.filled(cx, &output.loops, ty, 0.0)?;
        let sum = self.filled(cx, &rows, ty, 0.0)?;
        let largest = self.filled(cx, &rows, ty, f32::MIN.into())?;
        let Totals { weighted, sum, .. } = self.online_step(cx, Totals { weighted, largest_score: largest, sum })?;
        stage(cx, self.op, [&weighted, &sum], output, |b, [weighted, sum], _| {
            let mean = b.binary(Binary::FDiv, weighted, sum);
            b.resize(mean, narrow, true)
        })
    }

    /// Adds these keys to the totals of earlier ones.
    fn online_step(&self, cx: &mut Lowering, totals: Totals) -> Result<Totals> {
        let Totals { weighted, largest_score: old_largest, sum } = totals;
        let op = self.op;
        let ty = weighted.array.element.scalar()?;
        let scores = self.scores(cx, &self.score_loops(&weighted), ty)?;
        let largest = LoopOperand { array: old_largest.array.copy(cx)?, ..old_largest.clone() };
        let largest = stage(cx, op, [&scores], largest, |b, [score], largest| {
            in_type_of_first(b, Binary::Maximum, largest, score)
        })?;
        let power = if self.in_base_two { Unary::Exp2 } else { Unary::Exp };
        let weigh = |b: &mut Builder, [largest]: [Value; 1], score| {
            let below = in_type_of_first(b, Binary::FSub, score, largest);
            b.unary(power, below)
        };
        let decay = stage(cx, op, [&largest], old_largest, weigh)?;
        let weights = stage(cx, op, [&largest], scores, weigh)?;
        let rescale = |b: &mut Builder, [decay]: [Value; 1], total| in_type_of_first(b, Binary::FMul, total, decay);
        let sum = stage(cx, op, [&decay], sum, rescale)?;
        let weighted = stage(cx, op, [&decay], weighted, rescale)?;
        let sum = stage(cx, op, [&weights], sum, |b, [weight], sum| in_type_of_first(b, Binary::FAdd, sum, weight))?;
        let narrow = self.value.array.element.scalar()?;
        let weights = stage(cx, op, [], weights, |b, [], weight| {
            let rounded = b.resize(weight, narrow, true);
            b.resize(rounded, ty, true)
        })?;
        let value = widened(cx, op, &self.value, ty)?;
        let weighted = stage(cx, op, [&weights, &value], weighted, add_product)?;
        Ok(Totals { weighted, largest_score: largest, sum })
    }

    fn scores(&self, cx: &mut Lowering, loops: &[usize], ty: ir::Type) -> Result<LoopOperand> {
        let op = self.op;
        let narrow = self.query.array.element.scalar()?;
        let unit = cx.b.number(ir::Type::F64, if self.in_base_two { LOG2_E } else { 1.0 });
        let scale = in_type_of_first(&mut cx.b, Binary::FMul, self.scale, unit);
        // Eight bits are too few to scale the query in.
        let scales_late = narrow.bits() <= 8;
        let query = self.filled(cx, &self.query.loops, ty, 0.0)?;
        let zeros = self.filled(cx, loops, ty, 0.0)?;
        let query = stage(cx, op, [&self.query], query, |b, [query], _| {
            let query = if scales_late { query } else { in_type_of_first(b, Binary::FMul, query, scale) };
            b.resize(query, ty, true)
        })?;
        let key = widened(cx, op, &self.key, ty)?;
        let scores = stage(cx, op, [&query, &key], zeros, add_product)?;
        let mut sorted = loops.to_vec();
        sorted.sort_unstable();
        stage_with_index(cx, op, self.mask.as_ref().as_slice(), scores, |cx, index, elements| {
            // The nest numbers its loops in rising order, and the region takes them in the order of the scores.
            let mut score_index = Values::new();
            for dim in loops {
                let Some(&within) = sorted.binary_search(dim).ok().and_then(|position| index.get(position)) else {
                    continue;
                };
                score_index.push(match self.tile {
                    Some(tile) if tile.dim == *dim => cx.b.add(tile.start, within),
                    _ => within,
                });
            }
            let mut score = self.apply_region(cx, score_index, elements[elements.len() - 1])?;
            if scales_late && let ir::Type::Float(format) = narrow {
                let offset = cx.b.number(ty, 1.0 / format.to_f64(format.largest()));
                score = in_type_of_first(&mut cx.b, Binary::FMul, score, scale);
                score = cx.b.binary(Binary::FAdd, score, offset);
            }
            Ok(if self.mask.is_some() { masked(&mut cx.b, score, elements[0], unit) } else { score })
        })
    }

    /// Applies the op's region, if it has one, to a score.
    fn apply_region(&self, cx: &mut Lowering, index: Values, score: Value) -> Result<Value> {
        let Some(block) = self.op.regions.first().and_then(|region| region.blocks.first()) else { return Ok(score) };
        let ty = cx.b.type_of(score);
        let score = cx.b.resize(score, block.args.first().map_or(Ok(ty), |argument| argument.ty.scalar())?, true);
        let yielded = with_loop_index(cx, &index, |cx| cx.lower_scalar_region(self.op.region(0)?, &[score]))?;
        let [score] = yielded[..] else { return Err(self.op.invalid("must yield one score")) };

        Ok(cx.b.resize(score, ty, true))
    }
}

/// `op(a, other)`, with `other` converted to the type of `a`.
fn in_type_of_first(b: &mut Builder, op: Binary, a: Value, other: Value) -> Value {
    let other = b.resize(other, b.type_of(a), true);
    b.binary(op, a, other)
}

fn add_product(b: &mut Builder, [x, y]: [Value; 2], sum: Value) -> Value {
    let product = b.binary(Binary::FMul, x, y);
    b.binary(Binary::FAdd, product, sum)
}

fn widened(cx: &mut Lowering, op: &Operation, operand: &LoopOperand, ty: ir::Type) -> Result<LoopOperand> {
    let wide = LoopOperand::new(Tensor::undefined(&ty.into(), &operand.array.sizes), &operand.loops);
    stage(cx, op, [operand], wide, |b, [narrow], _| b.resize(narrow, ty, true))
}

/// A mask of floats is added to the scores, in their `unit`. One of integers says which to keep.
fn masked(b: &mut Builder, score: Value, mask: Value, unit: Value) -> Value {
    let ty = b.type_of(score);
    let bias = if b.type_of(mask).is_float() {
        let mask = b.resize(mask, ty, true);
        in_type_of_first(b, Binary::FMul, mask, unit)
    } else {
        let keeps = b.bits(mask, 0, ir::Type::BOOL);
        let [zero, lowest] = [0.0, f64::NEG_INFINITY].map(|x| b.number(ty, x));
        b.select(keeps, zero, lowest)
    };
    b.binary(Binary::FAdd, score, bias)
}
