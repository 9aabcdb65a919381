//! Comparisons, and ops on booleans.

use super::same_type;
use crate::dialects::arith::{self, compare_floats, compare_ints, integer, on_floats, on_ints};
use crate::dialects::llvm::lower_as;
use crate::dialects::prelude::*;

/// An op that gives a boolean for each component of its operands.
const fn predicate(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "operands*", "$operands : type($operands) result:mask($operands)", lower)
}

pub static OPS: &[OpDef] = &[
    predicate("spirv.IEqual", |cx, op| integers(cx, op, "eq")),
    predicate("spirv.INotEqual", |cx, op| integers(cx, op, "ne")),
    predicate("spirv.LogicalEqual", |cx, op| integers(cx, op, "eq")),
    predicate("spirv.LogicalNotEqual", |cx, op| integers(cx, op, "ne")),
    predicate("spirv.SLessThan", |cx, op| integers(cx, op, "slt")),
    predicate("spirv.SLessThanEqual", |cx, op| integers(cx, op, "sle")),
    predicate("spirv.SGreaterThan", |cx, op| integers(cx, op, "sgt")),
    predicate("spirv.SGreaterThanEqual", |cx, op| integers(cx, op, "sge")),
    predicate("spirv.ULessThan", |cx, op| integers(cx, op, "ult")),
    predicate("spirv.ULessThanEqual", |cx, op| integers(cx, op, "ule")),
    predicate("spirv.UGreaterThan", |cx, op| integers(cx, op, "ugt")),
    predicate("spirv.UGreaterThanEqual", |cx, op| integers(cx, op, "uge")),
    predicate("spirv.FOrdEqual", |cx, op| floats(cx, op, "oeq")),
    predicate("spirv.FOrdNotEqual", |cx, op| floats(cx, op, "one")),
    predicate("spirv.FOrdLessThan", |cx, op| floats(cx, op, "olt")),
    predicate("spirv.FOrdLessThanEqual", |cx, op| floats(cx, op, "ole")),
    predicate("spirv.FOrdGreaterThan", |cx, op| floats(cx, op, "ogt")),
    predicate("spirv.FOrdGreaterThanEqual", |cx, op| floats(cx, op, "oge")),
    predicate("spirv.FUnordEqual", |cx, op| floats(cx, op, "ueq")),
    predicate("spirv.FUnordNotEqual", |cx, op| floats(cx, op, "une")),
    predicate("spirv.FUnordLessThan", |cx, op| floats(cx, op, "ult")),
    predicate("spirv.FUnordLessThanEqual", |cx, op| floats(cx, op, "ule")),
    predicate("spirv.FUnordGreaterThan", |cx, op| floats(cx, op, "ugt")),
    predicate("spirv.FUnordGreaterThanEqual", |cx, op| floats(cx, op, "uge")),
    predicate("spirv.Ordered", |cx, op| floats(cx, op, "ord")),
    predicate("spirv.Unordered", |cx, op| floats(cx, op, "uno")),
    predicate("spirv.IsNan", |cx, op| lower_as(cx, op, "math.isnan")),
    predicate("spirv.IsInf", |cx, op| lower_as(cx, op, "math.isinf")),
    predicate("spirv.IsFinite", |cx, op| lower_as(cx, op, "math.isfinite")),
    predicate("spirv.IsNormal", |cx, op| lower_as(cx, op, "math.isnormal")),
    same_type("spirv.LogicalAnd", |cx, op| integer(cx, op, Binary::And)),
    same_type("spirv.LogicalOr", |cx, op| integer(cx, op, Binary::Or)),
    same_type("spirv.LogicalNot", |cx, op| on_ints(cx, op, |b, [x]| b.not(x))),
    op("spirv.All", "vector", "$vector : type($vector) result:i1", |cx, op| reduce(cx, op, Binary::And)),
    op("spirv.Any", "vector", "$vector : type($vector) result:i1", |cx, op| reduce(cx, op, Binary::Or)),
    custom("spirv.Select", "condition if_true if_false", arith::parse_select, arith::select),
    op("spirv.KHR.AssumeTrue", "condition", "$condition", |cx, op| lower_as(cx, op, "llvm.intr.assume")),
    same_type("spirv.KHR.Expect", |cx, op| lower_as(cx, op, "llvm.intr.expect")),
];

fn integers(cx: &mut Lowering, op: &Operation, predicate: &str) -> Result<()> {
    on_ints(cx, op, |b, [x, y]| compare_ints(b, predicate, x, y))
}

fn floats(cx: &mut Lowering, op: &Operation, predicate: &str) -> Result<()> {
    on_floats(cx, op, |b, [x, y]| compare_floats(b, predicate, x, y))
}

fn reduce(cx: &mut Lowering, op: &Operation, combine: Binary) -> Result<()> {
    op.require(cx.operands(op).type_of("vector")?.scalar()? == ir::Type::BOOL, "needs booleans")?;
    let mut total = arith::identity(&mut cx.b, combine, ir::Type::BOOL);
    for &value in cx.operands(op).elements("vector")?.iter() {
        total = cx.b.binary(combine, total, value);
    }
    cx.set_result(op, total)
}
