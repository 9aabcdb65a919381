//! The registers that tell a thread where it is.

use super::{available, full_name, give_integer, mnemonic};
use crate::dialects::prelude::*;
use ir::{Chips, Id};

pub const REGISTER: &str = "{ range $range }? : type(result)";

/// Gives the op's result what one of the `chips` holds in a register.
pub fn give(cx: &mut Lowering, op: &Operation, chips: Chips, read: impl FnOnce(&mut Builder) -> Value) -> Result<()> {
    available(cx, op, chips);
    let value = read(&mut cx.b);
    give_integer(cx, op, value)
}

/// Like [`give`], for an id along the axis that the op's name ends in.
pub fn give_id(cx: &mut Lowering, op: &Operation, id: fn(u8) -> Id, chips: Chips) -> Result<()> {
    let axis = [".x", ".y", ".z"].iter().position(|end| mnemonic(op).ends_with(end));
    let axis = axis.ok_or_else(|| unknown_op(full_name(op)))?;
    give(cx, op, chips, |b| b.id(id(axis as u8)))
}
