//! Vectors, which have one of two representations.
//!
//! In thread-level code, and wherever it is small, a vector is a list of scalars that each thread computes in full.
//! A large vector in code that is not yet distributed is *shared*: it is a [`Tensor`], and the team computes it together.

use super::{Level, Lowering, Tensor, Val, indexing};
use crate::syntax::{OperandRef, Operation, Type, ValueId};
use smallvec::SmallVec;
use std::rc::Rc;
use warpcheck_ir::{self as ir, Builder, Error, Result, Value, Values};

/// The most elements of a shared vector.
const LARGEST_SHARED: u64 = 1 << 30;
/// Up to this many elements, a vector is quicker for each thread to compute in full than to share.
const LARGEST_UNSHARED_IN_KERNEL: i64 = 16;
const LARGEST_UNSHARED_ON_HOST: i64 = 1 << 12;

pub type Shape = SmallVec<[i64; 4]>;

/// Computes the element at an index.
pub type ElementAt<'a, 'm> = dyn FnMut(&mut Lowering<'m>, &[Value]) -> Result<Value> + 'a;

/// A vector, or a number, which has no dimensions.
#[derive(Clone)]
pub struct Vector {
    pub shape: Shape,
    pub element: Type,
    pub val: Val,
}

impl Vector {
    pub fn new(shape: &[i64], element: &Type, val: impl Into<Val>) -> Vector {
        Vector { shape: shape.into(), element: element.clone(), val: val.into() }
    }

    /// An operand that must be a number or a vector of numbers.
    pub fn of(cx: &mut Lowering, op: &Operation, which: impl OperandRef) -> Result<Vector> {
        let mut val = cx.operands(op).get(which)?;
        let ty = cx.operands(op).type_of(which)?;
        if ty.is_tensor() || ty.is_memref() || !matches!(val, Val::Scalars(_) | Val::Tensor(_)) {
            return Err(cx.operands(op).mistyped(which, "a number or a vector of numbers"));
        }
        check_type(cx, ty)?;
        if should_share(cx, ty.shape()) {
            val = canonicalize(cx, val, ty)?;
        }
        Ok(Vector::new(ty.shape(), ty.element(), val))
    }

    /// An operand that must be a vector of `i1` with this shape.
    pub fn mask(cx: &mut Lowering, op: &Operation, which: impl OperandRef, shape: &[i64]) -> Result<Vector> {
        Vector::of(cx, op, which)?.into_mask(op, shape)
    }

    /// Makes a vector of type `ty` from its elements.
    pub fn build<'m>(cx: &mut Lowering<'m>, ty: &Type, element: &mut ElementAt<'_, 'm>) -> Result<Vector> {
        check_type(cx, ty)?;
        let val: Val = if should_share(cx, ty.shape()) {
            let sizes = indexing::static_sizes(&mut cx.b, ty.shape())?;
            let scalars = |cx: &mut Lowering<'m>, index: &[Value]| Ok(Values::from_elem(element(cx, index)?, 1));
            Tensor::generate(cx, ty.element(), &sizes, scalars)?.into()
        } else {
            cx.budget.scalar_count(ty)?;
            unroll(cx, ty.shape(), element)?.into()
        };
        Ok(Vector::new(ty.shape(), ty.element(), val))
    }

    /// Like [`Vector::build`], for elements that are cheap to compute from their index alone. If the vector is shared,
    /// it takes no memory: each element is computed where it is read.
    pub fn lazy(
        cx: &mut Lowering,
        ty: &Type,
        element: impl Fn(&mut Builder, &[Value]) -> Value + 'static,
    ) -> Result<Vector> {
        check_type(cx, ty)?;
        if !should_share(cx, ty.shape()) {
            return Vector::build(cx, ty, &mut |cx, index| Ok(element(&mut cx.b, index)));
        }
        let sizes = indexing::static_sizes(&mut cx.b, ty.shape())?;
        let tensor = Tensor::lazy(ty.element(), &sizes, Vec::new(), move |cx, _, index| {
            Ok(Values::from_elem(element(&mut cx.b, index), 1))
        });
        Ok(Vector::new(ty.shape(), ty.element(), tensor))
    }

    pub fn into_mask(self, op: &Operation, shape: &[i64]) -> Result<Vector> {
        let has_shape = self.shape[..] == *shape || shape.is_empty() && self.count() == 1;
        if !has_shape || self.element.scalar()? != ir::Type::BOOL {
            return Err(op.invalid(format!("needs a mask of type `{}`", Type::vector(shape, Type::int(1)))));
        }
        Ok(Vector { shape: shape.into(), ..self })
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product::<i64>() as usize
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.val, Val::Tensor(_))
    }

    /// Its elements in row-major order.
    pub fn scalars(&self, cx: &mut Lowering) -> Result<Rc<[Value]>> {
        if let Val::Scalars(values) = &self.val {
            return Ok(values.clone());
        }
        cx.budget.scalar_count(&Type::vector(&self.shape, self.element.clone()))?;
        Ok(unroll(cx, &self.shape, &mut |cx, index| self.at(cx, index))?.into())
    }

    pub fn tensor(&self, cx: &mut Lowering) -> Result<Tensor> {
        if let Val::Tensor(tensor) = &self.val {
            return Ok(Tensor::clone(tensor));
        }
        let sizes = indexing::static_sizes(&mut cx.b, &self.shape)?;
        let scalars = self.scalars(cx)?;
        Tensor::from_scalars(cx, &self.element, &sizes, &scalars)
    }

    /// The element at `index`, which must lie within the shape.
    pub fn at(&self, cx: &mut Lowering, index: &[Value]) -> Result<Value> {
        if let Val::Tensor(tensor) = &self.val {
            return Ok(tensor.get(cx, index)?[0]);
        }
        let values = self.scalars(cx)?;
        let terms = index.iter().zip(row_major(&self.shape)).map(|(&at, stride)| Some(cx.b.as_int(at)? * stride));
        match terms.sum::<Option<i64>>() {
            Some(position) => Ok(values[position as usize]),
            None => select_element(cx, &values, &self.shape, index),
        }
    }

    pub fn reshaped(&self, cx: &mut Lowering, shape: &[i64]) -> Result<Vector> {
        let Val::Tensor(tensor) = &self.val else { return Ok(Vector { shape: shape.into(), ..self.clone() }) };
        let sizes = indexing::static_sizes(&mut cx.b, shape)?;
        Ok(Vector::new(shape, &self.element, tensor.reshaped(&mut cx.b, &sizes)))
    }
}

