//! Ops that move a regular part of a vector: broadcasts, transposes, extracts and inserts.

use super::part::{DimMap, Part};
use super::shared;
use crate::dialects::prelude::*;
use crate::lower::vector::{Shape, should_share};
use std::rc::Rc;

pub const EXTRACT_ELEMENT: &str =
    "$source [ { $position : type($position) }? ] : type($source) result:element($source)";
pub const INSERT_ELEMENT: &str = "$value , $dest [ { $position : type($position) }? ] : type($dest,result)";

impl Vector {
    fn part(&self, cx: &mut Lowering, part: Part) -> Result<Vector> {
        part.check(&self.shape)?;
        let shape = part.shape.clone();
        let val = match &self.val {
            Val::Scalars(values) if !should_share(cx, &shape) => {
                cx.budget.scalar_count(&Type::vector(&shape, self.element.clone()))?;
                Val::Scalars(part.positions(&self.shape).into_iter().map(|position| values[position]).collect())
            }
            _ => shared::part(cx, self, part)?.into(),
        };
        Ok(Vector::new(&shape, &self.element, val))
    }

    /// Adds leading dimensions and stretches those of size 1.
    pub fn broadcast(&self, cx: &mut Lowering, shape: &[i64]) -> Result<Vector> {
        let added = shape.len().saturating_sub(self.shape.len());
        let can_stretch = self.shape.iter().zip(&shape[added..]).all(|(&from, &to)| from == to || from == 1);
        if shape.len() < self.shape.len() || !can_stretch {
            return Err(Error::invalid(format!("{:?} does not broadcast to {shape:?}", self.shape)));
        }
        let dim_map = |(dim, &size)| if size == 1 { DimMap::at(0) } else { DimMap::along(added + dim) };
        self.part(cx, Part::new(shape, self.shape.iter().enumerate().map(dim_map)))
    }

    /// Its dimensions in another `order`.
    pub fn transposed(&self, cx: &mut Lowering, order: &[usize]) -> Result<Vector> {
        let shape: Shape = order.iter().map(|&dim| self.shape[dim]).collect();
        self.part(cx, Part::new(&shape, inverse(order).into_iter().map(DimMap::along)))
    }
}

/// Sets the result of `op` to its operand `dest`, with `value` in place of `part`.
fn insert_part(cx: &mut Lowering, op: &Operation, dest: Vector, part: Part, value: &Vector) -> Result<()> {
    part.check(&dest.shape)?;
    if value.element != dest.element {
        return Err(Error::invalid(format!("`{}` is put among elements of `{}`", value.element, dest.element)));
    }
    if should_share(cx, &dest.shape) {
        let val = shared::with_part(cx, &dest, &part, value)?.into();
        return set_vector_results(cx, op, [Vector { val, ..dest }]);
    }
    let positions = part.positions(&dest.shape);
    let scalars = dest.scalars(cx)?;
    let inserted = value.scalars(cx)?;
    // Any other reference to the scalars would force a copy.
    drop(dest);
    cx.set_result_in_place(op, "dest", || {
        let mut scalars = scalars;
        let elements = Rc::make_mut(&mut scalars);
        for (position, &element) in positions.into_iter().zip(&*inserted) {
            elements[position] = element;
        }
        Ok(scalars.into())
    })
}

/// The list as a permutation of `rank` dimensions, if it is one.
pub fn permutation(list: &[i64], rank: usize) -> Option<Vec<usize>> {
    let is_permutation = list.len() == rank && (0..rank as i64).all(|dim| list.contains(&dim));
    is_permutation.then(|| list.iter().map(|&dim| dim as usize).collect())
}

pub fn inverse(order: &[usize]) -> Vec<usize> {
    let mut inverse = vec![0; order.len()];
    for (new, &old) in order.iter().enumerate() {
        inverse[old] = new;
    }
    inverse
}

pub fn broadcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let result = Vector::of(cx, op, "source")?.broadcast(cx, vector_result_type(cx, op)?.shape())?;
    set_vector_results(cx, op, [result])
}

pub fn shape_cast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Vector::of(cx, op, "source")?;
    let ty = vector_result_type(cx, op)?;
    op.require(ty.scalar_count() == Some(source.count() as u64), "must keep the number of elements")?;
    let result = source.reshaped(cx, ty.shape())?;
    set_vector_results(cx, op, [result])
}

