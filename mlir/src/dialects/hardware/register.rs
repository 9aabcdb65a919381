//! Special registers, such as those that hold a thread's ids.

use super::{check_target, full_name, mnemonic};
use crate::dialects::prelude::*;
use ir::{Chips, Id};

pub const REGISTER: &str = "{ range $range }? : type(result)";

/// Lowers the read of a register that the `chips` have. `value` builds what it holds.
pub fn read_register(
    cx: &mut Lowering,
    op: &Operation,
    chips: Chips,
    value: impl FnOnce(&mut Builder) -> Value,
) -> Result<()> {
    check_target(cx, op, chips);
    let value = value(&mut cx.b);
    let value = cx.b.resize(value, op.result_type()?.scalar()?, false);
    let value = promises::within_range(&mut cx.b, op, value.into())?;
    cx.set_result(op, value)
}

/// Like [`read_register`], for an id along the axis that the op's name ends in.
pub fn read_id_register(cx: &mut Lowering, op: &Operation, id: fn(u8) -> Id, chips: Chips) -> Result<()> {
    let axis = [".x", ".y", ".z"].iter().position(|end| mnemonic(op).ends_with(end));
    let axis = axis.ok_or_else(|| unknown_op(full_name(op)))?;
    read_register(cx, op, chips, |b| b.id(id(axis as u8)))
}
