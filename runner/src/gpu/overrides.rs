//! `WARPCHECK_GPU_FEATURES`, which chooses what shaders may use: to test other adapters' paths, or avoid a driver's bug.

use super::Adapter;
use warpcheck_ir::{Error, Result};
use warpcheck_shaders::Capabilities;

const VARIABLE: &str = "WARPCHECK_GPU_FEATURES";

/// The adapter's capabilities, as the environment changes them.
pub fn capabilities(adapter: &Adapter) -> Result<Capabilities> {
    let mut capabilities = adapter.capabilities();
    let changes = std::env::var_os(VARIABLE).unwrap_or_default();
    for change in changes.to_string_lossy().split_terminator(',') {
        match change {
            "+matrices" => {
                let missing = || Error::unsupported(format!("{VARIABLE}: {adapter} has no cooperative matrices"));
                capabilities.matrix_size = Some(adapter.matrix_size().ok_or_else(missing)?);
            }
            "-matrices" => capabilities.matrix_size = None,
            "-subgroups" => capabilities.subgroup_size = None,
            "-f64" => capabilities.f64 = false,
            "-i64" => capabilities.i64 = false,
            "-f32-atomics" => capabilities.f32_atomics = false,
            _ => {
                return Err(Error::invalid(format!("{VARIABLE}: unknown feature `{change}`"))
                    .hint("it takes a list of +matrices, -matrices, -subgroups, -f64, -i64 and -f32-atomics"));
            }
        }
    }
    Ok(capabilities)
}
