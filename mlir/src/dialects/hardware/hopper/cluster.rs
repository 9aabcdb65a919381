//! Clusters of workgroups. They have their ids, but cannot wait for each other or share memory.

use crate::dialects::hardware::barrier;
use crate::dialects::prelude::*;
use crate::entry::launch_sizes;
use ir::{FindingKind, Id, Message};

/// The workgroups of a cluster along each axis, as `i64`s. Without it, each workgroup is a cluster.
#[derive(Default)]
struct ClusterSize(Option<[Value; 3]>);

#[derive(Clone, Copy)]
pub enum ClusterId {
    /// Of the cluster within the grid, along an axis.
    Cluster(u8),
    Clusters(u8),
    /// Of the workgroup within its cluster.
    Workgroup(u8),
    Workgroups(u8),
    FlatWorkgroup,
    FlatWorkgroups,
}

impl ClusterId {
    /// The id in a special register, such as `cluster_ctaid.x`. NVVM has a dot for the underscore.
    pub fn named(register: &str) -> Option<ClusterId> {
        let name = register.replace('_', ".");
        let along_axis =
            (0..).zip([".x", ".y", ".z"]).find_map(|(axis, end)| Some((name.strip_suffix(end)?, Some(axis))));
        Some(match along_axis.unwrap_or((&name, None)) {
            ("clusterid", Some(axis)) => ClusterId::Cluster(axis),
            ("nclusterid", Some(axis)) => ClusterId::Clusters(axis),
            ("cluster.ctaid", Some(axis)) => ClusterId::Workgroup(axis),
            ("cluster.nctaid", Some(axis)) => ClusterId::Workgroups(axis),
            ("cluster.ctarank", None) => ClusterId::FlatWorkgroup,
            ("cluster.nctarank", None) => ClusterId::FlatWorkgroups,
            _ => return None,
        })
    }
}

/// Sets the size for the open launch.
pub fn set_size(cx: &mut Lowering, size: [Value; 3]) {
    if let Some(launch) = &mut cx.execution.launch {
        *launch.dialect_state.get_or_default() = ClusterSize(Some(size));
    }
}

/// Reports a grid that is not made of whole clusters.
pub fn check_grid(b: &mut Builder, grid: [Value; 3], size: [Value; 3]) {
    for (workgroups, per_cluster) in grid.into_iter().zip(size) {
        let rest = b.binary(Binary::RemU, workgroups, per_cluster);
        let is_partial = b.is_nonzero(rest);
        let is_empty = b.equals(per_cluster, 0);
        let failed = b.or(is_partial, is_empty);
        b.check(failed, FindingKind::UnsupportedOnTarget, || {
            Message::new("a grid of %d workgroups cannot be divided into clusters of %d", &[workgroups, per_cluster])
        });
    }
}

/// What the launch says, or else the kernel's `nvvm.cluster_dim`.
fn size(cx: &mut Lowering) -> Result<[Value; 3]> {
    if let Some(size) = cx.execution.launch.as_ref().and_then(|launch| launch.dialect_state.get::<ClusterSize>()?.0) {
        return Ok(size);
    }
    let stated = cx.calls.functions().iter().find_map(|function| function.op.attr_or_nested("nvvm.cluster_dim"));
    Ok(launch_sizes(stated)?.unwrap_or([1; 3]).map(|size| cx.b.index(size.into())))
}

/// Gives an `i64`.
pub fn id(cx: &mut Lowering, id: ClusterId) -> Result<Value> {
    let size = size(cx)?;
    let b = &mut cx.b;
    let mut divided = |op, id: fn(u8) -> Id, axis: u8| {
        let value = b.id(id(axis));
        b.binary(op, value, size[usize::from(axis)])
    };
    Ok(match id {
        ClusterId::Cluster(axis) => divided(Binary::DivU, Id::Workgroup, axis),
        ClusterId::Clusters(axis) => divided(Binary::DivU, Id::GridSize, axis),
        ClusterId::Workgroup(axis) => divided(Binary::RemU, Id::Workgroup, axis),
        ClusterId::Workgroups(axis) => size[usize::from(axis)],
        ClusterId::FlatWorkgroup => {
            let index = [2, 1, 0].map(|axis| divided(Binary::RemU, Id::Workgroup, axis));
            let strides = indexing::row_major_strides(b, &[size[2], size[1], size[0]]);
            indexing::dot(b, &index, &strides)
        }
        ClusterId::FlatWorkgroups => indexing::product(b, &size),
    })
}

fn require_single_workgroup(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let workgroups = id(cx, ClusterId::FlatWorkgroups)?;
    if cx.b.as_constant(workgroups) == Some(1) { Ok(()) } else { Err(super::refuse_multicast(op)) }
}

/// `barrier.cluster.arrive`, which orders memory unless it is `relaxed`.
pub fn arrive(cx: &mut Lowering, op: &Operation, relaxed: bool) -> Result<()> {
    require_single_workgroup(cx, op)?;
    // A relaxed arrival follows `fence.mbarrier_init`, which releases the mbarriers in workgroup memory.
    let fenced = if relaxed { ir::Fenced::WORKGROUP } else { ir::Fenced::ALL };
    barrier::signal_fencing(&mut cx.b, fenced);
    Ok(())
}

/// `barrier.cluster.wait`.
pub fn wait(cx: &mut Lowering, op: &Operation) -> Result<()> {
    require_single_workgroup(cx, op)?;
    barrier::wait_for_signals(&mut cx.b);
    Ok(())
}
