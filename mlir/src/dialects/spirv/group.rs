//! Ops in which the threads of a subgroup or a workgroup work together.
//!
//! A `GroupNonUniform` op works on the active lanes. Every thread of its scope must reach any other.

use super::barriers::scope;
use super::extended::highest_bit;
use super::integer_operand;
use crate::dialects::arith::identity;
use crate::dialects::hardware::packed::reinterpret_bits;
use crate::dialects::hardware::{lanes, set_integer_result, workgroup};
use crate::dialects::prelude::*;
use Binary::*;
use ir::{Cause, Fenced, Id, Op, Scope};

const fn non_uniform(name: &'static str, lower: LowerFn) -> OpDef {
    const FORMAT: &str = "$execution_scope $group_operation $value { cluster_size ( $cluster_size ) }? \
                          : type($value) { , type($cluster_size) }? { -> type(result) | result:$value }";
    op(name, "value cluster_size?", FORMAT, lower)
}

const fn uniform(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "value", "$execution_scope $group_operation $value : type($value,result)", lower)
}

/// An op that gives the value of another thread, which its second operand chooses.
const fn exchange(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "value id", "$execution_scope $value , $id : type($value,result) , type($id)", lower)
}

const fn vote(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "predicate", "$execution_scope $predicate : type(result)", lower)
}

/// An op on one value, whose result has another type.
const fn query(name: &'static str, lower: LowerFn) -> OpDef {
    op(name, "value", "$execution_scope $value : type($value) , type(result)", lower)
}

pub static OPS: &[OpDef] = &[
    non_uniform("spirv.GroupNonUniformIAdd", |cx, op| combine(cx, op, Add)),
    non_uniform("spirv.GroupNonUniformIMul", |cx, op| combine(cx, op, Mul)),
    non_uniform("spirv.GroupNonUniformSMin", |cx, op| combine(cx, op, MinS)),
    non_uniform("spirv.GroupNonUniformSMax", |cx, op| combine(cx, op, MaxS)),
    non_uniform("spirv.GroupNonUniformUMin", |cx, op| combine(cx, op, MinU)),
    non_uniform("spirv.GroupNonUniformUMax", |cx, op| combine(cx, op, MaxU)),
    non_uniform("spirv.GroupNonUniformFAdd", |cx, op| combine(cx, op, FAdd)),
    non_uniform("spirv.GroupNonUniformFMul", |cx, op| combine(cx, op, FMul)),
    non_uniform("spirv.GroupNonUniformFMin", |cx, op| combine(cx, op, MinNum)),
    non_uniform("spirv.GroupNonUniformFMax", |cx, op| combine(cx, op, MaxNum)),
    non_uniform("spirv.GroupNonUniformBitwiseAnd", |cx, op| combine(cx, op, And)),
    non_uniform("spirv.GroupNonUniformBitwiseOr", |cx, op| combine(cx, op, Or)),
    non_uniform("spirv.GroupNonUniformBitwiseXor", |cx, op| combine(cx, op, Xor)),
    non_uniform("spirv.GroupNonUniformLogicalAnd", |cx, op| combine(cx, op, And)),
    non_uniform("spirv.GroupNonUniformLogicalOr", |cx, op| combine(cx, op, Or)),
    non_uniform("spirv.GroupNonUniformLogicalXor", |cx, op| combine(cx, op, Xor)),
    uniform("spirv.GroupIAdd", |cx, op| combine_all(cx, op, Add)),
    uniform("spirv.KHR.GroupIMul", |cx, op| combine_all(cx, op, Mul)),
    uniform("spirv.GroupSMin", |cx, op| combine_all(cx, op, MinS)),
    uniform("spirv.GroupSMax", |cx, op| combine_all(cx, op, MaxS)),
    uniform("spirv.GroupUMin", |cx, op| combine_all(cx, op, MinU)),
    uniform("spirv.GroupUMax", |cx, op| combine_all(cx, op, MaxU)),
    uniform("spirv.GroupFAdd", |cx, op| combine_all(cx, op, FAdd)),
    uniform("spirv.KHR.GroupFMul", |cx, op| combine_all(cx, op, FMul)),
    uniform("spirv.GroupFMin", |cx, op| combine_all(cx, op, MinNum)),
    uniform("spirv.GroupFMax", |cx, op| combine_all(cx, op, MaxNum)),
    exchange("spirv.GroupBroadcast", broadcast_to_all),
    exchange("spirv.GroupNonUniformBroadcast", |cx, op| shuffle(cx, op, |_, _, id| id)),
    exchange("spirv.GroupNonUniformShuffle", |cx, op| shuffle(cx, op, |_, _, id| id)),
    exchange("spirv.GroupNonUniformShuffleXor", |cx, op| shuffle(cx, op, |b, lane, id| b.binary(Xor, lane, id))),
    exchange("spirv.GroupNonUniformShuffleUp", |cx, op| shuffle(cx, op, Builder::sub)),
    exchange("spirv.GroupNonUniformShuffleDown", |cx, op| shuffle(cx, op, Builder::add)),
    op("spirv.GroupNonUniformBroadcastFirst", "value", "$execution_scope $value : type($value,result)", |cx, op| {
        require_subgroup(op)?;
        lanes::read_first_lane(cx, op)
    }),
    op("spirv.GroupNonUniformQuadSwap", "value", "$execution_scope $direction $value : type($value,result)", quad_swap),
    op(
        "spirv.GroupNonUniformRotateKHR",
        "value delta cluster_size?",
        "$execution_scope $value , $delta { , cluster_size ( $cluster_size ) }? \
         : type($value) , type($delta) { , type($cluster_size) }? -> type(result)",
        rotate,
    ),
    op("spirv.GroupNonUniformElect", "", "$execution_scope : type(result)", elect),
    vote("spirv.GroupNonUniformAll", |cx, op| vote_by(cx, op, And)),
    vote("spirv.GroupNonUniformAny", |cx, op| vote_by(cx, op, Or)),
    query("spirv.GroupNonUniformAllEqual", all_equal),
    vote("spirv.GroupNonUniformBallot", |cx, op| {
        require_subgroup(op)?;
        ballot(cx, op)
    }),
    op("spirv.KHR.SubgroupBallot", "predicate", "$predicate : type(result)", ballot),
    query("spirv.GroupNonUniformBallotFindLSB", |cx, op| find_bit(cx, op, |b, [x]| b.unary(Unary::TrailingZeros, x))),
    query("spirv.GroupNonUniformBallotFindMSB", |cx, op| find_bit(cx, op, highest_bit)),
    op(
        "spirv.GroupNonUniformBallotBitCount",
        "value",
        "$execution_scope $group_operation $value : type($value) -> type(result)",
        count_bits,
    ),
];

