//! Ops that work along one dimension, with a thread for each row. They take the steps that IREE's own loops take, so
//! that ties and roundings come out the same.

use super::{apply_comparator, apply_region, inputs_and_outputs};
use crate::dialects::linalg::{self, nest};
use crate::dialects::prelude::*;
use crate::syntax::AffineMap;
use std::f64::consts::PI;

/// The elements that differ only along `dim`.
struct Row<'a> {
    index: &'a [Value],
    dim: usize,
}

impl Row<'_> {
    fn at(&self, position: Value) -> Values {
        let mut index = Values::from(self.index);
        index.insert(self.dim, position);
        index
    }

    fn get(&self, cx: &mut Lowering, arrays: &[Tensor], position: Value) -> Result<Vec<Values>> {
        arrays.iter().map(|array| array.get(cx, &self.at(position))).collect()
    }

    fn set(&self, b: &mut Builder, arrays: &[Tensor], position: Value, elements: &[Values]) -> Result<()> {
        for (array, element) in arrays.iter().zip(elements) {
            array.set(b, &self.at(position), element, None)?;
        }
        Ok(())
    }
}

fn without(sizes: &[Value], dim: usize) -> Values {
    [&sizes[..dim], &sizes[dim + 1..]].concat().into()
}

/// A loop from `first` up to `end` that carries elements.
fn fold(
    cx: &mut Lowering,
    first: i64,
    end: Value,
    initial: Vec<Values>,
    mut body: impl FnMut(&mut Lowering, Value, Vec<Values>) -> Result<Vec<Values>>,
) -> Result<Vec<Values>> {
    let to_vals = |elements: Vec<Values>| -> Vec<Val> { elements.into_iter().map(Val::from).collect() };
    let to_elements = |vals: Vec<Val>| -> Vec<Values> { vals.iter().map(|val| val.ir_values().into()).collect() };
    let range = [cx.b.index(first), end, cx.b.index(1)];
    let results = control::counted_loop(cx, range, Compare::LtS, &to_vals(initial), |cx, position, carried| {
        Ok(to_vals(body(cx, position, to_elements(carried))?))
    })?;
    Ok(to_elements(results))
}

/// `(a, b)` where `keep` holds, and `(b, a)` elsewhere.
fn swap_unless(cx: &mut Lowering, keep: Value, a: &Values, b: &Values) -> Result<(Values, Values)> {
    let a = Val::from(a.clone());
    let b = Val::from(b.clone());
    let first = control::select(cx, keep, &a, &b)?;
    let second = control::select(cx, keep, &b, &a)?;
    Ok((first.ir_values().into(), second.ir_values().into()))
}

pub fn scan(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (&[input], outputs) = inputs_and_outputs(op, 2)? else {
        return Err(op.invalid("needs one input and two outputs"));
    };
    let input = arrays::operand(cx, op, input)?;
    let initial = arrays::inits(cx, op, outputs)?;
    let results = Tensor::all_writable(cx, &initial)?;
    let dim = op.dimension("dimension", input.rank())?;
    let sums = &results[..1];
    let total = &results[1];
    let rows = without(&input.sizes, dim);
    let length = input.sizes[dim];
    arrays::check_sizes(cx, op, &sums[0].sizes, &input.sizes)?;
    arrays::check_sizes(cx, op, &total.sizes, &rows)?;
    let inclusive = op.flag("inclusive");
    let zero = cx.b.index(0);
    let one = cx.b.index(1);
    let [has_one, has_two] = [zero, one].map(|count| cx.b.compare(Compare::LtS, count, length));
    parallel::for_each(cx, &rows, |cx, index| {
        control::when(cx, has_one, |cx| {
            let row = Row { index, dim };
            let first = vec![if inclusive { input.get(cx, &row.at(zero))? } else { total.get(cx, index)? }];
            row.set(&mut cx.b, sums, zero, &first)?;
            let last = fold(cx, 1, length, first, |cx, position, sum| {
                let from = cx.b.with_constant(Binary::Sub, position, (!inclusive).into());
                let term = input.get(cx, &row.at(from))?;
                let sum = vec![apply_region(cx, op, &[&sum[0], &term])?];
                row.set(&mut cx.b, sums, position, &sum)?;
                Ok(sum)
            })?;
            total.set(&mut cx.b, index, &last[0], Some(has_two))
        })
    })?;
    arrays::set_outputs(cx, op, outputs, results)
}

