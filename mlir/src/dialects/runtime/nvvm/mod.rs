//! The `llvm.nvvm` intrinsics. Most name a PTX instruction, and the others an op of the `nvvm` dialect.

mod hopper;
mod matrix;
mod opcode;

pub use opcode::conversion;

use super::printing;
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::respelled;
use crate::dialects::llvm::{lower_as, pointer};
use crate::dialects::prelude::*;
use crate::dialects::ptx;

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
