//! Turns an op's operands and indexing maps into a loop nest.

use crate::dialects::prelude::*;
use crate::lower::LoopNest;
use crate::syntax::AffineMap;

pub fn indexing_maps(op: &Operation) -> Result<Option<Vec<AffineMap>>> {
    op.optional_attr("indexing_maps", |attr| attr.array()?.iter().map(|map| map.map().cloned()).collect())
}

/// Lowers an op whose inputs and outputs have these `maps`. See [`LoopNest::lower`] for `body`.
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

/// The loops over `operands`, the first `inputs` of which are read. A loop takes its size from an operand, a static one
/// if it can.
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

/// An array of real numbers, with the loop that indexes each of its dimensions.
#[derive(Clone)]
pub struct LoopOperand {
    pub array: Tensor,
    pub loops: Vec<usize>,
}

impl LoopOperand {
    pub fn new(array: Tensor, loops: &[usize]) -> LoopOperand {
        LoopOperand { array, loops: loops.to_vec() }
    }
}

/// One stage of an op that decomposes into several loop nests. It runs the loops that index its operands. `step` takes
/// an element of each input and one of `output`, and returns the next. The result may reuse the memory of `output`.
pub fn stage<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    inputs: [&LoopOperand; N],
    output: LoopOperand,
    mut step: impl FnMut(&mut Builder, [Value; N], Value) -> Value,
) -> Result<LoopOperand> {
    stage_with_index(cx, op, &inputs, output, |cx, _, elements| {
        Ok(step(&mut cx.b, std::array::from_fn(|i| elements[i]), elements[N]))
    })
}

/// Like [`stage`], for a step that takes the index of each loop that is run, and then all elements.
pub fn stage_with_index(
    cx: &mut Lowering,
    op: &Operation,
    inputs: &[&LoopOperand],
    output: LoopOperand,
    mut step: impl FnMut(&mut Lowering, &[Value], &[Value]) -> Result<Value>,
) -> Result<LoopOperand> {
    let operands = || inputs.iter().copied().chain([&output]);
    let mut loops: Vec<usize> = operands().flat_map(|operand| &operand.loops).copied().collect();
    loops.sort_unstable();
    loops.dedup();
    let mapped = |operand: &LoopOperand| {
        let dims = operand.loops.iter().filter_map(|dim| loops.binary_search(dim).ok());
        (operand.array.clone(), AffineMap::projection(loops.len(), dims))
    };
    let nest = nest(cx, op, operands().map(mapped).collect(), inputs.len())?;
    let body = |cx: &mut Lowering, index: &[Value], elements: &[Values]| {
        Ok(vec![Values::from_elem(step(cx, index, &elements.concat())?, 1)])
    };
    Ok(LoopOperand { array: nest.lower(cx, body)?.remove(0), ..output })
}
