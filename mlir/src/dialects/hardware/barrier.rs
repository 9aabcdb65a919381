//! The chips' own barriers, and the waits that decide what those order.

use crate::dialects::prelude::*;
use ir::{Fenced, Generation, Op, Ordering, Scope};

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

/// Waits until the thread's accesses to the `fenced` memory are complete.
pub fn wait(b: &mut Builder, fenced: Fenced) {
    if fenced != Fenced::NONE {
        b.effect(Op::Fence { ordering: Ordering::AcquireRelease, scope: Scope::Workgroup, fenced });
    }
}

/// Waits until at most `pending` groups of asynchronous copies are in flight.
pub fn wait_for_copies(b: &mut Builder, op: &Operation, pending: i64) -> Result<()> {
    let pending = pending.try_into().map_err(|_| op.invalid("has a negative count"))?;
    b.effect(Op::AsyncWait { pending });
    Ok(())
}

/// Lowers inline assembly, which may hold only barriers, waits and hints to the scheduler.
pub fn assembly(cx: &mut Lowering, op: &Operation, text: &str) -> Result<()> {
    let mut fenced = cx.b.released();
    for line in text.lines().filter_map(|line| line.split(';').next()) {
        let words: Vec<_> = line.split([' ', '\t', ',', '&']).filter(|word| !word.is_empty()).collect();
        let waited = match words[..] {
            ["s_barrier"] | ["s_barrier_wait", "-1"] => {
                arrive(&mut cx.b, fenced);
                continue;
            }
            ["s_waitcnt", "0"] => Fenced::ALL,
            ["s_waitcnt", ..] => {
                Fenced { workgroup: words.contains(&"lgkmcnt(0)"), global: words.contains(&"vmcnt(0)") }
            }
            ["s_wait_dscnt", "0" | "0x0"] => Fenced::WORKGROUP,
            [] | ["s_barrier_signal", "-1"] | ["s_nop" | "s_setprio" | "s_sleep", _] => Fenced::NONE,
            _ => return Err(op.unsupported(format!("with the instruction `{}`", line.trim()))),
        };
        wait(&mut cx.b, waited);
        fenced = Fenced { workgroup: fenced.workgroup | waited.workgroup, global: fenced.global | waited.global };
    }
    if op.results.is_empty() { Ok(()) } else { Err(op.unsupported("with a result")) }
}
