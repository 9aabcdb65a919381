//! The intrinsics that give, test or access pointers.

use crate::dialects::hardware::{address, address_space, buffer_resource, packed};
use crate::dialects::llvm::memory_order::MemoryOrder;
use crate::dialects::llvm::{atomic, pointer};
use crate::dialects::prelude::*;
use crate::dialects::runtime::kernarg;
use crate::dialects::scalars::{I32, I64};
use Binary::*;
use ir::{Ordering, Scope, Space};

/// Lowers a call of the intrinsic whose name has these `parts`, if it is one of this module's.
pub fn call(cx: &mut Lowering, op: &Operation, parts: &[&str]) -> Option<Result<()>> {
    let is_in = |cx: &mut Lowering, space| {
        let holds = address_space::is_in(cx, cx.operands(op).pointer(0)?, space)?;
        cx.set_result(op, holds)
    };
    Some(match *parts {
        ["implicitarg", "ptr"] => kernarg::implicit_arguments(cx, op),
        ["dispatch", "ptr"] => kernarg::dispatch_packet(cx, op),
        ["kernarg", "segment", "ptr"] => kernarg::segment(cx, op),
        ["is", "shared"] => is_in(cx, Space::Workgroup),
        ["is", "private"] => is_in(cx, Space::Private),
        ["addrspacecast", "nonnull", ..] => pointer::space_cast(cx, op),
        ["global" | "flat", "atomic", kind, ..] | ["ds", kind @ ("fadd" | "fmin" | "fmax"), ..] => {
            older_atomic(cx, op, kind)
        }
        ["atomic", "inc", ..] => older_atomic(cx, op, "uinc_wrap"),
        ["atomic", "dec", ..] => older_atomic(cx, op, "udec_wrap"),
        ["raw", "buffer", "load", "lds" | "format", ..] | ["raw", "buffer", "store", "format", ..] => return None,
        ["raw", "buffer", "load", ..] => access_by_words(cx, op, 0),
        ["raw", "buffer", "atomic", "cmpswap", ..] => access_by_words(cx, op, 2),
        ["raw", "buffer", ..] => access_by_words(cx, op, 1),
        _ => return None,
    })
}

/// The intrinsics that `atomicrmw` has replaced.
fn older_atomic(cx: &mut Lowering, op: &Operation, kind: &str) -> Result<()> {
    op.require(matches!(kind, "fadd" | "fmin" | "fmax" | "uinc_wrap" | "udec_wrap"), "has an unknown kind")?;
    let order = MemoryOrder::new(Ordering::Relaxed, Scope::Device);
    let old = atomic::update(cx, op, cx.operands(op).pointer(0)?, order, kind, &cx.operands(op).elements(1)?)?;
    cx.set_result(op, old)
}

/// An access through a resource that is four words, at `position`: an address of 48 bits, a stride, a length and flags.
fn access_by_words(cx: &mut Lowering, op: &Operation, position: usize) -> Result<()> {
    let [low, high, bytes, _] = packed::unpack(cx, op, position, I32)?[..] else {
        return Err(cx.operands(op).mistyped(position, "four words"));
    };
    let stride = cx.b.bits(high, 16, ir::Type::Int(14));
    let is_strided = cx.b.is_nonzero(stride);
    refusal::when(cx, is_strided, op.unsupported("with a stride"));
    let address = cx.b.concat(&[low, high], I64);
    let address = cx.b.with_constant(And, address, (1 << 48) - 1);
    let start = Pointer::from_address(&mut cx.b, address, MemorySpace::Global);
    let mut pointer = buffer_resource::new(cx, op, start, bytes, true);
    for offset in [position + 1, position + 2] {
        let bytes = cx.operands(op).typed(offset, I32)?;
        pointer = address::advance(&mut cx.b, pointer, bytes);
    }
    buffer_resource::access(cx, op, pointer)
}
