//! The special registers, such as `%tid.x`.

use crate::dialects::hardware::hopper::cluster::{self, ClusterId};
use crate::dialects::hardware::{clock, dynamic_memory, lanes};

use crate::dialects::prelude::*;
use ir::{Alloc, Id, Space, Span};

/// The workgroup memory that the driver sets aside from `sm_80` on. Cooperative groups keep their scratch there.
const RESERVED_BYTES: i64 = 1024;

fn reserved_address(cx: &mut Lowering, offset: i64) -> Result<Value> {
    let bytes = cx.b.index(RESERVED_BYTES);
    let name = "reserved workgroup memory".into();
    let alloc = Alloc { space: Space::Workgroup, bytes, name, element: ir::Type::I8, temporary: true };
    let buffer = cx.execution.launch_buffer(&mut cx.b, Span::default(), alloc)?;
    shared_window::place(cx, buffer, Some(RESERVED_BYTES as u64));
    let offset = cx.b.index(offset);
    Ok(shared_window::address_of(cx, Pointer::new(buffer, offset, MemorySpace::Workgroup)))
}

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
        "nwarpid" => lanes::subgroup_count(cx),
        "smid" | "gridid" => cx.b.index(0),
        "nsmid" => cx.b.index(1),
        "dynamic_smem_size" => dynamic_memory::buffer(cx)?.sizes[0],
        "reserved_smem_offset_begin" | "reserved_smem_offset_0" | "reserved_smem_offset_1" => reserved_address(cx, 0)?,
        "reserved_smem_offset_end" => reserved_address(cx, RESERVED_BYTES)?,
        "clock" | "clock64" | "globaltimer" | "globaltimer_lo" => clock::read(cx)?,
        _ => stem
            .strip_prefix("lanemask_")
            .and_then(|relation| lanes::mask_by_relation(&mut cx.b, relation))
            .ok_or_else(unknown)?,
    })
}
