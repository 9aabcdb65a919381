//! The memory of one launch: what goes to the adapter, and what comes back.

use std::ops::Range;
use warpcheck_ir::{Error, Result, SpecialisedKernel};
use warpcheck_shaders::{Contents, Shader};
use warpcheck_sim::Buffer;
use wgpu::BufferUsages;

const UNIFORM_BYTES: u64 = 16;
const TIMESTAMP_BYTES: u64 = 16;

pub struct LaunchMemory<'a> {
    device: &'a wgpu::Device,
    kernel: &'a SpecialisedKernel,
    shader: &'a Shader,
    queue: &'a wgpu::Queue,
    uniforms: wgpu::Buffer,
    storage: Vec<wgpu::Buffer>,
    timestamps: Option<wgpu::QuerySet>,
}

/// A mappable copy of one binding.
struct Readback<'a> {
    contents: &'a Contents,
    copy: wgpu::Buffer,
}

/// Copies that the host can read, once the work that makes them has ended.
pub struct Download<'a> {
    kernel: &'a SpecialisedKernel,
    bindings: Vec<Readback<'a>>,
}

/// The adapter's clock before and after a dispatch, which the host can read once that has ended.
pub struct Timestamps(wgpu::Buffer);

impl<'a> LaunchMemory<'a> {
    pub fn bind_group_layout(device: &wgpu::Device, shader: &Shader) -> wgpu::BindGroupLayout {
        let storage = shader.bindings.iter().map(|it| wgpu::BufferBindingType::Storage { read_only: !it.writable });
        let entries: Vec<_> = (0..)
            .zip(std::iter::once(wgpu::BufferBindingType::Uniform).chain(storage))
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
                count: None,
            })
            .collect();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn upload(
        device: &'a wgpu::Device,
        queue: &'a wgpu::Queue,
        kernel: &'a SpecialisedKernel,
        shader: &'a Shader,
        buffers: &[&mut Buffer],
    ) -> LaunchMemory<'a> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let storage: Vec<_> = shader.bindings.iter().map(|binding| allocate(device, binding.bytes, usage)).collect();
        for (binding, storage) in shader.bindings.iter().zip(&storage) {
            let Contents::Buffers(members) = &binding.contents else { continue };
            for &(position, offset) in members {
                // A copy takes whole words.
                let (words, rest) = buffers[position].bytes().as_chunks::<4>();
                let mut last = [0; 4];
                last[..rest.len()].copy_from_slice(rest);
                queue.write_buffer(storage, offset, words.as_flattened());
                queue.write_buffer(storage, offset + 4 * words.len() as u64, &last[..rest.len().next_multiple_of(4)]);
            }
        }

        let uniforms = allocate(device, UNIFORM_BYTES, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let timestamps = device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 })
        });
        LaunchMemory { device, queue, kernel, shader, uniforms, storage, timestamps }
    }

    /// Encodes a dispatch of `workgroups`, which must be submitted before the next is encoded.
    pub fn dispatch(
        &self,
        pipeline: &wgpu::ComputePipeline,
        workgroups: Range<u32>,
    ) -> (wgpu::CommandEncoder, Option<Timestamps>) {
        self.queue.write_buffer(&self.uniforms, 0, &workgroups.start.to_le_bytes());
        let resources = std::iter::once(&self.uniforms).chain(&self.storage).map(wgpu::Buffer::as_entire_binding);
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let layout = pipeline.get_bind_group_layout(0);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let timestamp_writes = self.timestamps.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(workgroups.len() as u32, 1, 1);
        drop(pass);
        let timestamps = self.timestamps.as_ref().map(|queries| {
            let resolved = allocate(self.device, TIMESTAMP_BYTES, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
            encoder.resolve_query_set(queries, 0..2, &resolved, 0);
            Timestamps(self.readable(&mut encoder, &resolved))
        });
        (encoder, timestamps)
    }

    pub fn download(&self) -> (wgpu::CommandEncoder, Download<'a>) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let bindings = (self.shader.bindings.iter().zip(&self.storage))
            .filter(|(binding, _)| binding.writable && binding.contents != Contents::Scratch)
            .map(|(binding, storage)| Readback {
                contents: &binding.contents,
                copy: self.readable(&mut encoder, storage),
            })
            .collect();
        (encoder, Download { kernel: self.kernel, bindings })
    }

    /// A copy of `buffer`, which is mapped once the work of `encoder` has ended.
    fn readable(&self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer) -> wgpu::Buffer {
        let copy = allocate(self.device, buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None);
        // A mapping that fails is an error when it is read.
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., |_| {});
        copy
    }
}

impl Timestamps {
    /// The ticks between the two, unless the clock went back.
    pub fn ticks(&self) -> Result<Option<u64>> {
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&view(&self.0)?);
        Ok(end.checked_sub(start))
    }
}

impl Download<'_> {
    pub fn log(&self) -> Result<Vec<u32>> {
        let log = self.bindings.iter().find(|binding| *binding.contents == Contents::Log).expect("always bound");
        Ok(view(&log.copy)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }

    /// Updates the buffers that the kernel may have written.
    pub fn copy_to(&self, buffers: &mut [&mut Buffer]) -> Result<()> {
        for Readback { contents, copy } in &self.bindings {
            let Contents::Buffers(members) = contents else { continue };
            let view = view(copy)?;
            for &(position, offset) in members.iter().filter(|(at, _)| self.kernel.buffers[*at].1.usage.writes()) {
                let bytes = buffers[position].bytes_mut();
                bytes.copy_from_slice(&view[offset as usize..][..bytes.len()]);
            }
        }
        Ok(())
    }
}

fn allocate(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

fn view(buffer: &wgpu::Buffer) -> Result<wgpu::BufferView> {
    buffer
        .get_mapped_range(..)
        .map_err(|error| Error::unsupported(format!("cannot read the adapter's results: {error}")))
}
