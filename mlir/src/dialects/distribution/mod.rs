//! Tells from its ops how far a compiler has distributed a piece of code over workgroups and threads.

mod mapping;

pub use mapping::{Mapping, Workers};

use super::prelude::*;
use crate::entry::Convention;
use crate::syntax::{Symbol, SymbolTable};
use mapping::{is_workgroup_loop, mapping_name};
use rustc_hash::FxHashSet;

/// Infers the level of an entry function that is not marked as a kernel. `docs/tensors.md` lists the rules.
pub struct InferredLevel;

impl Convention for InferredLevel {
    fn level(&self, cx: &Lowering, entry: &Symbol) -> Option<Level> {
        let ops = reachable_ops(&cx.symbols, entry.op);
        let any = |test: fn(&Operation) -> bool| ops.iter().any(|reached| test(reached.op));

        // Workgroups that all fill one tensor must be launched by code that owns that tensor.
        if any(|op| is_workgroup_loop(op) && !op.results.is_empty()) {
            return Some(Level::Host);
        }
        if ops.iter().any(|reached| !reached.in_thread_loop && needs_a_thread(reached.op)) {
            return Some(Level::Thread);
        }
        let has_block = entry.op.attr("gpu.known_block_size").is_some()
            || cx.options.block.is_some() && &*entry.op.name == "llvm.func";
        let in_workgroups = any(implies_workgroups);
        let has_shared_vectors = distributes_reductions(entry.op) && any(|op| op.name.ends_with("reduction"));
        if (has_block || in_workgroups) && !any(is_undistributed) && !has_shared_vectors {
            return Some(Level::Thread);
        }
        if in_workgroups && !has_work_outside_workgroups(entry.op) {
            return Some(Level::Workgroup);
        }
        Some(Level::Host)
    }
}

/// Whether the function is in one of IREE's pipelines that vectorise a workgroup's reduction as a whole, and only later
/// give each thread its part of the vectors.
fn distributes_reductions(function: &Operation) -> bool {
    let info = function.attr("translation_info").and_then(Attr::parametric);
    info.is_some_and(|info| ["SubgroupReduce", "WarpReduction"].iter().any(|name| info.text.contains(name)))
}

struct ReachedOp<'m> {
    op: &'m Operation,
    in_thread_loop: bool,
}

/// The ops of a function and of its callees, except for those in the launches that it makes.
fn reachable_ops<'a>(symbols: &'a SymbolTable, function: &'a Operation) -> Vec<ReachedOp<'a>> {
    let mut reached = Vec::new();
    let mut called = FxHashSet::default();
    let mut worklist = vec![ReachedOp { op: function, in_thread_loop: false }];
    while let Some(ReachedOp { op, in_thread_loop }) = worklist.pop() {
        reached.push(ReachedOp { op, in_thread_loop });
        if op.name.ends_with(".call") {
            for name in op.symbol_references().filter(|&name| called.insert(name)) {
                worklist.extend(symbols.named(name).map(|callee| ReachedOp { op: callee.op, in_thread_loop }));
            }
        }
        if &*op.name != "gpu.launch" && mapping_name(op) != Some("gpu.block") {
            let in_thread_loop = in_thread_loop || is_thread_loop(op);
            worklist.extend(op.children().map(|op| ReachedOp { op, in_thread_loop }));
        }
    }
    reached
}

/// Whether `op` belongs in the code of a workgroup, or is a loop over workgroups.
fn implies_workgroups(op: &Operation) -> bool {
    op.name.contains(".workgroup.")
        || is_workgroup_loop(op)
        || &*op.name == "gpu.barrier"
        || op.name.starts_with("iree_vector_ext.")
}

/// Whether the function has loops over workgroups, and beside them work on whole arrays that has no such loop yet.
fn has_work_outside_workgroups(function: &Operation) -> bool {
    let outside = || function.children().filter(|op| !op.any(&is_workgroup_loop));
    function.any(&is_workgroup_loop)
        && outside().any(|op| op.any(&is_undistributed))
        && !outside().any(|op| &*op.name == "memref.alloc" || op.name.contains(".workgroup."))
}

/// Whether `op` means something only on a thread of a kernel.
fn needs_a_thread(op: &Operation) -> bool {
    const GPU_PREFIXES: [&str; 11] = [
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
        Some(("gpu", name)) => GPU_PREFIXES.iter().any(|prefix| name.starts_with(prefix)),
        Some(("amdgpu", name)) => name != "fat_raw_buffer_cast",
        Some(("nvgpu", name)) => name != "tma.create.descriptor",
        Some(("rocdl" | "nvvm", _)) => true,
        _ => op.attr("callee").and_then(Attr::text).is_some_and(|name| name.starts_with("__ockl_get_")),
    }
}

/// Whether `op` is a loop over subgroups, threads or lanes.
fn is_thread_loop(op: &Operation) -> bool {
    matches!(Workers::of(op), Some(Workers::Subgroups | Workers::Threads | Workers::Lanes))
}

/// Whether the code in `op` is that of one thread, even outside its loops over threads.
pub fn has_thread_level_body(op: &Operation) -> bool {
    op.children().any(|child| needs_a_thread(child) || !is_thread_loop(child) && has_thread_level_body(child))
}

/// Whether `op` works on whole arrays, and so is still to be distributed over threads.
pub fn is_undistributed(op: &Operation) -> bool {
    let dialect = op.name.split('.').next().unwrap_or_default();
    matches!(dialect, "linalg" | "iree_linalg_ext" | "iree_vector_ext")
        || &*op.name == "memref.copy"
        || op.results.iter().any(|result| result.ty.is_tensor())
        || is_thread_loop(op)
}
