//! `gpu.warp_execute_on_lane_0`: code on whole vectors that one lane runs, inside code that the lanes share.

use crate::dialects::prelude::*;
use crate::syntax::Definition;

pub const FORMAT: &str =
    "( $lane ) [ $warp_size ] { args ( $arguments : types($arguments) ) }? { -> types(result) }? region";

/// For each lane in turn, where the elements of its `part` lie in the `whole`. Lanes follow each other in row-major
/// order, and if the types are the same, every lane has it all.
fn shares(op: &Operation, whole: &Type, part: &Type) -> Result<Vec<Vec<usize>>> {
    let whole = whole.shape();
    let part = part.shape();
    let divides = whole.len() == part.len() && whole.iter().zip(part).all(|(&all, &own)| own > 0 && all % own == 0);
    op.require(divides, "has a type that is not a lane's part of the one in its region")?;
    let mut shares = vec![vec![0]];
    for (&all, &own) in whole.iter().zip(part) {
        let all = all as usize;
        let own = own as usize;
        let split = |outer: &Vec<usize>| {
            let starts = (0..all).step_by(own);
            starts
                .map(|start| outer.iter().flat_map(|row| (start..start + own).map(move |at| row * all + at)).collect())
                .collect::<Vec<_>>()
        };
        shares = shares.iter().flat_map(split).collect();
    }
    op.require(shares.len() == 1 || shares.len() as i64 == op.int("warp_size")?, "needs a part for each of its lanes")?;
    Ok(shares)
}

/// The whole vector `ty` of which each lane holds a part in the operand `id`.
fn collect(cx: &mut Lowering, op: &Operation, id: ValueId, ty: &Type) -> Result<Val> {
    if cx.operands(op).type_of(id)? == ty {
        return cx.values.get(id);
    }
    let part = cx.operands(op).elements(id)?;
    let mut whole = vec![cx.b.index(0); cx.budget.scalar_count(ty)?];
    for (lane, places) in (0..).zip(shares(op, ty, cx.operands(op).type_of(id)?)?) {
        let lane = cx.b.index(lane);
        for (place, &value) in places.into_iter().zip(part.iter()) {
            whole[place] = cx.b.shuffle(value, lane).0;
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
    let arguments = pairs.map(|(&id, whole)| collect(cx, op, id, &whole.ty)).collect::<Result<Vec<_>>>()?;
    let yielded = block.ops.last().filter(|_| !op.results.is_empty()).map_or(&[][..], |end| &end.operands);
    let types = yielded.iter().map(|&id| cx.operands(op).type_of(id)).collect::<Result<Vec<_>>>()?;

    let is_first = cx.b.equals(lane, 0);
    let first = cx.b.index(0);
    cx.b.effect(ir::Op::SubgroupSync { whole: false });
    let wholes = control::branch(cx, is_first, |cx, is_first| match is_first {
        true => cx.lower_region(region, &arguments),
        false => types.iter().map(|ty| constant::filled(cx, ty, &mut |b, ty| b.constant(ty, 0))).collect(),
    })?;
    cx.b.effect(ir::Op::SubgroupSync { whole: false });
    let mut parts = Vec::new();
    for ((whole, whole_type), Definition { ty, .. }) in wholes.iter().zip(types).zip(&op.results) {
        let Val::Scalars(whole) = whole else { return Err(op.unsupported("with a result that is not numbers")) };
        let mut part = Vec::new();
        for (owner, places) in (0..).zip(shares(op, whole_type, ty)?) {
            let owns = cx.b.equals(lane, owner);
            for (i, place) in places.into_iter().enumerate() {
                let (value, _) = cx.b.shuffle(whole[place], first);
                if owner == 0 { part.push(value) } else { part[i] = cx.b.select(owns, value, part[i]) }
            }
        }
        parts.push(part.into());
    }
    cx.set_results(op, &parts)
}
