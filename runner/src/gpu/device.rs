//! Runs a program's launches on an adapter.

use super::launch::Launch;
use super::pipeline::Pipeline;
use super::queue::Queue;
use super::resident::ResidentBuffers;
use super::{Adapter, matrix_probe, overrides, probe};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::time::{Duration, Instant};
use warpcheck_ir::{Finding, FindingKind, Op, Result, SpecialisedKernel, Type};
use warpcheck_shaders::{Capabilities, Logged, Subgroups};
use warpcheck_sim::{Device, Launched};

/// An open adapter.
pub struct Gpu {
    /// What shaders may rely on. It starts as all that the adapter was found to do.
    pub capabilities: Capabilities,
    /// How long one launch may take before it counts as a hang.
    pub timeout: Option<Duration>,
    queue: Queue,
    buffers: ResidentBuffers,
    /// By their WGSL: the pipeline if it passed a dry run, and else the subgroups that the dry run met.
    pipelines: FxHashMap<String, std::result::Result<Pipeline, Subgroups>>,
    timing: GpuTiming,
    has_probed_matrices: bool,
}

/// How one shader for a launch fared.
enum Attempt {
    Ran(Launched),
    /// It assumed other subgroups than it got, and the buffers are as they were.
    Contradicted(Subgroups),
}

/// Where the time of some launches went.
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuTiming {
    pub compile: Duration,
    pub transfer: Duration,
    /// By the adapter's own clock, where it has one.
    pub kernel: Duration,
}

impl Gpu {
    /// Opens the adapter that [`Adapter::choose`] picks, and probes what it does not report.
    pub fn open(name: Option<&str>) -> Result<Gpu> {
        let adapter = Adapter::choose(name)?;
        let reported = overrides::capabilities(&adapter)?;
        let mut gpu = Gpu {
            capabilities: probe::trusting(reported),
            timeout: None,
            queue: Queue::open(adapter)?,
            buffers: ResidentBuffers::default(),
            pipelines: FxHashMap::default(),
            timing: GpuTiming::default(),
            has_probed_matrices: false,
        };
        let probed = probe::floats(&mut gpu, reported)?;
        // The probe's launch has corrected the subgroup size, as any launch does.
        gpu.capabilities = Capabilities { subgroup_size: gpu.capabilities.subgroup_size, ..probed };
        gpu.take_timing();
        Ok(gpu)
    }

    /// Finds out, once, whether cooperative matrices can serve integers and `bf16`. It is put off until a kernel asks,
    /// so that other kernels do not depend on this experimental feature of wgpu.
    pub fn probe_matrices(&mut self) -> Result<()> {
        if self.capabilities.matrix_size.is_none() || self.has_probed_matrices {
            return Ok(());
        }
        self.has_probed_matrices = true;
        let timing = self.take_timing();
        self.capabilities.exact_matrix_sums = true;
        self.capabilities.bf16_matrices = true;
        let integers = matrix_probe::sums_are_exact(self, Type::I32);
        let bf16 = matrix_probe::sums_are_exact(self, Type::BF16);
        self.capabilities.exact_matrix_sums = matches!(integers, Ok(true));
        self.capabilities.bf16_matrices &= matches!(bf16, Ok(true));
        self.timing = timing;
        integers.and(bf16).map(drop)
    }

    /// Destroys the device, as a reset by its driver would. Every launch fails from then on.
    pub fn destroy(&self) {
        self.queue.device.destroy();
    }

    pub fn adapter(&self) -> &Adapter {
        &self.queue.adapter
    }

    /// The time of the launches since the last call.
    pub fn take_timing(&mut self) -> GpuTiming {
        std::mem::take(&mut self.timing)
    }

