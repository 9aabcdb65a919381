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
            let ty = result_type()?;
            format!("cvt.{mode}{modifiers}.{ty}.{ty}")
        }
        ["d2i", half @ ("lo" | "hi")] => {
            sources.push(constant(cx, if half == "hi" { 32 } else { 0 }));
            "shr.b64".into()
        }
        ["lohi", "i2d"] => {
            *sources = vec![Source::Values(Val::flatten(&cx.values.get_all(&op.operands).ok()?))];
            "mov.b64".into()
        }
        ["bitcast", _] => format!("mov.b{}", op.result_type().ok()?.scalar().ok()?.bits()),
        ["ff", "to", to, ..] => format!("cvt{modifiers}.satfinite.{}.f32", ptx_type(to)?),
        [from, "to", to, ..] => format!("cvt{modifiers}.satfinite.{}.{}", ptx_type(to)?, ptx_type(from)?),
        ["mulhi", ty] => format!("mul.hi.{}", ptx_type(ty)?),
        ["mul24", ty] => format!("mul24.lo.{}", ptx_type(ty)?),
        ["sad", ty] => format!("sad.{}", ptx_type(ty)?),
        ["prmt" | "bmsk", ..] => format!("{whole}.b32"),
        [name @ ("sext" | "zext"), mode] => format!("szext.{mode}.{}32", if name == "sext" { 's' } else { 'u' }),
        [name @ ("fshl" | "fshr"), "clamp", ..] if sources.len() == 3 => {
            sources.swap(0, 1);
            format!("shf.{}.clamp.b32", &name[3..])
        }
        ["flo", sign, ..] => {
            let wants_shift = cx.b.as_constant(cx.operands(op).scalar(1usize).ok()?)? != 0;
            format!("bfind{}.{sign}{}", if wants_shift { ".shiftamt" } else { "" }, &operand_type(cx, 0)?[1..])
        }
        ["idp4a", left, right] => format!("dp4a.{left}32.{right}32"),
        ["idp2a", left, right] if sources.len() == 4 => {
            let is_high = cx.b.as_constant(cx.operands(op).scalar(2usize).ok()?)? != 0;
            sources.remove(2);
            format!("dp2a.{}.{left}32.{right}32", if is_high { "hi" } else { "lo" })
        }
        ["atomic", "load", kind, ..] => format!("atom.{kind}.{}", result_type()?.replace('s', "u")),
        ["atomic", kind, "gen", _, scope, ..] => format!("atom.{kind}.{scope}.{}", result_type()?),
        ["cp", "async", level @ ("ca" | "cg"), "shared", "global", bytes, ..] if sources.len() >= 2 => {
            sources.insert(2, constant(cx, bytes.parse().ok()?));
            format!("cp.async.{level}")
        }
        ["cp", "async", "wait", "all"] => "cp.async.wait_all".into(),
        ["stmatrix", ..] if !sources.is_empty() => {
            sources.truncate(1);
            sources.push(Source::Values(Val::flatten(&cx.values.get_all(&op.operands[1..]).ok()?)));
            whole
        }
        // The member mask comes first in these, and last in PTX.
        ["shfl", "sync", ..] | ["vote", _, "sync"] | ["match", _, "sync", ..] if !sources.is_empty() => {
            sources.rotate_left(1);
            let width = if whole.contains("i64") { 64 } else { 32 };
            format!("{}.b{width}", parts[..3].join("."))
        }
        ["redux", "sync", kind, ..] => {
            let ty = if kind.starts_with('u') { "u32".into() } else { result_type()? };
            format!("redux.sync.{}{modifiers}.{ty}", kind.trim_start_matches(['u', 'f']))
        }
        ["barrier0", kind] => {
            let predicate = cx.b.is_nonzero(cx.operands(op).scalar(0usize).ok()?);
            *sources = vec![constant(cx, 0), Source::Values(vec![predicate])];
            format!("bar.red.{kind}")
        }
        ["shfl", kind, _] => format!("shfl.{kind}"),
        ["barrier" | "bar" | "vote" | "membar" | "fence" | "elect" | "activemask" | "isspacep" | "ldmatrix", ..] => {
            whole
        }
        ["prefetch" | "prefetchu" | "applypriority" | "discard" | "griddepcontrol", ..] => whole,
        ["cp" | "mbarrier" | "wgmma" | "setmaxnreg" | "tensormap", ..] => hopper::instruction(&cx.b, &whole, sources)?,
        [name, ..] => conversion(name, &parts[1..])?,
        [] => return None,
    })
}
