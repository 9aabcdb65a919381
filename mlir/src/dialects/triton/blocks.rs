//! Tensor descriptors and block pointers, which both name a block of a strided array.

use super::memory::{self, Fill, Places};
use super::tile::{self, Tile, team_of};
use super::types::{block_type, bytes_of, pointee};
use crate::dialects::hardware::hopper::tensor_map::{Dimension, Element, TensorMap};
use crate::dialects::hardware::hopper::tma;
use crate::dialects::prelude::*;
use crate::syntax::OperandRef;
use ir::{Access, Ordering, Scope, Update};

/// The array behind a descriptor or a block pointer. Its lists hold `i64`s, the outermost dimension first.
#[derive(Clone)]
pub struct Array {
    pub base: Pointer,
    /// An `i1` that holds if a load gives NaN past the edge, and not zeros.
    pub fills_with_nan: Value,
    pub sizes: Vec<Value>,
    /// In bytes.
    pub strides: Vec<Value>,
    /// Where a block pointer's block begins. A descriptor has zeros.
    pub offsets: Vec<Value>,
}

impl Array {
    /// The sizes and the strides are integers of any width, and the strides count elements.
    pub fn new(b: &mut Builder, base: Pointer, element: &Type, sizes: &[Value], strides: &[Value]) -> Result<Array> {
        Ok(Array {
            base,
            fills_with_nan: b.bool(false),
            sizes: sizes.iter().map(|&size| b.resize(size, ir::Type::I64, true)).collect(),
            strides: strides.iter().map(|&stride| bytes_of(b, stride, element)).collect::<Result<_>>()?,
            offsets: vec![b.index(0); sizes.len()],
        })
    }

    pub fn of_map(b: &mut Builder, map: &TensorMap, element: &Type) -> Result<Array> {
        let outermost_first = || map.dimensions.iter().rev();
        let mut strides: Vec<Value> = outermost_first().map(|dimension| dimension.stride).collect();
        strides.pop();
        strides.push(b.index(element.scalar()?.bytes().into()));
        Ok(Array {
            base: map.base,
            fills_with_nan: b.is_nonzero(map.fill),
            sizes: outermost_first().map(|dimension| b.resize(dimension.size, ir::Type::I64, false)).collect(),
            offsets: vec![b.index(0); strides.len()],
            strides,
        })
    }

    /// A map whose box is the whole block. Layouts change no value at this level, so it has no swizzle.
    pub fn to_map(&self, b: &mut Builder, block: &Type) -> Result<TensorMap> {
        let mut dimensions = Vec::new();
        for ((&size, &stride), &box_size) in self.sizes.iter().zip(&self.strides).zip(block.shape()).rev() {
            dimensions.push(Dimension {
                size: b.resize(size, ir::Type::I32, false),
                stride,
                box_size: b.int(ir::Type::I32, box_size),
            });
        }
        Ok(TensorMap {
            base: self.base,
            element: b.int(ir::Type::I32, Element::of(block.element())?.number()),
            swizzle: b.int(ir::Type::I32, 0),
            fill: b.resize(self.fills_with_nan, ir::Type::I32, false),
            dimensions,
        })
    }

    pub fn to_val(&self) -> Val {
        let lists = [&self.sizes, &self.strides, &self.offsets].map(|list| Val::from(list.clone()));
        Val::Aggregate([self.base.into(), self.fills_with_nan.into()].into_iter().chain(lists).collect())
    }

