//! Ends the lives of stack allocations when their function or their scope ends.

use super::{Level, Lowering};
use warpcheck_ir::{Op, Result, Space, Value};

/// The open allocation scopes, outermost first.
#[derive(Default)]
pub struct Frames(Vec<Frame>);

struct Frame {
    /// The builder's depth at the start of the scope.
    depth: usize,
    is_on_host: bool,
    /// The allocations at that depth, whose values are still in reach at the scope's end.
    buffers: Vec<Value>,
    /// Whether a branch or a loop of the scope allocates.
    has_nested_allocations: bool,
}

/// Runs `lower` as an allocation scope, and frees what that allocates on the stack.
pub fn in_frame<'m, T>(cx: &mut Lowering<'m>, lower: impl FnOnce(&mut Lowering<'m>) -> Result<T>) -> Result<T> {
    let is_on_host = cx.execution.level == Level::Host;
    cx.frames.0.push(Frame { depth: cx.b.depth(), is_on_host, buffers: Vec::new(), has_nested_allocations: false });
    let lowered = lower(cx);
    let frame = cx.frames.0.pop().expect("the frame is still open");
    let lowered = lowered?;
    for buffer in frame.buffers {
        cx.b.effect(Op::Free { buffer });
    }
    if frame.has_nested_allocations {
        cx.b.effect(Op::FreeFrame { frame: cx.frames.0.len() as u32 });
    }
    Ok(lowered)
}

/// Adds a new stack allocation to the innermost scope. One that a workgroup shares lives as long as the workgroup, and
/// one of a kernel's own function as long as the kernel.
pub fn record(cx: &mut Lowering, buffer: Value) {
    let is_on_host = cx.execution.level == Level::Host;
    let outer_frames = cx.frames.0.len().saturating_sub(1) as u32;
    let Some(frame) = cx.frames.0.last_mut().filter(|frame| frame.is_on_host == is_on_host) else { return };
    if !is_on_host && cx.b.space_of(buffer) != Some(Space::Private) {
        return;
    }
    if frame.depth == cx.b.depth() {
        frame.buffers.push(buffer);
    } else {
        frame.has_nested_allocations = true;
        cx.b.effect(Op::AddToFrame { buffer, frame: outer_frames });
    }
}
