//! Globals and their initial values.

use super::call::function_pointer;
use super::constant::value_of;
use super::layout::{self, TypeLayout};
use super::memory::{self, ReadOnlyData, ScalarRun};
use crate::dialects::hardware::dynamic_memory;
use crate::dialects::prelude::*;
use crate::entry::demangled;
use crate::lower::global_buffer;
use crate::syntax::Symbol;
use ir::{Alloc, Space};
use std::sync::Arc;

pub fn address_of(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let symbol = call::resolve(cx, op, "global_name")?;
    let pointer = match &*symbol.op.name {
        "llvm.func" => function_pointer(cx, &symbol),
        "llvm.mlir.global" => pointer_to(cx, &symbol)?,
        _ => return Err(op.unsupported(format!("on `@{}`, which is not an `llvm.mlir.global`", symbol.name))),
    };
    cx.set_result(op, pointer)
}

pub fn space(global: &Operation) -> Result<MemorySpace> {
    Ok(MemorySpace::numbered(global.int_or("addr_space", 0)?))
}

/// The name for reports. A function's static variable goes by its own, without the function's.
fn display_name(symbol: &Symbol) -> String {
    let demangled = demangled(symbol.name);
    match demangled.rsplit_once("::") {
        Some((_, own)) if symbol.name.starts_with("_ZZ") => format!("@{own}"),
        _ => format!("@{demangled}"),
    }
}

pub fn pointer_to(cx: &mut Lowering, symbol: &Symbol) -> Result<Pointer> {
    let global = symbol.op;
    let name = display_name(symbol);
    let ty = match (global.optional_attr("global_type", Attr::ty)?, global.attr("value")) {
        (None, Some(Attr::String(text))) => Type::new(TypeKind::Array(text.len() as u64, Type::int(8))),
        (ty, _) => ty.cloned().ok_or_else(|| global.invalid("needs a type"))?,
    };
    let space = space(global)?;
    let size = TypeLayout::of(&ty)?.size;
    let bytes = cx.b.index(size as i64);
    let element = layout::counted_as(&ty);
    let alloc = |space| Alloc { space, bytes, name: name.as_str().into(), element, temporary: false };
    let mut is_new = false;
    let buffer = match space {
        MemorySpace::Workgroup if size == 0 => dynamic_memory::buffer(cx)?.base.buffer,
        MemorySpace::Workgroup => cx.execution.launch_buffer(&mut cx.b, global.span, alloc(Space::Workgroup))?,
        _ => global_buffer(cx, global.span, |cx| {
            is_new = true;
            Ok(match initial_bytes(cx, global, &ty, size)? {
                Some(bytes) => constant_data(cx, global, &name, bytes.into()),
                None => cx.prologue.build(&mut cx.b, |b| b.alloc(alloc(Space::Global))),
            })
        })?,
    };
    let pointer = Pointer::new(buffer, cx.b.index(0), space);
    if space == MemorySpace::Workgroup {
        shared_window::place(cx, buffer, (size > 0).then_some(size));
    }
    // The buffer is known by now, so an initial value may hold the global's own address.
    if is_new && holds_addresses(global) {
        prologue::lower(cx, |cx| {
            let initial = initial_value(cx, global, &ty)?;
            memory::store_value(cx, pointer, &initial, &ty, None)
        })?;
    }
    if is_new && global.flag("constant") {
        cx.prologue.protect(buffer, global.span);
    }
    Ok(pointer)
}

fn constant_data(cx: &mut Lowering, global: &Operation, name: &str, bytes: Arc<[u8]>) -> Value {
    let buffer = cx.prologue.data(&mut cx.b, name, bytes.clone());
    if global.flag("constant") && !holds_addresses(global) {
        cx.dialect_state.get_or_default::<ReadOnlyData>().0.insert(buffer, bytes);
    }
    buffer
}

fn holds_addresses(global: &Operation) -> bool {
    global.children().any(|op| &*op.name == "llvm.mlir.addressof")
}

/// What a global holds at the start, unless that is undefined. One that holds addresses gets zeros for now.
fn initial_bytes(cx: &mut Lowering, global: &Operation, ty: &Type, size: u64) -> Result<Option<Vec<u8>>> {
    // The name of the initializer's op, if it has just one before its terminator.
    let only_op = global.children().next().filter(|_| global.children().count() == 2).map(|op| &*op.name);
    let is_zero = |attr: &Attr| attr.int() == Some(0) || attr.keyword() == Some("zero");
    let mut bytes = match (global.attr("value"), only_op) {
        (Some(Attr::String(text)), _) => text.to_vec(),
        (Some(attr @ Attr::Dense(_)), _) => constant::bytes(cx.tree, attr, attr.ty().unwrap_or(ty))?,
        (None, Some("llvm.mlir.undef" | "llvm.mlir.poison")) => return Ok(None),
        (None, None) if global.children().next().is_none() => return Ok(None),
        _ if size > 1 << 30 => return Err(global.unsupported("with over 1 GiB of initial values")),
        (value, _) if value.is_some_and(is_zero) || only_op == Some("llvm.mlir.zero") || holds_addresses(global) => {
            vec![0; size as usize]
        }
        _ => {
            let initial = initial_value(cx, global, ty)?;
            let image = memory::memory_image(cx, &initial, ty)?;
            let bytes = ScalarRun::constant_bytes(&cx.b, &image, size as usize);
            bytes.ok_or_else(|| global.unsupported("with a value that is not constant"))?
        }
    };
    if ty.is_vector() {
        bytes.resize(bytes.len().next_power_of_two(), 0);
    }
    global.require(bytes.len() as u64 == size, "has a value of another size than its type")?;
    Ok(Some(bytes))
}

/// The parts that are undefined, such as padding, are zero.
fn initial_value(cx: &mut Lowering, global: &Operation, ty: &Type) -> Result<Val> {
    let initial = match global.attr("value") {
        Some(attr) => Some(value_of(cx, attr, ty)?),
        None => cx.lower_region(global.region(0)?, &[])?.pop(),
    };
    let initial = initial.filter(|val| val.has_type(&cx.b, ty));
    let initial = initial.ok_or_else(|| global.invalid("needs a value of its type"))?;
    Ok(initial.map(&mut |value| cx.b.untainted(value)))
}
