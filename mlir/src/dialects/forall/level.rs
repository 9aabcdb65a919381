//! Tells how far a compiler has spread a piece of code over threads.

use super::mapping::Workers;
use crate::dialects::prelude::*;

/// Whether `op` means something only on a thread of a kernel.
pub fn needs_a_thread(op: &Operation) -> bool {
    const GPU: [&str; 11] = [
        "thread_id",
        "block_",
        "grid_dim",
        "global_id",
        "lane_id",
        "subgroup_",
        "num_subgroups",
        "shuffle",
        "all_reduce",
        "ballot",
        "dynamic_shared_memory",
    ];
    match op.name.split_once('.') {
        Some(("gpu", name)) => GPU.iter().any(|prefix| name.starts_with(prefix)),
        Some(("amdgpu", name)) => name != "fat_raw_buffer_cast",
        Some(("nvgpu", name)) => name != "tma.create.descriptor",
        Some(("rocdl" | "nvvm", _)) => true,
        _ => op.attr("callee").and_then(|callee| callee.text()).is_some_and(|name| name.starts_with("__ockl_get_")),
    }
}

/// Whether `op` is a loop over subgroups, threads or lanes.
pub fn is_mapped_within_workgroup(op: &Operation) -> bool {
    Workers::of(op) > Some(Workers::Workgroups)
}

/// Whether the code in `op`, outside the loops that are mapped to threads, is that of one thread.
pub fn asks_for_thread(op: &Operation) -> bool {
    op.children().any(|child| needs_a_thread(child) || !is_mapped_within_workgroup(child) && asks_for_thread(child))
}

/// Whether `op` works on whole arrays.
pub fn is_unspread(op: &Operation) -> bool {
    let dialect = op.name.split('.').next().unwrap_or_default();
    matches!(dialect, "linalg" | "iree_linalg_ext" | "iree_vector_ext")
        || &*op.name == "memref.copy"
        || op.results.iter().any(|result| result.ty.is_tensor())
        || is_mapped_within_workgroup(op)
}
