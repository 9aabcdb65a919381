//! A race, and where it is sent.

use crate::observe::Key;
use crate::step::Site;
use warpcheck_ir::{Queue, Span};

#[derive(Clone, Copy)]
pub struct Race {
    /// In the order in which the simulator made them.
    pub earlier: RacingAccess,
    pub later: RacingAccess,
    pub buffer: u32,
    /// Of a byte that both touch.
    pub offset: i64,
    pub cause: Cause,
}

/// One of the two accesses of a race.
#[derive(Clone, Copy)]
pub struct RacingAccess {
    pub workgroup: u64,
    pub thread: usize,
    pub site: u32,
    /// How many accesses the observer had heard of before it, where they are checked as they happen.
    pub serial: u64,
}

/// Why nothing orders the two, as far as that suggests a fix.
#[derive(Clone, Copy)]
pub enum Cause {
    /// They are atomics, and one thread is outside the other's scope.
    NarrowScope,
    OtherWorkgroup,
    /// The earlier is an asynchronous store that its thread has not waited for.
    InFlight,
    /// The earlier is an access in the async proxy that is not known to be over.
    InQueue(Queue),
    /// The earlier is an access in the async proxy, and only another thread knows that it is over.
    WaitedElsewhere,
    NoProxyFence,
    /// This barrier is between them, but does not fence their memory.
    UnfencedBarrier(Span),
    /// They are lanes of one store.
    SameStore,
    NoBarrier,
}

impl Race {
    pub fn key(&self, sites: &[Site]) -> Key {
        Key::of_race(sites[self.earlier.site as usize].span, sites[self.later.site as usize].span)
    }

    /// The access that only reads, if there is one. A read in the async proxy is always used, and does not count.
    pub fn load(&self, sites: &[Site]) -> Option<RacingAccess> {
        [self.earlier, self.later].into_iter().find(|access| {
            let site = &sites[access.site as usize];
            !site.kind.writes() && site.queue.is_none()
        })
    }
}

/// Where races go.
pub trait RaceSink {
    fn add(&self, race: Race);

    /// Whether there is still a point in looking for races with this key.
    fn wants(&self, key: &Key) -> bool;
}
