//! `gpu.warp_execute_on_lane_0`: code on whole vectors that one lane runs, inside code that the lanes share.

use crate::dialects::prelude::*;
use crate::syntax::Definition;

pub const FORMAT: &str =
    "( $lane ) [ $warp_size ] { args ( $arguments : types($arguments) ) }? { -> types(result) }? region";

/// For each lane, the positions in the `whole` vector of the elements of its `part`. The parts tile the whole in
/// row-major order. If the two types are the same there is one entry, since every lane has the whole.
fn lane_positions(op: &Operation, whole: &Type, part: &Type) -> Result<Vec<Vec<usize>>> {
    let whole = whole.shape();
    let part = part.shape();
    let divides = whole.len() == part.len() && whole.iter().zip(part).all(|(&all, &own)| own > 0 && all % own == 0);
    op.require(divides, "has a type that is not a lane's part of the one in its region")?;
    let mut lanes = vec![vec![0]];
    for (&whole_size, &part_size) in whole.iter().zip(part) {
        let whole_size = whole_size as usize;
        let part_size = part_size as usize;
        let mut split = Vec::new();
        for outer in &lanes {
            for start in (0..whole_size).step_by(part_size) {
                let row = |&row: &usize| (start..start + part_size).map(move |at| row * whole_size + at);
                split.push(outer.iter().flat_map(row).collect());
            }
        }
        lanes = split;
    }
    op.require(lanes.len() == 1 || lanes.len() as i64 == op.int("warp_size")?, "needs a part for each of its lanes")?;
    Ok(lanes)
}

/// The whole vector `ty` of which each lane holds a part in the operand `id`.
fn gather_whole(cx: &mut Lowering, op: &Operation, id: ValueId, ty: &Type) -> Result<Val> {
    if cx.operands(op).type_of(id)? == ty {
        return cx.values.get(id);
    }
    let part = cx.operands(op).elements(id)?;
    let mut whole = vec![cx.b.index(0); cx.budget.scalar_count(ty)?];
    for (lane, positions) in (0..).zip(lane_positions(op, ty, cx.operands(op).type_of(id)?)?) {
        let lane = cx.b.index(lane);
        for (position, &value) in positions.into_iter().zip(part.iter()) {
            whole[position] = cx.b.shuffle(value, lane).0;
        }
    }
    Ok(whole.into())
}

pub fn lower(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let lane = cx.operands(op).index("lane")?;
    let region = op.region(0)?;
    if op.int("warp_size")? != i64::from(cx.execution.subgroup_size) {
        return Err(
            op.unsupported(format!("on another number of lanes than a subgroup's {}", cx.execution.subgroup_size))
        );
    }
    let block = region.blocks.first().ok_or_else(|| op.invalid("needs a body"))?;
    let pairs = op.group("arguments").iter().zip(&block.args);
    let arguments = pairs.map(|(&id, whole)| gather_whole(cx, op, id, &whole.ty)).collect::<Result<Vec<_>>>()?;
    let yielded = match block.ops.last() {
        Some(terminator) if !op.results.is_empty() => &terminator.operands[..],
        _ => &[],
    };
    let types = yielded.iter().map(|&id| cx.operands(op).type_of(id)).collect::<Result<Vec<_>>>()?;

    let is_first = cx.b.equals(lane, 0);
    let first = cx.b.index(0);
    cx.b.effect(ir::Op::SubgroupSync { whole: false });
    let wholes = control::branch(cx, is_first, |cx, is_first| {
        if is_first {
            cx.lower_region(region, &arguments)
        } else {
            types.iter().map(|ty| constant::zero(cx, ty)).collect()
        }
    })?;
    cx.b.effect(ir::Op::SubgroupSync { whole: false });
    let mut parts = Vec::new();
    for ((whole, whole_type), Definition { ty, .. }) in wholes.iter().zip(types).zip(&op.results) {
        let Val::Scalars(whole) = whole else { return Err(op.unsupported("with a result that is not numbers")) };
        let mut part = Vec::new();
        for (owner, positions) in (0..).zip(lane_positions(op, whole_type, ty)?) {
            let owns = cx.b.equals(lane, owner);
            for (i, position) in positions.into_iter().enumerate() {
                let (value, _) = cx.b.shuffle(whole[position], first);
                if owner == 0 {
                    part.push(value);
                } else {
                    part[i] = cx.b.select(owns, value, part[i]);
                }
            }
        }
        parts.push(part.into());
    }
    cx.set_results(op, &parts)
}
