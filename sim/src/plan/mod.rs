//! Turns a function into a [`Plan`] for one size of launch.
//!
//! The planner is a partial evaluator: it runs the function once on symbols. What it can work out now, such as anything
//! that depends on thread ids alone, costs nothing later; what all lanes share is computed once, on scalars; only the
//! rest becomes work on whole arrays of lanes.
//!
//! | part | job |
//! |---|---|
//! | `emitter` | symbolic values, and the steps that compute them; it knows nothing of the function |
//! | `planner` | walks the function's ops, and hands each to one of the next three rows |
//! | `access`, `sites`, `interleaving` | loads, stores and atomics |
//! | `branch`, `loops`, `compaction` | control flow |
//! | `sync`, `asynchronous`, `subgroup`, `matrix`, `output`, `host` | the other ops |
//! | `trip_count`, `ended_loads`, `counting` | analyses of the function |
//! | `demand`, `allocate` | passes over the steps |
//! | `bundling`, `cost` | choose between plans |

mod access;
mod allocate;
mod asynchronous;
mod branch;
mod bundling;
mod compaction;
mod cost;
mod counting;
mod demand;
mod emitter;
mod ended_loads;
mod host;
mod instrumentation;
mod interleaving;
mod loops;
mod matrix;
mod origins;
mod output;
mod planner;
mod sites;
mod subgroup;
mod sync;
mod trip_count;

pub use bundling::plan_bundles;
pub use cost::Cost;
pub use instrumentation::{Instrumentation, Undefined};
pub use origins::{Origin, Origins, Reason};

use crate::memory::GlobalBuffer;
use crate::step::{Bundle, Interleaved, Plan, Splitting};
use planner::Planner;
use warpcheck_ir::{Function, Geometry, Inst, KernelBuffer, SpecialisedKernel, Value};

/// What a plan is made for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub function: &'a Function,
    /// `None` for the host.
    pub kernel: Option<&'a SpecialisedKernel>,
    pub parameters: &'a [Parameter],
    pub launch: Geometry,
    pub bundle: Bundle,
    pub interleaved: &'a [Interleaved],
    pub globals: &'a [GlobalBuffer],
    pub instrumentation: Instrumentation,
    /// Whether the lanes of a subgroup make progress each by itself, as on `sm_70` and later.
    pub independent_lanes: bool,
}

/// What is known of one of the function's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    Constant(u64),
    /// It is given as each workgroup starts. Unless its `origin` is zero, it is undefined.
    Variable {
        origin: u32,
    },
}

/// An op that the scheduler carries out for the host. Its step's operands are scalars with the op's own operands and
/// the `captured` values, and then lanes with the origin of each of those values.
pub struct HostOp<'a> {
    /// `None` for the function's end, where the operands are its results.
    pub inst: Option<&'a Inst>,
    pub captured: Vec<Value>,
}

impl<'a> Request<'a> {
    /// The launch, with each bundle taken for a workgroup.
    pub fn geometry(&self) -> Geometry {
        self.bundle.geometry(self.launch)
    }

    fn buffer(&self, number: u64) -> Option<&'a KernelBuffer> {
        self.kernel?.buffer(number as u32)
    }
}

pub fn plan<'a>(request: &Request<'a>, origins: &mut Origins) -> (Plan, Vec<HostOp<'a>>) {
    // A workgroup that never splits allows quicker steps, so that is assumed until an op shows otherwise.
    let mut splitting =
        if request.instrumentation.separates_subgroups { Splitting::Subgroups } else { Splitting::Never };
    loop {
        let mut planner = Planner::new(request, origins, splitting);
        planner.function();
        if planner.traits.splitting <= splitting {
            return planner.finish();
        }
        splitting = planner.traits.splitting;
    }
}
