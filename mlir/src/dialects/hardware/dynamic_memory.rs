//! Dynamic workgroup memory, whose size a kernel's launch gives.

use crate::dialects::prelude::*;
use ir::{Alloc, Space, Span};

/// The dynamic workgroup memory of a launch that states neither its size nor its chip: the most that any chip has.
const UNSTATED_BYTES: u64 = 320 << 10;

/// The bytes of dynamic workgroup memory that the open launch states, as an `i64`.
#[derive(Default)]
struct DynamicBytes(Option<Value>);

/// Records the size that the open launch states.
pub fn set_size(cx: &mut Lowering, bytes: Option<Value>) {
    if let Some(launch) = &mut cx.execution.launch {
        *launch.dialect_state.get_or_default() = DynamicBytes(bytes);
    }
}

/// The launch's dynamic workgroup memory, as a memref of bytes. If the launch states no size, it gets the chip's limit
/// and does not count toward that.
pub fn buffer(cx: &mut Lowering) -> Result<MemRef> {
    let stated = cx.execution.launch.as_ref().and_then(|launch| launch.dialect_state.get::<DynamicBytes>()?.0);
    let stated = stated.or(cx.execution.shared_bytes.map(|bytes| cx.b.index(bytes as i64)));
    let limit = cx.execution.target.map_or(UNSTATED_BYTES, |target| target.workgroup_bytes);
    let bytes = stated.unwrap_or(cx.b.index(limit as i64));
    let name = "dynamic workgroup memory".into();
    let alloc = Alloc { space: Space::Workgroup, bytes, name, element: ir::Type::I8, temporary: stated.is_none() };
    let buffer = cx.execution.launch_buffer(&mut cx.b, Span::default(), alloc)?;
    Ok(MemRef::contiguous(&mut cx.b, buffer, MemorySpace::Workgroup, &Type::int(8), &[bytes]))
}
