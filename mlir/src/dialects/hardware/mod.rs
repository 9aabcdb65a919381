//! What the chips' instructions do. The `amdgpu`, `rocdl`, `nvgpu` and `nvvm` dialects are ways to write them.

pub mod address_space;
pub mod amd_lanes;
pub mod amd_matrix;
pub mod amd_mode;
pub mod barrier;
pub mod bit_ops;
pub mod clock;
pub mod dot;
pub mod fragment;
pub mod hopper;
pub mod lanes;
pub mod matrix;
pub mod packed;
pub mod register;
pub mod scaled;
pub mod swizzle;
pub mod transfer;
pub mod workgroup;

use super::prelude::*;
use ir::Denormal;
use ir::{Chips, Finding, FindingKind, Float, Target};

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

/// Reports the op if the target is not one of `chips`.
pub fn check_target(cx: &mut Lowering, op: &Operation, chips: Chips) {
    check_target_feature(cx, op, chips, "an instruction");
}

/// Like [`check_target`], where only this use of the op needs `what`.
pub fn check_target_feature(cx: &mut Lowering, op: &Operation, chips: Chips, what: &str) {
    let Some(target) = cx.execution.target.filter(|target| !chips.include(target)) else { return };
    let mut finding = missing_on_target(cx, op, target, what);
    let same_vendor: Vec<_> =
        chips.targets().filter(|other| other.vendor == target.vendor).map(|other| other.name).collect();
    if !same_vendor.is_empty() {
        finding = finding.hint(format!("these chips have it: {}", same_vendor.join(", ")));
    }
    report(cx, finding);
}

/// Reports the op if the target's instructions do not take the 8-bit float `ty`.
pub fn check_target_format(cx: &mut Lowering, op: &Operation, ty: ir::Type) {
    let (Some(target), ir::Type::Float(format)) = (cx.execution.target, ty) else { return };
    let finding = missing_on_target(cx, op, target, &format!("the format {ty}"));
    match target.fp8 {
        _ if format.bits() != 8 => {}
        Some(formats) if formats.contains(&format) => {}
        Some([a, b]) => report(cx, finding.hint(format!("its 8-bit floats are {} and {}", a.name(), b.name()))),
        None => report(cx, finding),
    }
}

/// An unrolled kernel repeats one fault on many lines. The first stands for them all.
pub fn report(cx: &mut Lowering, finding: Finding) {
    match cx.findings.iter_mut().find(|known| known.message == finding.message) {
        Some(known) => known.count += 1,
        None => cx.findings.push(finding),
    }
}

fn missing_on_target(cx: &Lowering, op: &Operation, target: &Target, what: &str) -> Finding {
    let message = format!("`{}` needs {what} that {} lacks", full_name(op), target.name);
    Finding::new(FindingKind::UnsupportedOnTarget, message).label(cx.calls.span_of(op), "")
}

/// The type that a part of an AMD instruction's name stands for. The target decides what `fp8` and `bf8` are.
pub fn amd_type(cx: &Lowering, op: &Operation, name: &str) -> Result<ir::Type> {
    let eight_bits = |which: usize| match cx.execution.target {
        Some(target) => Ok(target.fp8.unwrap_or([Float::F8E4M3FN, Float::F8E5M2])[which]),
        None => Err(op
            .invalid(format!("takes the format of `{name}` from the chip, and none is known"))
            .hint("name it with --target, such as gfx942 for the FNUZ formats or gfx950 for OCP's")),
    };
    Ok(match name {
        "fp8" => ir::Type::Float(eight_bits(0)?),
        "bf8" => ir::Type::Float(eight_bits(1)?),
        "fp6" => ir::Type::Float(Float::F6E2M3FN),
        "bf6" => ir::Type::Float(Float::F6E3M2FN),
        "fp4" => ir::Type::Float(Float::F4E2M1FN),
        "xf32" => ir::Type::F32,
        _ => ir::Type::from_name(&name.replace("iu", "i")).ok_or_else(|| op.unsupported(format!("on `{name}`")))?,
    })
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

/// Applies a chain of ops, each with a constant as its second operand: `[(And, 3), (Mul, 2)]` is `(value & 3) * 2`.
pub fn with_constants(b: &mut Builder, value: Value, chain: &[(Binary, i64)]) -> Value {
    chain.iter().fold(value, |value, &(op, constant)| b.with_constant(op, value, constant))
}

/// Sets the op's result, an integer of any width, to `value`, truncated or extended with zeros.
pub fn set_integer_result(cx: &mut Lowering, op: &Operation, value: Value) -> Result<()> {
    let value = cx.b.resize(value, op.result_type()?.scalar()?, false);
    cx.set_result(op, value)
}

/// The lowering of an op that only guides a scheduler or a cache.
pub fn no_effect(cx: &mut Lowering, op: &Operation, chips: Chips) -> Result<()> {
    check_target(cx, op, chips);
    cx.set_results(op, &[])
}

/// `1 / x`. With `flushes`, a subnormal operand or result is flushed to zero.
pub fn reciprocal(b: &mut Builder, x: Value, flushes: bool) -> Value {
    let denormal = if flushes { Denormal::SignedZero } else { Denormal::Kept };
    let one = b.number(b.type_of(x), 1.0);
    let x = b.flush(x, denormal);
    let quotient = b.binary(Binary::FDiv, one, x);
    b.flush(quotient, denormal)
}
