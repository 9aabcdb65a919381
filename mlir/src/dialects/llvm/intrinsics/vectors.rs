//! The intrinsics that reduce, split or build whole vectors.

use crate::dialects::arith;
use crate::dialects::hardware::full_name;
use crate::dialects::llvm::memory;
use crate::dialects::prelude::*;
use crate::dialects::vector::reduce;

/// What the `vector` dialect calls LLVM's reduction `name`.
fn reduction_kind(name: &str) -> Option<&'static str> {
    Some(match name {
        "add" | "fadd" => "add",
        "mul" | "fmul" => "mul",
        "and" => "and",
        "or" => "or",
        "xor" => "xor",
        "smax" => "maxsi",
        "smin" => "minsi",
        "umax" => "maxui",
        "umin" => "minui",
        "fmax" => "maxnumf",
        "fmin" => "minnumf",
        "fmaximum" => "maximumf",
        "fminimum" => "minimumf",
        _ => return None,
    })
}

/// A sum or a product of floats has a start value before its vector.
pub fn reduction(cx: &mut Lowering, op: &Operation, name: &str) -> Result<()> {
    let kind = reduction_kind(name).expect("the table names a reduction");
    let source = Vector::of(cx, op, op.operands.len().saturating_sub(1))?;
    let start = (op.operands.len() > 1).then(|| Vector::of(cx, op, 0)).transpose()?;
    reduce::reduce_all(cx, op, arith::combiner(kind, source.element.scalar()?)?, source, start, None)
}

/// `vp.reduce.*(start, vector, mask, length)`, which combines the lanes that are enabled and before the length.
pub fn predicated_reduction(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let kind = full_name(op).split('.').skip_while(|&part| part != "reduce").nth(1).unwrap_or_default();
    let kind = reduction_kind(kind).ok_or_else(|| unknown_op(full_name(op)))?;
    let mut total = cx.operands(op).scalar(0)?;
    let combine = arith::combiner(kind, cx.b.type_of(total))?;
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

pub fn deinterleave(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let halves = Vector::of(cx, op, 0)?.deinterleaved(cx, op)?;
    cx.set_result(op, Val::Aggregate(halves.map(|half| half.val).into()))
}

pub fn active_lanes(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let first = memory::size(cx, op, 0)?;
    let end = memory::size(cx, op, 1)?;
    let ty = op.result_type()?;
    op.require(ty.shape().len() == 1 && ty.scalar()? == ir::Type::BOOL, "gives a vector of `i1`")?;
    let least = cx.b.binary(Binary::MinU, first, end);
    let count = cx.b.sub(end, least);
    let mask = Vector::lazy(cx, ty, move |b, index| b.compare(Compare::LtU, index[0], count))?;
    set_vector_results(cx, op, [mask])
}

/// The elements from the constant operand at `position` on, `count` of them.
fn subvector(cx: &Lowering, op: &Operation, position: usize, count: usize) -> Result<std::ops::Range<usize>> {
    let start = cx.b.as_constant(cx.operands(op).scalar(position)?).map(|start| start as usize);
    let length = cx.operands(op).elements(0)?.len();
    let start = start.filter(|&start| start.saturating_add(count) <= length);
    start.map(|start| start..start + count).ok_or_else(|| op.invalid("needs a constant position inside its vector"))
}

pub fn extract_subvector(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let range = subvector(cx, op, 1, cx.budget.scalar_count(op.result_type()?)?)?;
    cx.set_result(op, cx.operands(op).elements(0)?[range].to_vec())
}

pub fn insert_subvector(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let part = cx.operands(op).elements(1)?;
    let mut whole = cx.operands(op).elements(0)?.to_vec();
    whole[subvector(cx, op, 2, part.len())?].copy_from_slice(&part);
    cx.set_result(op, whole)
}
