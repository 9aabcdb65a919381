//! Lane ids, lane masks and reads of other lanes' values, on any chip.

use super::with_constants;
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Cause, Id};

/// The lane's number in its subgroup, as an `i32`.
pub fn id_i32(b: &mut Builder) -> Value {
    let lane = b.lane_id();
    b.bits(lane, 0, ir::Type::I32)
}

/// Reads `value` from `lane`. It is undefined if that lane is not active.
pub fn read(b: &mut Builder, value: Value, lane: Value) -> Value {
    let (other, found) = b.shuffle(value, lane);
    let missing = b.not(found);
    b.taint(other, missing, Cause::InactiveLane)
}

/// Sets the op's result to `values`, as read from `lane`.
pub fn set_result_from_lane(cx: &mut Lowering, op: &Operation, values: &[Value], lane: Value) -> Result<()> {
    let moved: Values = values.iter().map(|&value| read(&mut cx.b, value, lane)).collect();
    cx.set_result(op, moved)
}

/// An `i64` with a bit for each active lane.
pub fn active(b: &mut Builder) -> Value {
    let always = b.bool(true);
    b.ballot(always)
}

pub fn first_active(b: &mut Builder) -> Value {
    let active = active(b);
    b.unary(Unary::TrailingZeros, active)
}

/// Sets the op's result to its first operand, which may be a pointer, as read from the first active lane.
pub fn read_first_lane(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let source = cx.operands(op).get(0)?;
    let lane = first_active(&mut cx.b);
    let uniform = source.map(&mut |value| match cx.b.type_of(value) {
        ir::Type::Buffer => value,
        _ => cx.b.shuffle(value, lane).0,
    });
    cx.set_result(op, uniform)
}

/// An `i64` with a bit for each lane below this one.
pub fn below(b: &mut Builder) -> Value {
    let one = b.index(1);
    let lane = b.lane_id();
    let own = b.binary(Shl, one, lane);
    b.sub(own, one)
}

/// An `i64` with a bit for each of 64 lanes whose number has this `relation`, such as `lt`, to the lane's own.
pub fn mask_by_relation(b: &mut Builder, relation: &str) -> Option<Value> {
    let below = below(b);
    let chain: &[(Binary, i64)] = match relation {
        "eq" => &[(Add, 1)],
        "lt" => &[],
        "le" => &[(Shl, 1), (Or, 1)],
        "ge" => &[(Xor, -1)],
        "gt" => &[(Xor, -1), (Shl, 1)],
        _ => return None,
    };
    Some(with_constants(b, below, chain))
}

/// Whether the bit of `lane` is set in `mask`.
pub fn is_in(b: &mut Builder, mask: Value, lane: Value) -> Value {
    let [mask, lane] = [mask, lane].map(|value| b.resize(value, ir::Type::I64, false));
    let shifted = b.binary(ShrU, mask, lane);
    b.bits(shifted, 0, ir::Type::BOOL)
}

/// The number of subgroups in the workgroup.
pub fn subgroup_count(cx: &mut Lowering) -> Value {
    let sizes = [0, 1, 2].map(|axis| cx.b.id(Id::BlockSize(axis)));
    let threads = indexing::product(&mut cx.b, &sizes);
    let size = i64::from(cx.execution.subgroup_size);
    with_constants(&mut cx.b, threads, &[(Add, size - 1), (DivU, size)])
}

/// The thread's number along an axis of the whole grid.
pub fn global_id(b: &mut Builder, axis: u8) -> Value {
    let [workgroup, size, thread] = [Id::Workgroup, Id::BlockSize, Id::Thread].map(|id| b.id(id(axis)));
    let first = b.mul(workgroup, size);
    b.add(first, thread)
}

/// The threads along an axis of the whole grid.
pub fn global_size(b: &mut Builder, axis: u8) -> Value {
    let workgroups = b.id(Id::GridSize(axis));
    let threads = b.id(Id::BlockSize(axis));
    b.mul(workgroups, threads)
}
