//! Which address spaces the fences before the insertion point have released.

use super::Builder;
use crate::{Awaited, BarrierAction, Block, Fenced, NamedBarrier, Op, Scope, Space, Update};

/// The kinds of access to global memory that may still be in flight.
#[derive(Clone, Copy, Default)]
pub struct PendingAccesses {
    pub loads: bool,
    pub stores: bool,
}

impl Builder {
    /// The accesses to global memory that have been neither released nor awaited, in the open blocks from `depth` on.
    /// Those of an earlier iteration of an open loop are not built yet, and are not included.
    pub fn pending_global_accesses(&self, depth: usize) -> PendingAccesses {
        let mut pending = PendingAccesses::default();
        let mut awaited = PendingAccesses::default();
        for inst in self.open_blocks(depth).flat_map(|block| &block.insts).rev() {
            let is_released = match inst.op {
                Op::Fence { ordering, fenced, .. } => ordering.releases() && fenced.global,
                Op::Barrier { fenced, .. } => fenced.global,
                _ => false,
            };
            if is_released || (pending.loads && pending.stores) {
                break;
            }
            awaited.loads |= matches!(inst.op, Op::AwaitAccesses(Awaited::Loads));
            awaited.stores |= matches!(inst.op, Op::AwaitAccesses(Awaited::Stores));
            let mut made = PendingAccesses::default();
            inst.walk(&mut |inner| self.note_global_access(&inner.op, &mut made));
            pending.loads |= made.loads && !awaited.loads;
            pending.stores |= made.stores && !awaited.stores;
        }
        pending
    }

    fn note_global_access(&self, op: &Op, pending: &mut PendingAccesses) {
        let mut accessed = Fenced::NONE;
        self.note_access(op, &mut accessed);
        let is_load = matches!(op, Op::Load(_)) || matches!(op, Op::Atomic(atomic) if atomic.update == Update::Load);
        pending.loads |= accessed.global && is_load;
        pending.stores |= accessed.global && !is_load;
    }

    /// Whether one of the open blocks from `depth` on is the head of a loop that carries values.
    pub fn is_in_loop(&self, depth: usize) -> bool {
        self.open_blocks(depth).any(|block| !block.params.is_empty())
    }

    /// The open blocks from `depth` on, outermost first.
    fn open_blocks(&self, depth: usize) -> impl DoubleEndedIterator<Item = &Block> {
        self.outer_blocks.iter().skip(depth).chain([&self.function.body])
    }

    /// Removes the arrival at a barrier if only arithmetic has been built since, and gives it.
    pub fn take_last_arrival(&mut self) -> Option<NamedBarrier> {
        let insts = &mut self.function.body.insts;
        let position = insts.iter().rposition(|inst| !matches!(inst.op, Op::Pure(_)))?;
        let Op::NamedBarrier(arrival @ NamedBarrier { action: BarrierAction::Arrive, .. }) = insts[position].op else {
            return None;
        };
        insts.remove(position);
        Some(arrival)
    }

    /// The address spaces that a fence in the open block has released to the workgroup, and that nothing has accessed
    /// since. A hardware barrier with no fence of its own, such as `s_barrier`, orders only those.
    pub fn released(&self) -> Fenced {
        let mut released = Fenced::NONE;
        let mut accessed = Fenced::NONE;
        for inst in self.function.body.insts.iter().rev() {
            inst.walk(&mut |inner| self.note_access(&inner.op, &mut accessed));
            match inst.op {
                Op::Fence { ordering, scope, fenced } if ordering.releases() && scope >= Scope::Workgroup => {
                    released.workgroup |= fenced.workgroup && !accessed.workgroup;
                    released.global |= fenced.global && !accessed.global;
                }
                Op::Barrier { .. } | Op::NamedBarrier(NamedBarrier { action: BarrierAction::Wait, .. }) => break,
                _ => {}
            }
        }
        released
    }

    /// Adds the address space that `op` accesses, if any, to `accessed`. A buffer of unknown origin counts as global.
    fn note_access(&self, op: &Op, accessed: &mut Fenced) {
        let Some(access) = op.access() else { return };
        match self.spaces[access.buffer] {
            Some(Space::Private) => {}
            Some(Space::Workgroup) => accessed.workgroup = true,
            Some(Space::Global) | None => accessed.global = true,
        }
    }
}
