//! Fences, barriers, and the instructions in which a warp's lanes work together.

use super::instruction::Instruction;
use super::memory::{ordering, scope};
use crate::dialects::hardware::lanes::active;
use crate::dialects::nvvm::barrier::Barrier;
use crate::dialects::nvvm::lanes;
use crate::dialects::prelude::*;
use crate::dialects::scalars::{BOOL, I32};
use ir::{BarrierAction, Fenced, Op, Ordering};

pub fn fence(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let ordering = ordering(it).unwrap_or(Ordering::AcquireRelease);
    cx.b.effect(Op::Fence { ordering, scope: scope(it), fenced: Fenced::ALL });
    Ok(Vec::new())
}

/// The member mask at `position`. An instruction from before Volta has none, and takes the active lanes.
fn members(cx: &mut Lowering, it: &Instruction, position: usize) -> Result<Value> {
    if it.has("sync") {
        let members = it.read(&mut cx.b, position, I32)?;
        lanes::sync_members(&mut cx.b, members, it.name() != "bar");
        return Ok(members);
    }
    Ok(cx.b.int(I32, -1))
}

pub fn warp_barrier(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    members(cx, it, 0).map(|_| Vec::new())
}

/// The barrier that the first `count` sources name.
fn named_barrier(b: &mut Builder, it: &Instruction, count: usize) -> Result<Barrier> {
    let threads = if count > 1 { Some(it.read(b, 1, I32)?) } else { None };
    Ok(Barrier { id: Some(it.read(b, 0, I32)?), threads })
}

pub fn barrier(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let action = if it.has("arrive") { BarrierAction::Arrive } else { BarrierAction::ArriveAndWait };
    named_barrier(&mut cx.b, it, it.sources.len())?.arrive(cx, action);
    Ok(Vec::new())
}

pub fn reducing_barrier(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let last = it.sources.len().saturating_sub(1);
    let predicate = it.read(&mut cx.b, last, BOOL)?;
    let kind = it.which(&["popc", "and", "or"]).ok_or_else(|| it.unsupported())?;
    Ok(vec![named_barrier(&mut cx.b, it, last)?.reduce(cx, it.op, kind, predicate)?])
}

pub fn shuffle(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let kind = it.which(&lanes::SHUFFLES).ok_or_else(|| it.unsupported())?;
    let members = members(cx, it, 3)?;
    let operands = it.read_all(&mut cx.b, I32)?;
    Ok(lanes::shuffled(&mut cx.b, kind, members, operands).to_vec())
}

pub fn vote(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let kind = it.which(&lanes::VOTES).ok_or_else(|| it.unsupported())?;
    let members = members(cx, it, 1)?;
    let predicate = it.read(&mut cx.b, 0, BOOL)?;
    Ok(vec![lanes::voted(&mut cx.b, kind, members, predicate)])
}

pub fn matching(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let members = members(cx, it, 1)?;
    let value = it.read(&mut cx.b, 0, it.ty()?.register())?;
    Ok(lanes::matched(cx, it.op, it.has("all"), members, value))
}

pub fn reduce(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let ty = it.ty()?;
    let kind = it.which(&["add", "and", "or", "xor", "min", "max"]).ok_or_else(|| it.unsupported())?;
    let prefix = match kind {
        "min" | "max" if ty.scalar.is_float() => "f",
        "min" | "max" if !ty.signed => "u",
        _ => "",
    };
    let members = members(cx, it, 1)?;
    let value = it.read(&mut cx.b, 0, ty.scalar)?;
    let reduction =
        lanes::Reduction { kind: &format!("{prefix}{kind}"), keeps_nan: it.has("NaN"), of_magnitudes: it.has("abs") };
    Ok(vec![reduction.apply(cx, it.op, members, value)?])
}

/// Gives the elected lane's number, and whether this lane is that one.
pub fn elect(cx: &mut Lowering, it: &Instruction) -> Result<Vec<Value>> {
    let members = members(cx, it, 0)?;
    Ok(lanes::elected(cx, it.op, members).to_vec())
}

pub fn active_mask(cx: &mut Lowering, _: &Instruction) -> Result<Vec<Value>> {
    Ok(vec![active(&mut cx.b)])
}
