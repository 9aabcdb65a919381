//! Turns an op's operands and indexing maps into a loop nest.

use crate::dialects::prelude::*;
use crate::lower::LoopNest;
use crate::syntax::{AffineExpr, AffineMap};

pub fn indexing_maps(op: &Operation) -> Result<Option<Vec<AffineMap>>> {
    op.optional_attr("indexing_maps", |attr| attr.array()?.iter().map(|map| map.map().cloned()).collect())
}

/// The map from `loops` loops to those that are `dims`.
pub fn projection(loops: usize, dims: impl IntoIterator<Item = usize>) -> AffineMap {
    AffineMap { dims: loops, symbols: 0, results: dims.into_iter().map(AffineExpr::Dim).collect() }
}

/// Lowers an op whose inputs and outputs have these `maps`. See [`Lowering::structured`] for `body`.
pub fn run<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    [inputs, outputs]: [&[ValueId]; 2],
    maps: Vec<AffineMap>,
    body: impl FnMut(&mut Lowering<'m>, &[Value], &[Values]) -> Result<Vec<Values>>,
) -> Result<()> {
    op.require(maps.len() == inputs.len() + outputs.len(), "needs an indexing map for each operand")?;
    let mut arrays = Vec::new();
    for &id in inputs {
        let ty = cx.operands(op).type_of(id)?;
        // A vector is one element here.
        arrays.push(if ty.is_vector() {
            Tensor::splat(ty, &[], &cx.operands(op).elements(id)?)
        } else {
            arrays::operand(cx, op, id)?
        });
    }
    arrays.extend(arrays::inits(cx, op, outputs)?);
    let nest = nest(cx, op, arrays.into_iter().zip(maps).collect(), inputs.len())?;
    let results = nest.lower(cx, body)?;
    arrays::set_outputs(cx, op, outputs, results)
}

/// The loops over `operands`, of which the first few are `inputs`. Each loop is as long as a dimension that it walks.
fn nest(cx: &mut Lowering, op: &Operation, mut operands: Vec<(Tensor, AffineMap)>, inputs: usize) -> Result<LoopNest> {
    let loops = operands.first().map_or(0, |(_, map)| map.dims);
    op.require(operands.iter().all(|(_, map)| map.dims == loops), "needs indexing maps of the same loops")?;
    let size = |dim| {
        let dims = operands.iter().flat_map(|(array, map)| map.results.iter().zip(&array.sizes));
        let sizes = dims.filter(|(result, _)| result.as_dim() == Some(dim)).map(|(_, &size)| size);
        let size = sizes.min_by_key(|&size| cx.b.as_int(size).is_none());
        size.ok_or_else(|| op.invalid(format!("has no operand that gives the size of loop {dim}")))
    };
    let sizes = (0..loops).map(size).collect::<Result<_>>()?;
    let outputs = operands.split_off(inputs);
    let nest = LoopNest { sizes, inputs: operands, outputs };
    arrays::check_extents(cx, op, &nest)?;
    Ok(nest)
}

/// An array of real numbers, with the loop that each of its dimensions lies along.
#[derive(Clone)]
pub struct Along {
    pub array: Tensor,
    pub loops: Vec<usize>,
}

impl Along {
    pub fn new(array: Tensor, loops: &[usize]) -> Along {
        Along { array, loops: loops.to_vec() }
    }
}

/// One step of an op that is made of several loop nests. It runs over the loops that its operands lie along, and
/// `step` takes an element of each input and one of `output`, whose memory it may reuse.
pub fn over<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    inputs: [&Along; N],
    output: Along,
    mut step: impl FnMut(&mut Builder, [Value; N], Value) -> Value,
) -> Result<Along> {
    over_indices(cx, op, &inputs, output, |cx, _, elements| {
        Ok(step(&mut cx.b, std::array::from_fn(|i| elements[i]), elements[N]))
    })
}

/// Like [`over`], for a step that takes the index of each loop that is run, and then all elements.
pub fn over_indices(
    cx: &mut Lowering,
    op: &Operation,
    inputs: &[&Along],
    output: Along,
    mut step: impl FnMut(&mut Lowering, &[Value], &[Value]) -> Result<Value>,
) -> Result<Along> {
    let operands = || inputs.iter().copied().chain([&output]);
    let mut loops: Vec<usize> = operands().flat_map(|operand| &operand.loops).copied().collect();
    loops.sort_unstable();
    loops.dedup();
    let mapped = |operand: &Along| {
        let dims = operand.loops.iter().filter_map(|dim| loops.binary_search(dim).ok());
        (operand.array.clone(), projection(loops.len(), dims))
    };
    let nest = nest(cx, op, operands().map(mapped).collect(), inputs.len())?;
    let body = |cx: &mut Lowering, index: &[Value], elements: &[Values]| {
        Ok(vec![Values::from_elem(step(cx, index, &elements.concat())?, 1)])
    };
    Ok(Along { array: nest.lower(cx, body)?.remove(0), ..output })
}
