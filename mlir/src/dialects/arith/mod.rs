//! The `arith` dialect.

mod cast;
mod compare;
mod flags;
pub mod float_math;
mod reduction;
mod rounding;
pub mod saturate;

pub use cast::{Class, bitcast, convert, round_as};
pub use compare::{FLOAT_PREDICATES, INT_PREDICATES, compare_floats, compare_ints, float_comparison, int_comparison};
pub use flags::Flags;
pub use float_math::is_tiny;
pub use reduction::{atomic_kind, combiner, identity};
pub use rounding::RoundingMode;

use super::prelude::*;
use crate::lower::divide;
use Binary::*;
use cast::Class::{Float, Int};
use std::rc::Rc;

pub const UNARY: &str = "$operand clauses : type($operand,result)";
pub const BINARY: &str = "$lhs , $rhs clauses : type($lhs,$rhs,result)";
pub const CAST: &str = "$in clauses : type($in) to type(result)";
const COMPARE: &str = "$predicate , $lhs , $rhs clauses : type($lhs,$rhs) result:mask($lhs)";
const WITH_CARRY: &str = "$lhs , $rhs : type($lhs,$rhs,result) , type(result)";
const WITH_HIGH_HALF: &str = "$lhs , $rhs : type($lhs,$rhs,result,result)";
const SCALED: &str = "$in , $scale clauses : type($in) , type($scale) to type(result)";

pub const fn binary(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "lhs rhs", BINARY, lower)
}

const fn cast(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "in", CAST, lower)
}

pub static OPS: &[OpDef] = &[
    op("arith.constant", "", "typed($value) result:$value", constant),
    binary("arith.addi", |cx, op| integer(cx, op, Add)),
    binary("arith.subi", |cx, op| integer(cx, op, Sub)),
    binary("arith.muli", |cx, op| integer(cx, op, Mul)),
    binary("arith.divsi", |cx, op| integer(cx, op, DivS)),
    binary("arith.divui", |cx, op| integer(cx, op, DivU)),
    binary("arith.remsi", |cx, op| integer(cx, op, RemS)),
    binary("arith.remui", |cx, op| integer(cx, op, RemU)),
    binary("arith.ceildivsi", |cx, op| on_ints(cx, op, divide::ceil_signed)),
    binary("arith.ceildivui", |cx, op| on_ints(cx, op, divide::ceil_unsigned)),
    binary("arith.floordivsi", |cx, op| on_ints(cx, op, divide::floor)),
    binary("arith.andi", |cx, op| integer(cx, op, And)),
    binary("arith.ori", |cx, op| integer(cx, op, Or)),
    binary("arith.xori", |cx, op| integer(cx, op, Xor)),
    binary("arith.shli", |cx, op| integer(cx, op, Shl)),
    binary("arith.shrsi", |cx, op| integer(cx, op, ShrS)),
    binary("arith.shrui", |cx, op| integer(cx, op, ShrU)),
    binary("arith.minsi", |cx, op| integer(cx, op, MinS)),
    binary("arith.maxsi", |cx, op| integer(cx, op, MaxS)),
    binary("arith.minui", |cx, op| integer(cx, op, MinU)),
    binary("arith.maxui", |cx, op| integer(cx, op, MaxU)),
    op("arith.addui_extended", "lhs rhs", WITH_CARRY, |cx, op| extended(cx, op, Add, carry)),
    op("arith.subui_extended", "lhs rhs", WITH_CARRY, |cx, op| extended(cx, op, Sub, borrow)),
    op("arith.mulsi_extended", "lhs rhs", WITH_HIGH_HALF, |cx, op| {
        extended(cx, op, Mul, |b, x, y| b.binary(MulHighS, x, y))
    }),
    op("arith.mului_extended", "lhs rhs", WITH_HIGH_HALF, |cx, op| {
        extended(cx, op, Mul, |b, x, y| b.binary(MulHighU, x, y))
    }),
    op("arith.negf", "operand", UNARY, |cx, op| on_floats(cx, op, |b, [x]| b.unary(Unary::Neg, x))),
    binary("arith.addf", |cx, op| float(cx, op, FAdd)),
    binary("arith.subf", |cx, op| float(cx, op, FSub)),
    binary("arith.mulf", |cx, op| float(cx, op, FMul)),
    binary("arith.divf", |cx, op| float(cx, op, FDiv)),
    binary("arith.remf", |cx, op| float(cx, op, FRem)),
    binary("arith.minimumf", |cx, op| float(cx, op, Minimum)),
    binary("arith.maximumf", |cx, op| float(cx, op, Maximum)),
    binary("arith.minf", |cx, op| float(cx, op, Minimum)),
    binary("arith.maxf", |cx, op| float(cx, op, Maximum)),
    binary("arith.minnumf", |cx, op| float(cx, op, MinNum)),
    binary("arith.maxnumf", |cx, op| float(cx, op, MaxNum)),
    op("arith.flush_denormals", "operand", UNARY, |cx, op| on_floats(cx, op, flush_denormal)),
    op("arith.cmpi", "lhs rhs", COMPARE, |cx, op| int_comparison(cx, op, "predicate")),
    op("arith.cmpf", "lhs rhs", COMPARE, float_comparison),
    custom("arith.select", "condition if_true if_false", parse_select, select),
    cast("arith.extsi", |cx, op| convert(cx, op, [Int, Int], true)),
    cast("arith.extui", |cx, op| convert(cx, op, [Int, Int], false)),
    cast("arith.trunci", |cx, op| convert(cx, op, [Int, Int], false)),
    cast("arith.index_cast", |cx, op| convert(cx, op, [Int, Int], true)),
    cast("arith.index_castui", |cx, op| convert(cx, op, [Int, Int], false)),
    cast("arith.sitofp", |cx, op| convert(cx, op, [Int, Float], true)),
    cast("arith.uitofp", |cx, op| convert(cx, op, [Int, Float], false)),
    cast("arith.fptosi", |cx, op| convert(cx, op, [Float, Int], true)),
    cast("arith.fptoui", |cx, op| convert(cx, op, [Float, Int], false)),
    cast("arith.extf", |cx, op| convert(cx, op, [Float, Float], true)),
    cast("arith.truncf", cast::round),
    cast("arith.convertf", cast::round),
    cast("arith.bitcast", bitcast),
    op("arith.scaling_extf", "in scale", SCALED, cast::scale_up),
    op("arith.scaling_truncf", "in scale", SCALED, cast::scale_down),
];

