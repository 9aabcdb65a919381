//! The operands of ops that wait, or that say what may run at the same time.

use crate::{Fenced, Ordering, Space, Value};

/// One of a workgroup's numbered hardware barriers. It completes a phase when enough threads have arrived, and then
/// orders what those did before they arrived before what the threads that wait for that phase do next.
#[derive(Clone, Copy, Debug)]
pub struct NamedBarrier {
    /// An `i32`. Number 0 is also the one behind an [`crate::Op::Barrier`] that `counts_arrivals`.
    pub id: Value,
    /// An `i32`: the threads that complete a phase, counted in whole subgroups. `None` stands for the whole workgroup.
    pub threads: Option<Value>,
    pub action: BarrierAction,
    /// The memory that an arrival orders.
    pub fenced: Fenced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BarrierAction {
    Arrive,
    /// Waits for the end of the phase in which the thread last arrived.
    Wait,
    ArriveAndWait,
}

/// The accesses that an [`crate::Op::AwaitAccesses`] waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaited {
    Loads,
    /// With the atomics.
    Stores,
}

impl Awaited {
    pub fn ordering(self) -> Ordering {
        match self {
            Awaited::Loads => Ordering::Acquire,
            Awaited::Stores => Ordering::Release,
        }
    }
}

/// Marks work that the source lets run concurrently, such as an iteration of a parallel loop or an op on a stream.
///
/// A task runs where it stands, so these ops change no value. They tell the race check what is *not* ordered: a task
/// follows what its parent did before it, and precedes only what awaits it.
#[derive(Clone, Copy, Debug)]
pub enum Task {
    /// Begins a child of the thread's current task.
    Begin,
    /// Ends the current task, and gives its token, an `i32`. Zero is a token with nothing to await.
    End,
    /// Orders the rest of the current task after the task of this token.
    Await(Value),
    /// Orders the rest of the current task after every task that has begun within it.
    AwaitChildren,
    /// This buffer stands for a new one from here on, so earlier tasks' accesses to it race with nothing that follows.
    Reuse(Value),
    /// [`Task::Reuse`] for every buffer of an address space.
    ReuseAll(Space),
}
