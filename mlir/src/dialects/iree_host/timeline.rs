//! Timepoints and fences.
//!
//! Work on a device queue runs where it stands, as a task. Its timepoint is the task's token, from which the race check
//! knows what is ordered after it.

use crate::dialects::prelude::*;
use crate::syntax::OperandRef;
use warpcheck_ir::{Alloc, FindingKind, Message, Space};

/// The timepoint that has always been reached.
pub fn immediate(b: &mut Builder) -> Value {
    b.constant(ir::Type::I32, 0)
}

pub fn operand(cx: &Lowering, op: &Operation, which: impl OperandRef) -> Result<Value> {
    cx.operands(op).typed(which, ir::Type::I32)
}

/// Orders the rest of the current task after `timepoint`.
pub fn wait(b: &mut Builder, timepoint: Value) {
    if b.as_constant(timepoint) != Some(0) {
        tasks::wait(b, &[timepoint]);
    }
}

/// Lowers `work` as a task of its own, and returns its timepoint.
pub fn task<'m>(cx: &mut Lowering<'m>, work: impl FnOnce(&mut Lowering<'m>) -> Result<()>) -> Result<Value> {
    let (timepoint, ()) = tasks::spawn(cx, &[], work)?;
    Ok(timepoint)
}

/// A [`task`] that begins at the op's operands `after`.
pub fn enqueue<'m>(
    cx: &mut Lowering<'m>,
    op: &Operation,
    work: impl FnOnce(&mut Lowering<'m>) -> Result<()>,
) -> Result<Value> {
    task(cx, |cx| {
        for &id in op.group("after") {
            let timepoint = operand(cx, op, id)?;
            wait(&mut cx.b, timepoint);
        }
        work(cx)
    })
}

/// A cell of host memory. Once the fence is signalled, it holds the timepoint that the fence stands for.
#[derive(Clone, Copy)]
pub struct Fence(Pointer);

impl Fence {
    /// No task has this token.
    const UNSIGNALLED: i64 = -1;

    pub fn new(b: &mut Builder) -> Fence {
        let unsignalled = b.int(ir::Type::I32, Fence::UNSIGNALLED);
        Fence::at(b, unsignalled)
    }

    /// A fence that is signalled at `timepoint`.
    pub fn at(b: &mut Builder, timepoint: Value) -> Fence {
        let bytes = b.index(4);
        let alloc =
            Alloc { space: Space::Global, bytes, name: "a fence".into(), element: ir::Type::I32, temporary: false };
        let fence = Fence(Pointer::new(b.alloc(alloc), b.index(0), MemorySpace::Global));
        fence.signal(b, timepoint);
        fence
    }

    /// A fence with nothing to wait for, as the null fence is.
    pub fn reached(b: &mut Builder) -> Fence {
        let timepoint = immediate(b);
        Fence::at(b, timepoint)
    }

    pub fn operand(cx: &Lowering, op: &Operation, id: ValueId) -> Result<Fence> {
        match cx.values.get(id)? {
            Val::Pointer(cell) => Ok(Fence(cell)),
            _ => Err(cx.operands(op).mistyped(id, "a fence")),
        }
    }

    pub fn signal(self, b: &mut Builder, timepoint: Value) {
        b.store(self.0.access(None), &[timepoint]);
    }

    /// Orders the rest of the current task after the fence.
    pub fn wait(self, b: &mut Builder) {
        let timepoint = b.load(self.0.access(None), ir::Type::I32, 1)[0];
        let is_unsignalled = b.equals(timepoint, Fence::UNSIGNALLED);
        b.check(is_unsignalled, FindingKind::Hang, || {
            Message::text("this waits for a fence that nothing has signalled")
        });
        let nothing = immediate(b);
        let timepoint = b.select(is_unsignalled, nothing, timepoint);
        wait(b, timepoint);
    }

    /// A timepoint that is reached when all of the op's operands `fences` are.
    pub fn join(cx: &mut Lowering, op: &Operation) -> Result<Value> {
        task(cx, |cx| Fence::wait_for_all(cx, op))
    }

    /// Waits for the op's operands `fences`.
    pub fn wait_for_all(cx: &mut Lowering, op: &Operation) -> Result<()> {
        for &id in op.group("fences") {
            Fence::operand(cx, op, id)?.wait(&mut cx.b);
        }
        Ok(())
    }

    /// Signals the op's operands `fences` at `timepoint`.
    pub fn signal_all(cx: &mut Lowering, op: &Operation, timepoint: Value) -> Result<()> {
        for &id in op.group("fences") {
            Fence::operand(cx, op, id)?.signal(&mut cx.b, timepoint);
        }
        Ok(())
    }
}

impl From<Fence> for Val {
    fn from(Fence(cell): Fence) -> Val {
        cell.into()
    }
}
