//! AMD's dot products of the numbers that share a register.

use super::{check_target, check_target_format};
use crate::dialects::arith::saturate::saturated;
use crate::dialects::prelude::*;
use ir::Generation::*;
use ir::{Chips, Type};

/// The older chips that have dot products at all.
const BEFORE_RDNA3: Chips = Chips::between(Vega20, Cdna4).or(Chips::only(Rdna2));
/// The chips whose instructions take a sign for each operand.
pub const MIXED_SIGNS: Chips = Chips::between(Rdna3, Gfx125);

/// Sets the op's result to the dot product of `a` and `b`, plus its third operand.
pub fn lower(cx: &mut Lowering, op: &Operation, [a, b]: [Vec<Value>; 2], signed: [bool; 2]) -> Result<()> {
    let addend = cx.operands(op).scalar(2)?;
    op.require(!a.is_empty() && a.len() == b.len(), "needs two vectors of one length")?;
    let input = cx.b.type_of(a[0]);
    let output = cx.b.type_of(addend);
    let chips = match input {
        Type::Float(format) if format.bits() == 8 => Chips::only(Rdna4),
        Type::BF16 if output == Type::F32 => Chips::between(Rdna3, Rdna4).or(Chips::only(Cdna4)),
        Type::I16 => BEFORE_RDNA3,
        _ if output.bits() == 16 => Chips::between(Rdna3, Rdna4),
        _ if signed[0] != signed[1] => MIXED_SIGNS,
        Type::F16 => BEFORE_RDNA3.or(Chips::between(Rdna3, Rdna4)),
        _ => BEFORE_RDNA3.or(MIXED_SIGNS),
    };
    check_target(cx, op, chips);
    check_target_format(cx, op, input);
    if op.flag("clamp") && (output.is_float() || signed == [false; 2]) {
        return Err(op.unsupported("with `clamp` on anything but signed integers"));
    }
    let wide = output.arithmetic();
    let builder = &mut cx.b;
    let multiply = if wide.is_float() { Binary::FMul } else { Binary::Mul };
    let add = if wide.is_float() { Binary::FAdd } else { Binary::Add };
    let mut sum = builder.constant(wide, 0);
    for (&x, &y) in a.iter().zip(&b) {
        let x = builder.resize(x, wide, signed[0]);
        let y = builder.resize(y, wide, signed[1]);
        let product = builder.binary(multiply, x, y);
        sum = builder.binary(add, sum, product);
    }
    let addend = builder.widen(addend, true);
    let total = if op.flag("clamp") {
        saturated(builder, Binary::Add, true, sum, addend)
    } else {
        builder.binary(add, sum, addend)
    };
    let total = builder.resize(total, output, true);
    cx.set_result(op, total)
}
