//! Finds the chip that the IR names, and reports the instructions and the formats that it lacks.

use super::intrinsic::full_name;
use crate::dialects::prelude::*;
use ir::{Chips, Finding, FindingKind, Float, Target};

/// The chip of an attribute such as `#nvvm.target`, or of a list of those. MLIR does not print ROCDL's default.
pub fn chip(attr: &Attr) -> Option<&str> {
    let targets = attr.array().unwrap_or(std::slice::from_ref(attr));
    let is_rocdl = |target: &Attr| target.parametric().is_some_and(|target| &*target.name == "rocdl.target");
    attr.find("chip").and_then(Attr::text).or(targets.iter().any(is_rocdl).then_some("gfx900"))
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

/// Adds a finding, or counts it if one has the same message: an unrolled kernel repeats a fault on many lines.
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

/// Checks the target of an op that has no results. This is all that a hint to a scheduler or a cache needs.
pub fn no_effect(cx: &mut Lowering, op: &Operation, chips: Chips) -> Result<()> {
    check_target(cx, op, chips);
    cx.set_results(op, &[])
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
