//! The intrinsics by which llc marks structured branches.
//!
//! On a chip they pass masks of lanes. Here each lane holds only its own bit of a mask.

use crate::dialects::cf;
use crate::dialects::prelude::*;
use crate::dialects::scalars::{I32, I64};

/// Lowers a call of the intrinsic whose name has these `parts`, if it is one of this module's.
pub fn call(cx: &mut Lowering, op: &Operation, parts: &[&str]) -> Option<Result<()>> {
    Some(match parts {
        ["if", "break", ..] => leave_loop(cx, op),
        ["if" | "else", "i32", ..] => enter_branch(cx, op, I32),
        ["if" | "else", ..] => enter_branch(cx, op, I64),
        ["loop", ..] => own_bit(cx, op, 0).and_then(|has_left| cx.set_result(op, has_left)),
        ["end", "cf", ..] => Ok(()),
        ["unreachable"] => {
            cf::report_unreachable(&mut cx.b);
            Ok(())
        }
        _ => return None,
    })
}

/// Whether the condition or the mask at `position` holds for this lane.
fn own_bit(cx: &mut Lowering, op: &Operation, position: usize) -> Result<Value> {
    Ok(cx.b.is_nonzero(cx.operands(op).scalar(position)?))
}

/// Gives the mask of the lanes that have left the loop, now or earlier.
fn leave_loop(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let leaves = own_bit(cx, op, 0)?;
    let has_left = own_bit(cx, op, 1)?;
    let either = cx.b.or(leaves, has_left);
    let mask = cx.b.bits(either, 0, op.result_type()?.scalar()?);
    cx.set_result(op, mask)
}

/// Gives whether the lane enters, and the mask of those that do not.
fn enter_branch(cx: &mut Lowering, op: &Operation, mask_type: ir::Type) -> Result<()> {
    let enters = own_bit(cx, op, 0)?;
    let skips = cx.b.not(enters);
    let mask = cx.b.bits(skips, 0, mask_type);
    cx.set_result(op, Val::Aggregate([enters.into(), mask.into()].into()))
}
