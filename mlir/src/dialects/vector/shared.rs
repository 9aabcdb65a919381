//! Ops on shared vectors, which are computed by parallel loops. See [`crate::lower::vector`].

use super::part::Part;
use super::reduce::{LoopVector, Step};
use crate::dialects::prelude::*;
use crate::lower::LoopNest;
use crate::lower::vector::element_count;
use crate::syntax::AffineMap;

/// Whether loops of these sizes are too long to unroll.
pub fn is_long(sizes: &[i64]) -> bool {
    element_count(sizes) > 1 << 14
}

/// A view of `part`, which moves no data.
pub fn part(cx: &mut Lowering, whole: &Vector, part: Part) -> Result<Tensor> {
    let whole = whole.tensor(cx)?;
    let sizes = indexing::static_sizes(&mut cx.b, &part.shape)?;
    let Some(memref) = whole.memory() else {
        return Ok(whole.remapped(&sizes, move |b, index| part.index(b, index)));
    };
    let mut strides = Values::from_elem(cx.b.index(0), sizes.len());
    let first = part.index(&mut cx.b, &strides);
    for (dim_map, &stride) in part.dim_maps.iter().zip(&memref.strides) {
        if let Some(dim) = dim_map.along {
            strides[dim] = cx.b.with_constant(Binary::Mul, stride, dim_map.step);
        }
    }
    Ok(whole.with_memory(MemRef { offset: memref.position(&mut cx.b, &first)?, sizes, strides, ..memref.clone() }))
}

/// A copy of `whole`, with `value` in place of `part`.
pub fn with_part(cx: &mut Lowering, whole: &Vector, part: &Part, value: &Vector) -> Result<Tensor> {
    let whole = whole.tensor(cx)?;
    let sizes = indexing::static_sizes(&mut cx.b, &part.shape)?;
    let result = whole.copy(cx)?;
    parallel::for_each(cx, &sizes, |cx, index| {
        let element = value.at(cx, index)?;
        let result_index = part.index(&mut cx.b, index);
        result.set(&mut cx.b, &result_index, &[element], None)
    })?;
    Ok(result)
}

/// Reduces `inputs` into `acc`, as a loop nest of these `sizes`.
pub fn fold(cx: &mut Lowering, sizes: &[i64], inputs: &[LoopVector], acc: &LoopVector, step: &Step) -> Result<Tensor> {
    let mut mapped = |LoopVector { vector, loops }: &LoopVector| {
        Ok((vector.tensor(cx)?, AffineMap::projection(sizes.len(), loops.iter().copied())))
    };
    let inputs = inputs.iter().map(&mut mapped).collect::<Result<_>>()?;
    let outputs = vec![mapped(acc)?];
    let nest = LoopNest { sizes: indexing::static_sizes(&mut cx.b, sizes)?, inputs, outputs };
    let mut results = nest.lower(cx, |cx, _, elements| {
        let mut elements = elements.concat();
        let last = elements.pop().expect("the accumulator comes last");
        Ok(vec![Values::from_elem(step(&mut cx.b, &elements, last), 1)])
    })?;
    Ok(results.remove(0))
}

/// The same numbers in another type. A loop nest that reads them often converts each of them once, beforehand.
pub fn resized(tensor: Tensor, to: ir::Type) -> Result<Tensor> {
    if tensor.element.scalar()? == to {
        return Ok(tensor);
    }
    Ok(Tensor::lazy(&to.into(), &tensor.sizes.clone(), vec![tensor], move |cx, sources, index| {
        Ok(sources[0].get(cx, index)?.into_iter().map(|value| cx.b.resize(value, to, true)).collect())
    }))
}
