//! What AMD's attributes say about an entry function.

use crate::dialects::hardware;
use crate::dialects::prelude::*;
use crate::entry::{Convention, launch_sizes};
use crate::syntax::Symbol;

pub struct RocdlConvention;

impl Convention for RocdlConvention {
    fn level(&self, _: &Lowering, entry: &Symbol) -> Option<Level> {
        entry.op.flag("rocdl.kernel").then_some(Level::Thread)
    }

    fn subgroup_size(&self, cx: &Lowering, entry: &Symbol) -> Option<i64> {
        let enclosing = std::iter::once(entry.op).chain(entry.parents.iter().rev().copied());
        let is_device_module = |op: &Operation| &*op.name == "gpu.module";
        let on_device =
            |symbol: &&Symbol| is_device_module(symbol.op) || symbol.parents.iter().any(|op| is_device_module(op));
        // A host program takes the size of the kernels that it may launch.
        let is_host = !on_device(&entry);
        let launched = cx.symbols.all.iter().filter(|symbol| is_host && on_device(symbol)).map(|symbol| symbol.op);
        let ops: Vec<_> = enclosing.chain(launched).collect();
        if let Some(size) = ops.iter().find_map(|op| size_in_features(op)) {
            return Some(size);
        }
        // An MFMA runs on 64 lanes or not at all, so it decides where no chip is named.
        let has_mfma = |op: &Operation| op.any(&|op| op.name.contains("mfma"));
        let needs_64 = || ops.iter().any(|op| names_gcn_chip(op)) || cx.tree.ops.iter().any(has_mfma);
        (cx.execution.target.is_none() && needs_64()).then_some(64)
    }

    fn block(&self, _: &Lowering, entry: &Symbol) -> Result<Option<[u32; 3]>> {
        launch_sizes(entry.op.attr_or_nested("rocdl.reqd_work_group_size").or(entry.op.attr("reqd_work_group_size")))
    }
}

/// The size that a function's or a target's `+wavefrontsize64` or `+wavefrontsize32` asks for.
fn size_in_features(op: &Operation) -> Option<i64> {
    let features = match op.attr("target_features") {
        Some(features) => &*features.parametric()?.text,
        None => op.passthrough("target-features").or_else(|| op.attr("targets")?.find("features"))?.text()?,
    };
    [64, 32].into_iter().find(|size| features.contains(&format!("+wavefrontsize{size}")))
}

/// Whether the op names a chip from gfx6 to gfx9. All of those have 64 lanes, also the ones that warpcheck does not list.
fn names_gcn_chip(op: &Operation) -> bool {
    let cpu = op.attr("target_cpu").or(op.passthrough("target-cpu")).and_then(Attr::text);
    let chip = cpu.or_else(|| hardware::chip(op.attr("targets")?));
    chip.and_then(|chip| chip.strip_prefix("gfx")).is_some_and(|version| version.starts_with(['6', '7', '8', '9']))
}
