//! Arithmetic on indices, sizes and strides, all of which are `i64`s.

use super::divide;
use crate::syntax::{AffineExpr, AffineMap, AffineOp, DYNAMIC};
use warpcheck_ir::range::Range;
use warpcheck_ir::{self as ir, Binary, Builder, Compare, Error, FindingKind, Message, Result, Value, Values};

/// How many definitions deep an analysis of an index looks.
const ANALYSIS_DEPTH: u32 = 6;

/// `statics`, with the next of `dynamic` for each entry that is [`DYNAMIC`].
pub fn mixed_list(b: &mut Builder, statics: &[i64], dynamic: &[Value]) -> Result<Values> {
    let wanted = statics.iter().filter(|&&entry| entry == DYNAMIC).count();
    if wanted != dynamic.len() {
        return Err(Error::invalid(format!("{wanted} sizes are dynamic, and {} are given", dynamic.len())));
    }
    let mut dynamic = dynamic.iter().copied();
    let entry = |&entry: &i64| if entry == DYNAMIC { dynamic.next() } else { Some(b.index(entry)) };
    Ok(statics.iter().filter_map(entry).collect())
}

/// The inverse of [`mixed_list`]: those of `values` whose entry in `statics` is [`DYNAMIC`].
pub fn dynamic_entries(statics: &[i64], values: &[Value]) -> Values {
    statics.iter().zip(values).filter(|&(&entry, _)| entry == DYNAMIC).map(|(_, &value)| value).collect()
}

/// The sizes of a shape that must be static.
pub fn static_sizes(b: &mut Builder, shape: &[i64]) -> Result<Values> {
    mixed_list(b, shape, &[])
}

pub fn product(b: &mut Builder, factors: &[Value]) -> Value {
    factors.iter().fold(b.index(1), |product, &factor| b.mul(product, factor))
}

pub fn dot(b: &mut Builder, left: &[Value], right: &[Value]) -> Value {
    let mut sum = b.index(0);
    for (&x, &y) in left.iter().zip(right) {
        let term = b.mul(x, y);
        sum = b.add(sum, term);
    }
    sum
}

/// The quotient of two natural numbers, rounded up.
pub fn ceil_div(b: &mut Builder, count: Value, divisor: Value) -> Value {
    let padding = b.with_constant(Binary::Add, divisor, -1);
    let padded = b.add(count, padding);
    b.binary(Binary::DivU, padded, divisor)
}

/// `value` rounded up to a multiple of `alignment`, which is a power of two.
pub fn align_up(b: &mut Builder, value: Value, alignment: i64) -> Value {
    let raised = b.with_constant(Binary::Add, value, alignment - 1);
    b.with_constant(Binary::And, raised, -alignment)
}

pub fn row_major_strides(b: &mut Builder, sizes: &[Value]) -> Values {
    let mut strides = Values::from_elem(b.index(1), sizes.len());
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = b.mul(strides[dim], sizes[dim]);
    }
    strides
}

/// The position of the element at `index` in a row-major array.
pub fn linearize(b: &mut Builder, index: &[Value], sizes: &[Value]) -> Value {
    let strides = row_major_strides(b, sizes);
    dot(b, index, &strides)
}

/// The index of the element at `position` in a row-major array. The outermost dimension does not wrap.
pub fn delinearize(b: &mut Builder, mut position: Value, sizes: &[Value]) -> Values {
    let one = b.index(1);
    let outermost = sizes.iter().position(|&size| size != one).unwrap_or(sizes.len());
    let mut index = Values::from_elem(b.index(0), sizes.len());
    for dim in (outermost..sizes.len()).rev() {
        index[dim] = if dim == outermost { position } else { b.binary(Binary::RemU, position, sizes[dim]) };
        position = b.binary(Binary::DivU, position, sizes[dim]);
    }
    index
}

/// The results of `map`. The operands are its dimensions and then its symbols.
pub fn apply_map(b: &mut Builder, map: &AffineMap, operands: &[Value]) -> Result<Values> {
    apply_map_in(b, ir::Type::I64, map, operands)
}

/// [`apply_map`], with the arithmetic done in the integer type `ty`.
pub fn apply_map_in(b: &mut Builder, ty: ir::Type, map: &AffineMap, operands: &[Value]) -> Result<Values> {
    let wanted = map.dims + map.symbols;
    if operands.len() != wanted {
        return Err(Error::invalid(format!("this affine map takes {wanted} operands, and gets {}", operands.len())));
    }
    let operands: Values = operands.iter().map(|&operand| b.resize(operand, ty, true)).collect();
    let (dims, symbols) = operands.split_at(map.dims);
    let result = |expr| {
        let value = evaluate(b, ty, expr, dims, symbols);
        b.resize(value, ir::Type::I64, true)
    };
    Ok(map.results.iter().map(result).collect())
}

fn evaluate(b: &mut Builder, ty: ir::Type, expr: &AffineExpr, dims: &[Value], symbols: &[Value]) -> Value {
    match expr {
        AffineExpr::Dim(position) => dims[*position],
        AffineExpr::Symbol(position) => symbols[*position],
        AffineExpr::Constant(value) => b.int(ty, *value),
        AffineExpr::Binary(op, sides) => {
            let [x, y] = sides.each_ref().map(|side| evaluate(b, ty, side, dims, symbols));
            match op {
                AffineOp::Add => b.add(x, y),
                AffineOp::Mul => b.mul(x, y),
                AffineOp::FloorDiv => divide::floor(b, [x, y]),
                AffineOp::CeilDiv => divide::ceil_signed(b, [x, y]),
                AffineOp::Mod => divide::modulo(b, [x, y]),
            }
        }
    }
}

/// Reports an `index` for dimension `dim` that is not below its `size`, where `mask` holds.
pub fn check_bound(b: &mut Builder, dim: usize, index: Value, size: Value, mask: Option<Value>) {
    let outside = b.compare(Compare::LeU, size, index);
    let failed = mask.map_or(outside, |mask| b.and(mask, outside));
    b.check(failed, FindingKind::OutOfBounds, || {
        Message::new(format!("index %d is out of bounds for dimension {dim}, of size %d"), &[index, size])
    });
}

/// A constant that a size cannot exceed: its value, or a small bound such as that of a partial tile.
pub fn upper_bound(b: &Builder, size: Value) -> Option<i64> {
    const SMALL: i64 = 1 << 16;
    if let Some(constant) = b.as_int(size) {
        return Some(constant);
    }
    let bound = range(b, size, ANALYSIS_DEPTH).max.max(0);
    (bound <= SMALL).then_some(bound)
}

fn range(b: &Builder, value: Value, depth: u32) -> Range {
    let ty = b.type_of(value);
    match (b.as_constant(value), b.definition(value)) {
        (Some(bits), _) => Range::of_constant(ty, bits),
        (_, Some(expr)) if depth > 0 && matches!(ty, ir::Type::Int(_)) => {
            Range::of_expr(expr, ty, |operand| (b.type_of(operand), range(b, operand, depth - 1)))
        }
        _ => Range::of_type(ty),
    }
}
