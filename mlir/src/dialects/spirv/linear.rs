//! Dot products, geometry, and the matrices that one thread holds.

use super::types::is_cooperative;
use super::{cooperative, listed_types, same_type};
use crate::dialects::arith::float_math::{cross, difference};
use crate::dialects::arith::on_vectors;
use crate::dialects::arith::saturate::saturated;
use crate::dialects::hardware::packed::reinterpret_bits;
use crate::dialects::prelude::*;
use Binary::*;

const fn integer_dot_op(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "lhs rhs", "$lhs , $rhs { , $format }? : type($lhs,$rhs) -> type(result)", lower)
}

const fn accumulating_dot_op(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "lhs rhs addend", "$lhs , $rhs , $addend { , $format }? : type($lhs,$rhs) -> type($addend,result)", lower)
}

pub static OPS: &[OpDef] = &[
    op("spirv.Dot", "lhs rhs", "$lhs , $rhs : type($lhs,$rhs) -> type(result)", |cx, op| {
        on_vectors(cx, op, |b, [x, y]| vec![dot(b, x, y)])
    }),
    integer_dot_op("spirv.SDot", |cx, op| integer_dot(cx, op, [true, true])),
    integer_dot_op("spirv.SUDot", |cx, op| integer_dot(cx, op, [true, false])),
    integer_dot_op("spirv.UDot", |cx, op| integer_dot(cx, op, [false, false])),
    accumulating_dot_op("spirv.SDotAccSat", |cx, op| integer_dot(cx, op, [true, true])),
    accumulating_dot_op("spirv.SUDotAccSat", |cx, op| integer_dot(cx, op, [true, false])),
    accumulating_dot_op("spirv.UDotAccSat", |cx, op| integer_dot(cx, op, [false, false])),
    listed_types("spirv.GL.Length", |cx, op| on_vectors(cx, op, |b, [x]| vec![length(b, x)])),
    listed_types("spirv.GL.Distance", |cx, op| on_vectors(cx, op, distance)),
    same_type("spirv.GL.Normalize", |cx, op| on_vectors(cx, op, normalize)),
    same_type("spirv.GL.Reflect", |cx, op| on_vectors(cx, op, reflect)),
    same_type("spirv.GL.Cross", |cx, op| {
        op.require(cx.operands(op).type_of(0)?.shape() == [3], "needs vectors of three components")?;
        on_vectors(cx, op, cross)
    }),
    op("spirv.VectorTimesScalar", "operand scalar", "$operand , $scalar : functional", times_scalar),
    op(
        "spirv.MatrixTimesScalar",
        "operand scalar",
        "$operand , $scalar : type($operand,result) , type($scalar)",
        times_scalar,
    ),
    listed_types("spirv.Transpose", |cx, op| set_columns(cx, op, transposed(&columns(cx, op, 0)?))),
    listed_types("spirv.MatrixTimesMatrix", |cx, op| product(cx, op, false, false)),
    listed_types("spirv.MatrixTimesVector", |cx, op| product(cx, op, false, false)),
    listed_types("spirv.VectorTimesMatrix", |cx, op| product(cx, op, true, false)),
    listed_types("spirv.OuterProduct", |cx, op| product(cx, op, false, true)),
];

/// Sums the products from the first to the last, and rounds each step. The vectors must not be empty.
fn dot(b: &mut Builder, x: &[Value], y: &[Value]) -> Value {
    let is_float = b.type_of(x[0]).is_float();
    let multiply = if is_float { FMul } else { Mul };
    let add = if is_float { FAdd } else { Add };
    let mut sum = b.binary(multiply, x[0], y[0]);
    for (&x, &y) in x.iter().zip(y).skip(1) {
        let product = b.binary(multiply, x, y);
        sum = b.binary(add, sum, product);
    }
    sum
}

/// An operand that is one `i32` holds four bytes. Only the addition of a third operand saturates.
fn integer_dot(cx: &mut Lowering, op: &Operation, signed: [bool; 2]) -> Result<()> {
    let ty = op.result_type()?.scalar()?;
    let mut vectors = Vec::new();
    for (name, signed) in ["lhs", "rhs"].into_iter().zip(signed) {
        let operand_type = cx.operands(op).type_of(name)?;
        op.require(!ty.is_float() && !operand_type.scalar()?.is_float(), "needs integers")?;
        let mut components = cx.operands(op).elements(name)?.to_vec();
        if !operand_type.is_vector() {
            op.require(op.keyword("format")? == "PackedVectorFormat4x8Bit", "has an unknown packed format")?;
            components = reinterpret_bits(&mut cx.b, &components, ir::Type::I8);
        }
        vectors.push(components.into_iter().map(|x| cx.b.resize(x, ty, signed)).collect::<Values>());
    }
    op.require(!vectors[0].is_empty() && vectors[0].len() == vectors[1].len(), "needs vectors of one length")?;
    let mut sum = dot(&mut cx.b, &vectors[0], &vectors[1]);
    if let Some(&addend) = op.operands.get(2) {
        let addend = cx.operands(op).typed(addend, ty)?;
        sum = saturated(&mut cx.b, Add, signed[0], sum, addend);
    }
    cx.set_result(op, sum)
}