pub fn constant(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = op.required_attr("value", Some)?;
    let ty = op.result_type()?;
    op.require(value.ty().is_none_or(|stated| stated == ty), "needs a value of its result's type")?;
    let value = constant::value(cx, value, ty)?;
    cx.set_result(op, value)
}

/// Checks that the operands' elements have one type, which is a float or else an integer, and gives it.
pub fn common_element(cx: &Lowering, op: &Operation, float: bool) -> Result<ir::Type> {
    let element = cx.operands(op).type_of(0)?.element();
    if !matches!((element.kind(), float), (TypeKind::Float(_), true) | (TypeKind::Int(..) | TypeKind::Index, false)) {
        if element.other().is_some() {
            // A type that is not supported at all is the better explanation.
            element.scalar()?;
        }
        return Err(cx.operands(op).mistyped(0, if float { "floats" } else { "integers" }));
    }
    for &id in &op.operands[1..] {
        op.require(cx.operands(op).type_of(id)?.element() == element, "needs operands of one type")?;
    }
    element.scalar()
}

/// Lowers an elementwise op whose operands are integers of one type.
pub fn on_ints<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    element: impl FnMut(&mut Builder, [Value; N]) -> Value,
) -> Result<()> {
    common_element(cx, op, false)?;
    lower_integer_elementwise(cx, op, element)
}

/// Lowers an elementwise op whose operands are floats of one type.
pub fn on_floats<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    element: impl FnMut(&mut Builder, [Value; N]) -> Value,
) -> Result<()> {
    common_element(cx, op, true)?;
    rounding::require_default_rounding(op)?;
    lower_elementwise(cx, op, element)
}

