//! The intrinsics that have no `llvm.intr` op, or other operands than their op has.

use super::masked::{self, MaskedAddressing};
use super::operands::{lower_to_pair, operand_type};
use super::{assertions, vectors};
use crate::dialects::arith;
use crate::dialects::arith::RoundingMode;
use crate::dialects::arith::float_math::{frexp, modf};
use crate::dialects::arith::saturate::saturated_integer;
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::{clock, full_name, lanes, respelled};
use crate::dialects::llvm::{constant, pointer};
use crate::dialects::prelude::*;

/// What lowers a call of `llvm.{stem}`, whose name may go on with types.
pub fn find(stem: &str) -> Option<LowerFn> {
    Some(match stem {
        "dbg" | "donothing" | "sideeffect" | "fake.use" | "invariant.end" | "var.annotation" | "pseudoprobe" => {
            |_, _| Ok(())
        }
        "ssa.copy"
        | "arithmetic.fence"
        | "annotation"
        | "ptr.annotation"
        | "expect.with.probability"
        | "launder.invariant.group"
        | "strip.invariant.group" => |cx, op| cx.set_result(op, cx.operands(op).get(0)?),
        "readcyclecounter" | "readsteadycounter" => clock::intrinsic,
        "is.constant" | "invariant.start" | "experimental.convergence" => constant::zero,
        "debugtrap" | "ubsantrap" => assertions::trap,
        "objectsize" => unknown_size,
        "ptrmask" => mask_pointer,
        "read_register" => read_exec,
        "canonicalize" => |cx, op| {
            let one = cx.b.number(operand_type(cx, op, 1, true)?, 1.0);
            lower_elementwise(cx, op, |b, [x]| b.binary(Binary::FMul, x, one))
        },
        "frexp" => |cx, op| lower_to_pair(cx, op, true, |b, [x]| frexp(b, x)),
        "modf" => |cx, op| lower_to_pair(cx, op, true, |b, [x]| modf(b, x)),
        "fptosi.sat" => |cx, op| saturating_conversion(cx, op, true),
        "fptoui.sat" => |cx, op| saturating_conversion(cx, op, false),
        "fptrunc.round" => round_by_metadata,
        "convert.to.fp16" => |cx, op| {
            lower_elementwise(cx, op, |b, [x]| {
                let half = b.resize(x, ir::Type::F16, true);
                b.bits(half, 0, ir::Type::I16)
            })
        },
        "convert.from.fp16" => |cx, op| {
            let ty = op.result_type()?.scalar()?;
            lower_elementwise(cx, op, |b, [x]| {
                let half = b.bits(x, 0, ir::Type::F16);
                b.resize(half, ty, true)
            })
        },
        "vector.reverse" => |cx, op| {
            let reversed: Vec<Value> = cx.operands(op).elements(0)?.iter().rev().copied().collect();
            cx.set_result(op, reversed)
        },
        "vector.extract" => vectors::extract_subvector,
        "vector.insert" => vectors::insert_subvector,
        "masked.load" => |cx, op| masked_access(cx, op, 1, masked::load, MaskedAddressing::Consecutive),
        "masked.gather" => |cx, op| masked_access(cx, op, 1, masked::load, MaskedAddressing::Scattered),
        "masked.store" => |cx, op| masked_access(cx, op, 2, masked::store, MaskedAddressing::Consecutive),
        "masked.scatter" => |cx, op| masked_access(cx, op, 2, masked::store, MaskedAddressing::Scattered),
        "experimental.constrained" => constrained,
        _ => return None,
    })
}

/// `llvm.objectsize` of an unknown object is 0 if the call asks for a minimum, and otherwise -1.
fn unknown_size(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let wants_most = cx.b.not(cx.operands(op).condition(1)?);
    let size = cx.b.resize(wants_most, op.result_type()?.scalar()?, true);
    cx.set_result(op, size)
}

/// Every buffer is aligned enough, so the mask applies to the offset.
fn mask_pointer(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let start = cx.operands(op).pointer(0)?;
    let mask = cx.b.resize(cx.operands(op).scalar(1)?, ir::Type::I64, true);
    let masked = Pointer { offset: cx.b.and(start.offset, mask), ..start };
    cx.set_result(op, pointer::pointer_val(vec![masked], op.result_type()?))
}

/// AMD's device library reads only `exec`, or its low half.
fn read_exec(cx: &mut Lowering, op: &Operation) -> Result<()> {
    match op.attr("metadata").and_then(Attr::array).and_then(|names| names.first()?.text()) {
        Some("exec" | "exec_lo") => read_register(cx, op, ir::Chips::AMD, lanes::active),
        _ => Err(op.unsupported("of a register other than `exec`")),
    }
}

fn saturating_conversion(cx: &mut Lowering, op: &Operation, signed: bool) -> Result<()> {
    operand_type(cx, op, 1, true)?;
    let to = op.result_type()?.scalar()?;
    op.require(!to.is_float(), "gives an integer")?;
    lower_elementwise(cx, op, |b, [x]| saturated_integer(b, x, to, signed))
}

/// The rounding mode that a call's metadata names.
fn rounding_mode(op: &Operation) -> RoundingMode {
    let words = op.attr("metadata").and_then(Attr::array).unwrap_or_default();
    match words.iter().filter_map(Attr::text).find(|word| word.starts_with("round.")) {
        Some("round.downward") => RoundingMode::Downward,
        Some("round.upward") => RoundingMode::Upward,
        Some("round.towardzero") => RoundingMode::TowardZero,
        Some("round.tonearestaway") => RoundingMode::NearestAway,
        _ => RoundingMode::NearestEven,
    }
}

fn round_by_metadata(cx: &mut Lowering, op: &Operation) -> Result<()> {
    arith::round_as(cx, op, rounding_mode(op))
}

/// A constrained op that rounds to nearest is the plain one, as a GPU has no floating-point exceptions.
fn constrained(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = full_name(op).split('.').nth(3).unwrap_or_default();
    let lower = ["llvm", "llvm.intr"].iter().find_map(|dialect| registry().lowering_of(&format!("{dialect}.{name}")));
    match lower {
        _ if name == "fptrunc" => round_by_metadata(cx, op),
        Some(lower) if rounding_mode(op) == RoundingMode::NearestEven && name != "fcmp" => lower(cx, op),
        _ => Err(op.unsupported(format!("of `{}`", full_name(op)))),
    }
}

/// Before LLVM 22, a masked access has its alignment as the operand at `position`.
fn masked_access(
    cx: &mut Lowering,
    op: &Operation,
    position: usize,
    lower: fn(&mut Lowering, &Operation, MaskedAddressing) -> Result<()>,
    addressing: MaskedAddressing,
) -> Result<()> {
    if op.operands.len() != 4 {
        return lower(cx, op, addressing);
    }
    let alignment = cx.b.as_int(cx.operands(op).scalar(position)?).unwrap_or(1);
    let operands = [&op.operands[..position], &op.operands[position + 1..]].concat();
    let attributes = vec![("alignment", Attr::Int(alignment, None))];
    lower(cx, &respelled(op, "llvm.call", &[&operands], attributes), addressing)
}
