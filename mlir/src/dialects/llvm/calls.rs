//! The intrinsics of LLVM's own that are only known as calls, and the floating-point ones that libraries share.

use super::memory::{self, MaskedAddressing};
use super::{constant, intrinsics, pointer};
use crate::dialects::arith;
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::{full_name, lanes, respelled, with_constants};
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
        "fptrunc.round" => round_as_told,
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

/// The fraction, in [0.5, 1), and the `i32` exponent. A zero, an infinity and a NaN are their own fractions.
pub fn frexp(b: &mut Builder, x: Value) -> [Value; 2] {
    b.keeping_denormals(|b| {
        let wide = b.widen(x, true);
        let ty = b.type_of(wide);
        let ir::Type::Float(format) = ty else { return [x, x] };
        let fraction_bits = i64::from(format.mantissa_bits());
        let largest_field = i64::from(2 * format.bias() + 1);
        let half_field = i64::from(format.bias() - 1);
        // Scaling makes a denormal normal.
        let is_tiny = arith::is_tiny(b, wide);
        let scale = b.number(ty, 2f64.powi(64));
        let scaled = b.binary(Binary::FMul, wide, scale);
        let normal = b.select(is_tiny, scaled, wide);
        let bits = b.bits(normal, 0, ir::Type::Int(ty.bits() as u8));
        let field = with_constants(b, bits, &[(Binary::ShrU, fraction_bits), (Binary::And, largest_field)]);
        let is_zero = b.equals(field, 0);
        let is_not_finite = b.equals(field, largest_field);
        let is_special = b.or(is_zero, is_not_finite);

        let chain = [(Binary::And, !(largest_field << fraction_bits)), (Binary::Or, half_field << fraction_bits)];
        let fraction = with_constants(b, bits, &chain);
        let fraction = b.bits(fraction, 0, ty);
        let fraction = b.resize(fraction, b.type_of(x), true);
        let field = b.bits(field, 0, ir::Type::I32);
        let [none, scaling] = [0, 64].map(|amount| b.int(ir::Type::I32, amount));
        let scaling = b.select(is_tiny, scaling, none);
        let exponent = b.with_constant(Binary::Sub, field, half_field);
        let exponent = b.sub(exponent, scaling);
        [b.select(is_special, x, fraction), b.select(is_special, none, exponent)]
    })
}

/// The fraction and the whole part.
pub fn modf(b: &mut Builder, x: Value) -> [Value; 2] {
    let whole = b.unary(Unary::Trunc, x);
    let rest = b.binary(Binary::FSub, x, whole);
    let is_whole = b.compare(Compare::FEq, x, whole);
    let zero = b.number(b.type_of(x), 0.0);
    let fraction = b.select(is_whole, zero, rest);
    [b.binary(Binary::CopySign, fraction, x), whole]
}

/// A float as the nearest integer of type `to` toward zero. A NaN gives 0.
pub fn saturated_integer(b: &mut Builder, x: Value, to: ir::Type, signed: bool) -> Value {
    let whole = b.resize(x, to.arithmetic(), signed);
    clamped_integer(b, whole, signed, to, signed)
}

/// The nearest integer of type `to`. Each of the two types is read as signed or not.
pub fn clamped_integer(b: &mut Builder, x: Value, is_signed: bool, to: ir::Type, to_signed: bool) -> Value {
    let from = b.type_of(x);
    let largest = |ty: ir::Type, signed: bool| ty.mask() >> u32::from(signed);
    let mut x = x;
    if is_signed && (!to_signed || to.bits() < from.bits()) {
        x = b.with_constant(Binary::MaxS, x, if to_signed { !largest(to, true) as i64 } else { 0 });
    }
    if largest(to, to_signed) < largest(from, is_signed) {
        x = b.with_constant(if is_signed { Binary::MinS } else { Binary::MinU }, x, largest(to, to_signed) as i64);
    }
    b.resize(x, to, is_signed)
}

fn saturating_conversion(cx: &mut Lowering, op: &Operation, signed: bool) -> Result<()> {
    intrinsics::operand_type(cx, op, 1, true)?;
    let to = op.result_type()?.scalar()?;
    op.require(!to.is_float(), "gives an integer")?;
    lower_elementwise(cx, op, |b, [x]| saturated_integer(b, x, to, signed))
}

/// The rounding mode that a call's metadata names, as `arith` calls it.
fn rounding_mode(op: &Operation) -> &'static str {
    let words = op.attr("metadata").and_then(Attr::array).unwrap_or_default();
    match words.iter().filter_map(Attr::text).find(|word| word.starts_with("round.")) {
        Some("round.downward") => "downward",
        Some("round.upward") => "upward",
        Some("round.towardzero") => "toward_zero",
        Some("round.tonearestaway") => "to_nearest_away",
        _ => "to_nearest_even",
    }
}

fn round_as_told(cx: &mut Lowering, op: &Operation) -> Result<()> {
    arith::round_as(cx, op, rounding_mode(op))
}

/// A constrained op that rounds to nearest is the plain one, as a GPU has no floating-point exceptions.
fn constrained(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let name = full_name(op).split('.').nth(3).unwrap_or_default();
    let lower = ["llvm", "llvm.intr"].iter().find_map(|dialect| registry().lowering_of(&format!("{dialect}.{name}")));
    match lower {
        _ if name == "fptrunc" => round_as_told(cx, op),
        Some(lower) if rounding_mode(op) == "to_nearest_even" && name != "fcmp" => lower(cx, op),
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