pub fn transpose(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Vector::of(cx, op, "source")?;
    let order = op.ints(if op.attr("transp").is_some() { "transp" } else { "permutation" })?;
    let order = permutation(&order, source.shape.len()).ok_or_else(|| op.invalid("needs a permutation"))?;
    let result = source.transposed(cx, &order)?;
    set_vector_results(cx, op, [result])
}

/// A flat vector as the transpose of the column-major matrix that it holds.
pub fn column_major(cx: &mut Lowering, op: &Operation, which: usize, rows: i64, columns: i64) -> Result<Vector> {
    let matrix = Vector::of(cx, op, which)?;
    op.require(rows > 0 && rows.checked_mul(columns) == Some(matrix.count() as i64), "has the wrong rows or columns")?;
    matrix.reshaped(cx, &[columns, rows])
}

pub fn flat_transpose(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let matrix = column_major(cx, op, 0, op.int("rows")?, op.int("columns")?)?;
    let result = matrix.transposed(cx, &[1, 0])?.reshaped(cx, &[matrix.count() as i64])?;
    set_vector_results(cx, op, [result])
}

/// The position of a `vector.extract` or a `vector.insert`.
fn position(cx: &mut Lowering, op: &Operation, whole: &Vector) -> Result<Values> {
    let list = op.ints(if op.attr("position").is_some() { "position" } else { "static_position" })?;
    let fits = |(&at, &size): (&i64, &i64)| at == DYNAMIC || (-1..size).contains(&at);
    op.require(list.len() <= whole.shape.len() && list.iter().zip(&whole.shape).all(fits), "has a position outside")?;
    let dynamic = cx.operands(op).indices("dynamic")?;
    indexing::mixed_list(&mut cx.b, &list, &dynamic)
}

/// The position of an op that takes one element, as an index.
fn element_position(cx: &mut Lowering, op: &Operation, whole: &Vector) -> Result<Values> {
    let position = op.optional("position").map(|id| cx.operands(op).scalar(id)).transpose()?;
    let is_integer = position.is_none_or(|at| !cx.b.type_of(at).is_float());
    op.require(is_integer && position.iter().len() == whole.shape.len(), "needs an integer for each dimension")?;
    Ok(position.map(|at| cx.b.resize(at, ir::Type::I64, false)).into_iter().collect())
}

enum Position {
    /// It is a constant, and in bounds.
    Static(Shape),
    Dynamic {
        out_of_bounds: Value,
    },
}

fn classify(b: &mut Builder, position: &[Value], shape: &[i64]) -> Position {
    let mut out_of_bounds = b.bool(false);
    for (&at, &size) in position.iter().zip(shape) {
        let size = b.index(size);
        let past_end = b.compare(Compare::LeU, size, at);
        out_of_bounds = b.or(out_of_bounds, past_end);
    }
    match position.iter().map(|&at| b.as_int(at)).collect() {
        Some(constants) if b.as_constant(out_of_bounds) == Some(0) => Position::Static(constants),
        _ => Position::Dynamic { out_of_bounds },
    }
}

pub fn extract(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Vector::of(cx, op, "source")?;
    let position = position(cx, op, &source)?;
    extract_at(cx, op, &source, &position)
}

pub fn extract_element(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Vector::of(cx, op, "source")?;
    let position = element_position(cx, op, &source)?;
    extract_at(cx, op, &source, &position)
}

fn extract_at(cx: &mut Lowering, op: &Operation, source: &Vector, position: &[Value]) -> Result<()> {
    let shape = &source.shape[position.len()..];
    let result = match classify(&mut cx.b, position, &source.shape) {
        Position::Static(known) => source.part(cx, Part::within(&known, shape))?,
        Position::Dynamic { out_of_bounds } => {
            let zero = cx.b.index(0);
            let position: Values = position.iter().map(|&at| cx.b.select(out_of_bounds, zero, at)).collect();
            Vector::build(cx, &Type::vector(shape, source.element.clone()), &mut |cx, index| {
                let element = source.at(cx, &[&position, index].concat())?;
                Ok(cx.b.taint(element, out_of_bounds, ir::Cause::Poison))
            })?
        }
    };
    // Before LLVM 21 one element could come out as a vector.
    let ty = vector_result_type(cx, op)?;
    let result =
        if shape.is_empty() && ty.scalar_count() == Some(1) { result.reshaped(cx, ty.shape())? } else { result };
    set_vector_results(cx, op, [result])
}

