//! The operands of memory ops.

use crate::{Binary, Queue, Type, Value};
use std::sync::Arc;

/// An address, as an integer, has its buffer's number above this many bits of offset.
pub const OFFSET_BITS: u8 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Made by the host, afresh each time.
    Global,
    /// One buffer for each workgroup, however often its `Alloc` runs.
    Workgroup,
    /// One buffer for each thread, which starts unwritten again each time that its `Alloc` runs.
    Private,
}

#[derive(Clone, Debug)]
pub struct Alloc {
    pub space: Space,
    /// An `i64`. In a kernel it must have a bound that follows from the launch.
    pub bytes: Value,
    /// What reports call the buffer.
    pub name: Arc<str>,
    /// The type by which reports count its elements.
    pub element: Type,
    /// Whether lowering made it to hold a value, such as a tensor. Storing an undefined value there is only a copy,
    /// and it does not count toward a target's limits.
    pub temporary: bool,
}

/// The place of a load, a store or an atomic. Outside its buffer, a load gives 0, a store is dropped, and both are
/// faults.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub buffer: Value,
    /// An `i64`, in bytes.
    pub offset: Value,
    /// An `i1`. Where it does not hold, a load gives 0 and nothing else happens.
    pub mask: Option<Value>,
    /// The first and the past-the-end offset of a buffer resource. Each 4-byte word of the access, or the whole of a
    /// narrower or atomic one, that does not lie between them is masked off.
    pub window: Option<[Value; 2]>,
    /// Present for an access in the async proxy.
    pub queue: Option<Queue>,
}

impl Access {
    pub fn new(buffer: Value, offset: Value) -> Access {
        Access { buffer, offset, mask: None, window: None, queue: None }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Atomic {
    pub access: Access,
    pub update: Update,
    /// Of 8, 16, 32 or 64 bits. A load takes only its type from it.
    pub value: Value,
    pub ordering: Ordering,
    /// That of a compare-exchange that fails.
    pub failure_ordering: Ordering,
    pub scope: Scope,
    /// The memory that its orderings apply to.
    pub fenced: Fenced,
}

impl Atomic {
    /// An atomic that has one ordering, for all memory.
    pub fn new(access: Access, update: Update, value: Value, ordering: Ordering, scope: Scope) -> Atomic {
        Atomic { access, update, value, ordering, failure_ordering: ordering, scope, fenced: Fenced::ALL }
    }

    /// The same atomic, ordering nothing.
    pub fn relaxed(self) -> Atomic {
        Atomic { ordering: Ordering::Relaxed, failure_ordering: Ordering::Relaxed, ..self }
    }
}

/// What an atomic leaves in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Load,
    Store,
    Exchange,
    /// The value, if memory has the bits of `expected`.
    CompareExchange {
        expected: Value,
    },
    /// The op of the old value and the value, in the value's type, however narrow.
    Combine(Binary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
}

impl Ordering {
    pub fn acquires(self) -> bool {
        matches!(self, Ordering::Acquire | Ordering::AcquireRelease)
    }

    pub fn releases(self) -> bool {
        matches!(self, Ordering::Release | Ordering::AcquireRelease)
    }
}

/// The threads that an atomic or a fence synchronises with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Thread,
    Subgroup,
    Workgroup,
    Device,
}

/// The memory that a barrier or a fence orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fenced {
    pub workgroup: bool,
    pub global: bool,
}

impl Fenced {
    pub const ALL: Fenced = Fenced { workgroup: true, global: true };
    pub const WORKGROUP: Fenced = Fenced { workgroup: true, global: false };
    pub const GLOBAL: Fenced = Fenced { workgroup: false, global: true };
    pub const NONE: Fenced = Fenced { workgroup: false, global: false };

    /// Private memory needs no ordering, so nothing fences it.
    pub fn includes(self, space: Space) -> bool {
        match space {
            Space::Global => self.global,
            Space::Workgroup => self.workgroup,
            Space::Private => false,
        }
    }

    /// The memory that both order.
    pub fn intersection(self, other: Fenced) -> Fenced {
        Fenced { workgroup: self.workgroup && other.workgroup, global: self.global && other.global }
    }
}
