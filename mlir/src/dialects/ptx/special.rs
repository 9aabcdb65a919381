//! The special registers, such as `%tid.x`.

use crate::dialects::gpu;
use crate::dialects::hardware::hopper::cluster::{self, ClusterId};
use crate::dialects::hardware::lanes::subgroup_count;
use crate::dialects::nvvm::lanes;
use crate::dialects::prelude::*;
use ir::Id;

/// The value of the register `name`, as an integer. Every workgroup runs on the first multiprocessor.
pub fn special_register(cx: &mut Lowering, op: &Operation, name: &str) -> Result<Value> {
    if let Some(id) = ClusterId::named(name) {
        return cluster::id(cx, id);
    }
    let unknown = || op.unsupported(format!("with the special register `%{name}`"));
    let axis = [".x", ".y", ".z"].iter().position(|axis| name.ends_with(axis));
    let stem = if axis.is_some() { &name[..name.len() - 2] } else { name }.replace('.', "_");
    let mut along = |id: fn(u8) -> Id| axis.map(|axis| cx.b.id(id(axis as u8))).ok_or_else(unknown);
    Ok(match &*stem {
        "tid" => along(Id::Thread)?,
        "ntid" => along(Id::BlockSize)?,
        "ctaid" => along(Id::Workgroup)?,
        "nctaid" => along(Id::GridSize)?,
        "laneid" => cx.b.lane_id(),
        "warpid" => cx.b.subgroup_id(),
        "nwarpid" => subgroup_count(cx),
        "smid" | "gridid" => cx.b.index(0),
        "nsmid" => cx.b.index(1),
        "dynamic_smem_size" => gpu::dynamic_buffer(cx)?.sizes[0],
        _ if stem.starts_with("reserved_smem_offset") => cx.b.index(0),
        _ => stem
            .strip_prefix("lanemask_")
            .and_then(|relation| lanes::lane_mask(&mut cx.b, relation))
            .ok_or_else(unknown)?,
    })
}
