//! Tells a kernel from host code.

use super::choice::references;
use crate::dialects::forall::{self, spreads_over_workgroups};
use crate::lower::{Level, Lowering, Symbol};
use crate::syntax::Operation;
use rustc_hash::FxHashSet;

/// Who runs the body of `function`.
///
/// Code that asks which thread runs it has been spread over threads, and so has a kernel in which nothing is left to
/// spread. Of the rest, that which knows of workgroups runs once in each, unless they all fill one tensor.
pub fn level_of(cx: &Lowering, function: &Symbol) -> Level {
    let op = function.op;
    let marks = ["gpu.kernel", "nvvm.kernel", "rocdl.kernel"];
    let in_gpu_module = function.parents.iter().any(|parent| &*parent.name == "gpu.module");
    if &*op.name == "gpu.func" || in_gpu_module || marks.iter().any(|mark| op.flag(mark)) {
        return Level::Thread;
    }
    let (mut pending, mut seen, mut ops) = (vec![(op, false)], FxHashSet::default(), Vec::new());
    while let Some((op, in_threads)) = pending.pop() {
        ops.push((op, in_threads));
        if op.name.ends_with(".call") {
            let callees = references(op).filter(|&name| seen.insert(name)).flat_map(|name| cx.symbols.named(name));
            pending.extend(callees.map(|callee| (callee.op, in_threads)));
        }
        if &*op.name != "gpu.launch" && forall::mapping_name(op) != Some("gpu.block") {
            let in_threads = in_threads || forall::is_mapped_within_workgroup(op);
            pending.extend(op.children().map(|child| (child, in_threads)));
        }
    }
    let any = |test: fn(&Operation) -> bool| ops.iter().any(|(op, _)| test(op));
    let is_launched =
        op.attr("gpu.known_block_size").is_some() || cx.options.block.is_some() && &*op.name == "llvm.func";
    let in_workgroups = any(|op| {
        op.name.contains(".workgroup.")
            || spreads_over_workgroups(op)
            || &*op.name == "gpu.barrier"
            || op.name.starts_with("iree_vector_ext.")
    });
    match () {
        _ if any(|op| spreads_over_workgroups(op) && !op.results.is_empty()) => Level::Host,
        _ if ops.iter().any(|&(op, in_threads)| !in_threads && forall::needs_a_thread(op)) => Level::Thread,
        _ if (is_launched || in_workgroups) && !any(forall::is_unspread) => Level::Thread,
        _ if in_workgroups && !works_beside_workgroups(op) => Level::Workgroup,
        _ => Level::Host,
    }
}

/// Whether the function has loops over workgroups, and beside them work on whole arrays that is still to be given one.
fn works_beside_workgroups(function: &Operation) -> bool {
    let beside = || function.children().filter(|op| !op.any(&spreads_over_workgroups));
    function.any(&spreads_over_workgroups)
        && beside().any(|op| op.any(&forall::is_unspread))
        && !beside().any(|op| &*op.name == "memref.alloc" || op.name.contains(".workgroup."))
}
