//! The intrinsics of LLVM's own that are only known as calls, and the floating-point ones that libraries share.

use super::memory::{self, MaskedAddressing};
use super::{constant, intrinsics, pointer};
use crate::dialects::arith;
use crate::dialects::arith::RoundingMode;
use crate::dialects::arith::float_math::{frexp, modf};
use crate::dialects::arith::saturate::saturated_integer;
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::{full_name, lanes, respelled};
use crate::dialects::prelude::*;
use crate::dialects::vector::reduce;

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
        "readcyclecounter" | "readsteadycounter" => crate::dialects::hardware::clock::intrinsic,
        "is.constant" | "invariant.start" | "experimental.convergence" => constant::zero,
        "debugtrap" | "ubsantrap" => intrinsics::trap,
        "objectsize" => unknown_size,
        "ptrmask" => mask_pointer,
        "read_register" => read_exec,
        "canonicalize" => |cx, op| {
            let one = cx.b.number(intrinsics::operand_type(cx, op, 1, true)?, 1.0);
            lower_elementwise(cx, op, |b, [x]| b.binary(Binary::FMul, x, one))
        },
        "frexp" => |cx, op| intrinsics::lower_to_pair(cx, op, true, |b, [x]| frexp(b, x)),
        "modf" => |cx, op| intrinsics::lower_to_pair(cx, op, true, |b, [x]| modf(b, x)),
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
        "vector.extract" => extract_subvector,
        "vector.insert" => insert_subvector,
        "masked.load" => |cx, op| masked(cx, op, 1, memory::masked_load, MaskedAddressing::Consecutive),
        "masked.gather" => |cx, op| masked(cx, op, 1, memory::masked_load, MaskedAddressing::Scattered),
        "masked.store" => |cx, op| masked(cx, op, 2, memory::masked_store, MaskedAddressing::Consecutive),
        "masked.scatter" => |cx, op| masked(cx, op, 2, memory::masked_store, MaskedAddressing::Scattered),
        "experimental.constrained" => constrained,
        _ => return None,
    })
}

/// The size of an object that is not known: the least or the most that it may be, as the call asks.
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
    intrinsics::operand_type(cx, op, 1, true)?;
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

/// The elements from the constant operand at `position` on, `count` of them.
fn subvector(cx: &Lowering, op: &Operation, position: usize, count: usize) -> Result<std::ops::Range<usize>> {
    let start = cx.b.as_constant(cx.operands(op).scalar(position)?).map(|start| start as usize);
    let length = cx.operands(op).elements(0)?.len();
    let start = start.filter(|&start| start.saturating_add(count) <= length);
    start.map(|start| start..start + count).ok_or_else(|| op.invalid("needs a constant position inside its vector"))
}

fn extract_subvector(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let range = subvector(cx, op, 1, cx.budget.scalar_count(op.result_type()?)?)?;
    cx.set_result(op, cx.operands(op).elements(0)?[range].to_vec())
}

fn insert_subvector(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let part = cx.operands(op).elements(1)?;
    let mut whole = cx.operands(op).elements(0)?.to_vec();
    whole[subvector(cx, op, 2, part.len())?].copy_from_slice(&part);
    cx.set_result(op, whole)
}

/// Before LLVM 22, a masked access has its alignment as the operand at `position`.
fn masked(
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

/// `vp.reduce.*(start, vector, mask, length)`, which combines the lanes that are enabled and before the length.
pub fn predicated_reduction(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let kind = full_name(op).split('.').skip_while(|&part| part != "reduce").nth(1).unwrap_or_default();
    let kind = intrinsics::reduction_kind(kind).ok_or_else(|| unknown_op(full_name(op)))?;
    let mut total = cx.operands(op).scalar(0)?;
    let combine = reduce::combiner(kind, cx.b.type_of(total))?;
    let values = cx.operands(op).elements(1)?;
    let mask = cx.operands(op).elements(2)?;
    let length = memory::size(cx, op, 3)?;
    let b = &mut cx.b;
    let fits = |(&value, &enabled): (&Value, &Value)| {
        b.type_of(value) == b.type_of(total) && b.type_of(enabled) == ir::Type::BOOL
    };
    op.require(values.iter().zip(&*mask).all(fits), "needs a vector of its start's type, and a mask")?;
    for (lane, (&value, &enabled)) in (0..).zip(values.iter().zip(&*mask)) {
        let lane = b.index(lane);
        let is_within = b.compare(Compare::LtU, lane, length);
        let counts = b.and(enabled, is_within);
        let combined = b.binary(combine, total, value);
        total = b.select(counts, combined, total);
    }
    cx.set_result(op, total)
}
