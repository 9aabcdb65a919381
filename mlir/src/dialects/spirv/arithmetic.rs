//! Arithmetic on numbers, vectors and cooperative matrices.

use super::cooperative::map_elements;
use super::same_type;
use super::types::is_cooperative;
use crate::dialects::arith::{self, Flags};
use crate::dialects::llvm::intrinsics::lower_to_pair;
use crate::dialects::prelude::*;
use crate::lower::divide;
use Binary::*;

/// An op whose result is a struct of a low and a high half.
const fn extended(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "lhs rhs", "$lhs , $rhs : type(result)", lower)
}

pub static OPS: &[OpDef] = &[
    same_type("spirv.IAdd", |cx, op| binary(cx, op, Add)),
    same_type("spirv.ISub", |cx, op| binary(cx, op, Sub)),
    same_type("spirv.IMul", |cx, op| binary(cx, op, Mul)),
    same_type("spirv.SDiv", |cx, op| binary(cx, op, DivS)),
    same_type("spirv.UDiv", |cx, op| binary(cx, op, DivU)),
    same_type("spirv.SRem", |cx, op| binary(cx, op, RemS)),
    same_type("spirv.UMod", |cx, op| binary(cx, op, RemU)),
    same_type("spirv.SMod", |cx, op| arith::on_ints(cx, op, divide::modulo)),
    same_type("spirv.SNegate", |cx, op| negate(cx, op, false)),
    same_type("spirv.FAdd", |cx, op| binary(cx, op, FAdd)),
    same_type("spirv.FSub", |cx, op| binary(cx, op, FSub)),
    same_type("spirv.FMul", |cx, op| binary(cx, op, FMul)),
    same_type("spirv.FDiv", |cx, op| binary(cx, op, FDiv)),
    same_type("spirv.FRem", |cx, op| binary(cx, op, FRem)),
    same_type("spirv.FMod", |cx, op| arith::on_floats(cx, op, float_modulo)),
    same_type("spirv.FNegate", |cx, op| negate(cx, op, true)),
    extended("spirv.IAddCarry", |cx, op| with_flag(cx, op, Add, arith::carry)),
    extended("spirv.ISubBorrow", |cx, op| with_flag(cx, op, Sub, arith::borrow)),
    extended("spirv.SMulExtended", |cx, op| full_product(cx, op, MulHighS)),
    extended("spirv.UMulExtended", |cx, op| full_product(cx, op, MulHighU)),
];

fn binary(cx: &mut Lowering, op: &Operation, binary: Binary) -> Result<()> {
    if is_cooperative(op.result_type()?) {
        let flags = Flags::of(op);
        map_elements(cx, op, binary.is_float(), |b, [x, y]| flags.binary(b, binary, x, y))
    } else if binary.is_float() {
        arith::float(cx, op, binary)
    } else {
        arith::integer(cx, op, binary)
    }
}

/// The magnitude of the least integer wraps round.
pub fn magnitude(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let flags = Flags::of(op);
    arith::on_ints(cx, op, |b, [x]| {
        let zero = b.int(b.type_of(x), 0);
        let negated = flags.binary(b, Sub, zero, x);
        let is_negative = b.compare(Compare::LtS, x, zero);
        b.select(is_negative, negated, x)
    })
}

fn negate(cx: &mut Lowering, op: &Operation, is_float: bool) -> Result<()> {
    let flags = Flags::of(op);
    let element = |b: &mut Builder, [x]: [Value; 1]| {
        if is_float {
            return b.unary(Unary::Neg, x);
        }
        let zero = b.int(b.type_of(x), 0);
        flags.binary(b, Sub, zero, x)
    };
    if is_cooperative(op.result_type()?) {
        return map_elements(cx, op, is_float, element);
    }
    arith::common_element(cx, op, is_float)?;
    lower_elementwise(cx, op, element)
}

/// The remainder that has the divisor's sign.
fn float_modulo(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let zero = b.number(b.type_of(x), 0.0);
    let remainder = b.binary(FRem, x, y);
    let with_divisors_sign = b.binary(CopySign, remainder, y);
    let signs_agree = b.compare(Compare::FEq, remainder, with_divisors_sign);
    let correction = b.select(signs_agree, zero, y);
    b.binary(FAdd, remainder, correction)
}

/// The second half is the carry or the borrow, as an integer of the operands' type.
fn with_flag(
    cx: &mut Lowering,
    op: &Operation,
    binary: Binary,
    flag: fn(&mut Builder, Value, Value) -> Value,
) -> Result<()> {
    lower_to_pair(cx, op, false, |b, [x, y]| {
        let is_set = flag(b, x, y);
        [b.binary(binary, x, y), b.bits(is_set, 0, b.type_of(x))]
    })
}

fn full_product(cx: &mut Lowering, op: &Operation, high: Binary) -> Result<()> {
    lower_to_pair(cx, op, false, |b, [x, y]| [b.mul(x, y), b.binary(high, x, y)])
}
