//! Shaders for adapters that are not at hand: naga must validate each, and translate it to that adapter's language.

use libtest_mimic::Failed;
use naga::back::{hlsl, msl, spv};
use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use std::path::Path;
use warpcheck::gpu::{Capabilities, ShaderText};
use warpcheck::{Engine, Inputs, Kernel};
use warpcheck_sim::Device;

#[derive(Clone, Copy)]
enum Language {
    SpirV,
    Msl,
    Hlsl,
}

struct Profile {
    name: &'static str,
    language: Language,
    capabilities: Capabilities,
}

pub const H100: Capabilities = Capabilities {
    subgroup_size: Some(32),
    matrix_size: Some(16),
    vector_matrix_loads: true,
    exact_matrix_sums: true,
    bf16_matrices: true,
    f32_atomics: true,
    workgroup_bytes: 48 << 10,
    storage_bindings: 64,
    ..Capabilities::PORTABLE
};

const RDNA3: Capabilities = Capabilities { subgroup_size: Some(64), workgroup_bytes: 64 << 10, ..H100 };

/// Its cooperative matrices are not square. The floats are the worst that Vulkan allows.
const INTEL: Capabilities = Capabilities {
    subgroup_size: Some(16),
    matrix_size: None,
    flushes_f16: true,
    flushes_f64: true,
    rounds_f64_correctly: false,
    fuses: false,
    workgroup_bytes: 64 << 10,
    ..H100
};

const APPLE: Capabilities = Capabilities {
    subgroup_size: Some(32),
    matrix_size: Some(8),
    exact_matrix_sums: true,
    bf16_matrices: true,
    i64_atomics: false,
    f64: false,
    f32_atomics: true,
    storage_bindings: 29,
    ..Capabilities::PORTABLE
};

const DX12: Capabilities = Capabilities { subgroup_size: Some(32), f64: false, fuses: false, ..Capabilities::PORTABLE };

const PROFILES: [Profile; 5] = [
    Profile { name: "H100", language: Language::SpirV, capabilities: H100 },
    Profile { name: "RDNA3", language: Language::SpirV, capabilities: RDNA3 },
    Profile { name: "Intel", language: Language::SpirV, capabilities: INTEL },
    Profile { name: "Apple", language: Language::Msl, capabilities: APPLE },
    Profile { name: "DX12", language: Language::Hlsl, capabilities: DX12 },
];

/// Checks the shaders of what `launch` gives a device, for each profile that has the types that they need.
pub fn assert_translates(what: &str, launch: impl Fn(&mut dyn Device) -> warpcheck_ir::Result<()>) {
    for profile in &PROFILES {
        let mut text = ShaderText::new("", profile.capabilities);
        if let Err(error) = launch(&mut text) {
            let lacks_types = !(profile.capabilities.f64 && profile.capabilities.i64_atomics);
            let is_for_types = error.message.ends_with("which the adapter lacks");
            assert!(lacks_types && is_for_types, "{what}, for {}: {error}", profile.name);
        }
        profile.assert_translates(what, &text.shaders);
    }
}

/// Needs no adapter.
pub fn example_kernels_translate() -> Result<(), Failed> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let files = [
        "examples/fp8_matmul/lowered.mlir",
        "examples/histogram.mlir",
        "examples/row_sum_tree.mlir",
        "tests/wgsl/bytes.mlir",
        "tests/wgsl/divergence.mlir",
        "tests/wgsl/matrix.mlir",
    ];
    for file in files {
        let kernel = Kernel::load(root.join(file))?;
        for profile in &PROFILES {
            let shaders = Engine::default().shaders(&kernel, &Inputs::new(), profile.capabilities)?;
            assert!(!shaders.is_empty(), "{file} launches nothing");
            profile.assert_translates(file, &shaders);
        }
    }
    Ok(())
}

impl Profile {
    fn assert_translates(&self, what: &str, shaders: &[String]) {
        for wgsl in shaders {
            if let Err(reason) = self.translate(wgsl) {
                panic!("{what}, for {}: {reason}", self.name);
            }
        }
    }

    fn translate(&self, wgsl: &str) -> Result<(), String> {
        let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.emit_to_string(wgsl))?;
        let mut validator = Validator::new(ValidationFlags::all(), self.naga_capabilities());
        let info = validator.validate(&module).map_err(|error| error.emit_to_string(wgsl))?;
        self.language.write(&module, &info).map_err(|error| error.to_string())
    }

    fn naga_capabilities(&self) -> naga::valid::Capabilities {
        use naga::valid::Capabilities as Naga;
        let adapter = self.capabilities;
        let mut allowed = Naga::empty();
        allowed.set(Naga::SUBGROUP, adapter.subgroup_size.is_some());
        allowed.set(Naga::COOPERATIVE_MATRIX | Naga::SHADER_FLOAT16, adapter.matrix_size.is_some());
        allowed.set(Naga::SHADER_INT64, adapter.i64);
        allowed.set(Naga::SHADER_INT64_ATOMIC_ALL_OPS, adapter.i64_atomics);
        allowed.set(Naga::FLOAT64, adapter.f64);
        allowed.set(Naga::SHADER_FLOAT32_ATOMIC, adapter.f32_atomics);
        allowed
    }
}

impl Language {
    fn write(self, module: &naga::Module, info: &ModuleInfo) -> Result<(), Box<dyn std::error::Error>> {
        match self {
            Language::SpirV => {
                let options = spv::Options { lang_version: (1, 6), fake_missing_bindings: true, ..Default::default() };
                spv::write_vec(module, info, &options, None)?;
            }
            Language::Msl => {
                let options = msl::Options { lang_version: (3, 1), fake_missing_bindings: true, ..Default::default() };
                msl::write_string(module, info, &options, &Default::default())?;
            }
            Language::Hlsl => {
                let shader_model = hlsl::ShaderModel::V6_6;
                let options = hlsl::Options { shader_model, fake_missing_bindings: true, ..Default::default() };
                hlsl::Writer::new(String::new(), &options, &Default::default()).write(module, info, None)?;
            }
        }
        Ok(())
    }
}
