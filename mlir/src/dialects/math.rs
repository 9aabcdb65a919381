//! The `math` dialect.

use super::arith::{UNARY, binary, common_element, float, is_tiny, on_floats, on_ints};
use super::prelude::*;

const TEST: &str = "$operand clauses : type($operand) result:mask($operand)";

const fn unary(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "operand", UNARY, lower)
}

pub static OPS: &[OpDef] = &[
    unary("math.absf", |cx, op| function(cx, op, Unary::Abs)),
    unary("math.acos", |cx, op| function(cx, op, Unary::Acos)),
    unary("math.acosh", |cx, op| function(cx, op, Unary::Acosh)),
    unary("math.asin", |cx, op| function(cx, op, Unary::Asin)),
    unary("math.asinh", |cx, op| function(cx, op, Unary::Asinh)),
    unary("math.atan", |cx, op| function(cx, op, Unary::Atan)),
    unary("math.atanh", |cx, op| function(cx, op, Unary::Atanh)),
    unary("math.cbrt", |cx, op| function(cx, op, Unary::Cbrt)),
    unary("math.ceil", |cx, op| function(cx, op, Unary::Ceil)),
    unary("math.cos", |cx, op| function(cx, op, Unary::Cos)),
    unary("math.cosh", |cx, op| function(cx, op, Unary::Cosh)),
    unary("math.erf", |cx, op| function(cx, op, Unary::Erf)),
    unary("math.erfc", |cx, op| function(cx, op, Unary::Erfc)),
    unary("math.exp", |cx, op| function(cx, op, Unary::Exp)),
    unary("math.exp2", |cx, op| function(cx, op, Unary::Exp2)),
    unary("math.expm1", |cx, op| function(cx, op, Unary::Expm1)),
    unary("math.floor", |cx, op| function(cx, op, Unary::Floor)),
    unary("math.log", |cx, op| function(cx, op, Unary::Log)),
    unary("math.log10", |cx, op| function(cx, op, Unary::Log10)),
    unary("math.log1p", |cx, op| function(cx, op, Unary::Log1p)),
    unary("math.log2", |cx, op| function(cx, op, Unary::Log2)),
    unary("math.round", |cx, op| function(cx, op, Unary::Round)),
    unary("math.roundeven", |cx, op| function(cx, op, Unary::RoundEven)),
    unary("math.rsqrt", |cx, op| function(cx, op, Unary::Rsqrt)),
    unary("math.sin", |cx, op| function(cx, op, Unary::Sin)),
    unary("math.sinh", |cx, op| function(cx, op, Unary::Sinh)),
    unary("math.sqrt", |cx, op| function(cx, op, Unary::Sqrt)),
    unary("math.tan", |cx, op| function(cx, op, Unary::Tan)),
    unary("math.tanh", |cx, op| function(cx, op, Unary::Tanh)),
    unary("math.trunc", |cx, op| function(cx, op, Unary::Trunc)),
    unary("math.ctlz", |cx, op| function(cx, op, Unary::LeadingZeros)),
    unary("math.cttz", |cx, op| function(cx, op, Unary::TrailingZeros)),
    unary("math.ctpop", |cx, op| function(cx, op, Unary::CountOnes)),
    unary("math.absi", |cx, op| on_ints(cx, op, absolute)),
    binary("math.atan2", |cx, op| float(cx, op, Binary::Atan2)),
    binary("math.copysign", |cx, op| float(cx, op, Binary::CopySign)),
    binary("math.powf", |cx, op| float(cx, op, Binary::Pow)),
    binary("math.ipowi", |cx, op| on_ints(cx, op, integer_power)),
    op("math.fpowi", "lhs rhs", "$lhs , $rhs clauses : type($lhs,result) , type($rhs)", float_power),
    op("math.fma", "a b c", "$a , $b , $c clauses : type($a,$b,$c,result)", |cx, op| {
        on_floats(cx, op, |b, [x, y, z]| b.fma(x, y, z))
    }),
    op("math.clampf", "value min max", "$value to [ $min , $max ] clauses : type($value,$min,$max,result)", clamp),
    op("math.sincos", "operand", "$operand clauses : type($operand,result,result)", sine_and_cosine),
    op("math.isnan", "operand", TEST, |cx, op| on_floats(cx, op, is_nan)),
    op("math.isinf", "operand", TEST, |cx, op| on_floats(cx, op, |b, [x]| against_infinity(b, Compare::FEq, x))),
    op("math.isfinite", "operand", TEST, |cx, op| on_floats(cx, op, |b, [x]| against_infinity(b, Compare::FLt, x))),
    op("math.isnormal", "operand", TEST, |cx, op| on_floats(cx, op, is_normal)),
];

