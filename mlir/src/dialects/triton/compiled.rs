//! How a kernel is launched once Triton has lowered it to the LLVM dialect or to LLVM IR.

use super::entry::module_number;
use crate::dialects::hardware::hopper::refuse_multicast;
use crate::dialects::llvm::attributes::{argument_attr, flat_workgroup_sizes};
use crate::dialects::prelude::*;
use crate::entry::{Convention, launch_sizes};
use crate::syntax::{Definition, Language, Symbol, ValueId};
use ir::{Alloc, Space, Span};

pub struct CompiledTritonConvention;

/// Present if Triton has compiled the entry function.
#[derive(Default)]
struct Kernel {
    scratch: Vec<Scratch>,
}

/// A pointer to global scratch memory, which Triton's lowering appends to a kernel's arguments.
struct Scratch {
    position: usize,
    bytes_per_program: u64,
}

fn is_compiled_by_triton(cx: &Lowering, entry: &Symbol) -> bool {
    match cx.tree.language {
        Language::Mlir => &*entry.op.name == "llvm.func" && module_number(entry, "ttg.num-warps").is_some(),
        Language::LlvmIr => {
            cx.symbols.named("global_smem").next().is_some() || cx.tree.text.contains("producer: \"triton\"")
        }
    }
}

/// Lowering has appended one pointer or two, and the IR seldom says which. They are the last two at most: those that
/// are not given and not read, and the one before them if the size of global scratch is stated.
fn scratch_pointers(cx: &Lowering, entry: &Symbol, arguments: &[Definition]) -> Vec<Scratch> {
    let stated = |name| module_number(entry, name).map(|bytes| bytes as u64);
    let global_size = cx.options.scratch_bytes.filter(|&bytes| bytes > 0).or(stated("ttg.global_scratch_memory_size"));
    let global_bytes = global_size.unwrap_or(0);
    if let Some(profile_bytes) = stated("ttg.profile_scratch_memory_size") {
        let sized = (arguments.len().saturating_sub(2)..arguments.len()).zip([global_bytes, profile_bytes]);
        return sized.map(|(position, bytes_per_program)| Scratch { position, bytes_per_program }).collect();
    }
    let mut scratch = Vec::new();
    for (position, Definition { id, ty }) in arguments.iter().enumerate().rev().take(2) {
        let has_attr = |name| argument_attr(entry.op, position, name).is_some();
        let is_kernels_own = cx.options.arrays.contains_key(&(position as u32))
            || has_attr("tt.pointee_type")
            || has_attr("tt.divisibility");
        if is_kernels_own || !matches!(ty.kind(), TypeKind::Pointer { space: 1, .. }) {
            break;
        }
        let is_read = !has_attr("llvm.readnone") && !is_only_handed_on(entry.op, *id, arguments.len() - position);
        if !is_read || global_size.is_some() {
            scratch.push(Scratch { position, bytes_per_program: global_bytes });
        }
        if is_read {
            break;
        }
    }
    scratch
}

/// Whether an argument, the `nth_last`, has no use but as that argument of a call. Triton appends the same pointers to
/// each function that it does not inline.
fn is_only_handed_on(function: &Operation, argument: ValueId, nth_last: usize) -> bool {
    let is_other_use = |op: &Operation| {
        let handed_on = op.operands.len().checked_sub(nth_last).filter(|_| &*op.name == "llvm.call");
        op.operands.iter().enumerate().any(|(position, &operand)| operand == argument && Some(position) != handed_on)
    };
    !function.any(&is_other_use)
}

impl Convention for CompiledTritonConvention {
    fn prepare<'m>(&self, cx: &mut Lowering<'m>, entry: &Symbol<'m>) -> Result<()> {
        if !is_compiled_by_triton(cx, entry) {
            return Ok(());
        }
        let arguments = &entry.op.region(0)?.blocks[0].args;
        let scratch = scratch_pointers(cx, entry, arguments);
        let is_cluster = match cx.tree.language {
            Language::Mlir => module_number(entry, "ttg.num-ctas") > Some(1),
            Language::LlvmIr => cx.tree.text.contains("clusterid"),
        };
        if is_cluster {
            return Err(refuse_multicast(entry.op));
        }
        *cx.dialect_state.get_or_default() = Kernel { scratch };
        Ok(())
    }

    fn block(&self, cx: &Lowering, entry: &Symbol) -> Result<Option<[u32; 3]>> {
        if cx.dialect_state.get::<Kernel>().is_none() {
            return Ok(None);
        }
        let warps = module_number(entry, "ttg.total-num-warps").or(module_number(entry, "ttg.num-warps"));
        let of_warps = warps.map(|warps| warps.saturating_mul(cx.execution.subgroup_size.into()));
        let range = entry.op.passthrough("amdgpu-flat-work-group-size").and_then(flat_workgroup_sizes);
        let threads = of_warps.or(range.map(|range| *range.end()));
        launch_sizes(threads.map(|threads| Attr::Array([Attr::Int(threads, None)].into())).as_ref())
    }

    fn shared_bytes(&self, entry: &Symbol) -> Option<u64> {
        module_number(entry, "ttg.shared")?.try_into().ok()
    }

    fn argument(&self, cx: &mut Lowering, position: usize, _: &Type, _: Span) -> Option<Val> {
        let scratch = cx.dialect_state.get::<Kernel>()?.scratch.iter().find(|scratch| scratch.position == position)?;
        let grid = cx.options.grid.into_iter().flatten().map(u64::from);
        let total = grid.fold(scratch.bytes_per_program, u64::saturating_mul);
        let buffer = cx.prologue.build(&mut cx.b, |b| {
            let bytes = b.index(total.min(i64::MAX as u64) as i64);
            let name = "scratch memory".into();
            b.alloc(Alloc { space: Space::Global, bytes, name, element: ir::Type::I8, temporary: false })
        });
        Some(Pointer::new(buffer, cx.b.index(0), MemorySpace::Global).into())
    }
}
