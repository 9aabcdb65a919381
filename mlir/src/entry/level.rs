//! Tells a kernel from host code.

use super::choice::references;
use crate::lower::{Level, Lowering, Symbol};
use crate::syntax::Operation;
use rustc_hash::FxHashSet;

/// Who runs the body of `function`.
pub fn level_of(cx: &Lowering, function: &Symbol) -> Level {
    let op = function.op;
    let marks = ["gpu.kernel", "nvvm.kernel", "rocdl.kernel"];
    let in_gpu_module = function.parents.iter().any(|parent| &*parent.name == "gpu.module");
    if &*op.name == "gpu.func" || in_gpu_module || marks.iter().any(|mark| op.flag(mark)) {
        return Level::Thread;
    }
    let (mut pending, mut seen) = (vec![op], FxHashSet::default());
    let (mut threads, mut workgroups, mut tensors) = (false, false, false);
    while let Some(op) = pending.pop() {
        threads |= needs_a_thread(op);
        workgroups |= op.name.contains(".workgroup.") || spreads_over_workgroups(op);
        tensors |= op.results.iter().any(|result| result.ty.is_tensor());
        if op.name.ends_with(".call") {
            let callees = references(op).filter(|&name| seen.insert(name)).flat_map(|name| cx.symbols.named(name));
            pending.extend(callees.map(|callee| callee.op));
        }
        if !matches!(&*op.name, "gpu.launch" | "scf.forall") || spreads_over_workgroups(op) {
            pending.extend(op.children());
        }
    }
    let is_launched =
        op.attr("gpu.known_block_size").is_some() || cx.options.block.is_some() && &*op.name == "llvm.func";
    match () {
        _ if threads || is_launched && !tensors => Level::Thread,
        _ if workgroups => Level::Workgroup,
        _ => Level::Host,
    }
}

fn needs_a_thread(op: &Operation) -> bool {
    const GPU: [&str; 12] = [
        "thread_id",
        "block_",
        "grid_dim",
        "global_id",
        "lane_id",
        "subgroup_",
        "num_subgroups",
        "barrier",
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

fn spreads_over_workgroups(op: &Operation) -> bool {
    let first = op.attr("mapping").and_then(|mapping| mapping.array()?.first()?.parametric());
    &*op.name == "scf.forall" && first.is_some_and(|mapping| &*mapping.name == "iree_codegen.workgroup_mapping")
}
