//! Bitwise ops, shifts and bit fields.

use super::{integer_operand, same_type};
use crate::dialects::arith::{Flags, integer, on_ints};
use crate::dialects::llvm::lower_as;
use crate::dialects::prelude::*;
use Binary::*;
use ir::Cause;

const fn shift_op(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "base amount", "$base , $amount : type($base,result) , type($amount)", lower)
}

const fn extract_op(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "base offset count", "$base , $offset , $count : type($base,result) , type($offset) , type($count)", lower)
}

pub static OPS: &[OpDef] = &[
    same_type("spirv.BitwiseAnd", |cx, op| integer(cx, op, And)),
    same_type("spirv.BitwiseOr", |cx, op| integer(cx, op, Or)),
    same_type("spirv.BitwiseXor", |cx, op| integer(cx, op, Xor)),
    same_type("spirv.Not", |cx, op| on_ints(cx, op, |b, [x]| b.not(x))),
    same_type("spirv.BitCount", |cx, op| lower_as(cx, op, "math.ctpop")),
    same_type("spirv.BitReverse", |cx, op| lower_as(cx, op, "llvm.intr.bitreverse")),
    shift_op("spirv.ShiftLeftLogical", |cx, op| shift(cx, op, Shl)),
    shift_op("spirv.ShiftRightArithmetic", |cx, op| shift(cx, op, ShrS)),
    shift_op("spirv.ShiftRightLogical", |cx, op| shift(cx, op, ShrU)),
    extract_op("spirv.BitFieldSExtract", |cx, op| extract_field(cx, op, ShrS)),
    extract_op("spirv.BitFieldUExtract", |cx, op| extract_field(cx, op, ShrU)),
    op(
        "spirv.BitFieldInsert",
        "base insert offset count",
        "$base , $insert , $offset , $count : type($base,$insert,result) , type($offset) , type($count)",
        insert_field,
    ),
];

fn integer_element(cx: &Lowering, op: &Operation, name: &str) -> Result<ir::Type> {
    let element = cx.operands(op).type_of(name)?.scalar()?;
    if element.is_float() { Err(cx.operands(op).mistyped(name, "integers")) } else { Ok(element) }
}

/// The amount is unsigned, and may have another width than the base.
fn shift(cx: &mut Lowering, op: &Operation, shift: Binary) -> Result<()> {
    let ty = integer_element(cx, op, "base")?;
    let amount_type = integer_element(cx, op, "amount")?;
    let flags = Flags::of(op);
    lower_elementwise(cx, op, |b, [base, mut amount]| {
        if amount_type.bits() > ty.bits() {
            // An over-wide amount must still be one after it is truncated.
            amount = b.with_constant(MinU, amount, ty.bits().into());
        }
        let amount = b.resize(amount, ty, false);
        flags.binary(b, shift, base, amount)
    })
}

/// The bits that an op's `offset` and `count` select. The values have the type of its `base`.
struct Field {
    offset: Value,
    /// The width less the count.
    spare_bits: Value,
    is_empty: Value,
    /// If so, the result is undefined.
    overhangs: Value,
}

impl Field {
    fn of(cx: &mut Lowering, op: &Operation) -> Result<Field> {
        let ty = integer_element(cx, op, "base")?;
        let offset = integer_operand(cx, op, "offset", false)?;
        let count = integer_operand(cx, op, "count", false)?;
        let b = &mut cx.b;
        let width = b.index(ty.bits().into());
        let end = b.add(offset, count);
        let larger = b.binary(MaxU, offset, count);
        let largest = b.binary(MaxU, larger, end);
        let spare_bits = b.sub(width, count);
        Ok(Field {
            offset: b.bits(offset, 0, ty),
            spare_bits: b.bits(spare_bits, 0, ty),
            is_empty: b.equals(count, 0),
            overhangs: b.compare(Compare::LtU, width, largest),
        })
    }
}

fn extract_field(cx: &mut Lowering, op: &Operation, shift_right: Binary) -> Result<()> {
    let field = Field::of(cx, op)?;
    lower_elementwise_on(cx, op, op.group("base"), &mut |b, args| {
        let bits_above = b.sub(field.spare_bits, field.offset);
        let at_top = b.binary(Shl, args[0], bits_above);
        let extracted = b.binary(shift_right, at_top, field.spare_bits);
        let zero = b.int(b.type_of(extracted), 0);
        let result = b.select(field.is_empty, zero, extracted);
        Ok(Values::from_elem(b.taint(result, field.overhangs, Cause::OverwideShift), 1))
    })
}

fn insert_field(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let field = Field::of(cx, op)?;
    op.require(cx.operands(op).type_of("insert")? == cx.operands(op).type_of("base")?, "needs values of one type")?;
    lower_elementwise_on(cx, op, &op.operands[..2], &mut |b, args| {
        let base = args[0];
        let ones = b.int(b.type_of(base), -1);
        let low_mask = b.binary(ShrU, ones, field.spare_bits);
        let mask = b.binary(Shl, low_mask, field.offset);
        let moved = b.binary(Shl, args[1], field.offset);
        let inserted = b.and(moved, mask);
        let outside = b.not(mask);
        let kept = b.and(base, outside);
        let merged = b.or(kept, inserted);
        let result = b.select(field.is_empty, base, merged);
        Ok(Values::from_elem(b.taint(result, field.overhangs, Cause::OverwideShift), 1))
    })
}
