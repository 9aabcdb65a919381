//! A reduction over a whole workgroup, through its memory.

use super::lanes;
use crate::dialects::prelude::*;
use ir::{Op, Space};

/// Gives every thread the combination of each subgroup's `partial`, which its first lane holds.
/// All threads pass `barrier` twice.
pub fn reduce(
    cx: &mut Lowering,
    op: &Operation,
    partial: Value,
    barrier: &Op,
    combine: impl Fn(&mut Lowering, Value, Value) -> Result<Value>,
) -> Result<Value> {
    let count = lanes::subgroup_count(cx);
    let lane = cx.b.lane_id();
    let subgroup_id = cx.b.subgroup_id();
    let is_first = cx.b.equals(lane, 0);
    let name = format!("the totals of `{}`", op.name);
    let ty = cx.b.type_of(partial).into();
    let totals = MemRef::allocate(&mut cx.b, &name, Space::Workgroup, &ty, &[count], true)?;
    totals.store_at(&mut cx.b, subgroup_id, &[partial], Some(is_first))?;
    cx.b.effect(barrier.clone());
    let zero = cx.b.index(0);
    let one = cx.b.index(1);
    let first = totals.load_at(&mut cx.b, zero, 1, None)?;
    let total = control::counted_loop(cx, [one, count, one], Compare::LtS, &[first.into()], |cx, subgroup, total| {
        let next = totals.load_at(&mut cx.b, subgroup, 1, None)?[0];
        Ok(vec![combine(cx, Val::flatten(&total)[0], next)?.into()])
    })?;
    // The op may run again, and write the totals anew.
    cx.b.effect(barrier.clone());
    Ok(Val::flatten(&total)[0])
}
