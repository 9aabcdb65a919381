//! What the `llvm` dialect says about an entry function.

use crate::dialects::prelude::*;
use crate::entry::Convention;
use crate::syntax::Symbol;
use warpcheck_ir::Target;

pub struct LlvmConvention;

impl Convention for LlvmConvention {
    fn target(&self, op: &Operation) -> Option<&'static Target> {
        Target::find(op.attr("target_cpu")?.text()?)
    }

    fn subgroup_size(&self, _: &Lowering, entry: &Symbol) -> Option<i64> {
        entry.op.attr("intel_reqd_sub_group_size")?.int()
    }

    fn is_read_only(&self, entry: &Symbol, position: usize) -> bool {
        let attrs = entry.op.attr("arg_attrs").and_then(Attr::array).and_then(|list| list.get(position));
        attrs.is_some_and(|attrs| attrs.get("llvm.readonly").or(attrs.get("llvm.readnone")).is_some())
    }

    /// Refuses constructors and destructors, which would otherwise be skipped in silence.
    fn prepare<'m>(&self, cx: &mut Lowering<'m>, entry: &Symbol<'m>) -> Result<()> {
        let siblings = entry.parents.last().into_iter().flat_map(|module| module.children());
        for op in siblings.chain(&cx.tree.ops) {
            if matches!(&*op.name, "llvm.mlir.global_ctors" | "llvm.mlir.global_dtors") {
                return Err(op.unsupported("or the functions that it lists"));
            }
        }
        Ok(())
    }
}
