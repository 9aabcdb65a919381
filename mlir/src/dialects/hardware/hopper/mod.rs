//! What `sm_90` added: mbarriers, TMA, `wgmma` and clusters.
//!
//! These functions take values and pointers, so that every dialect and inline PTX can share them. Each acts for the
//! active threads: put a predicated instruction inside [`predicated`].

pub mod cluster;
pub mod mbarrier;
pub mod tensor_map;
pub mod tma;
pub mod wgmma;

use crate::dialects::prelude::*;
use ir::{Chips, Generation, Op, ProxySync, Queue};

pub const FROM_HOPPER: Chips = Chips::nvidia_from(Generation::Hopper);

/// The value of an optional operand that is a predicate.
pub fn predicate_or_true(cx: &mut Lowering, op: &Operation, predicate: Option<ValueId>) -> Result<Value> {
    let given = predicate.map(|id| cx.operands(op).condition(id)).transpose()?;
    Ok(given.unwrap_or_else(|| cx.b.bool(true)))
}

/// Lowers `body` for the threads in which the op's optional `predicate` holds.
pub fn predicated<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    body: impl FnMut(&mut Lowering<'m>) -> Result<()>,
) -> Result<()> {
    let predicate = predicate_or_true(cx, op, op.optional("predicate"))?;
    control::when(cx, predicate, body)
}

/// `fence.proxy.async`.
pub fn fence_async_proxy(b: &mut Builder) {
    b.effect(Op::Proxy(ProxySync::Fence));
}

/// Checks the operand of `setmaxnreg`, which changes no value.
pub fn check_register_count(op: &Operation, count: i64) -> Result<()> {
    op.require((24..=256).contains(&count) && count % 8 == 0, "needs a multiple of 8 from 24 to 256 registers")
}

/// The refusal of an op that reaches the memory or the barriers of another workgroup.
pub fn refuse_multicast(op: &Operation) -> Error {
    op.unsupported("with multicast or other traffic between the workgroups of a cluster")
}

fn wait_for_groups(b: &mut Builder, op: &Operation, queue: Queue, pending: i64, only_reads: bool) -> Result<()> {
    let pending = pending.try_into().map_err(|_| op.invalid("has a negative count"))?;
    b.effect(Op::Proxy(ProxySync::Wait { queue, pending, only_reads }));
    Ok(())
}

/// Where a byte of a swizzled tile lies in workgroup memory. All are `i32`s: the `width` is that of a row of the pattern
/// in bytes, where 16 stands for no swizzle, and the pattern begins at the offset `origin`.
fn swizzled(b: &mut Builder, offset: Value, width: Value, origin: Value) -> Value {
    let within = b.sub(offset, origin);
    let row = b.with_constant(Binary::ShrU, within, 3);
    let mask = b.with_constant(Binary::Add, width, -16);
    let flipped = b.and(row, mask);
    b.binary(Binary::Xor, offset, flipped)
}

/// `tile`, moved to the byte of its buffer that an `i32` names.
fn at_offset(b: &mut Builder, tile: Pointer, offset: Value) -> Pointer {
    Pointer { offset: b.resize(offset, ir::Type::I64, true), ..tile }
}
