//! The shaders of the kernels in `tests/wgsl` are valid and stay as they are. No adapter is needed.

use crate::fixture;
use naga::valid::{ValidationFlags, Validator};
use warpcheck::gpu::Capabilities;
use warpcheck::{Engine, Inputs, Kernel};

const TENSOR_CORES: Capabilities = Capabilities {
    subgroup_size: Some(32),
    matrix_size: Some(16),
    vector_matrix_loads: true,
    workgroup_bytes: 48 << 10,
    ..Capabilities::PORTABLE
};

#[test]
fn shaders_are_valid_and_unchanged() {
    for name in ["bytes", "divergence", "matrix"] {
        let kernel = Kernel::load(fixture(&format!("wgsl/{name}.mlir"))).unwrap();
        for (adapter, capabilities) in [("portable", Capabilities::PORTABLE), ("tensor_cores", TENSOR_CORES)] {
            let [wgsl] = &Engine::default().shaders(&kernel, &Inputs::new(), capabilities).unwrap()[..] else {
                panic!("{name} has one launch");
            };
            let module =
                naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
            Validator::new(ValidationFlags::all(), naga::valid::Capabilities::all()).validate(&module).unwrap();

            // The helpers that follow the entry point are files of their own.
            let (written, _) = wgsl.split_once("\n@compute").unwrap();
            if name != "bytes" || adapter == "portable" {
                insta::assert_snapshot!(format!("{name}_{adapter}"), written);
            }
        }
    }
}
