//! Shuffles and reductions.

use crate::dialects::arith;
use crate::dialects::hardware::{lanes, set_integer_result, with_constants, workgroup};
use crate::dialects::prelude::*;
use ir::{Cause, Fenced, Op};

pub fn ballot(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let bits = cx.b.ballot(cx.operands(op).condition("predicate")?);
    set_integer_result(cx, op, bits)
}

pub fn shuffle(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let offset = cx.operands(op).typed("offset", ir::Type::I32)?;
    let width = cx.operands(op).typed("width", ir::Type::I32)?;
    let lane = lanes::id_i32(&mut cx.b);
    let source = match op.enum_case("mode", &["xor", "down", "up", "idx"])? {
        "xor" => cx.b.binary(Binary::Xor, lane, offset),
        "down" => cx.b.add(lane, offset),
        "up" => cx.b.sub(lane, offset),
        _ => offset,
    };
    exchange(cx, op, source, width)
}

/// LLVM 21 has the offset and the width as operands.
pub fn rotate(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut number = |name, custom_name| match op.optional(name) {
        Some(id) => cx.operands(op).typed(id, ir::Type::I32),
        None => {
            op.int(if op.attr(name).is_some() { name } else { custom_name }).map(|int| cx.b.int(ir::Type::I32, int))
        }
    };
    let offset = number("offset", "by")?;
    let width = number("width", "lanes")?;
    let lane = lanes::id_i32(&mut cx.b);
    let last = cx.b.with_constant(Binary::Sub, width, 1);
    let ahead = cx.b.add(lane, offset);
    let source = cx.b.and(ahead, last);
    exchange(cx, op, source, width)
}

/// The op's results are the lane `source`'s value, and whether both lanes are below `width`. If not, that is poison.
fn exchange(cx: &mut Lowering, op: &Operation, source: Value, width: Value) -> Result<()> {
    let values = cx.operands(op).elements("value")?;
    let b = &mut cx.b;
    let lane = lanes::id_i32(b);
    let higher_lane = b.binary(Binary::MaxU, lane, source);
    let valid = b.compare(Compare::LtU, higher_lane, width);
    let source = b.select(valid, source, lane);
    let invalid = b.not(valid);
    let mut moved = Values::new();
    for &value in values.iter() {
        let other = lanes::read(b, value, source);
        moved.push(b.taint(other, invalid, Cause::Poison));
    }
    cx.set_results(op, &[moved.into(), valid.into()])
}

pub fn broadcast(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if op.keyword("broadcast_type")? != "specific_lane" {
        return lanes::read_first_lane(cx, op);
    }
    lanes::set_result_from_lane(
        cx,
        op,
        &cx.operands(op).elements("value")?,
        cx.operands(op).typed("lane", ir::Type::I32)?,
    )
}

/// What the op's attribute `op` does to two numbers of its result's type.
fn kind(op: &Operation) -> Result<Binary> {
    let name = op.keyword("op")?;
    let ty = op.result_type()?.scalar()?;
    // Older versions of MLIR have other names for the minimum and the maximum.
    let current_name = match name {
        "min" | "minf" if ty.is_float() => "minnumf",
        "max" | "maxf" if ty.is_float() => "maxnumf",
        "min" => "minsi",
        "max" => "maxsi",
        _ => name,
    };
    arith::combiner(current_name, ty).map_err(|_| op.invalid(format!("cannot reduce {ty} by `{name}`")))
}

pub fn reduce(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let kind = kind(op)?;
    let values = cx.operands(op).elements("value")?;
    let lanes = i64::from(cx.execution.subgroup_size);
    let size = op.int_or("cluster_size", lanes)?;
    let stride = op.int_or("cluster_stride", 1)?;
    op.require(
        [size, stride].iter().all(|&n| n > 0 && n.count_ones() == 1),
        "needs a size and a stride that are powers of two",
    )?;
    op.require(cx.operands(op).type_of("value")? == op.result_type()?, "needs an operand of its result's type")?;
    if size.saturating_mul(stride) > lanes {
        let complaint = format!("has clusters that span more than the {lanes} lanes of a subgroup");
        return Err(op.invalid(complaint).hint("set the size with --subgroup-size, or name the chip with --target"));
    }
    if op.flag("uniform") {
        cx.b.effect(Op::SubgroupSync { whole: true });
    }
    let totals: Values = values.iter().map(|&value| cx.b.reduce(kind, value, size as u32, stride as u32)).collect();
    cx.set_result(op, totals)
}

pub fn all_reduce(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = op.result_type()?;
    let value = cx.operands(op).typed("value", ty.scalar()?)?;
    let lane = cx.b.lane_id();
    let kind = op.attr("op").map(|_| kind(op)).transpose()?;
    let combine = |cx: &mut Lowering, left: Value, right: Value| match kind {
        Some(kind) => Ok(cx.b.binary(kind, left, right)),
        None => match Val::flatten(&cx.lower_region(op.region(0)?, &[left.into(), right.into()])?)[..] {
            [both] if cx.b.type_of(both) == cx.b.type_of(left) => Ok(both),
            _ => Err(op.invalid("needs a kind, or a region that yields one value of its type")),
        },
    };
    let mut partial = value;
    if let Some(kind) = kind {
        partial = cx.b.reduce(kind, value, cx.execution.subgroup_size, 1);
    } else {
        // A tree of shuffles, which leaves the total in the first lane.
        for distance in (0..cx.execution.subgroup_size.ilog2()).map(|step| 1 << step) {
            let above = cx.b.with_constant(Binary::Add, lane, distance);
            let offset_in_group = with_constants(&mut cx.b, lane, &[(Binary::And, 2 * distance - 1)]);
            let (other, found) = cx.b.shuffle(partial, above);
            let is_leader = cx.b.equals(offset_in_group, 0);
            let combines = cx.b.and(found, is_leader);
            let next = control::branch(cx, combines, |cx, combines| {
                Ok(vec![if combines { combine(cx, partial, other)? } else { partial }.into()])
            })?;
            partial = Val::flatten(&next)[0];
        }
    }
    let barrier = Op::Barrier { fenced: Fenced::ALL, counts_arrivals: false };
    let total = workgroup::reduce(cx, op, partial, &barrier, combine)?;
    cx.set_result(op, total)
}
