//! Counts of lanes, and moves between them.

use crate::dialects::hardware::amd_lanes::{self, Dpp};
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::{check_target, immediate, lanes, with_constants};
use crate::dialects::prelude::*;
use Binary::*;
use ir::Generation::*;
use ir::{Chips, Type};

/// `mbcnt`: the second operand, plus the set bits of the first that are for lower lanes. Its bit 0 is for lane `first`.
pub fn count_below(cx: &mut Lowering, op: &Operation, first: u32) -> Result<()> {
    let mask = cx.operands(op).typed(0, Type::I32)?;
    let base = cx.operands(op).typed(1, Type::I32)?;
    read_register(cx, op, Chips::AMD, |b| {
        let below = lanes::below(b);
        let below = b.bits(below, first, Type::I32);
        let counted = b.and(mask, below);
        let count = b.unary(Unary::CountOnes, counted);
        b.add(base, count)
    })
}

pub fn ballot(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let predicate = cx.operands(op).condition(0)?;
    read_register(cx, op, Chips::AMD, |b| b.ballot(predicate))
}

pub fn read(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, Chips::AMD);
    let lane = cx.b.with_constant(RemU, cx.operands(op).typed(1, Type::I32)?, cx.execution.subgroup_size.into());
    lanes::set_result_from_lane(cx, op, &cx.operands(op).elements(0)?, lane)
}

/// `ds_bpermute`, whose address is four times the source lane. On RDNA1 to 3, each half of a wave64 reads only itself.
pub fn permute(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, Chips::AMD);
    let halves = cx.execution.target.is_some_and(|target| Chips::between(Rdna1, Rdna3).include(target));
    let reach = i64::from(if halves { 32 } else { cx.execution.subgroup_size });
    let address = cx.operands(op).typed(0, Type::I32)?;
    let lane = cx.b.lane_id();
    let position = with_constants(&mut cx.b, address, &[(ShrU, 2), (RemU, reach)]);
    let first = cx.b.with_constant(And, lane, -reach);
    let first = cx.b.bits(first, 0, Type::I32);
    let source = cx.b.add(first, position);
    lanes::set_result_from_lane(cx, op, &cx.operands(op).elements(1)?, source)
}

pub fn swizzle(cx: &mut Lowering, op: &Operation) -> Result<()> {
    amd_lanes::swizzle(cx, op, immediate(cx, op, 1, "offset")?)
}

pub fn dpp(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let field = |position, name| immediate(cx, op, position, name);
    let control = field(2, "dppCtrl")?;
    let row_mask = field(3, "rowMask")?;
    let bank_mask = field(4, "bankMask")?;
    Dpp { control, row_mask, bank_mask, bound_ctrl: field(5, "boundCtrl")? != 0 }.lower(cx, op)
}

pub fn across_rows(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = amd_lanes::selected_in_row(cx, op, true)?;
    lanes::set_result_from_lane(cx, op, &cx.operands(op).elements(1)?, source)
}

pub fn within_rows(cx: &mut Lowering, op: &Operation, cross: bool) -> Result<()> {
    check_target(cx, op, Chips::between(Rdna4, Gfx125));
    let position = cx.operands(op).typed(2, Type::I32)?;
    let source = amd_lanes::lane_in_row(&mut cx.b, position, cross);
    lanes::set_result_from_lane(cx, op, &cx.operands(op).elements(1)?, source)
}

/// Swaps the upper `width` lanes of the first operand with the lower ones of the second.
pub fn swap(cx: &mut Lowering, op: &Operation, width: i64) -> Result<()> {
    let first = cx.operands(op).typed(0, Type::I32)?;
    let second = cx.operands(op).typed(1, Type::I32)?;
    let partner = amd_lanes::swap_partner(cx, op, width);
    let b = &mut cx.b;
    let lane = b.lane_id();
    let is_lower = b.compare(Compare::LtU, lane, partner);
    let offered = b.select(is_lower, second, first);
    let taken = lanes::read(b, offered, partner);
    let pair = [b.select(is_lower, first, taken), b.select(is_lower, taken, second)];
    cx.set_result(op, Val::Aggregate(pair.map(Val::from).into()))
}
