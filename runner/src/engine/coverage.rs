//! What a run covered, so that a clean verdict can say so.

use super::settings::Backend;
use crate::kernel::{Kernel, Launch};
use rustc_hash::FxHashSet;
use warpcheck_ir::Op;
use warpcheck_sim::Checks;

#[derive(Clone, Debug)]
pub struct Coverage {
    pub function: String,
    /// With all that the IR stated or warpcheck chose. It has a block only if the entry is a kernel, and not a host
    /// function.
    pub launch: Launch,
    /// How many distinct kernels its code launches.
    pub kernels: usize,
    pub backend: Backend,
    pub checks: Checks,
    /// How many outputs were compared with expected values.
    pub expected_outputs: usize,
}

impl Coverage {
    pub(super) fn of(kernel: &Kernel, backend: Backend, checks: Checks) -> Coverage {
        let mut launched = FxHashSet::default();
        kernel.program.host.body.walk(&mut |inst| {
            let Op::Launch(launch) = &inst.op else { return };
            if launch.dispatch.is_some() {
                launched.insert((launch.name.clone(), None));
            } else if !launch.generated {
                // Outlining gives the kernels of one function the same name, so their first ops tell them apart.
                launched.insert((launch.name.clone(), launch.body.insts.first().map(|first| first.span)));
            }
        });
        Coverage {
            function: kernel.program.name.clone(),
            launch: kernel.launch.clone(),
            kernels: launched.len(),
            backend,
            checks,
            expected_outputs: 0,
        }
    }
}
