//! The chips' own barriers, and the waits that decide what those order.

use crate::dialects::prelude::*;
use ir::{Awaited, BarrierAction, Chips, Fenced, Generation, NamedBarrier, Op, Ordering, PendingAccesses, Scope};

/// A barrier that counts arriving subgroups, so different subgroups may reach it at different ops.
pub fn arrive(b: &mut Builder, fenced: Fenced) {
    b.effect(Op::Barrier { fenced, counts_arrivals: true });
}

/// AMD's `s_barrier`, which orders only the memory that was waited for. Before gfx90a, LLVM waits for all of it.
pub fn s_barrier(cx: &mut Lowering) {
    let released = cx.b.released();
    // With no chip named and no fence before it, assume an older chip.
    let waits = cx.execution.target.map_or(released == Fenced::NONE, |target| target.generation < Generation::Cdna2);
    let fenced = if waits { Fenced::ALL } else { released };
    arrive(&mut cx.b, fenced);
}

/// The first half of the workgroup's split barrier. It orders only what has been waited for by now.
pub fn signal(b: &mut Builder) {
    let fenced = b.released();
    signal_fencing(b, fenced);
}

pub fn signal_fencing(b: &mut Builder, fenced: Fenced) {
    let id = b.int(ir::Type::I32, 0);
    b.effect(Op::NamedBarrier(NamedBarrier { id, threads: None, action: BarrierAction::Arrive, fenced }));
}

/// The second half. Straight after the first, the two are a plain barrier, which is much faster to simulate.
pub fn wait_for_signals(b: &mut Builder) {
    if let Some(arrival) = b.take_last_arrival() {
        return arrive(b, arrival.fenced);
    }
    let id = b.int(ir::Type::I32, 0);
    b.effect(Op::NamedBarrier(NamedBarrier { id, threads: None, action: BarrierAction::Wait, fenced: Fenced::ALL }));
}

/// The kinds of access that a thread waits for, by waiting until AMD's counters of them reach zero.
#[derive(Clone, Copy, Default)]
pub struct Drained {
    pub workgroup: bool,
    pub global_loads: bool,
    pub global_stores: bool,
}

impl Drained {
    pub const WORKGROUP: Drained = Drained { workgroup: true, global_loads: false, global_stores: false };
    pub const LOADS: Drained = Drained { workgroup: false, global_loads: true, global_stores: false };
    pub const STORES: Drained = Drained { workgroup: false, global_loads: false, global_stores: true };

    /// The counters of `s_waitcnt`. From gfx10 on, `vmcnt` no longer counts stores.
    pub fn of_waitcnt(cx: &Lowering, lgkmcnt: bool, vmcnt: bool) -> Drained {
        let counts_stores = cx.execution.target.is_none_or(|target| !Chips::RDNA.include(target));
        Drained { workgroup: lgkmcnt, global_loads: vmcnt, global_stores: vmcnt && counts_stores }
    }
}

/// Waits until the thread's `drained` accesses are complete.
///
/// A fence orders both loads and stores, and is much quicker to check than a wait for only one of those kinds. So a
/// fence is used wherever no access of the other kind can be in flight.
pub fn wait(cx: &mut Lowering, drained: Drained) {
    let depth = cx.execution.launch.as_ref().map_or(0, |launch| launch.depth);
    let b = &mut cx.b;
    let fence = |ordering, fenced| Op::Fence { ordering, scope: Scope::Workgroup, fenced };
    // An earlier iteration may have left any access in flight.
    let pending = || match b.is_in_loop(depth) {
        true => PendingAccesses { loads: true, stores: true },
        false => b.pending_global_accesses(depth),
    };
    let global = match (drained.global_loads, drained.global_stores) {
        (false, false) => None,
        (true, false) if pending().stores => Some(Op::AwaitAccesses(Awaited::Loads)),
        (false, true) if pending().loads => Some(Op::AwaitAccesses(Awaited::Stores)),
        (true, _) => Some(fence(Ordering::AcquireRelease, Fenced::GLOBAL)),
        (false, true) => Some(fence(Ordering::Release, Fenced::GLOBAL)),
    };
    let workgroup = drained.workgroup.then(|| fence(Ordering::AcquireRelease, Fenced::WORKGROUP));
    for op in workgroup.into_iter().chain(global) {
        b.effect(op);
    }
}

/// Waits until at most `pending` groups of asynchronous copies are in flight.
pub fn wait_for_copies(b: &mut Builder, op: &Operation, pending: i64) -> Result<()> {
    let pending = pending.try_into().map_err(|_| op.invalid("has a negative count"))?;
    b.effect(Op::AsyncWait { pending });
    Ok(())
}

/// Lowers AMD's inline assembly, which may hold only barriers, waits and hints to the scheduler.
pub fn assembly(cx: &mut Lowering, op: &Operation, text: &str) -> Result<()> {
    for line in text.lines().filter_map(|line| line.split(';').next()) {
        let words: Vec<_> = line.split([' ', '\t', ',', '&']).filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["s_barrier"] => {
                let released = cx.b.released();
                arrive(&mut cx.b, released);
            }
            ["s_barrier_signal", "-1"] => signal(&mut cx.b),
            ["s_barrier_wait", "-1"] => wait_for_signals(&mut cx.b),
            ["s_waitcnt", "0"] => wait(cx, Drained::of_waitcnt(cx, true, true)),
            ["s_waitcnt", ..] => {
                wait(cx, Drained::of_waitcnt(cx, words.contains(&"lgkmcnt(0)"), words.contains(&"vmcnt(0)")))
            }
            ["s_wait_dscnt", "0" | "0x0"] => wait(cx, Drained::WORKGROUP),
            ["s_wait_loadcnt", "0" | "0x0"] => wait(cx, Drained::LOADS),
            ["s_wait_storecnt", "0" | "0x0"] | ["s_waitcnt_vscnt", "null", "0" | "0x0"] => wait(cx, Drained::STORES),
            [] | ["s_nop" | "s_setprio" | "s_sleep", _] => {}
            _ => return Err(op.unsupported(format!("with the instruction `{}`", line.trim()))),
        }
    }
    Ok(())
}
