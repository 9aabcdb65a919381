//! Compiles a shader for an adapter.

use super::pacing::Pacing;
use super::queue::Queue;
use warpcheck_ir::{Error, Result};
use warpcheck_shaders::Shader;

pub struct Pipeline {
    pub handle: wgpu::ComputePipeline,
    pub pacing: Pacing,
}

impl Pipeline {
    pub fn compile(queue: &Queue, shader: &Shader) -> Result<Pipeline> {
        let device = &queue.device;
        let source = wgpu::ShaderSource::Wgsl(shader.wgsl.as_str().into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let messages = pollster::block_on(module.get_compilation_info()).messages;
        if let Some(error) = messages.iter().find(|it| it.message_type == wgpu::CompilationMessageType::Error) {
            return Err(Error::unsupported(format!("wgpu rejects this kernel's shader: {}", error.message.trim())));
        }
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&bind_group_layout(device, shader))],
            ..Default::default()
        });
        let handle = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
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
        queue.check_failure()?;
        Ok(Pipeline { handle, pacing: Pacing::default() })
    }
}

fn bind_group_layout(device: &wgpu::Device, shader: &Shader) -> wgpu::BindGroupLayout {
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
