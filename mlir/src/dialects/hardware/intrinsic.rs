//! Lets an op and a call of the LLVM intrinsic that means the same share one lowering.

use crate::dialects::prelude::*;

/// The op's name, or that of the intrinsic that it calls.
pub fn full_name(op: &Operation) -> &str {
    op.attr("intrin").or(op.attr("callee")).and_then(Attr::text).unwrap_or(&op.name)
}

/// The name without its dialect, which an op and its LLVM intrinsic share.
pub fn mnemonic(op: &Operation) -> &str {
    let name = full_name(op);
    name.strip_prefix("llvm.").unwrap_or(name).split_once('.').map_or(name, |(_, rest)| rest)
}

/// `op` as the op `name`, with these groups of operands and more attributes. So a call can share the lowering of an op.
pub fn respelled(op: &Operation, name: &str, groups: &[&[ValueId]], more: Vec<(&str, Attr)>) -> Operation {
    let mut attributes = op.attributes.clone();
    attributes.0.extend(more.into_iter().map(|(name, value)| (name.into(), value)));
    Operation {
        name: op.name.clone(),
        syntax: registry().syntax.find(name),
        operands: groups.concat().into(),
        segments: groups.iter().map(|group| group.len() as u32).collect(),
        results: op.results.clone(),
        attributes,
        regions: Vec::new(),
        successors: Default::default(),
        span: op.span,
        end: op.end,
        unreadable: None,
    }
}

/// An immediate of an instruction. An intrinsic, and an older op, has it as the operand at `position`; a newer op has it
/// as the attribute `name`, and leaves a 0 out.
pub fn immediate(cx: &Lowering, op: &Operation, position: usize, name: &str) -> Result<i64> {
    if op.attr(name).is_some() || position >= op.operands.len() {
        return op.int_or(name, 0);
    }
    let bits = cx.b.as_constant(cx.operands(op).scalar(position)?);
    bits.map(|bits| bits as i64).ok_or_else(|| cx.operands(op).mistyped(position, "a constant"))
}