/// A bubble sort of a row of several arrays at once. `in_order` takes an element of each, for two neighbours.
/// With `shrinks`, each sweep stops one element earlier than the last, which puts ties in another order.
fn sort_row(
    cx: &mut Lowering,
    row: &Row,
    arrays: &[Tensor],
    shrinks: bool,
    in_order: impl Fn(&mut Lowering, &[Values], &[Values]) -> Result<Value>,
) -> Result<()> {
    let zero = cx.b.index(0);
    let length = arrays[0].sizes[row.dim];
    control::serial_loops(cx, &[length], &mut |cx, sweep| {
        let length = if shrinks { cx.b.sub(length, sweep[0]) } else { length };
        let first = row.get(cx, arrays, zero)?;
        let last = fold(cx, 1, length, first, |cx, position, carried| {
            let next = row.get(cx, arrays, position)?;
            let keep = in_order(cx, &carried, &next)?;
            let before = cx.b.with_constant(Binary::Sub, position, 1);
            let pairs = carried.iter().zip(&next).map(|(carried, next)| swap_unless(cx, keep, carried, next));
            let (stored, carried_on): (Vec<_>, Vec<_>) = pairs.collect::<Result<_>>()?;
            row.set(&mut cx.b, arrays, before, &stored)?;
            Ok(carried_on)
        })?;
        let end = cx.b.with_constant(Binary::Sub, length, 1);
        row.set(&mut cx.b, arrays, end, &last)
    })
}

/// Sorts its inputs into its outputs, or its outputs if it has no inputs.
pub fn sort(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let count = op.region(0)?.arguments().len() / 2;
    let (inputs, outputs) = inputs_and_outputs(op, count)?;
    op.require(count > 0 && [0, count].contains(&inputs.len()), "needs two arguments of its region for each output")?;
    let inputs = arrays::operands(cx, op, inputs)?;
    let initial = arrays::inits(cx, op, outputs)?;
    let results = Tensor::all_writable(cx, &initial)?;
    let dim = op.dimension("dimension", initial[0].rank())?;
    for array in inputs.iter().chain(&results) {
        arrays::check_sizes(cx, op, &array.sizes, &results[0].sizes)?;
    }
    for (result, input) in results.iter().zip(&inputs) {
        result.copy_from(cx, input)?;
    }
    parallel::for_each(cx, &without(&results[0].sizes, dim), |cx, index| {
        let compare = |cx: &mut Lowering, left: &[Values], right: &[Values]| {
            let pairs: Vec<_> = left.iter().zip(right).flat_map(|(left, right)| [left, right]).collect();
            apply_comparator(cx, op, &pairs)
        };
        sort_row(cx, &Row { index, dim }, &results, false, |cx, left, right| {
            let is_before = compare(cx, left, right)?;
            if !op.flag("is_stable") {
                return Ok(is_before);
            }
            // A strict comparator holds in neither direction for a tie, which must stay as it is.
            let is_after = compare(cx, right, left)?;
            let is_not_after = cx.b.not(is_after);
            Ok(cx.b.or(is_before, is_not_after))
        })
    })?;
    arrays::set_outputs(cx, op, outputs, results)
}

/// Inserts each value into the best `k` so far, by a compare-and-swap with each. Of equal values, that with the lower
/// index comes first.
pub fn top_k(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (inputs, outputs) = inputs_and_outputs(op, if op.operands.len() == 2 { 1 } else { 2 })?;
    op.require((1..=outputs.len()).contains(&inputs.len()), "needs values, and perhaps their indices")?;
    let inputs = arrays::operands(cx, op, inputs)?;
    let initial = arrays::inits(cx, op, outputs)?;
    let results = Tensor::all_writable(cx, &initial)?;
    let dim = op.dimension("dimension", inputs[0].rank())?;
    let mut sizes = inputs[0].sizes.clone();
    let index_type = results[results.len() - 1].element.scalar()?;
    for input in &inputs {
        arrays::check_sizes(cx, op, &input.sizes, &sizes)?;
    }
    let length = sizes[dim];
    sizes[dim] = results[0].sizes.get(dim).copied().unwrap_or(length);
    for result in &results {
        arrays::check_sizes(cx, op, &result.sizes, &sizes)?;
    }
    op.require(results.len() == 1 || !index_type.is_float(), "needs integers for indices")?;
    op.require(inputs.iter().zip(&results).all(|(a, b)| a.element == b.element), "needs outputs of its inputs' types")?;
    parallel::for_each(cx, &without(&sizes, dim), |cx, index| {
        let row = Row { index, dim };
        control::serial_loops(cx, &[length], &mut |cx, position| {
            let mut entry = row.get(cx, &inputs, position[0])?;
            if entry.len() < results.len() {
                entry.push(Values::from_elem(cx.b.resize(position[0], index_type, true), 1));
            }
            let step = |cx: &mut Lowering, rank, entry: Vec<Values>| {
                let kept = row.get(cx, &results, rank)?;
                let (stored, carried_on) = compare_and_swap(cx, op, &entry, &kept)?;
                row.set(&mut cx.b, &results, rank, &stored)?;
                Ok(carried_on)
            };
            fold(cx, 0, sizes[dim], entry, step)?;
            if op.flag("is_sorted") {
                sort_row(cx, &row, &results, true, |cx, left, right| apply_comparator(cx, op, &[&left[0], &right[0]]))?;
            }
            Ok(())
        })
    })?;
    arrays::set_outputs(cx, op, outputs, results)
}

