//! The `llvm.nvvm` intrinsics. Most name a PTX instruction, and the others an op of the `nvvm` dialect.

use super::{nvvm_hopper, printing};
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::respelled;
use crate::dialects::llvm::{lower_as, pointer};
use crate::dialects::nvvm::matrix::shape_in;
use crate::dialects::prelude::*;
use crate::dialects::ptx::{self, Source};

/// Lowers a call of `llvm.nvvm.{name}`, if it is known.
pub fn call(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    let parts: Vec<&str> = name.split('.').collect();
    Some(match parts[..] {
        ["read", "ptx", "sreg", ..] if registry().syntax.find(&format!("nvvm.{name}")).is_none() => {
            let value = ptx::special_register(cx, op, &parts[3..].join("."));
            value.and_then(|value| read_register(cx, op, ir::Chips::NVIDIA, |_| value))
        }
        ["reflect"] => reflect(cx, op),
        ["internal", "addrspace", "wrap", ..] | ["ptr", _, "to", ..] => pointer::space_cast(cx, op),
        ["move", ..] => cx.operands(op).get(0).and_then(|val| cx.set_result(op, val)),
        ["ldg" | "ldu", "global", ..] => {
            lower_as(cx, &respelled(op, "llvm.load", &[op.operands.get(..1)?], vec![]), "llvm.load")
        }
        ["wmma", shape, ..] => wmma(cx, op, shape, &parts[2..])?,
        ["mma", shape, "row", "col", ..] => mma(cx, op, shape, &parts[4..])?,
        _ if let Some(lower) = op_with_same_operands(name) => lower(cx, op),
        _ => match ptx::sources(cx, op) {
            Ok(mut sources) => {
                let opcode = instruction(cx, op, &parts, &mut sources)?;
                ptx::call_with(cx, op, &opcode, sources)
            }
            Err(error) => Err(error),
        },
    })
}

/// Only an op that reads its operands by position can stand for its intrinsic, and only if its name says as much.
fn op_with_same_operands(name: &str) -> Option<LowerFn> {
    if ["elect.", "mbarrier.", "cp.async.bulk.", "cp.async.mbarrier.", "fence."].iter().any(|it| name.starts_with(it)) {
        return None;
    }
    let syntax =
        registry().syntax.find(&format!("nvvm.{name}")).filter(|syntax| matches!(syntax.operands, "" | "args*"));
    registry().lowering_of(syntax?.name)
}

/// `__nvvm_reflect`, by which libdevice asks about its compilation.
pub fn reflect(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let modules = cx.calls.current().into_iter().flat_map(|function| function.parents.iter());
    let flag = |name| modules.clone().find_map(|module| module.attr("llvm.module_flags")?.get(name)?.int());
    let answer = match &*printing::text(cx, op, cx.operands(op).pointer(0)?)? {
        "__CUDA_FTZ" => flag("nvvm-reflect-ftz").unwrap_or(0),
        "__CUDA_PREC_SQRT" => flag("nvvm-reflect-prec-sqrt").unwrap_or(0),
        "__CUDA_ARCH" => {
            let number = cx.execution.target.and_then(|target| target.name.strip_prefix("sm_")?.parse::<i64>().ok());
            10 * number
                .ok_or_else(|| op.invalid("asks for the chip, and none is known").hint("name it with --target"))?
        }
        _ => 0,
    };
    let answer = cx.b.int(ir::Type::I32, answer);
    cx.set_result(op, answer)
}

/// PTX's name for a type that NVVM or libdevice abbreviates.
pub fn ptx_type(name: &str) -> Option<&str> {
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
fn instruction(cx: &mut Lowering, op: &Operation, parts: &[&str], sources: &mut Vec<Source>) -> Option<String> {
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
            let modes = [("floor", "rmi"), ("ceil", "rpi"), ("trunc", "rzi"), ("round", "rni"), ("saturate", "sat")];
            format!("cvt.{}{modifiers}.{ty}.{ty}", modes.iter().find(|mode| mode.0 == name)?.1, ty = result_type()?)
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
        ["cp" | "mbarrier" | "wgmma" | "setmaxnreg" | "tensormap", ..] => {
            nvvm_hopper::instruction(&cx.b, &whole, sources)?
        }
        [name, ..] => conversion(name, &parts[1..])?,
        [] => return None,
    })
}

/// `mma.{shape}.row.col.{types}`, which names only as many of its types as tell it apart.
fn mma(cx: &mut Lowering, op: &Operation, shape: &str, types: &[&str]) -> Option<Result<()>> {
    let saturation = if types.contains(&"satfinite") { ".satfinite" } else { "" };
    let types: Vec<&str> = types.iter().copied().filter(|&part| part != "satfinite").collect();
    let [d, a, b, c] = match types[..] {
        [d @ ("f16" | "f32"), c] => [d, "f16", "f16", c],
        [input @ ("bf16" | "tf32")] => ["f32", input, input, "f32"],
        ["f64"] => ["f64"; 4],
        [input] => ["s32", input, input, "s32"],
        [a, b] => ["s32", a, b, "s32"],
        [d, a, b, c] => [d, a, b, c],
        _ => return None,
    };
    let [m, n, k] = shape_in(shape)?;
    // A register holds 32 bits of each of 32 lanes, or one `f64`.
    let per_register = match a {
        "f64" | "tf32" => 32,
        "f16" | "bf16" => 64,
        "s4" | "u4" => 256,
        _ => 128,
    };
    let (a_registers, rest) = op.operands.split_at_checked((m * k / per_register) as usize)?;
    let (b_registers, c_registers) = rest.split_at_checked((n * k / per_register) as usize)?;
    let source = |registers| Some(Source::Values(Val::flatten(&cx.values.get_all(registers).ok()?)));
    let sources = vec![source(a_registers)?, source(b_registers)?, source(c_registers)?];
    Some(ptx::call_with(cx, op, &format!("mma.sync.{shape}{saturation}.{d}.{a}.{b}.{c}"), sources))
}

/// `wmma.{shape}.…`, whose name holds what the op has as attributes.
fn wmma(cx: &mut Lowering, op: &Operation, shape: &str, parts: &[&str]) -> Option<Result<()>> {
    let word = |text: &str| Attr::Keyword(text.into());
    let sizes = shape_in(shape)?.map(|size| Attr::Int(size, None));
    let mut attributes: Vec<(&str, Attr)> = ["m", "n", "k"].into_iter().zip(sizes).collect();
    let (name, groups): (_, Vec<&[ValueId]>) = match (parts, &op.operands[..]) {
        (&[access @ ("load" | "store"), fragment, layout, "stride", ty, ..], [_, values @ .., _]) => {
            attributes.extend([("frag", word(fragment)), ("layout", word(layout)), ("eltype", word(ty))]);
            let [start, stride] = [&op.operands[..1], &op.operands[values.len() + 1..]];
            if access == "load" {
                ("nvvm.wmma.load", vec![start, stride])
            } else {
                ("nvvm.wmma.store", vec![start, values, stride])
            }
        }
        (["mma", _, _, types @ ..], all) => {
            let [input, output] = match *types {
                [d @ ("f16" | "f32"), c] if d == c => ["f16", d],
                [input @ ("bf16" | "tf32")] => [input, "f32"],
                [input @ ("s8" | "u8")] => [input, "s32"],
                ["f64"] => ["f64"; 2],
                _ => return None,
            };
            attributes.extend([("eltypeA", word(input)), ("eltypeB", word(output))]);
            ("nvvm.wmma.mma", vec![all])
        }
        _ => return None,
    };
    Some(lower_as(cx, &respelled(op, name, &groups, attributes), name))
}
