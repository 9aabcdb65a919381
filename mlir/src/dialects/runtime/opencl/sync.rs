//! OpenCL's barriers, fences, atomics and subgroup functions.

use crate::dialects::hardware::{lanes, set_integer_result};
use crate::dialects::llvm::atomic;
use crate::dialects::llvm::memory_order::{MemoryOrder, atomic_per_scalar};
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Fenced, Op, Ordering, Scope, Update};

/// A barrier orders only the memory that its flags name.
pub fn barrier(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let flags = cx.b.as_constant(cx.operands(op).scalar(0)?);
    let fenced = flags.map_or(Fenced::ALL, |flags| Fenced { workgroup: flags & 1 != 0, global: flags & 2 != 0 });
    cx.b.effect(Op::Barrier { fenced, counts_arrivals: false });
    Ok(())
}

/// `atomic_work_item_fence(flags, order, scope)`. An order or a scope that is no constant counts as the strongest.
pub fn fence(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ordering = match cx.b.as_constant(cx.operands(op).scalar(1)?) {
        Some(0) => return Ok(()),
        Some(2) => Ordering::Acquire,
        Some(3) => Ordering::Release,
        _ => Ordering::AcquireRelease,
    };
    let is_local = matches!(cx.b.as_constant(cx.operands(op).scalar(2)?), Some(0 | 1 | 4));
    let scope = if is_local { Scope::Workgroup } else { Scope::Device };
    cx.b.effect(Op::Fence { ordering, scope, fenced: Fenced::ALL });
    Ok(())
}

/// Lowers an atomic of OpenCL 1, which is relaxed. Gives `None` if the `kind` is not known.
pub fn atomic_function(cx: &mut Lowering, op: &Operation, kind: &str, signed: bool) -> Result<Option<()>> {
    let kind = match kind {
        "add" | "inc" => "add",
        "sub" | "dec" => "sub",
        "and" => "_and",
        "or" => "_or",
        "xor" => "_xor",
        "min" if !signed => "umin",
        "max" if !signed => "umax",
        "min" | "max" | "xchg" | "cmpxchg" => kind,
        _ => return Ok(None),
    };
    let ty = op.result_type()?.scalar()?;
    let pointer = cx.operands(op).pointer(0)?;
    pointer.check_alignment(&mut cx.b, ty.bytes().into(), None);
    let order = MemoryOrder::new(Ordering::Relaxed, Scope::Device);
    let value =
        if op.operands.len() > 1 { cx.operands(op).typed(op.operands.len() - 1, ty)? } else { cx.b.number(ty, 1.0) };
    let old = if kind == "cmpxchg" {
        let expected = cx.operands(op).typed(1, ty)?;
        atomic_per_scalar(&mut cx.b, pointer, Update::CompareExchange { expected }, &[value], order)
    } else {
        atomic::update(cx, op, pointer, order, kind, &[value])?
    };
    cx.set_result(op, old).map(Some)
}

/// Lowers `sub_group_{kind}`. Gives `None` if that is not known.
pub fn sub_group(cx: &mut Lowering, op: &Operation, kind: &str, signed: bool) -> Result<Option<()>> {
    if kind == "barrier" {
        cx.b.effect(Op::SubgroupSync { whole: true });
        return Ok(Some(()));
    }
    let x = cx.operands(op).scalar(0)?;
    let is_float = cx.b.type_of(x).is_float();
    let pick = |if_float, if_signed, if_unsigned| match (is_float, signed) {
        (true, _) => if_float,
        (false, true) => if_signed,
        (false, false) => if_unsigned,
    };
    let (combine, value) = match kind {
        "broadcast" | "shuffle" => {
            return lanes::set_result_from_lane(cx, op, &[x], cx.operands(op).scalar(1)?).map(Some);
        }
        "reduce_add" => (pick(FAdd, Add, Add), x),
        "reduce_min" => (pick(MinNum, MinS, MinU), x),
        "reduce_max" => (pick(MaxNum, MaxS, MaxU), x),
        "all" => (And, cx.b.is_nonzero(x)),
        "any" => (Or, cx.b.is_nonzero(x)),
        _ => return Ok(None),
    };
    let total = cx.b.reduce(combine, value, cx.execution.subgroup_size, 1);
    set_integer_result(cx, op, total).map(Some)
}
