//! Shuffles, votes and reductions among the lanes that a mask names.

use crate::dialects::arith;
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::{check_target, full_name, lanes, mnemonic, with_constants};
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Cause, Chips, FindingKind, Generation, Message, Op, Type};

/// Waits for the lanes in the member mask, which is the operand at `position` or else the whole warp, and returns it.
/// See [`Op::MemberSync`].
pub fn sync_members(cx: &mut Lowering, op: &Operation, position: Option<usize>, exchanges: bool) -> Result<Value> {
    let members = match position {
        Some(position) => cx.operands(op).typed(position, Type::I32)?,
        None => cx.b.int(Type::I32, -1),
    };
    let b = &mut cx.b;
    if b.as_int(members) != Some(-1) {
        let lane = b.lane_id();
        let is_member = lanes::is_in(b, members, lane);
        let is_outside = b.not(is_member);
        b.check(is_outside, FindingKind::UndefinedBehavior, || {
            Message::new("lane %d is not in its own member mask, 0x%x", &[lane, members])
        });
    }
    b.effect(Op::MemberSync { members, exchanges });
    Ok(members)
}

/// The op's `kind`, which an intrinsic has in its name.
fn kind(op: &Operation, kinds: &[&'static str]) -> Result<&'static str> {
    let named = kinds.iter().find(|&&kind| mnemonic(op).split('.').any(|part| part == kind));
    match named {
        Some(&kind) => Ok(kind),
        None => op.enum_case("kind", kinds),
    }
}

pub fn mask(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let below = lanes::below(&mut cx.b);
    let relation: &[(Binary, i64)] = match mnemonic(op).rsplit('.').next() {
        Some("eq") => &[(Add, 1)],
        Some("lt") => &[],
        Some("le") => &[(Shl, 1), (Or, 1)],
        Some("ge") => &[(Xor, -1)],
        Some("gt") => &[(Xor, -1), (Shl, 1)],
        _ => return Err(unknown_op(full_name(op))),
    };
    read_register(cx, op, Chips::NVIDIA, |b| with_constants(b, below, relation))
}

/// PTX's `shfl.sync`. Its last operand holds the segment mask in bits 8 to 12, and the clamp value in bits 0 to 4.
pub fn shuffle(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, Chips::NVIDIA);
    let members = sync_members(cx, op, Some(0), true)?;
    let value = cx.operands(op).scalar(1)?;
    let offset = cx.operands(op).typed(2, Type::I32)?;
    let bounds = cx.operands(op).typed(3, Type::I32)?;
    let b = &mut cx.b;
    let lane = b.lane_id();
    let lane = b.bits(lane, 0, Type::I32);
    let offset = b.with_constant(And, offset, 31);
    let segment_bits = with_constants(b, bounds, &[(ShrU, 8), (And, 31)]);
    let first = b.and(lane, segment_bits);
    let within_segment_bits = b.with_constant(Xor, segment_bits, 31);
    let [limit, indexed] = [bounds, offset].map(|position| {
        let position = b.and(position, within_segment_bits);
        b.or(first, position)
    });
    let kind = kind(op, &["bfly", "up", "down", "idx"])?;
    let source = match kind {
        "bfly" => b.binary(Xor, lane, offset),
        "up" => b.sub(lane, offset),
        "down" => b.add(lane, offset),
        _ => indexed,
    };
    let valid =
        if kind == "up" { b.compare(Compare::LeS, limit, source) } else { b.compare(Compare::LeS, source, limit) };
    let source = b.select(valid, source, lane);
    let mut moved = lanes::read(b, value, source);
    if b.as_int(members) != Some(-1) {
        let takes_part = lanes::is_in(b, members, source);
        let left_out = b.not(takes_part);
        moved = b.taint(moved, left_out, Cause::InactiveLane);
    }
    match op.result_type()?.scalar_count() {
        Some(_) => cx.set_result(op, moved),
        None => cx.set_result(op, Val::Aggregate([moved.into(), valid.into()].into())),
    }
}

/// The active lanes of `members` in which `predicate` holds, as an `i32`.
fn ballot(b: &mut Builder, members: Value, predicate: Value) -> Value {
    let all = b.ballot(predicate);
    let all = b.bits(all, 0, Type::I32);
    b.and(all, members)
}

pub fn vote(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let members = sync_members(cx, op, Some(0), true)?;
    let predicate = cx.operands(op).condition(1)?;
    let kind = kind(op, &["any", "all", "ballot", "uni"])?;
    read_register(cx, op, Chips::NVIDIA, |b| {
        let votes_for = ballot(b, members, predicate);
        let nobody = b.equals(votes_for, 0);
        match kind {
            "ballot" => votes_for,
            "any" => b.not(nobody),
            _ => {
                let against = b.not(predicate);
                let votes_against = ballot(b, members, against);
                let everybody = b.equals(votes_against, 0);
                if kind == "all" { everybody } else { b.or(everybody, nobody) }
            }
        }
    })
}

pub fn reduce(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut value = cx.operands(op).scalar(0)?;
    let first = if cx.b.type_of(value).is_float() { Generation::Blackwell } else { Generation::Ampere };
    check_target(cx, op, Chips::nvidia_from(first));
    let members = sync_members(cx, op, Some(1), true)?;
    let kind = match (op.keyword("kind")?, op.flag("nan")) {
        ("add", _) => Add,
        ("and", _) => And,
        ("or", _) => Or,
        ("xor", _) => Xor,
        ("min", _) => MinS,
        ("max", _) => MaxS,
        ("umin", _) => MinU,
        ("umax", _) => MaxU,
        ("fmin", false) => MinNum,
        ("fmax", false) => MaxNum,
        ("fmin", true) => Minimum,
        ("fmax", true) => Maximum,
        (kind, _) => return Err(op.invalid(format!("has the unknown kind `{kind}`"))),
    };
    if op.flag("abs") {
        value = cx.b.unary(Unary::Abs, value);
    }
    op.require(kind.is_float() == cx.b.type_of(value).is_float(), "has a kind that does not fit its type")?;
    let total = match cx.b.as_constant(members) {
        // With one mask for all, the lanes that run the op are those that it names.
        Some(_) => cx.b.reduce(kind, value, cx.execution.subgroup_size, 1),
        None => reduce_members(&mut cx.b, kind, value, members),
    };
    cx.set_result(op, total)
}

/// Reduces over the active lanes of each lane's own mask.
fn reduce_members(b: &mut Builder, kind: Binary, value: Value, members: Value) -> Value {
    let mut total = arith::identity(b, kind, b.type_of(value));
    for lane in 0..32 {
        let is_member = b.bits(members, lane, Type::BOOL);
        let lane = b.index(lane.into());
        let (other, found) = b.shuffle(value, lane);
        let counts = b.and(is_member, found);
        let combined = b.binary(kind, total, other);
        total = b.select(counts, combined, total);
    }
    total
}

/// `match.sync`: the lanes that hold the same value as this one.
pub fn matching(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, Chips::nvidia_from(Generation::Volta));
    let members = sync_members(cx, op, Some(0), true)?;
    let value = cx.operands(op).scalar(1)?;
    let b = &mut cx.b;
    let mut same = Vec::new();
    for lane in 0..32 {
        let lane = b.index(lane);
        let (other, found) = b.shuffle(value, lane);
        let equal = b.compare(Compare::Eq, value, other);
        same.push(b.and(equal, found));
    }
    let same = b.concat(&same, Type::I32);
    let same = b.and(same, members);
    if kind(op, &["any", "all"])? == "any" {
        return cx.set_result(op, same);
    }
    let always = b.bool(true);
    let none = b.int(Type::I32, 0);
    let present = ballot(b, members, always);
    let agree = b.compare(Compare::Eq, same, present);
    let mask = b.select(agree, same, none);
    cx.set_result(op, Val::Aggregate([mask.into(), agree.into()].into()))
}

pub fn elect(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let members = sync_members(cx, op, (!op.operands.is_empty()).then_some(0), true)?;
    read_register(cx, op, Chips::nvidia_from(Generation::Hopper), |b| {
        let always = b.bool(true);
        let lane = b.lane_id();
        let present = ballot(b, members, always);
        let first = b.unary(Unary::TrailingZeros, present);
        let lane = b.bits(lane, 0, Type::I32);
        b.compare(Compare::Eq, lane, first)
    })
}
