//! OpenCL's functions on integers.

use crate::dialects::arith::saturate::{clamp, saturated};
use crate::dialects::arith::{self, on_ints};
use crate::dialects::hardware::{bit_ops, set_integer_result};
use crate::dialects::llvm::intrinsics;
use crate::dialects::llvm::intrinsics::on_integer;
use crate::dialects::math;
use crate::dialects::prelude::*;
use crate::dialects::runtime::libm;
use Binary::*;

pub fn integer_function(cx: &mut Lowering, op: &Operation, name: &str, signed: bool) -> Option<Result<()>> {
    let [max, min, high] = if signed { [MaxS, MinS, MulHighS] } else { [MaxU, MinU, MulHighU] };
    let low_product = |b: &mut Builder, x, y| {
        let product = bit_ops::product_24(b, x, y, signed);
        b.bits(product, 0, b.type_of(x))
    };
    Some(match name {
        "min" => arith::integer(cx, op, min),
        "max" => arith::integer(cx, op, max),
        "mul_hi" => arith::integer(cx, op, high),
        "clamp" => on_ints(cx, op, |b, operands| clamp(b, [max, min], operands)),
        "abs" => on_integer(cx, op, |b, x| if signed { math::absolute(b, [x]) } else { x }),
        "abs_diff" => on_ints(cx, op, |b, [x, y]| bit_ops::distance(b, x, y, signed)),
        "add_sat" => on_ints(cx, op, |b, [x, y]| saturated(b, Add, signed, x, y)),
        "sub_sat" => on_ints(cx, op, |b, [x, y]| saturated(b, Sub, signed, x, y)),
        "hadd" | "rhadd" => libm::average(cx, op, signed, name == "rhadd"),
        "mul24" => on_ints(cx, op, |b, [x, y]| low_product(b, x, y)),
        "mad24" | "mad_hi" => on_ints(cx, op, |b, [x, y, z]| {
            let product = if name == "mad24" { low_product(b, x, y) } else { b.binary(high, x, y) };
            b.add(product, z)
        }),
        "bitselect" => on_ints(cx, op, |b, inputs| bit_ops::truth_table(b, inputs, 0b1101_1000)),
        "rotate" => on_ints(cx, op, |b, [x, amount]| {
            let width = i64::from(b.type_of(x).bits());
            let opposite = b.with_constant(Mul, amount, -1);
            let [left, right] = [(Shl, amount), (ShrU, opposite)].map(|(shift, by)| {
                let by = b.with_constant(And, by, width - 1);
                b.binary(shift, x, by)
            });
            b.or(left, right)
        }),
        "popcount" => intrinsics::find("ctpop")?(cx, op),
        "clz" => intrinsics::find("ctlz")?(cx, op),
        "ctz" => intrinsics::find("cttz")?(cx, op),
        "any" | "all" => cx.operands(op).elements(0usize).and_then(|lanes| {
            let b = &mut cx.b;
            let joined = lanes.iter().copied().reduce(|x, y| b.binary(if name == "any" { Or } else { And }, x, y));
            let top = joined.map(|joined| b.bits(joined, b.type_of(joined).bits() - 1, ir::Type::BOOL));
            set_integer_result(cx, op, top.ok_or_else(|| op.invalid("needs a number"))?)
        }),
        _ => return None,
    })
}
