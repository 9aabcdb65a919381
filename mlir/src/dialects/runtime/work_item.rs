//! The `get_*` functions by which a thread learns its place, as OpenCL and ROCm's library name them.

use crate::dialects::hardware::{lanes, set_integer_result};
use crate::dialects::prelude::*;
use ir::Id;

pub fn work_item(cx: &mut Lowering, op: &Operation, name: &str) -> Option<Result<()>> {
    let value = match name.strip_prefix("get_")? {
        "local_id" => return Some(along_axis(cx, op, 0, |b, axis| b.id(Id::Thread(axis)))),
        "group_id" => return Some(along_axis(cx, op, 0, |b, axis| b.id(Id::Workgroup(axis)))),
        "global_id" => return Some(along_axis(cx, op, 0, lanes::global_id)),
        "local_size" | "enqueued_local_size" => {
            return Some(along_axis(cx, op, 1, |b, axis| b.id(Id::BlockSize(axis))));
        }
        "num_groups" => return Some(along_axis(cx, op, 1, |b, axis| b.id(Id::GridSize(axis)))),
        "global_size" => return Some(along_axis(cx, op, 1, lanes::global_size)),
        "global_offset" => cx.b.index(0),
        "local_linear_id" => cx.b.id(Id::FlatThread),
        "sub_group_size" | "max_sub_group_size" => cx.b.id(Id::SubgroupSize),
        "sub_group_local_id" => cx.b.lane_id(),
        "sub_group_id" => cx.b.subgroup_id(),
        "num_sub_groups" => lanes::subgroup_count(cx),
        _ => return None,
    };
    Some(set_integer_result(cx, op, value))
}

/// The value along the axis that is the op's operand, or `beyond` if there is no such axis.
fn along_axis(
    cx: &mut Lowering,
    op: &Operation,
    beyond: i64,
    value_along: fn(&mut Builder, u8) -> Value,
) -> Result<()> {
    let wanted = cx.operands(op).typed(0, ir::Type::I32)?;
    let mut value = cx.b.index(beyond);
    for axis in 0..3 {
        let is_wanted = cx.b.equals(wanted, axis.into());
        // An id that is not read leaves the launch free along its axis.
        if cx.b.as_constant(is_wanted) != Some(0) {
            let own = value_along(&mut cx.b, axis);
            value = cx.b.select(is_wanted, own, value);
        }
    }
    set_integer_result(cx, op, value)
}
