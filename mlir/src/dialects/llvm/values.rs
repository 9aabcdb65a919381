//! Compares and selects values of any type, and takes aggregates and vectors apart.

use super::lower_as;
use super::pointer::{addresses, pointers, space_of};
use crate::dialects::arith;
use crate::dialects::prelude::*;
use crate::dialects::vector::{elements, rearrange};
use std::rc::Rc;
use warpcheck_ir::Expr;

pub fn compare_integers(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if space_of(cx.type_of(op, 0)?).is_none() {
        return lower_as(cx, op, "arith.cmpi");
    }
    let predicate = op.case("predicate", arith::INT_PREDICATES)?;
    let (lhs, rhs) = (pointers(cx, op, 0)?, pointers(cx, op, 1)?);
    let pairs = addresses(&mut cx.b, &lhs).into_iter().zip(addresses(&mut cx.b, &rhs));
    let results: Vec<_> = pairs.map(|(a, b)| arith::compare_ints(&mut cx.b, predicate, a, b)).collect();
    cx.give(op, results)
}

pub fn select(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (Val::Aggregate(then), Val::Aggregate(otherwise), true) =
        (cx.get(op, 1)?, cx.get(op, 2)?, cx.type_of(op, 0)?.is_vector())
    else {
        return lower_as(cx, op, "arith.select");
    };
    op.require(cx.type_of(op, 0)?.scalar()? == ir::Type::BOOL, "needs a condition of `i1`")?;
    let conditions = cx.elements(op, 0)?;
    let lanes = conditions.iter().zip(&*then).zip(&*otherwise).map(|((&holds, a), b)| cx.select(holds, a, b));
    let selected = lanes.collect::<Result<_>>()?;
    cx.give(op, Val::Aggregate(selected))
}

/// Poison that is in plain sight becomes a value like any other.
pub fn freeze(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let frozen = cx.get(op, 0)?.map(&mut |value| match cx.b.definition(value) {
        Some(Expr::Taint { value, .. }) => value,
        _ => value,
    });
    cx.give(op, frozen)
}

/// The part of `whole` at the op's position.
fn part<'a>(op: &Operation, whole: &'a mut Val) -> Result<&'a mut Val> {
    let within = |val: &'a mut Val, at: i64| match val {
        Val::Aggregate(parts) => Rc::make_mut(parts).get_mut(usize::try_from(at).ok()?),
        _ => None,
    };
    op.ints("position")?.into_iter().try_fold(whole, within).ok_or_else(|| op.invalid("has a position outside"))
}

pub fn extract_value(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = part(op, &mut cx.get(op, "container")?)?.clone();
    cx.give(op, value)
}

pub fn insert_value(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut container = cx.get(op, "container")?;
    *part(op, &mut container)? = cx.get(op, "value")?;
    cx.give(op, container)
}

/// For each of `count` lanes, whether it is the one at the op's position.
fn chosen_lanes(cx: &mut Lowering, op: &Operation, count: usize) -> Result<Vec<Value>> {
    let position = cx.scalar(op, "position")?;
    op.require(!cx.b.type_of(position).is_float() && count > 0, "needs a vector and an integer")?;
    let position = cx.b.bits(position, 0, ir::Type::I64);
    Ok((0..count as i64).map(|lane| cx.b.equals(position, lane)).collect())
}

pub fn extract_element(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let Val::Aggregate(lanes) = cx.get(op, "source")? else { return rearrange::extract_element(cx, op) };
    let chosen = chosen_lanes(cx, op, lanes.len())?;
    let value = lanes.iter().zip(chosen).try_fold(lanes[0].clone(), |other, (lane, is)| cx.select(is, lane, &other))?;
    cx.give(op, value)
}

pub fn insert_element(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let Val::Aggregate(lanes) = cx.get(op, "dest")? else { return rearrange::insert_element(cx, op) };
    let (chosen, value) = (chosen_lanes(cx, op, lanes.len())?, cx.get(op, "value")?);
    let lanes = lanes.iter().zip(chosen).map(|(lane, is)| cx.select(is, &value, lane)).collect::<Result<_>>()?;
    cx.give(op, Val::Aggregate(lanes))
}

pub fn shuffle(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (Val::Aggregate(lhs), Val::Aggregate(rhs)) = (cx.get(op, 0)?, cx.get(op, 1)?) else {
        return elements::shuffle(cx, op);
    };
    let pick = |number: i64| match usize::try_from(number) {
        Ok(number) => lhs.iter().chain(&*rhs).nth(number).cloned().ok_or_else(|| op.invalid("picks a lane outside")),
        Err(_) => cx.poison(op.result_type()?.element()),
    };
    let lanes = op.ints("mask")?.into_iter().map(pick).collect::<Result<_>>()?;
    cx.give(op, Val::Aggregate(lanes))
}
