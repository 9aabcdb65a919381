//! The `complex` dialect. A complex number is two scalars, and arithmetic is in `f32` or `f64`.

mod math;

pub use math::{arithmetic, hypotenuse};

use super::arith::constant;
use super::prelude::*;
use math::{Complex, Math};

const UNARY: &str = "$operand clauses : type($operand,result)";
const BINARY: &str = "$lhs , $rhs clauses : type($lhs,$rhs,result)";
const COMPARE: &str = "$lhs , $rhs : type($lhs,$rhs) result:i1";

const fn unary(name: &'static str, lower: super::LowerFn) -> OpDef {
    op(name, "operand", UNARY, lower)
}

const fn binary(name: &'static str, lower: super::LowerFn) -> OpDef {
    op(name, "lhs rhs", BINARY, lower)
}

pub static OPS: &[OpDef] = &[
    op("complex.constant", "", "$value : type(result)", constant),
    op("complex.create", "re im", "$re , $im : type(result)", create),
    op("complex.bitcast", "operand", "$operand : type($operand) to type(result)", bitcast),
    custom("complex.re", "operand", parse_real, |cx, op| apply(cx, op, |_, [z]| [z[0]])),
    custom("complex.im", "operand", parse_real, |cx, op| apply(cx, op, |_, [z]| [z[1]])),
    custom("complex.abs", "operand", parse_real, |cx, op| apply(cx, op, |m, [z]| [m.magnitude(z)])),
    custom("complex.angle", "operand", parse_real, |cx, op| apply(cx, op, |m, [z]| [m.angle(z)])),
    op("complex.eq", "lhs rhs", COMPARE, |cx, op| apply(cx, op, |m, [z, w]| [m.equal(z, w)])),
    op("complex.neq", "lhs rhs", COMPARE, |cx, op| {
        apply(cx, op, |m, [z, w]| {
            let equal = m.equal(z, w);
            [m.b.not(equal)]
        })
    }),
    binary("complex.add", |cx, op| apply(cx, op, |m, [z, w]| m.partwise(Binary::FAdd, z, w))),
    binary("complex.sub", |cx, op| apply(cx, op, |m, [z, w]| m.partwise(Binary::FSub, z, w))),
    binary("complex.mul", |cx, op| apply(cx, op, |m, [z, w]| m.mul(z, w))),
    binary("complex.div", |cx, op| apply(cx, op, |m, [z, w]| m.div(z, w))),
    binary("complex.pow", |cx, op| apply(cx, op, |m, [z, w]| m.pow(z, w))),
    binary("complex.atan2", |cx, op| apply(cx, op, |m, [z, w]| m.atan2(z, w))),
    op("complex.powi", "lhs rhs", "$lhs , $rhs clauses : type($lhs,result) , type($rhs)", |cx, op| {
        apply(cx, op, |m, [z, w]| m.pow(z, w))
    }),
    unary("complex.neg", |cx, op| apply(cx, op, |m, [z]| z.map(|part| m.neg(part)))),
    unary("complex.conj", |cx, op| apply(cx, op, |m, [z]| [z[0], m.neg(z[1])])),
    unary("complex.sign", |cx, op| apply(cx, op, |m, [z]| m.sign(z))),
    unary("complex.sqrt", |cx, op| apply(cx, op, |m, [z]| m.sqrt(z))),
    unary("complex.rsqrt", |cx, op| apply(cx, op, |m, [z]| m.rsqrt(z))),
    unary("complex.exp", |cx, op| apply(cx, op, |m, [z]| m.exp(z))),
    unary("complex.expm1", |cx, op| apply(cx, op, |m, [z]| m.expm1(z))),
    unary("complex.log", |cx, op| apply(cx, op, |m, [z]| m.log(z))),
    unary("complex.log1p", |cx, op| apply(cx, op, |m, [z]| m.log1p(z))),
    unary("complex.sin", |cx, op| apply(cx, op, |m, [z]| m.sin(z))),
    unary("complex.cos", |cx, op| apply(cx, op, |m, [z]| m.cos(z))),
    unary("complex.tan", |cx, op| apply(cx, op, |m, [z]| m.tan(z))),
    unary("complex.tanh", |cx, op| apply(cx, op, |m, [z]| m.tanh(z))),
];

/// An op whose result has the type of a part.
fn parse_real(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$operand clauses : type($operand)")?;
    let ty = p.type_of(state.group("operand")[0])?;
    let TypeKind::Complex(part) = ty.element().kind() else { return Err(Error::invalid("a complex type is needed")) };
    state.result_types.push(ty.with_element(part.clone()));
    Ok(())
}

fn create(cx: &mut Lowering, op: &Operation) -> Result<()> {
    cx.set_result(op, vec![cx.operands(op).scalar("re")?, cx.operands(op).scalar("im")?])
}

fn bitcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let values = cx.operands(op).elements(0)?;
    let from = cx.operands(op).type_of(0)?.scalar()?;
    let to = op.result_type()?.scalar()?;
    let bits = cx.budget.scalar_count(op.result_type()?)? * to.bits() as usize;
    op.require(bits == values.len() * from.bits() as usize, "must keep the number of bits")?;
    let recast = super::hardware::packed::reinterpret_bits(&mut cx.b, &values, to);
    cx.set_result(op, recast)
}

/// Lowers an op on `N` complex numbers. An integer exponent becomes one with no imaginary part.
fn apply<const N: usize, const M: usize>(
    cx: &mut Lowering,
    op: &Operation,
    compute: fn(&mut Math, [Complex; N]) -> [Value; M],
) -> Result<()> {
    let first = cx.operands(op).type_of(0)?;
    let narrow = first.scalar()?;
    let result = op.result_type()?.scalar()?;
    let takes_integer = &*op.name == "complex.powi";
    let has_right_type = |id: &ValueId| {
        cx.operands(op).type_of(*id).is_ok_and(|ty| ty == first || takes_integer && ty.scalar_count() == Some(1))
    };
    let is_complex = matches!(first.element().kind(), TypeKind::Complex(_)) && narrow.is_float();
    op.require(
        is_complex && op.operands.len() == N && op.operands.iter().all(has_right_type),
        "needs complex floats of one type",
    )?;
    lower_elementwise_on(cx, op, &op.operands, &mut |b, args| {
        let mut math = Math { b, ty: narrow.arithmetic() };
        let zero = math.number(0.0);
        let mut part = |at: usize| args.get(at).map_or(zero, |&value| math.b.resize(value, math.ty, true));
        let operands = std::array::from_fn(|number| [part(2 * number), part(2 * number + 1)]);
        Ok(compute(&mut math, operands).into_iter().map(|value| math.b.resize(value, result, true)).collect())
    })
}
