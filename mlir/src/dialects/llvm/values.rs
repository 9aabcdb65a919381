//! Compares and selects values of any type, and takes aggregates and vectors apart.

use super::pointer::{addresses, pointers, space_of};
use super::{lower_as, wide};
use crate::dialects::arith;
use crate::dialects::prelude::*;
use crate::dialects::vector::{elements, rearrange};
use std::rc::Rc;

pub fn compare_integers(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let predicate = op.enum_case("predicate", arith::INT_PREDICATES)?;
    if wide::is_involved(cx, op) {
        return wide::compare(cx, op, predicate);
    }
    if space_of(cx.operands(op).type_of(0)?).is_none() {
        return if op.flag("samesign") {
            compare_same_signs(cx, op, predicate)
        } else {
            lower_as(cx, op, "arith.cmpi")
        };
    }
    let lhs = pointers(cx, op, 0)?;
    let rhs = pointers(cx, op, 1)?;
    let pairs = addresses(&mut cx.b, &lhs).into_iter().zip(addresses(&mut cx.b, &rhs));
    let results: Vec<_> = pairs.map(|(a, b)| arith::compare_ints(&mut cx.b, predicate, a, b)).collect();
    cx.set_result(op, results)
}

fn compare_same_signs(cx: &mut Lowering, op: &Operation, predicate: &str) -> Result<()> {
    arith::on_ints(cx, op, |b, [x, y]| {
        let holds = arith::compare_ints(b, predicate, x, y);
        let zero = b.constant(b.type_of(x), 0);
        let signs = [x, y].map(|operand| b.compare(Compare::LtS, operand, zero));
        let signs_differ = b.binary(Binary::Xor, signs[0], signs[1]);
        b.taint(holds, signs_differ, ir::Cause::ExcludedOperand)
    })
}

pub fn select(cx: &mut Lowering, op: &Operation) -> Result<()> {
    // Only a vector of pointers with a vector of conditions is beyond `arith.select`.
    let (Val::Aggregate(then), Val::Aggregate(otherwise)) = (cx.operands(op).get(1)?, cx.operands(op).get(2)?) else {
        return lower_as(cx, op, "arith.select");
    };
    if !cx.operands(op).type_of(0)?.is_vector() {
        return lower_as(cx, op, "arith.select");
    }
    op.require(cx.operands(op).type_of(0)?.scalar()? == ir::Type::BOOL, "needs a condition of `i1`")?;
    let conditions = cx.operands(op).elements(0)?;
    let lanes = conditions.iter().zip(&*then).zip(&*otherwise).map(|((&holds, a), b)| control::select(cx, holds, a, b));
    let selected = lanes.collect::<Result<_>>()?;
    cx.set_result(op, Val::Aggregate(selected))
}

pub fn freeze(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let frozen = cx.operands(op).get(0)?.map(&mut |value| cx.b.freeze(value));
    cx.set_result(op, frozen)
}

/// The member of the op's `container` that its `position` names.
struct Selection<'m> {
    /// The index at each level of nesting.
    path: Vec<usize>,
    ty: &'m Type,
    val: Val,
}

impl<'m> Selection<'m> {
    fn of(cx: &Lowering<'m>, op: &Operation) -> Result<Selection<'m>> {
        let val = cx.operands(op).get("container")?;
        let mut selection = Selection { path: Vec::new(), ty: cx.operands(op).type_of("container")?, val };
        for index in op.ints("position")? {
            selection.descend(index).ok_or_else(|| op.invalid("has a position outside"))?;
        }
        Ok(selection)
    }

    fn descend(&mut self, index: i64) -> Option<()> {
        let index = usize::try_from(index).ok()?;
        let Val::Aggregate(parts) = &self.val else { return None };
        self.val = parts.get(index)?.clone();
        self.ty = match self.ty.kind() {
            TypeKind::Struct { fields, .. } => fields.get(index)?,
            TypeKind::Array(_, element) => element,
            _ => self.ty.element(),
        };
        self.path.push(index);
        Some(())
    }
}

pub fn extract_value(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let selection = Selection::of(cx, op)?;
    cx.set_result(op, selection.val)
}

pub fn insert_value(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let Selection { path, ty, .. } = Selection::of(cx, op)?;
    let value = cx.operands(op).get("value")?;
    op.require(value.has_type(&cx.b, ty), "needs a value of the type that lies at its position")?;
    let mut container = cx.operands(op).get("container")?;
    cx.set_result_in_place(op, "container", || {
        let mut member = &mut container;
        for index in path {
            let Val::Aggregate(parts) = member else { unreachable!("the path has been checked") };
            member = &mut Rc::make_mut(parts)[index];
        }
        *member = value;
        Ok(container)
    })
}

/// For each of `count` lanes, whether it is the one at the op's position.
fn chosen_lanes(cx: &mut Lowering, op: &Operation, count: usize) -> Result<Vec<Value>> {
    let position = cx.operands(op).scalar("position")?;
    op.require(!cx.b.type_of(position).is_float() && count > 0, "needs a vector and an integer")?;
    let position = cx.b.bits(position, 0, ir::Type::I64);
    Ok((0..count as i64).map(|lane| cx.b.equals(position, lane)).collect())
}

pub fn extract_element(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let Val::Aggregate(lanes) = cx.operands(op).get("source")? else { return rearrange::extract_element(cx, op) };
    let chosen = chosen_lanes(cx, op, lanes.len())?;
    let mut value = lanes[0].clone();
    for (lane, is_chosen) in lanes.iter().zip(chosen) {
        value = control::select(cx, is_chosen, lane, &value)?;
    }
    cx.set_result(op, value)
}

pub fn insert_element(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let Val::Aggregate(lanes) = cx.operands(op).get("dest")? else { return rearrange::insert_element(cx, op) };
    let chosen = chosen_lanes(cx, op, lanes.len())?;
    let value = cx.operands(op).get("value")?;
    let lanes = lanes
        .iter()
        .zip(chosen)
        .map(|(lane, is_chosen)| control::select(cx, is_chosen, &value, lane))
        .collect::<Result<_>>()?;
    cx.set_result(op, Val::Aggregate(lanes))
}

pub fn shuffle(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (Val::Aggregate(lhs), Val::Aggregate(rhs)) = (cx.operands(op).get(0)?, cx.operands(op).get(1)?) else {
        return elements::shuffle(cx, op);
    };
    let pick = |number: i64| match usize::try_from(number) {
        Ok(number) => lhs.iter().chain(&*rhs).nth(number).cloned().ok_or_else(|| op.invalid("picks a lane outside")),
        Err(_) => constant::poison(cx, op.result_type()?.element()),
    };
    let lanes = op.ints("mask")?.into_iter().map(pick).collect::<Result<_>>()?;
    cx.set_result(op, Val::Aggregate(lanes))
}