/// The element of `values` at an index that is not a constant, as a tree of selects.
fn select_element(cx: &mut Lowering, values: &[Value], shape: &[i64], index: &[Value]) -> Result<Value> {
    if values.iter().all(|&value| value == values[0]) {
        return Ok(values[0]);
    }
    let mut selected = None;
    for (number, row) in (0..).zip(values.chunks(values.len() / shape[0] as usize)) {
        let is_this_row = cx.b.equals(index[0], number);
        if cx.b.as_constant(is_this_row) != Some(0) {
            let value = select_element(cx, row, &shape[1..], &index[1..])?;
            selected = Some(selected.map_or(value, |other| cx.b.select(is_this_row, value, other)));
        }
    }
    cx.reserve(0)?;
    Ok(selected.unwrap_or(values[0]))
}

/// Calls `element` for each index of `shape`, in row-major order.
fn unroll<'m>(cx: &mut Lowering<'m>, shape: &[i64], element: &mut ElementAt<'_, 'm>) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    for position in 0..element_count(shape) as usize {
        let index = index_of(&mut cx.b, shape, position);
        cx.reserve(0)?;
        values.push(element(cx, &index)?);
    }
    Ok(values)
}

pub fn element_count(shape: &[i64]) -> i64 {
    shape.iter().fold(1, |count, &size| count.saturating_mul(size))
}

