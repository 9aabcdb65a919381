//! What the `llvm` dialect says about an entry function.

use super::attributes::argument_attr;
use super::call_graph::CallGraph;
use super::{arguments, global};
use crate::dialects::prelude::*;
use crate::entry::Convention;
use crate::syntax::Symbol;
use ir::Target;

pub struct LlvmConvention;

impl Convention for LlvmConvention {
    fn target(&self, op: &Operation) -> Option<&'static Target> {
        Target::find(op.attr("target_cpu")?.text()?)
    }

    fn is_marked_kernel(&self, function: &Symbol) -> bool {
        ["ptx_kernelcc", "amdgpu_kernelcc", "spir_kernelcc"].iter().any(|convention| function.op.flag(convention))
    }

    /// A function of a GPU's module runs as a kernel even if it has lost its mark.
    fn level(&self, _: &Lowering, entry: &Symbol) -> Option<Level> {
        let triple = entry.parents.iter().find_map(|module| module.attr("llvm.target_triple")?.text());
        let is_for_gpu = triple.is_some_and(|triple| ["nvptx", "amdg", "spir"].iter().any(|it| triple.starts_with(it)));
        (is_for_gpu || self.is_marked_kernel(entry)).then_some(Level::Thread)
    }

    fn builtin_type(&self, ty: &Type) -> Option<Type> {
        arguments::is_given_as_bytes(ty).then(|| Type::pointer(0))
    }

    fn receive_arguments<'m>(&self, cx: &mut Lowering<'m>, entry: &Symbol<'m>, arguments: &mut [Val]) -> Result<()> {
        if &*entry.op.name != "llvm.func" {
            return Ok(());
        }
        // An address of workgroup memory may be turned into a pointer before the code that takes it is lowered.
        for position in CallGraph::of(cx).reachable_from(entry) {
            let symbol = cx.symbols.all[position].clone();
            let is_global = &*symbol.op.name == "llvm.mlir.global" && symbol.op.unreadable.is_none();
            if is_global && global::space(symbol.op)? == MemorySpace::Workgroup {
                cx.b.span = symbol.op.span;
                global::pointer_to(cx, &symbol)?;
            }
        }
        cx.b.span = entry.op.span;
        for (position, argument) in arguments.iter_mut().enumerate() {
            *argument = arguments::receive(cx, entry, position, argument.clone())?;
        }
        Ok(())
    }

    fn subgroup_size(&self, _: &Lowering, entry: &Symbol) -> Option<i64> {
        entry.op.attr("intel_reqd_sub_group_size")?.int()
    }

    fn is_read_only(&self, entry: &Symbol, position: usize) -> bool {
        let has = |name| argument_attr(entry.op, position, name).is_some();
        (has("llvm.readonly") || has("llvm.readnone")) && !arguments::is_tensor_map(entry.op, position)
    }

    /// Refuses constructors and destructors, which would otherwise be skipped in silence.
    fn prepare<'m>(&self, cx: &mut Lowering<'m>, entry: &Symbol<'m>) -> Result<()> {
        let siblings = entry.parents.last().into_iter().flat_map(|module| module.children());
        for op in siblings.chain(&cx.tree.ops) {
            let lists_functions = matches!(op.symbol(), Some("llvm.global_ctors" | "llvm.global_dtors"));
            if lists_functions || matches!(&*op.name, "llvm.mlir.global_ctors" | "llvm.mlir.global_dtors") {
                return Err(op.unsupported("or the functions that it lists"));
            }
        }
        Ok(())
    }
}