fn unsupported_scope(op: &Operation) -> Error {
    op.unsupported(format!("with the scope `{}`", op.keyword("execution_scope").unwrap_or_default()))
}

fn require_subgroup(op: &Operation) -> Result<()> {
    if scope(op, "execution_scope")? == Scope::Subgroup { Ok(()) } else { Err(unsupported_scope(op)) }
}

/// The op's operand `cluster_size`, or else the size of the subgroup.
fn cluster_size(cx: &Lowering, op: &Operation, operand: Option<ValueId>) -> Result<u32> {
    let lanes = cx.execution.subgroup_size;
    let Some(operand) = operand else { return Ok(lanes) };
    let size = cx.b.as_constant(cx.operands(op).scalar(operand)?).filter(|size| size.is_power_of_two());
    let size = size.ok_or_else(|| op.invalid("needs a cluster size that is a constant power of two"))?;
    if size > lanes.into() {
        let complaint = format!("has clusters of more than the {lanes} lanes of a subgroup");
        return Err(op.invalid(complaint).hint("set the size with --subgroup-size"));
    }
    Ok(size as u32)
}

fn combine_all(cx: &mut Lowering, op: &Operation, kind: Binary) -> Result<()> {
    cx.b.effect(Op::SubgroupSync { whole: true });
    combine(cx, op, kind)
}

/// Lowers a reduction or a scan.
fn combine(cx: &mut Lowering, op: &Operation, kind: Binary) -> Result<()> {
    let element = cx.operands(op).type_of("value")?.scalar()?;
    op.require(element.is_float() == kind.is_float(), "cannot combine values of this type")?;
    let operation = op.keyword("group_operation")?;
    let cluster = op.operands.get(1).copied();
    op.require(cluster.is_some() == (operation == "ClusteredReduce"), "has a cluster size just if it is clustered")?;
    let size = cluster_size(cx, op, cluster)?;
    let scope = scope(op, "execution_scope")?;
    let mut results = Values::new();
    for &value in cx.operands(op).elements("value")?.iter() {
        results.push(match (scope, operation) {
            (Scope::Subgroup, "Reduce" | "ClusteredReduce") => cx.b.reduce(kind, value, size, 1),
            (Scope::Subgroup, "InclusiveScan") => inclusive_scan(&mut cx.b, kind, value, size),
            (Scope::Subgroup, "ExclusiveScan") => exclusive_scan(&mut cx.b, kind, value, size),
            (Scope::Workgroup, "Reduce") => reduce_workgroup(cx, op, kind, value)?,
            _ => {
                let scope = op.keyword("execution_scope")?;
                return Err(op.unsupported(format!("with `{operation}` in the scope `{scope}`")));
            }
        });
    }
    cx.set_result(op, results)
}

