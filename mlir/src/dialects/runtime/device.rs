//! ROCm's `__ockl_*` functions.

use super::printing;
use crate::dialects::hardware::lanes;
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::set_integer_result;
use crate::dialects::prelude::*;
use ir::{Chips, Id};

pub fn call(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    Some(match name {
        "get_local_id" => along_axis(cx, op, |b, axis| b.id(Id::Thread(axis))),
        "get_group_id" => along_axis(cx, op, |b, axis| b.id(Id::Workgroup(axis))),
        "get_local_size" => along_axis(cx, op, |b, axis| b.id(Id::BlockSize(axis))),
        "get_num_groups" => along_axis(cx, op, |b, axis| b.id(Id::GridSize(axis))),
        "get_global_id" => along_axis(cx, op, lanes::global_id),
        "get_global_size" => along_axis(cx, op, |b, axis| {
            let workgroups = b.id(Id::GridSize(axis));
            let threads = b.id(Id::BlockSize(axis));
            b.mul(workgroups, threads)
        }),
        "get_local_linear_id" => read_register(cx, op, Chips::AMD, |b| b.id(Id::FlatThread)),
        "lane_u32" => read_register(cx, op, Chips::AMD, Builder::lane_id),
        "printf_begin" => read_register(cx, op, Chips::AMD, |b| b.index(0)),
        "printf_append_string_n" => printing::append_format(cx, op),
        "printf_append_args" => printing::append_arguments(cx, op),
        _ => return wave_reduction(name).map(|kind| reduce(cx, op, kind)),
    })
}

fn along_axis(cx: &mut Lowering, op: &Operation, value_along: fn(&mut Builder, u8) -> Value) -> Result<()> {
    let axis = cx.b.as_constant(cx.operands(op).scalar(0)?).filter(|&axis| axis < 3);
    let axis = axis.ok_or_else(|| op.unsupported("with an axis that is not 0, 1 or 2"))?;
    let value = value_along(&mut cx.b, axis as u8);
    set_integer_result(cx, op, value)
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

fn reduce(cx: &mut Lowering, op: &Operation, kind: Binary) -> Result<()> {
    let total = cx.b.reduce(kind, cx.operands(op).scalar(0)?, cx.execution.subgroup_size, 1);
    cx.set_result(op, total)
}
