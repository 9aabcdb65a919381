//! Conversions between numbers, and casts to and from pointers.

use super::cooperative::map_elements;
use super::types::{Components, PointerType, is_cooperative};
use crate::dialects::arith::Class::{Float, Int};
use crate::dialects::arith::saturate::clamped_integer;
use crate::dialects::arith::{self, Class, RoundingMode};
use crate::dialects::llvm::lower_as;
use crate::dialects::prelude::*;
use crate::dialects::vector::elements;

const fn cast(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "source", "$source : type($source) to type(result)", lower)
}

pub static OPS: &[OpDef] = &[
    cast("spirv.ConvertFToS", |cx, op| convert(cx, op, [Float, Int], true)),
    cast("spirv.ConvertFToU", |cx, op| convert(cx, op, [Float, Int], false)),
    cast("spirv.ConvertSToF", |cx, op| convert(cx, op, [Int, Float], true)),
    cast("spirv.ConvertUToF", |cx, op| convert(cx, op, [Int, Float], false)),
    cast("spirv.SConvert", |cx, op| convert(cx, op, [Int, Int], true)),
    cast("spirv.UConvert", |cx, op| convert(cx, op, [Int, Int], false)),
    cast("spirv.FConvert", convert_float),
    cast("spirv.SatConvertSToU", |cx, op| saturate(cx, op, true)),
    cast("spirv.SatConvertUToS", |cx, op| saturate(cx, op, false)),
    cast("spirv.INTEL.ConvertFToBF16", |cx, op| {
        let mode = rounding(op)?.unwrap_or(RoundingMode::NearestEven);
        arith::on_floats(cx, op, |b, [x]| {
            let narrow = mode.narrow(b, x, ir::Type::BF16);
            b.bits(narrow, 0, ir::Type::I16)
        })
    }),
    cast("spirv.INTEL.ConvertBF16ToF", |cx, op| {
        arith::on_ints(cx, op, |b, [x]| {
            let narrow = b.bits(x, 0, ir::Type::BF16);
            b.widen(narrow, true)
        })
    }),
    cast("spirv.Bitcast", bitcast),
    cast("spirv.ConvertPtrToU", |cx, op| lower_as(cx, op, "llvm.ptrtoint")),
    cast("spirv.ConvertUToPtr", from_address),
    cast("spirv.PtrCastToGeneric", cast_pointer),
    cast("spirv.GenericCastToPtr", cast_pointer),
];

fn rounding(op: &Operation) -> Result<Option<RoundingMode>> {
    op.optional_attr("fp_rounding_mode", |mode| match mode.keyword()? {
        "RTE" => Some(RoundingMode::NearestEven),
        "RTZ" => Some(RoundingMode::TowardZero),
        "RTP" => Some(RoundingMode::Upward),
        "RTN" => Some(RoundingMode::Downward),
        _ => None,
    })
}

fn convert(cx: &mut Lowering, op: &Operation, [from, to]: [Class; 2], signed: bool) -> Result<()> {
    let usual_rounding = if to == Float { RoundingMode::NearestEven } else { RoundingMode::TowardZero };
    if rounding(op)?.is_some_and(|mode| mode != usual_rounding) {
        return Err(op.unsupported(format!("with the rounding mode `{}`", op.keyword("fp_rounding_mode")?)));
    }
    if !is_cooperative(op.result_type()?) {
        return arith::convert(cx, op, [from, to], signed);
    }
    let scalar = Components::of(cx, op, op.result_type()?)?.scalar;
    op.require(scalar.is_float() == (to == Float), "cannot give this type")?;
    map_elements(cx, op, from == Float, |b, [x]| b.resize(x, scalar, signed))
}

fn convert_float(cx: &mut Lowering, op: &Operation) -> Result<()> {
    match rounding(op)? {
        Some(mode) if !is_cooperative(op.result_type()?) => arith::round_as(cx, op, mode),
        _ => convert(cx, op, [Float, Float], true),
    }
}

/// Converts between a signed and an unsigned integer, to the nearest value that the result can hold.
fn saturate(cx: &mut Lowering, op: &Operation, from_signed: bool) -> Result<()> {
    let to = op.result_type()?.scalar()?;
    op.require(!to.is_float(), "gives integers")?;
    arith::on_ints(cx, op, |b, [x]| clamped_integer(b, x, from_signed, to, !from_signed))
}

fn bitcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let from = cx.operands(op).type_of("source")?;
    let to = op.result_type()?;
    match (PointerType::of(from), PointerType::of(to)) {
        (Some(_), Some(_)) => cast_pointer(cx, op),
        (Some(_), None) => lower_as(cx, op, "llvm.ptrtoint"),
        (None, Some(_)) => from_address(cx, op),
        (None, None) if is_cooperative(to) => {
            let from = Components::of(cx, op, from)?.scalar;
            let to = Components::of(cx, op, to)?.scalar;
            op.require(from.bits() == to.bits(), "needs types of one width")?;
            map_elements(cx, op, from.is_float(), |b, [x]| b.bits(x, 0, to))
        }
        (None, None) => elements::bitcast(cx, op),
    }
}

/// A pointer keeps its buffer, so it reaches the same memory through any storage class.
fn cast_pointer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let space = PointerType::of_result(op)?.space();
    cx.set_result(op, Pointer { space, ..cx.operands(op).pointer("source")? })
}

fn from_address(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let space = PointerType::of_result(op)?.space();
    if cx.operands(op).type_of("source")?.scalar()? != ir::Type::I64 {
        return Err(op.unsupported("on an address that is not one `i64`"));
    }
    let address = cx.operands(op).index("source")?;
    let pointer = Pointer::from_address(&mut cx.b, address, space);
    cx.set_result(op, pointer)
}
