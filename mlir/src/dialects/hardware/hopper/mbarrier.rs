//! Barriers in workgroup memory that count arrivals and the bytes of copies. Counts may be integers of any width.

use crate::dialects::prelude::*;
use ir::{Atomic, Mbarrier, MbarrierAction, Op, Ordering, Scope, Type, Update};

pub const BYTES: u64 = 8;

fn act(b: &mut Builder, barrier: Pointer, action: MbarrierAction, operand: Value) -> Values {
    let result = match action {
        MbarrierAction::Arrive => Some(Type::I32),
        MbarrierAction::TryWait => Some(Type::BOOL),
        _ => None,
    };
    let operand = b.resize(operand, Type::I32, false);
    b.push(Op::Mbarrier(Mbarrier { buffer: barrier.buffer, offset: barrier.offset, action, operand }), result)
}

/// For the race and bounds checks, `init` and `inval` are plain stores to the mbarrier's bytes.
fn overwrite(b: &mut Builder, barrier: Pointer) {
    barrier.check_alignment(b, BYTES, None);
    let zero = b.index(0);
    b.store(barrier.access(None), &[zero]);
}

/// Any other use is an atomic that changes nothing, and so races only with plain accesses.
fn touch(b: &mut Builder, barrier: Pointer) {
    let zero = b.int(Type::I32, 0);
    let update = Update::Combine(Binary::Add);
    b.atomic(Atomic::new(barrier.access(None), update, zero, Ordering::Relaxed, Scope::Workgroup));
}

pub fn init(b: &mut Builder, barrier: Pointer, count: Value) {
    overwrite(b, barrier);
    act(b, barrier, MbarrierAction::Init, count);
}

pub fn invalidate(b: &mut Builder, barrier: Pointer) {
    overwrite(b, barrier);
    let zero = b.int(Type::I32, 0);
    act(b, barrier, MbarrierAction::Invalidate, zero);
}

/// Arrives `count` times, or once. Gives the `i64` state that [`parity_of`] reads.
pub fn arrive(b: &mut Builder, barrier: Pointer, count: Option<Value>) -> Value {
    touch(b, barrier);
    let count = count.unwrap_or_else(|| b.int(Type::I32, 1));
    let phase = act(b, barrier, MbarrierAction::Arrive, count)[0];
    b.resize(phase, Type::I64, false)
}

/// Like [`arrive`], and later phases take that many arrivals fewer.
pub fn arrive_and_drop(b: &mut Builder, barrier: Pointer, count: Option<Value>) -> Value {
    let count = count.unwrap_or_else(|| b.int(Type::I32, 1));
    act(b, barrier, MbarrierAction::Drop, count);
    arrive(b, barrier, Some(count))
}

/// `expect_tx`. `arrive.expect_tx` is this and then [`arrive`].
pub fn expect_bytes(b: &mut Builder, barrier: Pointer, bytes: Value) {
    touch(b, barrier);
    act(b, barrier, MbarrierAction::ExpectBytes, bytes);
}

/// `complete_tx`.
pub fn complete_bytes(b: &mut Builder, barrier: Pointer, bytes: Value) {
    touch(b, barrier);
    act(b, barrier, MbarrierAction::CompleteBytes, bytes);
}

/// `cp.async.mbarrier.arrive`: the phase waits for the thread's `cp.async` copies so far. `counts` is PTX's `.noinc`: the arrival
/// then counts toward those that the phase expects. The copies are taken to land at once.
pub fn arrive_after_copies(b: &mut Builder, barrier: Pointer, counts: bool) {
    b.effect(Op::AsyncCommit);
    b.effect(Op::AsyncWait { pending: 0 });
    let count = b.int(Type::I32, counts.into());
    arrive(b, barrier, Some(count));
}

/// The parity with which to wait for the phase in which an arrival got `state`.
pub fn parity_of(b: &mut Builder, state: Value) -> Value {
    b.resize(state, Type::I32, false)
}

/// A loop round `try_wait.parity`.
pub fn wait(b: &mut Builder, barrier: Pointer, parity: Value) {
    touch(b, barrier);
    act(b, barrier, MbarrierAction::Wait, parity);
}

/// `try_wait.parity` or `test_wait.parity`. Gives an `i1`, which is false only if no other thread can run.
pub fn try_wait(b: &mut Builder, barrier: Pointer, parity: Value) -> Value {
    touch(b, barrier);
    act(b, barrier, MbarrierAction::TryWait, parity)[0]
}
