//! Marks work that the source lets run concurrently, for the race check. See [`Task`].

use super::Lowering;
use crate::syntax::Operation;
use warpcheck_ir::{Builder, Op, Result, Space, Task, Type, Value};

/// Lowers `body` as a task that starts after those of the `dependencies`. Returns its token too.
pub fn spawn<'m, T>(
    cx: &mut Lowering<'m>,
    dependencies: &[Value],
    body: impl FnOnce(&mut Lowering<'m>) -> Result<T>,
) -> Result<(Value, T)> {
    cx.b.push(Op::Task(Task::Begin), []);
    wait(&mut cx.b, dependencies);
    let lowered = body(cx)?;
    Ok((cx.b.push(Op::Task(Task::End), [Type::I32])[0], lowered))
}

pub fn wait(b: &mut Builder, tokens: &[Value]) {
    for &token in tokens {
        b.effect(Op::Task(Task::Await(token)));
    }
}

/// The iterations of a parallel loop that one thread, or the host, runs one after another.
#[derive(Clone, Copy)]
pub struct Iterations {
    /// Whether they are marked as tasks.
    pub are_concurrent: bool,
}

impl Iterations {
    /// Those of the loop `op`. An allocation of workgroup memory gives one buffer however often it runs, so iterations
    /// that make their own would seem to share it. They are not marked.
    pub fn of(cx: &Lowering, op: &Operation) -> Iterations {
        let allocates_shared = |inner: &Operation| {
            let shaped = inner.results.first().and_then(|result| result.ty.shaped());
            let space = shaped.map(|shaped| cx.execution.allocation_space(shaped.memory_space()));
            inner.name.starts_with("memref.alloc") && space == Some(Space::Workgroup)
        };
        Iterations { are_concurrent: !op.any(&allocates_shared) }
    }

    /// Lowers the loop, in which `lower` calls [`Iterations::one`]. What follows it waits for all of them.
    pub fn all<'m, T>(self, cx: &mut Lowering<'m>, lower: impl FnOnce(&mut Lowering<'m>) -> Result<T>) -> Result<T> {
        if !self.are_concurrent {
            return lower(cx);
        }
        // The loop is a task of its own, so that it waits for no asynchronous work that began before it.
        let (token, lowered) = spawn(cx, &[], |cx| {
            let lowered = lower(cx)?;
            cx.b.effect(Op::Task(Task::AwaitChildren));
            Ok(lowered)
        })?;
        wait(&mut cx.b, &[token]);
        Ok(lowered)
    }

    pub fn one<'m, T>(self, cx: &mut Lowering<'m>, lower: impl FnOnce(&mut Lowering<'m>) -> Result<T>) -> Result<T> {
        if self.are_concurrent { Ok(spawn(cx, &[], lower)?.1) } else { lower(cx) }
    }
}
