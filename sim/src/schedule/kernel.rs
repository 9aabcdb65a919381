//! A specialised kernel, with all that is worked out about it once for many launches.

use super::independence::depends_on_order;
use super::state::Run;
use crate::memory::{GlobalBuffer, LocalBuffer, Parts, Region};
use crate::observe::ClaimRules;
use crate::plan::{Cost, Instrumentation, Origins, Parameter, Request, Undefined, plan, plan_bundles};
use crate::step::{Bundle, Chunk, Interleaved, Plan};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, RwLock};
use warpcheck_ir::{Error, Finding, KernelBuffer, Op, Result, Space, SpecialisedKernel, Target};

pub struct PreparedKernel {
    pub ir: SpecialisedKernel,
    parameters: Vec<Parameter>,
    /// The number of its first own buffer, which is how many the host had when it was specialised.
    pub first_local: usize,
    /// The limits of the chip that it breaks.
    pub past_limits: Vec<Finding>,
    pub claim_rules: ClaimRules,
    pub depends_on_order: bool,
    pub has_tasks: bool,
    /// Whether a launch has shown that [`Instrumentation::assumes_no_poison`] does not suit it.
    pub makes_poison: AtomicBool,
    plans: Mutex<Vec<Arc<Plans>>>,
}

/// The plans for one instrumentation.
pub struct Plans {
    pub instrumentation: Instrumentation,
    pub single: Plan,
    /// The cost of `single`.
    pub cost: Cost,
    pub bundled: Option<Plan>,
}

impl PreparedKernel {
    pub fn new(
        ir: SpecialisedKernel,
        parameters: Vec<Parameter>,
        first_local: usize,
        target: Option<&Target>,
    ) -> PreparedKernel {
        PreparedKernel {
            parameters,
            first_local,
            past_limits: target.map(|target| target.launch_findings(&ir)).unwrap_or_default(),
            claim_rules: ClaimRules::of(&ir),
            depends_on_order: depends_on_order(&ir),
            has_tasks: ir.function.body.any(&|op| matches!(op, Op::Task(_))),
            makes_poison: AtomicBool::new(false),
            plans: Mutex::default(),
            ir,
        }
    }

    pub fn plans(&self, instrumentation: Instrumentation, run: &Run, globals: &[GlobalBuffer]) -> Result<Arc<Plans>> {
        let mut known = self.plans.lock().expect("no thread panics");
        if let Some(plans) = known.iter().find(|plans| plans.instrumentation == instrumentation) {
            return Ok(plans.clone());
        }
        self.check_private_memory_size()?;
        let request = Request {
            function: &self.ir.function,
            kernel: Some(&self.ir),
            parameters: &self.parameters,
            launch: self.ir.geometry,
            bundle: Bundle::SINGLE,
            interleaved: &[],
            globals,
            instrumentation,
            independent_lanes: run.independent_lanes,
        };
        // The screen reports no origins, and must leave no trace in how the exact checks number theirs.
        let unreported = RwLock::<Origins>::default();
        let origins = if instrumentation.undefined == Undefined::InRegisters { &unreported } else { &*run.origins };
        let origins = &mut origins.write().expect("no thread panics");
        let (single, _) = plan(&request, origins);
        let bytes = self.workgroup_bytes(&single);
        let bundled = if self.depends_on_order { None } else { plan_bundles(&request, &single, bytes, origins) };
        let plans = Arc::new(Plans { instrumentation, cost: Cost::of(&single, &instrumentation), single, bundled });
        known.push(plans.clone());
        Ok(plans)
    }

    pub fn first_plans(&self) -> Option<Arc<Plans>> {
        self.plans.lock().expect("no thread panics").first().cloned()
    }

    /// The kernel's own buffers, with how the lanes of a bundle share each.
    fn own_buffers(&self, bundle: Bundle, interleaved: &[Interleaved]) -> impl Iterator<Item = (KernelBuffer, Parts)> {
        let lanes = (self.ir.geometry.threads() * bundle.size) as usize;
        let own = self.ir.buffers.iter().filter(|(_, buffer)| buffer.space != Space::Global);
        own.map(move |(number, buffer)| {
            let parts = bundle.parts(buffer, lanes);
            if interleaved.iter().any(|interleaved| interleaved.buffer == *number) {
                (KernelBuffer { bytes: parts.total(buffer.bytes), ..buffer.clone() }, Parts::WHOLE)
            } else {
                (buffer.clone(), parts)
            }
        })
    }

    pub fn local_buffers(&self, plan: &Plan) -> Result<Vec<LocalBuffer>> {
        let buffers = self.own_buffers(plan.bundle, &plan.interleaved);
        buffers.map(|(buffer, parts)| LocalBuffer::new(&buffer, parts)).collect()
    }

    pub fn local_regions(&self, plan: &Plan) -> Vec<Region> {
        self.own_buffers(plan.bundle, &plan.interleaved).map(|(buffer, parts)| Region::local(&buffer, parts)).collect()
    }

    /// The memory and the registers of one workgroup, or of one bundle.
    pub fn workgroup_bytes(&self, plan: &Plan) -> u64 {
        let memory: u64 = self.own_buffers(plan.bundle, &[]).map(|(buffer, parts)| parts.total(buffer.bytes)).sum();
        memory + (plan.registers.lane_chunks * size_of::<Chunk>()) as u64
    }

    fn check_private_memory_size(&self) -> Result<()> {
        let mut buffers = self.own_buffers(Bundle::SINGLE, &[]);
        let Some((buffer, _)) = buffers.find(|(_, parts)| parts.last_start() > Parts::MAX_START) else { return Ok(()) };
        let message = format!("the threads of a workgroup need more than 1 GiB in all for {}", buffer.name);
        Err(Error::unsupported(message).at(self.ir.span))
    }
}