/// Whether a vector of this shape is shared at the current level.
pub fn should_share(cx: &Lowering, shape: &[i64]) -> bool {
    match cx.execution.level {
        Level::Host => element_count(shape) > LARGEST_UNSHARED_ON_HOST,
        Level::Workgroup | Level::Subgroup => element_count(shape) > LARGEST_UNSHARED_IN_KERNEL,
        Level::Thread => false,
    }
}

/// A vector in the representation that its type has at this level, so that paths which join agree on it.
/// Any other value stays as it is.
pub fn canonicalize(cx: &mut Lowering, val: Val, ty: &Type) -> Result<Val> {
    if !ty.is_vector() || !matches!(val, Val::Scalars(_) | Val::Tensor(_)) {
        return Ok(val);
    }
    let vector = Vector::new(ty.shape(), ty.element(), val);
    Ok(if should_share(cx, ty.shape()) { vector.tensor(cx)?.into() } else { vector.scalars(cx)?.into() })
}

/// [`canonicalize`] for the `vals` of the source values `ids`.
pub fn canonicalize_all(cx: &mut Lowering, ids: &[ValueId], vals: Vec<Val>) -> Result<Vec<Val>> {
    ids.iter().zip(vals).map(|(&id, val)| canonicalize(cx, val, cx.values.type_of(id)?)).collect()
}

/// Fails unless `ty` is a number, or a vector of numbers that is not too large.
pub fn check_type(cx: &Lowering, ty: &Type) -> Result<()> {
    if ty.is_tensor() || ty.is_memref() || ty.shape().contains(&0) || ty.element().scalar_count() != Some(1) {
        // An element type that is not supported is the better explanation.
        ty.scalar()?;
        return Err(Error::invalid(format!("a number or a vector of numbers is needed here, not `{ty}`")));
    }
    if ty.scalar_count().is_none_or(|count| count > LARGEST_SHARED) {
        cx.budget.scalar_count(ty)?;
    }
    Ok(())
}

/// The type of the op's result, which must be a number or a vector.
pub fn vector_result_type<'a>(cx: &Lowering, op: &'a Operation) -> Result<&'a Type> {
    let ty = op.result_type()?;
    check_type(cx, ty)?;
    Ok(ty)
}

/// Sets the op's results. Those that are too small to share become scalars.
pub fn set_vector_results<const N: usize>(cx: &mut Lowering, op: &Operation, vectors: [Vector; N]) -> Result<()> {
    let mut vals = SmallVec::<[Val; 2]>::new();
    for (vector, result) in vectors.into_iter().zip(&op.results) {
        let shape = result.ty.shape();
        if vector.shape[..] != *shape || vector.element != *result.ty.element() {
            let actual = Type::vector(&vector.shape, vector.element);
            return Err(op.invalid(format!("gives `{actual}`, and its type says `{}`", result.ty)));
        }
        vals.push(if should_share(cx, shape) { vector.val } else { vector.scalars(cx)?.into() });
    }
    cx.set_results(op, &vals)
}

/// The strides of a row-major array.
pub fn row_major(shape: &[i64]) -> Shape {
    let mut strides = Shape::from_elem(1, shape.len());
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = strides[dim] * shape[dim];
    }
    strides
}

/// `start + index · strides` for each index of `shape`, in row-major order.
pub fn positions(shape: &[i64], start: i64, strides: &[i64]) -> Vec<usize> {
    let mut positions = vec![start as usize];
    for (&size, &stride) in shape.iter().zip(strides) {
        if size != 1 {
            let row = |&first: &usize| (0..size).map(move |at| first + (at * stride) as usize);
            positions = positions.iter().flat_map(row).collect();
        }
    }
    positions
}

/// The index of the element at `position`, as constants.
pub fn index_of(b: &mut Builder, shape: &[i64], position: usize) -> Values {
    shape.iter().zip(row_major(shape)).map(|(size, stride)| b.index(position as i64 / stride % size)).collect()
}
