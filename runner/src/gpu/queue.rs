//! An open device's queue, with every way in which wgpu reports a failure turned into an error.

use super::Adapter;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use warpcheck_ir::{Error, Result};
use wgpu::BufferUsages;

pub struct Queue {
    pub adapter: Adapter,
    pub device: wgpu::Device,
    pub handle: wgpu::Queue,
    /// The first thing that went wrong in wgpu. Nothing that the device gives after it can be trusted.
    failure: Arc<OnceLock<String>>,
    /// Why the device was lost. It outranks `failure`, which may be a consequence that wgpu reported sooner.
    loss: Arc<OnceLock<String>>,
}

/// A copy that the host can read, once the work that makes it has ended.
pub struct Readback(wgpu::Buffer);

impl Queue {
    pub fn open(adapter: Adapter) -> Result<Queue> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features(),
            required_limits: adapter.handle.limits(),
            // SAFETY: this only admits cooperative matrices. The shaders use them with a whole subgroup, in a shape
            // that the adapter lists, on aligned tiles that lie within their arrays.
            #[expect(unsafe_code)]
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        };
        let (device, handle) = pollster::block_on(adapter.handle.request_device(&descriptor))
            .map_err(|error| Error::unsupported(format!("cannot open {adapter}: {error}")))?;

        let failure = Arc::new(OnceLock::new());
        let on_error = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        let loss = Arc::new(OnceLock::new());
        let on_loss = loss.clone();
        device.set_device_lost_callback(move |_, why| _ = on_loss.set(format!("the device was lost: {why}")));
        Ok(Queue { adapter, device, handle, failure, loss })
    }

    pub fn check_failure(&self) -> Result<()> {
        match self.loss.get().or(self.failure.get()) {
            Some(why) => Err(Error::unsupported(format!("{} failed: {}", self.adapter.name(), why.trim()))),
            None => Ok(()),
        }
    }

    /// Leaks the device: a running shader cannot be stopped, and closing would wait for it.
    pub fn abandon(&self) {
        std::mem::forget((self.device.clone(), self.handle.clone()));
        _ = self.failure.set("an earlier kernel is still running on it".into());
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// A buffer of zeros.
    pub fn allocate(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Submits the work, and returns whether it ended within `timeout`.
    pub fn run(&self, encoder: wgpu::CommandEncoder, timeout: Option<Duration>) -> Result<bool> {
        self.handle.submit([encoder.finish()]);
        // wgpu panics if the device is lost during the wait.
        let wait = wgpu::PollType::Wait { submission_index: None, timeout };
        let polled = catch_unwind(AssertUnwindSafe(|| self.device.poll(wait)));
        if polled.is_err() {
            _ = self.loss.set("the device was lost".into());
        }
        self.check_failure()?;
        Ok(matches!(polled, Ok(Ok(_))))
    }

    /// Encodes a copy of the first `bytes` of `buffer`.
    pub fn read_back(&self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer, bytes: u64) -> Readback {
        let copy = self.allocate(bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, bytes);
        // A mapping that fails is an error when it is read.
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., |_| {});
        Readback(copy)
    }

    /// The first `bytes` of `buffer`, after all the work so far.
    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, bytes: u64) -> Result<Vec<T>> {
        let mut encoder = self.encoder();
        let readback = self.read_back(&mut encoder, buffer, bytes);
        self.run(encoder, None)?;
        readback.contents()
    }
}

impl Readback {
    pub fn contents<T: bytemuck::Pod>(&self) -> Result<Vec<T>> {
        let view = self.0.get_mapped_range(..);
        let view = view.map_err(|error| Error::unsupported(format!("cannot read the adapter's results: {error}")))?;
        Ok(bytemuck::pod_collect_to_vec(&view))
    }
}
