//! The ops of the IR, and what each means.

mod asynchronous;
mod expr;
mod memory;
mod operands;
mod sync;
mod trace;

pub use asynchronous::*;
pub use expr::*;
pub use memory::*;
pub use sync::*;
pub use trace::*;

use crate::matrix::Instruction;
use crate::{Block, FindingKind, Message, Span, Value, Values};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Op {
    /// Computes one result from its operands alone.
    Pure(Expr),

    /// Gives a buffer whose bytes are unwritten.
    Alloc(Box<Alloc>),
    /// Host only. Gives a global buffer that holds these bytes, and the same buffer each time.
    Data {
        name: Arc<str>,
        bytes: Arc<[u8]>,
    },
    /// Host only. From here on, it is undefined behaviour to write this buffer.
    Protect {
        buffer: Value,
    },
    /// Host only. From here on, these bytes may be written even if their buffer is protected.
    Unprotect {
        buffer: Value,
        offset: Value,
        size: Value,
    },
    /// Ends the life of a global or private buffer.
    Free {
        buffer: Value,
    },
    /// Leaves a buffer for the next [`Op::FreeFrame`] with this number to free.
    AddToFrame {
        buffer: Value,
        frame: u32,
    },
    /// Ends the lives of the stack allocations that a function or a scope made in its branches and loops.
    FreeFrame {
        frame: u32,
    },
    /// Makes a private buffer live and unwritten again. It stands for an `Alloc` in a specialised kernel.
    Renew {
        buffer: Value,
    },
    /// Reads its results, which have one type of 8, 16, 32 or 64 bits, from consecutive bytes.
    Load(Access),
    /// Writes `values` as [`Op::Load`] reads them. An asynchronous store lands at some time before its `AsyncWait`.
    Store {
        access: Access,
        values: Values,
        asynchronous: bool,
    },
    /// Gives the value that was in memory before it.
    Atomic(Box<Atomic>),
    /// What the chip would ask of memory, where the loads or the stores that follow with the same span only emulate
    /// that. It does nothing, and only a profile looks at it.
    Request {
        access: Access,
        bytes: u32,
        writes: bool,
    },
    /// Closes a group of the thread's asynchronous stores.
    AsyncCommit,
    /// Waits until at most `pending` of the thread's closed groups are in flight.
    AsyncWait {
        pending: u32,
    },
    /// Waits until the thread's accesses of one kind to global memory have ended. Any later barrier orders those,
    /// whatever it fences. To atomics it is a workgroup's fence of [`Awaited::ordering`].
    AwaitAccesses(Awaited),
    Fence {
        ordering: Ordering,
        scope: Scope,
        fenced: Fenced,
    },

    /// Waits for the whole workgroup and orders the fenced memory. A target's own barrier `counts_arrivals`:
    /// whole subgroups may meet at different ones.
    Barrier {
        fenced: Fenced,
        counts_arrivals: bool,
    },
    NamedBarrier(NamedBarrier),
    Mbarrier(Mbarrier),
    Proxy(ProxySync),
    /// Work that a thread hands to a copy engine. The block runs once for each active thread, with that thread's
    /// values, on lanes of its own. Its parameters are a lane's number and the count of those lanes, as `i64`s. It may
    /// only compute and access memory, and has no results.
    Offload(Box<Block>),
    /// NVIDIA's sync on a member mask, an `i32`. Waits until each lane that the mask names has exited or has reached
    /// such an op, perhaps another one, and orders memory among those that name the same lanes.
    ///
    /// If it `exchanges`, the subgroup ops that follow it with the same span belong to it, and order nothing more.
    MemberSync {
        members: Value,
        exchanges: bool,
    },
    /// Orders memory among the subgroup's active lanes, as every subgroup op does. With `whole`, no lane may be
    /// missing.
    SubgroupSync {
        whole: bool,
    },
    /// Gives `value` (at most 32 bits) as the subgroup's lane number `lane` (an `i32`) holds it, and whether that lane
    /// exists and is active. If it is not, the value is 0.
    Shuffle {
        value: Value,
        lane: Value,
    },
    /// Gives an `i64` with a bit set for each active lane of the subgroup where `predicate` holds.
    Ballot {
        predicate: Value,
    },
    /// Gives each lane `op` over the active lanes of its cluster: `size` lanes, `stride` apart, both powers of two.
    Reduce {
        op: Binary,
        value: Value,
        size: u32,
        stride: u32,
    },
    /// Gives each lane its elements of `a * b + c`. The whole subgroup must take part.
    Matrix(Box<Matrix>),

    /// Gives the results of the block that each lane takes.
    If(Box<If>),
    Loop(Box<Loop>),
    /// Host only. Runs a kernel to its end.
    Launch(Box<Launch>),
    Task(Task),
    /// Host only. Changes nothing.
    Trace(Box<Trace>),

    Print(Box<Message>),
    /// Shows values to whoever traces the run, and does nothing else. It is no use of them.
    Probe(Box<Probe>),
    /// Reports a finding for each lane where `failed` holds. A failed assertion also stops the workgroup, or the host.
    Check {
        failed: Value,
        kind: FindingKind,
        message: Box<Message>,
    },
}

