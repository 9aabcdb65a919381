//! A vector's value, which is either a list of scalars or, where threads share it, held as a tensor is.

use super::held;
use crate::dialects::prelude::*;
use crate::lower::Tensor;
use crate::syntax::Pick;
use smallvec::SmallVec;
use std::rc::Rc;

pub type Shape = SmallVec<[i64; 4]>;

/// Computes the element at an index.
pub type Element<'a, 'm> = dyn FnMut(&mut Lowering<'m>, &[Value]) -> Result<Value> + 'a;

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

    pub fn of(cx: &mut Lowering, op: &Operation, which: impl Pick) -> Result<Vector> {
        let (val, ty) = (cx.get(op, which)?, cx.type_of(op, which)?);
        if !(ty.is_vector() || ty.shaped().is_none()) || !matches!(val, Val::Scalars(_) | Val::Tensor(_)) {
            return Err(cx.mistyped(op, which, "a number or a vector of numbers"));
        }
        check_type(cx, ty)?;
        let val = if held::is_shared(cx, ty.shape()) { held::settle(cx, val, ty)? } else { val };
        Ok(Vector::new(ty.shape(), ty.element(), val))
    }

    /// An operand that must be a vector of `i1` with this shape.
    pub fn mask(cx: &mut Lowering, op: &Operation, which: impl Pick, shape: &[i64]) -> Result<Vector> {
        Vector::of(cx, op, which)?.into_mask(op, shape)
    }

    pub fn into_mask(self, op: &Operation, shape: &[i64]) -> Result<Vector> {
        let fits = self.shape[..] == *shape || shape.is_empty() && self.count() == 1;
        if !fits || self.element.scalar()? != ir::Type::BOOL {
            return Err(op.invalid(format!("needs a mask of type `{}`", Type::vector(shape, Type::int(1)))));
        }
        Ok(Vector { shape: shape.into(), ..self })
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product::<i64>() as usize
    }

    pub fn is_held(&self) -> bool {
        matches!(self.val, Val::Tensor(_))
    }

    /// Its elements in row-major order.
    pub fn scalars(&self, cx: &mut Lowering) -> Result<Rc<[Value]>> {
        match &self.val {
            Val::Scalars(values) => Ok(values.clone()),
            _ => {
                cx.scalar_count(&Type::vector(&self.shape, self.element.clone()))?;
                each_element(cx, &self.shape, &mut |cx, index| self.at(cx, index)).map(Rc::from)
            }
        }
    }

    /// The element at `index`, which must lie within the shape.
    pub fn at(&self, cx: &mut Lowering, index: &[Value]) -> Result<Value> {
        let values = match &self.val {
            Val::Tensor(tensor) => return Ok(tensor.get(cx, index)?[0]),
            _ => self.scalars(cx)?,
        };
        let terms = index.iter().zip(row_major(&self.shape));
        if let Some(position) = terms.map(|(&at, stride)| Some(cx.b.as_int(at)? * stride)).sum::<Option<i64>>() {
            return Ok(values[position as usize]);
        }
        choose(cx, &values, &self.shape, index)
    }

    /// The element at the part of `index` that `dims` name.
    pub fn along(&self, cx: &mut Lowering, dims: &[usize], index: &[Value]) -> Result<Value> {
        self.at(cx, &dims.iter().map(|&dim| index[dim]).collect::<Values>())
    }

    pub fn reshaped(&self, cx: &mut Lowering, shape: &[i64]) -> Result<Vector> {
        let Val::Tensor(tensor) = &self.val else { return Ok(Vector { shape: shape.into(), ..self.clone() }) };
        let sizes = cx.fill_in(shape, &[])?;
        Ok(Vector::new(shape, &self.element, tensor.reshaped(cx, &sizes)))
    }
}

/// Selects among `values`, a dimension at a time.
fn choose(cx: &mut Lowering, values: &[Value], shape: &[i64], index: &[Value]) -> Result<Value> {
    if values.iter().all(|&value| value == values[0]) {
        return Ok(values[0]);
    }
    let parts = values.chunks(values.len() / shape[0] as usize);
    let mut chosen = None;
    for (number, part) in (0..).zip(parts) {
        let here = cx.b.equals(index[0], number);
        if cx.b.as_constant(here) != Some(0) {
            let value = choose(cx, part, &shape[1..], &index[1..])?;
            chosen = Some(chosen.map_or(value, |other| cx.b.select(here, value, other)));
        }
    }
    cx.reserve(0).map(|()| chosen.unwrap_or(values[0]))
}

