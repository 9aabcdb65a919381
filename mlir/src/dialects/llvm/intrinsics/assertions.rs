//! `llvm.assume` and `llvm.trap`.

use crate::dialects::llvm::memory;
use crate::dialects::prelude::*;
use ir::{FindingKind, Message};

pub fn assume(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let holds = cx.operands(op).condition(0)?;
    let failed = cx.b.not(holds);
    cx.b.check(failed, FindingKind::UndefinedBehavior, || Message::text("what is assumed here does not hold"));
    let tags = op.optional_attr("op_bundle_tags", Attr::array)?.unwrap_or_default();
    let sizes = op.optional_attr("op_bundle_sizes", Attr::ints)?.unwrap_or_default();
    let mut first = 1usize;
    for (tag, size) in tags.iter().zip(sizes) {
        if tag.text() == Some("align") && first < op.operands.len() {
            assume_aligned(cx, op, first, size == 3)?;
        }
        first = first.saturating_add(size as usize);
    }
    Ok(())
}

/// Checks the bundle `"align"(pointer, alignment, offset)`, whose operands start at `first`.
fn assume_aligned(cx: &mut Lowering, op: &Operation, first: usize, has_offset: bool) -> Result<()> {
    let mut pointer = cx.operands(op).pointer(first)?;
    if has_offset {
        let offset = memory::size(cx, op, first + 2)?;
        pointer.offset = cx.b.sub(pointer.offset, offset);
    }
    let bytes = memory::size(cx, op, first + 1)?;
    // LLVM ignores any other alignment.
    if let Some(bytes) = cx.b.as_constant(bytes).filter(|bytes| bytes.is_power_of_two()) {
        pointer.check_alignment(&mut cx.b, bytes, None);
    }
    Ok(())
}

pub fn trap(cx: &mut Lowering, _: &Operation) -> Result<()> {
    let always = cx.b.bool(true);
    cx.b.check(always, FindingKind::Assertion, || Message::text("the program traps"));
    Ok(())
}
