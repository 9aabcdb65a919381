//! How IREE stores a tensor in bytes: in row-major order, with elements of 2 and 4 bits packed.

use super::Resource;
use super::encoding::{self, Layout};
use crate::dialects::prelude::*;

/// Whether the elements of a tensor of type `ty` share bytes.
pub fn is_packed(ty: &Type) -> bool {
    MemRef::is_packable(ty.element()) || encoding::packs_booleans(ty)
}

/// The tensor of type `ty` at `start`. `dims` are its dynamic sizes. It has no regard for a [`Layout`].
pub fn view(b: &mut Builder, start: Pointer, ty: &Type, dims: &[Value]) -> Result<MemRef> {
    if !ty.is_tensor() {
        return Err(Error::invalid(format!("a tensor type is needed here, not `{ty}`")));
    }
    let sizes = indexing::mixed_list(b, ty.shape(), dims)?;
    let memref = MemRef::contiguous(b, start.buffer, MemorySpace::Global, ty.element(), &sizes);
    Ok(MemRef { base: start, packed: is_packed(ty), ..memref })
}

/// The bytes that a tensor of type `ty` takes.
pub fn size(cx: &mut Lowering, ty: &Type, dims: &[Value]) -> Result<Value> {
    let nowhere = Resource::null(cx).start;
    let mut memref = view(&mut cx.b, nowhere, ty, dims)?;
    if let Some(layout) = Layout::of(ty)? {
        memref = layout.padded_storage(&mut cx.b, &memref);
    }
    memref.extent_bytes(&mut cx.b)
}

/// The tensor of type `ty` that `resource` holds. Nothing may write it while the tensor is in use.
pub fn read(cx: &mut Lowering, resource: Resource, ty: &Type, dims: &[Value]) -> Result<Tensor> {
    let memref = view(&mut cx.b, resource.start, ty, dims)?;
    let stored = cx.buffers.read_only(memref);
    Ok(match Layout::of(ty)? {
        Some(layout) => layout.read(&mut cx.b, &stored),
        None => stored,
    })
}

/// Stores `tensor`, of type `ty`, to `resource`.
pub fn write(cx: &mut Lowering, resource: Resource, ty: &Type, tensor: &Tensor) -> Result<()> {
    let dims = indexing::dynamic_entries(ty.shape(), &tensor.sizes);
    let memref = view(&mut cx.b, resource.start, ty, &dims)?;
    if memref.packed {
        // An element is stored by updating its byte, which must have been written.
        let zero = cx.b.constant(ir::Type::I8, 0);
        resource.fill(cx, &[zero])?;
    }
    match Layout::of(ty)? {
        Some(layout) => layout.write(cx, &memref, tensor),
        None => cx.buffers.in_place(memref).copy_from(cx, tensor),
    }
}

/// The tensor that the operand `which`, a buffer view or a tensor, stands for.
pub fn contents(cx: &mut Lowering, op: &Operation, which: &str) -> Result<Tensor> {
    match cx.operands(op).get(which)? {
        Val::Tensor(tensor) => Ok(Tensor::clone(&tensor)),
        Val::MemRef(memref) => Ok(cx.buffers.read_only(MemRef::clone(&memref))),
        _ => Err(op.unsupported("on a buffer whose type and shape it cannot tell")),
    }
}
