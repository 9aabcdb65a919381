//! Marks work that the source lets run concurrently, for the race check. See [`Task`].

use super::Lowering;
use warpcheck_ir::{Block, Builder, Op, Result, Space, Task, Type, Value};

/// Lowers `body` as a task that starts after those of the `dependencies`. Returns its token too.
pub fn spawn<'m, T>(
    cx: &mut Lowering<'m>,
    dependencies: &[Value],
    body: impl FnOnce(&mut Lowering<'m>) -> Result<T>,
) -> Result<(Value, T)> {
    cx.b.push(Op::Task(Task::Begin), []);
    wait(&mut cx.b, dependencies);
    let lowered = body(cx)?;
    Ok((end(&mut cx.b), lowered))
}

fn end(b: &mut Builder) -> Value {
    b.push(Op::Task(Task::End), [Type::I32])[0]
}

pub fn wait(b: &mut Builder, tokens: &[Value]) {
    for &token in tokens {
        b.effect(Op::Task(Task::Await(token)));
    }
}

/// The iterations of a parallel loop that one thread, or the host, runs one after another.
#[derive(Clone, Copy)]
pub struct Iterations {
    /// An `i1`: whether they are marked as tasks. Tasks are slow to check, and a single iteration needs none.
    are_concurrent: Value,
    /// The address spaces that each is meant to have to itself.
    own_spaces: &'static [Space],
}

impl Iterations {
    pub fn concurrent(b: &mut Builder) -> Iterations {
        Iterations::concurrent_if(b.bool(true))
    }

    pub fn concurrent_if(are_concurrent: Value) -> Iterations {
        Iterations { are_concurrent, own_spaces: &[] }
    }

    pub fn each_with_own(self, own_spaces: &'static [Space]) -> Iterations {
        Iterations { own_spaces, ..self }
    }

    /// Lowers the loop, in which `lower` calls [`Iterations::one`]. What follows it waits for all of them.
    pub fn all<'m, T>(self, cx: &mut Lowering<'m>, lower: impl FnOnce(&mut Lowering<'m>) -> Result<T>) -> Result<T> {
        // The loop is a task of its own, so that it waits for no asynchronous work that began before it.
        self.mark(&mut cx.b, |b| b.effect(Op::Task(Task::Begin)));
        let lowered = lower(cx)?;
        self.mark(&mut cx.b, |b| {
            b.effect(Op::Task(Task::AwaitChildren));
            let token = end(b);
            wait(b, &[token]);
        });
        Ok(lowered)
    }

    /// Lowers the body of one iteration, as a task.
    pub fn one<'m, T>(self, cx: &mut Lowering<'m>, lower: impl FnOnce(&mut Lowering<'m>) -> Result<T>) -> Result<T> {
        self.mark(&mut cx.b, |b| {
            b.effect(Op::Task(Task::Begin));
            for &space in self.own_spaces {
                b.effect(Op::Task(Task::ReuseAll(space)));
            }
        });
        let lowered = lower(cx)?;
        self.mark(&mut cx.b, |b| _ = end(b));
        Ok(lowered)
    }

    /// Adds what `build` builds, to run only if the iterations are concurrent.
    fn mark(self, b: &mut Builder, build: impl FnOnce(&mut Builder)) {
        b.begin_block();
        build(b);
        let marks = b.end_block(&[]);
        b.branch(self.are_concurrent, marks, Block::default());
    }
}
