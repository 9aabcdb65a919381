//! Finds adapters, and says what each can do.

use std::fmt;
use warpcheck_ir::{Error, Result};
use warpcheck_shaders::Capabilities;
use wgpu::{CooperativeScalarType, DeviceType, Features};

/// A GPU, or a driver that acts as one.
#[derive(Clone, Debug)]
pub struct Adapter {
    pub(super) handle: wgpu::Adapter,
    info: wgpu::AdapterInfo,
}

/// Every adapter of this machine, the one to prefer first. It is an error if there is none.
pub fn adapters() -> Result<Vec<Adapter>> {
    let flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let handles = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    let mut adapters: Vec<_> = handles.into_iter().map(|handle| Adapter { info: handle.get_info(), handle }).collect();
    adapters.sort_by_key(|adapter| match adapter.info.device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    if adapters.is_empty() {
        return Err(Error::unsupported("no GPU adapter was found")
            .hint("install your GPU's Vulkan driver, or the software one (Debian and Ubuntu: mesa-vulkan-drivers)")
            .hint("the simulator needs no adapter"));
    }
    Ok(adapters)
}

impl Adapter {
    /// The best adapter whose description holds `name`, in any case.
    pub fn choose(name: Option<&str>) -> Result<Adapter> {
        let all = adapters()?;
        let name = name.unwrap_or_default();
        let chosen = all.iter().find(|adapter| adapter.to_string().to_lowercase().contains(&name.to_lowercase()));
        chosen.cloned().ok_or_else(|| {
            let error = Error::invalid(format!("no adapter is named `{name}`"));
            all.iter().fold(error, |error, adapter| error.hint(format!("there is {adapter}")))
        })
    }

    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Whether it runs on the CPU, so that its times say nothing of a GPU's.
    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    /// The features that shaders and timing use, as far as it has them.
    pub(super) fn features(&self) -> Features {
        self.handle.features()
            & (Features::SUBGROUP
                | Features::SHADER_INT64
                | Features::SHADER_INT64_ATOMIC_ALL_OPS
                | Features::SHADER_F64
                | Features::SHADER_F16
                | Features::SHADER_FLOAT32_ATOMIC
                | Features::EXPERIMENTAL_COOPERATIVE_MATRIX
                | Features::TIMESTAMP_QUERY)
    }

    /// The side of its square cooperative matrices of `f16` with sums in `f32`.
    pub fn matrix_size(&self) -> Option<u32> {
        let features = self.features();
        let matrices = self.handle.cooperative_matrix_properties().into_iter().filter(|matrix| {
            features.contains(Features::EXPERIMENTAL_COOPERATIVE_MATRIX | Features::SHADER_F16)
                && (matrix.ab_type, matrix.cr_type) == (CooperativeScalarType::F16, CooperativeScalarType::F32)
                && [matrix.n_size, matrix.k_size] == [matrix.m_size; 2]
        });
        matrices.map(|matrix| matrix.m_size).max()
    }

    /// What it reports, and for floats only what the APIs promise. [`super::Gpu::open`] finds out the rest.
    pub fn capabilities(&self) -> Capabilities {
        let features = self.features();
        let limits = self.handle.limits();
        // Where the driver chooses from a range, this is a first guess, which the shaders check.
        let likely_subgroup_size = 32.min(self.info.subgroup_max_size).max(self.info.subgroup_min_size);
        Capabilities {
            subgroup_size: features.contains(Features::SUBGROUP).then_some(likely_subgroup_size),
            // A CPU gains nothing from them, and would do each product once for each of its narrow subgroups.
            matrix_size: self.matrix_size().filter(|_| !self.is_software()),
            vector_matrix_loads: self.info.backend == wgpu::Backend::Vulkan,
            expands_matrices: self.is_software(),
            exact_matrix_sums: false,
            bf16_matrices: false,
            i64: features.contains(Features::SHADER_INT64),
            i64_atomics: features.contains(Features::SHADER_INT64_ATOMIC_ALL_OPS),
            f64: features.contains(Features::SHADER_F64),
            f32_atomics: features.contains(Features::SHADER_FLOAT32_ATOMIC),
            flushes_f16: true,
            flushes_f32: true,
            flushes_f64: true,
            rounds_correctly: false,
            rounds_f64_correctly: false,
            fuses: false,
            threads: limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x),
            workgroups: limits.max_compute_workgroups_per_dimension,
            workgroup_bytes: limits.max_compute_workgroup_storage_size.into(),
            storage_bindings: limits.max_storage_buffers_per_shader_stage,
            binding_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
        }
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_software() { "software, on the CPU" } else { "hardware" };
        let wgpu::AdapterInfo { name, backend, driver_info, .. } = &self.info;
        write!(f, "{name} [{kind}; {backend}; driver {driver_info}]")
    }
}
