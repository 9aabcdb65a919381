//! ROCm's `__ockl_*` functions.

use super::printing;
use super::work_item::work_item;
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::{lanes, set_integer_result};
use crate::dialects::llvm::intrinsics;
use crate::dialects::prelude::*;
use ir::Chips;

pub fn call(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    let name = name.replace("fprintf", "printf");
    let (stem, ty) = name.rsplit_once('_')?;
    Some(match stem {
        _ if name.starts_with("get_") => return work_item(cx, op, &name),
        "lane" => read_register(cx, op, Chips::AMD, Builder::lane_id),
        "activelane" => read_register(cx, op, Chips::AMD, |b| {
            let active = lanes::active(b);
            let below = lanes::below(b);
            let counted = b.and(active, below);
            b.unary(Unary::CountOnes, counted)
        }),
        "printf" | "printf_stderr" | "printf_stdout" => printing::begin(cx, op),
        "printf_append_string" => printing::append_string(cx, op),
        "printf_append" => printing::append_arguments(cx, op),
        "wfany" => vote(cx, op, Binary::Or),
        "wfall" => vote(cx, op, Binary::And),
        "clz" => intrinsics::find("ctlz")?(cx, op),
        "ctz" => intrinsics::find("cttz")?(cx, op),
        "popcount" => intrinsics::find("ctpop")?(cx, op),
        "mul_hi" | "mul24" | "add_sat" | "sub_sat" => {
            return super::opencl::integer_function(cx, op, stem, ty.starts_with('i'));
        }
        _ => return wave_reduction(&name).map(|kind| reduce(cx, op, kind)),
    })
}

fn vote(cx: &mut Lowering, op: &Operation, combine: Binary) -> Result<()> {
    let holds = cx.b.is_nonzero(cx.operands(op).scalar(0)?);
    let total = cx.b.reduce(combine, holds, cx.execution.subgroup_size, 1);
    set_integer_result(cx, op, total)
}

/// What a function like `wfred_max_f32` does to the values of a subgroup's active lanes.
fn wave_reduction(name: &str) -> Option<Binary> {
    let (kind, ty) = name.strip_prefix("wfred_")?.split_once('_')?;
    Some(match (kind, ty.chars().next()?) {
        ("add", 'f') => Binary::FAdd,
        ("min", 'f') => Binary::MinNum,
        ("max", 'f') => Binary::MaxNum,
        ("min", 'i') => Binary::MinS,
        ("max", 'i') => Binary::MaxS,
        ("min", 'u') => Binary::MinU,
        ("max", 'u') => Binary::MaxU,
        ("add", _) => Binary::Add,
        ("and", _) => Binary::And,
        ("or", _) => Binary::Or,
        ("xor", _) => Binary::Xor,
        _ => return None,
    })
}

pub fn reduce(cx: &mut Lowering, op: &Operation, kind: Binary) -> Result<()> {
    let value = cx.operands(op).scalar(0)?;
    op.require(kind.is_float() == cx.b.type_of(value).is_float(), "has a kind that does not fit its type")?;
    let total = cx.b.reduce(kind, value, cx.execution.subgroup_size, 1);
    cx.set_result(op, total)
}