/// The winner and the loser of two values, each with its index if it has one.
fn compare_and_swap(
    cx: &mut Lowering,
    op: &Operation,
    new: &[Values],
    kept: &[Values],
) -> Result<(Vec<Values>, Vec<Values>)> {
    let wins = apply_comparator(cx, op, &[&new[0], &kept[0]])?;
    let mut pairs = vec![swap_unless(cx, wins, &new[0], &kept[0])?];
    if let ([_, new_index], [_, kept_index]) = (new, kept) {
        let loses = apply_comparator(cx, op, &[&kept[0], &new[0]])?;
        let ties = cx.b.compare(Compare::Eq, wins, loses);
        let is_earlier = cx.b.compare(Compare::LtS, new_index[0], kept_index[0]);
        let wins_tie = cx.b.and(ties, is_earlier);
        let comes_first = cx.b.or(wins, wins_tie);
        pairs.push(swap_unless(cx, comes_first, new_index, kept_index)?);
    }
    Ok(pairs.into_iter().unzip())
}

pub fn arg_compare(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let has_base = cx.operands(op).type_of(op.operands.len().saturating_sub(1))?.shaped().is_none();
    let (inputs, rest) = inputs_and_outputs(op, 2 + usize::from(has_base))?;
    op.require((1..=2).contains(&inputs.len()), "needs values, and perhaps their indices")?;
    let rank = cx.operands(op).type_of(0)?.shape().len();
    let base = if has_base { cx.operands(op).index(rest[2])? } else { cx.b.index(0) };
    let dim = op.dimension("dimension", rank)?;
    let index_type = cx.operands(op).type_of(rest[1])?.scalar()?;
    let rows = AffineMap::projection(rank, (0..rank).filter(|&other| other != dim));
    let maps = [vec![AffineMap::identity(rank); inputs.len()], vec![rows; 2]].concat();
    nest::run(cx, op, [inputs, &rest[..2]], maps, |cx, index, elements| {
        let (new, best) = elements.split_at(inputs.len());
        let position = cx.b.add(base, index[dim]);
        let position = new.get(1).cloned().unwrap_or(Values::from_elem(cx.b.resize(position, index_type, true), 1));
        let wins = apply_comparator(cx, op, &[&new[0], &best[0]])?;
        let (value, _) = swap_unless(cx, wins, &new[0], &best[0])?;
        let (position, _) = swap_unless(cx, wins, &position, &best[1])?;
        Ok(vec![value, position])
    })
}

/// One stage of butterflies of a Cooley-Tukey transform along the last dimension.
pub fn fft(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (inputs, outputs) = inputs_and_outputs(op, 2)?;
    op.require([1, 3].contains(&inputs.len()), "needs a stage, and perhaps two arrays of coefficients")?;
    let stage = cx.operands(op).index(0)?;
    let twiddles = arrays::operands(cx, op, &inputs[1..])?;
    let initial = arrays::inits(cx, op, outputs)?;
    let parts = Tensor::all_writable(cx, &initial)?;
    let ty = initial[0].element.scalar()?;
    let one = cx.b.index(1);
    let is_real = |array: &Tensor| array.element == ty.into() && array.rank() > 0;
    op.require(ty.is_float() && twiddles.iter().chain(&parts).all(is_real), "needs arrays of floats of one type")?;
    arrays::check_sizes(cx, op, &parts[1].sizes, &parts[0].sizes)?;
    let dim = parts[0].rank() - 1;
    let block_size = cx.b.checked_binary(Binary::Shl, one, stage);
    let half = cx.b.with_constant(Binary::ShrU, block_size, 1);
    let blocks = cx.b.binary(Binary::DivU, parts[0].sizes[dim], block_size);
    for twiddle in &twiddles {
        arrays::check_sizes(cx, op, &twiddle.sizes, &[half])?;
    }
    parallel::for_each(cx, &[&parts[0].sizes[..dim], &[blocks, half]].concat(), |cx, index| {
        let row = Row { index: &index[..dim], dim };
        let step = index[dim + 1];
        let low = indexing::linearize(&mut cx.b, &index[dim..], &[blocks, block_size]);
        let high = cx.b.add(low, half);
        let twiddle = match &twiddles[..] {
            [real, imaginary] => [real.get(cx, &[step])?[0], imaginary.get(cx, &[step])?[0]],
            _ => {
                let [block_size, step] = [block_size, step].map(|n| cx.b.resize(n, ty, true));
                let full_circle = cx.b.number(ty, -2.0 * PI);
                let unit = cx.b.binary(Binary::FDiv, full_circle, block_size);
                let angle = cx.b.binary(Binary::FMul, unit, step);
                [Unary::Cos, Unary::Sin].map(|part| cx.b.unary(part, angle))
            }
        };
        let even = row.get(cx, &parts, low)?.concat();
        let odd = row.get(cx, &parts, high)?.concat();
        let twiddled = linalg::apply(&mut cx.b, "mul", &[&twiddle, &odd])?;
        for (position, function) in [(low, "add"), (high, "sub")] {
            let result = linalg::apply(&mut cx.b, function, &[&even, &twiddled])?;
            row.set(&mut cx.b, &parts, position, &result.chunks(1).map(Values::from).collect::<Vec<_>>())?;
        }
        Ok(())
    })?;
    arrays::set_outputs(cx, op, outputs, parts)
}
