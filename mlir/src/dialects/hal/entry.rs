//! How one of IREE's dispatches is run by itself: its target, its launch, its bindings and its push constants.

use super::{binding, constants, grid};
use crate::dialects::iree_host::dispatch;
use crate::dialects::prelude::*;
use crate::entry::{Container, Convention, HostParameter, launch_sizes};
use crate::options::Options;
use crate::syntax::{Shaped, Symbol, Tree};
use warpcheck_ir::{Id, Span, Target, Vendor};

/// The largest bounds that IREE puts on ids where it knows the launch. Larger ones are the chip's limits.
const LARGEST_THREAD_BOUND: i64 = 1024;
const LARGEST_WORKGROUP_BOUND: i64 = 65534;

pub struct IreeConvention;

impl Convention for IreeConvention {
    fn container(&self, op: &Operation) -> Option<Container> {
        op.name.ends_with(".executable").then_some(Container::Executable)
    }

    fn target(&self, op: &Operation) -> Option<&'static Target> {
        let chip = |attr: &Attr| ["arch", "target_arch"].iter().find_map(|key| Target::find(attr.find(key)?.text()?));
        op.attributes.0.iter().find_map(|(_, attr)| chip(attr))
    }

    fn prepare<'m>(&self, cx: &mut Lowering<'m>, entry: &Symbol<'m>) -> Result<()> {
        if dispatch::active(cx).is_some() { Ok(()) } else { constants::choose(cx, entry) }
    }

    fn subgroup_size(&self, cx: &Lowering, entry: &Symbol) -> Option<i64> {
        // CUDA's runtime ignores the export's size, and no op of a function that is lowered to NVVM depends on it.
        let is_for_nvidia = cx.execution.target.is_some_and(|target| target.vendor == Vendor::Nvidia);
        if is_for_nvidia && &*entry.op.name == "llvm.func" {
            return None;
        }
        configuration(cx.tree, entry, "subgroup_size")?.int().filter(|&size| size != 0)
    }

    fn block(&self, cx: &Lowering, entry: &Symbol) -> Result<Option<[u32; 3]>> {
        launch_sizes(configuration(cx.tree, entry, "workgroup_size"))
    }

    fn inferred_block(&self, _: &Lowering, entry: &Symbol) -> Option<[u32; 3]> {
        id_bounds(entry.op, "gpu.thread_id", LARGEST_THREAD_BOUND)
    }

    fn inferred_grid(&self, cx: &mut Lowering, entry: &Symbol, ids_read: &[Id]) -> Result<Option<[Value; 3]>> {
        let exports = exports(cx.tree, entry);
        let workload = grid::workload_values(cx, entry);
        for export in &exports {
            let grid = grid::count_workgroups(cx, export, &workload).map_err(|error| error.at(export.span))?;
            if grid.is_some() {
                return Ok(grid);
            }
        }
        if let Some(grid) = id_bounds(entry.op, "hal.interface.workgroup.id", LARGEST_WORKGROUP_BOUND) {
            return Ok(Some(grid.map(|size| cx.b.index(size.into()))));
        }
        // IREE's kernels that read the size of the grid have grid-stride loops, so one workgroup can do all the work.
        let is_dispatch = !exports.is_empty() || entry.op.any(&|op| &*op.name == "hal.interface.workgroup.count");
        let needs_one = |axis| !ids_read.contains(&Id::Workgroup(axis)) || ids_read.contains(&Id::GridSize(axis));
        Ok((is_dispatch && (0..3).all(needs_one)).then(|| [cx.b.index(1); 3]))
    }

    fn builtin_type(&self, ty: &Type) -> Option<Type> {
        let shaped = binding::viewed_shape(ty).filter(|_| !ty.is_memref())?;
        Some(Type::new(TypeKind::MemRef(Shaped::new(&shaped.shape, shaped.element))))
    }

    fn argument(&self, cx: &mut Lowering, position: usize, ty: &Type, span: Span) -> Option<Val> {
        if &*ty.other()?.name != "stream.binding" {
            return None;
        }
        Some(binding::binding_start(cx, position as u32, span).into())
    }

    fn implicit_parameters(&self, cx: &Lowering) -> Vec<HostParameter> {
        binding::parameters(cx)
    }

    fn record_choices(&self, cx: &Lowering, entry: &Symbol, options: &mut Options) {
        let constants = constants::chosen(cx);
        options.constants = (!constants.is_empty()).then(|| constants.to_vec());
        options.workload = grid::workload(cx, entry.op);
    }
}

/// The exports and dispatch configurations of the function, nearest first.
fn exports<'m>(tree: &'m Tree, function: &Symbol<'m>) -> Vec<&'m Operation> {
    let is_export = |op: &&Operation| {
        (op.name.ends_with(".export") || op.name.ends_with(".dispatch_config"))
            && op.attr("function_ref").and_then(Attr::text).or(op.symbol()) == Some(function.name)
    };
    let around = function.parents.iter().rev().flat_map(|parent| parent.children());
    around.chain(&tree.ops).filter(is_export).collect()
}

/// The attribute `key` of the function or one of its exports. It may be inside another, such as `translation_info`.
fn configuration<'m>(tree: &'m Tree, function: &Symbol<'m>, key: &str) -> Option<&'m Attr> {
    std::iter::once(function.op).chain(exports(tree, function)).find_map(|op| op.attr_or_nested(key))
}

/// The sizes that follow from the `upper_bound`s of a dispatch's ops called `name`, if all have one up to `largest`.
fn id_bounds(function: &Operation, name: &str, largest: i64) -> Option<[u32; 3]> {
    let mut ids = Vec::new();
    function.walk(&mut |op| {
        if &*op.name == name {
            ids.push(op);
        }
    });
    if ids.is_empty() || !function.any(&|op| op.name.starts_with("hal.interface")) {
        return None;
    }
    let mut sizes = [1; 3];
    for op in ids {
        let axis = crate::dialects::gpu::axis(op).ok()?;
        let bound = op.int("upper_bound").ok().filter(|bound| (1..=largest).contains(bound))?;
        sizes[usize::from(axis)] = bound as u32;
    }
    Some(sizes)
}