    /// An operand, with the type of its block.
    pub fn operand<'m>(cx: &Lowering<'m>, op: &Operation, which: impl OperandRef) -> Result<(Array, &'m Type)> {
        if let Some(block) = block_type(cx.operands(op).type_of(which)?)
            && let Val::Aggregate(parts) = cx.operands(op).get(which)?
            && let [
                Val::Pointer(base),
                Val::Scalars(fill),
                Val::Scalars(sizes),
                Val::Scalars(strides),
                Val::Scalars(offsets),
            ] = &parts[..]
            && sizes.len() == block.shape().len()
            && !sizes.is_empty()
        {
            team::element_count(block.shape())?;
            let [sizes, strides, offsets] = [sizes, strides, offsets].map(|list| list.to_vec());
            return Ok((Array { base: *base, fills_with_nan: fill[0], sizes, strides, offsets }, block));
        }
        Err(cx.operands(op).mistyped(which, "a descriptor or a block pointer"))
    }

    /// Moves its block by the op's operands `indices`.
    fn advance(&mut self, cx: &mut Lowering, op: &Operation) -> Result<()> {
        let indices = scalars(cx, op, "indices")?;
        op.require(indices.len() == self.offsets.len(), "needs an index for each dimension")?;
        for (offset, index) in self.offsets.iter_mut().zip(indices) {
            let index = cx.b.resize(index, ir::Type::I64, true);
            *offset = cx.b.add(*offset, index);
        }
        Ok(())
    }

    /// The element at `index` of its block, masked in the dimensions that are `checked`.
    fn access(&self, b: &mut Builder, index: &[Value], checked: &[i64]) -> Access {
        let mut access = self.base.access(None);
        for (dimension, &within) in index.iter().enumerate() {
            let index = b.add(self.offsets[dimension], within);
            let distance = b.mul(index, self.strides[dimension]);
            access.offset = b.add(access.offset, distance);
            if checked.contains(&(dimension as i64)) {
                let is_inside = b.compare(Compare::LtU, index, self.sizes[dimension]);
                access = memory::also_if(b, access, is_inside);
            }
        }
        access
    }

    fn places(&self, cx: &mut Lowering, op: &Operation, block: &Type, checked: &[i64]) -> Result<Places> {
        let team = team_of(cx, op)?;
        let access = |register| {
            let index = tile::index_of(&mut cx.b, team, block.shape(), register);
            self.access(&mut cx.b, &index, checked)
        };
        let accesses = (0..team.registers(team::element_count(block.shape())?)).map(access).collect();
        Ok(Places { shape: block.shape().to_vec(), element: block.element().clone(), accesses })
    }

    fn load(&self, cx: &mut Lowering, op: &Operation, places: &Places) -> Result<()> {
        let b = &mut cx.b;
        let ty = places.element.scalar()?;
        let zero = b.constant(ty, 0);
        let nan = if ty.is_float() { b.number(ty, f64::NAN) } else { zero };
        let fill = vec![b.select(self.fills_with_nan, nan, zero); places.accesses.len()];
        places.load(b, &Fill::With(Tile::of_numbers(&places.shape, fill)))?.set_result(cx, op)
    }
}

pub fn scalars(cx: &Lowering, op: &Operation, group: &str) -> Result<Vec<Value>> {
    op.group(group).iter().map(|&id| cx.operands(op).scalar(id)).collect()
}

/// The op's `padding`, if it has one: whether that is NaN.
fn pads_with_nan(op: &Operation) -> Result<bool> {
    Ok(op.attr("padding").is_some() && op.enum_case("padding", &["", "zero", "nan"])? == "nan")
}

fn described_array(cx: &mut Lowering, op: &Operation) -> Result<Array> {
    let element =
        pointee(cx.operands(op).type_of("base")?).ok_or_else(|| cx.operands(op).mistyped("base", "a pointer"))?;
    let base = cx.operands(op).pointer("base")?;
    let sizes = scalars(cx, op, "sizes")?;
    let strides = scalars(cx, op, "strides")?;
    op.require(sizes.len() == strides.len(), "needs a stride for each size")?;
    let array = Array::new(&mut cx.b, base, element, &sizes, &strides)?;
    Ok(Array { fills_with_nan: cx.b.bool(pads_with_nan(op)?), ..array })
}

pub fn make_descriptor(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let array = described_array(cx, op)?;
    cx.set_result(op, array.to_val())
}

pub fn make_block_pointer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut array = described_array(cx, op)?;
    array.advance(cx, op)?;
    cx.set_result(op, array.to_val())
}

pub fn advance(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (mut array, _) = Array::operand(cx, op, "pointer")?;
    array.advance(cx, op)?;
    cx.set_result(op, array.to_val())
}