fn function(cx: &mut Lowering, op: &Operation, unary: Unary) -> Result<()> {
    common_element(cx, op, unary.is_float())?;
    lower_integer_elementwise(cx, op, |b, [x]| b.unary(unary, x))
}

pub fn absolute(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let zero = b.int(b.type_of(x), 0);
    let negated = b.sub(zero, x);
    b.binary(Binary::MaxS, x, negated)
}

fn clamp(cx: &mut Lowering, op: &Operation) -> Result<()> {
    on_floats(cx, op, |b, [x, least, most]| {
        let capped = b.binary(Binary::Minimum, x, most);
        b.binary(Binary::Maximum, capped, least)
    })
}

fn sine_and_cosine(cx: &mut Lowering, op: &Operation) -> Result<()> {
    common_element(cx, op, true)?;
    lower_elementwise_on(cx, op, &op.operands, &mut |b, x| {
        Ok([Unary::Sin, Unary::Cos].iter().map(|&f| b.unary(f, x[0])).collect())
    })
}

fn is_nan(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let is_number = b.compare(Compare::FEq, x, x);
    b.not(is_number)
}

fn against_infinity(b: &mut Builder, test: Compare, x: Value) -> Value {
    let wide = b.widen(x, true);
    let magnitude = b.unary(Unary::Abs, wide);
    let infinity = b.number(b.type_of(wide), f64::INFINITY);
    b.compare(test, magnitude, infinity)
}

fn is_normal(b: &mut Builder, [x]: [Value; 1]) -> Value {
    let finite = against_infinity(b, Compare::FLt, x);
    let tiny = is_tiny(b, x);
    let large_enough = b.not(tiny);
    b.and(finite, large_enough)
}

/// `base` to the absolute value of `exponent`, by squaring, and whether the exponent is negative.
fn power(b: &mut Builder, multiply: Binary, base: Value, exponent: Value) -> (Value, Value) {
    let magnitude = absolute(b, [exponent]);
    let zero = b.int(b.type_of(exponent), 0);
    let steps =
        b.as_constant(magnitude).map_or(b.type_of(magnitude).bits(), |magnitude| u64::BITS - magnitude.leading_zeros());
    let mut product = b.number(b.type_of(base), 1.0);
    let mut square = base;
    for bit in 0..steps {
        let is_set = b.bits(magnitude, bit, ir::Type::BOOL);
        let more = b.binary(multiply, product, square);
        product = b.select(is_set, more, product);
        square = b.binary(multiply, square, square);
    }
    (product, b.compare(Compare::LtS, exponent, zero))
}

fn integer_power(b: &mut Builder, [base, exponent]: [Value; 2]) -> Value {
    let (product, negative) = power(b, Binary::Mul, base, exponent);
    let one = b.int(b.type_of(base), 1);
    let zero = b.int(b.type_of(base), 0);
    // With a negative exponent the result is 0, unless the base is 1 or -1, or it is 0 and the division faults.
    let divisor = b.select(negative, base, one);
    let inverse = b.checked_binary(Binary::DivS, one, divisor);
    let vanishes = b.equals(inverse, 0);
    b.select(vanishes, zero, product)
}

fn float_power(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let base_type = cx.operands(op).type_of(0)?.scalar()?;
    let exponent_type = cx.operands(op).type_of(1)?.scalar()?;
    op.require(base_type.is_float() && !exponent_type.is_float(), "needs a float and an integer")?;
    lower_elementwise(cx, op, |b, [base, exponent]| {
        let wide = b.widen(base, true);
        let (product, negative) = power(b, Binary::FMul, wide, exponent);
        let one = b.number(b.type_of(wide), 1.0);
        let inverse = b.binary(Binary::FDiv, one, product);
        let result = b.select(negative, inverse, product);
        b.resize(result, b.type_of(base), true)
    })
}
