//! Shuffles, votes and reductions among the lanes that a mask names.

use crate::dialects::arith;
use crate::dialects::hardware::register::read_register;
use crate::dialects::hardware::{check_target, full_name, lanes, mnemonic, with_constants};
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Cause, Chips, FindingKind, Generation, Message, Op, Type};

/// The kinds of shuffle and of vote, in the order of the enumerations' values.
pub const SHUFFLES: [&str; 4] = ["bfly", "up", "down", "idx"];
pub const VOTES: [&str; 4] = ["any", "all", "ballot", "uni"];

/// Waits for the lanes in the member mask. See [`Op::MemberSync`].
pub fn sync_members(b: &mut Builder, members: Value, exchanges: bool) {
    if b.as_int(members) != Some(-1) {
        let lane = b.lane_id();
        let is_member = lanes::is_in(b, members, lane);
        let is_outside = b.not(is_member);
        b.check(is_outside, FindingKind::UndefinedBehavior, || {
            Message::new("lane %d is not in its own member mask, 0x%x", &[lane, members])
        });
    }
    b.effect(Op::MemberSync { members, exchanges });
}

/// Waits for the lanes of the mask that is the operand at `position`, before they exchange values. Returns the mask.
fn members(cx: &mut Lowering, op: &Operation, position: usize) -> Result<Value> {
    let members = cx.operands(op).typed(position, Type::I32)?;
    sync_members(&mut cx.b, members, true);
    Ok(members)
}

/// The op's `kind`, which an older op has in its name.
fn kind(op: &Operation, kinds: &[&'static str]) -> Result<&'static str> {
    let named = kinds.iter().find(|&&kind| mnemonic(op).split('.').any(|part| part == kind));
    match named {
        Some(&kind) => Ok(kind),
        None => op.enum_case("kind", kinds),
    }
}

pub fn mask(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let relation = mnemonic(op).rsplit('.').next().unwrap_or_default();
    let mask = lanes::mask_by_relation(&mut cx.b, relation).ok_or_else(|| unknown_op(full_name(op)))?;
    read_register(cx, op, Chips::NVIDIA, |_| mask)
}

pub fn shuffle(cx: &mut Lowering, op: &Operation) -> Result<()> {
    check_target(cx, op, Chips::NVIDIA);
    let members = members(cx, op, 0)?;
    let operands =
        [cx.operands(op).scalar(1)?, cx.operands(op).typed(2, Type::I32)?, cx.operands(op).typed(3, Type::I32)?];
    let [moved, valid] = shuffled(&mut cx.b, kind(op, &SHUFFLES)?, members, operands);
    match op.result_type()?.scalar_count() {
        Some(_) => cx.set_result(op, moved),
        None => cx.set_result(op, Val::Aggregate([moved.into(), valid.into()].into())),
    }
}

/// PTX's `shfl`: the value, and whether its source was in range. `bounds` holds the segment mask in bits 8 to 12, and the
/// clamp value in bits 0 to 4.
pub fn shuffled(b: &mut Builder, kind: &str, members: Value, [value, offset, bounds]: [Value; 3]) -> [Value; 2] {
    let lane = lanes::id_i32(b);
    let offset = b.with_constant(And, offset, 31);
    let segment_bits = with_constants(b, bounds, &[(ShrU, 8), (And, 31)]);
    let first = b.and(lane, segment_bits);
    let within_segment_bits = b.with_constant(Xor, segment_bits, 31);
    let [limit, indexed] = [bounds, offset].map(|position| {
        let position = b.and(position, within_segment_bits);
        b.or(first, position)
    });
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
    [moved, valid]
}

/// The active lanes of `members` in which `predicate` holds, as an `i32`.
fn ballot(b: &mut Builder, members: Value, predicate: Value) -> Value {
    let all = b.ballot(predicate);
    let all = b.bits(all, 0, Type::I32);
    b.and(all, members)
}

pub fn vote(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let members = members(cx, op, 0)?;
    let predicate = cx.operands(op).condition(1)?;
    let kind = kind(op, &VOTES)?;
    read_register(cx, op, Chips::NVIDIA, |b| voted(b, kind, members, predicate))
}

pub fn voted(b: &mut Builder, kind: &str, members: Value, predicate: Value) -> Value {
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
}

pub fn reduce(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let members = members(cx, op, 1)?;
    let reduction = Reduction { kind: op.keyword("kind")?, keeps_nan: op.flag("nan"), of_magnitudes: op.flag("abs") };
    let total = reduction.apply(cx, op, members, cx.operands(op).scalar(0)?)?;
    cx.set_result(op, total)
}

/// A `redux.sync`.
pub struct Reduction<'a> {
    pub kind: &'a str,
    pub keeps_nan: bool,
    pub of_magnitudes: bool,
}

impl Reduction<'_> {
    pub fn apply(self, cx: &mut Lowering, op: &Operation, members: Value, mut value: Value) -> Result<Value> {
        let first = if cx.b.type_of(value).is_float() { Generation::Blackwell } else { Generation::Ampere };
        check_target(cx, op, Chips::nvidia_from(first));
        let kind = match (self.kind, self.keeps_nan) {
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
        op.require(kind.is_float() == cx.b.type_of(value).is_float(), "has a kind that does not fit its type")?;
        if self.of_magnitudes && kind.is_float() {
            value = cx.b.unary(Unary::Abs, value);
        }
        Ok(match cx.b.as_constant(members) {
            // With one mask for all, the lanes that run the op are those that it names.
            Some(_) => cx.b.reduce(kind, value, cx.execution.subgroup_size, 1),
            None => reduce_members(&mut cx.b, kind, value, members),
        })
    }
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

pub fn matching(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let members = members(cx, op, 0)?;
    match matched(cx, op, kind(op, &["any", "all"])? == "all", members, cx.operands(op).scalar(1)?)[..] {
        [mask, agree] => cx.set_result(op, Val::Aggregate([mask.into(), agree.into()].into())),
        ref only => cx.set_scalar_results(op, only),
    }
}

/// `match.sync`: the lanes that hold the same value as this one. If it `needs_all`, then also whether all do.
pub fn matched(cx: &mut Lowering, op: &Operation, needs_all: bool, members: Value, value: Value) -> Vec<Value> {
    check_target(cx, op, Chips::nvidia_from(Generation::Volta));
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
    if !needs_all {
        return vec![same];
    }
    let always = b.bool(true);
    let none = b.int(Type::I32, 0);
    let present = ballot(b, members, always);
    let agree = b.compare(Compare::Eq, same, present);
    vec![b.select(agree, same, none), agree]
}

pub fn elect(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let members = if op.operands.is_empty() { cx.b.int(Type::I32, -1) } else { cx.operands(op).typed(0, Type::I32)? };
    sync_members(&mut cx.b, members, true);
    let [_, is_elected] = elected(cx, op, members);
    cx.set_result(op, is_elected)
}

/// `elect.sync`: the number of the lowest member, and whether this lane is that one.
pub fn elected(cx: &mut Lowering, op: &Operation, members: Value) -> [Value; 2] {
    check_target(cx, op, Chips::nvidia_from(Generation::Hopper));
    let b = &mut cx.b;
    let always = b.bool(true);
    let lane = lanes::id_i32(b);
    let present = ballot(b, members, always);
    let first = b.unary(Unary::TrailingZeros, present);
    [first, b.compare(Compare::Eq, lane, first)]
}