    /// wgpu cannot ask for a subgroup size, and a driver may choose one for each shader. So a shader assumes the size
    /// that was last seen. If it is wrong, a second assumes the size that the first got, and a third uses no subgroups.
    fn run(&mut self, kernel: &SpecialisedKernel) -> Result<Launched> {
        self.queue.check_failure()?;
        let function = &kernel.function;
        let needs_probe = |input| matches!(function.type_of(input), Type::Int(_) | Type::BF16);
        if function.body.any(&|op| matches!(op, Op::Matrix(op) if needs_probe(op.a[0]))) {
            self.probe_matrices()?;
        }
        for _ in 0..2 {
            self.capabilities.subgroup_size = match self.attempt(kernel, self.capabilities)? {
                Attempt::Ran(launched) => return Ok(launched),
                Attempt::Contradicted(Subgroups::OtherSize(size)) => Some(size),
                Attempt::Contradicted(Subgroups::OutOfOrder) => None,
            };
        }
        match self.attempt(kernel, Capabilities { subgroup_size: None, ..self.capabilities })? {
            Attempt::Ran(launched) => Ok(launched),
            Attempt::Contradicted(subgroups) => Err(subgroups.error()),
        }
    }

    fn attempt(&mut self, kernel: &SpecialisedKernel, capabilities: Capabilities) -> Result<Attempt> {
        let mut lap = stopwatch();
        let shader = warpcheck_shaders::write(kernel, &capabilities, "")?;
        self.timing.compile += lap();

        let launch = Launch::bind(&self.queue, &shader, &mut self.buffers)?;
        self.timing.transfer += lap();

        let compiled = match self.pipelines.entry(shader.wgsl.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let pipeline = Pipeline::compile(&self.queue, &shader)?;
                new.insert(launch.dry_run(&pipeline)?.map_or(Ok(pipeline), Err))
            }
        };
        self.timing.compile += lap();
        let pipeline = match compiled {
            Ok(pipeline) => pipeline,
            Err(subgroups) => return Ok(Attempt::Contradicted(*subgroups)),
        };

        let Some(took) = launch.run(pipeline, self.timeout)? else { return Ok(Attempt::Ran(self.abandon(kernel))) };
        self.timing.kernel += took;
        lap();

        let logged = launch.finish();
        self.timing.transfer += lap();
        if logged.is_err() && shader.is_speculative {
            // Later launches are likely to have such numbers too.
            self.capabilities.bf16_matrices = false;
            return self.attempt(kernel, Capabilities { bf16_matrices: false, ..capabilities });
        }
        let Logged { printed, findings } = logged?;
        Ok(Attempt::Ran(Launched { printed, findings }))
    }

    /// Reports a hang. The buffers on the adapter cannot be read while the shader runs, so they are given up.
    fn abandon(&mut self, kernel: &SpecialisedKernel) -> Launched {
        self.queue.abandon();
        self.buffers = ResidentBuffers::default();
        let message = format!("`{}` did not end on {} before the timeout", kernel.name, self.adapter().name());
        Launched {
            findings: vec![Finding::new(FindingKind::Hang, message).label(kernel.span, "")],
            ..Default::default()
        }
    }
}

impl Device for Gpu {
    fn upload(&mut self, number: u32, bytes: Vec<u8>) {
        self.buffers.insert(number, bytes);
    }

    fn launch(&mut self, kernel: &SpecialisedKernel) -> Result<Launched> {
        if kernel.geometry.workgroups() == 0 || kernel.geometry.threads() == 0 {
            return Ok(Launched::default());
        }
        self.run(kernel).map_err(|error| error.at(kernel.span))
    }

    fn download(&mut self, number: u32) -> Result<Option<Vec<u8>>> {
        let start = Instant::now();
        let bytes = self.buffers.read(&self.queue, number);
        self.timing.transfer += start.elapsed();
        bytes
    }

    fn release(&mut self, number: u32) {
        self.buffers.remove(number);
    }
}

/// Each call gives the time since the one before.
fn stopwatch() -> impl FnMut() -> Duration {
    let mut last = Instant::now();
    move || std::mem::replace(&mut last, Instant::now()).elapsed()
}
