//! Compiles and runs launches on an adapter.

use super::pacing::Pacing;
use super::transfer::LaunchMemory;
use super::{Adapter, overrides, probe};
use rustc_hash::FxHashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use warpcheck_ir::{Error, Finding, FindingKind, Result, SpecialisedKernel};
use warpcheck_shaders::{Capabilities, Log, Logged, Shader, Subgroups};
use warpcheck_sim::{Buffer, Device, Launched};

/// An open adapter.
pub struct Gpu {
    /// What shaders may rely on. It starts as all that the adapter was found to do.
    pub capabilities: Capabilities,
    /// How long one launch may take before it counts as a hang.
    pub timeout: Option<Duration>,
    adapter: Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The first thing that went wrong in wgpu. Nothing that the device gives after it can be trusted.
    failure: Arc<OnceLock<String>>,
    /// Why the device was lost. It outranks `failure`, which may be a consequence that wgpu reported sooner.
    loss: Arc<OnceLock<String>>,
    /// By their WGSL.
    pipelines: FxHashMap<String, Pipeline>,
    timing: GpuTiming,
}

#[derive(Clone)]
struct Pipeline {
    handle: wgpu::ComputePipeline,
    pacing: Pacing,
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
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features(),
            required_limits: adapter.handle.limits(),
            // SAFETY: this only admits cooperative matrices. The shaders use them with a whole subgroup, in a shape
            // that the adapter lists, on aligned tiles that lie within their arrays.
            #[expect(unsafe_code)]
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.handle.request_device(&descriptor))
            .map_err(|error| Error::unsupported(format!("cannot open {adapter}: {error}")))?;

        let failure = Arc::new(OnceLock::new());
        let on_error = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        let loss = Arc::new(OnceLock::new());
        let on_loss = loss.clone();
        device.set_device_lost_callback(move |_, why| _ = on_loss.set(format!("the device was lost: {why}")));
        let mut gpu = Gpu {
            capabilities: probe::trusting(reported),
            timeout: None,
            adapter,
            device,
            queue,
            failure,
            loss,
            pipelines: FxHashMap::default(),
            timing: GpuTiming::default(),
        };
        let probed = probe::floats(&mut gpu, reported)?;
        // The probe's launch has corrected the subgroup size, as any launch does.
        gpu.capabilities = Capabilities { subgroup_size: gpu.capabilities.subgroup_size, ..probed };
        gpu.take_timing();
        Ok(gpu)
    }

    /// Destroys the device, as a reset by its driver would. Every launch fails from then on.
    pub fn destroy(&self) {
        self.device.destroy();
    }

    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// The time of the launches since the last call.
    pub fn take_timing(&mut self) -> GpuTiming {
        std::mem::take(&mut self.timing)
    }

    fn check_failure(&self) -> Result<()> {
        match self.loss.get().or(self.failure.get()) {
            Some(why) => Err(Error::unsupported(format!("{} failed: {}", self.adapter.name(), why.trim()))),
            None => Ok(()),
        }
    }

    fn pipeline(&mut self, shader: &Shader) -> Result<Pipeline> {
        if let Some(pipeline) = self.pipelines.get(&shader.wgsl) {
            return Ok(pipeline.clone());
        }
        let source = wgpu::ShaderSource::Wgsl(shader.wgsl.as_str().into());
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let messages = pollster::block_on(module.get_compilation_info()).messages;
        if let Some(error) = messages.iter().find(|it| it.message_type == wgpu::CompilationMessageType::Error) {
            return Err(Error::unsupported(format!("wgpu rejects this kernel's shader: {}", error.message.trim())));
        }
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&LaunchMemory::bind_group_layout(&self.device, shader))],
            ..Default::default()
        });
        let handle = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        self.check_failure()?;
        let pipeline = Pipeline { handle, pacing: Pacing::default() };
        self.pipelines.insert(shader.wgsl.clone(), pipeline.clone());
        Ok(pipeline)
    }

    /// Returns whether the work ended within `timeout`.
    fn submit_and_wait(&self, encoder: Option<wgpu::CommandEncoder>, timeout: Option<Duration>) -> Result<bool> {
        self.queue.submit(encoder.map(wgpu::CommandEncoder::finish));
        // wgpu panics if the device is lost during the wait.
        let wait = wgpu::PollType::Wait { submission_index: None, timeout };
        let polled = catch_unwind(AssertUnwindSafe(|| self.device.poll(wait)));
        if polled.is_err() {
            _ = self.loss.set("the device was lost".into());
        }
        self.check_failure()?;
        Ok(matches!(polled, Ok(Ok(_))))
    }

    /// Reports a hang, and leaks the device: a running shader cannot be stopped, and closing would wait for it.
    fn abandon(&self, kernel: &SpecialisedKernel) -> Launched {
        std::mem::forget((self.device.clone(), self.queue.clone()));
        _ = self.failure.set("an earlier kernel is still running on it".into());
        let message = format!("`{}` did not end on {} before the timeout", kernel.name, self.adapter.name());
        Launched {
            findings: vec![Finding::new(FindingKind::Hang, message).label(kernel.span, "")],
            ..Default::default()
        }
    }

    /// wgpu cannot ask for a subgroup size, and a driver may choose one for each shader. So a shader assumes the size
    /// that was last seen. If it is wrong, a second assumes the size that the first got, and a third uses no subgroups.
    fn run(&mut self, kernel: &SpecialisedKernel, buffers: &mut [&mut Buffer]) -> Result<Launched> {
        for _ in 0..2 {
            self.capabilities.subgroup_size = match self.attempt(kernel, buffers, self.capabilities)? {
                Attempt::Ran(launched) => return Ok(launched),
                Attempt::Contradicted(Subgroups::OtherSize(size)) => Some(size),
                Attempt::Contradicted(Subgroups::OutOfOrder) => None,
            };
        }
        match self.attempt(kernel, buffers, Capabilities { subgroup_size: None, ..self.capabilities })? {
            Attempt::Ran(launched) => Ok(launched),
            Attempt::Contradicted(_) => Err(Error::unsupported("the adapter corrupted the shader's log")),
        }
    }

    fn attempt(
        &mut self,
        kernel: &SpecialisedKernel,
        buffers: &mut [&mut Buffer],
        capabilities: Capabilities,
    ) -> Result<Attempt> {
        let mut lap = stopwatch();
        let shader = warpcheck_shaders::write(kernel, &capabilities, "")?;
        let mut pipeline = self.pipeline(&shader)?;
        self.timing.compile += lap();

        let memory = LaunchMemory::upload(&self.device, &self.queue, kernel, &shader, buffers);
        self.submit_and_wait(None, None)?;
        self.timing.transfer += lap();

        // Some drivers put off most of their compiling until the first dispatch.
        let (warm_up, _) = memory.dispatch(&pipeline.handle, 0..0);
        self.submit_and_wait(Some(warm_up), None)?;
        self.timing.compile += lap();

        let workgroups = kernel.geometry.workgroups();
        let Some(took) = self.dispatch_all(&memory, &mut pipeline, &shader, workgroups as u32)? else {
            return Ok(Attempt::Ran(self.abandon(kernel)));
        };
        self.pipelines.insert(shader.wgsl.clone(), pipeline);
        lap();

        let (encoder, download) = memory.download();
        self.submit_and_wait(Some(encoder), None)?;
        let log = download.log()?;
        if let Some(subgroups) = Log::contradicted_subgroups(&log) {
            return Ok(Attempt::Contradicted(subgroups));
        }
        let Logged { printed, findings } = shader.log.read(&log, workgroups)?;
        download.copy_to(buffers)?;
        self.timing.kernel += took;
        self.timing.transfer += lap();
        Ok(Attempt::Ran(Launched { printed, findings }))
    }

    /// Runs the workgroups in short submissions. Gives their time, or `None` if they pass the timeout.
    fn dispatch_all(
        &self,
        memory: &LaunchMemory,
        pipeline: &mut Pipeline,
        shader: &Shader,
        workgroups: u32,
    ) -> Result<Option<Duration>> {
        let start = Instant::now();
        let nanoseconds_per_tick = f64::from(self.queue.get_timestamp_period());
        let mut total = Duration::ZERO;
        let mut first = 0;
        while first < workgroups {
            let paced = if shader.spins { workgroups } else { pipeline.pacing.workgroups };
            let count = paced.min(shader.batch).min(workgroups - first);
            let (encoder, timestamps) = memory.dispatch(&pipeline.handle, first..first + count);
            let submitted = Instant::now();
            let time_left = self.timeout.map(|timeout| timeout.saturating_sub(start.elapsed()));
            if !self.submit_and_wait(Some(encoder), time_left)? {
                return Ok(None);
            }
            let waited = submitted.elapsed();
            pipeline.pacing.record(count, waited);
            let ticks = timestamps.map(|timestamps| timestamps.ticks()).transpose()?.flatten();
            total += ticks.map_or(waited, |ticks| Duration::from_nanos((ticks as f64 * nanoseconds_per_tick) as u64));
            first += count;
        }
        Ok(Some(total))
    }
}

impl Device for Gpu {
    fn launch(&mut self, kernel: &SpecialisedKernel, buffers: &mut [&mut Buffer]) -> Result<Launched> {
        if kernel.geometry.workgroups() == 0 || kernel.geometry.threads() == 0 {
            return Ok(Launched::default());
        }
        self.check_failure().and_then(|()| self.run(kernel, buffers)).map_err(|error| error.at(kernel.span))
    }
}

/// Each call gives the time since the one before.
fn stopwatch() -> impl FnMut() -> Duration {
    let mut last = Instant::now();
    move || std::mem::replace(&mut last, Instant::now()).elapsed()
}