fn length(b: &mut Builder, x: &[Value]) -> Value {
    let square = dot(b, x, x);
    b.unary(Unary::Sqrt, square)
}

fn distance(b: &mut Builder, [x, y]: [&[Value]; 2]) -> Vec<Value> {
    let between = difference(b, x, y);
    vec![length(b, &between)]
}

fn normalize(b: &mut Builder, [x]: [&[Value]; 1]) -> Vec<Value> {
    let length = length(b, x);
    x.iter().map(|&x| b.binary(FDiv, x, length)).collect()
}

/// `incident - 2 * dot(normal, incident) * normal`.
fn reflect(b: &mut Builder, [incident, normal]: [&[Value]; 2]) -> Vec<Value> {
    let along = dot(b, normal, incident);
    let twice = b.binary(FAdd, along, along);
    let turn: Values = normal.iter().map(|&x| b.binary(FMul, twice, x)).collect();
    difference(b, incident, &turn)
}

fn times_scalar(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let scalar = cx.operands(op).scalar("scalar")?;
    let ty = cx.b.type_of(scalar);
    let operand = cx.operands(op).get("operand")?;
    if is_cooperative(op.result_type()?) {
        cooperative::check_elementwise(cx, op, "operand")?;
    }
    let has_scalars_type = operand.ir_values().iter().all(|&value| cx.b.type_of(value) == ty);
    op.require(has_scalars_type, "needs a scalar of its components' type")?;
    let multiply = if ty.is_float() { FMul } else { Mul };
    let product = operand.map(&mut |value| cx.b.binary(multiply, value, scalar));
    cx.set_result(op, product)
}

/// The columns of a matrix of floats, none of them empty. A vector is one column.
fn columns(cx: &Lowering, op: &Operation, position: usize) -> Result<Vec<Vec<Value>>> {
    let columns: Vec<Vec<Value>> = match cx.operands(op).get(position)? {
        Val::Aggregate(columns) => columns.iter().map(Val::ir_values).collect(),
        vector => vec![vector.ir_values()],
    };
    let first = columns.first().and_then(|column| column.first());
    let ty = first.map(|&value| cx.b.type_of(value)).filter(|ty| ty.is_float());
    let is_regular = |column: &Vec<Value>| {
        column.len() == columns[0].len() && column.iter().all(|&value| Some(cx.b.type_of(value)) == ty)
    };
    if ty.is_none() || !columns.iter().all(is_regular) {
        return Err(cx.operands(op).mistyped(position, "a matrix or a vector of floats"));
    }
    Ok(columns)
}

fn transposed(columns: &[Vec<Value>]) -> Vec<Vec<Value>> {
    (0..columns[0].len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}

fn set_columns(cx: &mut Lowering, op: &Operation, columns: Vec<Vec<Value>>) -> Result<()> {
    if op.result_type()?.is_vector() {
        return cx.set_result(op, columns.concat());
    }
    cx.set_result(op, Val::Aggregate(columns.into_iter().map(Val::from).collect()))
}

/// A product of matrices, of which either may be a vector. That is a column unless it is said to be a row.
fn product(cx: &mut Lowering, op: &Operation, left_is_row: bool, right_is_row: bool) -> Result<()> {
    let left = columns(cx, op, 0)?;
    let right = columns(cx, op, 1)?;
    let rows = if left_is_row { left } else { transposed(&left) };
    let columns = if right_is_row { transposed(&right) } else { right };
    let agree = rows[0].len() == columns[0].len() && cx.b.type_of(rows[0][0]) == cx.b.type_of(columns[0][0]);
    op.require(agree, "needs operands whose shapes and types agree")?;
    cx.reserve(rows.len().saturating_mul(columns.len()).saturating_mul(rows[0].len()))?;
    let result = columns.iter().map(|column| rows.iter().map(|row| dot(&mut cx.b, row, column)).collect()).collect();
    set_columns(cx, op, result)
}