/// Fails unless `ty` is a number, or a vector of numbers whose size is within reach.
pub fn check_type(cx: &Lowering, ty: &Type) -> Result<()> {
    if ty.is_tensor() || ty.is_memref() || ty.shape().contains(&0) || ty.element().scalar_count() != Some(1) {
        ty.scalar()?;
        return Err(Error::invalid(format!("a number or a vector of numbers is needed here, not `{ty}`")));
    }
    match ty.scalar_count() {
        Some(count) if count <= held::LARGEST => Ok(()),
        _ => cx.scalar_count(ty).map(drop),
    }
}

/// The type of the result, which must be a number or a vector.
pub fn result_of<'a>(cx: &Lowering, op: &'a Operation) -> Result<&'a Type> {
    let ty = op.result_type()?;
    check_type(cx, ty).map(|()| ty)
}

pub fn row_major(shape: &[i64]) -> Shape {
    let mut strides = Shape::from_elem(1, shape.len());
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = strides[dim] * shape[dim];
    }
    strides
}

/// `start` plus the product of each index of `shape` with `strides`, in row-major order.
pub fn positions(shape: &[i64], start: i64, strides: &[i64]) -> Vec<usize> {
    let expand = |outer: Vec<usize>, (&size, &stride): (&i64, &i64)| match size {
        1 => outer,
        _ => outer.iter().flat_map(|&from| (0..size).map(move |at| from + (at * stride) as usize)).collect(),
    };
    shape.iter().zip(strides).fold(vec![start as usize], expand)
}

/// The index of the element at `position`, as constants.
pub fn index_of(cx: &mut Lowering, shape: &[i64], position: usize) -> Values {
    shape.iter().zip(row_major(shape)).map(|(size, stride)| cx.b.index(position as i64 / stride % size)).collect()
}

fn each_element<'m>(cx: &mut Lowering<'m>, shape: &[i64], element: &mut Element<'_, 'm>) -> Result<Vec<Value>> {
    let at = |position| {
        let index = index_of(cx, shape, position);
        cx.reserve(0).and_then(|()| element(cx, &index))
    };
    (0..shape.iter().product::<i64>() as usize).map(at).collect()
}

/// Makes a vector of type `ty` from its elements.
pub fn build<'m>(cx: &mut Lowering<'m>, ty: &Type, element: &mut Element<'_, 'm>) -> Result<Vector> {
    check_type(cx, ty)?;
    let val = if held::is_shared(cx, ty.shape()) {
        let sizes = cx.fill_in(ty.shape(), &[])?;
        Val::from(cx.generate(ty.element(), &sizes, |cx, index| Ok(Values::from_elem(element(cx, index)?, 1)))?)
    } else {
        cx.scalar_count(ty)?;
        each_element(cx, ty.shape(), element)?.into()
    };
    Ok(Vector::new(ty.shape(), ty.element(), val))
}

/// Like [`build`], for elements that follow cheaply from their index alone. Threads compute them where they are used.
pub fn by_rule(
    cx: &mut Lowering,
    ty: &Type,
    rule: impl Fn(&mut Builder, &[Value]) -> Value + 'static,
) -> Result<Vector> {
    check_type(cx, ty)?;
    if !held::is_shared(cx, ty.shape()) {
        return build(cx, ty, &mut |cx, index| Ok(rule(&mut cx.b, index)));
    }
    let sizes = cx.fill_in(ty.shape(), &[])?;
    let lazy = Tensor::lazy(ty.element(), &sizes, Vec::new(), move |cx, _, index| {
        Ok(Values::from_elem(rule(&mut cx.b, index), 1))
    });
    Ok(Vector::new(ty.shape(), ty.element(), lazy))
}

/// Gives the op's results their values. Those that are small dissolve.
pub fn give<const N: usize>(cx: &mut Lowering, op: &Operation, vectors: [Vector; N]) -> Result<()> {
    let mut vals = SmallVec::<[Val; 2]>::new();
    for (vector, result) in vectors.into_iter().zip(&op.results) {
        let shape = result.ty.shape();
        if vector.shape[..] != *shape || vector.element != *result.ty.element() {
            let given = Type::vector(&vector.shape, vector.element);
            return Err(op.invalid(format!("gives `{given}`, and its type says `{}`", result.ty)));
        }
        vals.push(if held::is_shared(cx, shape) { vector.val } else { vector.scalars(cx)?.into() });
    }
    cx.give_all(op, &vals)
}