/// Lowers an op that takes `N` float vectors of one type as wholes. None of them is empty.
pub fn on_vectors<const N: usize>(
    cx: &mut Lowering,
    op: &Operation,
    compute: fn(&mut Builder, [&[Value]; N]) -> Vec<Value>,
) -> Result<()> {
    common_element(cx, op, true)?;
    let vectors = op.operands.iter().map(|&id| cx.operands(op).elements(id)).collect::<Result<Vec<_>>>()?;
    let vectors: [Rc<[Value]>; N] = vectors.try_into().map_err(|_| op.invalid(format!("needs {N} operands")))?;
    let count = vectors[0].len();
    op.require(count > 0 && vectors.iter().all(|vector| vector.len() == count), "needs vectors of one length")?;
    let result = compute(&mut cx.b, vectors.each_ref().map(|vector| &vector[..]));
    cx.set_result(op, result)
}

pub fn integer(cx: &mut Lowering, op: &Operation, binary: Binary) -> Result<()> {
    let flags = Flags::of(op);
    on_ints(cx, op, |b, [x, y]| flags.binary(b, binary, x, y))
}

pub fn float(cx: &mut Lowering, op: &Operation, binary: Binary) -> Result<()> {
    on_floats(cx, op, |b, [x, y]| b.binary(binary, x, y))
}

/// An op whose second result is the carry or the high half of its first.
fn extended(
    cx: &mut Lowering,
    op: &Operation,
    low: Binary,
    high: fn(&mut Builder, Value, Value) -> Value,
) -> Result<()> {
    common_element(cx, op, false)?;
    op.require(op.operands.len() == 2 && op.results.len() == 2, "takes two operands and gives two results")?;
    lower_integer_elementwise_on(cx, op, &mut |b, x| {
        Ok(Values::from_slice(&[b.binary(low, x[0], x[1]), high(b, x[0], x[1])]))
    })
}

pub fn carry(b: &mut Builder, x: Value, y: Value) -> Value {
    let sum = b.add(x, y);
    b.compare(Compare::LtU, sum, x)
}

pub fn borrow(b: &mut Builder, x: Value, y: Value) -> Value {
    b.compare(Compare::LtU, x, y)
}

fn flush_denormal(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let denormal = match b.type_of(x) {
        ir::Type::Float(ir::Float::F8E8M0FNU) => ir::Denormal::Kept,

        ir::Type::Float(format) if !float_math::has_negative_zero(format) => ir::Denormal::PositiveZero,
        _ => ir::Denormal::SignedZero,
    };
    b.flush(x, denormal)
}

/// `%c, %a, %b : type`, where the condition's type may stand before the other.
pub fn parse_select(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$condition , $if_true , $if_false clauses :")?;
    let mut ty = p.ty()?;
    if p.eat(",") {
        p.check_types(&state.group("condition"), &[ty])?;
        ty = p.ty()?;
    }
    for &id in &state.all_operands()[1..] {
        p.check_type(id, &ty)?;
    }
    state.result_types.push(ty);
    Ok(())
}

pub fn select(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mask = cx.operands(op).type_of(0)?;
    let ty = op.result_type()?;
    op.require(mask.element().scalar().ok() == Some(ir::Type::BOOL), "needs a condition of type i1")?;
    op.require(
        cx.operands(op).type_of(1)? == ty && cx.operands(op).type_of(2)? == ty,
        "chooses between values of its result's type",
    )?;
    if mask.shaped().is_none() && !matches!(ty.kind(), TypeKind::Tensor(_) | TypeKind::Vector(_) | TypeKind::Float(_)) {
        let condition = cx.operands(op).condition(0)?;
        let if_true = cx.operands(op).get(1)?;
        let if_false = cx.operands(op).get(2)?;
        let chosen = control::select(cx, condition, &if_true, &if_false)?;
        return cx.set_result(op, chosen);
    }
    lower_elementwise_on(cx, op, &op.operands, &mut |b, args| {
        // A complex element is two values.
        let (if_true, if_false) = args[1..].split_at(args.len() / 2);
        Ok(if_true.iter().zip(if_false).map(|(&x, &y)| b.select(args[0], x, y)).collect())
    })
}
