//! The `llvm.nvvm` intrinsics. Most name a PTX instruction, and the others an op of the `nvvm` dialect.

mod hopper;
mod matrix;
mod opcode;

pub use opcode::conversion;

use super::printing;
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
        ["wmma", shape, ..] => matrix::wmma(cx, op, shape, &parts[2..])?,
        ["mma", shape, "row", "col", ..] => matrix::mma(cx, op, shape, &parts[4..])?,
        _ if let Some(lower) = op_with_same_operands(name) => lower(cx, op),
        _ => match ptx::sources(cx, op) {
            Ok(mut sources) => {
                let opcode = opcode::instruction(cx, op, &parts, &mut sources)?;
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
        ["cp" | "mbarrier" | "wgmma" | "setmaxnreg" | "tensormap", ..] => {
            nvvm_hopper::instruction(&cx.b, &whole, sources)?
        }
        [name, ..] => conversion(name, &parts[1..])?,
        [] => return None,
    })
}


