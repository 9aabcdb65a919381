//! Loads, stores and atomics.

use crate::dialects::arith;
use crate::dialects::prelude::*;
use ir::{Atomic, Ordering, Scope, Update};

/// Checks the op's `alignment`, if it has one, against the address of the element at `indices`.
pub fn check_stated_alignment(
    b: &mut Builder,
    op: &Operation,
    memref: &MemRef,
    indices: &[Value],
    mask: Option<Value>,
) -> Result<()> {
    if let Some(bytes) = alignment::stated(op)? {
        let position = memref.position(b, indices)?;
        memref.address(b, position)?.check_alignment(b, bytes, mask);
    }
    Ok(())
}

pub fn load(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let memref = cx.operands(op).memref("memref")?;
    let indices = cx.operands(op).indices("indices")?;
    check_stated_alignment(&mut cx.b, op, &memref, &indices, None)?;
    let values = memref.load(&mut cx.b, &indices)?;
    cx.set_result(op, values)
}

pub fn store(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let memref = cx.operands(op).memref("memref")?;
    let values = cx.operands(op).elements("value")?;
    let indices = cx.operands(op).indices("indices")?;
    check_stated_alignment(&mut cx.b, op, &memref, &indices, None)?;
    parallel::once(cx, |cx| memref.store(&mut cx.b, &indices, &values))
}

/// The op's atomic access of its element, with the value and the update still to be filled in.
fn atomic_access(cx: &mut Lowering, op: &Operation) -> Result<Atomic> {
    let memref = cx.operands(op).memref("memref")?;
    let ty = memref.scalar_type()?;
    let count = memref.element_scalars()?;
    if matches!(cx.execution.level, Level::Workgroup | Level::Subgroup) {
        return Err(op.unsupported("in code that is not yet spread over threads"));
    }
    if count != 1 || ty.bits() != ty.bytes() * 8 {
        return Err(op.unsupported(format!("on `{}`", memref.element)));
    }
    let indices = cx.operands(op).indices("indices")?;
    let position = memref.checked_position(&mut cx.b, &indices, None)?;
    memref.check_natural_alignment(&mut cx.b, None)?;
    let access = memref.address(&mut cx.b, position)?.access(None);
    let value = cx.b.constant(ty, 0);
    Ok(Atomic::new(access, Update::Load, value, Ordering::AcquireRelease, Scope::Device))
}

pub fn atomic(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let atomic = atomic_access(cx, op)?;
    let ty = cx.b.type_of(atomic.value);
    let update = arith::atomic_kind(op, op.required_attr("kind", Some)?, ty)?.map_or(Update::Exchange, Update::Combine);
    let old = cx.b.atomic(Atomic { update, value: cx.operands(op).typed("value", ty)?, ..atomic });
    cx.set_result(op, old)
}

/// A compare-exchange loop around the op's region.
pub fn generic_atomic(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let atomic = atomic_access(cx, op)?;
    let ty = cx.b.type_of(atomic.value);
    let first = cx.b.atomic(atomic.relaxed());
    let attempt = |cx: &mut Lowering, guess: Vec<Val>| {
        let wanted = cx.lower_region(op.region(0)?, &guess)?;
        control::check_joinable(&cx.b, &guess, &wanted)?;
        let [expected, value] = [&guess, &wanted].map(|vals| Val::flatten(vals)[0]);
        let old = cx.b.atomic(Atomic { update: Update::CompareExchange { expected }, value, ..atomic });
        let [x, y] = [old, expected].map(|value| cx.b.bits(value, 0, ir::Type::Int(ty.bits() as u8)));
        Ok((cx.b.compare(Compare::Ne, x, y), vec![old.into()]))
    };
    let old = control::while_loop(cx, &[first.into()], attempt, |_, old| Ok(old.to_vec()))?;
    cx.set_results(op, &old)
}

/// Sets every element of the memref at `position` to the operand after it.
pub fn fill(cx: &mut Lowering, op: &Operation, position: usize) -> Result<()> {
    let target = cx.operands(op).memref(position)?;
    let values = cx.operands(op).elements(position + 1)?;
    control::for_each_index(cx, &target.sizes, &mut |cx, indices| target.store(&mut cx.b, indices, &values))
}
