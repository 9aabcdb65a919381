//! Which address spaces the fences before the insertion point have released.

use super::Builder;
use crate::{Fenced, Op, Scope, Space};

impl Builder {
    /// The address spaces that a fence in the open block has released to the workgroup, and that nothing has accessed
    /// since. A hardware barrier with no fence of its own, such as `s_barrier`, orders only those.
    pub fn released(&self) -> Fenced {
        let mut released = Fenced::NONE;
        let mut accessed = Fenced::NONE;
        for inst in self.function.body.insts.iter().rev() {
            self.note_access(&inst.op, &mut accessed);
            for block in inst.op.blocks() {
                block.walk(&mut |inner| self.note_access(&inner.op, &mut accessed));
            }
            match inst.op {
                Op::Fence { ordering, scope, fenced } if ordering.releases() && scope >= Scope::Workgroup => {
                    released.workgroup |= fenced.workgroup && !accessed.workgroup;
                    released.global |= fenced.global && !accessed.global;
                }
                Op::Barrier { .. } => break,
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
