//! Vectors that the threads of a workgroup share. They are held as tensors are, and computed by parallel loops.

use super::Vector;
use super::rearrange::Part;
use super::reduce::{Looped, Step};
use crate::dialects::prelude::*;
use crate::lower::{Structured, Tensor};
use crate::syntax::{AffineExpr, AffineMap};

/// The most elements of a vector, however it is held.
pub const LARGEST: u64 = 1 << 30;

fn count(sizes: &[i64]) -> i64 {
    sizes.iter().fold(1, |count, &size| count.saturating_mul(size))
}

/// Whether work of this shape is spread over lanes. Less is quicker for each thread to do in full.
pub fn is_shared(cx: &Lowering, shape: &[i64]) -> bool {
    match cx.level {
        Level::Host => count(shape) > 1 << 12,
        Level::Workgroup | Level::Subgroup => count(shape) > 16,
        Level::Thread => false,
    }
}

/// Whether loops of these sizes are too long to unroll.
pub fn is_long(sizes: &[i64]) -> bool {
    count(sizes) > 1 << 14
}

/// A value in the one form that its type has at this level, so that paths which join agree on it.
pub fn settle(cx: &mut Lowering, val: Val, ty: &Type) -> Result<Val> {
    if !ty.is_vector() || !matches!(val, Val::Scalars(_) | Val::Tensor(_)) {
        return Ok(val);
    }
    let vector = Vector::new(ty.shape(), ty.element(), val);
    Ok(if is_shared(cx, ty.shape()) { vector.tensor(cx)?.into() } else { vector.scalars(cx)?.into() })
}

impl Lowering<'_> {
    /// [`settle`] for the values of the operands `ids`, which a loop or a branch is to carry.
    pub fn settle_all(&mut self, op: &Operation, ids: &[ValueId], vals: Vec<Val>) -> Result<Vec<Val>> {
        ids.iter().zip(vals).map(|(&id, val)| settle(self, val, self.type_of(op, id)?)).collect()
    }
}

/// The map from `loops` loops to those of them that an operand runs along.
pub fn projection(loops: usize, along: &[usize]) -> AffineMap {
    AffineMap { dims: loops, symbols: 0, results: along.iter().map(|&number| AffineExpr::Dim(number)).collect() }
}

impl Vector {
    pub fn tensor(&self, cx: &mut Lowering) -> Result<Tensor> {
        if let Val::Tensor(tensor) = &self.val {
            return Ok(Tensor::clone(tensor));
        }
        let (sizes, scalars) = (cx.fill_in(&self.shape, &[])?, self.scalars(cx)?);
        cx.listed(&self.element, &sizes, &scalars)
    }
}

pub fn part(cx: &mut Lowering, whole: &Vector, part: Part) -> Result<Tensor> {
    let (whole, sizes) = (whole.tensor(cx)?, cx.fill_in(&part.shape, &[])?);
    let Some(memref) = whole.memory() else {
        return Ok(whole.remapped(&sizes, move |cx, index| Ok(part.index(&mut cx.b, index))));
    };
    let mut strides = Values::from_elem(cx.b.index(0), sizes.len());
    let first = part.index(&mut cx.b, &strides);
    for (line, &stride) in part.lines.iter().zip(&memref.strides) {
        line.along.inspect(|&dim| strides[dim] = cx.b.with_constant(Binary::Mul, stride, line.step));
    }
    Ok(whole.with_memory(MemRef { offset: cx.position(memref, &first)?, sizes, strides, ..memref.clone() }))
}

pub fn with_part(cx: &mut Lowering, whole: &Vector, part: &Part, value: &Vector) -> Result<Tensor> {
    let (whole, sizes) = (whole.tensor(cx)?, cx.fill_in(&part.shape, &[])?);
    let result = cx.copy_of(&whole)?;
    cx.for_each(&sizes, |cx, index| {
        let (element, place) = (value.at(cx, index)?, part.index(&mut cx.b, index));
        result.set(cx, &place, &[element], None)
    })?;
    Ok(result)
}

pub fn fold(cx: &mut Lowering, sizes: &[i64], inputs: &[Looped], acc: &Looped, step: &Step) -> Result<Tensor> {
    let mut mapped = |(vector, along): &Looped| Ok((vector.tensor(cx)?, projection(sizes.len(), along)));
    let (inputs, outputs) = (inputs.iter().map(&mut mapped).collect::<Result<_>>()?, vec![mapped(acc)?]);
    let nest = Structured { sizes: cx.fill_in(sizes, &[])?, inputs, outputs };
    let mut results = cx.structured(nest, |cx, _, elements| {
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
