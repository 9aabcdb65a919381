//! Ops that make and free memrefs.

use super::layout::{describe, result_shape};
use crate::dialects::hardware::swizzle;
use crate::dialects::prelude::*;
use warpcheck_ir::{Alloc, Op, Space};

/// A memref of the op's result type, and the allocation that it needs.
fn planned(cx: &mut Lowering, op: &Operation, name: &str, sizes: &[Value]) -> Result<(MemRef, Alloc)> {
    let (shaped, null) = (result_shape(op)?, cx.b.constant(ir::Type::Buffer, 0));
    let (mut memref, space) = (describe(cx, null, shaped, sizes)?, cx.placement(shaped.memory_space()));
    memref.base.space = space.into();
    let (bytes, element) = (cx.extent_bytes(&memref)?, shaped.element.scalar()?);
    Ok((memref, Alloc { space, bytes, name: name.into(), element, temporary: false }))
}

/// A new memref of the op's first result's type, with these dynamic sizes.
pub fn allocated(cx: &mut Lowering, op: &Operation, sizes: &[Value]) -> Result<MemRef> {
    let name = op.results.first().map_or("", |result| cx.name(result.id));
    let (mut memref, alloc) = planned(cx, op, name, sizes)?;
    memref.base.buffer = cx.b.alloc(alloc);
    Ok(memref)
}

pub fn alloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if !op.group("symbols").is_empty() {
        return Err(op.unsupported("with operands for its layout"));
    }
    let memref = allocated(cx, op, &cx.indices(op, "sizes")?)?;
    cx.give(op, memref)?;
    swizzle::note(cx, op, "iree_codegen.swizzle")
}

pub fn realloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (old, new) = (cx.memref(op, "source")?, allocated(cx, op, &cx.indices(op, "size")?)?);
    op.require(old.rank() == 1 && new.rank() == 1, "needs memrefs of rank 1")?;
    let kept = cx.b.binary(Binary::MinS, old.sizes[0], new.sizes[0]);
    cx.copy_serially(&old, &new, &[kept])?;
    free(cx, &old);
    cx.give(op, new)
}

pub fn dealloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    free(cx, &*cx.memref(op, "memref")?);
    Ok(())
}

/// A kernel's workgroup memory lives as long as the workgroup does.
fn free(cx: &mut Lowering, memref: &MemRef) {
    if cx.level == Level::Host || memref.base.space == MemorySpace::Private {
        cx.b.effect(Op::Free { buffer: memref.base.buffer });
    }
}

pub fn get_global(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let (global, ty) = (cx.symbol(op, "name")?, op.result_type()?);
    op.require(global.op.attr("type").and_then(Attr::ty) == Some(ty), "needs a `memref.global` of its result's type")?;
    let name = format!("@{}", global.name);
    let (mut memref, alloc) = planned(cx, op, &name, &[])?;
    let is_shared = result_shape(op)?.memory_space() == MemorySpace::Workgroup && cx.kernel.is_some();
    memref.base.space = if is_shared { MemorySpace::Workgroup } else { MemorySpace::Global };
    memref.base.buffer = match global.op.attr("initial_value") {
        Some(Attr::Dense(_)) if is_shared => return Err(op.unsupported("on workgroup memory with an initial value")),
        _ if is_shared => cx.kernel_buffer(global.op.span, alloc)?,
        None => return Err(op.unsupported(format!("on `{name}`, which is defined in another module"))),
        Some(Attr::Unit | Attr::Keyword(_)) => {
            cx.global_buffer(
                global.op.span,
                |cx| Ok(cx.at_start(|b| b.alloc(Alloc { space: Space::Global, ..alloc }))),
            )?
        }
        Some(_) if result_shape(op)?.layout.is_some() => return Err(op.unsupported("on a constant with a layout")),
        Some(value) => cx.global_buffer(global.op.span, |cx| {
            Ok(cx.data(&name, cx.constant_bytes(value, ty).map_err(|error| error.at(global.op.span))?))
        })?,
    };
    cx.give(op, memref)
}
