//! The `gpu` dialect.

mod entry;
mod first_lane;
mod host;
mod launch;
mod launch_bounds;
mod mma;
mod noalias;
mod subgroup;

pub use entry::GpuConvention;

use super::hardware::hopper::cluster::{self, ClusterId};
use super::hardware::lanes;
use super::prelude::*;
use ir::{Fenced, FindingKind, Id, Message, Op};

const ALONG_AXIS: &str = "$dimension { upper_bound $upper_bound }? result:index";
const BOUNDED: &str = "{ upper_bound $upper_bound }? { : type }? result:index";

pub static OPS: &[OpDef] = &[
    declaration("gpu.module", "", "").parsed_by(launch::parse_module),
    declaration("gpu.binary", "", "").parsed_by(launch::parse_binary),
    declaration("gpu.func", "", "").parsed_by(launch::parse_function),
    terminator("gpu.return"),
    terminator("gpu.terminator"),
    terminator("gpu.yield"),
    custom("gpu.launch", launch::REGION_OPERANDS, launch::parse_region, launch::region),
    custom("gpu.launch_func", launch::FUNCTION_OPERANDS, launch::parse_call, launch::function),
    op("gpu.dynamic_shared_memory", "", ": type(result)", launch::dynamic_memory),
    // Ids and sizes.
    op("gpu.thread_id", "", ALONG_AXIS, |cx, op| read_id(cx, op, Id::Thread)),
    op("gpu.block_id", "", ALONG_AXIS, |cx, op| read_id(cx, op, Id::Workgroup)),
    op("gpu.block_dim", "", ALONG_AXIS, |cx, op| read_id(cx, op, Id::BlockSize)),
    op("gpu.grid_dim", "", ALONG_AXIS, |cx, op| read_id(cx, op, Id::GridSize)),
    op("gpu.global_id", "", ALONG_AXIS, |cx, op| {
        let axis = axis(op)?;
        set_bounded(cx, op, Bounded::Id, |cx| lanes::global_id(&mut cx.b, axis))
    }),
    op("gpu.cluster_id", "", ALONG_AXIS, |cx, op| read_cluster_id(cx, op, Bounded::Id, ClusterId::Cluster)),
    op("gpu.cluster_dim", "", ALONG_AXIS, |cx, op| read_cluster_id(cx, op, Bounded::Size, ClusterId::Clusters)),
    op("gpu.cluster_block_id", "", ALONG_AXIS, |cx, op| read_cluster_id(cx, op, Bounded::Id, ClusterId::Workgroup)),
    op("gpu.cluster_dim_blocks", "", ALONG_AXIS, |cx, op| {
        read_cluster_id(cx, op, Bounded::Size, ClusterId::Workgroups)
    }),
    op("gpu.lane_id", "", BOUNDED, |cx, op| set_bounded(cx, op, Bounded::Id, |cx| cx.b.lane_id())),
    op("gpu.subgroup_id", "", BOUNDED, |cx, op| set_bounded(cx, op, Bounded::Id, |cx| cx.b.subgroup_id())),
    op("gpu.subgroup_size", "", BOUNDED, |cx, op| {
        set_bounded(cx, op, Bounded::Size, |cx| cx.b.index(cx.execution.subgroup_size.into()))
    }),
    op("gpu.num_subgroups", "", BOUNDED, |cx, op| set_bounded(cx, op, Bounded::Size, lanes::subgroup_count)),
    // Collective ops.
    op("gpu.barrier", "named?", "{ memfence $address_spaces | scope $scope | named ( $named : type ) }*", barrier),
    op("gpu.ballot", "predicate", "$predicate : type(result)", subgroup::ballot),
    op(
        "gpu.shuffle",
        "value offset width",
        "$mode $value , $offset , $width : type($value,result) result:i1",
        subgroup::shuffle,
    ),
    op(
        "gpu.rotate",
        "value offset? width?",
        "$value , { $offset , $width | $by , $lanes } : type($value,result) result:i1",
        subgroup::rotate,
    ),
    op(
        "gpu.subgroup_broadcast",
        "value lane?",
        "$value , $broadcast_type $lane : type($value,result)",
        subgroup::broadcast,
    ),
    op(
        "gpu.subgroup_reduce",
        "value",
        "$op $value ?uniform { cluster ( size = $cluster_size { , stride = $cluster_stride }? ) }? : functional",
        subgroup::reduce,
    ),
    op("gpu.all_reduce", "value", "{ $op }? $value ?uniform region : functional", subgroup::all_reduce),
    op("gpu.warp_execute_on_lane_0", "lane arguments*", first_lane::FORMAT, first_lane::lower),
    custom("gpu.printf", "values*", parse_printf, printf),
    // Matrices that a subgroup holds.
    op(
        "gpu.subgroup_mma_load_matrix",
        "memref indices*",
        "$memref [ $indices ] { leadDimension $leadDimension }? ?transpose : type($memref) -> type(result)",
        mma::load,
    ),
    op(
        "gpu.subgroup_mma_store_matrix",
        "matrix memref indices*",
        "$matrix , $memref [ $indices ] { leadDimension $leadDimension }? ?transpose : type($matrix) , type($memref)",
        mma::store,
    ),
    op(
        "gpu.subgroup_mma_compute",
        "a b c",
        "$a , $b , $c clauses : type($a) , type($b) -> type($c,result)",
        mma::compute,
    ),
    op("gpu.subgroup_mma_constant_matrix", "value", "$value : type(result)", mma::constant),
    op("gpu.subgroup_mma_elementwise", "matrices*", "$opType $matrices : functional", mma::elementwise),
    op(
        "gpu.subgroup_mma_extract_thread_local",
        "matrix indices*",
        "$matrix [ $indices ] : type($matrix) -> type(result)",
        mma::extract,
    ),
    op(
        "gpu.subgroup_mma_insert_thread_local",
        "value matrix indices*",
        "$value , $matrix [ $indices ] : type($value) , type($matrix) -> type(result)",
        mma::insert,
    ),
    // The host.
    custom("gpu.alloc", "dependencies* sizes* symbols*", host::parse_alloc, host::alloc),
    custom(
        "gpu.dealloc",
        "dependencies* memref",
        |p, state| host::parse(p, state, "$memref : type($memref)"),
        host::dealloc,
    ),
    custom(
        "gpu.memcpy",
        "dependencies* target source",
        |p, state| host::parse(p, state, "$target , $source : type($target) , type($source)"),
        host::copy,
    ),
    custom(
        "gpu.memset",
        "dependencies* target value",
        |p, state| host::parse(p, state, "$target , $value : type($target) , type($value)"),
        host::set,
    ),
    custom("gpu.wait", "dependencies*", |p, state| host::parse(p, state, ""), host::wait),
    op("gpu.host_register", "memref", "$memref : type($memref)", |cx, op| cx.operands(op).memref("memref").map(drop)),
    op("gpu.host_unregister", "memref", "$memref : type($memref)", |cx, op| cx.operands(op).memref("memref").map(drop)),
    op("gpu.set_default_device", "device", "$device", |cx, op| cx.operands(op).scalar("device").map(drop)),
];

