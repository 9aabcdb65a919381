//! Ops that make and free memrefs.

use super::result_shape;
use crate::dialects::hardware::{dynamic_memory, swizzle};
use crate::dialects::prelude::*;
use crate::lower::global_buffer;
use ir::{Alloc, Op, Space};

/// A memref of the op's result type that has no buffer yet, and the allocation that it needs.
fn unallocated(cx: &mut Lowering, op: &Operation, name: &str, sizes: &[Value]) -> Result<(MemRef, Alloc)> {
    let shaped = result_shape(op)?;
    let null = cx.b.constant(ir::Type::Buffer, 0);
    let mut memref = MemRef::of_type(&mut cx.b, null, shaped, sizes)?;
    let space = cx.execution.allocation_space(shaped.memory_space());
    memref.base.space = space.into();
    let bytes = memref.extent_bytes(&mut cx.b)?;
    let element = shaped.element.scalar()?;
    Ok((memref, Alloc { space, bytes, name: name.into(), element, temporary: false }))
}

/// A new memref of the op's first result's type, with these dynamic sizes.
pub fn allocated(cx: &mut Lowering, op: &Operation, sizes: &[Value]) -> Result<MemRef> {
    let name = op.results.first().map_or("", |result| cx.values.name(result.id));
    let (mut memref, alloc) = unallocated(cx, op, name, sizes)?;
    memref.base.buffer = cx.b.alloc(alloc);
    Ok(memref)
}

pub fn alloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    if !op.group("symbols").is_empty() {
        return Err(op.unsupported("with operands for its layout"));
    }
    let memref = allocated(cx, op, &cx.operands(op).indices("sizes")?)?;
    cx.set_result(op, memref)?;
    swizzle::record(cx, op, "iree_codegen.swizzle")
}

/// `memref.alloca`.
pub fn on_stack(cx: &mut Lowering, op: &Operation) -> Result<()> {
    alloc(cx, op)?;
    let buffer = cx.operands(op).memref(op.results[0].id)?.base.buffer;
    stack::record(cx, buffer);
    Ok(())
}

pub fn realloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let old = cx.operands(op).memref("source")?;
    let new = allocated(cx, op, &cx.operands(op).indices("size")?)?;
    op.require(old.rank() == 1 && new.rank() == 1, "needs memrefs of rank 1")?;
    let kept = cx.b.binary(Binary::MinS, old.sizes[0], new.sizes[0]);
    old.copy_serially(cx, &new, &[kept])?;
    free(cx, &old);
    cx.set_result(op, new)
}

pub fn dealloc(cx: &mut Lowering, op: &Operation) -> Result<()> {
    free(cx, &*cx.operands(op).memref("memref")?);
    Ok(())
}

/// A kernel's workgroup memory lives as long as the workgroup does.
fn free(cx: &mut Lowering, memref: &MemRef) {
    if cx.execution.level == Level::Host || memref.base.space == MemorySpace::Private {
        cx.b.effect(Op::Free { buffer: memref.base.buffer });
    }
}

pub fn get_global(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let global = call::resolve(cx, op, "name")?;
    let ty = op.result_type()?;
    op.require(global.op.attr("type").and_then(Attr::ty) == Some(ty), "needs a `memref.global` of its result's type")?;
    let name = format!("@{}", global.name);
    let (mut memref, alloc) = unallocated(cx, op, &name, &[])?;
    let is_shared = result_shape(op)?.memory_space() == MemorySpace::Workgroup && cx.execution.launch.is_some();
    memref.base.space = if is_shared { MemorySpace::Workgroup } else { MemorySpace::Global };
    memref.base.buffer = match global.op.attr("initial_value") {
        Some(Attr::Dense(_)) if is_shared => return Err(op.unsupported("on workgroup memory with an initial value")),
        // As in LLVM, an array of no size stands for the launch's dynamic memory.
        _ if is_shared && result_shape(op)?.count() == Some(0) => dynamic_memory::buffer(cx)?.base.buffer,
        _ if is_shared => cx.execution.launch_buffer(&mut cx.b, global.op.span, alloc)?,
        None => return Err(op.unsupported(format!("on `{name}`, which is defined in another module"))),
        Some(Attr::Unit | Attr::Keyword(_)) => global_buffer(cx, global.op.span, |cx| {
            Ok(cx.prologue.build(&mut cx.b, |b| b.alloc(Alloc { space: Space::Global, ..alloc })))
        })?,
        Some(_) if result_shape(op)?.layout.is_some() => return Err(op.unsupported("on a constant with a layout")),
        Some(value) => global_buffer(cx, global.op.span, |cx| {
            let bytes = constant::bytes(cx.tree, value, ty).map_err(|error| error.at(global.op.span))?;
            let buffer = cx.prologue.data(&mut cx.b, &name, bytes);
            if global.op.flag("constant") {
                cx.prologue.protect(buffer, global.op.span);
            }
            Ok(buffer)
        })?,
    };
    cx.set_result(op, memref)
}
