//! The intrinsics that move or combine values across lanes.

use crate::dialects::arith::{self};
use crate::dialects::hardware::amd_lanes::{self, Dpp};
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::{immediate, lanes, respelled, with_constants};
use crate::dialects::prelude::*;
use crate::dialects::runtime::ockl;
use crate::dialects::scalars::I32;
use Binary::*;
use ir::Chips;

/// Lowers a call of the intrinsic whose name has these `parts`, if it is one of this module's.
pub fn call(cx: &mut Lowering, op: &Operation, parts: &[&str]) -> Option<Result<()>> {
    Some(match *parts {
        ["icmp" | "fcmp", ..] => compare_lanes(cx, op),
        ["inverse", "ballot", ..] => cx.operands(op).scalar(0usize).and_then(|mask| {
            read_register(cx, op, Chips::AMD, |b| {
                let lane = b.lane_id();
                lanes::is_in(b, mask, lane)
            })
        }),
        ["writelane", ..] => write_lane(cx, op),
        ["ds", "permute"] => push_to_lanes(cx, op),
        ["mov", "dpp", ..] => move_by_dpp(cx, op),
        ["permlane16", "swap" | "var", ..] => return None,
        ["mov", "dpp8", ..] | ["permlane64" | "permlane16", ..] | ["wave", "shuffle", ..] => permute(cx, op, parts),
        ["wave", "reduce", kind, ..] => {
            let combine = match kind {
                "add" => Add,
                "and" => And,
                "or" => Or,
                "xor" => Xor,
                "min" => MinS,
                "max" => MaxS,
                "umin" => MinU,
                "umax" => MaxU,
                "fadd" => FAdd,
                "fmin" => MinNum,
                "fmax" => MaxNum,
                _ => return None,
            };
            ockl::reduce(cx, op, combine)
        }
        _ => return None,
    })
}

/// The ballot of a comparison, whose predicate has LLVM's number.
fn compare_lanes(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let x = cx.operands(op).scalar(0)?;
    let y = cx.operands(op).typed(1, cx.b.type_of(x))?;
    // LLVM numbers these from 32 on.
    const INTEGER_PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
    let number = immediate(cx, op, 2, "predicate")? as usize;
    let holds = match cx.b.type_of(x).is_float() {
        true => arith::FLOAT_PREDICATES.get(number).map(|it| arith::compare_floats(&mut cx.b, it, x, y)),
        false => INTEGER_PREDICATES.get(number.wrapping_sub(32)).map(|it| arith::compare_ints(&mut cx.b, it, x, y)),
    };
    let holds = holds.ok_or_else(|| op.invalid("has an unknown predicate"))?;
    read_register(cx, op, Chips::AMD, |b| b.ballot(holds))
}

fn write_lane(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let chosen = cx.b.with_constant(RemU, cx.operands(op).typed(1, I32)?, cx.execution.subgroup_size.into());
    let lane = lanes::id_i32(&mut cx.b);
    let is_chosen = cx.b.compare(Compare::Eq, lane, chosen);
    let written = control::select(cx, is_chosen, &cx.operands(op).get(0)?, &cx.operands(op).get(2)?)?;
    cx.set_result(op, written)
}

/// `ds_permute`: each lane sends its value to the lane at a quarter of its address. The highest sender wins.
fn push_to_lanes(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let size = i64::from(cx.execution.subgroup_size);
    let address = cx.operands(op).typed(0, I32)?;
    let value = cx.operands(op).typed(1, I32)?;
    let b = &mut cx.b;
    let target = with_constants(b, address, &[(ShrU, 2), (RemU, size)]);
    let lane = lanes::id_i32(b);
    let mut received = b.int(I32, 0);
    for sender in 0..size {
        let sender = b.index(sender);
        let (its_target, is_active) = b.shuffle(target, sender);
        let (its_value, _) = b.shuffle(value, sender);
        let is_for_this = b.compare(Compare::Eq, its_target, lane);
        let arrives = b.and(is_active, is_for_this);
        received = b.select(arrives, its_value, received);
    }
    cx.set_result(op, received)
}

/// `mov.dpp` is `update.dpp` whose old value is its source.
fn move_by_dpp(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let field = |position| immediate(cx, op, position, "dpp");
    let dpp = Dpp { control: field(1)?, row_mask: field(2)?, bank_mask: field(3)?, bound_ctrl: field(4)? != 0 };
    let source = op.operands.get(..1).ok_or_else(|| op.invalid("has too few operands"))?;
    dpp.lower(cx, &respelled(op, "llvm.call", &[&source.repeat(2)], Vec::new()))
}

fn permute(cx: &mut Lowering, op: &Operation, parts: &[&str]) -> Result<()> {
    let lane = cx.b.lane_id();
    let (position, source) = match parts[0] {
        "permlane64" => (0, cx.b.with_constant(Xor, lane, if cx.execution.subgroup_size == 64 { 32 } else { 0 })),
        "permlane16" => (1, amd_lanes::selected_in_row(cx, op, false)?),
        "wave" => (0, cx.operands(op).typed(1, I32)?),
        // Three bits for each lane of a group of eight.
        _ => {
            let selectors = cx.b.index(immediate(cx, op, 1, "selectors")?);
            let shift = with_constants(&mut cx.b, lane, &[(And, 7), (Mul, 3)]);
            let selector = cx.b.binary(ShrU, selectors, shift);
            let selector = cx.b.with_constant(And, selector, 7);
            let first = cx.b.with_constant(And, lane, !7);
            (0, cx.b.or(first, selector))
        }
    };
    lanes::set_result_from_lane(cx, op, &cx.operands(op).elements(position)?, source)
}
