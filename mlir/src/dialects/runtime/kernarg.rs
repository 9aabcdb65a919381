//! The memory from which an AMD kernel learns its launch and its arguments. Each is built in private memory where it is
//! asked for, so that promotion turns the loads from it into the values themselves.

use crate::dialects::hardware::lanes;
use crate::dialects::llvm::attributes::{argument_alignment, argument_attr};
use crate::dialects::llvm::layout::TypeLayout;
use crate::dialects::llvm::{bytes, memory};
use crate::dialects::prelude::*;
use crate::dialects::scalars::{I16, I32};
use ir::{Access, Alloc, Id, Space};

/// The size of the implicit arguments of code object 5. Those that warpcheck does not set are zero.
const IMPLICIT_BYTES: u64 = 256;
const PACKET_BYTES: u64 = 64;

// The offsets of some implicit arguments. The workgroup counts are at 0.
const GROUP_SIZES: u64 = 12;
const GRID_DIMENSIONS: u64 = 64;
const HOSTCALL_BUFFER: u64 = 80;
const MULTIGRID_SYNC: u64 = 88;
const HEAP: u64 = 96;

/// The buffers that [`implicit_arguments`] has made.
#[derive(Default)]
struct ImplicitArguments(Vec<Value>);

/// Refuses the load `op`, once a thread gets there, if it fetches a pointer that only AMD's runtime can supply.
pub fn refuse_runtime_pointer(cx: &mut Lowering, op: &Operation, pointer: Pointer) {
    if !cx.dialect_state.get::<ImplicitArguments>().is_some_and(|buffers| buffers.0.contains(&pointer.buffer)) {
        return;
    }
    let error = match cx.b.as_constant(pointer.offset) {
        Some(HOSTCALL_BUFFER) => {
            Error::unsupported("warpcheck cannot run a call of the host that was inlined, as HIP's `printf` is")
                .hint("compile with -nogpulib, which leaves the call as it is")
        }
        Some(MULTIGRID_SYNC) => Error::unsupported("warpcheck cannot run a barrier across the grid"),
        Some(HEAP) => Error::unsupported("warpcheck cannot run HIP's heap"),
        _ => return,
    };
    let is_reached = cx.b.bool(true);
    refusal::when(cx, is_reached, error.at(op.span));
}

/// Private memory of this size, filled with zeros.
fn allocate(cx: &mut Lowering, op: &Operation, name: &str, size: u64) -> Result<Pointer> {
    op.require(cx.execution.launch.is_some(), "is outside a kernel")?;
    let bytes = cx.b.index(size as i64);
    let buffer =
        cx.b.alloc(Alloc { space: Space::Private, bytes, name: name.into(), element: ir::Type::I8, temporary: true });
    let zeros = vec![cx.b.int(I16, 0); size as usize / 2];
    let start = cx.b.index(0);
    cx.b.store(Access::new(buffer, start), &zeros);
    Ok(Pointer::new(buffer, start, MemorySpace::Global))
}

/// Stores a value for each axis, from `offset` on.
fn store_axes(b: &mut Builder, buffer: Value, offset: u64, ty: ir::Type, along: impl Fn(&mut Builder, u8) -> Value) {
    let values = [0, 1, 2].map(|axis| {
        let value = along(b, axis);
        b.bits(value, 0, ty)
    });
    let offset = b.index(offset as i64);
    b.store(Access::new(buffer, offset), &values);
}

fn store_implicit_arguments(b: &mut Builder, buffer: Value, start: u64) {
    store_axes(b, buffer, start, I32, |b, axis| b.id(Id::GridSize(axis)));
    store_axes(b, buffer, start + GROUP_SIZES, I16, |b, axis| b.id(Id::BlockSize(axis)));
    let dimensions = b.int(I16, 3);
    let offset = b.index((start + GRID_DIMENSIONS) as i64);
    b.store(Access::new(buffer, offset), &[dimensions]);
}

pub fn implicit_arguments(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pointer = allocate(cx, op, "the implicit arguments", IMPLICIT_BYTES)?;
    store_implicit_arguments(&mut cx.b, pointer.buffer, 0);
    cx.dialect_state.get_or_default::<ImplicitArguments>().0.push(pointer.buffer);
    cx.set_result(op, pointer)
}

/// HSA's packet, whose grid is counted in threads.
pub fn dispatch_packet(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let pointer = allocate(cx, op, "the dispatch packet", PACKET_BYTES)?;
    store_axes(&mut cx.b, pointer.buffer, 4, I16, |b, axis| b.id(Id::BlockSize(axis)));
    store_axes(&mut cx.b, pointer.buffer, 12, I32, lanes::global_size);
    cx.set_result(op, pointer)
}

/// The kernel's arguments, each at its alignment, and then the implicit ones.
pub fn segment(cx: &mut Lowering, op: &Operation) -> Result<()> {
    let kernel = cx.calls.functions().first().ok_or_else(|| op.invalid("is outside a kernel"))?.op;
    let parameters = &kernel.region(0)?.blocks[0].args;
    let by_reference = |position| argument_attr(kernel, position, "llvm.byref").and_then(Attr::ty);
    let mut places = Vec::new();
    let mut end = 0u64;
    for (position, parameter) in parameters.iter().enumerate() {
        let layout = TypeLayout::of(by_reference(position).unwrap_or(&parameter.ty))?;
        let stated = by_reference(position).and(argument_alignment(kernel, position));
        let start = end.next_multiple_of(stated.unwrap_or(layout.align));
        end = start + layout.size;
        places.push((start, layout));
    }
    cx.reserve(end as usize)?;
    let implicit = end.next_multiple_of(8);
    let segment = allocate(cx, op, "the kernel's arguments", implicit + IMPLICIT_BYTES)?;
    for (position, (parameter, (start, layout))) in parameters.iter().zip(places).enumerate() {
        let place = Pointer { offset: cx.b.index(start as i64), ..segment };
        match cx.values.get(parameter.id)? {
            Val::Pointer(source) if by_reference(position).is_some() => {
                let length = cx.b.index(layout.size as i64);
                bytes::copy(cx, [source, place], length, layout.align, false)?;
            }
            val => memory::store_value(cx, place, &val, &parameter.ty, None)?,
        }
    }
    store_implicit_arguments(&mut cx.b, segment.buffer, implicit);
    cx.set_result(op, segment)
}
