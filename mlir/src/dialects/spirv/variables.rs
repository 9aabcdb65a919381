//! Variables, and the buffers behind them.

use super::layout::{self, Layout};
use super::memory::memory_image;
use super::types::PointerType;
use super::{attributes, constants};
use crate::dialects::hal;
use crate::dialects::llvm::memory::ScalarRun;
use crate::dialects::prelude::*;
use crate::lower::global_buffer;
use ir::{Access, Alloc, Space, Span};

pub static OPS: &[OpDef] = &[
    declaration(
        "spirv.GlobalVariable",
        "",
        "symbol { initializer ( $initializer ) | bind ( $descriptor_set , $binding ) | built_in ( $built_in ) }* : $type",
    ),
    op("spirv.mlir.addressof", "", "$variable : type(result)", address_of),
    op(
        "spirv.Variable",
        "initializer?",
        "{ init ( $initializer ) | bind ( $descriptor_set , $binding ) }* : type(result)",
        local_variable,
    ),
];

fn allocation(cx: &mut Lowering, op: &Operation, name: &str, ty: &Type, space: Space) -> Result<Alloc> {
    op.require(layout::is_sized(ty), "cannot allocate a runtime array")?;
    let bytes = Layout::of(cx, op, ty)?.size;
    let element = layout::counted_as(ty);
    Ok(Alloc { space, bytes: cx.b.index(bytes as i64), name: name.into(), element, temporary: false })
}

fn store_image(b: &mut Builder, buffer: Value, image: &[ScalarRun]) {
    for run in image {
        let offset = b.index(run.offset as i64);
        b.store(Access::new(buffer, offset), &run.values);
    }
}

fn local_variable(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let ty = PointerType::of_result(op)?;
    op.require(ty.storage_class == "Function", "needs the storage class `Function`")?;
    let space = cx.execution.allocation_space(MemorySpace::Private);
    let alloc = allocation(cx, op, cx.values.name(op.results[0].id), ty.pointee, space)?;
    let buffer = cx.b.alloc(alloc);
    if let Some(initializer) = op.optional("initializer") {
        let image = memory_image(cx, op, &cx.values.get(initializer)?, ty.pointee)?;
        store_image(&mut cx.b, buffer, &image);
    }
    let start = cx.b.index(0);
    cx.set_result(op, Pointer::new(buffer, start, ty.space()))
}

fn address_of(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let symbol = call::resolve(cx, op, "variable")?;
    let global = symbol.op;
    op.require(&*global.name == "spirv.GlobalVariable", "needs a global variable")?;
    op.require(global.required_attr("type", Attr::ty)? == op.result_type()?, "needs its variable's type")?;
    attributes::check(global)?;
    let ty = PointerType::of_result(op)?;
    let name = format!("@{}", symbol.name);
    let initial = match global.attr("initializer") {
        Some(initializer) => {
            let val = constants::value_of(cx, global, initializer, ty.pointee)?;
            Some(memory_image(cx, global, &val, ty.pointee)?)
        }
        None => None,
    };
    let start = cx.b.index(0);
    let buffer = match (ty.storage_class, initial) {
        ("Input" | "PushConstant", None) => cx.b.constant(ir::Type::Buffer, 0),
        ("StorageBuffer" | "Uniform", None) => {
            if global.int_or("descriptor_set", 0)? != 0 {
                return Err(global.unsupported("outside descriptor set 0"));
            }
            let ordinal = global.required_attr("binding", |ordinal| u32::try_from(ordinal.int()?).ok())?;
            let pointer = match launch_argument(cx, ordinal) {
                Some(passed) => passed_binding(cx, op, &passed, ty.pointee)?,
                None => binding(cx, global, ordinal, ty.pointee, global.span)?,
            };
            return cx.set_result(op, pointer);
        }
        ("Workgroup", None) => {
            let alloc = allocation(cx, global, &name, ty.pointee, Space::Workgroup)?;
            cx.execution.launch_buffer(&mut cx.b, global.span, alloc)?
        }
        ("Private", initial) => {
            let alloc = allocation(cx, global, &name, ty.pointee, Space::Private)?;
            let initialize = |b: &mut Builder, buffer| store_image(b, buffer, &initial.unwrap_or_default());
            cx.execution.initialized_launch_buffer(&mut cx.b, global.span, alloc, initialize)?
        }
        ("UniformConstant" | "CrossWorkgroup", Some(initial)) => global_buffer(cx, global.span, |cx| {
            let bytes = constant_bytes(cx, global, ty.pointee, &initial)?;
            Ok(cx.prologue.data(&mut cx.b, &name, bytes))
        })?,
        (class, Some(_)) => return Err(global.unsupported(format!("in `{class}` with an initializer"))),
        (class, None) => return Err(global.unsupported(format!("in `{class}`"))),
    };
    cx.set_result(op, Pointer::new(buffer, start, ty.space()))
}

fn constant_bytes(cx: &Lowering, global: &Operation, ty: &Type, image: &[ScalarRun]) -> Result<Vec<u8>> {
    let size = Layout::of(cx, global, ty)?.size as usize;
    cx.reserve(size)?;
    ScalarRun::constant_bytes(&cx.b, image, size).ok_or_else(|| global.unsupported("with a value that is not constant"))
}

/// The start of the binding `ordinal`, which the kernel sees as a `ty`.
pub fn binding(cx: &mut Lowering, op: &Operation, ordinal: u32, ty: &Type, span: Span) -> Result<Pointer> {
    let element = layout::counted_as(ty);
    let bytes = Layout::of(cx, op, ty)?.size;
    let has_extent = layout::is_sized(ty) && !layout::is_bare_element(ty);
    let count = has_extent.then(|| bytes.div_ceil(element.bytes().into()));
    let start = hal::binding_as_array(cx, ordinal, span, element, count)?;
    // A device that lacks narrow storage reaches the last bytes of an array through the whole of their word.
    if element == ir::Type::I32 {
        cx.prologue.padded_to_words.insert(start.buffer);
    }
    Ok(start)
}

/// The operands of the `gpu.launch_func` whose kernel is being lowered.
#[derive(Default)]
pub struct LaunchArguments(pub Vec<Val>);

fn launch_argument(cx: &Lowering, position: u32) -> Option<Val> {
    let LaunchArguments(arguments) = cx.execution.launch.as_ref()?.dialect_state.get()?;
    arguments.get(position as usize).cloned()
}

/// The memory of an operand of a launch, which the kernel sees as a `ty`. A number gets a buffer of its own.
pub fn passed_binding(cx: &mut Lowering, op: &Operation, passed: &Val, ty: &Type) -> Result<Pointer> {
    match passed {
        Val::MemRef(memref) => memref.address(&mut cx.b, memref.offset),
        Val::Pointer(pointer) => Ok(*pointer),
        Val::Scalars(values) => {
            let alloc = allocation(cx, op, "an argument", ty, Space::Private)?;
            let values = values.iter().map(|&value| cx.b.resize(value, alloc.element, true)).collect();
            let buffer = cx.b.alloc(alloc);
            store_image(&mut cx.b, buffer, &[ScalarRun { offset: 0, values }]);
            Ok(Pointer::new(buffer, cx.b.index(0), MemorySpace::Private))
        }
        _ => Err(op.unsupported("with an argument that is neither memory nor a number")),
    }
}