fn reduce_workgroup(cx: &mut Lowering, op: &Operation, kind: Binary, value: Value) -> Result<Value> {
    let partial = cx.b.reduce(kind, value, cx.execution.subgroup_size, 1);
    let barrier = Op::Barrier { fenced: Fenced::WORKGROUP, counts_arrivals: false };
    workgroup::reduce(cx, op, partial, &barrier, |cx, left, right| Ok(cx.b.binary(kind, left, right)))
}

/// The nearest active lane below this one, as an `i32`, or -1.
fn previous_active_lane(b: &mut Builder) -> Value {
    let active = lanes::active(b);
    let below = lanes::below(b);
    let candidates = b.and(active, below);
    let lane = highest_bit(b, [candidates]);
    b.bits(lane, 0, ir::Type::I32)
}

/// A scan by pointer jumping, which skips inactive lanes. After `n` steps, `total` covers this lane and up to
/// `2^n - 1` active ones below it, and `previous` is the lane before those.
fn inclusive_scan(b: &mut Builder, kind: Binary, value: Value, lanes: u32) -> Value {
    let mut total = value;
    let mut previous = previous_active_lane(b);
    for _ in 0..lanes.ilog2() {
        let (earlier_total, exists) = b.shuffle(total, previous);
        let (earlier_previous, _) = b.shuffle(previous, previous);
        let both = b.binary(kind, earlier_total, total);
        total = b.select(exists, both, total);
        previous = b.select(exists, earlier_previous, previous);
    }
    total
}

fn exclusive_scan(b: &mut Builder, kind: Binary, value: Value, lanes: u32) -> Value {
    // SPIR-V starts a minimum or a maximum of floats at an infinity, and not at a NaN.
    let starts_like = match kind {
        MinNum => Minimum,
        MaxNum => Maximum,
        _ => kind,
    };
    let first = identity(b, starts_like, b.type_of(value));
    let inclusive = inclusive_scan(b, kind, value, lanes);
    let previous = previous_active_lane(b);
    let (before, exists) = b.shuffle(inclusive, previous);
    b.select(exists, before, first)
}

/// `source` gives the lane to read from this lane's number and the op's second operand.
fn shuffle(cx: &mut Lowering, op: &Operation, source: fn(&mut Builder, Value, Value) -> Value) -> Result<()> {
    require_subgroup(op)?;
    let id = integer_operand(cx, op, "id", false)?;
    // A larger id misses the subgroup just as well, and must not wrap round into it.
    let id = cx.b.with_constant(MinU, id, cx.execution.subgroup_size.into());
    let lane = cx.b.lane_id();
    let source = source(&mut cx.b, lane, id);
    lanes::set_result_from_lane(cx, op, &cx.operands(op).elements("value")?, source)
}

fn quad_swap(cx: &mut Lowering, op: &Operation) -> Result<()> {
    require_subgroup(op)?;
    let mask = match op.enum_case("direction", &["Horizontal", "Vertical", "Diagonal"])? {
        "Horizontal" => 1,
        "Vertical" => 2,
        _ => 3,
    };
    let lane = cx.b.lane_id();
    let source = cx.b.with_constant(Xor, lane, mask);
    lanes::set_result_from_lane(cx, op, &cx.operands(op).elements("value")?, source)
}

fn rotate(cx: &mut Lowering, op: &Operation) -> Result<()> {
    require_subgroup(op)?;
    let mask = i64::from(cluster_size(cx, op, op.optional("cluster_size"))?) - 1;
    let delta = integer_operand(cx, op, "delta", false)?;
    let lane = cx.b.lane_id();
    let ahead = cx.b.add(lane, delta);
    let within_cluster = cx.b.with_constant(And, ahead, mask);
    let cluster_start = cx.b.with_constant(And, lane, !mask);
    let source = cx.b.add(cluster_start, within_cluster);
    lanes::set_result_from_lane(cx, op, &cx.operands(op).elements("value")?, source)
}

