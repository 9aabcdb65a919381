//! IREE's `iree_gpu` dialect: barriers on values, scans over lanes, and copies into workgroup memory.

mod dma;

use super::builtin::forward_first;
use super::prelude::*;
use warpcheck_ir::{Fenced, Op};

const SCAN: &str = "?inclusive ( $value { , identity = $identity : type($identity) }? ) \
                    { cluster ( size = $cluster_size { , stride = $cluster_stride }? ) }? region : type($value,result,result)";

pub static OPS: &[OpDef] = &[
    op(
        "iree_gpu.barrier_region",
        "inputs*",
        "{ ins ( $inputs : types($inputs) ) }? region : types(result)",
        barrier_region,
    ),
    terminator("iree_gpu.yield"),
    op("iree_gpu.value_barrier", "inputs*", "$inputs : types($inputs,result)", value_barrier),
    op("iree_gpu.global_subgroup_barrier", "", "", |cx, _| {
        barrier(cx, Fenced::NONE, true);
        Ok(())
    }),
    op(
        "iree_gpu.buffer_resource_cast",
        "source stride?",
        "$source { cacheSwizzleStride ( $stride ) }? : type($source,result)",
        forward_first,
    ),
    custom("iree_gpu.coalesced_gather_dma", "source indices* dest lane", dma::parse_gather, dma::gather),
    op("iree_gpu.async_dma", "source from* dest to*", dma::ASYNC, dma::asynchronous),
    op("iree_gpu.subgroup_scan", "value identity?", SCAN, subgroup_scan),
];

fn barrier(cx: &mut Lowering, fenced: Fenced, counts_arrivals: bool) {
    if cx.execution.level != Level::Host {
        cx.b.effect(Op::Barrier { fenced, counts_arrivals });
    }
}

/// The op's operands after a barrier. Each tensor that `is_shared` is then one array, which threads update in place.
fn synchronised(cx: &mut Lowering, op: &Operation, is_shared: fn(&Tensor) -> bool) -> Result<Vec<Val>> {
    let mut values = arrays::consume_operands(cx, op, &op.operands)?;
    for value in &mut values {
        if let Val::Tensor(tensor) = value
            && matches!(cx.execution.level, Level::Subgroup | Level::Thread)
            && is_shared(tensor)
        {
            *value = tensor.shared_by_workgroup(cx)?.into();
        }
    }
    barrier(cx, Fenced::WORKGROUP, false);
    Ok(values)
}

fn barrier_region(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let inputs = synchronised(cx, op, |tensor| match tensor.memory() {
        Some(memref) => memref.base.space == MemorySpace::Workgroup,
        None => tensor.is_undefined() || tensor.as_splat().is_some(),
    })?;
    let results = cx.lower_region(op.region(0)?, &inputs)?;
    barrier(cx, Fenced::WORKGROUP, false);
    cx.set_results(op, &results)
}

fn value_barrier(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let values = synchronised(cx, op, Tensor::is_unwritten_workgroup_memory)?;
    cx.set_results(op, &values)
}

/// A Hillis-Steele scan: each lane combines its value with that of the lane 1, 2, 4, … before it in its cluster.
fn subgroup_scan(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let mut sum = cx.operands(op).scalar("value")?;
    let lanes = i64::from(cx.execution.subgroup_size);
    let stride = op.int_or("cluster_stride", 1)?;
    let size = op.int_or("cluster_size", lanes)?;
    let is_valid = |count: i64| (1..=lanes).contains(&count) && count.count_ones() == 1;
    let fits = is_valid(size) && is_valid(stride) && size * stride <= lanes;
    op.require(
        fits && cx.execution.level == Level::Thread,
        "needs a cluster that fits a subgroup, in a thread's code",
    )?;
    let ty = cx.b.type_of(sum);
    let lane = cx.b.lane_id();
    let step = cx.b.with_constant(Binary::DivU, lane, stride);
    let position_in_cluster = cx.b.with_constant(Binary::RemU, step, size);
    let combine = |cx: &mut Lowering, before, after| match cx.lower_scalar_region(op.region(0)?, &[before, after])?[..]
    {
        [combined] if cx.b.type_of(combined) == ty => Ok(combined),
        _ => Err(op.invalid("needs a region that yields a value of its type")),
    };
    // Returns the value of the lane `distance` earlier in the cluster, and whether there is such a lane.
    let shuffle_up = |cx: &mut Lowering, value, distance: i64| {
        let from = cx.b.with_constant(Binary::Sub, lane, distance * stride);
        let distance = cx.b.index(distance);
        (cx.b.shuffle(value, from).0, cx.b.compare(Compare::LeS, distance, position_in_cluster))
    };
    for distance in (0..size.ilog2()).map(|step| 1 << step) {
        let (before, exists) = shuffle_up(cx, sum, distance);
        let combined = combine(cx, before, sum)?;
        sum = cx.b.select(exists, combined, sum);
    }
    let last = cx.b.with_constant(Binary::Or, lane, (size - 1) * stride);
    let total = cx.b.shuffle(sum, last).0;
    if !op.flag("inclusive") {
        let (before, exists) = shuffle_up(cx, sum, 1);
        let identity = cx.operands(op).typed("identity", ty)?;
        sum = cx.b.select(exists, before, identity);
    }
    cx.set_scalar_results(op, &[sum, total])
}
