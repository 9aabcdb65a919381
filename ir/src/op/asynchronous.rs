//! The operands of the ops that drive NVIDIA's asynchronous units: TMA and the tensor cores behind `wgmma`.

use crate::Value;

/// How a thread learns that an access in the *async proxy* is over. Until then, it races even with its own thread.
///
/// Such an access still moves its bytes at once, so only the race check tells it from an ordinary one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Queue {
    /// By the phase of the mbarrier on which the thread next does [`MbarrierAction::CompleteBytes`].
    Mbarrier,
    /// By a wait for its bulk group.
    Bulk,
    /// By a wait for its `wgmma` group.
    Wgmma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProxySync {
    /// An ordinary write must happen before such a fence, and that before any read of its bytes in the async proxy.
    Fence,
    /// Closes a group of the thread's accesses in this queue.
    Commit(Queue),
    /// Waits until at most `pending` of the thread's closed groups are in flight.
    Wait { queue: Queue, pending: u32, only_reads: bool },
}

/// An op on a barrier that lives in workgroup memory. Its phase ends when it lacks neither arrivals nor bytes.
///
/// The op does not touch that memory: the address is only the barrier's name.
#[derive(Clone, Copy, Debug)]
pub struct Mbarrier {
    pub buffer: Value,
    /// An `i64`.
    pub offset: Value,
    pub action: MbarrierAction,
    /// An `i32`, whose meaning the action gives.
    pub operand: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MbarrierAction {
    /// The operand is the arrivals that each phase takes.
    Init,
    Invalidate,
    /// Releases, and arrives as often as the operand says. Gives the number of the phase, an `i32`.
    Arrive,
    /// Later phases take that many arrivals fewer.
    Drop,
    /// The current phase also waits for that many bytes.
    ExpectBytes,
    CompleteBytes,
    /// Waits until the number of the current phase differs from the operand in its lowest bit, and acquires.
    Wait,
    /// A `Wait` that gives up once no other thread can run. Gives an `i1` that holds if it did not.
    TryWait,
}