#[derive(Clone, Debug)]
pub struct Probe {
    /// Tells its records from those of the function's other probes.
    pub id: u32,
    /// What the source calls the values, if a user asked for them.
    pub name: Option<Arc<str>>,
    pub values: Vec<Value>,
}

/// The operands are the lane's elements in register order. Floats have their own narrow type, and integers are `i32`.
#[derive(Clone, Debug)]
pub struct Matrix {
    pub instruction: Instruction,
    pub a: Vec<Value>,
    pub b: Vec<Value>,
    pub c: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct If {
    pub condition: Value,
    pub then: Block,
    pub otherwise: Block,
}

/// Runs `head`, and for as long as `condition` holds after it, `body` and `head` again.
///
/// The head's parameters start as `initial`, and then take the body's results. The body has no parameters and sees the
/// head's values. The loop gives the head's results from the iteration in which a lane left.
#[derive(Clone, Debug)]
pub struct Loop {
    pub initial: Vec<Value>,
    pub head: Block,
    pub condition: Value,
    pub body: Block,
}

/// The sizes are `i64` values.
#[derive(Clone, Debug)]
pub struct Launch {
    pub name: Arc<str>,
    pub grid: [Value; 3],
    pub block: [Value; 3],
    pub subgroup_size: u32,
    /// Whether lowering chose the sizes, to spread a parallel loop. A target's limits do not apply to those.
    pub generated: bool,
    /// The op of a whole program that dispatches the kernel, which may take several launches.
    pub dispatch: Option<Span>,
    pub body: Block,
}

impl Op {
    /// The blocks nested in this op, in program order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> {
        let blocks = match self {
            Op::If(op) => [Some(&op.then), Some(&op.otherwise)],
            Op::Loop(op) => [Some(&op.head), Some(&op.body)],
            Op::Launch(op) => [Some(&op.body), None],
            Op::Offload(body) => [Some(&**body), None],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let blocks = match self {
            Op::If(op) => [Some(&mut op.then), Some(&mut op.otherwise)],
            Op::Loop(op) => [Some(&mut op.head), Some(&mut op.body)],
            Op::Launch(op) => [Some(&mut op.body), None],
            Op::Offload(body) => [Some(&mut **body), None],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    pub fn moves_values_between_lanes(&self) -> bool {
        matches!(self, Op::Shuffle { .. } | Op::Ballot { .. } | Op::Reduce { .. } | Op::Matrix(_))
    }

    /// Where this op reads or writes memory.
    pub fn access(&self) -> Option<&Access> {
        match self {
            Op::Load(access) | Op::Store { access, .. } => Some(access),
            Op::Atomic(atomic) => Some(&atomic.access),
            _ => None,
        }
    }
}