/// In a workgroup, the id has a component for each axis that it names.
fn broadcast_to_all(cx: &mut Lowering, op: &Operation) -> Result<()> {
    cx.b.effect(Op::SubgroupSync { whole: true });
    if scope(op, "execution_scope")? != Scope::Workgroup {
        return shuffle(cx, op, |_, _, id| id);
    }
    let id = cx.operands(op).elements("id")?;
    op.require(id.len() <= 3 && !cx.operands(op).type_of("id")?.scalar()?.is_float(), "needs a thread's id")?;
    let mut is_source = cx.b.bool(true);
    for (axis, &wanted) in (0..).zip(id.iter()) {
        let own = cx.b.id(if id.len() == 1 { Id::FlatThread } else { Id::Thread(axis) });
        let wanted = cx.b.resize(wanted, ir::Type::I64, false);
        let matches = cx.b.compare(Compare::Eq, own, wanted);
        is_source = cx.b.and(is_source, matches);
    }
    let mut results = Values::new();
    for &value in cx.operands(op).elements("value")?.iter() {
        let ty = cx.b.type_of(value);
        let bits = cx.b.bits(value, 0, ir::Type::Int(ty.bits() as u8));
        let zero = cx.b.constant(cx.b.type_of(bits), 0);
        let contribution = cx.b.select(is_source, bits, zero);
        let shared = reduce_workgroup(cx, op, Or, contribution)?;
        results.push(cx.b.bits(shared, 0, ty));
    }
    cx.set_result(op, results)
}

fn elect(cx: &mut Lowering, op: &Operation) -> Result<()> {
    require_subgroup(op)?;
    let first = lanes::first_active(&mut cx.b);
    let lane = cx.b.lane_id();
    let is_first = cx.b.compare(Compare::Eq, lane, first);
    cx.set_result(op, is_first)
}

fn vote_by(cx: &mut Lowering, op: &Operation, kind: Binary) -> Result<()> {
    require_subgroup(op)?;
    let predicate = cx.operands(op).condition("predicate")?;
    let verdict = cx.b.reduce(kind, predicate, cx.execution.subgroup_size, 1);
    cx.set_result(op, verdict)
}

fn all_equal(cx: &mut Lowering, op: &Operation) -> Result<()> {
    require_subgroup(op)?;
    let first = lanes::first_active(&mut cx.b);
    let mut equals_first = cx.b.bool(true);
    for &value in cx.operands(op).elements("value")?.iter() {
        let (other, _) = cx.b.shuffle(value, first);
        let equal = if cx.b.type_of(value).is_float() { Compare::FEq } else { Compare::Eq };
        let is_equal = cx.b.compare(equal, value, other);
        equals_first = cx.b.and(equals_first, is_equal);
    }
    let verdict = cx.b.reduce(And, equals_first, cx.execution.subgroup_size, 1);
    cx.set_result(op, verdict)
}

/// A ballot is four words, of which a subgroup fills at most two.
fn ballot(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let low = cx.b.ballot(cx.operands(op).condition("predicate")?);
    let high = cx.b.index(0);
    let words = reinterpret_bits(&mut cx.b, &[low, high], ir::Type::I32);
    cx.set_result(op, words)
}

/// The bits of the op's ballot that stand for lanes, as an `i64`.
fn ballot_operand(cx: &mut Lowering, op: &Operation) -> Result<Value> {
    require_subgroup(op)?;
    let words = cx.operands(op).elements("value")?;
    op.require(words.len() == 4 && cx.b.type_of(words[0]) == ir::Type::I32, "needs a ballot of four words")?;
    op.require(!op.result_type()?.scalar()?.is_float(), "gives an integer")?;
    let bits = cx.b.concat(&words[..2], ir::Type::I64);
    Ok(cx.b.with_constant(And, bits, (u64::MAX >> (64 - cx.execution.subgroup_size)) as i64))
}

/// The result is undefined if no bit is set.
fn find_bit(cx: &mut Lowering, op: &Operation, find: fn(&mut Builder, [Value; 1]) -> Value) -> Result<()> {
    let bits = ballot_operand(cx, op)?;
    let position = find(&mut cx.b, [bits]);
    let is_empty = cx.b.equals(bits, 0);
    let position = cx.b.taint(position, is_empty, Cause::Poison);
    set_integer_result(cx, op, position)
}

fn count_bits(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let bits = ballot_operand(cx, op)?;
    let below = lanes::below(&mut cx.b);
    let counted = match op.keyword("group_operation")? {
        "Reduce" => cx.b.index(-1),
        "ExclusiveScan" => below,
        "InclusiveScan" => {
            let own = cx.b.with_constant(Add, below, 1);
            cx.b.or(below, own)
        }
        operation => return Err(op.invalid(format!("cannot count with `{operation}`"))),
    };
    let bits = cx.b.and(bits, counted);
    let count = cx.b.unary(Unary::CountOnes, bits);
    set_integer_result(cx, op, count)
}