/// Whether a load or a store goes through a block pointer.
pub fn has_block_pointer(cx: &Lowering, op: &Operation) -> bool {
    cx.operands(op).type_of("pointer").is_ok_and(|ty| block_type(ty).is_some())
}

fn pointed_block(cx: &mut Lowering, op: &Operation) -> Result<(Array, Places)> {
    let (array, block) = Array::operand(cx, op, "pointer")?;
    let checked = op.optional_attr("boundaryCheck", Attr::ints)?.unwrap_or_default();
    let places = array.places(cx, op, block, &checked)?;
    Ok((array, places))
}

pub fn load_through_pointer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (array, places) = pointed_block(cx, op)?;
    Array { fills_with_nan: cx.b.bool(pads_with_nan(op)?), ..array }.load(cx, op, &places)
}

pub fn store_through_pointer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (_, places) = pointed_block(cx, op)?;
    store_value(cx, op, &places)
}

fn store_value(cx: &mut Lowering, op: &Operation, places: &Places) -> Result<()> {
    let values = Tile::operand(cx, op, "value")?;
    places.store(cx, team_of(cx, op)?, &values)
}

fn described_block(cx: &mut Lowering, op: &Operation) -> Result<(Array, Places)> {
    let (mut array, block) = Array::operand(cx, op, "descriptor")?;
    array.advance(cx, op)?;
    let all: Vec<i64> = (0..array.sizes.len() as i64).collect();
    let places = array.places(cx, op, block, &all)?;
    Ok((array, places))
}

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (array, places) = described_block(cx, op)?;
    array.load(cx, op, &places)
}

pub fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (_, places) = described_block(cx, op)?;
    store_value(cx, op, &places)
}

/// PTX's name for the op's `kind`.
pub fn reduction_kind(op: &Operation) -> Result<&'static str> {
    op.enum_case("kind", &["", "add", "min", "max", "inc", "dec", "and", "or", "xor"])
}

pub fn reduce(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (_, places) = described_block(cx, op)?;
    let kind = reduction_kind(op)?;
    let combine = tma::combiner(kind, Element::of(&places.element)?);
    let combine =
        combine.ok_or_else(|| op.unsupported(format!("with the reduction `{kind}` of `{}`", places.element)))?;
    let values = Tile::operand(cx, op, "value")?;
    places.update(cx, team_of(cx, op)?, &values, (Ordering::Relaxed, Scope::Device), |_| Update::Combine(combine))?;
    Ok(())
}

/// The rows that the operand `rows` numbers, each from the operand `column` on.
fn gathered_rows(cx: &mut Lowering, op: &Operation, shape: &[i64]) -> Result<(Array, Places)> {
    let team = team_of(cx, op)?;
    let (mut array, block) = Array::operand(cx, op, "descriptor")?;
    op.require(shape.len() == 2 && array.sizes.len() == 2, "needs a matrix")?;
    let column = cx.operands(op).scalar("column")?;
    array.offsets[1] = cx.b.resize(column, ir::Type::I64, true);
    let rows = Tile::of_numbers(&[shape[0], 1], Tile::numbers(cx, op, "rows", &shape[..1])?);
    team::element_count(shape)?;
    let rows = super::shapes::stretched(cx, team, &rows, shape)?;
    let mut accesses = Vec::new();
    for (register, &row) in rows.planes[0].iter().enumerate() {
        let column = tile::index_of(&mut cx.b, team, shape, register)[1];
        let row = cx.b.resize(row, ir::Type::I64, true);
        accesses.push(array.access(&mut cx.b, &[row, column], &[0, 1]));
    }
    Ok((array, Places { shape: shape.to_vec(), element: block.element().clone(), accesses }))
}

pub fn gather(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (array, places) = gathered_rows(cx, op, op.result_type()?.shape())?;
    array.load(cx, op, &places)
}

pub fn scatter(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (_, places) = gathered_rows(cx, op, cx.operands(op).type_of("value")?.shape())?;
    store_value(cx, op, &places)
}