/// What an `upper_bound` bounds. An id must be below it, and a size may equal it.
#[derive(Clone, Copy, PartialEq)]
enum Bounded {
    Id,
    Size,
}

/// Sets the op's result to what `value` builds, and checks that against the op's `upper_bound`.
fn set_bounded(
    cx: &mut Lowering,
    op: &Operation,
    kind: Bounded,
    value: impl FnOnce(&mut Lowering) -> Value,
) -> Result<()> {
    let value = value(cx);
    if let Some(stated) = op.optional_attr("upper_bound", Attr::int)? {
        let bound = cx.b.index(stated);
        let broken = cx.b.compare(if kind == Bounded::Id { Compare::LeU } else { Compare::LtU }, bound, value);
        cx.b.check(broken, FindingKind::UndefinedBehavior, || {
            Message::new(
                format!("`{}` is %d, which breaks its `upper_bound` of {stated}", Message::escape(&op.name)),
                &[value],
            )
        });
    }
    cx.set_result(op, value)
}

/// Sets the op's result to `id`, which must keep to the op's `upper_bound`.
pub fn set_id_result(cx: &mut Lowering, op: &Operation, id: Id) -> Result<()> {
    let kind = if matches!(id, Id::Thread(_) | Id::Workgroup(_)) { Bounded::Id } else { Bounded::Size };
    set_bounded(cx, op, kind, |cx| cx.b.id(id))
}

pub fn axis(op: &Operation) -> Result<u8> {
    Ok(match op.enum_case("dimension", &["x", "y", "z"])? {
        "x" => 0,
        "y" => 1,
        _ => 2,
    })
}

fn read_id(cx: &mut Lowering, op: &Operation, id: fn(u8) -> Id) -> Result<()> {
    set_id_result(cx, op, id(axis(op)?))
}

fn read_cluster_id(cx: &mut Lowering, op: &Operation, kind: Bounded, id: fn(u8) -> ClusterId) -> Result<()> {
    let value = cluster::id(cx, id(axis(op)?))?;
    set_bounded(cx, op, kind, |_| value)
}

fn barrier(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if op.optional("named").is_some() {
        return Err(op.unsupported("with a named barrier"));
    }
    if let Some(team) = team::current(cx) {
        team::barrier(cx, team);
        return Ok(());
    }
    let fenced = op.optional_attr("address_spaces", Attr::array)?.map_or(Fenced::ALL, |spaces| {
        let has = |space| spaces.iter().any(|attr| MemorySpace::of(attr) == space);
        Fenced { workgroup: has(MemorySpace::Workgroup), global: has(MemorySpace::Global) }
    });
    cx.b.effect(match op.optional_attr("scope", Attr::keyword)? {
        None | Some("workgroup") => Op::Barrier { fenced, counts_arrivals: false },
        Some("subgroup") => Op::SubgroupSync { whole: true },
        Some(scope) => return Err(op.unsupported(format!("with the scope `{scope}`"))),
    });
    Ok(())
}

/// Before LLVM 20 no comma follows the format.
fn parse_printf(p: &mut Parser, state: &mut OperationState) -> Result<()> {
    p.format(state, "$format")?;
    if p.eat(",") || p.on_same_line() && p.peek() == b'%' {
        p.format(state, "$values : types($values)")
    } else {
        Ok(())
    }
}

fn printf(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let values = op.operands.iter().map(|&id| cx.operands(op).scalar(id)).collect::<Result<Vec<_>>>()?;
    super::runtime::printf(cx, op, op.text("format")?, &values)
}
