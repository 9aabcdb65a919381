//! The 32-bit addresses of workgroup memory, which PTX calls the shared window.
//!
//! Kernels compute with these as integers, and matrix descriptors keep only their low 18 bits. So the launch's buffers
//! are laid out one after another, as on a chip, with gaps that leave an overrun outside every buffer.

use super::pointer::before_truncation;
use super::{Lowering, Pointer};
use crate::syntax::MemorySpace;
use warpcheck_ir::{Binary, Builder, Compare, Expr, Result, Type, Value};

/// Each buffer starts at a multiple of this, which suits every swizzle. The first is not at 0, which stands for null.
const ALIGNMENT: i64 = 1024;

/// The room that is left for a buffer whose size the launch decides.
const UNKNOWN_SIZE: u64 = 1 << 20;

/// How many definitions are followed back from an address in search of its buffer.
const TRACE_DEPTH: u32 = 10;

#[derive(Clone, Default)]
struct Window {
    /// In order of address.
    placed: Vec<Placed>,
    end: i64,
}

#[derive(Clone, Copy)]
struct Placed {
    buffer: Value,
    start: i64,
}

fn placed(cx: &Lowering) -> Vec<Placed> {
    let window = cx.execution.launch.as_ref().and_then(|launch| launch.dialect_state.get::<Window>());
    window.map(|window| window.placed.clone()).unwrap_or_default()
}

/// Gives a buffer its place, unless it has one. It must be a buffer of the whole launch, allocated at the kernel's start.
pub fn place(cx: &mut Lowering, buffer: Value, bytes: Option<u64>) {
    let Some(launch) = &mut cx.execution.launch else { return };
    let window = launch.dialect_state.get_or_default::<Window>();
    if window.placed.iter().all(|placed| placed.buffer != buffer) {
        let start = (window.end / ALIGNMENT + 1) * ALIGNMENT;
        window.placed.push(Placed { buffer, start });
        window.end = start + bytes.unwrap_or(UNKNOWN_SIZE) as i64;
    }
}

/// The address of `pointer`, as an `i32`. For a buffer that has no place, it is the 64-bit address.
pub fn address_of(cx: &mut Lowering, pointer: Pointer) -> Value {
    let mut candidates = placed(cx);
    let b = &mut cx.b;
    let known = candidates.iter().copied().find(|placed| placed.buffer == pointer.buffer);
    if candidates.is_empty() || known.is_none() && b.space_of(pointer.buffer).is_some() {
        return b.address(pointer.buffer, pointer.offset);
    }
    let mut start = b.int(Type::I32, 0);
    if let Some(known) = known {
        // This is the buffer's start, in a form that `traced_buffer` recognises.
        let null = b.constant(Type::Buffer, 0);
        let is_null = b.compare(Compare::Eq, known.buffer, null);
        let own = b.int(Type::I32, known.start);
        start = b.select(is_null, start, own);
        candidates.clear();
    }
    for placed in candidates {
        let is_this = b.compare(Compare::Eq, pointer.buffer, placed.buffer);
        let own = b.int(Type::I32, placed.start);
        start = b.select(is_this, own, start);
    }
    let offset = b.bits(pointer.offset, 0, Type::I32);
    b.add(offset, start)
}

/// Undoes [`address_of`], for an integer of any width.
pub fn pointer_at(cx: &mut Lowering, address: Value) -> Result<Pointer> {
    let mut candidates = placed(cx);
    let b = &mut cx.b;
    let whole = if b.type_of(address) == Type::I64 { Some(address) } else { before_truncation(b, address) };
    if candidates.is_empty() || whole.is_some_and(|whole| b.traced_pointer(whole).is_some()) {
        return Pointer::from_integer(b, address, MemorySpace::Workgroup);
    }
    if let Some(buffer) = traced_buffer(b, address, TRACE_DEPTH)
        && candidates.iter().any(|placed| placed.buffer == buffer)
    {
        candidates.retain(|placed| placed.buffer == buffer);
    }
    let address = b.bits(address, 0, Type::I32);
    let mut buffer = candidates[0].buffer;
    let mut displacement = b.int(Type::I32, -candidates[0].start);
    for placed in &candidates[1..] {
        let start = b.int(Type::I32, placed.start);
        let is_reached = b.compare(Compare::LeS, start, address);
        let own = b.int(Type::I32, -placed.start);
        buffer = b.select(is_reached, placed.buffer, buffer);
        displacement = b.select(is_reached, own, displacement);
    }
    let offset = b.add(address, displacement);
    Ok(Pointer::new(buffer, b.resize(offset, Type::I64, true), MemorySpace::Workgroup))
}

/// Like [`pointer_at`], for a pointer that was kept in memory, and so may well be null.
pub fn nullable_pointer_at(cx: &mut Lowering, address: Value) -> Result<Pointer> {
    let null = cx.b.constant(Type::Buffer, 0);
    let zero = cx.b.index(0);
    let pointer = pointer_at(cx, address)?;
    let is_null = cx.b.equals(address, 0);
    let buffer = cx.b.select(is_null, null, pointer.buffer);
    Ok(Pointer { buffer, offset: cx.b.select(is_null, zero, pointer.offset), ..pointer })
}

/// The one buffer whose start went into `address`.
fn traced_buffer(b: &Builder, address: Value, depth: u32) -> Option<Value> {
    let depth = depth.checked_sub(1)?;
    match b.definition(b.untainted(address))? {
        Expr::Select(is_null, ..) => match b.definition(is_null)? {
            Expr::Compare(Compare::Eq, buffer, null) if b.as_constant(null) == Some(0) => {
                (b.type_of(buffer) == Type::Buffer).then_some(buffer)
            }
            _ => None,
        },
        Expr::Bits(inner, 0) | Expr::Convert(_, inner) => traced_buffer(b, inner, depth),
        Expr::Binary(Binary::Add | Binary::Or | Binary::Xor, x, y) => {
            traced_buffer(b, x, depth).xor(traced_buffer(b, y, depth))
        }
        _ => None,
    }
}

/// Whether `pointer` is into one of the buffers that have a place.
pub fn contains(cx: &mut Lowering, pointer: Pointer) -> Value {
    let mut is_in_any = cx.b.bool(false);
    for placed in placed(cx) {
        let is_in_this = cx.b.compare(Compare::Eq, pointer.buffer, placed.buffer);
        is_in_any = cx.b.or(is_in_any, is_in_this);
    }
    is_in_any
}
