//! Ends the lives of stack allocations when their function or their scope ends.

use super::{Level, Lowering};
use warpcheck_ir::{Op, Result, Space, Value};

/// The open allocation scopes, outermost first.
#[derive(Default)]
pub struct Frames(Vec<Frame>);

struct Frame {
    /// The builder's depth at the start of the scope.
    depth: usize,
    buffers: Vec<Value>,
}

/// Runs `lower` as an allocation scope, and frees what that allocates on the stack.
pub fn in_frame<'m, T>(cx: &mut Lowering<'m>, lower: impl FnOnce(&mut Lowering<'m>) -> Result<T>) -> Result<T> {
    cx.frames.0.push(Frame { depth: cx.b.depth(), buffers: Vec::new() });
    let lowered = lower(cx)?;
    let frame = cx.frames.0.pop().expect("the frame is still open");
    for buffer in frame.buffers {
        cx.b.effect(Op::Free { buffer });
    }
    Ok(lowered)
}

/// Adds a new stack allocation to the innermost scope. One in a branch or a loop is out of reach at the scope's end, and
/// one that a workgroup shares lives as long as the workgroup.
pub fn record(cx: &mut Lowering, buffer: Value) {
    let can_be_freed = cx.execution.level == Level::Host || cx.b.space_of(buffer) == Some(Space::Private);
    if let Some(frame) = cx.frames.0.last_mut()
        && frame.depth == cx.b.depth()
        && can_be_freed
    {
        frame.buffers.push(buffer);
    }
}
