//! Gives a kernel the arguments that are more than a number or a buffer: structs, tables of pointers and `__local` memory.

use super::attributes::{argument_alignment, argument_attr};
use super::call::own_copy;
use super::layout::{StructLayout, TypeLayout};
use super::{allocate, memory, pointer};
use crate::dialects::prelude::*;
use crate::syntax::Symbol;
use ir::{Alloc, Space};

/// Whether a parameter of this type is given as the bytes of its value.
pub fn is_given_as_bytes(ty: &Type) -> bool {
    matches!(ty.kind(), TypeKind::Struct { .. } | TypeKind::Array(..) | TypeKind::Int(65.., _))
}

/// Whether the argument has the size and the alignment of a `CUtensorMap`, and is passed as TMA needs one to be.
pub fn is_tensor_map(kernel: &Operation, position: usize) -> bool {
    let layout = argument_attr(kernel, position, "llvm.byval").and_then(|ty| TypeLayout::of(ty.ty()?).ok());
    layout.is_some_and(|layout| layout.size == 128) && argument_alignment(kernel, position) >= Some(64)
}

/// Builds, in the kernel, its argument at `position` from what the host was `given`.
pub fn receive(cx: &mut Lowering, kernel: &Symbol, position: usize, given: Val) -> Result<Val> {
    let parameter = &kernel.op.region(0)?.blocks[0].args[position];
    let name = cx.values.name(parameter.id);
    let by_value = ["llvm.byval", "llvm.byref"].iter().find_map(|it| argument_attr(kernel.op, position, it)?.ty());
    let struct_type = by_value.or(is_given_as_bytes(&parameter.ty).then_some(&parameter.ty));
    let space = pointer::space_of(&parameter.ty).unwrap_or(MemorySpace::Global);
    let pointer = match (&given, struct_type) {
        (Val::Aggregate(fields), Some(ty)) => {
            let fields = Fields::of(&cx.b, fields)?;
            let size = TypeLayout::of(ty)?.size;
            if fields.size > size {
                let message = format!("the fields that are given take {} bytes, and {name} has {size}", fields.size);
                return Err(Error::invalid(message).at(cx.tree.values[parameter.id.index()].name));
            }
            Fields { size, ..fields }.build(cx, name, Space::Private)?
        }
        (Val::Aggregate(fields), None) => {
            let fields = Fields::of(&cx.b, fields)?;
            prologue::lower(cx, |cx| fields.build(cx, name, Space::Global))?
        }
        (&Val::Pointer(pointer), None) if space == MemorySpace::Workgroup => local_memory(cx, position, name, pointer)?,
        (&Val::Pointer(pointer), Some(_)) if by_value.is_none() || is_tensor_map(kernel.op, position) => pointer,
        _ => return own_copy(cx, kernel, position, given),
    };
    if is_given_as_bytes(&parameter.ty) {
        return memory::load_plain(cx, pointer, &parameter.ty);
    }
    Ok(Pointer { space, ..pointer }.into())
}

/// Numbers and pointers, each at its natural alignment.
struct Fields {
    vals: Vec<Val>,
    types: Vec<Type>,
    offsets: Vec<u64>,
    /// Up to the end of the last, or more.
    size: u64,
}

impl Fields {
    fn of(b: &Builder, vals: &[Val]) -> Result<Fields> {
        let type_of =
            |val: &Val| if let Val::Scalars(values) = val { b.type_of(values[0]).into() } else { Type::pointer(0) };
        let types: Vec<Type> = vals.iter().map(type_of).collect();
        let offsets = StructLayout::of(&types, false)?.offsets;
        let last_size = types.last().map(TypeLayout::of).transpose()?.map_or(0, |last| last.size);
        let size = offsets.last().map_or(0, |offset| offset + last_size);
        Ok(Fields { vals: vals.to_vec(), types, offsets, size })
    }

    /// A new buffer that holds them, with zeros for padding.
    fn build(&self, cx: &mut Lowering, name: &str, space: Space) -> Result<Pointer> {
        let bytes = cx.b.index(self.size as i64);
        let buffer = cx.b.alloc(Alloc { space, bytes, name: name.into(), element: ir::Type::I8, temporary: false });
        let mut end = 0;
        for ((val, ty), &offset) in self.vals.iter().zip(&self.types).zip(&self.offsets) {
            allocate::clear(&mut cx.b, buffer, end..offset);
            let place = Pointer::new(buffer, cx.b.index(offset as i64), MemorySpace::Global);
            memory::store_value(cx, place, val, ty, None)?;
            end = offset + TypeLayout::of(ty)?.size;
        }
        cx.reserve((self.size - end) as usize)?;
        allocate::clear(&mut cx.b, buffer, end..self.size);
        Ok(Pointer::new(buffer, cx.b.index(0), MemorySpace::Global))
    }
}

/// Workgroup memory of the size of the array that is `given`.
fn local_memory(cx: &mut Lowering, position: usize, name: &str, given: Pointer) -> Result<Pointer> {
    let bytes = cx.b.size_of(given.buffer);
    let has_no_size = cx.b.equals(bytes, 0);
    let error = Error::invalid(format!("{name} is workgroup memory, and needs a size"));
    refusal::when(cx, has_no_size, error.hint(format!("give it as in `--input {position}=256xf32`")));
    let element = ir::Type::I8;
    let buffer = cx.b.alloc(Alloc { space: Space::Workgroup, bytes, name: name.into(), element, temporary: false });
    shared_window::place(cx, buffer, None);
    Ok(Pointer::new(buffer, cx.b.index(0), MemorySpace::Workgroup))
}
