//! How a kernel is launched once Triton has lowered it to the LLVM dialect or to LLVM IR.

use super::entry::module_number;
use crate::dialects::hardware::hopper::refuse_multicast;
use crate::dialects::llvm::attributes::argument_attr;
use crate::dialects::prelude::*;
use crate::entry::{Convention, launch_sizes};
use crate::syntax::{Definition, Language, Symbol};
use ir::{Alloc, Space, Span};

pub struct CompiledTritonConvention;

/// What is known of the entry function, if it is Triton's.
#[derive(Default)]
struct Kernel {
    is_tritons: bool,
    /// The arguments that the lowering has appended, each with the bytes that one program needs of it.
    scratch: Vec<(usize, u64)>,
}

fn is_tritons(cx: &Lowering, entry: &Symbol) -> bool {
    match cx.tree.language {
        Language::Mlir => &*entry.op.name == "llvm.func" && module_number(entry, "ttg.num-warps").is_some(),
        Language::LlvmIr => {
            cx.symbols.named("global_smem").next().is_some() || cx.tree.text.contains("producer: \"triton\"")
        }
    }
}

fn stated_scratch(cx: &Lowering, entry: &Symbol, count: usize) -> Option<Vec<(usize, u64)>> {
    let stated = |name| module_number(entry, name).map(|bytes| bytes as u64);
    let mut sizes =
        vec![stated("ttg.global_scratch_memory_size").map(|bytes| cx.options.scratch_bytes.unwrap_or(bytes))?];
    sizes.extend(stated("ttg.profile_scratch_memory_size"));
    Some((count.saturating_sub(sizes.len())..count).zip(sizes).collect())
}

/// LLVM IR does not say how many were appended. They are the last two pointers at most: those that are not given and
/// not used, and the one before them if `--scratch-bytes` asks for it.
fn inferred_scratch(cx: &Lowering, entry: &Symbol, arguments: &[Definition]) -> Vec<(usize, u64)> {
    let mut scratch = Vec::new();
    for (position, Definition { id, ty }) in arguments.iter().enumerate().rev().take(2) {
        if !matches!(ty.kind(), TypeKind::Pointer { space: 1, .. })
            || cx.options.arrays.contains_key(&(position as u32))
        {
            break;
        }
        if argument_attr(entry.op, position, "llvm.readnone").is_none() && entry.op.uses(*id) {
            scratch.extend(cx.options.scratch_bytes.filter(|&bytes| bytes > 0).map(|bytes| (position, bytes)));
            break;
        }
        scratch.push((position, 0));
    }
    scratch
}

impl Convention for CompiledTritonConvention {
    fn prepare<'m>(&self, cx: &mut Lowering<'m>, entry: &Symbol<'m>) -> Result<()> {
        if !is_tritons(cx, entry) {
            return Ok(());
        }
        let arguments = &entry.op.region(0)?.blocks[0].args;
        let scratch =
            stated_scratch(cx, entry, arguments.len()).unwrap_or_else(|| inferred_scratch(cx, entry, arguments));
        let is_cluster = match cx.tree.language {
            Language::Mlir => module_number(entry, "ttg.num-ctas") > Some(1),
            Language::LlvmIr => cx.tree.text.contains("clusterid"),
        };
        if is_cluster {
            return Err(refuse_multicast(entry.op));
        }
        *cx.dialect_state.get_or_default() = Kernel { is_tritons: true, scratch };
        Ok(())
    }

    fn block(&self, cx: &Lowering, entry: &Symbol) -> Result<Option<[u32; 3]>> {
        if !cx.dialect_state.get::<Kernel>().is_some_and(|kernel| kernel.is_tritons) {
            return Ok(None);
        }
        let warps = module_number(entry, "ttg.total-num-warps").or(module_number(entry, "ttg.num-warps"));
        let of_warps = warps.map(|warps| warps.saturating_mul(cx.execution.subgroup_size.into()));
        let range = entry.op.passthrough("amdgpu-flat-work-group-size").and_then(Attr::text);
        let threads = of_warps.or_else(|| range?.split_once(',')?.1.trim().parse().ok());
        launch_sizes(threads.map(|threads| Attr::Array([Attr::Int(threads, None)].into())).as_ref())
    }

    fn shared_bytes(&self, entry: &Symbol) -> Option<u64> {
        module_number(entry, "ttg.shared")?.try_into().ok()
    }

    fn argument(&self, cx: &mut Lowering, position: usize, _: &Type, _: Span) -> Option<Val> {
        let &(_, each) = cx.dialect_state.get::<Kernel>()?.scratch.iter().find(|(own, _)| *own == position)?;
        let total = cx.options.grid.into_iter().flatten().fold(each, |bytes, size| bytes.saturating_mul(size.into()));
        let buffer = cx.prologue.build(&mut cx.b, |b| {
            let bytes = b.index(total.min(i64::MAX as u64) as i64);
            let name = "scratch memory".into();
            b.alloc(Alloc { space: Space::Global, bytes, name, element: ir::Type::I8, temporary: false })
        });
        Some(Pointer::new(buffer, cx.b.index(0), MemorySpace::Global).into())
    }
}
