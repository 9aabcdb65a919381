//! What a function, and the modules around it, say about the meaning of its arithmetic.

use crate::syntax::{Attr, Operation, Symbol, Type};
use warpcheck_ir::{self as ir, Denormal, DenormalMode, DenormalModes, Result};

/// The integer type that the nearest data layout gives `index`.
pub fn index_type(function: &Symbol) -> Result<ir::Type> {
    for scope in function.scopes() {
        let Some(width) = scope.attributes.0.iter().find_map(|(_, attr)| index_width(attr)) else { continue };
        return match width {
            8 | 16 | 32 | 64 => Ok(ir::Type::Int(width as u8)),
            _ => Err(scope.unsupported(format!("with an `index` of {width} bits"))),
        };
    }
    Ok(ir::Type::I64)
}

/// Reads `#dlti.dl_spec<index = 32>`, or the older `#dlti.dl_spec<#dlti.dl_entry<index, 32>>`.
fn index_width(attr: &Attr) -> Option<i64> {
    let spec = attr.parametric().filter(|spec| &*spec.name == "dlti.dl_spec")?;
    let in_entry = |entry: &Attr| match &entry.parametric()?.values[..] {
        [Attr::Type(key), width] if *key == Type::index() => width.int(),
        _ => None,
    };
    spec.fields.get("index").and_then(Attr::int).or_else(|| spec.values.iter().find_map(in_entry))
}

/// The function's denormal modes, if it or its target states any.
pub fn denormal_modes(function: &Symbol) -> Result<Option<DenormalModes>> {
    let op = function.op;
    let general = mode(op, "denormal-fp-math", "default")?;
    let mut for_f32 = mode(op, "denormal-fp-math-f32", "float")?;
    if for_f32.is_none() && function.scopes().any(has_flushing_target) {
        for_f32 = Some(DenormalMode { input: Denormal::SignedZero, output: Denormal::SignedZero });
    }
    Ok(for_f32.or(general).map(|mode| DenormalModes { f32: mode, others: general.unwrap_or_default() }))
}

/// Whether the op has a `#nvvm.target` with the flag `ftz`, or a `#rocdl.target` with `daz`.
fn has_flushing_target(op: &Operation) -> bool {
    let targets = op.attr("targets").and_then(Attr::array).unwrap_or_default();
    let mut flags = targets.iter().filter_map(|target| target.get("flags"));
    flags.any(|flags| flags.get("ftz").or(flags.get("daz")).is_some())
}

/// The mode in LLVM's function attribute `name`, or in the fields of `denormal_fpenv` that start with `prefix`.
fn mode(op: &Operation, name: &str, prefix: &str) -> Result<Option<DenormalMode>> {
    let field = |side| op.attr("denormal_fpenv")?.get(&format!("{prefix}_{side}_mode"))?.keyword();
    let property = name.replace('-', "_");
    let of_iree = || op.attr_or_nested(&format!("iree_codegen.{property}"));
    let attr = op.attr(&property).or_else(of_iree).or_else(|| op.passthrough(name));
    let (output, input) = match (attr.and_then(Attr::keyword), field("output").zip(field("input"))) {
        (Some(text), _) => text.split_once(',').unwrap_or((text, text)),
        (None, Some(fields)) => fields,
        (None, None) => return Ok(None),
    };
    let denormal = |word: &str| match word.replace('-', "").as_str() {
        // The dynamic mode is that of the environment, which keeps denormals unless a program changes it.
        "ieee" | "dynamic" | "none" | "" => Ok(Denormal::Kept),
        "preservesign" => Ok(Denormal::SignedZero),
        "positivezero" => Ok(Denormal::PositiveZero),
        _ => Err(op.unsupported(format!("with the denormal mode `{word}`"))),
    };
    Ok(Some(DenormalMode { input: denormal(input)?, output: denormal(output)? }))
}
