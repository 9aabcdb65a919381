//! Translates the name of an intrinsic to the opcode of the PTX instruction that it stands for.

use super::hopper;
use crate::dialects::prelude::*;
use crate::dialects::ptx::Source;

/// PTX's name for a type that NVVM or libdevice abbreviates.
fn ptx_type(name: &str) -> Option<&str> {
    Some(match name {
        "f" | "float" => "f32",
        "d" | "double" => "f64",
        "h" | "half" => "f16",
        "s" => "s16",
        "us" => "u16",
        "i" | "int" => "s32",
        "ui" | "uint" => "u32",
        "ll" => "s64",
        "ull" => "u64",
        "f16" | "bf16" | "tf32" | "f16x2" | "bf16x2" | "e4m3x2" | "e5m2x2" => name,
        _ => return None,
    })
}

/// The `cvt` for a name such as `f2i` or `ff2bf16x2`, with these modifiers.
pub fn conversion(name: &str, modifiers: &[&str]) -> Option<String> {
    let (from, to) = name.split_once('2')?;
    let from = ptx_type(if from == "ff" { "f" } else { from })?;
    let to = ptx_type(to)?;
    let rounding = if to.starts_with(['s', 'u']) { "i" } else { "" };
    let (mode, others) = modifiers.split_first()?;
    Some([&["cvt", &format!("{mode}{rounding}")], others, &[to, from]].concat().join("."))
}

/// PTX's name for a type of numbers, which are signed if they are integers.
fn type_name(ty: &Type) -> Option<String> {
    let lanes = if ty.shape() == [2] { "x2" } else { "" };
    Some(format!("{}{lanes}", ty.scalar().ok()?.to_string().replace('i', "s")))
}

/// The opcode of the intrinsic whose name has these `parts`. Its `sources` are put in the order that PTX has.
pub fn instruction(cx: &mut Lowering, op: &Operation, parts: &[&str], sources: &mut Vec<Source>) -> Option<String> {
    const MODIFIERS: [&str; 12] =
        ["rn", "rz", "rm", "rp", "ftz", "sat", "relu", "nan", "NaN", "xorsign", "abs", "approx"];
    let result_type = || type_name(op.result_type().ok()?);
    let operand_type = |cx: &Lowering, position: usize| type_name(cx.operands(op).type_of(position).ok()?);
    let modifiers: String =
        parts[1..].iter().filter(|part| MODIFIERS.contains(part)).map(|part| format!(".{part}")).collect();
    let constant = |cx: &mut Lowering, value: i64| Source::Values(vec![cx.b.int(ir::Type::I32, value)]);
    let whole = parts.join(".");
    Some(match *parts {
        // Newer versions pass the rounding mode as an operand.
        [name @ ("fma" | "fadd" | "fmul"), ..] if operand_type(cx, sources.len().checked_sub(1)?)? == "s32" => {
            let mode = cx.b.as_constant(cx.operands(op).scalar(sources.len() - 1).ok()?)?;
            let name = if name == "fma" { name } else { &name[1..] };
            format!("{name}.{}{modifiers}.{}", ["rz", "rn", "rp", "rm"].get(mode as usize)?, result_type()?)
        }
        [
            name @ ("add" | "mul" | "div" | "fma" | "sqrt" | "rsqrt" | "rcp" | "sin" | "cos" | "ex2" | "lg2" | "tanh"),
            ..,
        ] => {
            format!("{name}{modifiers}.{}", result_type()?)
        }
        [name @ ("fmin" | "fmax" | "fabs"), ..] => format!("{}{modifiers}.{}", &name[1..], result_type()?),
        [name @ ("abs" | "neg"), ty] => format!("{name}.{}", ptx_type(ty)?),
        [name @ ("floor" | "ceil" | "trunc" | "round" | "saturate"), ..] => {
            let mode = match name {
    "floor" => "rmi",
    "ceil" => "rpi",
    "trunc" => "rzi",
    "round" => "rni",
    _ => "sat",
};
