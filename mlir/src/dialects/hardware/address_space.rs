//! Tells which memory a generic pointer points into.

use crate::dialects::prelude::*;
use ir::{Alloc, Space, Span};

/// The key of an empty buffer that separates the numbers of the host's buffers from those of a kernel's own.
const MARKER: Span = Span::new(u32::MAX, u32::MAX);

/// An `i1`: whether `pointer` points into `space`.
pub fn is_in(cx: &mut Lowering, pointer: Pointer, space: Space) -> Result<Value> {
    if let Some(known) = cx.b.space_of(pointer.buffer) {
        return Ok(cx.b.bool(known == space));
    }
    let is_shared = shared_window::contains(cx, pointer);
    if space == Space::Workgroup {
        return Ok(is_shared);
    }
    // A kernel's own buffers are numbered after the host's, in the order of their allocation.
    let bytes = cx.b.index(0);
    let alloc = Alloc { space: Space::Private, bytes, name: "nothing".into(), element: ir::Type::I8, temporary: true };
    let marker = cx.execution.launch_buffer(&mut cx.b, MARKER, alloc)?;
    let b = &mut cx.b;
    let [number, marker] = [pointer.buffer, marker].map(|buffer| b.bits(buffer, 0, ir::Type::I32));
    let is_on_side = if space == Space::Private {
        b.compare(Compare::LtU, marker, number)
    } else {
        b.compare(Compare::LtU, number, marker)
    };
    let is_elsewhere = b.not(is_shared);
    Ok(b.and(is_on_side, is_elsewhere))
}
