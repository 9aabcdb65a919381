//! What the fences before a point have completed.

use super::Builder;
use crate::{Fenced, Op, Scope, Space};

impl Builder {
    /// The memory that a fence in the open block has released to the workgroup, with no access to it since.
    /// A chip's bare barrier orders only that.
    pub fn released(&self) -> Fenced {
        let (mut released, mut touched) = (Fenced::NONE, Fenced::NONE);
        for inst in self.function.body.insts.iter().rev() {
            let mut note = |op: &Op| match op.access().map(|access| self.spaces[access.buffer]) {
                None | Some(Some(Space::Private)) => {}
                Some(Some(Space::Workgroup)) => touched.workgroup = true,
                Some(_) => touched.global = true,
            };
            note(&inst.op);
            inst.op.blocks().for_each(|block| block.walk(&mut |inner| note(&inner.op)));
            match inst.op {
                Op::Fence { ordering, scope, fenced } if ordering.releases() && scope >= Scope::Workgroup => {
                    released.workgroup |= fenced.workgroup && !touched.workgroup;
                    released.global |= fenced.global && !touched.global;
                }
                Op::Barrier { .. } => break,
                _ => {}
            }
        }
        released
    }
}
