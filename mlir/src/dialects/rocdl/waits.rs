//! Split barriers, and the waits for AMD's counters of accesses and of asynchronous copies.

use crate::dialects::hardware::barrier::{self, Drained};
use crate::dialects::hardware::{immediate, no_effect};
use crate::dialects::prelude::*;
use ir::Generation::*;
use ir::{Chips, Op};

/// The chips that have split barriers, and a counter for each kind of access.
pub const FROM_GFX12: Chips = Chips::between(Rdna4, Gfx125);

pub fn split_barrier(cx: &mut Lowering, op: &Operation, half: fn(&mut Builder)) -> Result<()> {
    if immediate(cx, op, 0, "id")? as i16 != -1 {
        return Err(op.unsupported("with another barrier than the workgroup's"));
    }
    half(&mut cx.b);
    no_effect(cx, op, FROM_GFX12)
}

/// `s_waitcnt` packs its counters in one of three ways. On a chip that is not known, any of them may be meant.
pub fn wait_for_counters(cx: &mut Lowering, op: &Operation) -> Result<()> {
    /// The masks of the counters that cover workgroup and global memory.
    struct Encoding {
        chips: Chips,
        lgkmcnt: i64,
        vmcnt: i64,
    }
    const ENCODINGS: [Encoding; 3] = [
        Encoding { chips: Chips::GFX9, lgkmcnt: 0x0F00, vmcnt: 0xC00F },
        Encoding { chips: Chips::between(Rdna1, Rdna2), lgkmcnt: 0x3F00, vmcnt: 0xC00F },
        Encoding { chips: Chips::only(Rdna3), lgkmcnt: 0x03F0, vmcnt: 0xFC00 },
    ];
    let bits = immediate(cx, op, 0, "bitfield")?;
    let mut drains_lgkmcnt = false;
    let mut drains_vmcnt = false;
    for Encoding { chips, lgkmcnt, vmcnt } in ENCODINGS {
        if cx.execution.target.is_none_or(|target| chips.include(target)) {
            drains_lgkmcnt |= bits & lgkmcnt == 0;
            drains_vmcnt |= bits & vmcnt == 0;
        }
    }
    barrier::wait(cx, Drained::of_waitcnt(cx, drains_lgkmcnt, drains_vmcnt));
    no_effect(cx, op, Chips::between(Vega, Rdna4))
}

pub fn wait_for_counter(cx: &mut Lowering, op: &Operation, drained: Drained) -> Result<()> {
    if immediate(cx, op, 0, "count")? == 0 {
        barrier::wait(cx, drained);
    }
    no_effect(cx, op, FROM_GFX12)
}

pub fn require_all_stages(op: &Operation) -> Result<()> {
    match op.optional_attr("stages", Attr::keyword)? {
        None | Some("all") => Ok(()),
        Some(_) => Err(op.unsupported("for only some stages")),
    }
}

/// A subgroup makes its copies as one, so each lane may then read what the others copied.
pub fn wait_for_marks(cx: &mut Lowering, op: &Operation) -> Result<()> {
    require_all_stages(op)?;
    let pending = immediate(cx, op, 0, "count")?;
    barrier::wait_for_copies(&mut cx.b, op, pending)?;
    cx.b.effect(Op::SubgroupSync { whole: false });
    no_effect(cx, op, Chips::AMD)
}
