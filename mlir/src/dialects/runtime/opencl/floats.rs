//! OpenCL's functions on floats.

use crate::dialects::arith::saturate::clamp;
use crate::dialects::arith::{float_math, on_floats, on_vectors};
use crate::dialects::prelude::*;
use crate::dialects::runtime::libm;
use Binary::*;

pub fn float_function(name: &str) -> Option<LowerFn> {
    Some(match name {
        "min" => libm::find("fmin")?,
        "max" => libm::find("fmax")?,
        "clamp" => |cx, op| on_floats(cx, op, |b, operands| clamp(b, [MaxNum, MinNum], operands)),
        "mix" => |cx, op| {
            on_floats(cx, op, |b, [x, y, share]| {
                let difference = b.binary(FSub, y, x);
                b.fma(difference, share, x)
            })
        },
        "step" => |cx, op| on_floats(cx, op, float_math::step),
        "degrees" => |cx, op| on_floats(cx, op, |b, [x]| float_math::times(b, x, 1f64.to_degrees())),
        "radians" => |cx, op| on_floats(cx, op, |b, [x]| float_math::times(b, x, 1f64.to_radians())),
        "dot" => |cx, op| on_vectors(cx, op, |b, [x, y]| vec![dot(b, x, y)]),
        "length" | "fast_length" => |cx, op| on_vectors(cx, op, |b, [x]| vec![length(b, x)]),
        "distance" | "fast_distance" => |cx, op| on_vectors(cx, op, distance),
        "normalize" | "fast_normalize" => |cx, op| on_vectors(cx, op, normalize),
        "cross" => |cx, op| {
            op.require(
                matches!(cx.operands(op).type_of(0)?.shape(), [3 | 4]),
                "needs vectors of three or four components",
            )?;
            on_vectors(cx, op, cross)
        },
        "isnan" => |cx, op| classify(cx, op, "isnan"),
        "isinf" => |cx, op| classify(cx, op, "isinf"),
        "isfinite" => |cx, op| classify(cx, op, "isfinite"),
        "signbit" => |cx, op| classify(cx, op, "signbit"),
        _ => libm::find(name)?,
    })
}

/// Lowers C's test `name`. For a vector, OpenCL gives -1 where C gives 1.
fn classify(cx: &mut Lowering, op: &Operation, name: &str) -> Result<()> {
    libm::find(name).expect("libm has it")(cx, op)?;
    let sign = if op.result_type()?.is_vector() { -1 } else { 1 };
    let result = cx.values.get(op.results[0].id)?.map(&mut |holds| cx.b.with_constant(Mul, holds, sign));
    cx.set_result(op, result)
}

fn dot(b: &mut Builder, x: &[Value], y: &[Value]) -> Value {
    let zero = b.number(b.type_of(x[0]), 0.0);
    x.iter().zip(y).fold(zero, |sum, (&x, &y)| b.fma(x, y, sum))
}

fn length(b: &mut Builder, x: &[Value]) -> Value {
    let square = dot(b, x, x);
    b.unary(Unary::Sqrt, square)
}

fn distance(b: &mut Builder, [x, y]: [&[Value]; 2]) -> Vec<Value> {
    let between = float_math::difference(b, x, y);
    vec![length(b, &between)]
}

/// A vector of zeros is left as it is.
fn normalize(b: &mut Builder, [x]: [&[Value]; 1]) -> Vec<Value> {
    let length = length(b, x);
    let zero = b.number(b.type_of(length), 0.0);
    let is_zero = b.compare(Compare::FEq, length, zero);
    let scale = |&component: &Value| {
        let scaled = b.binary(FDiv, component, length);
        b.select(is_zero, component, scaled)
    };
    x.iter().map(scale).collect()
}

/// A fourth component is zero.
fn cross(b: &mut Builder, [x, y]: [&[Value]; 2]) -> Vec<Value> {
    let mut product = float_math::cross(b, [x, y]);
    product.resize(x.len(), b.number(b.type_of(x[0]), 0.0));
    product
}