pub fn insert(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let dest = Vector::of(cx, op, "dest")?;
    let position = position(cx, op, &dest)?;
    insert_at(cx, op, dest, &position)
}

pub fn insert_element(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let dest = Vector::of(cx, op, "dest")?;
    let position = element_position(cx, op, &dest)?;
    insert_at(cx, op, dest, &position)
}

fn insert_at(cx: &mut Lowering, op: &Operation, dest: Vector, position: &[Value]) -> Result<()> {
    let value = Vector::of(cx, op, "value")?;
    let fits = value.shape[..] == dest.shape[position.len()..] && value.element == dest.element;
    op.require(fits, "needs a value of the type that lies at its position")?;
    let result = match classify(&mut cx.b, position, &dest.shape) {
        Position::Static(known) => return insert_part(cx, op, dest, Part::within(&known, &value.shape), &value),
        Position::Dynamic { out_of_bounds } => {
            Vector::build(cx, &Type::vector(&dest.shape, dest.element.clone()), &mut |cx, index| {
                let mut here = cx.b.bool(true);
                for (&wanted, &at) in position.iter().zip(index) {
                    let same = cx.b.compare(Compare::Eq, wanted, at);
                    here = cx.b.and(here, same);
                }
                let new = value.at(cx, &index[position.len()..])?;
                let old = dest.at(cx, index)?;
                let element = cx.b.select(here, new, old);
                Ok(cx.b.taint(element, out_of_bounds, ir::Cause::Poison))
            })?
        }
    };
    set_vector_results(cx, op, [result])
}

pub fn extract_slice(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Vector::of(cx, op, "source")?;
    let shape = vector_result_type(cx, op)?.shape();
    let offsets = op.ints("offsets")?;
    let sizes = op.ints("sizes")?;
    let strides = op.ints("strides")?;
    let rest = source.shape.get(sizes.len()..).unwrap_or_default();
    let fits = offsets.len() == sizes.len() && strides.len() == sizes.len() && [&sizes, rest].concat() == shape;
    op.require(fits, "has offsets, sizes or strides that do not fit its result")?;
    let dim_map = |dim| match offsets.get(dim) {
        Some(&start) => DimMap { start, step: strides[dim], along: Some(dim) },
        None => DimMap::along(dim),
    };
    let result = source.part(cx, Part::new(shape, (0..shape.len()).map(dim_map)))?;
    set_vector_results(cx, op, [result])
}

pub fn insert_slice(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = Vector::of(cx, op, "value")?;
    let dest = Vector::of(cx, op, "dest")?;
    let offsets = op.ints("offsets")?;
    let strides = op.ints("strides")?;
    let leading = offsets.len().checked_sub(strides.len()).filter(|_| strides.len() == value.shape.len());
    let leading = leading.ok_or_else(|| op.invalid("needs a stride for each dimension of its value"))?;
    let dim_map = |(dim, &start): (usize, &i64)| match dim.checked_sub(leading) {
        Some(dim) => DimMap { start, step: strides[dim], along: Some(dim) },
        None => DimMap::at(start),
    };
    insert_part(cx, op, dest, Part::new(&value.shape, offsets.iter().enumerate().map(dim_map)), &value)
}

pub fn deinterleave(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = Vector::of(cx, op, 0)?;
    let halves = source.deinterleaved(cx, op)?;
    set_vector_results(cx, op, halves)
}

impl Vector {
    /// The even and the odd elements of its last dimension.
    pub fn deinterleaved(&self, cx: &mut Lowering, op: &Operation) -> Result<[Vector; 2]> {
        op.require(self.shape.last().is_some_and(|size| size % 2 == 0), "needs an even last dimension")?;
        let last = self.shape.len() - 1;
        let mut half = |start| {
            let mut part = Part::within(&[], &self.shape);
            part.shape[last] /= 2;
            part.dim_maps[last] = DimMap { start, step: 2, along: Some(last) };
            self.part(cx, part)
        };
        Ok([half(0)?, half(1)?])
    }
}
