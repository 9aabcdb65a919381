//! Compiles and runs launches on an adapter.

use super::Adapter;
use super::transfer::LaunchMemory;
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use warpcheck_ir::{Error, Finding, FindingKind, Result, SpecialisedKernel};
use warpcheck_shaders::{Capabilities, Logged, Shader};
use warpcheck_sim::{Buffer, Device, Launched};

/// An open adapter.
pub struct Gpu {
    /// What shaders may rely on. It starts as all that the adapter can do.
    pub capabilities: Capabilities,
    /// How long one launch may take before it counts as a hang.
    pub timeout: Option<Duration>,
    adapter: Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The first thing that went wrong in wgpu. Nothing that the device gives after it can be trusted.
    failure: Arc<OnceLock<String>>,
    pipelines: FxHashMap<String, wgpu::ComputePipeline>,
    timing: GpuTiming,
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
    /// Opens the adapter that [`Adapter::choose`] picks.
    pub fn open(name: Option<&str>) -> Result<Gpu> {
        let adapter = Adapter::choose(name)?;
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
        let on_loss = failure.clone();
        device.set_device_lost_callback(move |_, why| _ = on_loss.set(format!("the device was lost: {why}")));
        Ok(Gpu {
            capabilities: adapter.capabilities(),
            timeout: None,
            adapter,
            device,
            queue,
            failure,
            pipelines: FxHashMap::default(),
            timing: GpuTiming::default(),
        })
    }

    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// The time of the launches since the last call.
    pub fn take_timing(&mut self) -> GpuTiming {
        std::mem::take(&mut self.timing)
    }

    fn check_failure(&self) -> Result<()> {
        match self.failure.get() {
            Some(why) => Err(Error::unsupported(format!("{} failed: {}", self.adapter.name(), why.trim()))),
            None => Ok(()),
        }
    }

    fn pipeline(&mut self, shader: &Shader) -> Result<wgpu::ComputePipeline> {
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
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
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
        self.pipelines.insert(shader.wgsl.clone(), pipeline.clone());
        Ok(pipeline)
    }

    /// Returns whether the work ended within `timeout`.
    fn submit_and_wait(&self, encoder: Option<wgpu::CommandEncoder>, timeout: Option<Duration>) -> Result<bool> {
        self.queue.submit(encoder.map(wgpu::CommandEncoder::finish));
        let polled = self.device.poll(wgpu::PollType::Wait { submission_index: None, timeout });
        self.check_failure()?;
        Ok(polled.is_ok())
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

    fn run(&mut self, kernel: &SpecialisedKernel, buffers: &mut [&mut Buffer]) -> Result<Launched> {
        let mut lap = stopwatch();
        let shader = warpcheck_shaders::write(kernel, &self.capabilities, "")?;
        let pipeline = self.pipeline(&shader)?;
        self.timing.compile += lap();

        let memory = LaunchMemory::upload(&self.device, &self.queue, kernel, &shader, buffers);
        self.submit_and_wait(None, None)?;
        self.timing.transfer += lap();

        self.submit_and_wait(Some(memory.warm_up(&pipeline)), None)?;
        self.timing.compile += lap();

        if !self.submit_and_wait(Some(memory.dispatch(&pipeline)), self.timeout)? {
            return Ok(self.abandon(kernel));
        }
        let waited = lap();

        let (encoder, download) = memory.download();
        self.submit_and_wait(Some(encoder), None)?;
        let Logged { printed, findings } = shader.log.read(&download.log()?)?;
        download.copy_to(buffers)?;
        let tick = Duration::from_secs(1).mul_f32(self.queue.get_timestamp_period());
        let measured = download.ticks()?.map(|ticks| tick.mul_f64(ticks as f64 * 1e-9));
        self.timing.kernel += measured.unwrap_or(waited);
        self.timing.transfer += lap();
        Ok(Launched { printed, findings })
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
