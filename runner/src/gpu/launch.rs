//! One launch of a shader: binds its buffers, dispatches its workgroups, and reads its log.

use super::pipeline::Pipeline;
use super::queue::{Queue, Readback};
use super::resident::{ResidentBuffers, STORAGE};
use std::time::{Duration, Instant};
use warpcheck_ir::Result;
use warpcheck_shaders::{Contents, Dispatch, Header, Logged, Member, Shader, Subgroups};
use wgpu::BufferUsages;

const TIMESTAMP_BYTES: u64 = 16;

pub struct Launch<'a> {
    queue: &'a Queue,
    shader: &'a Shader,
    uniforms: wgpu::Buffer,
    /// One for each of the shader's bindings.
    storage: Vec<wgpu::Buffer>,
    /// The copies that it must make, to and from the bindings that are not a resident buffer.
    packed: Vec<Packed>,
    timestamps: Option<wgpu::QuerySet>,
}

struct Packed {
    member: Member,
    resident: wgpu::Buffer,
    binding: wgpu::Buffer,
}

impl<'a> Launch<'a> {
    pub fn bind(queue: &'a Queue, shader: &'a Shader, buffers: &mut ResidentBuffers) -> Result<Launch<'a>> {
        let mut storage = Vec::new();
        let mut packed = Vec::new();
        for binding in &shader.bindings {
            let members = if let Contents::Buffers(members) = &binding.contents { &members[..] } else { &[] };
            // A speculative shader writes to copies, which `finish` commits.
            if let [only] = members
                && !(shader.is_speculative && only.writable)
            {
                storage.push(buffers.bind(queue, only.number));
                continue;
            }
            let binding = queue.allocate(binding.bytes, STORAGE);
            for &member in members {
                packed.push(Packed { member, resident: buffers.bind(queue, member.number), binding: binding.clone() });
            }
            storage.push(binding);
        }
        let mut encoder = queue.encoder();
        for Packed { member, resident, binding } in &packed {
            encoder.copy_buffer_to_buffer(resident, 0, binding, member.offset, resident.size());
        }
        queue.run(encoder, None)?;

        let uniforms = queue.allocate(Dispatch::BYTES as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let timestamps = queue.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
            queue.device.create_query_set(&descriptor)
        });
        Ok(Launch { queue, shader, uniforms, storage, packed, timestamps })
    }

    /// Finds out whether the driver gave the shader other subgroups than it assumes, and changes no buffer. Some
    /// drivers also put off most of their compiling until this first dispatch.
    pub fn dry_run(&self, pipeline: &Pipeline) -> Result<Option<Subgroups>> {
        self.queue.run(self.encode(pipeline, Dispatch::DryRun, 1), None)?;
        Ok(self.log_header()?.contradicted_subgroups())
    }

    /// Runs all workgroups, in short submissions. Gives their time, or `None` if they pass the `timeout`.
    pub fn run(&self, pipeline: &mut Pipeline, timeout: Option<Duration>) -> Result<Option<Duration>> {
        let Shader { workgroups, batch, spins, .. } = *self.shader;
        let start = Instant::now();
        let mut total = Duration::ZERO;
        let mut first = 0;
        while first < workgroups {
            let paced = if spins { workgroups } else { pipeline.pacing.workgroups };
            let count = paced.min(batch).min(workgroups - first);
            let mut encoder = self.encode(pipeline, Dispatch::From { first_workgroup: first }, count);
            let timestamps = self.resolve_timestamps(&mut encoder);
            let submitted = Instant::now();
            let time_left = timeout.map(|timeout| timeout.saturating_sub(start.elapsed()));
            if !self.queue.run(encoder, time_left)? {
                return Ok(None);
            }
            let waited = submitted.elapsed();
            pipeline.pacing.record(count, waited);
            total += self.time_between(timestamps)?.unwrap_or(waited);
            first += count;
        }
        Ok(Some(total))
    }

    /// Reads the log. Unless that voids the run, it also updates the buffers of which the shader had copies.
    pub fn finish(self) -> Result<Logged> {
        let log = &self.shader.log;
        let used_bytes = log.check(&self.log_header()?, self.shader.workgroups)?;

        let mut encoder = self.queue.encoder();
        for Packed { member, resident, binding } in self.packed.iter().filter(|packed| packed.member.writable) {
            encoder.copy_buffer_to_buffer(binding, member.offset, resident, 0, resident.size());
        }
        self.queue.handle.submit([encoder.finish()]);

        if used_bytes == Header::BYTES {
            return Ok(Logged::default());
        }
        Ok(log.read(&self.queue.read(self.log(), used_bytes)?))
    }

    fn log(&self) -> &wgpu::Buffer {
        let position = self.shader.bindings.iter().position(|binding| binding.contents == Contents::Log);
        &self.storage[position.expect("every shader has a log")]
    }

    fn log_header(&self) -> Result<Header> {
        Ok(Header::of(&self.queue.read(self.log(), Header::BYTES)?))
    }

    /// Encodes a dispatch, which must be submitted before the next is encoded.
    fn encode(&self, pipeline: &Pipeline, dispatch: Dispatch, workgroups: u32) -> wgpu::CommandEncoder {
        self.queue.handle.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&dispatch.words()));
        let resources = std::iter::once(&self.uniforms).chain(&self.storage).map(wgpu::Buffer::as_entire_binding);
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let layout = &pipeline.handle.get_bind_group_layout(0);
        let group =
            self.queue.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });

        let mut encoder = self.queue.encoder();
        let timestamp_writes = self.timestamps.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&pipeline.handle);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(workgroups, 1, 1);
        drop(pass);
        encoder
    }

    /// The adapter's clock before and after the dispatch in `encoder`, if it has one.
    fn resolve_timestamps(&self, encoder: &mut wgpu::CommandEncoder) -> Option<Readback> {
        let queries = self.timestamps.as_ref()?;
        let resolved = self.queue.allocate(TIMESTAMP_BYTES, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        encoder.resolve_query_set(queries, 0..2, &resolved, 0);
        Some(self.queue.read_back(encoder, &resolved, TIMESTAMP_BYTES))
    }

    /// `None` if there are no timestamps, or the clock went back.
    fn time_between(&self, timestamps: Option<Readback>) -> Result<Option<Duration>> {
        let Some(timestamps) = timestamps else { return Ok(None) };
        let clock: Vec<u64> = timestamps.contents()?;
        let nanoseconds_per_tick = f64::from(self.queue.handle.get_timestamp_period());
        let ticks = clock[1].checked_sub(clock[0]);
        Ok(ticks.map(|ticks| Duration::from_nanos((ticks as f64 * nanoseconds_per_tick) as u64)))
    }
}
