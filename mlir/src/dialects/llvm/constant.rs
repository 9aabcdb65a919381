//! Constants and globals.

use super::layout::{self, TypeLayout};
use super::memory;
use crate::dialects::gpu;
use crate::dialects::prelude::*;
use crate::lower::global_buffer;
use warpcheck_ir::{Alloc, Space};

pub fn poison(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = constant::poison(cx, op.result_type()?)?;
    cx.set_result(op, value)
}

pub fn zero(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = constant::zero(cx, op.result_type()?)?;
    cx.set_result(op, value)
}

pub fn constant(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let value = value_of(cx, op.required_attr("value", Some)?, op.result_type()?)?;
    cx.set_result(op, value)
}

/// The attribute keeps the type that it had before its conversion, such as `index` or a float that LLVM lacks.
fn value_of(cx: &mut Lowering, attr: &Attr, ty: &Type) -> Result<Val> {
    let bits = match attr {
        Attr::Array(items)
            if let Some(members) = layout::members(cx, ty)?.filter(|members| members.len() == items.len()) =>
        {
            let members = items.iter().zip(members).map(|(item, member)| value_of(cx, item, member.ty));
            return Ok(Val::Aggregate(members.collect::<Result<_>>()?));
        }
        Attr::String(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
        Attr::Int(value, _) => vec![*value as u64],
        _ => constant::bits(cx.tree, attr, attr.ty().unwrap_or(ty))?,
    };
    let mut taken = 0;
    let value = fill_with(cx, ty, &bits, &mut taken)?;
    if bits.len() != 1 && bits.len() != taken {
        return Err(Error::invalid(format!("this constant has {} values, and `{ty}` has {taken}", bits.len())));
    }
    Ok(value)
}

/// A value of type `ty` whose scalars are `bits` from number `taken` on, which it advances. A splat repeats.
fn fill_with(cx: &mut Lowering, ty: &Type, bits: &[u64], taken: &mut usize) -> Result<Val> {
    if let Some(members) = layout::members(cx, ty)? {
        let members = members.into_iter().map(|member| fill_with(cx, member.ty, bits, taken));
        return Ok(Val::Aggregate(members.collect::<Result<_>>()?));
    }
    let scalar = ty.scalar()?;
    let first = *taken;
    *taken += cx.budget.scalar_count(ty)?;
    let bits_at = |number: usize| number.checked_rem(bits.len()).map_or(0, |at| bits[at]);
    Ok(Val::Scalars((first..*taken).map(|number| cx.b.constant(scalar, bits_at(number))).collect()))
}

pub fn address_of(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let symbol = call::resolve(cx, op, "global_name")?;
    let global = symbol.op;
    let name = format!("@{}", symbol.name);
    if &*global.name != "llvm.mlir.global" {
        return Err(op.unsupported(format!("on `{name}`, which is not an `llvm.mlir.global`")));
    }
    let ty = match (global.optional_attr("global_type", Attr::ty)?, global.attr("value")) {
        (None, Some(Attr::String(text))) => Type::new(TypeKind::Array(text.len() as u64, Type::int(8))),
        (ty, _) => ty.cloned().ok_or_else(|| global.invalid("needs a type"))?,
    };
    let space = MemorySpace::numbered(global.int_or("addr_space", 0)?);
    let size = TypeLayout::of(&ty)?.size;
    let bytes = cx.b.index(size as i64);
    let element = layout::counted_as(&ty);
    let alloc = |space| Alloc { space, bytes, name: name.as_str().into(), element, temporary: false };
    let buffer = match space {
        MemorySpace::Workgroup if size == 0 => gpu::dynamic_buffer(cx)?.base.buffer,
        MemorySpace::Workgroup => cx.execution.launch_buffer(&mut cx.b, global.span, alloc(Space::Workgroup))?,
        _ => global_buffer(cx, global.span, |cx| {
            let buffer = match initial_bytes(cx, global, &ty, size)? {
                Some(bytes) => cx.prologue.data(&mut cx.b, &name, bytes),
                None => cx.prologue.build(&mut cx.b, |b| b.alloc(alloc(Space::Global))),
            };
            if global.flag("constant") {
                cx.prologue.protect(buffer, global.span);
            }
            Ok(buffer)
        })?,
    };
    if space == MemorySpace::Workgroup {
        shared_window::place(cx, buffer, (size > 0).then_some(size));
    }
    let start = cx.b.index(0);
    cx.set_result(op, Pointer::new(buffer, start, space))
}

/// What a global holds at the start, unless that is undefined.
fn initial_bytes(cx: &mut Lowering, global: &Operation, ty: &Type, size: u64) -> Result<Option<Vec<u8>>> {
    // The name of the initializer's op, if it has just one before its terminator.
    let only_op = global.children().next().filter(|_| global.children().count() == 2).map(|op| &*op.name);
    let mut bytes = match (global.attr("value"), only_op) {
        (Some(Attr::String(text)), _) => text.to_vec(),
        (Some(attr @ Attr::Dense(_)), _) => constant::bytes(cx.tree, attr, attr.ty().unwrap_or(ty))?,
        (None, Some("llvm.mlir.undef" | "llvm.mlir.poison")) => return Ok(None),
        (None, None) if global.children().next().is_none() => return Ok(None),
        _ if size > 1 << 30 => return Err(global.unsupported("with over 1 GiB of initial values")),
        (Some(Attr::Int(0, _)), _) | (None, Some("llvm.mlir.zero")) => vec![0; size as usize],
        (value, _) => computed_bytes(cx, global, value, ty, size)?,
    };
    if ty.is_vector() {
        bytes.resize(bytes.len().next_power_of_two(), 0);
    }
    global.require(bytes.len() as u64 == size, "has a value of another size than its type")?;
    Ok(Some(bytes))
}

fn computed_bytes(
    cx: &mut Lowering,
    global: &Operation,
    value: Option<&Attr>,
    ty: &Type,
    size: u64,
) -> Result<Vec<u8>> {
    let initial = match value {
        Some(attr) => Some(value_of(cx, attr, ty)?),
        None => cx.lower_region(global.region(0)?, &[])?.pop(),
    };
    let initial =
        initial.filter(|val| val.has_type(&cx.b, ty)).ok_or_else(|| global.invalid("needs a value of its type"))?;
    let image = memory::memory_image(cx, &initial, ty)?;
    let bytes = memory::ScalarRun::constant_bytes(&cx.b, &image, size as usize);
    bytes.ok_or_else(|| global.unsupported("with a value that is not constant"))
}
