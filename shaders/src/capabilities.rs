//! What an adapter can do, as far as it changes the shader.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The size of its subgroups, if it has subgroup ops. A driver may choose another for each shader, so the shader
    /// checks: see [`crate::Header::contradicted_subgroups`].
    pub subgroup_size: Option<u32>,
    /// The side length of its square cooperative matrices of `f16` with sums in `f32`.
    pub matrix_size: Option<u32>,
    /// Whether they can be loaded from an array of vectors, as on Vulkan and not on Metal.
    pub vector_matrix_loads: bool,
    /// Whether its compiler expands their products into plain arithmetic, as a software adapter's does.
    pub expands_matrices: bool,
    /// Whether their sums of products of 8-bit integers are exact.
    pub exact_matrix_sums: bool,
    /// Whether to try `bf16` inputs in them. It takes exact sums of products of `f16` subnormals. The shader is then
    /// [speculative](crate::Shader::is_speculative).
    pub bf16_matrices: bool,
    pub i64: bool,
    pub i64_atomics: bool,
    pub f64: bool,
    /// Whether it can add to an `f32` in storage atomically.
    pub f32_atomics: bool,
    /// Whether its arithmetic flushes subnormals to zero, in each type. For `f16` it is the conversion to `f32`.
    pub flushes_f16: bool,
    pub flushes_f32: bool,
    pub flushes_f64: bool,
    /// Whether its `f32` quotients and square roots are correctly rounded.
    pub rounds_correctly: bool,
    /// Whether its `f64` quotients and square roots are.
    pub rounds_f64_correctly: bool,
    /// Whether its `fma` rounds once.
    pub fuses: bool,
    /// The most threads in a workgroup.
    pub threads: u32,
    /// The most workgroups in one dispatch.
    pub workgroups: u32,
    /// The size of its workgroup memory.
    pub workgroup_bytes: u64,
    /// The most storage buffers that a shader may bind.
    pub storage_bindings: u32,
    /// The largest storage buffer that it can bind.
    pub binding_bytes: u64,
}

impl Capabilities {
    /// What nearly every desktop GPU can do.
    pub const PORTABLE: Capabilities = Capabilities {
        subgroup_size: None,
        matrix_size: None,
        vector_matrix_loads: false,
        expands_matrices: false,
        exact_matrix_sums: false,
        bf16_matrices: false,
        i64: true,
        i64_atomics: true,
        f64: true,
        f32_atomics: false,
        flushes_f16: false,
        flushes_f32: true,
        flushes_f64: false,
        rounds_correctly: false,
        rounds_f64_correctly: true,
        fuses: true,
        threads: 1024,
        workgroups: 65_535,
        workgroup_bytes: 32 << 10,
        storage_bindings: 8,
        binding_bytes: (2 << 30) - 16,
    };

    /// Whether shaders can work in `f64`. The routines for it take its bits as a `u64`.
    pub fn has_usable_f64(&self) -> bool {
        self.f64 && self.i64
    }
}
