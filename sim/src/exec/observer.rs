//! How the executor tells the checks, the counts and anything else that watches a run what has happened.

use super::{AccessEvent, MbarrierState};
use crate::mask::Mask;
use crate::memory::Region;
use crate::step::{LoopKind, Registers, Site, Step, TaskStep};
use warpcheck_ir::{Fenced, FindingKind, Ordering, ProxySync, Scope, Span, Type};

/// The observer cannot follow the launch any further, which must run again under another.
#[derive(Clone, Copy, Debug)]
pub struct GiveUp;

pub type Observed = Result<(), GiveUp>;

/// Watches the workgroups of one worker. Each call is for a set of lanes of the workgroup that was last entered.
///
/// It hears only of what the plan was instrumented for. An observer that ignores a call costs nothing for it.
#[allow(unused_variables)]
pub trait Observer {
    /// The worker starts this workgroup, or comes back to it.
    fn enter_workgroup(&mut self, number: u64) {}

    fn leave_workgroup(&mut self, why: Leaving) -> Observed {
        Ok(())
    }

    /// The observer may fill in the shadows of the step's results. Memory is as it was before the access, except that
    /// an observer may make a store's writes early, and must then come after those that read the old bytes.
    #[inline(always)]
    fn before_access(&mut self, access: &AccessEvent, registers: &mut Registers, step: &Step) -> Observed {
        Ok(())
    }

    #[inline(always)]
    fn after_access(&mut self, access: &AccessEvent, registers: &Registers, step: &Step) -> Observed {
        Ok(())
    }

    #[inline(always)]
    fn sync(&mut self, event: SyncEvent, lanes: &Mask) -> Observed {
        Ok(())
    }

    /// The lanes' parts of a private buffer are allocated afresh.
    fn renew(&mut self, buffer: u32, region: &Region, lanes: &Mask) {}

    /// The active lanes pass a probe. Each value is a low and a high operand of the step.
    fn probe(&mut self, id: u32, types: &[Type], registers: &Registers, step: &Step) {}

    /// The observer makes the tokens, in the step's result.
    fn task(&mut self, task: TaskStep, registers: &mut Registers, step: &Step) {}

    /// The lanes run one of [`crate::step::Plan::blocks`].
    fn enter_block(&mut self, index: u32, lanes: &Mask) {}

    fn fault(&mut self, fault: &Fault, lanes: &Mask) -> Observed {
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leaving {
    Finished,
    /// It waits for other workgroups, and may be entered again.
    Suspended,
    /// It will not go on, after a failed assertion or a deadlock.
    Aborted,
}

/// Something that may order the accesses of different threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SyncEvent {
    /// The whole workgroup passes a barrier.
    Barrier {
        fenced: Fenced,
        span: Span,
    },
    /// The lanes meet those of them that are in the same subgroup.
    Subgroups,
    /// The lanes arrive at a named barrier.
    Arrive {
        barrier: u32,
        fenced: Fenced,
    },
    /// Enough threads have arrived at a named barrier to end its phase.
    CompletePhase {
        barrier: u32,
    },
    /// The lanes have waited for the last phase of a named barrier.
    Depart {
        barrier: u32,
    },
    Fence {
        ordering: Ordering,
        scope: Scope,
        fenced: Fenced,
    },
    /// Each lane closes a group of its asynchronous stores.
    AsyncCommit,
    /// Each lane waits until at most `pending` of its closed groups are in flight.
    AsyncWait {
        pending: u32,
    },
    Proxy(ProxySync),
    /// The lanes' copies in [`warpcheck_ir::Queue::Mbarrier`] are over when this barrier's current phase is.
    CountOn {
        barrier: u32,
    },
    /// The offloaded accesses that follow are this lane's.
    Issue,
    /// The lanes have their values from the sites with this [`Site::load_id`].
    LoadEnded {
        load: u32,
    },
}

/// A fault that the executor or the scheduler comes upon in the course of its own work.
pub enum Fault<'a> {
    /// At least one byte of each lane is outside the buffer.
    OutOfBounds(&'a AccessEvent<'a>),
    /// The pointer is null, or belongs to no buffer.
    NoBuffer(&'a Site),
    UseAfterFree {
        site: &'a Site,
        region: &'a Region,
        freed: Span,
    },
    ReadOnly {
        site: &'a Site,
        region: &'a Region,
        protected: Span,
    },
    DoubleFree {
        span: Span,
        earlier: Span,
    },
    FailedCheck {
        kind: FindingKind,
        message: &'a str,
        span: Span,
    },
    UndefinedUse {
        origin: u32,
        purpose: &'static str,
        span: Span,
    },
    /// The host returns a buffer with this undefined byte.
    UndefinedResult {
        region: &'a Region,
        byte: u64,
        span: Span,
    },
    /// The lanes miss an op of their subgroup, which `present` others have reached.
    MissingLanes {
        present: u64,
        span: Span,
    },
    /// The lanes miss a barrier of their workgroup.
    MissingThreads {
        span: Span,
    },
    /// Every thread that has not exited waits at one of these.
    Deadlock(&'a [Stall]),
    EndlessLoop {
        kind: LoopKind,
        span: Span,
    },
}

/// Threads that wait for a phase which cannot end.
pub struct Stall {
    pub on: StalledOn,
    pub waiting: Mask,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum StalledOn {
    Barrier {
        id: u32,
        arrived: u64,
        needed: u64,
    },
    /// It has no state unless it is initialised.
    Mbarrier {
        offset: u32,
        state: Option<MbarrierState>,
    },
}

impl StalledOn {
    pub fn lacks_only_bytes(&self) -> bool {
        matches!(self, StalledOn::Mbarrier { state: Some(state), .. } if state.pending == 0)
    }
}

/// Several observers, which each hear of everything.
impl Observer for Vec<&mut dyn Observer> {
    fn enter_workgroup(&mut self, number: u64) {
        for observer in self {
            observer.enter_workgroup(number);
        }
    }

    fn leave_workgroup(&mut self, why: Leaving) -> Observed {
        self.iter_mut().try_for_each(|observer| observer.leave_workgroup(why))
    }

    fn before_access(&mut self, access: &AccessEvent, registers: &mut Registers, step: &Step) -> Observed {
        self.iter_mut().try_for_each(|observer| observer.before_access(access, registers, step))
    }

    fn after_access(&mut self, access: &AccessEvent, registers: &Registers, step: &Step) -> Observed {
        self.iter_mut().try_for_each(|observer| observer.after_access(access, registers, step))
    }

    fn sync(&mut self, event: SyncEvent, lanes: &Mask) -> Observed {
        self.iter_mut().try_for_each(|observer| observer.sync(event, lanes))
    }

    fn renew(&mut self, buffer: u32, region: &Region, lanes: &Mask) {
        for observer in self {
            observer.renew(buffer, region, lanes);
        }
    }

    fn probe(&mut self, id: u32, types: &[Type], registers: &Registers, step: &Step) {
        for observer in self {
            observer.probe(id, types, registers, step);
        }
    }

    fn task(&mut self, task: TaskStep, registers: &mut Registers, step: &Step) {
        for observer in self {
            observer.task(task, registers, step);
        }
    }

    fn enter_block(&mut self, index: u32, lanes: &Mask) {
        for observer in self {
            observer.enter_block(index, lanes);
        }
    }

    fn fault(&mut self, fault: &Fault, lanes: &Mask) -> Observed {
        self.iter_mut().try_for_each(|observer| observer.fault(fault, lanes))
    }
}
